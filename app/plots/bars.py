"""Labelled horizontal bars: rankings, probabilities, signed contributions and waterfalls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPen

from wordscope.app.i18n import tr
from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ALIGN_RIGHT,
    TableData,
    draw_text,
    fill_rounded_rect,
    format_decimal,
    measure_max_width,
)
from wordscope.app.style.theme import ColorKey, theme
from wordscope.app.widgets.sizing import count_required_rows

_MIN_ROW_HEIGHT = 17
_MIN_AXIS_AND_GAPS_WIDTH = 80


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str = ""  # Defaults to `value` with three decimals.
    color: ColorKey = "accent"
    start: float = 0  # The bar spans `start` to `start + value`.
    prefix: str = ""  # Small text before the label, such as a rank.
    link: str = ""  # Emitted by `label_clicked`.
    key: object = None  # Emitted by `item_clicked`.
    tooltip: str = ""
    is_muted: bool = False
    is_bold: bool = False
    reference_value: float | None = None  # Marked by a tick.


class BarChart(ChartWidget):
    scroll_step = _MIN_ROW_HEIGHT

    def __init__(self, max_row_height: int = 34) -> None:
        self.bars: list[Bar] = []
        super().__init__()
        self._max_row_height = max_row_height
        self._value_range: tuple[float, ...] = ()
        self._is_waterfall = False

    def show_bars(
        self, bars: Sequence[Bar], value_range: tuple[float, float] | None = None, is_waterfall: bool = False
    ) -> None:
        """Show `bars` on an axis that also covers `value_range`. A waterfall connects consecutive bars."""
        if [bar.label for bar in bars] != [bar.label for bar in self.bars]:
            self.verticalScrollBar().setValue(0)
        self.bars = list(bars)
        self._value_range = value_range or ()
        self._is_waterfall = is_waterfall
        self.invalidate_content()

    def get_table(self) -> TableData:
        return ["", tr("name"), tr("value")], [(bar.prefix, bar.label, bar.value) for bar in self.bars]

    def compute_content_height(self, viewport_size: QSizeF) -> float:
        """A list that scrolls has rows that divide the viewport, so that its last row is not cut."""
        min_row_height = theme.scale_pixels(_MIN_ROW_HEIGHT)
        visible_count = viewport_size.height() // min_row_height
        is_scrolling = 0 < visible_count < len(self.bars)
        return len(self.bars) * (viewport_size.height() / visible_count if is_scrolling else min_row_height)

    def invalidate_content(self) -> None:
        super().invalidate_content()
        if self.bars:
            row_height = self.compute_content_height(QSizeF(self.size())) / len(self.bars)
            self.verticalScrollBar().setSingleStep(round(row_height))

    def count_rows(self) -> tuple[int, int]:
        return min(self.height() // theme.scale_pixels(_MIN_ROW_HEIGHT), len(self.bars)), len(self.bars)

    def get_required_width(self) -> float:
        bars = self.bars
        prefix_width = measure_max_width((bar.prefix for bar in bars), 0.85)
        label_width = measure_max_width((bar.label for bar in bars), is_bold=True)
        text_width = measure_max_width((bar.text or format_decimal(bar.value) for bar in bars), 0.92, True)
        return prefix_width + label_width + text_width + theme.scale_pixels(_MIN_AXIS_AND_GAPS_WIDTH)

    def get_required_height(self, width: float, max_row_count: int) -> float:
        row_count = len(self.bars)
        if not self._is_waterfall:  # The last row of a waterfall is its result.
            row_count = count_required_rows(row_count, max_row_count)
        return row_count * theme.scale_pixels(_MIN_ROW_HEIGHT)

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        if not (bars := self.bars):
            return
        row_height = min(rect.height() / len(bars), theme.scale_pixels(self._max_row_height))
        texts = [bar.text or format_decimal(bar.value) for bar in bars]
        gap = theme.scale_pixels(7)
        prefix_width = measure_max_width((bar.prefix for bar in bars), 0.85)
        label_left = prefix_width + (2 * gap if prefix_width else gap) - 3
        available_width = rect.width() - label_left - measure_max_width(texts, 0.92, True) - 2 * gap
        # Labels take priority over bars when the width is insufficient.
        label_width = measure_max_width((bar.label for bar in bars), is_bold=True) + gap
        label_width = min(label_width, max(available_width - theme.scale_pixels(12), 30))
        axis_width = max(available_width - label_width, 1)
        values = [end for bar in bars for end in (bar.start, bar.start + bar.value, bar.reference_value or 0)]
        low = min(*values, *self._value_range)
        high = max(*values, *self._value_range)

        def map_to_x(value: float) -> float:
            return label_left + label_width + axis_width * (value - low) / (high - low or 1)

        if low < 0:
            painter.setPen(QPen(theme.get_color("faint"), 1))
            painter.drawLine(QLineF(map_to_x(0), 0, map_to_x(0), row_height * len(bars)))
        visible_rect = self.visible_rect
        stop = min(math.ceil(visible_rect.bottom() / row_height - 0.01), len(bars))
        for index in range(int(visible_rect.top() / row_height), stop):
            bar = bars[index]
            top = index * row_height
            row_rect = QRectF(0, top, rect.width(), row_height)
            color = "muted" if bar.is_muted else "text"
            if bar.link and bar.link == self.highlighted_label:
                color = "selected"
                fill_rounded_rect(painter, row_rect, theme.get_color(color, 0.1))
            prefix_rect = QRectF(0, top, label_left - gap, row_height)
            draw_text(painter, prefix_rect, bar.prefix, "muted", ALIGN_RIGHT, 0.85)
            label_rect = QRectF(label_left, top, label_width - 3, row_height)
            draw_text(painter, label_rect, bar.label, color, is_bold=bar.is_bold)
            value_rect = row_rect.adjusted(0, 0, -4, 0)
            value_color = color if bar.is_bold else "muted"
            draw_text(painter, value_rect, texts[index], value_color, ALIGN_RIGHT, 0.92, bar.is_bold)
            end_x = map_to_x(bar.start + bar.value)
            left, right = sorted((map_to_x(bar.start), end_x))
            bar_rect = QRectF(left, top + 0.22 * row_height, max(right - left, 1.5), 0.56 * row_height)
            self._fill_bar(painter, bar, bar_rect)
            if self._is_waterfall and index < len(bars) - 1:
                painter.setPen(QPen(theme.get_color("muted"), 1))
                painter.drawLine(QLineF(end_x, bar_rect.bottom(), end_x, bar_rect.top() + row_height))
            if bar.reference_value is not None:
                tick_x = map_to_x(bar.reference_value)
                painter.setPen(QPen(theme.get_color("text"), 2 * theme.scale))
                painter.drawLine(QLineF(tick_x, bar_rect.top() - 2, tick_x, bar_rect.bottom() + 2))
            tooltip = bar.tooltip or f"{bar.label}  {texts[index]}"
            self.hit_regions.append(HitRegion(row_rect, tooltip, bar.link, bar.key))

    def _fill_bar(self, painter: QPainter, bar: Bar, rect: QRectF) -> None:
        color, opacity = ("faint", 0.55) if bar.is_muted else (bar.color, 0.7)
        is_opaque = bar.is_bold or self._is_waterfall
        fill_rounded_rect(painter, rect, theme.get_color(color, 1 if is_opaque else opacity), 2.5)
