"""Counting and reweighting, for worker threads."""

import threading
import weakref
from dataclasses import dataclass

import numpy as np

from wordscope.app.model.library import Asset
from wordscope.core.analysis.counts.contexts import get_partial_vocabulary_size, reweight_counts
from wordscope.core.corpus.corpus import Corpus
from wordscope.core.counts.counting import DEFAULT_VOCABULARY_SIZE, count, count_by_document
from wordscope.core.counts.matrix import Counts
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats

_MAX_UNCLIPPED_CELLS = 10_000


@dataclass(frozen=True, eq=False)
class CountsSource:
    counts: Counts
    corpus: Corpus | None = None  # None for the counts that are stored with the vectors.


class ReweightedCounts:
    """`raw_counts` under `options`, computed by the first job that needs them and never cached."""

    def __init__(self, raw_counts: Counts, options: ReweightingOptions) -> None:
        self.raw_counts = raw_counts
        self.options = options
        self.cache_key = weakref.ref(raw_counts), options
        self._counts: Counts | None = None
        self._lock = threading.Lock()

    def get_counts(self, progress: Progress) -> Counts:
        with self._lock:
            self._counts = self._counts or reweight_counts(self.raw_counts, self.options, progress)
            return self._counts

    @property
    def partial_vocabulary_size(self) -> int | None:
        """The number of words that PPMI or correlation is relative to, if that is not the whole text."""
        if self.options.ppmi or self.options.correlation:
            return get_partial_vocabulary_size(self.raw_counts, self.options)
        return None

    @property
    def unit(self) -> Message:
        """The unit of the cells after the last transform."""
        if self.options.ppmi:
            return Message("PPMI")
        if self.options.correlation:
            return Message("√correlation")
        return Message("log count") if self.options.log else Message("count")


def load_corpus(asset: Asset, _: Progress) -> Corpus:
    corpus: Corpus = asset.value
    return corpus


def load_stored_counts(counts: Counts, _: Progress) -> CountsSource:
    counts.matrix  # noqa: B018  Decompress it on the worker.
    return CountsSource(counts)


def find_rare_rows(corpus: Corpus, words: list[str]) -> tuple[int, ...]:
    """Return the rows of those `words` that `count_corpus` would otherwise omit."""
    rows = corpus.vocabulary.resolve_words(words)[0]
    return tuple(sorted(row for row in rows if row >= DEFAULT_VOCABULARY_SIZE))


def count_corpus(
    corpus: Corpus,
    rare_rows: tuple[int, ...],
    window: int,
    weighting: str,
    document_unit: str,
    progress: Progress,
) -> CountsSource:
    """Count the most frequent words and `rare_rows`: by document if there is a `document_unit`."""
    if document_unit:
        vocabulary_size = max(rare_rows, default=DEFAULT_VOCABULARY_SIZE - 1) + 1
        counts = count_by_document(corpus, vocabulary_size, document=document_unit, progress=progress)
    else:
        words = corpus.vocabulary.words[:DEFAULT_VOCABULARY_SIZE] + corpus.vocabulary.get_words(rare_rows)
        counts = count(corpus, words, window=window, weighting=weighting, progress=progress)
    return CountsSource(counts, corpus)


def compute_color_limit(values: Floats) -> float | None:
    """Return the 99th percentile of a large matrix's positive `values`, or None for a small matrix."""
    positive_values = values[values > 0]
    if values.size > _MAX_UNCLIPPED_CELLS and len(positive_values):
        return float(np.quantile(positive_values, 0.99))
    return None
