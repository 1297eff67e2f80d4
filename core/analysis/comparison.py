"""Comparison of two embeddings, which may differ in vocabulary and dimensionality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.linear import Projection, fit_axes, fit_rotation
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.queries import neighbors
from wordscope.core.embedding.ranking import Match
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, find_top_indices, normalize_rows
from wordscope.core.utils.parallel import split_range

MAX_ANCHORS = 10_000


@dataclass(frozen=True)
class _AlignedEmbedding:
    """An embedding and the transform from its unit vectors to the common space."""

    embedding: Embedding
    center: Floats
    rotation: Floats

    def transform_words(self, words: list[str]) -> Floats:
        return normalize_rows(self.embedding.compute_word_directions(words) - self.center) @ self.rotation


@dataclass(frozen=True, eq=False)
class JointProjection:
    first: Projection  # Of the words in the first vocabulary.
    second: Projection
    links: list[tuple[int, int]]  # Indices into `first` and `second` of the words in both.
    unknown_words: list[str]  # In neither vocabulary.


@dataclass(frozen=True)
class NeighborOverlap:
    first: list[Match]  # Empty if the first embedding lacks the word.
    second: list[Match]
    shared: list[str]
    shared_fraction: float  # Relative to the longer list.


@dataclass(frozen=True, eq=False)
class Alignment:
    _first: _AlignedEmbedding
    _second: _AlignedEmbedding
    shared_word_count: int  # Words with the same spelling and a non-zero vector in both embeddings.
    anchors: list[str]  # The most frequent shared words, to which the rotation was fitted.
    distances: Floats  # Cosine distance between each anchor's two aligned vectors.
    warning: Message | None

    @property
    def agreement(self) -> float:
        """The mean cosine between each anchor's two aligned vectors."""
        return 1 - float(self.distances.mean())

    def moved_most(self, top: int = 20) -> list[Match]:
        """Rank the anchors by the distance between their two aligned vectors.

        Args:
            top: The maximum number of words.

        Returns:
            Matches by descending cosine distance. Rarer words than the anchors are too noisy to rank.
        """
        return [
            Match(self.anchors[index], float(self.distances[index]), rank)
            for rank, index in enumerate(find_top_indices(self.distances, top), 1)
        ]

    def project(self, words: Sequence[str]) -> JointProjection:
        """Project the aligned vectors of both embeddings onto one plane.

        Args:
            words: The words to project; each embedding contributes those in its vocabulary.

        Returns:
            A projection for each embedding, with points of shape (known words, 2).

        Raises:
            InputError: Neither embedding contains any of `words`.
        """
        first, second = self._first.embedding.vocabulary, self._second.embedding.vocabulary
        first_words, first_unknown = first.resolve_labels(words)
        second_words, second_unknown = second.resolve_labels(words)
        if not first_words and not second_words:
            raise InputError("Give at least one word that is in the vocabulary of either model.")
        first_vectors = self._first.transform_words(first_words)
        second_vectors = self._second.transform_words(second_words)
        axes = fit_axes(np.concatenate([first_vectors, second_vectors])).select_plane(0, 1)
        links = dict.fromkeys(
            (first_words.index(first.get_label(word)), second_words.index(second.get_label(word)))
            for word in words
            if word not in first_unknown and word not in second_unknown
        )
        variance = axes.variance_ratio
        return JointProjection(
            Projection(first_words, axes.project_vectors(first_vectors), variance),
            Projection(second_words, axes.project_vectors(second_vectors), variance),
            list(links),
            [word for word in first_unknown if word in second_unknown],
        )


def _find_shared_rows(first: Embedding, second: Embedding, progress: Progress) -> Ints:
    """Return the rows of the shared words, shape (words, 2), sorted by the larger row."""
    second_index = second.vocabulary.index
    second_rows = np.empty(len(first), np.int64)
    for block in split_range(len(first), 20_000):
        progress.report_step(Message("Matching words"), block.start / len(first))
        second_rows[block] = [second_index.get(word, -1) for word in first.words[block]]
    first_rows = np.flatnonzero((second_rows >= 0) & (first.norms > 0) & (second.norms[second_rows] > 0))
    row_pairs = np.column_stack([first_rows, second_rows[first_rows]])
    return row_pairs[np.argsort(row_pairs.max(axis=1), kind="stable")]


def _center_rows(embedding: Embedding, rows: Ints) -> tuple[Floats, Floats]:
    """Return the mean of the unit vectors of `rows`, and those vectors centered and renormalized."""
    vectors = embedding.get_unit_vectors(rows)
    center = vectors.mean(axis=0)
    return center, normalize_rows(vectors - center)


def align(first: Embedding, second: Embedding, progress: Progress | None = None) -> Alignment:
    """Align the centered unit vectors of two embeddings by orthogonal Procrustes.

    Args:
        first: An embedding.
        second: Another embedding. The one with fewer dimensions is rotated, so no information is lost.
        progress: Receives progress and can cancel.

    Returns:
        The alignment, fitted to the 10,000 most frequent shared words.

    Raises:
        InputError: The embeddings share fewer than 2 words.
    """
    progress = progress or Progress()
    shared_rows = _find_shared_rows(first, second, progress)
    shared_count = len(shared_rows)
    if shared_count < 2:
        raise InputError("Alignment needs at least 2 shared words, got {count}.", count=shared_count)
    first_rows, second_rows = shared_rows[:MAX_ANCHORS].T
    first_center, first_vectors = _center_rows(first, first_rows)
    second_center, second_vectors = _center_rows(second, second_rows)
    progress.report_step(Message("Aligning"), 0.9)
    dimensions = max(first.dimensions, second.dimensions)
    identity: Floats = np.eye(dimensions, dtype=np.float32)
    if second.dimensions <= first.dimensions:
        first_rotation, second_rotation = identity, fit_rotation(second_vectors, first_vectors)
    else:
        first_rotation, second_rotation = fit_rotation(first_vectors, second_vectors), identity
    residuals = first_vectors @ first_rotation - second_vectors @ second_rotation
    warning = Message(
        "Only {count:,} shared words for {dimensions} dimensions: the alignment overestimates similarity.",
        count=shared_count,
        dimensions=dimensions,
    )
    return Alignment(
        _AlignedEmbedding(first, first_center, first_rotation),
        _AlignedEmbedding(second, second_center, second_rotation),
        shared_count,
        first.vocabulary.get_words(first_rows),
        (residuals**2).sum(axis=1) / 2,
        warning if shared_count < 2 * dimensions else None,
    )


def neighbour_overlap(first: Embedding, second: Embedding, word: str, top: int = 10) -> NeighborOverlap:
    """Compare the nearest neighbors of a word in two embeddings.

    Args:
        first: An embedding.
        second: Another embedding.
        word: The query word.
        top: The number of neighbors from each embedding.

    Returns:
        Both rankings and, as `shared`, their case-insensitive intersection.

    Raises:
        UnknownWordError: Neither embedding contains `word`.
    """
    if not second.vocabulary.find_rows(word):
        first.vocabulary.get_rows(word)  # Raises UnknownWordError.
    first_matches, second_matches = (
        neighbors(embedding, word, top)
        if embedding.vocabulary.find_rows(word) and embedding[word].any()
        else []
        for embedding in (first, second)
    )
    second_words = {match.word.lower() for match in second_matches}
    shared = [match.word for match in first_matches if match.word.lower() in second_words]
    shared_fraction = len(shared) / max(len(first_matches), len(second_matches), 1)
    return NeighborOverlap(first_matches, second_matches, shared, shared_fraction)
