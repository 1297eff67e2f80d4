"""Subsets of a vocabulary and their two-dimensional maps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from wordscope.core.analysis.projection.cluster_names import has_sentence_labels
from wordscope.core.analysis.projection.clusters import Clusters, cluster_words
from wordscope.core.analysis.projection.layout_cache import load_umap
from wordscope.core.analysis.projection.linear import (
    Axes,
    create_expression_axes,
    fit_word_axes,
    project_rows,
)
from wordscope.core.analysis.projection.regions import find_regions
from wordscope.core.analysis.projection.tsne import compute_tsne
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, find_top_indices
from wordscope.core.utils.parallel import serial_blas

_MAX_EXTREME_WORDS = 12
_MIN_REGION_WORDS = 100
_DEFAULT_REGION_COUNT = 16
_DEFAULT_CLUSTER_COUNT = 8


@dataclass(frozen=True, eq=False)
class WordSubset:
    embedding: Embedding
    rows: Ints | None  # Ascending, so frequent words come first. None is the whole vocabulary.
    words: Sequence[str]
    unknown_words: list[str]
    _axes_cache: list[Axes] = field(default_factory=list)

    @classmethod
    def from_words(cls, embedding: Embedding, words: Iterable[str] | int | None = None) -> WordSubset:
        """Select the known `words`; an integer selects that many frequent words, and None selects all."""
        if words is None or (isinstance(words, int) and words >= len(embedding)):
            return cls(embedding, None, embedding.words, [])
        vocabulary = embedding.vocabulary
        rows, unknown_words = (
            (range(words), []) if isinstance(words, int) else vocabulary.resolve_words(words)
        )
        if unknown_words and not rows:
            vocabulary.get_row(unknown_words[0])  # Raises UnknownWordError with suggested spellings.
        if not rows:
            raise InputError("Give at least one word to project.")
        sorted_rows = np.sort(np.asarray(rows, np.int64))
        return cls(embedding, sorted_rows, vocabulary.get_words(sorted_rows.tolist()), unknown_words)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def all_rows(self) -> Ints:
        return np.arange(len(self), dtype=np.int32) if self.rows is None else self.rows

    def find_indices(self, rows: Ints) -> Ints:
        """Return the index in this subset of each of the embedding's `rows`, or -1."""
        if self.rows is None:
            return rows
        indices = np.full(len(self.embedding), -1, np.int32)
        indices[self.rows] = np.arange(len(self))
        return indices[rows]

    def find_word_indices(self, words: Iterable[str]) -> Ints:
        """Return the indices of those `words` that are in this subset."""
        indices = self.find_indices(np.array(self.embedding.vocabulary.resolve_words(words)[0], np.int64))
        return indices[indices >= 0]

    @cached_property
    def has_sentence_labels(self) -> bool:
        return has_sentence_labels(self.embedding)

    def get_axes(self, progress: Progress | None = None) -> Axes:
        """Return the principal axes, which are fitted on the first call."""
        if not self._axes_cache:
            self._axes_cache.append(fit_word_axes(self.embedding, self.rows, progress))
        return self._axes_cache[0]

    def compute_cosines(self, word: str) -> Floats:
        """Return the cosine of every word in this subset with `word`."""
        direction = self.embedding.get_unit_vectors([self.embedding.vocabulary.get_row(word)])
        axes = Axes(direction, np.zeros(self.embedding.dimensions, np.float32), np.zeros(1))
        return project_rows(self.embedding, axes, self.rows)[:, 0]


@dataclass(frozen=True, eq=False)
class WordMap:
    subset: WordSubset
    points: Floats
    axes: Axes | None  # None for a non-linear projection.
    extreme_words: list[list[str]]  # The extremes of positive x, negative x, positive y and negative y.

    def locate_words(self, words: Sequence[str]) -> list[Floats | None]:
        """Return the coordinates of `words`; a non-linear map gives None for words outside `subset`."""
        embedding = self.subset.embedding
        rows = np.array([embedding.vocabulary.get_row(word) for word in words], np.int64)
        if self.axes:
            return list(self.axes.project_vectors(embedding.get_unit_vectors(rows)))
        return [self.points[index] if index >= 0 else None for index in self.subset.find_indices(rows)]


def _create_linear_map(subset: WordSubset, axes: Axes) -> WordMap:
    points = project_rows(subset.embedding, axes, subset.rows)
    extreme_words = []
    for scores in (sign * points[:, axis] for axis in (0, 1) for sign in (1, -1)):
        indices = find_top_indices(scores, _MAX_EXTREME_WORDS)
        extreme_words.append([subset.words[index] for index in indices[scores[indices] > 0]])
    return WordMap(subset, points, axes, extreme_words)


def create_svd_map(
    subset: WordSubset, x_index: int = 0, y_index: int = 1, progress: Progress | None = None
) -> WordMap:
    """Project `subset` onto its singular directions with zero-based indices `x_index` and `y_index`."""
    return _create_linear_map(subset, subset.get_axes(progress).select_plane(x_index, y_index))


def create_expression_map(subset: WordSubset, x_expression: str, y_expression: str) -> WordMap:
    """Project `subset` onto the directions of two expressions such as "she - he"."""
    return _create_linear_map(subset, create_expression_axes(subset.embedding, x_expression, y_expression))


def create_umap_map(subset: WordSubset, progress: Progress, bundled_directory: Path | None = None) -> WordMap:
    """Project `subset` by UMAP, or read its layout from `bundled_directory` or the cache."""
    return WordMap(subset, load_umap(subset.embedding, subset.rows, progress, bundled_directory), None, [])


def find_map_clusters(
    subset: WordSubset, word_map: WordMap | None, cluster_count: int | None, progress: Progress
) -> Clusters:
    """Return the regions of a large non-linear `word_map`, and otherwise k-means clusters of the vectors.

    A `cluster_count` of None depends on the size of `subset`.
    """
    if word_map and word_map.axes is None and len(subset) >= _MIN_REGION_WORDS:
        cluster_count = cluster_count or min(_DEFAULT_REGION_COUNT, round((len(subset) / 12) ** 0.5))
        with serial_blas:  # The products are many and small.
            return find_regions(subset.embedding, subset.all_rows, word_map.points, cluster_count, progress)
    cluster_count = cluster_count or min(_DEFAULT_CLUSTER_COUNT, round((len(subset) / 2) ** 0.5))
    return cluster_words(subset.embedding, subset.rows, cluster_count, progress)


def create_tsne_map(subset: WordSubset, progress: Progress) -> WordMap:
    """Project `subset` by t-SNE."""
    return WordMap(subset, compute_tsne(subset.embedding, subset.rows, progress), None, [])
