"""Top-k search by dot product. Scores stay in registers, so no score matrix is written."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from wordscope.core.kernels.jit import inline, kernel
from wordscope.core.kernels.simd import LANES, broadcast_scalar, compare_greater, load_vector, store_vector
from wordscope.core.utils.arrays import Floats, Ints

# A tile of 4 queries by 3 vectors of candidates has 12 accumulators, which fit AVX2's 16 registers.
_TILE_QUERIES = 4
_PANEL_WIDTH = 3 * LANES


@kernel
def pack_panels(vectors: Floats, rows: Ints, scales: Floats) -> Floats:
    """Return `vectors[rows] * scales[rows]` in transposed panels; NaN pads the last, so it never matches."""
    panel_count = -(-len(rows) // _PANEL_WIDTH)
    panels = np.empty((panel_count, vectors.shape[1], _PANEL_WIDTH), np.float32)
    for index in range(panel_count * _PANEL_WIDTH):
        row = rows[min(index, len(rows) - 1)]
        scale = scales[row] if index < len(rows) else np.float32(np.nan)
        for dimension in range(vectors.shape[1]):
            panels[index // _PANEL_WIDTH, dimension, index % _PANEL_WIDTH] = vectors[row, dimension] * scale
    return panels


@inline
def _accumulate_products(sums: Any, value: Any, panel_row: Any) -> Any:
    factor = broadcast_scalar(value)
    return sums[0] + factor * panel_row[0], sums[1] + factor * panel_row[1], sums[2] + factor * panel_row[2]


@inline
def _store_scores(scores: Floats, slot: int, sums: Any, threshold: Any) -> int:
    """Store one query's `sums` in row `slot` of `scores`, and return the bit mask of sums > `threshold`."""
    mask = 0
    for index in range(3):
        store_vector(scores, slot * _PANEL_WIDTH + index * LANES, sums[index])
        mask |= compare_greater(sums[index], broadcast_scalar(threshold)) << (index * LANES)
    return mask


@inline
def _insert_match(best_scores: Floats, best_ids: Ints, query: int, score: Any, candidate_id: Any) -> None:
    rank = best_scores.shape[1] - 1
    if score > best_scores[query, rank]:
        while rank and score > best_scores[query, rank - 1]:
            best_scores[query, rank] = best_scores[query, rank - 1]
            best_ids[query, rank] = best_ids[query, rank - 1]
            rank -= 1
        best_scores[query, rank] = score
        best_ids[query, rank] = candidate_id


@kernel
def search_panels(
    vectors: Floats,
    query_rows: Ints,
    queries: Ints,
    panels: Floats,
    first_id: int,
    best_scores: Floats,
    best_ids: Ints,
) -> None:
    """Merge the candidates in `panels`, numbered from `first_id`, into the descending lists of `queries`.

    Query q is `vectors[query_rows[q]]`, and its list is row q of `best_scores` and `best_ids`.
    """
    dimensions = vectors.shape[1]
    tile = np.empty((_TILE_QUERIES, dimensions), np.float32)
    tile_queries = np.empty(_TILE_QUERIES, np.int64)
    masks = np.empty(_TILE_QUERIES, np.int64)
    scores = np.empty(_TILE_QUERIES * _PANEL_WIDTH, np.float32)
    zero = broadcast_scalar(0)
    last_rank = best_scores.shape[1] - 1
    for start in range(0, len(queries), _TILE_QUERIES):
        for slot in range(_TILE_QUERIES):
            tile_queries[slot] = queries[min(start + slot, len(queries) - 1)]
            row = query_rows[tile_queries[slot]]
            for dimension in range(dimensions):
                tile[slot, dimension] = vectors[row, dimension]
        for panel in range(len(panels)):
            sums_0 = sums_1 = sums_2 = sums_3 = (zero, zero, zero)
            for dimension in range(dimensions):
                offset = (panel * dimensions + dimension) * _PANEL_WIDTH
                panel_row = (
                    load_vector(panels, offset),
                    load_vector(panels, offset + LANES),
                    load_vector(panels, offset + 2 * LANES),
                )
                sums_0 = _accumulate_products(sums_0, tile[0, dimension], panel_row)
                sums_1 = _accumulate_products(sums_1, tile[1, dimension], panel_row)
                sums_2 = _accumulate_products(sums_2, tile[2, dimension], panel_row)
                sums_3 = _accumulate_products(sums_3, tile[3, dimension], panel_row)
            masks[0] = _store_scores(scores, 0, sums_0, best_scores[tile_queries[0], last_rank])
            masks[1] = _store_scores(scores, 1, sums_1, best_scores[tile_queries[1], last_rank])
            masks[2] = _store_scores(scores, 2, sums_2, best_scores[tile_queries[2], last_rank])
            masks[3] = _store_scores(scores, 3, sums_3, best_scores[tile_queries[3], last_rank])
            for slot in range(min(_TILE_QUERIES, len(queries) - start)):
                mask = masks[slot]
                while mask:
                    lane = trailing_zeros(mask)
                    mask &= mask - 1
                    score = scores[slot * _PANEL_WIDTH + lane]
                    candidate_id = first_id + panel * _PANEL_WIDTH + lane
                    _insert_match(best_scores, best_ids, tile_queries[slot], score, candidate_id)
