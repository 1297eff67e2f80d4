"""The SVG icons in resources/icons, rendered in the theme's colors at any size."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from wordscope.app.style.theme import theme
from wordscope.resources import RESOURCE_DIRECTORY


class _ThemedIconEngine(QIconEngine):
    def __init__(self, svg: str) -> None:
        super().__init__()
        self._svg = svg

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        enabled_color = "accent" if state == QIcon.State.On else "muted"
        color = theme.get_color("faint" if mode == QIcon.Mode.Disabled else enabled_color)
        QSvgRenderer(self._svg.replace("currentColor", color.name()).encode()).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _ThemedIconEngine(self._svg)


@cache
def load_icon(name: str) -> QIcon:
    """Return the icon in resources/icons/`name`.svg."""
    path = RESOURCE_DIRECTORY / "icons" / f"{name}.svg"
    return QIcon(_ThemedIconEngine(path.read_text(encoding="utf-8")))
