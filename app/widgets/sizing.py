"""The sizes at which figures and text show without clipping, in pixels at the current scale."""

import math
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from wordscope.app.style.theme import theme

DEFAULT_FIGURE_WIDTH = 230
DEFAULT_FIGURE_HEIGHT = 150


@runtime_checkable
class SizedFigure(Protocol):
    def get_required_width(self) -> float:
        """Return the smallest width at which no text is elided."""

    def get_required_height(self, width: float, max_row_count: int) -> float:
        """Return the smallest height for `width`. A list of more than `max_row_count` rows may scroll."""


@runtime_checkable
class ListFigure(Protocol):
    def count_rows(self) -> tuple[int, int]:
        """Return the number of rows that fit in the viewport, and the total number of rows."""


def count_required_rows(row_count: int, max_row_count: int) -> int:
    """Return how many rows must be visible: all of them, or half of `max_row_count` if there are more."""
    return row_count if row_count <= max_row_count else max_row_count // 2


def measure_text_height(text: str, width: float, size: float = 1, is_bold: bool = False) -> int:
    """Return the height of `text` when it is wrapped at `width`."""
    metrics = theme.get_font_metrics(size, is_bold)
    rect = metrics.boundingRect(QRectF(0, 0, max(width, 1), 1e6), Qt.TextFlag.TextWordWrap, text)
    return math.ceil(rect.height()) if text else 0


def measure_figure_width(figure: QWidget) -> float:
    if isinstance(figure, SizedFigure):
        return figure.get_required_width()
    return max(theme.scale_pixels(DEFAULT_FIGURE_WIDTH), figure.minimumSizeHint().width())


def measure_figure_height(figure: QWidget, width: float, max_row_count: int) -> float:
    if isinstance(figure, SizedFigure):
        return figure.get_required_height(width, max_row_count)
    if isinstance(figure, QAbstractItemView):
        return count_required_rows(figure.model().rowCount(), max_row_count) * figure.sizeHintForRow(0)
    return theme.scale_pixels(figure.property("min_height") or DEFAULT_FIGURE_HEIGHT)


def count_figure_rows(figure: QWidget) -> tuple[int, int]:
    """Return the number of rows that fit in `figure` and the total number, or zeros if it is no list."""
    if isinstance(figure, ListFigure):
        return figure.count_rows()
    if isinstance(figure, QAbstractItemView) and (row_count := figure.model().rowCount()):
        row_height = figure.rowHeight(0) if isinstance(figure, QTableView) else figure.sizeHintForRow(0)
        return min(figure.viewport().height() // row_height, row_count), row_count
    return 0, 0
