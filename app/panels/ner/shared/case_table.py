"""A table of spans in their sentences, whose keys go to the editor of the selected one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from wordscope.app.panels.ner.shared.editor import SentenceEditor
from wordscope.app.plots.table import Records, RecordTable
from wordscope.app.style.theme import theme
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.diagnosis.cases import get_context

# A narrow table truncates the end of a snippet, so the entity is near its start.
_LEFT_CONTEXT_TOKENS = 3
_RIGHT_CONTEXT_TOKENS = 16
_MAX_COLUMN_FRACTION = 0.18
_ROW_OFFSETS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


def format_snippet(sentences: Sentences, span: slice) -> str:
    """Return the tokens of `span` in brackets, with some context from their sentence."""
    left, _ = get_context(sentences, span, _LEFT_CONTEXT_TOKENS)
    _, right = get_context(sentences, span, _RIGHT_CONTEXT_TOKENS)
    return f"{left} [{' '.join(sentences.get_tokens(span))}] {right}".strip()


class CaseTable(RecordTable):
    """Up and Down emit `item_clicked`. After the selected row is corrected away, Down selects the next."""

    header_clicked = Signal(int)

    def __init__(self, editor: SentenceEditor) -> None:
        super().__init__()
        self._editor = editor
        self._cursor_row = 0
        self._has_selection = False
        self.horizontalHeader().sectionClicked.connect(self.header_clicked)
        self.doubleClicked.connect(lambda _: editor.request_explanation())
        editor.close_requested.connect(self.setFocus)
        editor.row_step_requested.connect(self._step_row)

    def replace_records(self, records: Records, keeps_position: bool) -> None:
        position = self.verticalScrollBar().value() if keeps_position else 0
        self.show_records(records)
        self.updateGeometries()
        self.verticalScrollBar().setValue(position)
        self._has_selection = False
        if not keeps_position:
            self._cursor_row = 0

    def _resize_sections(self) -> None:
        """Limit each column to a fraction of the width, so that long entities leave room for the context."""
        content_widths = self._content_widths
        max_width = max(self.width() * _MAX_COLUMN_FRACTION, theme.scale_pixels(110))
        self._content_widths = [min(width, max_width) for width in content_widths]
        super()._resize_sections()
        self._content_widths = content_widths

    def mark_row(self, row: int | None) -> None:
        self._has_selection = row is not None
        if row is None:
            self.clearSelection()
        else:
            self._cursor_row = row
            self.selectRow(row)

    def _step_row(self, offset: int) -> None:
        row = self._cursor_row + (offset if self._has_selection else min(offset, 0))
        if self.records.row_count:
            self.item_clicked.emit(min(max(row, 0), self.records.row_count - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if offset := _ROW_OFFSETS.get(Qt.Key(event.key())):
            self._step_row(offset)
        elif not self._editor.handle_key(event):
            super().keyPressEvent(event)
