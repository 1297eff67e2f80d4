"""Row operations on flattened padded matrices, and random numbers, for use inside kernels."""

from typing import Any

import numpy as np

from wordscope.core.kernels.jit import inline
from wordscope.core.kernels.simd import (
    CACHE_LINE_FLOATS,
    LANES,
    broadcast_scalar,
    load_vector,
    prefetch_for_read,
    prefetch_for_write,
    store_vector,
)
from wordscope.core.utils.arrays import Array, Floats


@inline
def prefetch_row(matrix: Floats, start: int, width: int, for_write: bool) -> None:
    """Prefetch the cache lines of `matrix[start : start + width]`."""
    for index in range(start - start % CACHE_LINE_FLOATS, start + width, CACHE_LINE_FLOATS):
        if for_write:
            prefetch_for_write(matrix, index)
        else:
            prefetch_for_read(matrix, index)


@inline
def add_scaled_row(
    target: Floats, target_start: int, source: Floats, source_start: int, width: int, scale: Any
) -> None:
    """Add `scale` times the `width` values at `source_start` to those at `target_start`."""
    factor = broadcast_scalar(scale)
    for lane in range(0, width, LANES):
        updated = load_vector(target, target_start + lane) + factor * load_vector(source, source_start + lane)
        store_vector(target, target_start + lane, updated)


@inline
def draw_random_bits(state: Array) -> Any:
    """Return 64 bits from SplitMix64, advancing the single uint64 in `state`."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def scale_to_range(bits: Any, bound: int) -> Any:
    """Map the upper 32 of `bits` to an integer in `range(bound)`."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


def create_random_state(*seeds: int) -> Array:
    """Return the `state` array for `draw_random_bits`, derived from `seeds`."""
    return np.random.SeedSequence(seeds).generate_state(1, np.uint64)
