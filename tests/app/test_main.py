"""The installed `wordscope` command, in a process of its own."""

import shutil
import sysconfig
import time

from tests.app.driver import TIMEOUT_SECONDS
from tests.processes import send_interrupt, start_interruptible_process
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core.utils.paths import get_config_directory


def test_entry_point_opens_a_file_and_exits_cleanly(tmp_path, monkeypatch):
    vectors_path = tmp_path / "toy.txt"
    vectors_path.write_text("a 1 0\nb 0 1\nc 1 1\nd 2 1\n")
    command = [shutil.which("wordscope", path=sysconfig.get_path("scripts")), str(vectors_path)]
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    with start_interruptible_process(command) as process:
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            # The autosave shows that the event loop runs and that the file is open.
            while not any(
                read_workspace(path).view.vectors == "toy.txt"
                for path in get_config_directory().glob("recovery/*/state.wsw")
            ):
                assert process.poll() is None, process.stderr.read()
                assert time.monotonic() < deadline, f"The file was not open after {TIMEOUT_SECONDS} s."
                time.sleep(0.1)
            send_interrupt(process)
            _, stderr = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == 0
    assert [line for line in stderr.splitlines() if not line.startswith("This plugin does not support")] == []
    assert "geometry=" in (get_config_directory() / "settings.ini").read_text(encoding="utf-8")
