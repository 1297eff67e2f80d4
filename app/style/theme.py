"""The single source of colors, fonts and sizes. Every colormap is safe for common color blindness."""

from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from string import Template

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPalette
from PySide6.QtWidgets import QApplication

from wordscope.core.utils.arrays import Array
from wordscope.resources import RESOURCE_DIRECTORY

# The name of a field of `Palette`, an index into its `categories`, or "#rrggbb".
type ColorKey = str | int
BASE_FONT_PIXELS = 13
LEGIBLE_FONT_PIXELS = 20  # On a projector.


@dataclass(frozen=True)
class Palette:
    window: str
    card: str
    line: str
    hover: str
    text: str
    subdued: str
    muted: str
    faint: str
    accent: str
    accent_soft: str
    on_accent: str
    selected: str
    positive: str
    negative: str
    categories: tuple[str, ...]
    sequential: tuple[str, ...]
    diverging: tuple[str, ...]


# fmt: off
LIGHT = Palette(
    window="#f2f3f7", card="#ffffff", line="#dfe2ea", hover="#e9ebf3", text="#1b2030", muted="#5d6579",
    subdued="#414960", faint="#b4bac9", accent="#4353d9", accent_soft="#e4e7fd", on_accent="#ffffff",
    selected="#c2267d", positive="#d4651a", negative="#2277bb",
    categories=("#0072b2", "#d55e00", "#009e73", "#b8579a", "#b98200", "#3aa0dc", "#6a4fc4", "#7a7f2b",
                "#8c564b", "#44808a", "#d1495b", "#58a62c", "#2f4b9e", "#e8933a", "#a05fd6", "#12aeb5"),
    sequential=("#f6f8fc", "#c5e3e4", "#67b7cd", "#3a78b8", "#34409a", "#1d1650"),
    diverging=("#14487f", "#4f9acb", "#f5f4f2", "#ee9a4d", "#9c3a06"),
)
DARK = Palette(
    window="#12151d", card="#1b1f2b", line="#2e3446", hover="#282e3f", text="#e9ecf5", muted="#a0a8bd",
    subdued="#c3c9da", faint="#535b72", accent="#8d9bff", accent_soft="#2c3360", on_accent="#10132b",
    selected="#ff7cc0", positive="#f59a4b", negative="#56aeea",
    categories=("#56b4e9", "#f5854a", "#2fc79b", "#e08cc4", "#e9c13d", "#9ad4f5", "#a794f5", "#b5bb5a",
                "#c99586", "#74b8c2", "#f56c7b", "#86d651", "#6f8cff", "#ffb878", "#cf7bf5", "#3fe0e0"),
    sequential=("#1f2433", "#34407f", "#2f74a3", "#35a9a2", "#8fd673", "#f8ee63"),
    diverging=("#a5dcff", "#3481bd", "#262a36", "#c96d22", "#ffd39a"),
)
# fmt: on


@lru_cache(1024)
def _create_color(hex_code: str, opacity: float) -> QColor:
    color = QColor(hex_code)
    color.setAlphaF(opacity)
    return color


@cache
def _create_font(pixel_size: int, is_bold: bool) -> QFont:
    font = QApplication.font()
    font.setPixelSize(pixel_size)
    font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
    return font


@cache
def _interpolate_colormap(stops: tuple[str, ...]) -> Array:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops])
    positions = np.linspace(0, len(stops) - 1, 255)
    red, green, blue = (
        np.interp(positions, np.arange(len(stops)), channel).round().astype(np.uint32)
        for channel in channels.T
    )
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, np.uint32)


