"""A plot's animations: of its points between two drawings, and of its view between two rectangles."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEasingCurve, QObject, QRectF, QVariantAnimation

from wordscope.app.plots.canvas import Canvas
from wordscope.core.utils.arrays import Floats, Ints


class _Animation(QVariantAnimation):
    def __init__(self, parent: QObject, duration_ms: int, curve: QEasingCurve.Type) -> None:
        super().__init__(parent, startValue=0.0, endValue=1.0, duration=duration_ms)
        self.setEasingCurve(curve)
        self.valueChanged.connect(self._interpolate)

    @property
    def is_running(self) -> bool:
        return self.state() == QVariantAnimation.State.Running

    def _interpolate(self, fraction: float) -> None:
        raise NotImplementedError


class PointAnimation(_Animation):
    def __init__(self, parent: QObject, canvas: Canvas) -> None:
        # It starts at full speed, so that a restart for each preview of a layout looks continuous.
        super().__init__(parent, 500, QEasingCurve.Type.OutSine)
        self._canvas = canvas
        self._start_positions: Floats | None = None
        self._sources: tuple[Ints | None, Floats, Floats] | None = None

    def record_start(self, source_indices: Ints | None) -> None:
        """Record the canvas's current points as the start of the animation to its next drawing."""
        self._sources = source_indices, self._canvas.positions, self._canvas.get_pixel_transform()

    def _compute_start_positions(
        self, source_indices: Ints | None, positions: Floats, transform: Floats
    ) -> Floats:
        """Return coordinates in the current view at the pixels to which `transform` maps the sources."""
        indices = slice(None) if source_indices is None else np.flatnonzero(source_indices >= 0)
        sources = positions if source_indices is None else positions.take(source_indices[indices], axis=0)
        current_transform = self._canvas.get_pixel_transform()
        scales = (transform[::2] / current_transform[::2]).tolist()
        offsets = ((transform[1::2] - current_transform[1::2]) / current_transform[::2]).tolist()
        start_positions = self._canvas.positions.copy()
        for axis in (0, 1):  # numpy broadcasts slowly along an axis of length 2.
            start_positions[:, axis][indices] = sources[:, axis] * scales[axis] + offsets[axis]
        return start_positions

    def apply_to_drawing(self) -> None:
        """Start or continue the animation. Call it after the canvas's drawing has changed."""
        if self._sources:
            self._start_positions = self._compute_start_positions(*self._sources)
            self._sources = None
            self.stop()
            self.start()
        elif (
            self._start_positions is not None and self._start_positions.shape != self._canvas.positions.shape
        ):
            self.stop()
            self._start_positions = None
        self._interpolate(self.currentValue())

    def _interpolate(self, fraction: float) -> None:
        if (start := self._start_positions) is not None and (points := self._canvas.drawing.points):
            end = points.positions
            self._canvas.positions = end if fraction >= 1 else start + np.float32(fraction) * (end - start)
            self._start_positions = None if fraction >= 1 else start


class Flight(_Animation):
    def __init__(self, parent: QObject, view_box: Any) -> None:
        super().__init__(parent, 700, QEasingCurve.Type.InOutCubic)
        self._view_box = view_box
        self._start_rect = self._end_rect = QRectF()

    def start_from(self, start_rect: QRectF) -> None:
        """Move the view from `start_rect` to the rectangle that it shows now."""
        self.stop()
        self._start_rect = start_rect
        self._end_rect = self._view_box.viewRect()
        self.start()
        self._interpolate(0)

    def retarget(self) -> None:
        """Make a running flight end at the rectangle that the view has just been set to."""
        if self.is_running:
            self._end_rect = self._view_box.viewRect()
            self._interpolate(self.currentValue())

    def finish(self) -> None:
        if self.is_running:
            self.setCurrentTime(self.duration())

    def _interpolate(self, fraction: float) -> None:
        start, end = self._start_rect, self._end_rect
        ratio = end.width() / start.width()
        if abs(ratio - 1) > 1e-3:  # The width changes geometrically, which looks like a constant speed.
            fraction = (ratio**fraction - 1) / (ratio - 1)
        top_left = start.topLeft() + (end.topLeft() - start.topLeft()) * fraction
        size = start.size() + (end.size() - start.size()) * fraction
        self._view_box.setRange(QRectF(top_left, size), padding=0)
