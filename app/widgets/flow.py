"""A bar of controls that wraps onto further lines; Qt has no flow layout."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from wordscope.app.style.theme import theme


def _is_expanding(widget: QWidget) -> bool:
    return widget.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Expanding


class FlowBar(QWidget):
    """Is as tall as its lines. Horizontally expanding children share the unused width of their line."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._widgets: list[QWidget] = []
        self._joined_widgets: list[QWidget] = []
        self._type_filter: type[QWidget] | None = None
        self.setFixedHeight(0)

    def add_widget(self, widget: QWidget) -> None:
        """Append `widget` and become its parent."""
        widget.setParent(self)
        widget.show()
        widget.installEventFilter(self)
        self._widgets.append(widget)

    def join_last_widgets(self) -> None:
        """Prevent a line break between the last two widgets."""
        self._joined_widgets.append(self._widgets[-1])

    def set_type_filter(self, widget_type: type[QWidget] | None) -> None:
        """Show only primary buttons and children that are or contain a `widget_type`; None shows all."""
        self._type_filter = widget_type
        self._update_layout()

    def _is_included(self, widget: QWidget) -> bool:
        widget_type = self._type_filter
        if widget_type is None or isinstance(widget, widget_type) or widget.property("role") == "primary":
            return True
        # A recursive search would match the contents of a button's popover.
        return bool(widget.findChild(widget_type, options=Qt.FindChildOption.FindDirectChildrenOnly))

    def sizeHint(self) -> QSize:
        return QSize(100, self.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._update_layout()
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._update_layout()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_layout()

    def _break_lines(self, spacing: int) -> list[list[tuple[QWidget, QSize]]]:
        lines: list[list[tuple[QWidget, QSize]]] = []
        line_width = self.width()
        for widget in self._widgets:
            if not self._is_included(widget):
                # `hide` would conflict with the widget's `visible_when` predicate.
                widget.setGeometry(QRect(QPoint(-10_000, 0), widget.sizeHint()))
            elif not widget.isHidden():
                size = widget.sizeHint().boundedTo(QSize(min(self.width(), widget.maximumWidth()), 10_000))
                if line_width + spacing + size.width() > self.width():
                    is_joined = widget in self._joined_widgets and lines and len(lines[-1]) > 1
                    lines.append([lines[-1].pop()] if is_joined else [])
                    line_width = sum(moved_size.width() + spacing for _, moved_size in lines[-1]) - spacing
                lines[-1].append((widget, size))
                line_width += spacing + size.width()
        return lines

    def _update_layout(self) -> None:
        spacing = theme.scale_pixels(12)
        line_spacing = theme.scale_pixels(6)
        top = 0
        for line in self._break_lines(spacing):
            height = max(size.height() for _, size in line)
            unused_width = self.width() - sum(size.width() + spacing for _, size in line) + spacing
            expanding = [widget for widget, _ in line if _is_expanding(widget)]
            left = 0
            for widget, size in line:
                width = size.width() + (unused_width // len(expanding) if widget in expanding else 0)
                widget.setGeometry(left, top + (height - size.height()) // 2, width, size.height())
                left += width + spacing
            top += height + line_spacing
        self.setFixedHeight(max(top - line_spacing, 0))
