"""Nearest neighbors and most associated contexts of one row of a count matrix."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from wordscope.core.counts.counting import DEFAULT_VOCABULARY_SIZE, compute_window_weights
from wordscope.core.counts.marginals import Marginals, smooth_context_counts
from wordscope.core.counts.matrix import Counts, build_csr_matrix
from wordscope.core.counts.reweighting import (
    ReweightingOptions,
    compute_marginals,
    is_function_word,
    reweight_matrix,
)
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.ranking import Match
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, compute_reciprocals, find_top_indices, normalize_rows
from wordscope.core.utils.parallel import split_by_offsets

type ContextSource = Literal["counts", "context vectors"]

_HALF_DISCOUNT_COUNT = 5  # The raw count at which PPMI is discounted by half.
_SEARCH_VOCABULARY_SIZE = 20_000


_marginals_cache: WeakKeyDictionary[Counts, Marginals] = WeakKeyDictionary()
_inverse_norms_cache: WeakKeyDictionary[Counts, Floats] = WeakKeyDictionary()


@dataclass(frozen=True)
class ScoredContext:
    word: str
    score: float
    count: float | None = None  # None if the score is estimated from vectors.


@dataclass(frozen=True)
class ContextRanking:
    contexts: list[ScoredContext]
    source: ContextSource


@dataclass(frozen=True)
class RowNormBreakdown:
    """Scores and `function_word_fraction` are fractions of the row's squared norm."""

    top_contexts: list[ScoredContext]
    function_word_fraction: float


def _get_inverse_row_norms(counts: Counts) -> Floats:
    if counts not in _inverse_norms_cache:
        squared_norms = np.zeros(len(counts.words))
        for rows in split_by_offsets(counts.matrix.indptr, 1 << 20):
            block = counts.matrix[rows].astype(float)
            squares = build_csr_matrix(block.indptr, block.indices, block.data**2, block.shape[1])
            squared_norms[rows] = squares @ np.ones(block.shape[1])
        _inverse_norms_cache[counts] = compute_reciprocals(np.sqrt(squared_norms))
    return _inverse_norms_cache[counts]


def get_marginals(counts: Counts) -> Marginals:
    """Return the whole text's marginals or, if `counts` lacks them, the sums over its most frequent words.

    That set of words is fixed, so counting an additional rare word changes no other word's sums.
    """
    if counts.marginals:
        return counts.marginals
    if counts not in _marginals_cache:
        _marginals_cache[counts] = compute_marginals(
            counts.matrix, Progress(), DEFAULT_VOCABULARY_SIZE, limit_columns=counts.documents is None
        )
    return _marginals_cache[counts]


def get_partial_vocabulary_size(counts: Counts, options: ReweightingOptions) -> int | None:
    """Return the number of words that the marginals of `options` cover, or None if it is the whole text."""
    size = min(len(counts.words), DEFAULT_VOCABULARY_SIZE)
    if counts.marginals is None:
        return size
    is_nonlinear = options.cap or options.log or (options.correlation and options.ppmi)
    omitted_total = counts.marginals.total - counts.marginals.row_sums[:size].sum()
    return size if is_nonlinear and omitted_total > 1e-3 else None


def get_dense_row(counts: Counts, row: int) -> Floats:
    """Return `row` of `counts` as a float64 array of shape (contexts,)."""
    return np.asarray(counts.matrix[row : row + 1].toarray()[0], float)


def estimate_raw_counts(counts: Counts, values: Floats) -> Floats:
    """Return the distance-weighted `values` divided by the mean window weight of `counts`."""
    if not counts.window:
        return values
    return np.asarray(values / compute_window_weights(counts.window, counts.weighting).mean())


def compute_discounted_ppmi(counts: Counts, row: int) -> Floats:
    """Return the PPMI of `row` of `counts`, discounted where the count is small."""
    row_values = get_dense_row(counts, row)
    marginals = get_marginals(counts)
    expected_values = marginals.row_sums[row] * marginals.compute_context_probabilities()
    ppmi = np.log(np.maximum(row_values * compute_reciprocals(expected_values), 1))
    raw_counts = estimate_raw_counts(counts, row_values)
    return np.asarray(ppmi * raw_counts / (raw_counts + _HALF_DISCOUNT_COUNT))


def _subtract_function_words(counts: Counts, marginals: Marginals) -> Marginals:
    """Return `marginals` without the function words: the rows of document counts, else the columns."""
    is_dropped = np.fromiter(map(is_function_word, counts.words), bool)
    is_dropped[DEFAULT_VOCABULARY_SIZE:] = False  # Counting a rare function word must change no other cell.
    dropped_sums = np.asarray(counts.matrix[np.flatnonzero(is_dropped)].astype(float).sum(axis=0))
    if counts.documents is not None:
        column_sums = marginals.column_sums - dropped_sums
        return Marginals.from_sums(marginals.row_sums * ~is_dropped, column_sums, column_sums)
    # The matrix is symmetric, so the dropped rows have the sums of the dropped columns.
    return Marginals(
        (marginals.row_sums - dropped_sums).clip(0),
        marginals.column_sums * ~is_dropped,
        marginals.total - float(marginals.column_sums[is_dropped].sum()),
        marginals.smoothed_total - float(smooth_context_counts(marginals.column_sums[is_dropped]).sum()),
    )


