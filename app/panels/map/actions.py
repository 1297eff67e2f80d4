"""What the user can do with the map's selection: make it, enter it, leave it, save it and export it."""

import json
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.map import COLUMN_PREFIX, SET_PREFIX, MapState
from wordscope.app.model.view import WordSet
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.map.controls import MapControls
from wordscope.app.panels.map.selection import create_table, encode_words
from wordscope.app.panels.map.view_model import MapFrame
from wordscope.app.widgets.dialogs import ask_line
from wordscope.app.widgets.file_dialogs import ask_save_path
from wordscope.core.io.tables import save_csv
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Ints

# A selection rearranges the cards, so a click first waits for a possible second click.
_CLICK_DELAY_SECONDS = 0.3


class MapActions:
    """Adds the selection's buttons to `panel`. `get_frame` returns the frame on screen, unless outdated."""

    def __init__(
        self, panel: Panel[MapState], controls: MapControls, get_frame: Callable[[], MapFrame | None]
    ) -> None:
        self._panel = panel
        self._controls = controls
        self._get_frame = get_frame
        self._runner = JobRunner(panel.workspace.jobs)
        add_button = panel.controls.add_button

        def is_restricted() -> bool:
            return controls.has_selection or bool(panel.state.subset_history)

        add_button(
            "refit",
            tr("Enter the selection"),
            self.enter_selection,
            tr("Lay out these words alone (Enter)."),
            is_primary=True,
            visible_when=lambda: controls.has_selection,
        )
        add_button("back", tr("Back"), self.revert_selection, tr("Backspace"), visible_when=is_restricted)
        add_button("save_set", tr("Save as a set…"), self._save_word_set, visible_when=is_restricted)
        add_button("export", tr("Export as CSV…"), self._export_table, visible_when=is_restricted)
        add_button(
            "delete_set", tr("Delete this set"), self._delete_word_set, visible_when=self.find_source_set
        )

    def _encode_words(
        self, indices: Ints, on_encoded: Callable[[str], object], delay_seconds: float = 0
    ) -> None:
        """Pass the words at `indices` to `on_encoded` as JSON, unless the map's words change meanwhile."""
        if not (frame := self._get_frame()):
            return
        subset = frame.subset

        def encode(_: Progress) -> str:
            time.sleep(delay_seconds)
            return encode_words(subset, indices)

        def deliver(words_json: str) -> None:
            if (current_frame := self._get_frame()) and current_frame.subset is subset:
                on_encoded(words_json)

        self._runner.start(None, encode, deliver)

    def _set_selection(self, words_json: str) -> None:
        self._panel.update_state(selection_json=words_json)

    def _toggle_selection(self, words_json: str) -> None:
        self._set_selection("" if words_json == self._panel.state.selection_json else words_json)

    def _enter_words(self, words_json: str) -> None:
        if words_json:
            with self._panel.workspace.batch_changes():
                self._controls.clear_selection()
                self._panel.update_state(
                    subset_history=(*self._panel.state.subset_history, words_json), zoom=()
                )

    def select_points(self, indices: Ints) -> None:
        self._encode_words(indices, self._set_selection)

    def activate_points(self, indices: Ints, is_double_click: bool = False) -> None:
        """Select or deselect the words at `indices`, or enter them."""
        if is_double_click:
            self._encode_words(indices, self._enter_words)
        else:
            self._encode_words(indices, self._toggle_selection, _CLICK_DELAY_SECONDS)

    def activate_entry(self, entry_index: int, is_double_click: bool = False) -> None:
        """Select or deselect a legend entry, or enter it. A category becomes a filter of its column."""
        if not (frame := self._get_frame()):
            return
        category = frame.coloring.entries[entry_index].category
        if category is None or is_double_click:
            self.activate_points(np.flatnonzero(frame.coloring.entry_indices == entry_index), is_double_click)
            return
        filters = self._controls.filters
        column_filter = filters.get_filter(self._panel.state.color_mode.removeprefix(COLUMN_PREFIX))
        categories = set(column_filter.categories)
        if QApplication.keyboardModifiers() == Qt.KeyboardModifier.NoModifier:
            categories = categories if categories == {category} else set()
        column_filter = replace_fields(column_filter, categories=tuple(sorted(categories ^ {category})))
        self._runner.start(
            None, lambda _: time.sleep(_CLICK_DELAY_SECONDS), lambda _: filters.set_filter(column_filter)
        )

    def enter_selection(self) -> None:
        if (frame := self._get_frame()) and frame.selection.indices is not None:
            self._encode_words(frame.selection.indices, self._enter_words)

    def revert_selection(self) -> None:
        """Clear the selection and the search or, without them, leave the words that were last entered."""
        state = self._panel.state
        if self._controls.has_selection or self._controls.search_text:
            self._controls.clear_selection()
        else:
            self._panel.update_state(subset_history=state.subset_history[:-1], zoom=())

    def find_source_set(self) -> WordSet | None:
        source = self._panel.state.source
        return next(
            (item for item in self._panel.workspace.word_sets if SET_PREFIX + item.name == source), None
        )

    def _save_word_set(self) -> None:
        if frame := self._get_frame():
            indices = frame.selection.indices
            self._encode_words(
                np.arange(len(frame.subset)) if indices is None else indices, self._add_word_set
            )

    def _add_word_set(self, words_json: str) -> None:
        workspace = self._panel.workspace
        words = json.loads(words_json or "[]")
        if words and (
            name := ask_line(self._panel, tr("Save as a set"), tr("Name"), ", ".join(words[:3])[:60])
        ):
            other_sets = [word_set for word_set in workspace.word_sets if word_set.name != name]
            unused_colors = set(range(len(other_sets) + 1)) - {
                word_set.color_index for word_set in other_sets
            }
            workspace.set_word_sets([*other_sets, WordSet(name, tuple(words), min(unused_colors))])
            with workspace.batch_changes():
                self._controls.clear_selection()
                self._panel.update_state(color_mode="sets")

    def _delete_word_set(self) -> None:
        workspace = self._panel.workspace
        source_set = self.find_source_set()
        workspace.set_word_sets([word_set for word_set in workspace.word_sets if word_set is not source_set])
        self._controls.source_binding.set(MapState().source)

    def _export_table(self) -> None:
        workspace = self._panel.workspace
        state = self._panel.state
        frame = self._get_frame()
        if not (frame and frame.layout and frame.clusters):
            workspace.show_status(Message("The map can be exported when its layout is complete."))
            return
        order = state.sort_column, state.is_sort_descending
        get_table = partial(create_table, frame.layout.word_map, frame.clusters, frame.selection, *order)
        if not (path := ask_save_path(self._panel, tr("Export as CSV"), tr("Selection"), "CSV (*.csv)")):
            return

        def save_table(progress: Progress) -> None:
            table = get_table(progress)
            save_csv(path, list(table.columns), table.iter_rows(), progress)

        JobRunner(workspace.jobs).start(
            Message("Saving {name}", name=path.name),
            save_table,
            lambda _: workspace.show_status(Message("Saved {name}.", name=path.name)),
        )
