"""A keyword-in-context list: lines of text, aligned on their matching tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView

from wordscope.app.i18n import tr
from wordscope.app.plots.delegate import PaintDelegate
from wordscope.app.plots.figure import (
    ACTIVATION_KEYS,
    ALIGN_CENTER,
    TableData,
    draw_hover_frame,
    draw_text,
    fill_rounded_rect,
    measure_max_width,
)
from wordscope.app.plots.table import ModelIndex
from wordscope.app.style.theme import theme


@dataclass(frozen=True)
class ConcordanceLine:
    tokens: Sequence[str]
    match_indices: Sequence[int]


class ConcordanceView(QListView):
    """A click emits a token. Up and Down select a line, Left and Right a token, and Enter emits it."""

    label_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[ConcordanceLine] = ()
        self.highlighted_label = ""
        self._hovered_token: tuple[int, int] | None = None  # The row and the token index.
        self._model = QStringListModel(self)
        self.setObjectName("concordance")
        self.setModel(self._model)
        self.setItemDelegate(PaintDelegate(self, self._paint_line, row_height=21))
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)

    def show_lines(self, lines: Sequence[ConcordanceLine]) -> None:
        """Show `lines`, scrolled to the top."""
        self.lines = lines
        self._hovered_token = None
        self._model.setStringList([" ".join(line.tokens) for line in lines])
        self.scrollToTop()

    def set_highlight(self, label: str) -> None:
        self.highlighted_label = label
        self.viewport().update()

    def get_table(self) -> TableData:
        return [tr("passage")], [(text,) for text in self._model.stringList()]

    def get_token_rects(self, row: int) -> dict[int, QRectF]:
        """Return the viewport rectangles, by token index, of the tokens that fit in line `row`."""
        line = self.lines[row]
        row_rect = self.visualRect(self._model.index(row))
        max_right = self.viewport().width() - 2
        widths = [
            measure_max_width([token], is_bold=index in line.match_indices) + theme.scale_pixels(5)
            for index, token in enumerate(line.tokens)
        ]
        first, last = min(line.match_indices), max(line.match_indices)
        match_left = max(min(0.4 * max_right, max_right - sum(widths[first : last + 1])), 0)
        left = match_left - sum(widths[:first])
        rects = {}
        for index, width in enumerate(widths):
            if left >= -0.5 and left + width <= max_right + 0.5:
                rects[index] = QRectF(left, row_rect.top(), width, row_rect.height() - 2)
            left += width
        return rects

    def _paint_line(self, painter: QPainter, rect: QRectF, model_index: ModelIndex) -> None:
        row = model_index.row()
        line = self.lines[row]
        first, last = min(line.match_indices), max(line.match_indices)
        for index, token_rect in self.get_token_rects(row).items():
            token = line.tokens[index]
            is_match = index in line.match_indices
            if is_match:
                fill_rounded_rect(painter, token_rect, theme.get_color("accent_soft"))
            color = "text" if first <= index <= last else "muted"
            if token == self.highlighted_label:
                color = "selected"
            draw_text(painter, token_rect, token, color, ALIGN_CENTER, is_bold=is_match)
            if (row, index) == self._hovered_token:
                draw_hover_frame(painter, token_rect)

    def _find_token(self, position: QPointF) -> tuple[int, int] | None:
        row = self.indexAt(position.toPoint()).row()
        rects = self.get_token_rects(row) if row >= 0 else {}
        return next(((row, index) for index, rect in rects.items() if rect.contains(position)), None)

    def _set_hovered_token(self, token: tuple[int, int] | None) -> None:
        if token != self._hovered_token:
            self._hovered_token = token
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if token else Qt.CursorShape.ArrowCursor
            )
            self.viewport().update()

    def _activate_token(self, token: tuple[int, int] | None) -> None:
        if token:
            row, index = token
            self.label_clicked.emit(self.lines[row].tokens[index])

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered_token(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._set_hovered_token(self._find_token(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()  # Qt would scroll a partly visible line away from the pointer.

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._activate_token(self._find_token(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ACTIVATION_KEYS:
            self._activate_token(self._hovered_token)
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self._hovered_token:
            row, index = self._hovered_token
            index += 1 if event.key() == Qt.Key.Key_Right else -1
            if index in self.get_token_rects(row):
                self._set_hovered_token((row, index))
        else:
            super().keyPressEvent(event)
            if (row := self.currentIndex().row()) >= 0:
                self._set_hovered_token((row, min(self.lines[row].match_indices)))
