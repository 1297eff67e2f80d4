"""A single graphics item that paints a `Drawing` in pixel coordinates."""

from itertools import product
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

import pyqtgraph as pg  # isort: skip

from wordscope.app.plots.dots import MAX_DISC_COUNT, PointRenderer, paint_discs
from wordscope.app.plots.drawing import AreaLabel, Drawing, Line, Marker, Points, Regions
from wordscope.app.plots.figure import (
    draw_cells,
    draw_text,
    fill_rounded_rect,
    measure_max_width,
)
from wordscope.app.plots.labels import BOLD_STYLE, PLAIN_STYLE, LabelPlacer, LabelStyle, paint_label
from wordscope.app.style.theme import theme
from wordscope.core.utils.arrays import Floats, Ints

_MAX_LABEL_COUNT = 130
_MAX_AVOIDED_LINES = 40
_MAX_LEGEND_OBSTACLES = 1000  # The legend avoids a plot's points only up to this count.
# An area is labelled from this diameter in pixels, in a larger font from the next, and up to the view's size.
_MIN_AREA_PIXELS = 75
_LARGE_AREA_PIXELS = 190
_LARGE_TOP_AREA_PIXELS = 110
_MIN_COVERED_PIXELS = 14  # An area of smaller spread is labelled beside its points.
_LARGE_AREA_STYLE = LabelStyle(1.08, is_bold=True, is_multiline=True)
_SMALL_AREA_STYLE = LabelStyle(0.85, is_bold=True, is_multiline=True)
type Target = int | Marker | AreaLabel  # An integer is the index of a point.


def _create_polygon(pixels: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(pixels))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels
    return polygon