class Theme(QObject):
    """The current palette and scale. Returned colors and fonts are cached and must not be mutated."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.palette = LIGHT
        self.scale = 1.0
        self._font_metrics: dict[tuple[float, bool, float], QFontMetricsF] = {}

    @property
    def is_dark(self) -> bool:
        return self.palette is DARK

    def get_color(self, key: ColorKey, opacity: float = 1) -> QColor:
        """Return the color for `key`; category indices wrap around."""
        if isinstance(key, str):
            return _create_color(getattr(self.palette, key, key), opacity)
        return _create_color(self.palette.categories[key % len(self.palette.categories)], opacity)

    def get_colormap(self, is_signed: bool) -> Array:
        """Return 255 ARGB values from low to high: diverging if `is_signed`, otherwise sequential."""
        return _interpolate_colormap(self.palette.diverging if is_signed else self.palette.sequential)

    def map_to_colors(self, values: Array, low: float, high: float, is_signed: bool = False) -> Array:
        """Return the ARGB colormap entries for `values`, clipped to [`low`, `high`]."""
        if high > low:
            indices = (values - low) * (254 / (high - low))
        else:
            indices = np.full(values.shape, 127 if is_signed else 0)
        return np.asarray(self.get_colormap(is_signed)[(np.clip(indices, 0, 254) + 0.5).astype(np.uint8)])

    def scale_pixels(self, size: float) -> int:
        """Return `size` multiplied by the interface scale, in whole pixels."""
        return round(size * self.scale)

    def _scale_font_pixels(self, size: float) -> int:
        """Scale a font size. Above scale 1, small text is as large as the base text, up to 20 pixels."""
        min_pixels = min(self.scale_pixels(BASE_FONT_PIXELS), LEGIBLE_FONT_PIXELS) if self.scale > 1 else 0
        return max(self.scale_pixels(size), min_pixels)

    def get_font(self, size: float = 1, is_bold: bool = False) -> QFont:
        """Return the interface font at `size` times the base size."""
        return _create_font(self._scale_font_pixels(BASE_FONT_PIXELS * size), is_bold)

    def get_font_metrics(self, size: float = 1, is_bold: bool = False) -> QFontMetricsF:
        """Return the metrics of `get_font(size, is_bold)`."""
        key = size, is_bold, self.scale
        if key not in self._font_metrics:
            self._font_metrics[key] = QFontMetricsF(self.get_font(size, is_bold))
        return self._font_metrics[key]

    def apply_style(self, is_dark: bool, scale: float = 1) -> None:
        """Set the application's palette and style sheet, and emit `changed` if they differ."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        palette = DARK if is_dark else LIGHT
        if app.styleSheet() and (palette, scale) == (self.palette, self.scale):
            return
        if not app.styleSheet():
            app.setStyle("Fusion")
            font = app.font()
            font.setFamilies(["Inter", *font.families()])
            app.setFont(font)
        self.palette = palette
        self.scale = scale
        app.setPalette(self._create_qt_palette())
        sizes = {
            f"px{size}": f"{self._scale_font_pixels(size)}px" for size in (11, 12, 13, 14, 15, 16, 18, 20, 22)
        }
        template = Template((RESOURCE_DIRECTORY / "theme.qss").read_text(encoding="utf-8"))
        icon_directory = (RESOURCE_DIRECTORY / "icons").as_posix()
        app.setStyleSheet(template.substitute(asdict(palette), **sizes, icons=icon_directory))
        self.changed.emit()

    def _create_qt_palette(self) -> QPalette:
        palette = QPalette(self.get_color("card"), self.get_color("window"))
        Role = QPalette.ColorRole
        for key, roles in {
            "text": (Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText),
            "card": (Role.Base, Role.ToolTipBase),
            "window": (Role.AlternateBase,),
            "muted": (Role.PlaceholderText,),
            "accent": (Role.Highlight, Role.Link, Role.Accent),
            "on_accent": (Role.HighlightedText,),
        }.items():
            for role in roles:
                palette.setColor(role, self.get_color(key))
        return palette


theme = Theme()


def get_contrasting_color(background: QColor) -> QColor:
    """Return black or white, whichever has more contrast with `background`."""
    luma = 0.3 * background.redF() + 0.59 * background.greenF() + 0.11 * background.blueF()
    return QColor("#10131c" if luma > 0.55 else "#ffffff")
