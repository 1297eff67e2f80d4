"""A table view that fetches only the visible rows, so that its cost does not depend on the row count."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from wordscope.app.plots.figure import ALIGN_LEFT, ALIGN_RIGHT, TableData, format_decimal, measure_max_width
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import format_tooltip
from wordscope.app.widgets.sizing import count_required_rows

type ModelIndex = QModelIndex | QPersistentModelIndex
_ROOT_INDEX = QModelIndex()
_Role = Qt.ItemDataRole
_ROW_HEIGHT = 24
_MIN_ROW_HEIGHT = 19
_MEASURED_ROW_COUNT = 100


@dataclass(frozen=True)
class Records:
    header: Sequence[str]
    row_count: int
    get_row: Callable[[int], Sequence[object]]  # Cells are strings, integers or floats.
    link_columns: Collection[int] = ()  # A click in these columns emits `label_clicked`.
    stretch_column: int = 0
    format_float: Callable[[float], str] = format_decimal

    @classmethod
    def from_rows(cls, header: Sequence[str], rows: Sequence[Sequence[object]], **options: Any) -> Records:
        """Return records backed by `rows`; `options` are the optional fields."""
        return cls(header, len(rows), rows.__getitem__, **options)

    def format_cell(self, cell: object) -> str:
        """Return the display text of `cell`."""
        if isinstance(cell, float):
            return self.format_float(cell)
        return f"{cell:,}" if isinstance(cell, int) else str(cell)


class _RecordModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.highlighted_label = ""
        self.set_records(Records.from_rows([], []))

    def set_records(self, records: Records) -> None:
        self.beginResetModel()
        self.records = records
        self._get_row = lru_cache(500)(records.get_row)
        self.endResetModel()

    def get_cell(self, row: int, column: int) -> object:
        return self._get_row(row)[column]

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return self.records.row_count

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return len(self.records.header)

    def _get_alignment(self, column: int) -> Qt.AlignmentFlag:
        is_numeric = self.records.row_count and isinstance(self.get_cell(0, column), int | float)
        return ALIGN_RIGHT if is_numeric else ALIGN_LEFT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.records.header):
            if role == _Role.DisplayRole:
                return self.records.header[section]
            if role == _Role.TextAlignmentRole:
                return self._get_alignment(section)
        return None

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if role in (_Role.DisplayRole, _Role.ToolTipRole):
            text = self.records.format_cell(self.get_cell(index.row(), index.column()))
            return text if role == _Role.DisplayRole else format_tooltip(text)
        if role == _Role.ForegroundRole and index.column() in self.records.link_columns:
            is_highlighted = self.get_cell(index.row(), index.column()) == self.highlighted_label
            return theme.get_color("selected" if is_highlighted else "accent")
        return self._get_alignment(index.column()) if role == _Role.TextAlignmentRole else None


class RecordTable(QTableView):
    label_clicked = Signal(str)
    item_clicked = Signal(object)  # The row index.

    def __init__(self) -> None:
        super().__init__()
        self._model = _RecordModel(self)
        self._content_widths: list[float] = []
        self.setModel(self._model)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._activate_cell)
        theme.changed.connect(self._measure_columns)

    @property
    def records(self) -> Records:
        return self._model.records

    def show_records(self, records: Records) -> None:
        """Show `records`, with column widths measured from the first rows."""
        self._model.set_records(records)
        self._measure_columns()

    def _measure_columns(self) -> None:
        records = self.records
        self._content_widths = []
        for column, name in enumerate(records.header):
            cells = (
                self._model.get_cell(row, column)
                for row in range(min(records.row_count, _MEASURED_ROW_COUNT))
            )
            text_width = measure_max_width([name, *map(records.format_cell, cells)])
            self._content_widths.append(min(text_width + 22, theme.scale_pixels(260)))  # See theme.qss.
        self._resize_sections()

    def _measure_header_height(self) -> int:
        return math.ceil(theme.get_font_metrics().height()) + 10

    def get_required_width(self) -> float:
        scrollbar_width = self.verticalScrollBar().sizeHint().width()
        return sum(self._content_widths) + scrollbar_width

    def get_required_height(self, width: float, max_row_count: int) -> float:
        row_count = count_required_rows(self.records.row_count, max_row_count)
        return self._measure_header_height() + row_count * theme.scale_pixels(_MIN_ROW_HEIGHT)

    def _resize_sections(self) -> None:
        """Shorten the rows if all of them then fit, and give the unused width to the stretch column."""
        header_height = self._measure_header_height()
        self.horizontalHeader().setFixedHeight(header_height)
        fitted_height = (self.height() - header_height) // max(self.records.row_count, 1)
        row_height = theme.scale_pixels(_ROW_HEIGHT)
        if fitted_height >= theme.scale_pixels(_MIN_ROW_HEIGHT):
            row_height = min(fitted_height, row_height)
        elif (
            visible_count := (self.height() - header_height) // theme.scale_pixels(_MIN_ROW_HEIGHT + 2)
        ) > 2:
            row_height = (self.height() - header_height) // visible_count  # The last visible row is whole.
        self.verticalHeader().setDefaultSectionSize(row_height)
        for column, width in enumerate(self._content_widths):
            if column == self.records.stretch_column:
                available_width = self.viewport().width() - sum(self._content_widths) + width
                width = max(available_width, min(width, theme.scale_pixels(120)))
            self.setColumnWidth(column, int(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_sections()

    def set_highlight(self, label: str) -> None:
        self._model.highlighted_label = label
        self.viewport().update()

    def get_table(self) -> TableData:
        return self.records.header, map(self.records.get_row, range(self.records.row_count))

    def _activate_cell(self, index: QModelIndex) -> None:
        # The link is read first, because a receiver of `item_clicked` may replace the records.
        is_link = index.column() in self.records.link_columns
        cell = self._model.get_cell(index.row(), index.column())
        self.item_clicked.emit(index.row())
        if is_link and cell:
            self.label_clicked.emit(str(cell))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._activate_cell(self.currentIndex())
        else:
            super().keyPressEvent(event)
