"""Drives the real window with real mouse and key events, and waits for the work that they start."""

import gc
import threading
import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFileDialog, QLabel, QLineEdit, QPushButton
from shiboken6 import getCppPointer

from wordscope.app.model.library import Asset
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.registry import PANELS
from wordscope.app.shell.window import MainWindow
from wordscope.app.style.theme import theme
from wordscope.app.widgets.notice import Notice
from wordscope.core.errors import InputError

TIMEOUT_SECONDS = 120
DIALOG_TIMEOUT_SECONDS = 20
LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
ALT = Qt.KeyboardModifier.AltModifier


def get_event_target(widget):
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


def delete_pending_objects():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def list_live_widgets():
    """Return each widget's class name by address. Qt's shared tooltip label belongs to no window."""
    return {
        getCppPointer(widget)[0]: widget.metaObject().className()
        for widget in QApplication.allWidgets()
        if not widget.inherits("QTipLabel")
    }


class WindowDriver:
    """Drivers may nest. The outermost one checks for leaks when it closes."""

    _open_count = 0

    def __init__(self, size=(1280, 720), is_dark=False, library=None):
        self._was_gc_enabled = gc.isenabled()
        gc.disable()  # As in the application: a collection on a worker thread would delete widgets there.
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self._initial_widgets = list_live_widgets()
        self.unexpected_errors = []
        self.messages = []  # The text of each answered dialog and of each unhandled `InputError`.
        self._answered_dialogs = []
        self._last_seen_dialog = None
        theme.apply_style(is_dark)
        self.workspace = Workspace(library)
        self.window = MainWindow(self.workspace)
        self.workspace.jobs.failed.disconnect()
        self.workspace.jobs.failed.connect(self._record_error)
        self._start_timer(1000 * DIALOG_TIMEOUT_SECONDS, self._reject_unanswered_dialog)
        self.window.resize(*size)
        self.window.show()
        self.activate_window()
        self.wait_until_idle()
        WindowDriver._open_count += 1

    def close(self):
        """Delete the window, and fail if a widget or a worker thread outlives it."""
        WindowDriver._open_count -= 1
        self.workspace.jobs.close()
        self.window.hide()
        self.window.deleteLater()
        del self.window  # Its wrappers own some parentless widgets, such as pyqtgraph's menus.
        delete_pending_objects()
        if self._was_gc_enabled:
            gc.enable()
        if not WindowDriver._open_count:
            leaks = self._find_leaked_widgets()
            assert not leaks, f"Leaked widgets: {leaks}"
            assert not [thread for thread in threading.enumerate() if thread.name.startswith("wordscope-job")]

    def _find_leaked_widgets(self):
        for _ in range(3):  # Deleting one object can make another unreachable.
            widgets = list_live_widgets()
            leaks = [widgets[address] for address in widgets.keys() - self._initial_widgets.keys()]
            if not leaks:
                break
            QApplication.processEvents()
            delete_pending_objects()
        return leaks

    def _record_error(self, error):
        if isinstance(error, InputError):
            self.messages.append(str(error))
        else:
            self.unexpected_errors.append(error)

    def _start_timer(self, interval_ms, on_timeout):
        timer = QTimer(self.window, interval=interval_ms)
        timer.timeout.connect(on_timeout)
        timer.start()
        return timer

    # Waiting.

    def wait_until_idle(self, timeout_seconds=TIMEOUT_SECONDS):
        """Wait until every job has finished and its result is painted."""
        self.workspace.jobs.wait_until_idle(timeout_seconds)
        if self.unexpected_errors:
            raise self.unexpected_errors.pop()
        self.window.repaint()

    def wait_until(self, predicate, timeout_seconds=TIMEOUT_SECONDS):
        deadline = time.monotonic() + timeout_seconds
        while not predicate():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{predicate} is still false after {timeout_seconds} s.")
            QTest.qWait(1)
            time.sleep(0.005)  # Releases the GIL for the workers.

    def activate_window(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window, 1000 * TIMEOUT_SECONDS)

    # The application.

    def add_asset(self, kind, name, value):
        """Add and activate an asset, as opening a file does."""
        self.workspace.add_asset(Asset.from_value(kind, name, value))
        self.wait_until_idle()

    def run_command(self, key):
        self.window.run_command(key)
        self.wait_until_idle()

    def open_panel(self, key):
        """Click the panel's group in the rail, then its tab, and return the panel."""
        area = self.window.panel_area
        self.click_widget(self.window.rail.buttons[PANELS[key].group])
        pane = next(pane for pane in area.panes if key in pane.panel_keys and pane.isVisible())
        self.click_widget(pane.tabs, pane.tabs.tabRect(pane.panel_keys.index(key)).center())
        return area.get_panel(key)

    def save_screenshot(self, path):
        self.wait_until_idle()
        self.window.grab().save(str(path))

    # The mouse.

    def click_widget(self, widget, position=None, modifiers=NO_MODIFIER, wait=True):
        if position is None:  # Near the left edge, because a check box ignores clicks beyond its text.
            position = QPoint(min(9, widget.width() // 2), widget.height() // 2)
        QTest.mouseClick(get_event_target(widget), LEFT_BUTTON, modifiers, QPointF(position).toPoint())
        if wait:
            self.wait_until_idle()

    def click_region(self, chart, link=None, key=None):
        """Click the hit region of `chart` that has `link` or, without one, `key`."""
        chart.viewport().repaint()
        region = next(
            region for region in chart.hit_regions if (region.link == link if link else region.key == key)
        )
        chart.scroll_to_rect(region.rect)
        self.click_widget(chart, chart.map_to_viewport(region.rect.center()))

    def click_row(self, table, row, column=0):
        index = table.model().index(row, column)
        table.scrollTo(index)
        self.click_widget(table, table.visualRect(index).center())

    def map_plot_position(self, plot, position):
        """Map `position` from the data coordinates of `plot` to its viewport."""
        return plot.mapFromScene(plot.canvas.mapToScene(QPointF(*plot.canvas.map_to_pixels(position)[0])))

    def drag_mouse(self, widget, points, modifiers=NO_MODIFIER):
        target = get_event_target(widget)
        QTest.mousePress(target, LEFT_BUTTON, modifiers, points[0])
        for point in points[1:]:
            QTest.mouseMove(target, point)
        QTest.mouseRelease(target, LEFT_BUTTON, modifiers, points[-1])
        self.wait_until_idle()

    def scroll_wheel(self, widget, position, notch_count, wait=True):
        position = QPointF(position)
        event = QWheelEvent(
            position,
            widget.mapToGlobal(position),
            QPoint(),
            QPoint(0, round(120 * notch_count)),
            Qt.MouseButton.NoButton,
            NO_MODIFIER,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(get_event_target(widget), event)
        if wait:
            self.wait_until_idle()

    # The keyboard.

    def press_key(self, widget, key, modifiers=NO_MODIFIER):
        QTest.keyClick(widget, key, modifiers)
        self.wait_until_idle()

    def press_shortcut(self, key, modifiers=NO_MODIFIER):
        self.activate_window()
        self.press_key(QApplication.focusWidget() or self.window, key, modifiers)

    def type_text(self, edit, text):
        """Replace the text of `edit`, then press Enter, which commits a number and closes the completer."""
        edit.setFocus()
        QTest.keyClick(edit, Qt.Key.Key_A, CONTROL)
        QTest.keyClick(edit, Qt.Key.Key_Delete)
        for char in text:
            QTest.sendKeyEvent(QTest.KeyAction.Click, edit, Qt.Key.Key_unknown, char, NO_MODIFIER)
        self.press_key(edit, Qt.Key.Key_Return)
        self.wait_until(lambda: not self._has_debounced_notice())

    def _has_debounced_notice(self):
        notices = self.window.findChildren(Notice)
        return any(notice.isVisible() and not notice.message_label.isVisible() for notice in notices)

    def select_option(self, choice_box, text):
        """Open a drop-down list and select the option that starts with `text`."""
        row = choice_box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert row >= 0, f"No option starts with {text!r}."
        choice_box.showPopup()
        choice_box.view().setCurrentIndex(choice_box.model().index(row, 0))
        self.press_key(choice_box.view(), Qt.Key.Key_Return)

    # Dialogs.

    def answer_dialogs(self, reply, *later_replies):
        """Answer the next dialogs. A reply is a path, a button's text or a function of the dialog."""

        def answer_active_dialog():
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog in self._answered_dialogs:
                return
            timer.stop()
            self._answered_dialogs.append(dialog)
            if later_replies:
                self.answer_dialogs(*later_replies)
            self.messages.append(" ".join(label.text() for label in dialog.findChildren(QLabel)))
            try:
                self._apply_reply(dialog, reply)
            except Exception as error:
                self.unexpected_errors.append(error)
                dialog.reject()

        timer = self._start_timer(5, answer_active_dialog)

    def _apply_reply(self, dialog, reply):
        if callable(reply):
            reply(dialog)
        elif isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
            dialog.accept()
        else:
            buttons = {button.text().replace("&", ""): button for button in dialog.findChildren(QPushButton)}
            QTest.mouseClick(buttons[reply], LEFT_BUTTON)

    def dismiss_dialogs(self):
        """Reject every dialog from now on."""
        self._start_timer(20, lambda: (dialog := QApplication.activeModalWidget()) and dialog.reject())

    def _reject_unanswered_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is not None and dialog is self._last_seen_dialog:
            self.unexpected_errors.append(TimeoutError(f"The dialog {dialog.windowTitle()!r} got no answer."))
            dialog.reject()
        self._last_seen_dialog = dialog
