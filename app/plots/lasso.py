"""Finds the points inside an outline that the user has drawn."""

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from wordscope.app.plots.canvas import Canvas
from wordscope.core.utils.arrays import Ints


def find_enclosed_points(canvas: Canvas, outline: list[QPointF]) -> Ints:
    """Return the indices of the visible points of `canvas` inside the polygon `outline`, in pixels."""
    size = canvas.boundingRect().size().toSize().expandedTo(QSize(1, 1))
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawPolygon(outline, Qt.FillRule.WindingFill)
    mask = np.frombuffer(image.constBits(), np.uint8).reshape(size.height(), size.width(), 4)[:, :, 1]
    transform = canvas.get_pixel_transform().astype(np.float32)
    x = canvas.positions[:, 0] * transform[0] + transform[1]
    y = canvas.positions[:, 1] * transform[2] + transform[3]
    visible = np.flatnonzero((x >= 0) & (x < size.width()) & (y >= 0) & (y < size.height()))
    return np.asarray(visible[mask[y[visible].astype(np.int32), x[visible].astype(np.int32)] > 0])
