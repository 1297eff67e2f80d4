"""A themed pyqtgraph axis with a plain-text title."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt  # noqa: F401  # pyqtgraph uses the Qt binding that is already imported.

import pyqtgraph as pg  # isort: skip

from wordscope.app.plots.figure import format_compact
from wordscope.app.style.theme import theme


class Axis(pg.AxisItem):
    """With `is_logarithmic`, coordinates are base-10 logarithms and only powers of ten are labelled."""

    def __init__(self, side: str, is_logarithmic: bool = False) -> None:
        super().__init__(side, maxTickLength=0)
        self._is_logarithmic = is_logarithmic

    def apply_style(self, title: str, show_ticks: bool, view_box: pg.ViewBox) -> None:
        """Set `title`, and the current theme's colors and sizes. Ticks follow the range of `view_box`."""
        self.unlinkFromView()  # Otherwise invisible ticks are computed for every frame.
        self.setTicks(None if show_ticks else [])
        if show_ticks:
            self.linkToView(view_box)
            self.linkedViewChanged(view_box)
        self.setStyle(showValues=show_ticks)
        self.enableAutoSIPrefix(False)
        self.setPen(theme.get_color("line" if show_ticks or title else "card"))
        self.setTextPen(theme.get_color("muted"))
        self.setStyle(tickFont=theme.get_font(0.8), maxTickLevel=1, maxTextLevel=1, tickTextOffset=3)
        self.setStyle(hideOverlappingLabels=True)  # Otherwise the label at the end of the axis is clipped.
        self.setTickDensity(0.8 / theme.scale)
        css = {"color": theme.get_color("muted").name(), "font-size": f"{theme.get_font(0.92).pixelSize()}px"}
        self.setLabel(html.escape(title), **css)
        title_size = theme.scale_pixels(18 if title else 0) + 1
        if self.orientation == "left":
            self.setWidth(title_size + round(3.4 * theme.get_font(0.8).pixelSize() if show_ticks else 0))
        else:
            self.setHeight(title_size + theme.scale_pixels(18 if show_ticks else 0))

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self._is_logarithmic:
            return [format_compact(10**value) if value in range(12) else "" for value in values]
        return [text.replace("-", "−") for text in super().tickStrings(values, 1, spacing)]
