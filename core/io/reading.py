"""Parallel reading of byte ranges into memory, so that the result does not depend on the file."""

import os
import threading
from collections.abc import Generator
from io import FileIO

import numpy as np

from wordscope.core.utils.arrays import Array
from wordscope.core.utils.parallel import map_lazily

_HAS_POSITIONAL_READ = hasattr(os, "preadv")  # Windows lacks it.


def allocate_aligned(byte_count: int, alignment: int) -> Array:
    """Return an uninitialized uint8 array whose address is a multiple of `alignment`."""
    buffer = np.empty(byte_count + alignment, np.uint8)
    start = -buffer.ctypes.data % alignment
    return buffer[start : start + byte_count]


def read_blocks(file: FileIO, offset: int, buffer: Array, blocks: list[slice]) -> Generator[slice]:
    """Fill `blocks` of `buffer`, which starts at `offset` in `file`, on threads; yield each block in order.

    If the file ends early, the remainder of a block is zero.
    """
    seek_lock = threading.Lock()

    def read_at(position: int, target: memoryview) -> int:
        if _HAS_POSITIONAL_READ:
            return os.preadv(file.fileno(), [target], position)
        with seek_lock:
            file.seek(position)
            return file.readinto(target) or 0

    def read_block(block: slice) -> slice:
        start = block.start
        while start < block.stop and (count := read_at(offset + start, buffer[start : block.stop].data)):
            start += count
        buffer[start : block.stop] = 0
        return block

    yield from map_lazily(read_block, blocks) if len(blocks) > 1 else map(read_block, blocks)