def _apply_step(counts: Counts, step: ReweightingOptions, progress: Progress | None) -> Counts:
    """Return `counts` after `step`, which is correlation, PPMI or a combination of the other options."""
    if step == ReweightingOptions():
        return counts
    matrix = reweight_matrix(
        counts.matrix,
        step,
        counts.words,
        progress,
        words_on_rows=counts.documents is not None,
        marginals=get_marginals(counts) if step.correlation or step.ppmi else None,
    )
    marginals = None
    if counts.marginals and step == ReweightingOptions(drop_function_words=True):
        marginals = _subtract_function_words(counts, counts.marginals)
    return replace(counts, _load_matrix=lambda: matrix, marginals=marginals)


def reweight_counts(counts: Counts, options: ReweightingOptions, progress: Progress | None = None) -> Counts:
    """Return `counts` with `options` applied. The result may be asymmetric, so it must not be saved."""
    counts = _apply_step(counts, replace(options, correlation=False, ppmi=False), progress)
    counts = _apply_step(counts, ReweightingOptions(correlation=options.correlation), progress)
    return _apply_step(counts, ReweightingOptions(ppmi=options.ppmi), progress)


def find_row_neighbors(counts: Counts, word: str, top: int = 10) -> list[Match]:
    """Return up to `top` words whose rows have the highest positive cosine with the row of `word`."""
    row = counts.vocabulary.get_row(word)
    inverse_norms = _get_inverse_row_norms(counts)
    direction = (get_dense_row(counts, row) * inverse_norms[row]).astype(np.float32)
    cosines = (counts.matrix @ direction) * inverse_norms
    cosines[row] = 0
    return [
        Match(counts.words[other_row], float(cosines[other_row]), rank)
        for rank, other_row in enumerate(find_top_indices(cosines, top), 1)
        if cosines[other_row] > 0
    ]


def _select_top_contexts(counts: Counts, scores: Floats, row_values: Floats, top: int) -> list[ScoredContext]:
    return [
        ScoredContext(counts.contexts[column], float(scores[column]), float(row_values[column]))
        for column in find_top_indices(scores, top)
        if scores[column] > 0
    ]


def decompose_row_norm(counts: Counts, word: str, top: int = 10) -> RowNormBreakdown:
    """Return the `top` contexts that contribute most to the squared norm of the row of `word`."""
    row_values = get_dense_row(counts, counts.vocabulary.get_row(word))
    fractions = normalize_rows(row_values) ** 2
    columns = np.flatnonzero(row_values)
    function_word_mask = np.fromiter(map(is_function_word, counts.contexts.get_words(columns)), bool)
    top_contexts = _select_top_contexts(counts, fractions, row_values, top)
    return RowNormBreakdown(top_contexts, float(fractions[columns[function_word_mask]].sum()))


def rank_contexts_by_ppmi(counts: Counts, word: str, top: int = 10) -> ContextRanking:
    """Return the `top` contexts of `word` by discounted PPMI. `counts` must not be reweighted."""
    row = counts.vocabulary.get_row(word)
    row_values = get_dense_row(counts, row)
    scores = compute_discounted_ppmi(counts, row)
    if counts.documents is None:
        scores[row] = 0
    return ContextRanking(_select_top_contexts(counts, scores, row_values, top), "counts")


def find_context_source(embedding: Embedding, word: str) -> ContextSource | None:
    """Return what can rank the contexts of `word`, or None if `embedding` has nothing that can."""
    if (row := embedding.vocabulary.find_row(word)) is None:
        return None
    if embedding.counts is not None and embedding.words[row] in embedding.counts.vocabulary.index:
        return "counts"
    return None if embedding.context is None else "context vectors"


def find_top_contexts(embedding: Embedding, word: str, top: int = 10) -> ContextRanking | None:
    """Return the `top` contexts of `word` by PPMI, else by dot product with context vectors, else None."""
    row = embedding.vocabulary.get_row(word)
    if embedding.counts is not None and find_context_source(embedding, word) == "counts":
        return rank_contexts_by_ppmi(embedding.counts, embedding.words[row], top)
    if embedding.context is None:
        return None
    center_vector = 2 * embedding.vectors[row] - embedding.context[row]
    scores = embedding.context[:_SEARCH_VOCABULARY_SIZE] @ center_vector
    contexts = [
        ScoredContext(embedding.words[other_row], float(scores[other_row]))
        for other_row in find_top_indices(scores, top + 1)
        if other_row != row and embedding.vectors[row].any() and embedding.vectors[other_row].any()
    ]
    return ContextRanking(contexts[:top], "context vectors")
