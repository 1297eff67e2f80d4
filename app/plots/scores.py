"""A table of scores with a row per measure, a column per model, and a bar in each cell."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from wordscope.app.plots.delegate import PaintDelegate
from wordscope.app.plots.figure import (
    ACTIVATION_KEYS,
    ALIGN_CENTER,
    ALIGN_RIGHT,
    TableData,
    draw_hover_frame,
    draw_text,
    fill_rounded_rect,
    measure_max_width,
)
from wordscope.app.plots.table import ModelIndex
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import format_tooltip
from wordscope.app.widgets.sizing import count_required_rows

_MIN_ROW_HEIGHT = 16
_MAX_ROW_HEIGHT = 32


@dataclass(frozen=True)
class Score:
    value: float | None
    text: str
    tooltip: str = ""


@dataclass(frozen=True)
class ScoreRow:
    label: str
    scores: Sequence[Score]
    key: str
    has_bars: bool = True  # Whether the values are in [0, 1], as opposed to counts.
    is_bold: bool = False


def _create_item(text: str, tooltip: str) -> QStandardItem:
    item = QStandardItem(text)
    item.setToolTip(format_tooltip(tooltip))
    return item


def _paint_bar(painter: QPainter, cell: QRectF, fraction: float, color: int, is_bold: bool) -> None:
    inset = 0.24 * cell.height()
    bar = cell.adjusted(4, inset, -measure_max_width(["100.0%"], 0.92, True) - 10, -inset)
    if bar.width() > 8:
        fill_rounded_rect(painter, bar, theme.get_color("line", 0.5), 2.5)
        bar.setWidth(bar.width() * max(fraction, 0))
        fill_rounded_rect(painter, bar, theme.get_color(color, 1 if is_bold else 0.65), 2.5)


class _ScoreHeader(QHeaderView):
    """Shows each model's name in its category color."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.selected_model = -1
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(1)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        model_index = section - 1
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if section and model_index == self.selected_model and self.count() > 2:
            fill_rounded_rect(painter, QRectF(rect), theme.get_color(model_index, 0.14))
        # Model names often share a prefix, so elision preserves the end.
        name = self.model().headerData(section, Qt.Orientation.Horizontal)
        name = theme.get_font_metrics(0.92, True).elidedText(
            name, Qt.TextElideMode.ElideMiddle, rect.width() - 6
        )
        draw_text(painter, QRectF(rect).adjusted(3, 0, -3, 0), name, model_index, ALIGN_CENTER, 0.92, True)


