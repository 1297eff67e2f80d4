"""An item delegate that lets a view paint its items with the functions in `figure`."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem

from wordscope.app.plots.table import ModelIndex
from wordscope.app.style.theme import theme


class PaintDelegate(QStyledItemDelegate):
    """Calls `paint_item(painter, rect, index)`. `row_height` is in pixels at scale 1."""

    def __init__(
        self,
        view: QAbstractItemView,
        paint_item: Callable[[QPainter, QRectF, ModelIndex], None],
        row_height: int,
    ) -> None:
        super().__init__(view)
        self._viewport = view.viewport()
        self._paint_item = paint_item
        self._row_height = row_height

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(1, theme.scale_pixels(self._row_height))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(option.rect & self._viewport.rect())  # An export does not clip to the widget.
        self._paint_item(painter, QRectF(option.rect), index)
        painter.restore()
