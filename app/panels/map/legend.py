"""The map's legend: a clickable row for each color, with its size and its share of the selection."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from wordscope.app.i18n import tr
from wordscope.app.panels.map.coloring import LegendEntry
from wordscope.app.panels.map.view_model import translate_name
from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.dots import map_values_to_colors
from wordscope.app.plots.figure import ALIGN_RIGHT, TableData, draw_text, fill_rounded_rect, measure_max_width
from wordscope.app.plots.labels import shorten_label
from wordscope.app.style.theme import theme

_MIN_ROW_HEIGHT = 20
_MAX_ROW_HEIGHT = 29
_MIN_COLUMN_WIDTH = 205


def _get_entry_color(entry: LegendEntry) -> QColor:
    if isinstance(entry.color, float):
        return QColor.fromRgba(int(map_values_to_colors(np.array([entry.color]))[0]))
    return QColor(theme.get_color(entry.color))


class Legend(ChartWidget):
    """`item_clicked` and `item_double_clicked` carry the index of an entry."""

    item_double_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self.counts: Sequence[int] = ()
        self.selected_counts: Sequence[int] = ()
        self._is_double_click = False

    def show_entries(
        self, entries: Sequence[LegendEntry], counts: Sequence[int], selected_counts: Sequence[int]
    ) -> None:
        self.entries = entries
        self.counts = counts
        self.selected_counts = selected_counts
        self.invalidate_content()

    def get_table(self) -> TableData:
        names = [translate_name(entry.name) for entry in self.entries]
        rows = list(zip(names, self.counts, self.selected_counts, strict=True))
        return [tr("name"), tr("words"), tr("selected")], rows

    def _compute_grid(self, size: QSizeF) -> tuple[int, int]:
        """Return the row and column counts, with the fewest columns that avoid scrolling in `size`."""
        entry_count = max(len(self.entries), 1)
        max_row_count = max(int(size.height()) // theme.scale_pixels(_MIN_ROW_HEIGHT), 1)
        max_column_count = max(int(size.width()) // theme.scale_pixels(_MIN_COLUMN_WIDTH), 1)
        column_count = min(math.ceil(entry_count / max_row_count), max_column_count)
        return math.ceil(entry_count / column_count), column_count

    def compute_content_height(self, viewport_size: QSizeF) -> float:
        return self._compute_grid(viewport_size)[0] * theme.scale_pixels(_MIN_ROW_HEIGHT)

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        row_count, column_count = self._compute_grid(self.visible_rect.size())
        row_height = min(rect.height() / row_count, theme.scale_pixels(_MAX_ROW_HEIGHT))
        column_width = rect.width() / column_count
        gap = theme.scale_pixels(5)
        count_width = measure_max_width([f"{count:,}" for count in self.counts], 0.85) + 2
        max_count = max(
            [
                1,
                *(
                    count
                    for count, entry in zip(self.counts, self.entries, strict=True)
                    if entry.color != "faint"
                ),
            ]
        )
        for index, entry in enumerate(self.entries):
            column_index, row_index = divmod(index, row_count)
            row = QRectF(
                column_index * column_width + 1, row_index * row_height, column_width - 2, row_height
            )
            if not row.intersects(self.visible_rect):
                continue
            count, selected_count = self.counts[index], self.selected_counts[index]
            color = _get_entry_color(entry)
            swatch = QRectF(row.left() + gap, row.center().y() - gap - 1, 2 * gap, 2 * gap)
            fill_rounded_rect(painter, swatch, color, 5)
            text_rect = row.adjusted(4 * gap, 0, -gap, -3)
            for bar_count, bar_color in ((count, theme.get_color("line")), (selected_count, color)):
                width = text_rect.width() * min(bar_count / max_count, 1)
                bar = QRectF(text_rect.left(), row.center().y() + 1.4 * gap, width, 2 * theme.scale)
                fill_rounded_rect(painter, bar, bar_color, 1)
            name = translate_name(entry.name)
            name_rect = text_rect.adjusted(0, 0, -count_width - gap, 0)
            draw_text(
                painter, name_rect, shorten_label(name), "text" if selected_count else "muted", size=0.92
            )
            draw_text(painter, text_rect, f"{selected_count:,}", "muted", ALIGN_RIGHT, 0.85)
            tooltip = name + "\n" + tr("Click to select, double-click to enter.")
            self.hit_regions.append(HitRegion(row, tooltip, key=index))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._is_double_click = True
        if region := self.find_region(self.map_to_content(event.position())):
            self.item_double_clicked.emit(region.key)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._is_double_click:
            super().mouseReleaseEvent(event)
        self._is_double_click = False
