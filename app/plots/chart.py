"""The base class of custom-painted figures: scrolling, tooltips, clicks and keyboard navigation."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from wordscope.app.plots.figure import ACTIVATION_KEYS, TableData, draw_hover_frame
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import format_tooltip
from wordscope.app.widgets.sizing import DEFAULT_FIGURE_HEIGHT, DEFAULT_FIGURE_WIDTH

_BUTTON_EVENTS = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease
_KEY_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1}


@dataclass(frozen=True)
class HitRegion:
    """A rectangle in content coordinates. A click emits its `key` and its `link`, where they are set."""

    rect: QRectF
    tooltip: str = ""
    link: str = ""
    key: object = None

    @property
    def is_clickable(self) -> bool:
        return bool(self.link) or self.key is not None


class ChartWidget(QAbstractScrollArea):
    """Subclasses implement `paint_content`, and `compute_content_height` if they scroll."""

    label_clicked = Signal(str)  # The link of a region.
    item_clicked = Signal(object)  # The key of a region.
    scroll_step = 20  # Pixels per line at scale 1.

    def __init__(self) -> None:
        self._has_stale_regions = False
        super().__init__()
        self.highlighted_label = ""
        self.hovered_region: HitRegion | None = None
        self.hit_regions: list[HitRegion] = []
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setMouseTracking(True)
        theme.changed.connect(self._update_viewport)

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        """Paint the content `rect`, or at least `visible_rect`, and append to `hit_regions`."""
        raise NotImplementedError

    def compute_content_height(self, viewport_size: QSizeF) -> float:
        """Return the height that the content requires; a scrollbar appears if the viewport is shorter."""
        return 0

    def get_required_width(self) -> float:
        return theme.scale_pixels(DEFAULT_FIGURE_WIDTH)

    def get_required_height(self, width: float, max_row_count: int) -> float:
        """Return the height of the content or, if that is more than `max_row_count` lines, part of it."""
        height = self.compute_content_height(QSizeF(width, 0))
        self.compute_content_height(QSizeF(self.viewport().size()))  # Restores a subclass's cached layout.
        max_height = max_row_count * theme.scale_pixels(self.scroll_step)
        if height > max_height:
            return max_height / 2
        return height or theme.scale_pixels(self.property("min_height") or DEFAULT_FIGURE_HEIGHT)

    def on_viewport_resized(self) -> None:
        """Handle a change of size or theme, after the scroll range is updated."""

    def get_table(self) -> TableData | None:
        return None

    def set_highlight(self, label: str) -> None:
        if label != self.highlighted_label:
            self.highlighted_label = label
            self.viewport().update()

    @property
    def visible_rect(self) -> QRectF:
        """The viewport in content coordinates."""
        return QRectF(self.viewport().rect()).translated(0, self.verticalScrollBar().value())

    def map_to_content(self, position: QPointF) -> QPointF:
        """Convert `position` from viewport to content coordinates."""
        return position + QPointF(0, self.verticalScrollBar().value())

    def map_to_viewport(self, position: QPointF) -> QPointF:
        """Convert `position` from content to viewport coordinates."""
        return position - QPointF(0, self.verticalScrollBar().value())

    def invalidate_content(self) -> None:
        """Update the scroll range and schedule a repaint. Call it after the data changes."""
        # Deciding at the full width prevents oscillation when the height depends on the scrollbar.
        size = QSizeF(self.contentsRect().size())
        overflow = self.compute_content_height(size) - size.height()
        scrollbar = self.verticalScrollBar()
        policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        if overflow > 0:
            policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOn
            size -= QSizeF(scrollbar.sizeHint().width(), 0)
            overflow = self.compute_content_height(size) - size.height()
        scrollbar.setRange(0, max(math.ceil(overflow), 0))
        scrollbar.setPageStep(int(size.height()))
        scrollbar.setSingleStep(theme.scale_pixels(self.scroll_step))
        if policy != self.verticalScrollBarPolicy():
            self.setVerticalScrollBarPolicy(policy)
        self._has_stale_regions = True
        self.viewport().update()

    def scroll_to_rect(self, rect: QRectF, margin: float = 0) -> None:
        """Scroll the minimum distance that shows the content `rect` with `margin` above and below it."""
        scrollbar = self.verticalScrollBar()
        margin = min(margin, max(scrollbar.pageStep() - rect.height(), 0) / 2)
        min_offset = math.ceil(rect.bottom() + margin - scrollbar.pageStep())
        scrollbar.setValue(min(max(scrollbar.value(), min_offset), math.floor(rect.top() - margin)))

    def find_region(self, position: QPointF) -> HitRegion | None:
        """Return the topmost region that contains `position`, in content coordinates."""
        return next((region for region in reversed(self.hit_regions) if region.rect.contains(position)), None)

    def set_hovered_region(self, region: HitRegion | None) -> None:
        """Outline `region` if it is clickable, and update the cursor."""
        if region != self.hovered_region:
            self.hovered_region = region
            is_clickable = region is not None and region.is_clickable
            cursor = Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(cursor)
            self.viewport().update()

    def activate_region(self, region: HitRegion | None) -> None:
        """Emit the signals for a click on `region`."""
        if region and region.key is not None:
            self.item_clicked.emit(region.key)
        if region and region.link:
            self.label_clicked.emit(region.link)

    def _update_viewport(self) -> None:
        self.invalidate_content()
        self.on_viewport_resized()

    def _refresh_regions(self) -> None:
        """Repaint now if `hit_regions` describes earlier content."""
        if self._has_stale_regions:
            self.viewport().repaint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_viewport()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._has_stale_regions = True
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.hit_regions = []
        self._has_stale_regions = False
        scrollbar = self.verticalScrollBar()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if scrollbar.maximum():
                painter.setClipRect(self.viewport().rect())  # An export does not clip to the widget.
                painter.translate(0, -scrollbar.value())
            self.paint_content(painter, QRectF(self.viewport().rect()).adjusted(0, 0, 0, scrollbar.maximum()))
            region = self.hovered_region
            if region and region.is_clickable and region == self.find_region(region.rect.center()):
                draw_hover_frame(painter, region.rect)

    def viewportEvent(self, event: QEvent) -> bool:
        event_type = event.type()
        if event_type in _BUTTON_EVENTS:
            self._refresh_regions()
        elif event_type == QEvent.Type.Leave:
            self.set_hovered_region(None)
        # Consuming tooltip events stops the card's tooltip from replacing a region's.
        return event_type == QEvent.Type.ToolTip or super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        region = self.find_region(self.map_to_content(event.position()))
        self.set_hovered_region(region)
        tooltip = format_tooltip(region.tooltip) if region else ""
        QToolTip.showText(event.globalPosition().toPoint(), tooltip, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        region = self.find_region(self.map_to_content(event.position()))
        if region and region.is_clickable:
            self.mousePressEvent(event)
        else:
            event.ignore()  # The card fills the screen.

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.activate_region(self.find_region(self.map_to_content(event.position())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._refresh_regions()
        regions = [region for region in self.hit_regions if region.is_clickable]
        key = Qt.Key(event.key())
        current = self.hovered_region
        if key in _KEY_STEPS and regions:
            index = regions.index(current) + _KEY_STEPS[key] if current in regions else 0
            region = regions[index % len(regions)]
            self.set_hovered_region(region)
            self.setAccessibleDescription(region.tooltip)
            self.scroll_to_rect(region.rect, region.rect.height())  # The margin exposes the next region.
        elif key in ACTIVATION_KEYS and current in regions:
            self.activate_region(current)
        elif self.verticalScrollBar().maximum():
            super().keyPressEvent(event)
        else:
            event.ignore()
