"""Thread-pool mapping over short chunks of work, with progress and cancellation between chunks.

Kernels are serial and release the GIL. numba's parallel layer would abort the process when two jobs
entered it at once, and cannot be interrupted.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Ints


def get_cpu_count() -> int:
    """Return the number of CPUs that this process may use."""
    return os.process_cpu_count() or 1


def map_lazily[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], thread_count: int = 0
) -> Iterator[Result]:
    """Yield `function(item)` in order, reading two `items` ahead per thread; 0 threads means one per CPU."""
    thread_count = thread_count or get_cpu_count()
    with ThreadPoolExecutor(thread_count) as executor:
        yield from executor.map(function, items, buffersize=2 * thread_count)


def map_parallel[Item, Result](
    function: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress | None = None,
    stage: Message | None = None,
    thread_count: int = 0,
) -> list[Result]:
    """Return `function(item)` for all `items`, checking for cancellation and reporting `stage` if given."""
    progress = progress or Progress()
    results = []
    for result in map(function, items) if len(items) == 1 else map_lazily(function, items, thread_count):
        results.append(result)
        if stage:
            progress.report_step(stage, len(results) / len(items))
        progress.raise_if_cancelled()
    return results


class _SerialBlas:
    """A reference-counted context that limits BLAS to one thread, for products on a thread pool."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reference_count = 0
        self._exit_stack = ExitStack()

    def __enter__(self) -> None:
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._reference_count:
                self._exit_stack.enter_context(threadpool_limits(1, "blas"))
            self._reference_count += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._reference_count -= 1
            if not self._reference_count:
                self._exit_stack.close()


serial_blas = _SerialBlas()


def split_range(length: int, chunk_size: int) -> list[slice]:
    """Return slices of at most `chunk_size` (at least 1) that cover `range(length)`."""
    chunk_size = max(chunk_size, 1)
    return [slice(start, min(start + chunk_size, length)) for start in range(0, length, chunk_size)]


def split_by_offsets(offsets: Ints, chunk_size: int) -> list[slice]:
    """Return row slices of about `chunk_size` items each, where row i starts at item `offsets[i]`."""
    row_count = len(offsets) - 1
    boundaries = np.searchsorted(offsets, np.arange(chunk_size, offsets[-1], chunk_size))
    return [slice(start, stop) for start, stop in pairwise(sorted({0, *boundaries.tolist(), row_count}))]