class ScoreTable(QTableView):
    """Column 0 holds the row labels, and column i + 1 the scores of model i."""

    label_clicked = Signal(str)  # Required by `Figure`; scores have no links.
    item_clicked = Signal(object)  # (row key, model index), with None for the header or the label column.

    def __init__(self) -> None:
        super().__init__()
        self.column_names: Sequence[str] = ()
        self.rows: Sequence[ScoreRow] = ()
        self._selected_row = -1
        self._hovered_index = QModelIndex()
        self._model = QStandardItemModel(self)
        self._header = _ScoreHeader()
        self.setModel(self._model)
        self.setHorizontalHeader(self._header)
        self._header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setItemDelegate(PaintDelegate(self, self._paint_cell, _MIN_ROW_HEIGHT))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.clicked.connect(self._activate_cell)
        self.entered.connect(self._set_hovered_index)
        self.viewportEntered.connect(self._clear_hover)
        self._header.sectionClicked.connect(self._activate_section)
        theme.changed.connect(self._resize_sections)

    def show_scores(
        self, column_names: Sequence[str], rows: Sequence[ScoreRow], selection: tuple[str, int]
    ) -> None:
        """Show `rows`, and mark `selection`, which is a row key and a model index."""
        row_key, self._header.selected_model = selection
        self._selected_row = next((index for index, row in enumerate(rows) if row.key == row_key), -1)
        if (column_names, rows) != (self.column_names, self.rows):
            self.column_names = column_names
            self.rows = rows
            self._fill_model()
            self._resize_sections()
        self.viewport().update()
        self._header.viewport().update()

    def set_highlight(self, label: str) -> None:
        """Do nothing: scores have no links."""

    def get_table(self) -> TableData:
        rows = [(row.label, *(score.value for score in row.scores)) for row in self.rows]
        return ["", *self.column_names], rows

    def _measure_label_width(self) -> float:
        return measure_max_width((row.label for row in self.rows), 0.92, True) + theme.scale_pixels(10)

    def _measure_score_width(self) -> float:
        texts = (score.text for row in self.rows for score in row.scores)
        return measure_max_width(texts, 0.92, True) + theme.scale_pixels(10)

    def get_required_width(self) -> float:
        name_width = measure_max_width(self.column_names, 0.92, True) + theme.scale_pixels(10)
        column_width = max(name_width, self._measure_score_width())
        scrollbar_width = self.verticalScrollBar().sizeHint().width()
        return self._measure_label_width() + column_width * len(self.column_names) + scrollbar_width

    def get_required_height(self, width: float, max_row_count: int) -> float:
        return (count_required_rows(len(self.rows), max_row_count) + 1) * theme.scale_pixels(_MIN_ROW_HEIGHT)

    def _fill_model(self) -> None:
        self._model.setRowCount(len(self.rows))
        self._model.setColumnCount(len(self.column_names) + 1)
        for column, name in enumerate(["", *self.column_names]):
            self._model.setHorizontalHeaderItem(column, _create_item(name, name))
        for index, row in enumerate(self.rows):
            self._model.setItem(index, 0, _create_item(row.label, row.label))
            for column, score in enumerate(row.scores, 1):
                self._model.setItem(index, column, _create_item(score.text, score.tooltip))

    def _resize_sections(self) -> None:
        row_height = max(self.height() // (len(self.rows) + 1), theme.scale_pixels(_MIN_ROW_HEIGHT))
        row_height = min(row_height, theme.scale_pixels(_MAX_ROW_HEIGHT))
        self._header.setFixedHeight(row_height)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.updateGeometries()
        width = self.viewport().width()
        max_label_width = max(width - self._measure_score_width() * len(self.column_names), 0.4 * width)
        label_width = int(min(self._measure_label_width(), max_label_width))
        self.setColumnWidth(0, label_width)
        for column in range(len(self.column_names)):
            self.setColumnWidth(column + 1, (width - label_width) // len(self.column_names))

    def _paint_cell(self, painter: QPainter, rect: QRectF, index: ModelIndex) -> None:
        row = self.rows[index.row()]
        if index.row() == self._selected_row:  # The delegate clips the row's background to this cell.
            row_rect = QRectF(0, rect.top(), self._header.length(), rect.height())
            fill_rounded_rect(painter, row_rect, theme.get_color("hover"))
        color = "text" if row.has_bars else "muted"
        if (model_index := index.column() - 1) < 0:
            draw_text(painter, rect.adjusted(4, 0, -2, 0), row.label, color, size=0.92, is_bold=row.is_bold)
        else:
            score = row.scores[model_index]
            if row.has_bars:
                _paint_bar(painter, rect, score.value or 0, model_index, row.is_bold)
            draw_text(painter, rect.adjusted(0, 0, -6, 0), score.text, color, ALIGN_RIGHT, 0.92, row.is_bold)
        if index == self._hovered_index or (self.hasFocus() and index == self.currentIndex()):
            draw_hover_frame(painter, rect)

    def _set_hovered_index(self, index: QModelIndex) -> None:
        self._hovered_index = index
        cursor = Qt.CursorShape.PointingHandCursor if index.isValid() else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(cursor)
        self.viewport().update()

    def _clear_hover(self) -> None:
        self._set_hovered_index(QModelIndex())

    def _activate_cell(self, index: QModelIndex) -> None:
        self.item_clicked.emit((self.rows[index.row()].key, index.column() - 1 if index.column() else None))

    def _activate_section(self, section: int) -> None:
        if section:
            self.item_clicked.emit((None, section - 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_sections()

    def leaveEvent(self, event: QEvent) -> None:
        self._clear_hover()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ACTIVATION_KEYS and self.currentIndex().isValid():
            self._activate_cell(self.currentIndex())
        else:
            super().keyPressEvent(event)
