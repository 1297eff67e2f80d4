"""Memory checks that reject an allocation before the system starts to swap."""

import sys
from typing import Any

from wordscope.core.errors import InputError
from wordscope.core.messages import Message

# Below this size, querying the system takes longer than the job itself.
_MIN_CHECKED_BYTES = 200e6
_IS_MACOS = sys.platform == "darwin"


def _get_free_bytes() -> int:
    import psutil

    memory: Any = psutil.virtual_memory()
    free_bytes = memory.available
    if (
        _IS_MACOS
    ):  # macOS compresses or evicts all but wired pages on demand; `available` omits the active ones.
        free_bytes = max(free_bytes, memory.total - memory.wired - psutil.Process().memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS"):  # The limit that `ulimit -v` sets.
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            free_bytes = min(free_bytes, max(limit - process.memory_info().vms, 0))
    return int(free_bytes)


def has_free_memory(byte_count: float) -> bool:
    """Return whether `byte_count` bytes can be allocated without swapping."""
    return byte_count < _MIN_CHECKED_BYTES or byte_count <= _get_free_bytes()


def require_memory(byte_count: float, subject: str, advice: Message) -> None:
    """Raise an `InputError` with `subject` and `advice` unless `byte_count` bytes are free."""
    if not has_free_memory(byte_count):
        raise InputError(
            "{subject} needs {required:,.1f} GB of memory and {free:,.1f} GB is free. {advice}",
            subject=subject,
            required=byte_count / 1e9,
            free=_get_free_bytes() / 1e9,
            advice=advice,
        )
