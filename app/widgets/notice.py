"""An overlay with a message and buttons for recovery actions."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget

from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import (
    clear_layout,
    create_button,
    create_column,
    create_frame,
    create_label,
    create_row,
)

_DEBOUNCE_MILLISECONDS = 450


class Notice(QWidget):
    """Covers its parent with a translucent background."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.message_label = create_label(role="caption", wrap=True)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._button_layout = create_row()
        centered_buttons = create_row(None, self._button_layout, None)
        self._frame = create_frame("notice")
        self._frame.setLayout(create_column(self.message_label, centered_buttons, margin=18, spacing=12))
        self.setLayout(create_column(None, create_row(None, self._frame, None), None))
        self._debounce_timer = QTimer(self, interval=_DEBOUNCE_MILLISECONDS, singleShot=True)
        self._debounce_timer.timeout.connect(self._show_frame)
        parent.installEventFilter(self)
        self.hide()

    def show_message(self, text: str, actions: Mapping[str, Callable[[], object]]) -> None:
        """Show `text` and a button for each title in `actions`, debounced while a text field is edited."""
        self.message_label.setText(text)
        clear_layout(self._button_layout)
        for title, action in actions.items():
            self._button_layout.addWidget(create_button(title, action))
        self._fit_to_parent()
        focus_widget = self.window().focusWidget()
        if not self._frame.isVisible() and isinstance(focus_widget, QLineEdit) and focus_widget.isModified():
            self._frame.hide()
            self._debounce_timer.start()
        else:
            self._show_frame()
        self.show()
        self.raise_()

    def _show_frame(self) -> None:
        self._frame.show()
        self.update()

    def _fit_to_parent(self) -> None:
        if parent := self.parentWidget():
            self._frame.setFixedWidth(max(min(theme.scale_pixels(520), parent.width() - 24), 100))
            is_horizontal = self._button_layout.count() < 2 or parent.width() > theme.scale_pixels(440)
            self._button_layout.setDirection(
                QBoxLayout.Direction.LeftToRight if is_horizontal else QBoxLayout.Direction.TopToBottom
            )
            self.setGeometry(parent.rect())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_to_parent()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._frame.isVisible():
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), theme.get_color("window", 0.82))
