"""Child processes that can receive Ctrl-C, on every platform."""

import signal
import subprocess
import sys

TIMEOUT_SECONDS = 60
# Windows sends Ctrl-C to every process of a console, so a separate process joins the child's console.
_SEND_CTRL_C = """
import ctypes, signal, sys
kernel32 = ctypes.windll.kernel32
kernel32.FreeConsole()
assert kernel32.AttachConsole(int(sys.argv[1]))
assert kernel32.SetConsoleCtrlHandler(None, True)
assert kernel32.GenerateConsoleCtrlEvent(signal.CTRL_C_EVENT, 0)
"""


def start_interruptible_process(command):
    """Start `command` with a pipe for stderr and, on Windows, with a hidden console of its own."""
    creation_flags = subprocess.CREATE_NO_WINDOW if sys.platform == "win32" else 0
    return subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", creationflags=creation_flags)


def send_interrupt(process):
    """Send Ctrl-C to a `process` from `start_interruptible_process`."""
    if sys.platform == "win32":
        command = [sys.executable, "-c", _SEND_CTRL_C, str(process.pid)]
        subprocess.run(command, check=True, timeout=TIMEOUT_SECONDS)
    else:
        process.send_signal(signal.SIGINT)
