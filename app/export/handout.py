"""A PDF with one page for each scene."""

import threading
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize

from wordscope.app.export.figures import Recording, record_widget, save_recordings
from wordscope.app.export.offscreen import OffscreenRenderer
from wordscope.app.model.view import Scene, WordSet
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

PAGE_SIZE = QSize(1040, 660)
_POLL_SECONDS = 0.05


class Handout:
    """Records `scenes` one after another with `renderer`, while the UI thread's event loop runs."""

    def __init__(
        self, renderer: OffscreenRenderer, scenes: Sequence[Scene], word_sets: Sequence[WordSet]
    ) -> None:
        self._renderer = renderer
        self._scenes = scenes
        self._word_sets = word_sets
        self._pages: list[Recording] = []
        self._completion = threading.Event()
        self.errors: list[InputError] = []  # One for each page that shows an error instead of a figure.
        self._show_next_scene()

    @property
    def is_complete(self) -> bool:
        return self._completion.is_set()

    def _show_next_scene(self) -> None:
        if len(self._pages) < len(self._scenes):
            self._renderer.show_scene(self._scenes, len(self._pages), self._word_sets, self._record_page)
        else:
            self._completion.set()

    def _record_page(self) -> None:
        index = len(self._pages)
        if error := self._renderer.panel_error:
            name = self._scenes[index].name
            self.errors.append(
                InputError("Scene {number}, “{name}”: {error}", number=index + 1, name=name, error=error)
            )
        self._pages.append(record_widget(self._renderer))
        self._show_next_scene()

    def report_progress(self, progress: Progress) -> None:
        progress.report_step(Message("Rendering scenes"), len(self._pages) / len(self._scenes))

    def save_pdf(self, path: Path, progress: Progress) -> None:
        """Wait for every page, then write `path`. On the UI thread, `is_complete` must already be true."""
        while not self._completion.wait(_POLL_SECONDS):
            self.report_progress(progress)
        save_recordings(self._pages, path, progress)
