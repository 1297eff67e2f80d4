"""Atomic file writes: a failure leaves the existing file intact."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from wordscope.core.errors import InputError
from wordscope.core.io.streams import PathLike

# Windows cannot replace an open file, and virus scanners, indexers and sync clients open files briefly.
_RETRY_DELAYS_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


def check_writable(path: PathLike) -> None:
    """Raise `InputError` if `path` cannot be written; call it before computing the result to save."""
    path = Path(path)
    if path.is_dir():
        raise InputError("{path} is a directory; give a file name.", path=path)
    if not path.parent.is_dir():
        raise InputError("There is no directory {path}.", path=path.parent)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError("You have no permission to write {path}.", path=path)


def _replace_file(source: Path, target: Path) -> None:
    for delay_seconds in _RETRY_DELAYS_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(delay_seconds)
    source.replace(target)


@contextmanager
def open_atomic(path: PathLike) -> Iterator[IO[bytes]]:
    """Yield a temporary file that replaces `path` once it is synced; raise `InputError` on failure."""
    check_writable(path)
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        raise InputError("{path} is not a regular file.", path=path)
    temporary_path = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        with temporary_path.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace_file(temporary_path, path)
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError("Cannot save {name}: {reason}.", name=path.name, reason=reason) from error
    except UnicodeEncodeError as error:
        raise InputError(
            "Cannot save {name}: some of its text is not valid Unicode.", name=path.name
        ) from error
    finally:
        with suppress(OSError):  # It has been renamed, or was never created.
            temporary_path.unlink()
