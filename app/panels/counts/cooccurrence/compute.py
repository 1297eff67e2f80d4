"""The computations of the co-occurrence panel, for worker threads."""

from dataclasses import dataclass

from wordscope.app.model.library import Asset
from wordscope.app.panels.counts.shared.compute import CountsSource, ReweightedCounts, compute_color_limit
from wordscope.core.analysis.counts.cell_breakdown import CellBreakdown, compute_cell_breakdown
from wordscope.core.analysis.counts.contexts import RowNormBreakdown, decompose_row_norm, find_row_neighbors
from wordscope.core.analysis.counts.submatrix import (
    Submatrix,
    extract_submatrix,
    select_frequent_rows,
    select_related_rows,
)
from wordscope.core.corpus.corpus import Passage
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import split_words
from wordscope.core.embedding.ranking import Match
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_CONTEXT_COUNT = 11
MAX_PASSAGES = 200


@dataclass(frozen=True)
class SubmatrixRequest:
    """Selects `words` if there are any, else `center_word` and its contexts, else the most frequent words."""

    words: str
    center_word: str | None
    word_count: int
    is_clustered: bool


@dataclass(frozen=True, eq=False)
class SubmatrixResult:
    submatrix: Submatrix
    color_limit: float | None
    unit: Message
    options: ReweightingOptions
    partial_vocabulary_size: int | None
    center_word: str  # "" unless the rows are one word and its contexts.
    unknown_words: list[str]


@dataclass(frozen=True, eq=False)
class RowSummary:
    word: str
    has_counts: bool
    neighbors: list[Match]
    norm_breakdown: RowNormBreakdown


@dataclass(frozen=True, eq=False)
class CellPassages:
    cell: tuple[str, ...]
    passages: list[Passage] | None  # None if the corpus of the counts is not open.


def select_submatrix(
    reweighted: ReweightedCounts, request: SubmatrixRequest, progress: Progress
) -> SubmatrixResult:
    counts = reweighted.raw_counts
    words = split_words(request.words, counts.vocabulary)
    rows, unknown_words = counts.vocabulary.resolve_words(words)
    word = request.center_word
    center_word = ""
    if words:
        rows = rows or [counts.vocabulary.get_row(words[0])]  # Raises `UnknownWordError`, with suggestions.
    elif word is None:
        rows = select_frequent_rows(counts, request.word_count, not reweighted.options.drop_function_words)
    elif word in counts.vocabulary and len(rows := select_related_rows(counts, word, _CONTEXT_COUNT)) > 1:
        center_word = counts.words[rows[0]]
    else:
        rows = select_frequent_rows(counts, _CONTEXT_COUNT + 1, include_function_words=False)
        unknown_words = [word] if word and word not in counts.vocabulary else []
    submatrix = extract_submatrix(reweighted.get_counts(progress), rows, request.is_clustered)
    color_limit = compute_color_limit(submatrix.values)
    return SubmatrixResult(
        submatrix,
        color_limit,
        reweighted.unit,
        reweighted.options,
        reweighted.partial_vocabulary_size,
        center_word,
        unknown_words,
    )


def summarize_row(reweighted: ReweightedCounts, word: str, progress: Progress) -> RowSummary:
    counts = reweighted.get_counts(progress)
    if word not in counts.vocabulary:
        return RowSummary(word, False, [], RowNormBreakdown([], 0))
    return RowSummary(word, True, find_row_neighbors(counts, word), decompose_row_norm(counts, word))


def explain_cell(reweighted: ReweightedCounts, word: str, context: str, progress: Progress) -> CellBreakdown:
    counts = reweighted.get_counts(progress)
    return compute_cell_breakdown(reweighted.raw_counts, counts, reweighted.options, word, context, progress)


def find_cell_passages(
    source: CountsSource,
    cell: tuple[str, ...],
    document_unit: str,
    embedding: Embedding | None,
    corpus_asset: Asset | None,
    _: Progress,
) -> CellPassages:
    """Find the passages of `cell`. Stored counts have them if `embedding` was trained on `corpus_asset`."""
    corpus = source.corpus
    if embedding is not None and corpus_asset:
        training_corpus = embedding.info.get("corpus"), embedding.info.get("corpus_words")
        if training_corpus == (corpus_asset.value.name, corpus_asset.value.token_count):
            corpus = corpus_asset.value
    if corpus is None:
        return CellPassages(cell, None)
    word, context = cell
    if documents := source.counts.documents:
        passages = corpus.find_document_passages(
            word, document_unit, documents.get_row(context), MAX_PASSAGES
        )
    else:
        passages = corpus.find_cooccurrence_passages(word, context, source.counts.window, MAX_PASSAGES)
    return CellPassages(cell, passages)
