"""Factories for styled widgets and box layouts. Labels and tooltips never interpret text as HTML."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from wordscope.app.style.icons import load_icon

type ClickHandler = Callable[[], object] | None
# A widget or layout, optionally with its stretch factor; None is a stretchable spacer.
type LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def format_tooltip(text: str) -> str:
    """Return tooltip markup that shows `text` literally, wrapped if it is long."""
    white_space = "pre-wrap" if len(text) > 70 else "pre"
    return f'<p style="white-space:{white_space}">{html.escape(text)}</p>' if text else ""


def escape_mnemonic(text: str) -> str:
    """Escape the ampersands of `text` for a button, tab or menu."""
    return text.replace("&", "&&")


def create_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Return a plain-text label; `role` selects a style from theme.qss."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    if wrap:  # A long word must not raise the window's minimum width.
        label.setMinimumWidth(1)
    return label


def _configure_button(button: QAbstractButton, on_click: ClickHandler, tooltip: str) -> None:
    button.setToolTip(format_tooltip(tooltip))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        button.clicked.connect(lambda: on_click())


def create_button(text: str, on_click: ClickHandler = None, tooltip: str = "", role: str = "") -> QPushButton:
    """Return a push button; `role` selects a style from theme.qss."""
    button = QPushButton(escape_mnemonic(text))
    button.setProperty("role", role)
    _configure_button(button, on_click, tooltip)
    return button


def create_icon_button(name: str, title: str, on_click: ClickHandler = None) -> QToolButton:
    """Return a button with the icon `name`, and `title` as its tooltip and accessible name."""
    button = QToolButton()
    button.setObjectName(name)
    button.setIcon(load_icon(name))
    button.setIconSize(QSize(18, 18))
    button.setAccessibleName(title)
    _configure_button(button, on_click, title)
    return button


def create_frame(name: str) -> QFrame:
    """Return a frame that theme.qss styles by its object name, `name`."""
    frame = QFrame()
    frame.setObjectName(name)
    return frame


def _create_box_layout(
    direction: QBoxLayout.Direction, items: tuple[LayoutItem, ...], margin: int, spacing: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, QLayout):
            layout.addLayout(child, stretch)
        else:
            layout.addWidget(child, stretch)
    return layout


def create_row(*items: LayoutItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Return a horizontal layout of `items`."""
    return _create_box_layout(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def create_column(*items: LayoutItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Return a vertical layout of `items`."""
    return _create_box_layout(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def wrap_layout(layout: QLayout) -> QWidget:
    """Return a new widget that has `layout`."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def ignore_size_hint(widget: QWidget) -> QWidget:
    """Make layouts size `widget` by its stretch factor alone, and return it."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return widget


def clear_layout(layout: QLayout) -> None:
    """Remove all items from `layout` and delete its widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
