"""An interactive 2-D plot with panning, zooming, hover labels and region selection."""

from typing import Literal

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

import pyqtgraph as pg  # isort: skip

from wordscope.app.i18n import tr
from wordscope.app.plots.animation import Flight, PointAnimation
from wordscope.app.plots.axis import Axis
from wordscope.app.plots.canvas import Canvas, Target
from wordscope.app.plots.dots import MAX_DISC_COUNT
from wordscope.app.plots.drawing import AreaLabel, Bounds, Drawing, Marker
from wordscope.app.plots.figure import TableData
from wordscope.app.plots.lasso import find_enclosed_points
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import format_tooltip
from wordscope.core.utils.arrays import Ints

type _Gesture = Literal["", "click", "pan", "move", "lasso", "box"]
_Key = Qt.Key
_PAN_STEPS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, 1), _Key.Key_Down: (0, -1)}
_SETTLE_MILLISECONDS = 120
_ZOOM_FACTORS = {_Key.Key_Plus: 0.7, _Key.Key_Equal: 0.7, _Key.Key_Minus: 1 / 0.7}


class Plot(pg.PlotWidget):
    """A drag pans, the wheel zooms, and a double click resets the zoom.

    With `allow_selection`, Shift+drag draws a lasso and Ctrl+drag a box. With `log_x`, x holds log10 values.
    """

    label_clicked = Signal(str)
    item_clicked = Signal(object)  # The index of a point.
    points_enclosed = Signal(object)  # The indices of the points in a lasso or box.
    area_clicked = Signal(object)  # The indices of the points of a labelled area.
    area_double_clicked = Signal(object)
    marker_moved = Signal(int, float, float)  # The index and new position of a movable marker.
    zoom_changed = Signal(tuple)  # The visible bounds after user input; () if reset.

    def __init__(
        self,
        *,
        equal_aspect: bool = False,
        show_ticks: bool = True,
        log_x: bool = False,
        allow_selection: bool = False,
    ) -> None:
        axes = {"left": Axis("left"), "bottom": Axis("bottom", log_x)}
        super().__init__(background=None, axisItems=axes, enableMenu=False)
        self._axes = axes
        self._show_ticks = show_ticks
        self._allow_selection = allow_selection
        self.selection_tool = ""  # "lasso" or "box" makes a drag without modifiers select.
        self.view_box = self.getPlotItem().getViewBox()
        self.view_box.setAspectLocked(equal_aspect)
        self.view_box.disableAutoRange()
        self.view_box.setLimits(minXRange=1e-6, minYRange=1e-6, maxXRange=1e12, maxYRange=1e12)
        self.getPlotItem().hideButtons()
        self.destroyed.connect(self.getPlotItem().ctrlMenu.deleteLater)  # pyqtgraph gives it no parent.
        self.canvas = Canvas(self.view_box)
        self.view_box.sigRangeChanged.connect(self._schedule_repaint)
        self.view_box.sigResized.connect(self._schedule_repaint)
        # The scene reports its changes one event later, which would cause a second repaint.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # A cached background is a bitmap in exports.
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setStyleSheet("QGraphicsView { background: transparent; border: none }")  # Not the tooltip.
        self._data_bounds: Bounds = (0, 1, 0, 1)
        self._zoom: tuple[float, ...] = ()
        self._style_key: object = None
        self._drag_origin = QPointF()
        self._gesture: _Gesture = ""
        self._dragged_marker_index = -1
        self._point_animation = PointAnimation(self, self.canvas)
        self._point_animation.valueChanged.connect(self._mark_moving)
        self._flight = Flight(self, self.view_box)
        self._flight.valueChanged.connect(self._mark_moving)
        self._settle_timer = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settle_timer.timeout.connect(self._mark_settled)
        theme.changed.connect(self._style_axes)
        self._style_axes()

    @property
    def drawing(self) -> Drawing:
        return self.canvas.drawing

    @property
    def is_settled(self) -> bool:
        """Whether no gesture or animation is still changing the picture."""
        return not (self.canvas.is_moving or self._flight.is_running or self._point_animation.is_running)

    def _is_on_screen(self) -> bool:
        return not self.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)

    def animate_from(self, source_indices: Ints | None) -> None:
        """Animate point i of the next drawing from the current point `source_indices[i]`, unless it is -1.

        None stands for the same points in the same order.
        """
        if self._is_on_screen():
            self._point_animation.record_start(source_indices)

    def show_drawing(self, drawing: Drawing, bounds: Bounds | None = None) -> None:
        """Show `drawing`. Unless zoomed, the view fits `bounds`, which default to the drawing's."""
        self.canvas.show_drawing(drawing)
        self._data_bounds = bounds or drawing.compute_bounds()
        self._style_axes()
        self._update_view_range()
        self._point_animation.apply_to_drawing()
        self._schedule_repaint()

    def _mark_moving(self) -> None:
        if len(self.canvas.positions) > MAX_DISC_COUNT:
            self.canvas.is_moving = True
            self._settle_timer.start()
        self._schedule_repaint()

    def _mark_settled(self) -> None:
        self.canvas.is_moving = False
        self._schedule_repaint()

    def fly_to(self, zoom: tuple[float, ...]) -> None:
        """Move smoothly to the bounds `zoom`, or fit the data if it is (), and emit `zoom_changed`."""
        start_rect = self.view_box.viewRect()
        self.set_zoom(zoom)
        if self._is_on_screen():
            self._flight.start_from(start_rect)
        self.zoom_changed.emit(zoom)

    def set_zoom(self, zoom: tuple[float, ...]) -> None:
        """Show the bounds `zoom`, or fit the data if it is (). Has no effect during a gesture."""
        if zoom != self._zoom and not self._gesture:
            self._zoom = zoom
            self._flight.stop()
            self._update_view_range()

    def reset_zoom(self) -> None:
        """Fit the data and emit `zoom_changed`."""
        self.set_zoom(())
        self.zoom_changed.emit(())

    def _update_view_range(self) -> None:
        if self._gesture == "pan":
            return
        left, right, bottom, top = self._zoom or self._data_bounds
        max_span = max(right - left, top - bottom)

        def pad_range(low: float, high: float, margin: int, pixel_length: int) -> tuple[float, float]:
            margin = theme.scale_pixels(margin)
            if high - low > 1e-6:
                padding = (high - low) * min(margin / max(pixel_length - 2 * margin, 1), 0.3)
            else:
                padding = max(max_span, 1e-2 * abs(low), 1e-3 if max_span > 1e-6 else 1) / 2
            return low - padding, high + padding

        points = self.drawing.points
        has_labels = self.drawing.markers or (points and points.show_labels and len(points.labels))
        x_margin, y_margin = (60, 26) if has_labels else (10, 10)
        is_exact = bool(self._zoom or self.drawing.regions)
        left, right = pad_range(left, right, 0 if is_exact else x_margin, self.width())
        bottom, top = pad_range(bottom, top, 0 if is_exact else y_margin, self.height())
        if len(self.drawing.legend) > 3 and not is_exact:  # A long legend must not cover the points.
            legend_fraction = min(theme.scale_pixels(130) / max(self.width(), 1), 0.2)
            right += (right - left) * legend_fraction / (1 - legend_fraction)
        self.view_box.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        self._flight.retarget()

    def _schedule_repaint(self) -> None:
        self.viewport().update()

    def _style_axes(self) -> None:
        show_ticks = self._show_ticks or self.drawing.show_origin
        style_key = self.drawing.x_title, self.drawing.y_title, show_ticks, theme.is_dark, theme.scale
        if style_key != self._style_key:
            self._style_key = style_key
            self._axes["left"].apply_style(self.drawing.y_title, show_ticks, self.view_box)
            self._axes["bottom"].apply_style(self.drawing.x_title, show_ticks, self.view_box)
            self.getPlotItem().layout.activate()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_gesture" in self.__dict__:  # pyqtgraph's constructor calls this method.
            self._update_view_range()

    def set_highlight(self, label: str) -> None:
        if label != self.canvas.highlighted_label:
            self.canvas.highlighted_label = label
            self._schedule_repaint()

    def get_table(self) -> TableData:
        drawing = self.drawing
        header = [tr("name"), drawing.x_title or "x", drawing.y_title or "y"]
        if points := drawing.points:
            labels = points.labels if len(points.labels) else [""] * len(points.positions)
            pairs = zip(labels, points.positions, strict=True)
            return header, ((label, *position.tolist()) for label, position in pairs)
        if drawing.markers:
            return header, [(marker.label, *map(float, marker.position)) for marker in drawing.markers]
        lines = enumerate(drawing.lines, 1)
        return header, [(number, *map(float, point)) for number, line in lines for point in line.positions]

    def _map_to_canvas(self, event: QMouseEvent) -> QPointF:
        return QPointF(self.canvas.mapFromScene(self.mapToScene(event.position().toPoint())))

    def _emit_zoom(self) -> None:
        self._flight.stop()
        self._mark_moving()
        self._zoom = tuple(float(limit) for axis_range in self.view_box.viewRange() for limit in axis_range)
        self.zoom_changed.emit(self._zoom)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        self._gesture = "click"
        self._flight.finish()
        self._drag_origin = self._map_to_canvas(event)
        self._dragged_marker_index = -1
        target = self.canvas.find_target(self._drag_origin)
        if isinstance(target, Marker) and target.is_movable:
            self._dragged_marker_index = self.drawing.markers.index(target)

    def _classify_drag(self, modifiers: Qt.KeyboardModifier) -> _Gesture:
        if self._dragged_marker_index >= 0:
            return "move"
        tools = {Qt.KeyboardModifier.ShiftModifier: "lasso", Qt.KeyboardModifier.ControlModifier: "box"}
        if not self._allow_selection or not (tool := tools.get(modifiers, self.selection_tool)):
            return "pan"
        return "lasso" if tool == "lasso" else "box"

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, origin = self._map_to_canvas(event), self._drag_origin
        if not self._gesture:
            self._show_hover(self.canvas.find_target(pixel), event)
            return
        if self._gesture == "click" and (pixel - origin).manhattanLength() > 4:
            self._gesture = self._classify_drag(event.modifiers())
        x, y = pixel.x(), pixel.y()
        x_scale, x_offset, y_scale, y_offset = self.canvas.get_pixel_transform()
        match self._gesture:
            case "pan":
                self.view_box.translateBy(x=(origin.x() - x) / x_scale, y=(origin.y() - y) / y_scale)
                self._drag_origin = pixel
                self._mark_moving()
            case "move":
                position = (x - x_offset) / x_scale, (y - y_offset) / y_scale
                self.marker_moved.emit(self._dragged_marker_index, *position)
            case "lasso":
                self.canvas.selection_outline = [*(self.canvas.selection_outline or [origin]), pixel]
            case "box":
                self.canvas.selection_outline = [
                    origin,
                    QPointF(x, origin.y()),
                    pixel,
                    QPointF(origin.x(), y),
                ]
        self._schedule_repaint()

    def _get_label(self, index: int) -> str:
        points = self.drawing.points
        return points.labels[index] if points and len(points.labels) else ""

    def _get_tooltip(self, target: Target | None) -> str:
        if isinstance(target, int) and (points := self.drawing.points):
            return (points.get_tooltip or self._get_label)(target)
        if isinstance(target, AreaLabel):
            return tr("Click to select, double-click to enter.")
        return target.tooltip or target.label if isinstance(target, Marker) else ""

    def _show_hover(self, target: Target | None, event: QMouseEvent) -> None:
        if target != self.canvas.hovered_target:
            self.canvas.hovered_target = target
            self._schedule_repaint()
        cursor = Qt.CursorShape.ArrowCursor if target is None else Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(cursor)
        QToolTip.showText(event.globalPosition().toPoint(), format_tooltip(self._get_tooltip(target)), self)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and self.canvas.hovered_target is not None:
            self.canvas.hovered_target = None
            self._schedule_repaint()
        return event.type() == QEvent.Type.ToolTip or bool(super().viewportEvent(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture = self._gesture
        self._gesture = ""
        if gesture == "click":
            self._activate_target(self.canvas.find_target(self._map_to_canvas(event)))
        elif gesture == "pan":
            self._emit_zoom()
        elif outline := self.canvas.selection_outline:
            self.canvas.selection_outline = []
            self._schedule_repaint()
            self.points_enclosed.emit(find_enclosed_points(self.canvas, outline))

    def _activate_target(self, target: Target | None) -> None:
        if isinstance(target, AreaLabel):
            self.area_clicked.emit(target.indices)
        link = target.link if isinstance(target, Marker) else ""
        if isinstance(target, int):
            link = self._get_label(target) if self.drawing.points and self.drawing.points.has_links else ""
            self.item_clicked.emit(target)
        if link:
            self.label_clicked.emit(link)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        target = self.canvas.find_target(self._map_to_canvas(event))
        if isinstance(target, AreaLabel):
            self.area_double_clicked.emit(target.indices)
        elif target is None and self._zoom:
            self.reset_zoom()
        elif target is None:
            event.ignore()  # The card fills the screen.

    def wheelEvent(self, event: QWheelEvent) -> None:
        center = self.view_box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        self.view_box.scaleBy(s=(0.8 ** (event.angleDelta().y() / 120),) * 2, center=center)
        self._emit_zoom()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _PAN_STEPS:
            dx, dy = _PAN_STEPS[key]
            view_rect = self.view_box.viewRect()
            self.view_box.translateBy(x=dx * view_rect.width() / 8, y=dy * view_rect.height() / 8)
            self._emit_zoom()
        elif key in _ZOOM_FACTORS:
            self.view_box.scaleBy(s=(_ZOOM_FACTORS[key],) * 2)
            self._emit_zoom()
        elif key in (_Key.Key_0, _Key.Key_Home):
            self.reset_zoom()
        else:
            event.ignore()
