"""Wrapped text with a sliding window: a center token, and a weight under each context token."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ALIGN_CENTER,
    draw_text,
    fill_rounded_rect,
    format_compact,
    measure_max_width,
)
from wordscope.app.style.theme import theme

_FONT_SIZES = (1.7, 1.4, 1.1)  # The largest at which the text fits is used.


class RunningText(ChartWidget):
    """`item_clicked` emits a token index. The view scrolls to follow the center token."""

    def __init__(self) -> None:
        super().__init__()
        self._tokens: Sequence[str] = ()
        self._line_indices: Sequence[int] = ()
        self._center_index = -1
        self._weights: Mapping[int, float] = {}
        self._layout_key: object = None
        self._font_size = 1.0
        self._token_rects: list[QRectF] = []

    def show_tokens(
        self,
        tokens: Sequence[str],
        line_indices: Sequence[int],
        center_index: int | None,
        weights: Mapping[int, float],
    ) -> None:
        """Show `tokens`, with a break where `line_indices` changes. `weights` is keyed by token index."""
        self._tokens = tokens
        self._line_indices = line_indices
        self._center_index = -1 if center_index is None else center_index
        self._weights = weights
        self.invalidate_content()
        self._scroll_to_center()

    def on_viewport_resized(self) -> None:
        self._scroll_to_center()

    def _scroll_to_center(self) -> None:
        if self._token_rects:
            self.scroll_to_rect(self._token_rects[max(self._center_index, 0)], self.height())

    def _compute_token_rects(self, max_width: float, font_size: float) -> list[QRectF]:
        rects = []
        left = 0.0
        top = theme.scale_pixels(6)
        for index, token in enumerate(self._tokens):
            width = min(measure_max_width([token], font_size, True) + theme.scale_pixels(12), max_width)
            is_line_start = index > 0 and self._line_indices[index] != self._line_indices[index - 1]
            if is_line_start or left + width > max_width:
                left = 0
                top += theme.scale_pixels(24 * font_size + (26 if is_line_start else 17))
            rects.append(QRectF(left, top, width, theme.scale_pixels(24 * font_size)))
            left += width + theme.scale_pixels(3)
        return rects

    def compute_content_height(self, viewport_size: QSizeF) -> float:
        # The width always excludes the scrollbar, so that one cached layout serves with and without it.
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        max_bottom = viewport_size.height() - theme.scale_pixels(16)
        layout_key = self._tokens, self._line_indices, width, max_bottom, theme.scale
        if layout_key != self._layout_key:
            self._layout_key = layout_key
            for font_size in _FONT_SIZES:
                self._font_size = font_size
                self._token_rects = self._compute_token_rects(width, font_size)
                if not self._tokens or self._token_rects[-1].bottom() <= max_bottom:
                    break
        return self._token_rects[-1].bottom() + theme.scale_pixels(16) if self._tokens else 0

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        visible_rect = self.visible_rect
        for index, (token, chip) in enumerate(zip(self._tokens, self._token_rects, strict=True)):
            if not chip.intersects(visible_rect):
                continue
            is_center = index == self._center_index
            color = "text" if index < self._center_index else "muted"
            if is_center:
                fill_rounded_rect(painter, chip, theme.get_color("accent"), 6)
                color = "on_accent"
            elif index in self._weights:
                fill_rounded_rect(painter, chip, theme.get_color("accent_soft"), 6)
                weight_rect = QRectF(
                    chip.left() - 9, chip.bottom(), chip.width() + 18, theme.scale_pixels(15)
                )
                weight_text = f"+{format_compact(self._weights[index])}"
                draw_text(painter, weight_rect, weight_text, "accent", ALIGN_CENTER, 0.95, True)
                color = "text"
            elif token == self.highlighted_label:
                color = "selected"
            draw_text(painter, chip, token, color, ALIGN_CENTER, self._font_size, is_center)
            self.hit_regions.append(HitRegion(chip, link=token, key=index))
