"""Vectors as aligned color strips, with one cell per dimension."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from wordscope.app.i18n import tr
from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ALIGN_RIGHT,
    TableData,
    draw_cells,
    draw_colorbar,
    draw_text,
    format_signed,
    measure_max_width,
)
from wordscope.app.style.theme import ColorKey, theme
from wordscope.core.utils.arrays import Floats


@dataclass(frozen=True, eq=False)
class Strip:
    label: str
    values: Floats
    link: str = ""  # Emitted by `label_clicked` for a click on the label.
    color: ColorKey = "text"
    is_bold: bool = False


class StripChart(ChartWidget):
    def __init__(self, show_colorbar: bool = True, max_row_height: int = 44) -> None:
        super().__init__()
        self.strips: list[Strip] = []
        self._column_names: Sequence[str] = ()
        self._show_colorbar = show_colorbar
        self._max_row_height = max_row_height
        self._grid = QRectF()

    def show_strips(self, strips: Sequence[Strip], column_names: Sequence[str] = ()) -> None:
        """Show `strips`, which have equal lengths. Without `column_names`, the columns are numbered."""
        self.strips = list(strips)
        self._column_names = column_names
        self.setProperty("min_height", 12 * min(len(strips), 8) + 18)  # Shorter rows have no labels.
        self.invalidate_content()

    @property
    def _column_count(self) -> int:
        return len(self.strips[0].values) if self.strips else 0

    def _get_column_name(self, index: int) -> str:
        return self._column_names[index] if self._column_names else tr("dimension {number}", number=index + 1)

    def get_table(self) -> TableData:
        header = ["", *map(self._get_column_name, range(self._column_count))]
        return header, [(strip.label, *strip.values.tolist()) for strip in self.strips]

    def _measure_label_width(self) -> float:
        width = measure_max_width((strip.label for strip in self.strips), is_bold=True)
        return width + theme.scale_pixels(12) if width else 0

    def get_required_width(self) -> float:
        return max(2 * self._measure_label_width(), theme.scale_pixels(290))

    def get_required_height(self, width: float, max_row_count: int) -> float:
        return theme.scale_pixels(17) * (len(self.strips) + 1) + theme.scale_pixels(1)

    def find_region(self, position: QPointF) -> HitRegion | None:
        if not self.strips or not self._grid.contains(position):
            return super().find_region(position)
        width = self._grid.width() / self._column_count
        column = min(int((position.x() - self._grid.left()) / width), self._column_count - 1)
        lines = [f"{format_signed(strip.values[column], 3)}  {strip.label}" for strip in self.strips]
        rect = QRectF(self._grid.left() + column * width, 0, width, self._grid.height())
        return HitRegion(rect, "\n".join([self._get_column_name(column), *lines]))

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        if not (strips := self.strips):
            return
        footer_height = theme.scale_pixels(18) if self._show_colorbar else 0
        row_height = min(
            (rect.height() - footer_height) / len(strips), theme.scale_pixels(self._max_row_height)
        )
        left = min(self._measure_label_width(), rect.width() / 2)
        self._grid = QRectF(left, 0, rect.width() - left - 2, row_height * len(strips))
        magnitudes = np.abs(np.concatenate([strip.values for strip in strips]))
        # The 99th percentile stops one outlier from compressing the color scale.
        limit = float(np.quantile(magnitudes, 0.99)) or float(magnitudes.max()) or 1.0
        padding = theme.scale_pixels(4)
        for row, strip in enumerate(strips):
            cells_rect = QRectF(left, row * row_height + 1.5, self._grid.width(), row_height - 3)
            draw_cells(painter, cells_rect, theme.map_to_colors(strip.values[None], -limit, limit, True))
            if left and row_height >= theme.scale_pixels(11):
                label_rect = QRectF(0, row * row_height, left - padding, row_height)
                color = "selected" if strip.link and strip.link == self.highlighted_label else strip.color
                text_rect = label_rect.adjusted(0, 0, -padding, 0)
                draw_text(painter, text_rect, strip.label, color, ALIGN_RIGHT, is_bold=strip.is_bold)
                self.hit_regions.append(HitRegion(label_rect, strip.label, strip.link))
        if self._show_colorbar:
            if self._column_names:
                title = tr("{count} features", count=self._column_count)
            else:
                title = tr("{count} dimensions", count=self._column_count)
            colorbar_rect = QRectF(0, self._grid.bottom() + 2, rect.width() - 2, footer_height - 2)
            draw_colorbar(painter, colorbar_rect, (format_signed(-limit), format_signed(limit)), title, True)
        region = self.hovered_region
        if region and not region.is_clickable and region.rect.left() >= left:
            painter.setPen(theme.get_color("text"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(region.rect.adjusted(0, 1, 0, -1))
