"""Exact ranking of a whole vocabulary against a query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.utils.arrays import Floats, Ints, find_top_indices
from wordscope.core.utils.parallel import map_parallel, split_range

_GATHER_BLOCK_VALUES = 400_000


@dataclass(frozen=True)
class Match:
    """One word of a ranking.

    Attributes:
        word: The word, in the model's spelling.
        score: Its cosine, 3CosMul score or Euclidean distance.
        rank: Its 1-based rank among the words that are not excluded.
        left_out: Whether it is an excluded input word, in which case `rank` is the rank it would have.
    """

    word: str
    score: float
    rank: int
    left_out: bool = False


def compute_cosines(
    embedding: Embedding,
    direction: Floats,
    top: int,
    excluded_rows: Sequence[int] = (),
    tracked_rows: Sequence[int] = (),
) -> Floats:
    """Return each word's cosine with the unit `direction`, as input to `rank_words` with the same arguments.

    With a quantized index, a word that is provably outside the `top` words, and provably above or below
    each of `tracked_rows`, gets a lower bound instead of its cosine.
    """

    def compute_exact_cosines(rows: Ints | slice) -> Floats:
        scores = embedding.vectors[rows] @ direction
        scores *= embedding.inverse_norms[rows]
        return np.asarray(scores)

    if (bounds := embedding.quantized_index.compute_bounds(direction)) is None:
        return compute_exact_cosines(slice(None))
    lower, upper = bounds
    tracked = np.asarray(tracked_rows, np.int64)
    lower[list(excluded_rows)] = lower[embedding.zero_rows] = -np.inf
    is_candidate = upper >= lower[find_top_indices(lower, top)[-1]]
    for score in compute_exact_cosines(tracked):
        is_candidate |= (lower <= score) & (upper >= score)
    is_candidate[tracked] = True
    rows = np.flatnonzero(is_candidate)
    if len(rows) > len(embedding) // 3:  # Gathering this many rows is slower than a full scan.
        return compute_exact_cosines(slice(None))
    blocks = [rows[block] for block in split_range(len(rows), _GATHER_BLOCK_VALUES // embedding.dimensions)]
    lower[rows] = np.concatenate(map_parallel(compute_exact_cosines, blocks))
    return lower


def rank_words(
    embedding: Embedding,
    scores: Floats,
    top: int,
    excluded_rows: Sequence[int] = (),
    tracked_rows: Sequence[int] = (),
) -> tuple[list[Match], list[Match]]:
    """Return the `top` words by `scores`, which is overwritten, and a match for each of `tracked_rows`."""
    tracked_scores = scores[list(tracked_rows)]
    scores[list(excluded_rows)] = scores[embedding.zero_rows] = -np.inf
    top_rows = [row for row in find_top_indices(scores, top).tolist() if scores[row] > -np.inf]
    matches = [Match(embedding.words[row], float(scores[row]), rank) for rank, row in enumerate(top_rows, 1)]
    tracked_matches = [
        Match(
            embedding.words[row],
            float(score),
            1 + int(np.count_nonzero(scores > score)),
            row in excluded_rows,
        )
        for row, score in zip(tracked_rows, tracked_scores, strict=True)
    ]
    return matches, tracked_matches
