"""A matrix as a heatmap, which zooms from thousands of rows to cells that show their values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ACTIVATION_KEYS,
    ALIGN_CENTER,
    ALIGN_LEFT,
    ALIGN_RIGHT,
    TableData,
    draw_cells,
    draw_colorbar,
    draw_text,
    format_compact,
    measure_max_width,
)
from wordscope.app.style.theme import get_contrasting_color, theme
from wordscope.core.utils.arrays import Array, Floats

_LABEL_DEGREES = 50  # The rotation of column labels that are wider than their column.
_LABEL_SINE = math.sin(math.radians(_LABEL_DEGREES))
_Key = Qt.Key
_CELL_STEPS = {_Key.Key_Up: (-1, 0), _Key.Key_Down: (1, 0), _Key.Key_Left: (0, -1), _Key.Key_Right: (0, 1)}
_ZOOM_FACTORS = {_Key.Key_Plus: 1 / 1.5, _Key.Key_Equal: 1 / 1.5, _Key.Key_Minus: 1.5}
_FULL_VIEW = (0.0, 0.0, 1.0)
_MAX_CELL_WIDTH = 120
_MAX_LABEL_FRACTION = 0.4  # Of the width or the height.
_MAX_LABELED_COUNT = 16
_MAX_COLUMNS_WITH_VALUES = 8


@dataclass(frozen=True, eq=False)
class Matrix:
    values: Floats
    row_labels: Sequence[str]
    column_labels: Sequence[str]
    unit: str = ""
    is_signed: bool = False
    color_limit: float | None = None  # The end of the color scale; defaults to the largest magnitude.
    linked_axes: tuple[bool, bool] = (True, True)  # Whether a click emits a row label, and a column label.
    format_value: Callable[[float], str] = format_compact
    has_square_cells: bool = False
    retained_shape: tuple[int, int] | None = None  # A top-left block to outline; the other cells are faded.

    @cached_property
    def value_range(self) -> tuple[float, float]:
        high = self.color_limit or float(np.abs(self.values).max(initial=0)) or 1.0
        return -high if self.is_signed else 0.0, high


def _subsample_indices(indices: range, cell_size: float, label_size: float) -> range:
    """Return the multiples in `indices` of the smallest stride at which labels do not overlap."""
    stride = max(math.ceil(label_size / cell_size), 1)
    return range(math.ceil(indices.start / stride) * stride, indices.stop, stride)


def _paint_values(
    painter: QPainter, matrix: Matrix, values: Floats, colors: Array, first_cell: QRectF
) -> None:
    """Write `values` in their cells, unless one of them is wider than a cell."""
    size = 0.92 if first_cell.width() > theme.scale_pixels(44) else 0.8
    texts = {index: matrix.format_value(float(value)) for index, value in np.ndenumerate(values)}
    if measure_max_width(set(texts.values()), size) > first_cell.width():
        return
    painter.setFont(theme.get_font(size))
    for (row, column), text in texts.items():
        if values[row, column]:
            painter.setPen(get_contrasting_color(QColor.fromRgba(int(colors[row, column]))))
        else:
            painter.setPen(theme.get_color("faint"))
        text_rect = first_cell.translated(column * first_cell.width(), row * first_cell.height())
        painter.drawText(text_rect, ALIGN_CENTER, text)


class Heatmap(ChartWidget):
    """`item_clicked` emits (row, column). The wheel zooms, a drag pans, and a double click resets."""

    zoom_changed = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        self.matrix: Matrix | None = None
        self.marked_cells: Sequence[tuple[int, int]] = ()
        self._zoom = _FULL_VIEW
        self._grid = QRectF()
        self._drag_origin: QPointF | None = None
        self._is_dragging = False
        self._label_width_key: object = None
        self._row_label_width = self._column_label_width = 0.0

    def show_matrix(self, matrix: Matrix) -> None:
        """Show `matrix`, resetting the zoom if the shape changes."""
        if self.matrix is None or self.matrix.values.shape != matrix.values.shape:
            self._zoom = _FULL_VIEW
        self.matrix = matrix
        # The region of the previous matrix would activate a cell or a label that no longer exists.
        cell = self.hovered_region.key if self.hovered_region else None
        self.hovered_region = None
        if isinstance(cell, tuple) and np.less(cell, matrix.values.shape).all():
            self.hovered_region = self._create_cell_region(matrix, *cell)
        self.invalidate_content()

    def mark_cells(self, cells: Sequence[tuple[int, int]]) -> None:
        """Outline the (row, column) `cells`."""
        self.marked_cells = cells
        self.viewport().update()

    def set_zoom(self, zoom: Sequence[float]) -> None:
        """Show (left, top, size), as fractions of the matrix; () shows all of it."""
        left, top, size = zoom or _FULL_VIEW
        size = min(size, 1)
        self._zoom = (min(max(left, 0), 1 - size), min(max(top, 0), 1 - size), size)
        self.invalidate_content()

    def get_table(self) -> TableData | None:
        if (matrix := self.matrix) is None:
            return None
        rows = zip(matrix.row_labels, matrix.values, strict=True)
        return [matrix.unit, *matrix.column_labels], ((label, *values.tolist()) for label, values in rows)

    def get_cell_rect(self, row: float, column: float) -> QRectF:
        """Return the rectangle of a cell at the current zoom, in pixels."""
        assert self.matrix
        row_count, column_count = self.matrix.values.shape
        left, top, size = self._zoom
        width = self._grid.width() / (size * column_count)
        height = self._grid.height() / (size * row_count)
        x = self._grid.left() + (column - left * column_count) * width
        y = self._grid.top() + (row - top * row_count) * height
        return QRectF(x, y, width, height)

    def _create_cell_region(self, matrix: Matrix, row: int, column: int) -> HitRegion:
        value = float(matrix.values[row, column])
        text = f"{value:,.0f}" if value == round(value) else f"{value:,.3f}"
        tooltip = f"{matrix.row_labels[row]} · {matrix.column_labels[column]}\n{text} {matrix.unit}"
        return HitRegion(self.get_cell_rect(row, column) & self._grid, tooltip, key=(row, column))

    def find_region(self, position: QPointF) -> HitRegion | None:
        if self.matrix is None or not self._grid.contains(position):
            return super().find_region(position)
        first_cell = self.get_cell_rect(0, 0)
        row_count, column_count = self.matrix.values.shape
        row = min(int((position.y() - first_cell.top()) / first_cell.height()), row_count - 1)
        column = min(int((position.x() - first_cell.left()) / first_cell.width()), column_count - 1)
        return self._create_cell_region(self.matrix, row, column)

    def _measure_labels(self, matrix: Matrix) -> None:
        if self._label_width_key != (matrix, theme.scale):
            self._label_width_key = matrix, theme.scale
            self._row_label_width = measure_max_width(matrix.row_labels[:200], 0.92, True)
            self._column_label_width = measure_max_width(matrix.column_labels[:200], 0.92, True)

    @property
    def _rotated_label_height(self) -> float:
        return self._column_label_width * _LABEL_SINE + theme.scale_pixels(14)

    def get_required_width(self) -> float:
        """Return the width at which a small matrix has a label for every column."""
        if (matrix := self.matrix) is None:
            return 0
        self._measure_labels(matrix)
        column_count = matrix.values.shape[1]
        cell_width = min(self._column_label_width + 7, theme.scale_pixels(17))
        if column_count <= _MAX_COLUMNS_WITH_VALUES:
            cell_width = theme.scale_pixels(31)
        grid_width = cell_width * min(column_count, _MAX_LABELED_COUNT)
        margins = self._row_label_width + theme.scale_pixels(10) + self._rotated_label_height / 2
        legend_width = measure_max_width([matrix.unit], 0.85) + theme.scale_pixels(130)
        return max(
            margins + grid_width,
            (self._row_label_width + theme.scale_pixels(10)) / _MAX_LABEL_FRACTION,
            legend_width,
        )

    def get_required_height(self, width: float, max_row_count: int) -> float:
        """Return the height at which a small matrix has a label for every row."""
        if (matrix := self.matrix) is None or not matrix.values.size:
            return 0
        self._measure_labels(matrix)
        row_count, column_count = matrix.values.shape
        cell_width = (width - self._row_label_width - theme.scale_pixels(10)) / column_count
        top = theme.scale_pixels(20) if self._is_upright(cell_width) else self._rotated_label_height
        grid_height = theme.scale_pixels(15) * min(row_count, _MAX_LABELED_COUNT, max_row_count)
        return max(top + grid_height + theme.scale_pixels(22), top / _MAX_LABEL_FRACTION)

    def _is_upright(self, cell_width: float) -> bool:
        return self._column_label_width + 6 < min(cell_width, theme.scale_pixels(_MAX_CELL_WIDTH))

    def _update_grid(self, matrix: Matrix, rect: QRectF) -> bool:
        """Position the grid in `rect`, and return whether the column labels fit without rotation."""
        self._measure_labels(matrix)
        row_count, column_count = matrix.values.shape
        max_cell_width = theme.scale_pixels(_MAX_CELL_WIDTH)
        left = min(self._row_label_width + theme.scale_pixels(10), rect.width() * _MAX_LABEL_FRACTION)
        is_upright = self._is_upright((rect.width() - left) / column_count)
        label_height = min(self._rotated_label_height, rect.height() * _MAX_LABEL_FRACTION)
        top, right = (theme.scale_pixels(20), 2) if is_upright else (label_height, label_height * 0.5)
        available_width = rect.width() - left - right
        width = min(max(available_width, 1), column_count * max_cell_width)
        height = min(max(rect.height() - top - theme.scale_pixels(22), 1), row_count * theme.scale_pixels(64))
        if matrix.has_square_cells:
            side = min(width / column_count, height / row_count)
            width, height = side * column_count, side * row_count
        self._grid = QRectF(left + max(available_width - width, 0) / 2, top, width, height)
        return is_upright

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        if (matrix := self.matrix) is None or not matrix.values.size:
            self._grid = QRectF()
            return
        is_upright = self._update_grid(matrix, rect)
        left, top, size = self._zoom
        rows, columns = (
            range(int(start * count), min(math.ceil((start + size) * count), count))
            for start, count in zip((top, left), matrix.values.shape, strict=True)
        )
        painter.save()
        painter.setClipRect(self._grid)
        self._paint_cells(painter, matrix, rows, columns)
        painter.restore()
        self._paint_row_labels(painter, matrix, rows)
        self._paint_column_labels(painter, matrix, columns, is_upright)
        low, high = map(format_compact, matrix.value_range)
        colorbar_rect = QRectF(0, self._grid.bottom() + 4, self._grid.right(), theme.scale_pixels(18))
        draw_colorbar(painter, colorbar_rect, (low, high), matrix.unit, matrix.is_signed)

    def _paint_cells(self, painter: QPainter, matrix: Matrix, rows: range, columns: range) -> None:
        cell = self.get_cell_rect(rows.start, columns.start)
        # Cells smaller than a pixel are subsampled at multiples of a stride, which is stable under panning.
        row_stride, column_stride = (
            max(int(1 / (side * self.devicePixelRatioF())), 1) for side in (cell.height(), cell.width())
        )
        first_row = rows.start // row_stride * row_stride
        first_column = columns.start // column_stride * column_stride
        values = matrix.values[
            first_row : rows.stop : row_stride, first_column : columns.stop : column_stride
        ]
        colors = theme.map_to_colors(values, *matrix.value_range, matrix.is_signed)
        image_rect = self.get_cell_rect(first_row, first_column)
        image_rect.setWidth(cell.width() * column_stride * values.shape[1])
        image_rect.setHeight(cell.height() * row_stride * values.shape[0])
        draw_cells(painter, image_rect, colors)
        if cell.width() >= theme.scale_pixels(29) and cell.height() >= theme.scale_pixels(14):
            _paint_values(painter, matrix, values, colors, cell)
        if matrix.retained_shape:
            self._paint_retained_block(painter, *matrix.retained_shape)
        painter.setPen(QPen(theme.get_color("selected"), 2.5 * theme.scale))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for marked_cell in self.marked_cells:
            painter.drawRect(self.get_cell_rect(*marked_cell).adjusted(1, 1, -1, -1))

    def _paint_retained_block(self, painter: QPainter, row_count: int, column_count: int) -> None:
        top_left = self.get_cell_rect(0, 0).topLeft()
        corner = self.get_cell_rect(row_count, column_count).topLeft()
        end = self._grid.bottomRight()
        for rect in (
            QRectF(QPointF(corner.x(), top_left.y()), end),
            QRectF(QPointF(top_left.x(), corner.y()), QPointF(corner.x(), end.y())),
        ):
            if rect.isValid():
                painter.fillRect(rect, theme.get_color("card", 0.55))
        if row_count and column_count:
            painter.setPen(QPen(theme.get_color("accent"), 2.5 * theme.scale))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(top_left, corner).adjusted(1, 1, -1, -1))

    def _draw_label(
        self, painter: QPainter, rect: QRectF, label: str, alignment: Qt.AlignmentFlag, is_link: bool
    ) -> None:
        is_highlighted = is_link and label == self.highlighted_label
        color = "selected" if is_highlighted else "text"
        draw_text(painter, rect, label, color, alignment, 0.92, is_highlighted)

    def _paint_row_labels(self, painter: QPainter, matrix: Matrix, rows: range) -> None:
        is_link = matrix.linked_axes[0]
        width = min(self._row_label_width + 4, self._grid.left() - 6)
        height = theme.scale_pixels(13)
        for row in _subsample_indices(rows, self.get_cell_rect(0, 0).height(), height):
            y = self.get_cell_rect(row, 0).center().y()
            if self._grid.top() <= y <= self._grid.bottom():
                label = matrix.row_labels[row]
                rect = QRectF(self._grid.left() - 6 - width, y - height / 2, width, height)
                self._draw_label(painter, rect, label, ALIGN_RIGHT, is_link)
                self.hit_regions.append(HitRegion(rect, label, label if is_link else ""))

    def _paint_column_labels(
        self, painter: QPainter, matrix: Matrix, columns: range, is_upright: bool
    ) -> None:
        is_link = matrix.linked_axes[1]
        cell_width = self.get_cell_rect(0, 0).width()
        height = theme.scale_pixels(13)
        width = max(cell_width, height)
        rotated_rect = QRectF(
            0, -height / 2, (self._grid.top() - theme.scale_pixels(10)) / _LABEL_SINE, height
        )
        for column in _subsample_indices(columns, cell_width, cell_width if is_upright else height * 1.3):
            x = self.get_cell_rect(0, column).center().x()
            if not self._grid.left() <= x <= self._grid.right():
                continue
            label = matrix.column_labels[column]
            rect = QRectF(x - width / 2, 0, width, self._grid.top())
            if is_upright:
                self._draw_label(painter, rect, label, ALIGN_CENTER, is_link)
            else:
                painter.save()
                painter.translate(x, self._grid.top() - 5)
                painter.rotate(-_LABEL_DEGREES)
                self._draw_label(painter, rotated_rect, label, ALIGN_LEFT, is_link)
                painter.restore()
            self.hit_regions.append(HitRegion(rect, label, label if is_link else ""))

    def _scale_view(self, factor: float, center: QPointF) -> None:
        if self.matrix and not self._grid.isEmpty():
            left, top, size = self._zoom
            new_size = min(max(size * factor, 5 / max(self.matrix.values.shape)), 1)
            offset = center - self._grid.topLeft()
            left += offset.x() / self._grid.width() * (size - new_size)
            top += offset.y() / self._grid.height() * (size - new_size)
            self.set_zoom((left, top, new_size))
            self.zoom_changed.emit(self._zoom)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scale_view(0.8 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_origin = event.position()
        self._is_dragging = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        left, top, size = self._zoom
        if self._drag_origin is None or size == 1 or self._grid.isEmpty():
            super().mouseMoveEvent(event)
        elif self._is_dragging or (event.position() - self._drag_origin).manhattanLength() > 4:
            delta = (self._drag_origin - event.position()) * size
            self._drag_origin = event.position()
            self._is_dragging = True
            self.set_zoom(
                (left + delta.x() / self._grid.width(), top + delta.y() / self._grid.height(), size)
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_origin = None
        if self._is_dragging:
            self._is_dragging = False
            self.zoom_changed.emit(self._zoom)
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._zoom == _FULL_VIEW:
            event.ignore()  # The card fills the screen.
        else:
            self._scale_view(math.inf, event.position())
            self._is_dragging = True  # The following release must not click a cell.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._refresh_regions()
        key = Qt.Key(event.key())
        region = self.hovered_region
        if key in _ZOOM_FACTORS:
            self._scale_view(_ZOOM_FACTORS[key], (region.rect if region else self._grid).center())
        elif key in _CELL_STEPS and self.matrix and not self._grid.isEmpty():
            cell = np.zeros(2, int)
            if region and isinstance(region.key, tuple):
                cell = np.add(region.key, _CELL_STEPS[key]) % self.matrix.values.shape
            self.set_hovered_region(self._create_cell_region(self.matrix, *cell.tolist()))
        elif key in ACTIVATION_KEYS:
            self.activate_region(region)
        else:
            super().keyPressEvent(event)
