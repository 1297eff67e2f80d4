"""Decorators that compile kernels with shared numba options."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from xxhash import xxh3_64_hexdigest

# All fastmath flags except nnan and ninf, so that divergence remains detectable.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"}, "error_model": "numpy"}
_IMPORT_PATTERN = re.compile(r"^(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


@cache
def _scan_module(module_name: str) -> tuple[str, frozenset[str]]:
    """Return the source of a loaded module, and the modules of its package that it imports at top level."""
    path = Path(getattr(sys.modules[module_name], "__file__", None) or "")
    source = path.read_text("utf-8") if path.suffix == ".py" else ""
    names = set()
    for parent, members, plain_name in _IMPORT_PATTERN.findall(source):
        names |= {parent, plain_name, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))}
    prefix = f"{module_name.partition('.')[0]}."
    return source, frozenset(name for name in names if name.startswith(prefix) and name in sys.modules)


@cache
def _compute_source_digest(module_name: str) -> str:
    """Return a digest of the sources of `module_name` and of its transitive imports within its package."""
    sources = {}
    pending = {module_name}
    while pending:
        name = pending.pop()
        sources[name], imports = _scan_module(name)
        pending |= imports - sources.keys()
    return xxh3_64_hexdigest("\0".join(sources[name] for name in sorted(sources)).encode())


class _KernelCache(FunctionCache):
    """A cache keyed on every source that a kernel can inline; numba's key covers only the kernel's file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = _compute_source_digest(function.__module__)
        # numba writes the index before the code, so under a shared file name a new index could load old code.
        file_name = f"{self._impl.filename_base}.{digest[:8]}"
        self._cache_file = IndexDataCacheFile(self.cache_path, file_name, digest)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg. Machine code needs only the runtime.
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(signature, target_context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # On a full disk, the kernel runs uncached.
            super().save_overload(signature, result)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` at its first call, releasing the GIL and caching the machine code on disk."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No cache directory is writable.
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` for inlining into kernels, without reference counting; it must not allocate."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))
