"""Kernels that count one row at a time in a dense accumulator, with no hashing or sorting."""

from typing import Any

import numpy as np

from wordscope.core.kernels.jit import inline, kernel
from wordscope.core.kernels.simd import prefetch_for_read
from wordscope.core.utils.arrays import Floats, Ints

# A matrix with at most this many columns always has sorted column indices.
MAX_SORTED_WIDTH = 10_000


@inline
def _accumulate_weight(sums: Floats, nonzero: Ints, nonzero_count: int, column: Any, weight: Any) -> Any:
    """Add `weight` to `sums[column]`, append a new column to `nonzero`, and return its new length."""
    # Branchless append: always write, and advance only for a new column.
    nonzero[nonzero_count] = column
    nonzero_count += sums[column] == 0
    sums[column] += weight
    return nonzero_count


@inline
def _flush_row(
    sums: Floats, nonzero: Ints, nonzero_count: int, columns: Ints, values: Floats, size: int
) -> Any:
    """Move `sums`, except its last element, to the output at index `size`; return the new size."""
    width = len(sums) - 1
    if width <= MAX_SORTED_WIDTH or nonzero_count > width // 8:
        nonzero_count = 0
        for column in range(width):
            nonzero[nonzero_count] = column
            nonzero_count += sums[column] != 0
    for column in nonzero[:nonzero_count]:
        if column < width:
            columns[size] = column
            values[size] = sums[column]
            size += 1
        sums[column] = 0
    sums[width] = 0
    return size


@kernel
def count_windows(
    ids: Ints, offsets: Ints, positions: Ints, words: Ints, word_columns: Ints, width: int, weights: Floats
) -> tuple[Ints, Ints, Floats]:
    """Return the row sizes, columns and values for `words`, skipping contexts whose column is `width`."""
    capacity = 0
    for word in words:
        capacity += min(width, 2 * len(weights) * (offsets[word + 1] - offsets[word]))
    columns = np.empty(capacity, np.int32)
    values = np.empty(capacity, np.float32)
    row_sizes = np.empty(len(words), np.int64)
    sums = np.zeros(width + 1)
    nonzero = np.empty(width + 2, np.uint32)
    size = 0
    for row, word in enumerate(words):
        nonzero_count = 0
        for occurrence in range(offsets[word], offsets[word + 1]):
            prefetch_position = positions[min(occurrence + 12, len(positions) - 1)]
            prefetch_for_read(ids, prefetch_position - len(weights))
            prefetch_for_read(ids, prefetch_position + len(weights))
            for direction in (-1, 1):
                position = positions[occurrence]
                for weight in weights:
                    position += direction
                    context = ids[np.uint32(position)]
                    if context < 0:
                        break
                    column = np.uint32(word_columns[np.uint32(context)])
                    nonzero_count = _accumulate_weight(sums, nonzero, nonzero_count, column, weight)
        start = size
        size = _flush_row(sums, nonzero, nonzero_count, columns, values, size)
        row_sizes[row] = size - start
    return row_sizes, columns[:size].copy(), values[:size].copy()


@kernel
def count_documents(ids: Ints, offsets: Ints, width: int) -> tuple[Ints, Ints, Floats]:
    """Return the row sizes, columns and values for the documents between `offsets`, for ids < `width`."""
    capacity = min(offsets[-1] - offsets[0], width * (len(offsets) - 1))
    columns = np.empty(capacity, np.int32)
    values = np.empty(capacity, np.float32)
    row_sizes = np.empty(len(offsets) - 1, np.int64)
    sums = np.zeros(width + 1)
    nonzero = np.empty(width + 2, np.uint32)
    size = 0
    for row in range(len(row_sizes)):
        nonzero_count = 0
        for word in ids[offsets[row] : offsets[row + 1]]:
            if 0 <= word < width:
                nonzero_count = _accumulate_weight(sums, nonzero, nonzero_count, word, 1.0)
        start = size
        size = _flush_row(sums, nonzero, nonzero_count, columns, values, size)
        row_sizes[row] = size - start
    return row_sizes, columns[:size].copy(), values[:size].copy()
