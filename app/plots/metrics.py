"""A row of large numbers, each above its name."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from wordscope.app.i18n import tr
from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import TableData, draw_text, measure_max_width
from wordscope.app.style.theme import ColorKey, theme


@dataclass(frozen=True)
class Metric:
    name: str
    text: str
    tooltip: str = ""
    color: ColorKey = "text"


class MetricRow(ChartWidget):
    def __init__(self) -> None:
        super().__init__()
        self.metrics: list[Metric] = []
        self.setProperty("min_height", 33)

    def show_metrics(self, metrics: Sequence[Metric]) -> None:
        """Show `metrics` from left to right."""
        self.metrics = list(metrics)
        self.invalidate_content()

    def get_table(self) -> TableData:
        return [tr("name"), tr("value")], [(metric.name, metric.text) for metric in self.metrics]

    def _measure_widths(self, size: float) -> list[float]:
        return [
            max(measure_max_width([metric.text], size, True), measure_max_width([metric.name], 0.88))
            + theme.scale_pixels(10)
            for metric in self.metrics
        ]

    def get_required_width(self) -> float:
        return sum(self._measure_widths(1)) + 4

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        size = min(max(rect.height() / theme.scale_pixels(30), 1), 1.7)
        while size > 1 and sum(self._measure_widths(size)) > rect.width() - 4:
            size = max(size - 0.1, 1)
        value_height = theme.scale_pixels(16 * size)
        name_height = theme.scale_pixels(15)
        min_widths = self._measure_widths(size)
        left = 4.0
        available_width = rect.width() - left
        # Equal columns do not shift when the values change.
        is_uniform = max(min_widths, default=0) * len(min_widths) <= available_width
        top = max((rect.height() - value_height - name_height) / 2, 0)
        for metric, min_width in zip(self.metrics, min_widths, strict=True):
            width = available_width * (1 / len(min_widths) if is_uniform else min_width / sum(min_widths))
            value_rect = QRectF(left, top, width - 4, value_height)
            draw_text(painter, value_rect, metric.text, metric.color, size=size, is_bold=True)
            name_rect = QRectF(left, top + value_height, width - 4, name_height)
            draw_text(painter, name_rect, metric.name, "muted", size=0.88)
            tooltip = metric.tooltip or metric.name
            self.hit_regions.append(HitRegion(QRectF(left, 0, width, rect.height()), tooltip))
            left += width
