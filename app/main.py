"""Starts the window."""

import ctypes
import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from wordscope.app.i18n import set_language
from wordscope.app.model.examples import create_start_view
from wordscope.app.model.preferences import Preferences
from wordscope.app.model.record import replace_fields
from wordscope.app.model.workspace import Workspace
from wordscope.app.shell.window import MainWindow
from wordscope.app.style.theme import theme
from wordscope.core.errors import InputError
from wordscope.resources import RESOURCE_DIRECTORY

_MIN_SPLIT_WIDTH = 1700
_MIN_UNMAXIMIZED_HEIGHT = 800
_M_ARENA_MAX = -8  # From glibc's malloc.h.


class Application:
    """Owns the window, and rebuilds it with the same library when the language changes."""

    def __init__(self, files: Sequence[str], has_recovery: bool = True) -> None:
        """Without `has_recovery`, the last workspace and the autosaves of other windows are left alone."""
        self._has_recovery = has_recovery
        preferences = Preferences()
        is_system_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme.apply_style({"dark": True, "light": False}.get(preferences.get_text("theme"), is_system_dark))
        self.window = window = self._create_window(Workspace())
        view = create_start_view()
        if window.width() >= _MIN_SPLIT_WIDTH:
            # A map of all words would load the kernels of its density image.
            view = view.replace_panel_state(
                "projection", replace_fields(view.panels.projection, source="frequent")
            )
            view = replace_fields(view, panes=("analogy", "projection"))
        window.workspace.reset_state(view, (), ())
        if window.height() < _MIN_UNMAXIMIZED_HEIGHT and preferences.get_layout("geometry").isEmpty():
            window.showMaximized()
        else:
            window.show()
        open_files = partial(window.open_files, list(map(Path, files)))
        window.recovery.restore_state(only_if_unsaved=bool(files), on_finished=open_files)

    def _create_window(self, workspace: Workspace) -> MainWindow:
        set_language(Preferences().get_text("language"))
        window = MainWindow(workspace, self._has_recovery)
        window.language_changed.connect(self._rebuild_window)
        return window

    def _rebuild_window(self) -> None:
        old_window = self.window
        old_window.shut_down()
        self.window = self._create_window(Workspace(old_window.workspace.library))
        self.window.document.file = old_window.document.file
        self.window.recovery.take_over(old_window.recovery)
        self.window.workspace.copy_state(old_window.workspace)
        self.window.opener.open_pending_sources()
        self.window.show()
        old_window.workspace.deleteLater()
        old_window.deleteLater()


def _collect_garbage() -> None:
    """Collect on the UI thread. Automatic collection could run on a worker and delete QObjects there."""
    is_due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if all(is_due):
        gc.collect(2)
    elif is_due[0]:
        gc.collect(1 if is_due[1] else 0)


def prepare_process() -> QApplication:
    """Create the `QApplication`, and tune memory management and thread switching for it."""
    if sys.platform == "linux":  # Per-thread malloc arenas would retain the memory of closed models.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    qt_application = QApplication.instance() or QApplication(["wordscope"])
    assert isinstance(qt_application, QApplication)
    qt_application.setWindowIcon(QIcon(str(RESOURCE_DIRECTORY / "icons" / "wordscope.svg")))
    qt_application.setDesktopFileName("wordscope")
    gc.disable()
    gc_timer = QTimer(qt_application, interval=500)
    gc_timer.timeout.connect(_collect_garbage)
    gc_timer.start()
    # Painting reacquires the GIL after each call into Qt, and would wait 5 ms each time for a worker.
    # Windows truncates the wait to whole milliseconds, and a wait of 0 spins.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    return qt_application


def run_window(files: Sequence[str]) -> int:
    """Show the window with `files` open, and return the exit status when it closes."""
    prepare_process()
    return run_event_loop(Application(files))


def run_event_loop(application: Application) -> int:
    """Show uncaught errors in the window of `application`, and return the exit status when it closes."""
    gc.freeze()

    def report_exception(error_type: type[BaseException], error: BaseException, trace: object) -> None:
        if not isinstance(error, InputError):
            traceback.print_exception(error)
        QTimer.singleShot(0, application.window, partial(application.window.show_error, error))

    sys.excepthook = report_exception
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, application.window.close))
    return QApplication.exec()
