import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from wordscope.app.widgets.dialogs import Dialog, create_text_box

ANSWERS = ["Save", "Discard", "Cancel"]


def run_dialog(parent, send_input, items=()):
    dialog = Dialog(parent, "Title", "Message", items, ANSWERS)
    QTimer.singleShot(0, dialog, lambda: send_input(dialog))
    QTimer.singleShot(10_000, dialog, lambda: dialog.done(len(ANSWERS) + 1))  # Raises IndexError on timeout.
    return dialog.ask_answer()


@pytest.mark.parametrize("index", range(len(ANSWERS)))
def test_dialog_returns_clicked_answer(show_widget, index):
    def click_button(dialog):
        QTest.mouseClick(dialog.buttons[index], Qt.MouseButton.LeftButton)

    assert run_dialog(show_widget(QWidget()), click_button) == ANSWERS[index]


@pytest.mark.parametrize(
    ("has_text_box", "keys", "expected"),
    [
        (False, [Qt.Key.Key_Return], "Save"),
        (False, [Qt.Key.Key_Escape], None),
        (False, [Qt.Key.Key_Tab, Qt.Key.Key_Return], "Discard"),
        (True, [Qt.Key.Key_Tab, Qt.Key.Key_Return], "Save"),
    ],
)
def test_dialog_keyboard_starts_at_default_answer(show_widget, qtbot, has_text_box, keys, expected):
    def press_keys(dialog):
        qtbot.waitUntil(lambda: QApplication.activeWindow() is dialog)
        for key in keys:
            QTest.keyClick(dialog.focusWidget(), key)

    items = [create_text_box("Text")] if has_text_box else []
    assert run_dialog(show_widget(QWidget()), press_keys, items) == expected