def _create_pen(color: QColor, width: float, is_dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine
    return QPen(color, width * theme.scale, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


class Canvas(pg.GraphicsObject):
    def __init__(self, view_box: Any) -> None:
        super().__init__(view_box)
        self._view_box = view_box
        self.drawing = Drawing()
        self.positions: Floats = np.zeros((0, 2), np.float32)  # Interpolated during an animation.
        self.highlighted_label = ""
        self.hovered_target: Target | None = None
        self.is_moving = False  # The points' picture may lag, and no label is added.
        self.selection_outline: list[QPointF] = []
        self.label_rects: list[tuple[QRectF, Target]] = []
        self._placer = LabelPlacer()
        self._point_renderer = PointRenderer()
        self._area_geometry: Floats = np.zeros((0, 3))  # The x, y and diameter of each area label.
        view_box.sigResized.connect(self.prepareGeometryChange)

    def show_drawing(self, drawing: Drawing) -> None:
        """Show `drawing`; labels keep their anchors if it has the same `points.labels` object."""
        previous_points, points = self.drawing.points, drawing.points
        if not (previous_points and points and previous_points.labels is points.labels):
            self._placer = LabelPlacer()
            self.hovered_target = None
        if not points:
            self._point_renderer = PointRenderer()  # Release the cached arrays.
        if drawing.area_labels is not self.drawing.area_labels:
            geometry = [(*label.position, label.diameter) for label in drawing.area_labels]
            self._area_geometry = np.reshape(geometry, (-1, 3))
        self.drawing = drawing
        self.label_rects = []
        self.positions = points.positions if points else np.zeros((0, 2), np.float32)

    def boundingRect(self) -> QRectF:
        return QRectF(self._view_box.rect())

    def get_pixel_transform(self) -> Floats:
        """Return (x scale, x offset, y scale, y offset) from data coordinates to pixels."""
        (left, right), (bottom, top) = self._view_box.viewRange()
        x_scale = max(self._view_box.width(), 1) / (right - left)
        y_scale = max(self._view_box.height(), 1) / (bottom - top)
        return np.array([x_scale, -left * x_scale, y_scale, -top * y_scale])

    def map_to_pixels(self, positions: Any) -> Floats:
        """Return the pixel coordinates, shape (points, 2), of one or more data `positions`."""
        transform = self.get_pixel_transform()
        return np.asarray(np.reshape(positions, (-1, 2)) * transform[::2] + transform[1::2])

    def find_target(self, pixel: QPointF) -> Target | None:
        """Return the marker, area or point whose disc or label is at `pixel`."""
        radius = theme.scale_pixels(9)
        x, y = pixel.x(), pixel.y()
        for marker in reversed(self.drawing.markers):
            if np.hypot(*(self.map_to_pixels(marker.position)[0] - (x, y))) < radius:
                return marker
        for rect, target in self.label_rects:
            if rect.contains(pixel):
                return target
        if len(self.positions) > MAX_DISC_COUNT:
            from wordscope.app.plots.density import find_nearest_point

            index = find_nearest_point(self.positions, self.get_pixel_transform() - [0, x, 0, y], radius)
            return index if index >= 0 else None
        distances = np.hypot(*(self.map_to_pixels(self.positions) - (x, y)).T)
        return int(distances.argmin()) if len(distances) and distances.min() < radius else None

    def paint(self, painter: QPainter, *_: object) -> None:
        drawing = self.drawing
        rect = self.boundingRect()
        if rect.width() < 4 or rect.height() < 4:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        self._placer.begin_frame(rect, *self.get_pixel_transform()[1::2].tolist())
        self.label_rects = []
        if drawing.regions:
            self._paint_regions(painter, drawing.regions)
        if drawing.show_origin:
            self._paint_zero_lines(painter, rect)
        candidates = self._paint_points(painter, drawing.points, rect) if drawing.points else np.zeros(0, int)
        for line in drawing.lines:
            if len(line.positions):  # pyqtgraph has no buffer for an empty polygon.
                self._paint_line(painter, line)
        for line in [line for line in drawing.lines if len(line.positions) == 2][:_MAX_AVOIDED_LINES]:
            self._placer.avoid_line(*self.map_to_pixels(line.positions).ravel().tolist())
        self._paint_legend(painter, rect)
        self._paint_markers(painter)
        # Area labels give way to bold markers' labels, but not to those of other markers.
        self._paint_marker_labels(painter, is_bold=True)
        if drawing.points and self.positions is drawing.points.positions:
            self._paint_area_labels(painter, rect)
        self._paint_marker_labels(painter, is_bold=False)
        if drawing.points and drawing.points.show_labels and len(drawing.points.labels):
            self._paint_point_labels(painter, drawing.points, candidates)
        painter.setPen(_create_pen(theme.get_color("selected"), 1.5))
        painter.setBrush(theme.get_color("selected", 0.12))
        if self.selection_outline:
            painter.drawPolygon(self.selection_outline)
        if isinstance(self.hovered_target, int) and self.hovered_target < len(self.positions):
            center = QPointF(*self.map_to_pixels(self.positions[self.hovered_target])[0])
            painter.drawEllipse(center, theme.scale_pixels(7), theme.scale_pixels(7))

    def _paint_points(self, painter: QPainter, points: Points, rect: QRectF) -> Ints:
        """Return the indices of the label candidates."""
        transform = self.get_pixel_transform()
        frame = self._point_renderer.paint_points(
            painter, points, self.positions, transform, rect, self.is_moving
        )
        if not self.is_moving:
            for x, y, radius in frame.label_obstacles:
                self._placer.reserve_rect(x - radius + 1, y - radius + 1, 2 * radius - 2, 2 * radius - 2)
        return frame.label_candidates

    def _paint_zero_lines(self, painter: QPainter, rect: QRectF) -> None:
        x, y = self.map_to_pixels((0, 0))[0].clip(-10, 1e5).tolist()
        painter.setPen(_create_pen(theme.get_color("muted", 0.6), 1))
        painter.drawLines([QLineF(x, 0, x, rect.height()), QLineF(0, y, rect.width(), y)])

    def _paint_regions(self, painter: QPainter, regions: Regions) -> None:
        left, right, bottom, top = regions.bounds
        corners = [QPointF(*corner) for corner in self.map_to_pixels([(left, top), (right, bottom)])]
        background = np.array(theme.get_color("card").getRgb())
        tints = [0.8 * background + 0.2 * np.array(theme.get_color(key).getRgb()) for key in regions.colors]
        colors = np.array([QColor(*map(round, tint)).rgba() for tint in tints], np.uint32)
        draw_cells(painter, QRectF(*corners), colors[regions.color_indices[::-1]])

    def _paint_line(self, painter: QPainter, line: Line) -> None:
        pixels = self.map_to_pixels(line.positions)
        color = theme.get_color(line.color, line.opacity)
        if line.has_arrow and (length := float(np.hypot(*(pixels[-1] - pixels[-2])))) > theme.scale_pixels(
            12
        ):
            direction = (pixels[-1] - pixels[-2]) / length
            head_length = min(theme.scale_pixels(6 + 2.5 * line.width), length / 2)
            apex = pixels[-1] - theme.scale_pixels(5) * direction  # The arrow ends before the disc.
            pixels[-1] = apex - head_length * direction
            normal = 0.42 * head_length * direction[::-1] * (1, -1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            painter.drawPolygon(_create_polygon(np.array([apex, pixels[-1] + normal, pixels[-1] - normal])))
        # Dashing a line that extends far outside the view takes seconds.
        is_dashed = line.is_dashed and float(np.abs(pixels).max()) < 20_000
        painter.setPen(_create_pen(color, line.width, is_dashed))
        painter.drawPolyline(_create_polygon(pixels))
        if line.has_dots:
            radius = (line.width + 1.5) * theme.scale
            paint_discs(painter, pixels, np.full(len(pixels), color.rgba()), radius, 1)

    def _paint_markers(self, painter: QPainter) -> None:
        markers = self.drawing.markers
        centers = self.map_to_pixels([marker.position for marker in markers]).tolist()
        for marker, (x, y) in zip(reversed(markers), reversed(centers), strict=True):
            fixed_radius = 5 if marker.is_bold else 4
            radius = theme.scale_pixels(7 if marker.is_movable else fixed_radius)
            stroke, fill = (marker.color, "card") if marker.is_hollow else ("card", marker.color)
            painter.setPen(_create_pen(theme.get_color(stroke), 1.8 if marker.is_hollow else 1))
            painter.setBrush(theme.get_color(fill))
            painter.drawEllipse(QPointF(x, y), radius, radius)
            self._placer.reserve_rect(x - radius + 2, y - radius + 2, 2 * radius - 4, 2 * radius - 4)

    def _paint_marker_labels(self, painter: QPainter, is_bold: bool) -> None:
        markers = [marker for marker in self.drawing.markers if marker.label and marker.is_bold == is_bold]
        centers = self.map_to_pixels([marker.position for marker in markers]).tolist()
        style = BOLD_STYLE if is_bold else PLAIN_STYLE
        for marker, (x, y) in zip(markers, centers, strict=True):
            gap = theme.scale_pixels(11 if marker.is_movable else 9)
            rect = self._placer.place_label(marker.label, marker.label, x, y, gap, style)
            if is_bold and not rect:  # Other markers crowd this one.
                rect = self._placer.place_label(marker.label, marker.label, x, y, 2.5 * gap, style)
            if rect:
                color = "selected" if marker.link and marker.link == self.highlighted_label else marker.color
                paint_label(painter, rect, marker.label, color, style, True)
                self.label_rects.append((rect, marker))

    def _paint_area_labels(self, painter: QPainter, view_rect: QRectF) -> None:
        centers = self.map_to_pixels(self._area_geometry[:, :2])
        scale = self.get_pixel_transform()[0]
        diameters = self._area_geometry[:, 2] * scale
        size = view_rect.width(), view_rect.height()
        is_visible = ((centers > 0) & (centers < size)).all(axis=1) & (diameters < 0.8 * max(size))
        for index in np.flatnonzero(is_visible).tolist():
            label = self.drawing.area_labels[index]
            diameter = diameters[index] / theme.scale
            if diameter < _MIN_AREA_PIXELS and not label.is_top_level:
                break
            is_large = diameter >= (_LARGE_TOP_AREA_PIXELS if label.is_top_level else _LARGE_AREA_PIXELS)
            style = _LARGE_AREA_STYLE if is_large else _SMALL_AREA_STYLE
            is_prominent = is_large or label.is_top_level
            x, y = centers[index].tolist()
            rect = None
            if label.spread * scale < theme.scale_pixels(_MIN_COVERED_PIXELS):
                gap = 2 * label.spread * scale + theme.scale_pixels(4)
                rect = self._placer.place_label((label, "beside"), label.text, x, y, gap, style)
            rect = rect or self._placer.place_label(
                label, label.text, x, y, 0, style, 25 if is_prominent else 9
            )
            if label.is_top_level and not rect:  # Smaller areas' labels cover its center.
                rect = self._placer.place_label(
                    (label, "apart"), label.text, x, y, label.spread * scale, style
                )
            if rect:
                color = "text" if is_prominent else "subdued"
                color = "accent" if label is self.hovered_target else color
                paint_label(painter, rect, label.text, color, style, True)
                self.label_rects.append((rect, label))
                self._placer.reserve_rect(rect.x() - 2, rect.y() - 1, rect.width() + 4, rect.height() + 2)

    def _paint_point_labels(self, painter: QPainter, points: Points, candidates: Ints) -> None:
        placer = self._placer
        marker_links = {marker.link for marker in self.drawing.markers}
        indices = sorted(key for key in placer.previous_anchors if isinstance(key, int))
        if not len(candidates) or (points.active_indices is not None and not self.is_moving):
            indices = np.intersect1d(indices, candidates).astype(int).tolist()
        if not self.is_moving:
            indices = list(dict.fromkeys([*indices, *candidates.tolist()]))
        is_dense = len(candidates) > 150
        gap = theme.scale_pixels(3 if is_dense else 7)
        width, height = self._view_box.width(), self._view_box.height()
        has_background = len(self.positions) > 150 or any(
            len(line.positions) > 2 for line in self.drawing.lines
        )
        for index, (x, y) in zip(indices, self.map_to_pixels(self.positions[indices]).tolist(), strict=True):
            label = points.labels[index]
            if label in marker_links or not (0 < x < width and 0 < y < height):
                continue
            is_highlighted = points.has_links and label == self.highlighted_label
            if placer.is_in_margin(x, y) and not (is_highlighted or index in placer.previous_anchors):
                continue
            style = BOLD_STYLE if is_highlighted else PLAIN_STYLE
            if rect := placer.place_label(index, label, x, y, gap, style, 1 if is_dense else 8):
                paint_label(
                    painter, rect, label, "selected" if is_highlighted else "text", style, has_background
                )
                self.label_rects.append((rect, index))
                if is_dense and not self.is_moving:
                    placer.reserve_margin(rect)  # The points stay visible between the labels.
                    if len(self.label_rects) >= _MAX_LABEL_COUNT:
                        break

    def _paint_legend(self, painter: QPainter, rect: QRectF) -> None:
        row_height = theme.scale_pixels(17)
        if not (entries := self.drawing.legend[: int(rect.height() / row_height) - 1]):
            return
        text_width = measure_max_width((name for name, _ in entries), 0.85)
        width = min(text_width + theme.scale_pixels(28), 0.9 * rect.width())
        height = row_height * len(entries) + 4
        corners = product((2, rect.bottom() - height - 2), (rect.right() - width - 2, 2))
        positions = [marker.position for marker in self.drawing.markers]
        if len(self.positions) <= _MAX_LEGEND_OBSTACLES:
            positions += self.positions.tolist()
        centers = [QPointF(*center) for center in self.map_to_pixels(positions).tolist()]
        boxes = (QRectF(left, top, width, height) for top, left in corners)
        box = min(boxes, key=lambda box: sum(map(box.contains, centers)))  # It covers the fewest dots.
        fill_rounded_rect(painter, box, theme.get_color("card", 0.88))
        self._placer.reserve_rect(box.x(), box.y(), width, box.height())
        left = box.left() + theme.scale_pixels(21)
        swatch = QLineF(left - theme.scale_pixels(12), 0, left - theme.scale_pixels(10), 0)
        for row, (name, color) in enumerate(entries):
            text_rect = QRectF(
                left, box.top() + 2 + row * row_height, width - theme.scale_pixels(24), row_height
            )
            painter.setPen(_create_pen(theme.get_color(color), 7))
            painter.drawLine(swatch.translated(0, text_rect.center().y()))
            draw_text(painter, text_rect, name, size=0.85)
