"""The interface between a figure and its panel, and shared formatting and painting functions."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Protocol, runtime_checkable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter

from wordscope.app.style.theme import ColorKey, theme
from wordscope.core.utils.arrays import Array

ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
ACTIVATION_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space
# A header, and rows that may be iterated on another thread.
type TableData = tuple[Sequence[str], Iterable[Sequence[object]]]
_MAX_VECTOR_CELLS = 12_000


@runtime_checkable
class Figure(Protocol):
    label_clicked: Any  # Signal(str), with the link of the clicked item.

    def set_highlight(self, label: str) -> None:
        """Emphasize the items whose link is `label`."""

    def get_table(self) -> TableData | None:
        """Return the displayed data, for CSV export."""


def format_signed(value: float, decimals: int = 2) -> str:
    """Format `value` with a plus or minus sign, unless it rounds to zero."""
    text = f"{value:+.{decimals}f}"
    return text[1:] if float(text) == 0 else text.replace("-", "−")


def format_decimal(value: float, decimals: int = 3) -> str:
    """Format `value` with a typographic minus sign if it is negative."""
    return format_signed(value, decimals).removeprefix("+")


def format_compact(value: float) -> str:
    """Format `value` in about four characters: 0.25, 12, 3.4k, 1.2M."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= unit:
            has_decimal = abs(value) < 9.95 * unit and value % unit != 0
            return format_decimal(value / unit, 1 if has_decimal else 0) + suffix
    if value == round(value) or abs(value) >= 100:
        return format_decimal(value, 0)
    return format_decimal(value, 1 if abs(value) >= 10 else 2)


def draw_text(
    painter: QPainter,
    rect: QRectF,
    text: str,
    color: ColorKey | QColor = "text",
    alignment: Qt.AlignmentFlag = ALIGN_LEFT,
    size: float = 1,
    is_bold: bool = False,
) -> None:
    """Draw one line of plain text, elided to the width of `rect`."""
    if text:
        painter.setFont(theme.get_font(size, is_bold))
        painter.setPen(color if isinstance(color, QColor) else theme.get_color(color))
        painter.drawText(rect, *_elide_text(text, alignment, rect.width(), size, is_bold, theme.scale))


@lru_cache(4096)
def _elide_text(
    text: str, alignment: Qt.AlignmentFlag, width: float, size: float, is_bold: bool, scale: float
) -> tuple[int, str]:
    """Return the text flags and the elided text. `scale` is only part of the cache key."""
    flags = alignment | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
    metrics = theme.get_font_metrics(size, is_bold)
    return int(flags), metrics.elidedText(text, Qt.TextElideMode.ElideRight, width + 1)


def measure_max_width(texts: Iterable[str], size: float = 1, is_bold: bool = False) -> float:
    """Return the pixel width of the widest of `texts`, or 0 if there are none."""
    return max(map(theme.get_font_metrics(size, is_bold).horizontalAdvance, texts), default=0.0)


def fill_rounded_rect(painter: QPainter, rect: QRectF, color: QColor, radius: float = 4) -> None:
    """Fill `rect` with `color`; `radius` is in pixels at scale 1."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(rect, radius * theme.scale, radius * theme.scale)


def is_vector_device(painter: QPainter) -> bool:
    """Return whether `painter` records an export instead of rasterizing."""
    return painter.paintEngine().type() != QPaintEngine.Type.Raster


def is_unscaled_raster(painter: QPainter) -> bool:
    """Return whether `painter` rasterizes without scaling, so that cached images look exact."""
    return not is_vector_device(painter) and not painter.transform().isScaling()


def wrap_pixels(pixels: Array) -> QImage:
    """Return a view of contiguous premultiplied ARGB `pixels` (height, width), which must outlive it."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied)


def draw_cells(painter: QPainter, rect: QRectF, colors: Array) -> None:
    """Fill `rect` with a grid of ARGB `colors` (rows, columns); small grids export as rectangles."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if is_vector_device(painter) and colors.size <= _MAX_VECTOR_CELLS:
        width = rect.width() / colors.shape[1]
        height = rect.height() / colors.shape[0]
        for (row, column), argb in np.ndenumerate(colors):
            cell = QRectF(rect.left() + column * width, rect.top() + row * height, width, height)
            # The overlap prevents hairline gaps between cells.
            painter.fillRect(cell.adjusted(0, 0, 0.4, 0.4) & rect, QColor.fromRgba(int(argb)))
    else:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        pixels = np.ascontiguousarray(colors)
        image = wrap_pixels(pixels)
        painter.drawImage(rect, image.copy() if is_vector_device(painter) else image)
    painter.restore()


def draw_colorbar(
    painter: QPainter, rect: QRectF, labels: tuple[str, str], title: str, is_signed: bool, start: int = 0
) -> None:
    """Draw the colormap from index `start`, right-aligned in `rect` between its low and high `labels`."""
    gap = theme.scale_pixels(6)
    low_width, high_width = (measure_max_width([label], 0.85) + 1 for label in labels)
    length = max(min(theme.scale_pixels(110), rect.width() / 3), 20)
    top = rect.center().y() - theme.scale_pixels(4)
    bar = QRectF(rect.right() - high_width - gap - length, top, length, theme.scale_pixels(8))
    draw_cells(painter, bar, theme.get_colormap(is_signed)[None, start + 2 :: 5])
    high_rect = QRectF(bar.right() + gap, rect.top(), high_width, rect.height())
    draw_text(painter, high_rect, labels[1], "muted", size=0.85)
    low_rect = QRectF(rect.topLeft(), QPointF(bar.left() - gap, rect.bottom()))
    draw_text(painter, low_rect, labels[0], "muted", ALIGN_RIGHT, 0.85)
    draw_text(painter, low_rect.adjusted(0, 0, -low_width - 2 * gap, 0), title, "muted", ALIGN_RIGHT, 0.85)


def draw_hover_frame(painter: QPainter, rect: QRectF) -> None:
    """Outline the clickable item in `rect` that has the pointer or the keyboard focus."""
    painter.setPen(theme.get_color("accent", 0.7))
    painter.setBrush(theme.get_color("accent", 0.06))
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
