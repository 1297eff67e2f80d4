"""Paints a plot's points as discs or as a density image, and reuses the picture between frames."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

import pyqtgraph as pg  # isort: skip

from wordscope.app.plots.drawing import Points
from wordscope.app.plots.figure import is_unscaled_raster, is_vector_device, wrap_pixels
from wordscope.app.style.theme import theme
from wordscope.core.utils.arrays import Array, Floats, Ints

MAX_DISC_COUNT = 3000  # More visible points than this are drawn as a density image.
_MIN_SPRITE_COUNT = 300  # This many discs or more are drawn as sprites, at whole pixels.
_MAX_SPARSE_COUNT = 150  # Labels avoid the discs of a scatter with at most this many visible points.
_MAX_DISC_CANDIDATES = 300
_DOT_COVERAGE = 0.2  # The total area of the dots, as a fraction of the view.
_BANDWIDTH_FRACTION = 0.011  # Of the density estimate, relative to the shorter side of the view.
_frame_executor = ThreadPoolExecutor(1, "wordscope-frame")


def precompile_kernels(point_count: int) -> None:
    """Compile the kernels that drawing `point_count` points requires. Call it on a worker thread."""
    if point_count > MAX_DISC_COUNT:
        from wordscope.app.plots.density import compile_kernels

        compile_kernels()


def paint_discs(painter: QPainter, centers: Floats, colors: Array, radius: float, opacity: float) -> None:
    """Paint discs at the pixel `centers` (points, 2) in the ARGB `colors` (points,)."""
    painter.setPen(Qt.PenStyle.NoPen)
    for argb in np.unique(colors).tolist():
        color = QColor.fromRgba(argb)
        color.setAlphaF(opacity)
        if is_vector_device(painter) or len(centers) < _MIN_SPRITE_COUNT:
            painter.setBrush(color)
            for x, y in centers[colors == argb].tolist():
                painter.drawEllipse(QPointF(x, y), radius, radius)
        else:
            sprite = pg.graphicsItems.ScatterPlotItem.renderSymbol(
                "o", 2 * radius, QPen(Qt.PenStyle.NoPen), color, dpr=painter.device().devicePixelRatioF()
            )
            for x, y in np.rint(centers[colors == argb] - radius).astype(int).tolist():
                painter.drawImage(x, y, sprite)


def map_values_to_colors(values: Floats) -> Array:
    """Return the ARGB colors of `Points.values`; NaN is gray."""
    # The start of the colormap has too little contrast with the background.
    colors = theme.map_to_colors(np.round(np.nan_to_num(values) * 24) / 24, -0.4, 1)
    colors[np.isnan(values)] = theme.get_color("faint").rgba()
    return colors


def _compute_point_colors(points: Points) -> Array:
    if points.values is not None:
        return map_values_to_colors(points.values)
    colors = np.array([theme.get_color(key).rgba() for key in points.colors], np.uint32)
    if points.color_indices is None:
        return np.full(len(points.positions), colors[0])
    return colors[points.color_indices]


@dataclass(frozen=True, eq=False)
class _Layer:
    indices: Ints | None  # None is all points.
    colors: Array  # One for each of `indices`.
    is_background: bool = False
    has_contours: bool = False
    label_threshold: int | None = None
    radius_factor: float = 1


def _create_layers(points: Points) -> list[_Layer]:
    """Return the layers of `points` from bottom to top."""
    colors = _compute_point_colors(points)
    is_large = len(colors) > MAX_DISC_COUNT
    if points.active_indices is None:
        layers = [_Layer(None, colors, has_contours=is_large, label_threshold=points.label_threshold)]
    else:
        gray = np.full(len(colors), theme.get_color("faint").rgba(), np.uint32)
        layers = [
            _Layer(None, gray, is_background=True, has_contours=is_large, label_threshold=0),
            _Layer(
                points.active_indices, colors[points.active_indices], label_threshold=points.label_threshold
            ),
        ]
    if (indices := points.highlighted_indices) is not None:
        for color, radius_factor in (("text", 1.6), ("selected", 1.15)):  # An outline, then its fill.
            colors = np.full(len(indices), theme.get_color(color).rgba(), np.uint32)
            layers.append(
                _Layer(indices, colors, label_threshold=_MAX_SPARSE_COUNT, radius_factor=radius_factor)
            )
    return layers


@dataclass(frozen=True, eq=False)
class _Discs:
    centers: Floats
    colors: Array
    radius: float
    opacity: float


@dataclass(frozen=True, eq=False)
class Frame:
    """The picture of the points under `transform`: an optional image, with discs over it."""

    transform: Floats
    pixel_ratio: float
    pixels: Array | None
    disc_groups: list[_Discs]
    label_candidates: Ints  # In order of priority.

    @property
    def disc_count(self) -> int:
        return sum(len(discs.centers) for discs in self.disc_groups)

    @property
    def label_obstacles(self) -> list[tuple[float, float, float]]:
        """The x, y and radius of the discs of a sparse scatter."""
        groups = self.disc_groups if self.disc_count <= _MAX_SPARSE_COUNT else []
        return [(x, y, discs.radius) for discs in groups for x, y in discs.centers.tolist()]

    def paint_points(self, painter: QPainter) -> None:
        if self.pixels is not None:
            image = wrap_pixels(self.pixels)
            rect = QRectF(0, 0, image.width() / self.pixel_ratio, image.height() / self.pixel_ratio)
            painter.drawImage(rect, image.copy() if is_vector_device(painter) else image)
        for discs in self.disc_groups:
            paint_discs(painter, discs.centers, discs.colors, discs.radius, discs.opacity)


def _rasterize_layer(
    pixels: Array, layer: _Layer, positions: Floats, transform: Floats, is_draft: bool
) -> tuple[Ints, Ints]:
    """Paint the contours, and the dots if there are too many for discs. Return the visible points' indices
    and the label candidates.
    """
    from wordscope.app.plots.density import compute_coverage, paint_contours, paint_dots

    positions = np.ascontiguousarray(positions, np.float32)
    coverage = compute_coverage(positions, layer.colors, transform, (len(pixels), pixels.shape[1]))
    visible = coverage.visible_indices
    if layer.has_contours and not is_draft:
        sparseness = np.clip((20_000 / max(len(visible), 1)) ** 0.3, 1, 3)
        paint_contours(pixels, coverage, _BANDWIDTH_FRACTION * sparseness * min(pixels.shape))
    if len(visible) > MAX_DISC_COUNT:
        dot_area = _DOT_COVERAGE * pixels.size / len(visible)
        radius = float(np.clip(np.sqrt(dot_area / np.pi), 0.5, min(pixels.shape) / 300))
        gain = float(np.clip(0.6 * dot_area, 0.15, 1.5)) * (0.3 if layer.is_background else 1)
        paint_dots(pixels, positions, layer.colors, visible, transform, radius, gain)
    return visible, np.union1d(visible[:200], coverage.patch_leaders)


def _render_frame(
    layers: list[_Layer],
    positions: Floats,
    radius: float,
    transform: Floats,
    size: tuple[float, float],
    pixel_ratio: float,
    is_draft: bool,
) -> Frame:
    """Return the frame of a view of `size` (width, height). This touches no Qt object."""
    pixels = None
    if len(positions) > MAX_DISC_COUNT:
        pixels = np.zeros([int(side * pixel_ratio) + 1 for side in size[::-1]], np.uint32)
    disc_groups = []
    label_candidates: Ints = np.zeros(0, np.int64)
    visible: Ints
    candidates: Ints
    for layer in layers:
        layer_positions = positions if layer.indices is None else positions.take(layer.indices, axis=0)
        if pixels is None:
            centers = layer_positions * transform[::2] + transform[1::2]
            visible = np.flatnonzero(((centers > 0) & (centers < size)).all(axis=1))
            _, leaders = np.unique((centers[visible] // 32) @ (1, 4096), return_index=True)
            candidates = np.union1d(visible[:_MAX_DISC_CANDIDATES], visible[leaders])
        else:
            visible, candidates = _rasterize_layer(
                pixels, layer, layer_positions, transform * pixel_ratio, is_draft
            )
        if len(visible) <= MAX_DISC_COUNT:
            centers = layer_positions[visible] * transform[::2] + transform[1::2]
            scale = float(np.clip((_MAX_SPARSE_COUNT / max(len(visible), 1)) ** 0.22, 0.5, 1))
            opacity = (0.85 if len(visible) < 500 else 0.7) * (0.6 if layer.is_background else 1)
            disc_groups.append(
                _Discs(centers, layer.colors[visible], radius * scale * layer.radius_factor, opacity)
            )
        if layer.label_threshold is None or len(visible) <= layer.label_threshold:
            candidates = candidates if layer.indices is None else layer.indices[candidates]
            label_candidates = np.concatenate([candidates, label_candidates])
    return Frame(transform, pixel_ratio, pixels, disc_groups, label_candidates)


class PointRenderer:
    """While the view moves, it shifts and scales the latest frame, and a thread renders the next one."""

    def __init__(self) -> None:
        self._style_key: object = None
        self._layers: list[_Layer] = []
        self._positions: Floats | None = None
        self._view_key: object = None
        self._frame: Frame | None = None
        self._futures: list[Future[Frame]] = []  # The last one is for `_view_key`.
        self._image: QImage | None = None

    def _set_frame(self, frame: Frame) -> None:
        self._frame = frame
        self._image = None

    def _submit_frame(self, render: Callable[[], Frame]) -> None:
        self._futures = [future for future in self._futures if not future.cancel()]
        self._futures.append(_frame_executor.submit(render))

    def _collect_frames(self, should_wait: bool) -> None:
        while self._futures and (should_wait or self._futures[0].done()):
            self._set_frame(self._futures.pop(0).result())

    def paint_points(
        self,
        painter: QPainter,
        points: Points,
        positions: Floats,
        transform: Floats,
        rect: QRectF,
        is_moving: bool,
    ) -> Frame:
        """Paint `points` at `positions`, which `transform` maps to the pixels of `rect`."""
        is_on_screen = is_unscaled_raster(painter)
        is_moving = is_moving and is_on_screen
        is_draft = positions is not points.positions  # During an animation.
        ratio = painter.device().devicePixelRatioF() if is_on_screen else 2.0
        if self._style_key != (style_key := (points, theme.is_dark, theme.scale)):
            self._style_key = style_key
            self._layers = _create_layers(points)
            self._positions = None
        size = rect.width(), rect.height()
        view_key = transform.tolist(), size, ratio
        if self._view_key != view_key or self._positions is not positions:
            radius = points.radius * theme.scale
            render = partial(_render_frame, self._layers, positions, radius, transform, size, ratio, is_draft)
            if is_moving and self._frame and (is_draft or self._positions is positions):
                self._submit_frame(render)
            else:
                self._futures = []
                self._set_frame(render())
            self._view_key = view_key
            self._positions = positions
        self._collect_frames(should_wait=not is_moving)
        assert self._frame
        self._paint_frame(painter, self._frame, transform, rect)
        return self._frame

    def _paint_frame(self, painter: QPainter, frame: Frame, transform: Floats, rect: QRectF) -> None:
        is_quick = frame.disc_count < _MIN_SPRITE_COUNT or not is_unscaled_raster(painter)
        if is_quick and not self._futures:
            frame.paint_points(painter)
            return
        if self._image is None and frame.pixels is not None and not frame.disc_count:
            self._image = wrap_pixels(frame.pixels)
        elif self._image is None:
            size = (rect.size() * frame.pixel_ratio).toSize()
            self._image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(frame.pixel_ratio)
            self._image.fill(0)
            with QPainter(self._image) as image_painter:
                image_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                frame.paint_points(image_painter)
        scales = transform[::2] / frame.transform[::2]
        left, top = np.rint(transform[1::2] - frame.transform[1::2] * scales).tolist()
        width, height = (scales * (self._image.width(), self._image.height()) / frame.pixel_ratio).tolist()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(QRectF(left, top, round(width, 3), round(height, 3)), self._image)
        painter.restore()
