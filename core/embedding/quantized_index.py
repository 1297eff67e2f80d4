"""An int8 copy of the unit vectors, whose cosine bounds prune most words from a ranking.

A scan of a large matrix is memory-bound, and this copy has a quarter of the bytes. It never changes a
result. A unit vector u is stored as `scale * code`, with the norm of the residual r = u - scale * code.
For a unit query q, Cauchy-Schwarz gives |u.q - scale * code.q| = |r.q| <= |r|.
"""

import threading
from dataclasses import dataclass

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Array, Floats, compute_reciprocals, compute_row_norms
from wordscope.core.utils.memory import has_free_memory
from wordscope.core.utils.parallel import map_parallel, split_range

# Below these sizes a full scan takes a few milliseconds, or the copy would save few bytes.
MIN_VALUE_COUNT = 10_000_000
MIN_DIMENSIONS = 32
# Quantizing costs about this many full scans, and loading the kernel as much as scanning this many values.
BUILD_COST_SCANS = 4
KERNEL_LOAD_COST_VALUES = 2_000_000_000
_QUANTIZE_BLOCK_VALUES = 1 << 17  # A block fits in the CPU cache.
_SCAN_BLOCK_VALUES = 1 << 25


@dataclass(frozen=True)
class _QuantizedVectors:
    codes: Array
    scales: Floats
    errors: Floats


def _quantize_vectors(vectors: Floats, inverse_norms: Floats, progress: Progress | None) -> _QuantizedVectors:
    from wordscope.core.kernels.simd import allocate_padded

    word_count, dimensions = vectors.shape
    codes = allocate_padded(word_count, dimensions, np.int8)
    scales, errors = np.empty((2, word_count), np.float32)

    def quantize_block(block: slice) -> None:
        values = vectors[block] * inverse_norms[block, None]
        scales[block] = np.abs(values).max(axis=1) / 127
        values *= compute_reciprocals(scales[block])[:, None]
        codes[block, :dimensions] = rounded = np.rint(values)
        values -= rounded
        errors[block] = compute_row_norms(values) * scales[block]

    blocks = split_range(word_count, _QUANTIZE_BLOCK_VALUES // dimensions)
    map_parallel(quantize_block, blocks, progress, Message("Indexing vectors"))
    # A float32 dot product of unit vectors in d dimensions has a rounding error of at most d / 2^24. The
    # estimate, the residual, the norms and the exact scores contribute fewer than eight such errors in total.
    errors += 8 * (dimensions + 4) * 2.0**-24
    # That bound fails where squares underflow, so those words are always scored exactly.
    errors[inverse_norms > 1e15] = np.inf
    return _QuantizedVectors(codes, scales, errors)


def _scan_codes(quantized: _QuantizedVectors, direction: Floats) -> tuple[Floats, Floats]:
    from wordscope.core.embedding.index_kernels import compute_product_bounds
    from wordscope.core.kernels.simd import copy_padded

    word_count, width = quantized.codes.shape
    query = copy_padded(direction[None])[0]
    lower, upper = np.empty((2, word_count), np.float32)

    def scan_block(rows: slice) -> None:
        compute_product_bounds(
            quantized.codes[rows],
            quantized.scales[rows],
            quantized.errors[rows],
            query,
            lower[rows],
            upper[rows],
        )

    map_parallel(scan_block, split_range(word_count, _SCAN_BLOCK_VALUES // width))
    return lower, upper


class QuantizedIndex:
    """Cosine bounds for a large matrix, built by `build_codes` or once full scans have cost as much."""

    def __init__(self, vectors: Floats, inverse_norms: Floats) -> None:
        self._vectors = vectors
        self._inverse_norms = inverse_norms
        self._is_enabled = vectors.size >= MIN_VALUE_COUNT and vectors.shape[1] >= MIN_DIMENSIONS
        self._quantized: _QuantizedVectors | None = None
        self._build_lock = threading.Lock()
        self._search_count = 0

    def build_codes(self, progress: Progress | None = None) -> None:
        """Build the index, unless the matrix is small, memory is low or another thread is building it."""
        if not self._build_lock.acquire(blocking=False):
            return
        try:
            if self._is_enabled and self._quantized is None:
                if not has_free_memory(self._vectors.size * 1.5):
                    raise MemoryError
                quantized = _quantize_vectors(self._vectors, self._inverse_norms, progress)
                _scan_codes(quantized, np.zeros(self._vectors.shape[1], np.float32))  # Compile the kernel.
                self._quantized = quantized
        except MemoryError:  # Fall back to full scans, which need no extra memory.
            self._is_enabled = False
        finally:
            self._build_lock.release()

    def compute_bounds(self, direction: Floats) -> tuple[Floats, Floats] | None:
        """Return lower and upper bounds of each word's cosine with the unit `direction`; None until built."""
        self._search_count += 1
        if self._search_count > BUILD_COST_SCANS + KERNEL_LOAD_COST_VALUES // self._vectors.size:
            self.build_codes()
        return None if self._quantized is None else _scan_codes(self._quantized, direction)
