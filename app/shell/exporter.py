"""The window's commands that copy or save figures, tables and handouts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu, QSpinBox, QWidget

from wordscope.app.export.figures import Recording, record_widget, save_recordings
from wordscope.app.export.handout import PAGE_SIZE, Handout
from wordscope.app.export.offscreen import OffscreenRenderer
from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.registry import PANELS
from wordscope.app.plots.figure import Figure, TableData
from wordscope.app.shell.menus import show_menu_below
from wordscope.app.widgets.basics import escape_mnemonic
from wordscope.app.widgets.dialogs import Dialog
from wordscope.app.widgets.file_dialogs import ask_save_path
from wordscope.core.io.tables import save_csv
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_MAX_IMAGE_SIDE = 16_000
_MAX_NAME_LENGTH = 50


class Exporter:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window = window
        self._workspace = workspace

    def create_menu(self, panel: Panel[Any]) -> QMenu:
        """Create a menu that exports the whole of `panel`, with a submenu for each card."""
        menu = QMenu(self._window)
        menu.addAction(tr("Copy the panel as a picture"), partial(self.copy_image, panel.content))
        menu.addAction(tr("Save the panel as PNG, SVG or PDF…"), partial(self.save_panel, panel))
        menu.addSeparator()
        for card in panel.card_grid.get_visible_cards():
            if card.title and not card.placeholder:
                name = card.title[:_MAX_NAME_LENGTH]
                submenu = menu.addMenu(escape_mnemonic(name))
                submenu.addAction(tr("Copy as a picture"), partial(self.copy_image, card))
                submenu.addAction(tr("Save as PNG, SVG or PDF…"), partial(self._save_figure, card, name))
                if isinstance(card.figure, Figure) and (table := card.figure.get_table()):
                    submenu.addAction(tr("Save the numbers as CSV…"), partial(self._save_table, table, name))
        return menu

    def show_menu(self, panel: Panel[Any], anchor: QWidget) -> None:
        show_menu_below(self.create_menu(panel), anchor)

    def _start_save(
        self,
        path: Path,
        write_file: Callable[[Progress], object],
        on_finished: Callable[[], object] | None = None,
    ) -> None:
        JobRunner(self._workspace.jobs).start(
            Message("Saving {name}", name=path.name),
            write_file,
            lambda _: self._workspace.show_status(Message("Saved {name}.", name=path.name)),
            on_finished=on_finished,
        )

    def copy_image(self, widget: QWidget) -> None:
        page = record_widget(widget)

        def set_clipboard(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._workspace.show_status(Message("The picture is on the clipboard."))

        JobRunner(self._workspace.jobs).start(
            Message("Copying"), lambda _: page.render_image(2), set_clipboard
        )

    def save_panel(self, panel: Panel[Any]) -> None:
        self._save_figure(panel.content, tr(PANELS[panel.key].title))

    def _save_figure(self, widget: QWidget, name: str) -> None:
        page = record_widget(widget)
        filters = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)"
        if path := ask_save_path(self._window, tr("Save the figure"), name, filters):
            scale = self._ask_image_scale(page) if path.suffix.lower() == ".png" else 1
            if scale is not None:
                self._start_save(path, partial(save_recordings, [page], path, scale=scale))

    def _ask_image_scale(self, page: Recording) -> float | None:
        page_width = page.size.width()
        prompt = tr("Width in pixels")
        width_box = QSpinBox()
        width_box.setRange(100, _MAX_IMAGE_SIDE * page_width // max(page_width, page.size.height()))
        width_box.setSingleStep(100)
        width_box.setValue(2 * page_width)
        width_box.setAccessibleName(prompt)
        dialog = Dialog(self._window, tr("Save the figure"), prompt, [width_box], [tr("Save"), tr("Cancel")])
        return width_box.value() / page_width if dialog.ask_confirmation() else None

    def _save_table(self, table: TableData, name: str) -> None:
        if path := ask_save_path(self._window, tr("Save the numbers"), name, "CSV (*.csv)"):
            self._start_save(path, partial(save_csv, path, *table))

    def save_handout(self) -> None:
        if path := ask_save_path(self._window, tr("Save a handout"), tr("Handout"), "PDF (*.pdf)"):
            renderer = OffscreenRenderer(self._workspace, PAGE_SIZE, is_handout=True)
            handout = Handout(renderer, self._workspace.scenes, self._workspace.word_sets)
            # The job waits for the pages, which gives their rendering a progress bar and a Cancel button.
            self._start_save(path, partial(handout.save_pdf, path), renderer.dispose_resources)
