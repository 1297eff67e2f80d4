"""Array type aliases and common row operations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Array = NDArray[Any]
# A scipy.sparse.csr_array; scipy is imported lazily and has no annotations.
type Sparse = Any


def compute_row_norms(rows: Floats) -> Floats:
    """Return the Euclidean norms of `rows` along the last axis."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", rows, rows)))


def compute_reciprocals(values: Floats) -> Floats:
    """Return `1 / values`, with 0 where `values` is 0."""
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def normalize_rows(rows: Floats) -> Floats:
    """Return `rows` scaled to unit norm along the last axis; zero rows stay zero."""
    return rows * compute_reciprocals(compute_row_norms(rows))[..., None]


def find_top_indices(scores: Array, count: int) -> Ints:
    """Return the indices of the `count` highest `scores` in descending order; ties go to the lower index."""
    count = min(count, len(scores))
    if count <= 0:
        return np.zeros(0, np.int64)
    # The count-th highest score of a prefix is a lower bound of the threshold, which avoids a full partition.
    prefix = scores[: max(32 * count, len(scores) // 32)]
    candidates = np.flatnonzero(scores >= np.partition(prefix, -count)[-count])
    if len(candidates) > 4 * count:
        candidate_scores = scores[candidates]
        candidates = candidates[candidate_scores >= np.partition(candidate_scores, -count)[-count]]
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def compute_offsets(sizes: Array) -> NDArray[np.int64]:
    """Return the start offset of each segment of `sizes`, followed by the total size."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def compute_canonical_signs(directions: Floats) -> Floats:
    """Return the sign of the largest-magnitude entry of each row, which fixes an SVD's sign ambiguity."""
    largest = np.take_along_axis(directions, np.abs(directions).argmax(axis=1)[:, None], axis=1)[:, 0]
    return np.where(largest < 0, -1, 1).astype(directions.dtype)
