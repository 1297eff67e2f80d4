"""Modal questions and messages. All text is shown as plain text."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from wordscope.app.i18n import tr
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import LayoutItem, create_button, create_column, create_label

_Role = QDialogButtonBox.ButtonRole


class Dialog(QDialog):
    """A `message`, further `items`, and a button for each of `answers`, of which the first is the default."""

    def __init__(
        self, parent: QWidget, title: str, message: str, items: Sequence[LayoutItem], answers: Sequence[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._answers = list(answers)
        self.message_label = create_label(message, wrap=True)
        self.message_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message_label.setHidden(not message)
        self.buttons = [
            create_button(answer, partial(self.done, code)) for code, answer in enumerate(answers, 1)
        ]
        button_box = QDialogButtonBox()
        button_box.addButton(self.buttons[0], _Role.AcceptRole)
        for button in self.buttons[1:]:
            button_box.addButton(button, _Role.RejectRole if button is self.buttons[-1] else _Role.AcceptRole)
        heading = create_label(title, "heading", wrap=True)
        self.setLayout(create_column(heading, self.message_label, *items, button_box, margin=20, spacing=12))
        self.buttons[0].setDefault(True)
        # Enter clicks the focused button, so the default button must be first in the tab order.
        for first, second in pairwise(self.buttons):
            self.setTabOrder(first, second)
        QShortcut("Ctrl+Return", self).activated.connect(self.buttons[0].click)  # A text box consumes Enter.

    def ask_answer(self) -> str | None:
        """Run the dialog and return the clicked answer, or None if it is dismissed."""
        # Qt's default size is capped at two thirds of the screen and assumes the height of narrower text.
        self.setMinimumWidth(max(theme.scale_pixels(460), self.minimumSizeHint().width()))
        width = max(self.minimumWidth(), self.sizeHint().width())
        self.resize(width, self.heightForWidth(width))
        code = self.exec()
        self.deleteLater()
        return self._answers[code - 1] if code else None

    def ask_confirmation(self) -> bool:
        """Run the dialog and return whether the default answer was clicked."""
        return self.ask_answer() == self._answers[0]


def ask_question(parent: QWidget, title: str, message: str, *answers: str) -> str | None:
    """Return the clicked one of `answers`, or None if the dialog is dismissed."""
    return Dialog(parent, title, message, [], answers).ask_answer()


def show_message(parent: QWidget, title: str, message: str) -> None:
    """Show `message` until it is dismissed."""
    ask_question(parent, title, message, tr("OK"))


def ask_line(parent: QWidget, title: str, prompt: str, text: str = "") -> str:
    """Return one stripped line of input, initially `text`, or "" if the user cancels."""
    edit = QLineEdit(text)
    edit.setAccessibleName(prompt)
    edit.selectAll()
    dialog = Dialog(parent, title, prompt, [edit], [tr("OK"), tr("Cancel")])
    edit.setFocus()
    return edit.text().strip() if dialog.ask_confirmation() else ""


def create_text_box(accessible_name: str, text: str = "") -> QPlainTextEdit:
    """Return a multi-line editor in which Tab moves the focus."""
    edit = QPlainTextEdit(text)
    edit.setAccessibleName(accessible_name)
    edit.setTabChangesFocus(True)
    return edit


def ask_text(parent: QWidget, title: str, prompt: str) -> str:
    """Return multi-line input, or "" if the user cancels."""
    edit = create_text_box(title)
    dialog = Dialog(parent, title, prompt, [edit], [tr("OK"), tr("Cancel")])
    edit.setFocus()
    return edit.toPlainText() if dialog.ask_confirmation() else ""


def ask_option_index(parent: QWidget, title: str, message: str, options: Sequence[str]) -> int | None:
    """Return the index of the selected one of `options`, or None if the user cancels."""
    view = QListWidget()
    view.setAccessibleName(title)
    view.setWordWrap(True)
    view.addItems(list(options))
    view.setCurrentRow(0)
    dialog = Dialog(parent, title, message, [view], [tr("Open"), tr("Cancel")])
    view.itemDoubleClicked.connect(dialog.accept)
    view.setMinimumHeight(min(view.sizeHintForRow(0) * len(options) + 8, theme.scale_pixels(380)))
    view.setFocus()
    return view.currentRow() if dialog.ask_confirmation() else None
