"""One sentence with its predictions, in which gold entities are corrected by mouse and by single keys."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.ner.shared import corrections
from wordscope.app.panels.ner.shared.passage import TaggedPassage, TextBlock
from wordscope.app.widgets.basics import (
    create_button,
    create_column,
    create_icon_button,
    create_row,
    escape_mnemonic,
    format_tooltip,
    ignore_size_hint,
)
from wordscope.app.widgets.dialogs import ask_line
from wordscope.app.widgets.flow import FlowBar
from wordscope.core.errors import InputError
from wordscope.core.tagging.data.sentences import LabeledDataset, Tags
from wordscope.core.tagging.model.predictor import TaggedText, slice_sentences

_Key = Qt.Key
_MAX_TYPE_BUTTONS = 6
# The offsets of an entity's start and stop.
_BOUNDARY_KEYS = {"[": (-1, 0), "]": (1, 0), "-": (0, -1), "=": (0, 1), "+": (0, 1)}
type CaptionedPrediction = tuple[str, TaggedText]  # Of the whole dataset.


class SentenceEditor(QWidget):
    """Each correction is one `Workspace.edit_asset`. The last prediction is the one that A accepts."""

    row_step_requested = Signal(int)
    explanation_requested = Signal(int)  # A token index.
    close_requested = Signal()

    def __init__(self, panel: Panel[Any]) -> None:
        super().__init__()
        self._workspace = workspace = panel.workspace
        self._asset: Asset | None = None
        self._predictions: Sequence[CaptionedPrediction] = ()
        self._anchor = slice(0, 0)
        self.selection = slice(0, 0)
        self.passage = TaggedPassage(lambda _: "", max_scale=0.9)
        self.passage.step_requested.connect(self._step_selection)
        self.passage.span_selected.connect(self._select_span)
        self.passage.installEventFilter(self)
        self.type_buttons = [
            create_button("", partial(self._set_type_by_index, index)) for index in range(_MAX_TYPE_BUTTONS)
        ]
        self.other_button = create_button(tr("Other…"), self._show_type_menu, tr("Another type (N)"))
        self.remove_button = create_button(
            tr("Remove"), self._remove_entities, tr("Remove the selected gold entity (0 or Delete)")
        )
        self.accept_button = create_button(
            tr("Accept"), self._accept_prediction, tr("Make the prediction the gold tag (A)")
        )
        self.explain_button = create_button(
            tr("Explain"), self.request_explanation, tr("Open this prediction in the inspector (Enter)")
        )
        self.close_button = create_icon_button("close", tr("Close the sentence"), self.close_requested.emit)
        edit_buttons = *self.type_buttons, self.other_button, self.remove_button, self.accept_button
        edit_bar = FlowBar()
        for button in edit_buttons:
            edit_bar.add_widget(button)
        toolbar = create_row((edit_bar, 1), self.explain_button, self.close_button, spacing=4)
        self.setLayout(create_column((ignore_size_hint(self.passage), 1), toolbar, spacing=2))
        self.setFocusProxy(self.passage)
        self.card = panel.create_card(self, key="editor")
        workspace.library.asset_closed.connect(self._release_data)

    def _release_data(self) -> None:
        self._asset = None
        self._predictions = ()

    @property
    def _dataset(self) -> LabeledDataset:
        assert self._asset is not None
        dataset: LabeledDataset = self._asset.value
        return dataset

    def show_sentence(self, asset: Asset, span: slice, predictions: Sequence[CaptionedPrediction]) -> None:
        """Show the sentence of `span`, which becomes the selection if it differs from the previous one."""
        if span != self._anchor or not self._asset or asset.value.sentences is not self._dataset.sentences:
            self.selection = self._anchor = span
        self._asset = asset
        self._predictions = predictions
        types = self._dataset.gold.types
        for number, button in enumerate(self.type_buttons, 1):
            button.setVisible(number <= len(types))
            if number <= len(types):
                self._label_type_button(button, number, types[number - 1])
        self.accept_button.setVisible(bool(predictions))
        self._draw_sentence()

    @staticmethod
    def _label_type_button(button: QPushButton, number: int, name: str) -> None:
        button.setText(escape_mnemonic(f"{number} {name[:7]}"))
        tooltip = tr("Tag the selection as {type} ({key})", type=name, key=number)
        button.setToolTip(format_tooltip(tooltip))

    @property
    def _sentence_span(self) -> slice:
        sentences = self._dataset.sentences
        return sentences.get_span(sentences.get_sentence_index(self._anchor.start))

    def _draw_sentence(self) -> None:
        dataset = self._dataset
        sentence_index = dataset.sentences.get_sentence_index(self._anchor.start)
        sentence, span = slice_sentences(dataset.sentences, range(sentence_index, sentence_index + 1))
        gold = replace(dataset.gold, codes=dataset.gold.codes[span])
        selection = slice(self.selection.start - span.start, self.selection.stop - span.start)
        untagged = TaggedText(dataset.sentences, Tags((), 0 * dataset.gold.codes), None)
        blocks = [
            TextBlock(
                TaggedText(
                    sentence,
                    replace(prediction.tags, codes=prediction.tags.codes[span]),
                    None if prediction.confidence is None else prediction.confidence[span],
                ),
                None,
                span.start,
                selection.start,
                caption=caption,
                selection=selection,
            )
            for caption, prediction in self._predictions or [("", untagged)]
        ]
        self.passage.show_blocks([*blocks[:-1], replace(blocks[-1], gold=gold)])
        title = tr("Sentence {number:,}", number=sentence_index + 1)
        if dataset.line_numbers is not None:
            line = int(dataset.line_numbers[self.selection.start])
            title = tr("Sentence {number:,}, line {line:,}", number=sentence_index + 1, line=line)
        self.card.set_title(
            title, hint=tr("Drag over words, then pick a type. [ ] move the start, - + the end.")
        )

    # Selection.

    def _select_span(self, span: slice, is_click: bool = False) -> None:
        """Select `span` within the sentence or, for a click in a gold entity, that entity."""
        if self._asset is None:
            return
        sentence = self._sentence_span
        start = min(max(span.start, sentence.start), sentence.stop - 1)
        entity = self._dataset.gold.find_entity(start) if is_click else None
        self.selection = (
            slice(*entity[:2]) if entity else slice(start, min(max(span.stop, start + 1), sentence.stop))
        )
        self._draw_sentence()

    def _step_selection(self, token_offset: int, row_offset: int) -> None:
        if row_offset:
            self.row_step_requested.emit(row_offset)
        else:
            index = self.selection.stop if token_offset > 0 else self.selection.start - 1
            self._select_span(slice(index, index + 1), is_click=True)

    def request_explanation(self) -> None:
        """Emit the first selected token whose predicted tag is wrong, or else the first."""
        if self._asset and self._predictions:
            gold = self._dataset.gold.get_names(self.selection)
            predicted = self._predictions[-1][1].tags.get_names(self.selection)
            offset = next((index for index, tag in enumerate(gold) if tag != predicted[index]), 0)
            self.explanation_requested.emit(self.selection.start + offset)

    # Corrections.

    def _apply_correction(self, correct: Callable[[LabeledDataset, slice], corrections.Correction]) -> None:
        if self._asset is None:
            return
        try:
            dataset, self.selection = correct(self._dataset, self.selection)
        except InputError as error:
            self._workspace.show_status(error.message)
            return
        if len(dataset.gold.find_differences(self._dataset.gold)):
            self._asset = self._workspace.edit_asset(self._asset, dataset)
        self._draw_sentence()

    def _set_type(self, name: str) -> None:
        self._apply_correction(partial(corrections.set_type, entity_type=name))

    def _set_type_by_index(self, index: int) -> None:
        if self._asset and index < len(types := self._dataset.gold.types):
            self._set_type(types[index])

    def _remove_entities(self) -> None:
        self._apply_correction(corrections.remove_entities)

    def _accept_prediction(self) -> None:
        if self._predictions:
            self._apply_correction(partial(corrections.accept_prediction, tags=self._predictions[-1][1].tags))

    def _ask_new_type(self) -> None:
        if name := ask_line(self, tr("Tag the selection"), tr("Entity type")):
            self._set_type(name)

    def _show_type_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in self._dataset.gold.types[_MAX_TYPE_BUTTONS:] if self._asset else ():
            menu.addAction(escape_mnemonic(name), partial(self._set_type, name))
        menu.addAction(tr("New type…"), self._ask_new_type)
        menu.popup(self.other_button.mapToGlobal(self.other_button.rect().bottomLeft()))

    def handle_key(self, event: QKeyEvent) -> bool:
        """Run the command of a key, and return whether it has one. A list of cases forwards its keys here."""
        key = event.key()
        text = event.text().lower()
        modifiers = event.modifiers()
        if not self.isVisible() or self._asset is None:
            return False
        if key in (_Key.Key_Left, _Key.Key_Right):
            offset = 1 if key == _Key.Key_Right else -1
            if modifiers & Qt.KeyboardModifier.ShiftModifier:
                self._select_span(slice(self.selection.start, self.selection.stop + offset))
            else:
                self._step_selection(offset, 0)
        elif text in _BOUNDARY_KEYS:
            self._apply_correction(partial(corrections.move_boundaries, offsets=_BOUNDARY_KEYS[text]))
        elif text == "0" or key in (_Key.Key_Delete, _Key.Key_Backspace):
            self._remove_entities()
        elif text.isdecimal():
            self._set_type_by_index(int(text) - 1)
        elif text == "a":
            self._accept_prediction()
        elif text == "n":
            self._ask_new_type()
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.request_explanation()
        elif key == _Key.Key_Escape:
            self.close_requested.emit()
        else:
            return False
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return (
            isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.handle_key(event)
        )
