"""Cluster features: what a tagger learns about a word also applies to unseen words with similar vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wordscope.core.analysis.projection.kmeans import fit_centroids
from wordscope.core.progress import Progress
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats, Ints, compute_offsets, find_top_indices, normalize_rows

_CLUSTER_COUNTS = (64, 400)  # One clustering for each level.
_MIN_MEAN_CLUSTER_SIZE = 8
_MAX_SAMPLE_SIZE = 30_000
_KMEANS_ITERATIONS = 6
_NAME_WORD_COUNT = 3
_BLOCK_SIZE = 2000


@dataclass(frozen=True, eq=False)
class WordClusters:
    """Level i consists of the clusters with `centroids[offsets[i]:offsets[i + 1]]`.

    Fine-tuning changes the vectors of the training words, so their sorted lexicon `rows` and their
    `labels` (rows, levels) are stored. Any other word belongs to the nearest centroid of each level.
    """

    centroids: Floats
    offsets: Ints
    rows: Ints
    labels: Ints

    @classmethod
    def from_vectors(cls, vectors: Floats, rows: Ints, progress: Progress) -> WordClusters | None:
        """Cluster `vectors[rows]` by spherical k-means, or return None if `rows` has too few words."""
        sample_rows = np.random.default_rng(0).permutation(rows)[:_MAX_SAMPLE_SIZE]
        sample = normalize_rows(vectors[sample_rows].astype(np.float32))
        counts = [count for count in _CLUSTER_COUNTS if count * _MIN_MEAN_CLUSTER_SIZE <= len(rows)]
        if not counts:
            return None
        levels = [fit_centroids(sample, sample[:count], _KMEANS_ITERATIONS, progress) for count in counts]
        centroids = np.concatenate(levels)
        offsets = compute_offsets(np.array([len(level) for level in levels]))
        return cls(centroids, offsets, rows, _assign_labels(vectors[rows], centroids, offsets))

    @property
    def level_count(self) -> int:
        return len(self.offsets) - 1

    def find_labels(self, vectors: Floats, rows: Ints) -> Ints:
        """Return the indices into `centroids` of the lexicon's `vectors[rows]`, of shape (rows, levels)."""
        indices = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        labels: Ints = self.labels[indices]
        is_unseen = self.rows[indices] != rows
        labels[is_unseen] = _assign_labels(vectors[rows[is_unseen]], self.centroids, self.offsets)
        return labels

    def list_names(self, vectors: Floats, words: Sequence[str]) -> list[list[str]]:
        """Return the training words nearest to each centroid, given the lexicon's `vectors` and `words`."""
        names = []
        for level, (start, stop) in enumerate(pairwise(self.offsets.tolist())):
            for label in range(start, stop):
                rows = self.rows[self.labels[:, level] == label]
                similarities = normalize_rows(vectors[rows].astype(np.float32)) @ self.centroids[label]
                names.append([words[row] for row in rows[find_top_indices(similarities, _NAME_WORD_COUNT)]])
        return names


def _assign_labels(vectors: Floats, centroids: Floats, offsets: Ints) -> Ints:
    labels = np.empty((len(vectors), len(offsets) - 1), np.int32)
    for block in parallel.split_range(len(vectors), _BLOCK_SIZE):
        # Double precision keeps a word's label independent of the other words in `block`.
        similarities = vectors[block].astype(np.float64) @ centroids.T
        for level, (start, stop) in enumerate(pairwise(offsets.tolist())):
            labels[block, level] = start + similarities[:, start:stop].argmax(axis=1)
    return labels
