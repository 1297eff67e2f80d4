"""Offset vectors of word pairs, interpolation along an offset, and norms by frequency rank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from wordscope.core.analysis.projection.linear import Axes, fit_axes
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import Term
from wordscope.core.embedding.queries import Answer, Query
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, compute_row_norms, find_top_indices, normalize_rows

MAX_PAIRS = 500
_SEARCH_VOCABULARY_SIZE = 30_000
_CANDIDATE_COUNT = 1500


@dataclass(frozen=True, eq=False)
class PairOffsets:
    pairs: list[tuple[str, str]]  # In the vocabulary's spelling.
    unknown_words: list[str]  # Pairs that contain one are omitted.
    unit_vectors: Floats  # Shape (pairs, 2, dimensions).
    mean_offset: Floats  # Offsets are differences of unit vectors.
    cosines: Floats  # Shape (pairs, pairs); 0 for a zero offset.
    cosines_to_mean: Floats
    start_points: Floats  # Shape (pairs, 2), in a plane whose x axis is `mean_offset`.
    end_points: Floats


@dataclass(frozen=True)
class SimilarPair:
    a: str
    b: str
    cosine: float  # Between b - a and the mean offset.


@dataclass(frozen=True)
class NormsByRank:
    ranks: Ints  # One-based, sampled uniformly on a log scale.
    norms: Floats
    trend_ranks: Floats
    trend_norms: Floats  # Binned medians over the whole vocabulary.


def compute_pair_offsets(embedding: Embedding, pairs: Sequence[tuple[str, str]]) -> PairOffsets:
    """Compare the offsets of the in-vocabulary `pairs`; raise `UnknownWordError` if there are none."""
    if not 1 <= len(pairs) <= MAX_PAIRS:
        raise InputError(
            "Give 1 to {maximum} pairs, such as france:paris, japan:tokyo; got {count:,}.",
            maximum=MAX_PAIRS,
            count=len(pairs),
        )
    vocabulary = embedding.vocabulary
    _, unknown_words = vocabulary.resolve_labels(word for pair in pairs for word in pair)
    # With no known pair, `get_label` raises for the first one and suggests spellings.
    known_pairs = [pair for pair in pairs if set(pair).isdisjoint(unknown_words)] or [pairs[0]]
    label_pairs = list(
        dict.fromkeys((vocabulary.get_label(a), vocabulary.get_label(b)) for a, b in known_pairs)
    )
    unit_vectors = np.array([embedding.compute_word_directions(pair) for pair in label_pairs])
    offsets = unit_vectors[:, 1] - unit_vectors[:, 0]
    mean_offset = offsets.mean(axis=0)
    mean_direction = normalize_rows(mean_offset)
    directions = normalize_rows(offsets)
    axes = _fit_offset_axes(unit_vectors.reshape(-1, embedding.dimensions), mean_direction)
    points = axes.project_vectors(unit_vectors)
    return PairOffsets(
        label_pairs,
        unknown_words,
        unit_vectors,
        mean_offset,
        cosines=directions @ directions.T,
        cosines_to_mean=directions @ mean_direction,
        start_points=points[:, 0],
        end_points=points[:, 1],
    )


def _fit_offset_axes(vectors: Floats, x_direction: Floats) -> Axes:
    if not x_direction.any():
        return fit_axes(vectors).select_plane(0, 1)
    y_direction = fit_axes(vectors - np.outer(vectors @ x_direction, x_direction)).directions[0]
    return Axes(np.array([x_direction, y_direction]), vectors.mean(axis=0), np.zeros(2))


def find_similar_pairs(
    embedding: Embedding, offsets: PairOffsets, top: int = 10, progress: Progress | None = None
) -> list[SimilarPair]:
    """Return other frequent pairs (a, b) that are mutual nearest neighbors under the mean offset."""
    if compute_row_norms(offsets.mean_offset) < 1e-6:
        raise InputError("These pairs have no mean offset, so no other pair can share it.")
    progress = progress or Progress()
    pair_rows = embedding.vocabulary.resolve_words(word for pair in offsets.pairs for word in pair)[0]
    rows = np.setdiff1d(np.flatnonzero(embedding.norms[:_SEARCH_VOCABULARY_SIZE]), pair_rows)
    if len(rows) < 2:
        return []
    vectors = embedding.get_unit_vectors(rows)
    centroids = offsets.unit_vectors.mean(axis=0)
    starts, ends = (find_top_indices(vectors @ centroid, _CANDIDATE_COUNT) for centroid in centroids)
    stage = Message("Finding pairs")
    progress.report_step(stage, 0.3)
    similarities = vectors[starts] @ vectors[ends].T
    similarities[starts[:, None] == ends] = -np.inf
    projections = vectors @ offsets.mean_offset
    progress.report_step(stage, 0.8)
    forward_matches = (similarities + projections[ends]).argmax(axis=1)
    backward_matches = (similarities - projections[starts, None]).argmax(axis=0)
    is_mutual = backward_matches[forward_matches] == np.arange(len(starts))
    a, b = starts[is_mutual], ends[forward_matches[is_mutual]]
    cosines = normalize_rows(vectors[b] - vectors[a]) @ normalize_rows(offsets.mean_offset)
    return [
        SimilarPair(embedding.words[rows[a[index]]], embedding.words[rows[b[index]]], float(cosines[index]))
        for index in find_top_indices(cosines, top)
        if cosines[index] > 0
    ]


def rank_at_offset_fraction(
    query: Query, fraction: float, top: int = 10, keep_inputs: bool = False, expected: str | None = None
) -> Answer:
    """Return the ranking at `c + fraction * offset`, where `c` is the last term of `query`."""
    if not np.isfinite(fraction):
        raise InputError("fraction must be finite, got {fraction}.", fraction=fraction)
    terms = [*(Term(term.word, term.weight * fraction) for term in query.terms[:-1]), query.terms[-1]]
    scaled_query = Query.from_terms(query.embedding, terms, query.method, query.raw)
    return replace(scaled_query, typed_words=query.typed_words).compute_answer(top, keep_inputs, expected)


def compute_norms_by_rank(embedding: Embedding, sample_size: int = 3000) -> NormsByRank:
    """Return up to `sample_size` norms against frequency rank, which is taken to be the row order."""
    word_count = len(embedding)
    sampled_ranks = np.unique(np.geomspace(1, word_count, sample_size).round().astype(np.int64))
    ranks = np.arange(1, word_count + 1) if word_count <= sample_size else sampled_ranks
    edges = np.unique(np.geomspace(1, word_count + 1, 30).round().astype(np.int64))
    medians = np.array([np.median(embedding.norms[start:stop]) for start, stop in pairwise(edges - 1)])
    return NormsByRank(ranks, embedding.norms[ranks - 1], np.sqrt(edges[:-1] * (edges[1:] - 1)), medians)
