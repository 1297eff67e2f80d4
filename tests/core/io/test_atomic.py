import ctypes
import subprocess
import sys
import time

import pytest

from wordscope.core.errors import InputError
from wordscope.core.io.atomic import check_writable, open_atomic

IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
# Statements after which a write of 100 kB fails. Windows has no limit on a process's file size.
LIMIT_FILE_SIZE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
FAIL_SYNC = "def fail_sync(descriptor): raise OSError(errno.ENOSPC, 'No space')\nos.fsync = fail_sync"


@pytest.fixture
def existing_path(tmp_path):
    (path := tmp_path / "model").write_bytes(b"old")
    return path


def run_writer_process(path, setup="", after_write=""):
    """Run a process that writes 100 kB over `path`, with the statements `setup` and `after_write`."""
    code = f"""
import errno, os, signal, sys
from wordscope.core.io.atomic import open_atomic
{setup}
with open_atomic(sys.argv[1]) as file:
    file.write(bytes(100_000))
    file.flush()
    {after_write}
"""
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, timeout=60)


def test_kill_during_write_preserves_existing_file(existing_path):
    kill = "print('writing', flush=True); os.kill(os.getpid(), getattr(signal, 'SIGKILL', signal.SIGTERM))"
    assert run_writer_process(existing_path, after_write=kill).stdout == "writing\n"
    assert existing_path.read_bytes() == b"old"


def test_full_disk_preserves_existing_file_and_removes_temporary_file(existing_path):
    setup = FAIL_SYNC if sys.platform == "win32" else LIMIT_FILE_SIZE
    assert "InputError: Cannot save model" in run_writer_process(existing_path, setup).stderr
    assert existing_path.read_bytes() == b"old"
    assert list(existing_path.parent.iterdir()) == [existing_path]


def test_write_outlasts_a_reader_of_the_existing_file(existing_path, monkeypatch):
    with existing_path.open("rb") as reader:
        monkeypatch.setattr(time, "sleep", lambda _: reader.close())
        with open_atomic(existing_path) as file:
            file.write(b"new")
    assert existing_path.read_bytes() == b"new"


@pytest.mark.skipif(IS_WINE, reason="Wine's CreateSymbolicLinkW creates no link.")
def test_write_preserves_symlink_and_permissions(existing_path):
    existing_path.chmod(0o640)
    expected_mode = existing_path.stat().st_mode
    (link := existing_path.with_name("link")).symlink_to(existing_path)
    with open_atomic(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (existing_path.read_bytes(), existing_path.stat().st_mode) == (b"new", expected_mode)


def test_unwritable_path_is_rejected(tmp_path):
    with pytest.raises(InputError, match="is a directory"):
        check_writable(tmp_path)
    with pytest.raises(InputError, match="There is no directory"):
        check_writable(tmp_path / "absent" / "model")
