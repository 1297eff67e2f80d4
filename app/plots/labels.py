"""Paints point labels and positions them without overlap, stably from frame to frame."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import product
from math import hypot
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from wordscope.app.plots.figure import ALIGN_CENTER, draw_text, fill_rounded_rect, is_unscaled_raster
from wordscope.app.style.theme import ColorKey, theme

_CELL_PIXELS = 3
_MAX_LABEL_LENGTH = 100
# The top left corner in label widths and heights, then the x and y direction of the gap from the point.
_ANCHORS = (
    *((0, -0.5, 1, 0), (-1, -0.5, -1, 0), (-0.5, -1, 0, -1), (-0.5, 0, 0, 1)),
    *((0, -1, 0.7, -0.7), (-1, -1, -0.7, -0.7), (0, 0, 0.7, 0.7), (-1, 0, -0.7, 0.7)),
)
# A label centered on its point, then displaced by a fraction of its size.
_CENTERED_OFFSETS = sorted(product((0, -0.3, 0.3, -0.6, 0.6), repeat=2), key=lambda offset: hypot(*offset))
_CENTERED_ANCHORS = tuple((x - 0.5, y - 0.5, 0.0, 0.0) for x, y in _CENTERED_OFFSETS)
_LINE_SPACING = 0.88


class LabelStyle(NamedTuple):
    size: float = 0.92
    is_bold: bool = False
    is_multiline: bool = False


PLAIN_STYLE = LabelStyle()
BOLD_STYLE = LabelStyle(1, True)


def shorten_label(text: str) -> str:
    """Return the start of `text` on one line."""
    return " ".join(text[:_MAX_LABEL_LENGTH].splitlines())


def _split_label(text: str, style: LabelStyle) -> list[str]:
    return list(map(shorten_label, text.split("\n", 1) if style.is_multiline else [text]))


@lru_cache(20_000)
def _measure_label(text: str, style: LabelStyle, scale: float) -> tuple[float, float]:
    metrics = theme.get_font_metrics(style.size, style.is_bold)
    lines = _split_label(text, style)
    width = min(max(map(metrics.horizontalAdvance, lines)), theme.scale_pixels(220))
    return width + 4, metrics.height() * (1 + _LINE_SPACING * (len(lines) - 1)) - 1


def _draw_lines(
    painter: QPainter, rect: QRectF, text: str, color: ColorKey | QColor, style: LabelStyle
) -> None:
    height = theme.get_font_metrics(style.size, style.is_bold).height()
    for index, line in enumerate(_split_label(text, style)):
        line_rect = QRectF(rect.left(), rect.top() + index * _LINE_SPACING * height, rect.width(), height - 1)
        draw_text(painter, line_rect, line, color, ALIGN_CENTER, style.size, style.is_bold)


@lru_cache(1000)
def _render_label(
    text: str, color: ColorKey, style: LabelStyle, pixel_ratio: float, scale: float, is_dark: bool
) -> QImage:
    """Return an image of `text` with a halo in the background color."""
    rect = QRectF(0, 0, *_measure_label(text, style, scale))
    size = (rect.adjusted(0, 0, 1, 2).size() * pixel_ratio).toSize()
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    halo = image.copy()
    with QPainter(halo) as painter:
        _draw_lines(painter, rect, text, theme.get_color("card", 0.4), style)
    with QPainter(image) as painter:
        for x, y in product(range(-2, 3), repeat=2):
            if abs(x * y) < 4:
                painter.drawImage(x, y, halo)
        _draw_lines(painter, rect, text, color, style)
    return image


def paint_label(
    painter: QPainter, rect: QRectF, text: str, color: ColorKey, style: LabelStyle, has_background: bool
) -> None:
    """Paint `text` in `rect`. On screen, the background is a halo, and the label is a cached image."""
    if has_background and is_unscaled_raster(painter):
        pixel_ratio = painter.device().devicePixelRatioF()
        image = _render_label(text, color, style, pixel_ratio, theme.scale, theme.is_dark)
        painter.drawImage(rect.topLeft().toPoint(), image)
        return
    if has_background:
        fill_rounded_rect(painter, rect, theme.get_color("card", 0.78), 3)
    _draw_lines(painter, rect, text, color, style)


class LabelPlacer:
    """Greedy label placement on occupancy grids, which store each row of cells as the bits of an integer."""

    def __init__(self) -> None:
        self.anchors: dict[Hashable, int] = {}  # The anchor index of each placed label.
        self.previous_anchors: dict[Hashable, int] = {}
        self._occupied: list[int] = []
        self._margins: list[int] = []
        self._lines: list[int] = []
        self._width = self._height = 0.0
        self._x_shift = self._y_shift = 0.0

    def _compute_cell_mask(self, left: float, top: float, width: float, height: float) -> tuple[slice, int]:
        """Return the grid rows that the rectangle covers, and the bit mask of its columns."""
        left += self._x_shift
        top += self._y_shift
        right, bottom = left + width, top + height
        first_column = int(left) // _CELL_PIXELS if left > 0 else 0
        last_column = int(right) // _CELL_PIXELS if right > 0 else 0
        start_row = int(top) // _CELL_PIXELS if top > 0 else 0
        stop_row = int(bottom) // _CELL_PIXELS + 1 if bottom > 0 else 0
        return slice(start_row, stop_row), (2 << last_column) - (1 << first_column)

    def begin_frame(self, rect: QRectF, origin_x: float, origin_y: float) -> None:
        """Clear the grids and size them to `rect`. They move with the origin, so panning changes no label."""
        self._x_shift = -origin_x % _CELL_PIXELS
        self._y_shift = -origin_y % _CELL_PIXELS
        self.previous_anchors = self.anchors
        self.anchors = {}
        self._width, self._height = rect.width(), rect.height()
        self._occupied = [0] * (int(self._height) // _CELL_PIXELS + 2)
        self._margins = self._occupied.copy()
        self._lines = self._occupied.copy()

    def reserve_rect(self, left: float, top: float, width: float, height: float) -> None:
        """Exclude all labels from the rectangle."""
        rows, mask = self._compute_cell_mask(left, top, width, height)
        self._occupied[rows] = [row | mask for row in self._occupied[rows]]

    def reserve_margin(self, rect: QRectF) -> None:
        """Exclude labels that the previous frame did not show from a margin around `rect`."""
        dx, dy = theme.scale_pixels(22), theme.scale_pixels(13)
        rows, mask = self._compute_cell_mask(
            rect.x() - dx, rect.y() - dy, rect.width() + 2 * dx, rect.height() + 2 * dy
        )
        self._margins[rows] = [row | mask for row in self._margins[rows]]

    def is_in_margin(self, x: float, y: float) -> bool:
        """Return whether (`x`, `y`), which must be inside the frame, is in a reserved margin."""
        row = self._margins[int(y + self._y_shift) // _CELL_PIXELS]
        return bool(row >> int(x + self._x_shift) // _CELL_PIXELS & 1)

    def avoid_line(self, x: float, y: float, end_x: float, end_y: float) -> None:
        """Mark a line segment that a label may cover only if no other anchor is free."""
        (top, top_x), (bottom, bottom_x) = sorted([(y, x), (end_y, end_x)])
        slope = (bottom_x - top_x) / max(bottom - top, 1e-9)
        stop_row = min(int(bottom) // _CELL_PIXELS + 1, len(self._lines))
        for row in range(max(int(top) // _CELL_PIXELS, 0), stop_row):
            entry_x = top_x + slope * max(row * _CELL_PIXELS - top, 0)
            exit_x = bottom_x - slope * max(bottom - (row + 1) * _CELL_PIXELS, 0)
            left, right = max(min(entry_x, exit_x), 0), min(max(entry_x, exit_x), self._width)
            if left <= right:
                self._lines[row] |= self._compute_cell_mask(left, 0, right - left, 0)[1]

    def place_label(
        self,
        key: Hashable,
        text: str,
        x: float,
        y: float,
        gap: float,
        style: LabelStyle = PLAIN_STYLE,
        anchor_count: int = 8,
    ) -> QRectF | None:
        """Reserve and return a free rectangle beside (`x`, `y`), or over it if `gap` is 0.

        The previous anchor of `key` is preferred.
        """
        width, height = _measure_label(text, style, theme.scale)
        max_left, max_top = self._width - width, self._height - height
        was_shown = key in self.previous_anchors
        anchors = (self.previous_anchors[key], *range(anchor_count)) if was_shown else range(anchor_count)
        placement: tuple[int, float, float] | None = None
        for anchor in anchors:
            corner_x, corner_y, gap_x, gap_y = (_ANCHORS if gap else _CENTERED_ANCHORS)[anchor]
            left, top = x + corner_x * width + gap_x * gap, y + corner_y * height + gap_y * gap
            if not (0 <= left <= max_left and 0 <= top <= max_top):
                continue
            rows, mask = self._compute_cell_mask(left, top, width, height)
            blocked = (
                self._occupied[rows]
                if was_shown or style.is_bold
                else self._margins[rows] + self._occupied[rows]
            )
            if any(map(mask.__and__, blocked)):
                continue
            if not any(map(mask.__and__, self._lines[rows])):
                placement = anchor, left, top
                break
            placement = placement or (anchor, left, top)
        if placement is None:
            return None
        self.anchors[key], left, top = placement
        self.reserve_rect(left, top, width, height)
        return QRectF(left, top, width, height)
