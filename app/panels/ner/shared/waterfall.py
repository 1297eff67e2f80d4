"""A bar chart whose waterfall keeps its total in view."""

from dataclasses import replace

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from wordscope.app.plots.bars import BarChart
from wordscope.app.style.theme import theme


class WaterfallChart(BarChart):
    """While a waterfall scrolls, its last bar is pinned to the bottom of the viewport."""

    _pinned_rect: QRectF | None = None  # The content that is being painted at the bottom.

    @property
    def visible_rect(self) -> QRectF:
        return self._pinned_rect or super().visible_rect

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        super().paint_content(painter, rect)
        offset = self.visible_rect.bottom() - rect.bottom()
        if not self._is_waterfall or not self.bars or offset >= 0:
            return
        row_height = rect.height() / len(self.bars)
        total_rect = QRectF(0, rect.bottom() - row_height, rect.width(), row_height)
        painter.save()
        painter.translate(0, offset)
        painter.fillRect(total_rect, theme.get_color("card"))
        painter.setPen(QPen(theme.get_color("faint"), 1))
        painter.drawLine(QLineF(total_rect.topLeft(), total_rect.topRight()))
        painter.setClipRect(total_rect)
        self._pinned_rect = total_rect.adjusted(0, 1, 0, -1)
        super().paint_content(painter, rect)
        self._pinned_rect = None
        painter.restore()
        self.hit_regions[-1] = replace(self.hit_regions[-1], rect=total_rect.translated(0, offset))
