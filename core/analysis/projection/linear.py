"""Linear projections of word vectors, and Procrustes alignment."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import parse_expression
from wordscope.core.embedding.queries import Query
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, compute_canonical_signs, normalize_rows
from wordscope.core.utils.parallel import split_range

_BLOCK_VALUE_COUNT = 2_000_000


@dataclass(frozen=True)
class Axes:
    """Unit `directions`, shape (axes, dimensions), through `center`, with their explained variance ratios."""

    directions: Floats
    center: Floats
    variance_ratio: Floats

    def select_plane(self, x_index: int, y_index: int) -> Axes:
        """Return two of the axes. An index beyond the last axis gives a zero direction."""
        directions = np.zeros((2, len(self.center)), np.float32)
        variance_ratio = np.zeros(2)
        for axis, index in enumerate((x_index, y_index)):
            if index < len(self.directions):
                directions[axis] = self.directions[index]
                variance_ratio[axis] = self.variance_ratio[index]
        return Axes(directions, self.center, variance_ratio)

    def project_vectors(self, vectors: Floats) -> Floats:
        """Return the coordinates, shape (..., axes), of `vectors`, shape (..., dimensions)."""
        return (vectors - self.center) @ self.directions.T


@dataclass(frozen=True)
class Projection:
    words: list[str]
    points: Floats  # Shape (words, 2).
    variance: Floats  # The explained variance ratio of each axis.


def _create_axes(directions: Floats, eigenvalues: Floats, center: Floats, tolerance: float) -> Axes:
    """Return axes with canonical signs, zeroing those whose eigenvalue is at most `tolerance`."""
    eigenvalues = np.where(eigenvalues > tolerance, eigenvalues, 0)
    signs = np.where(eigenvalues > 0, compute_canonical_signs(directions), 0)
    variance_ratio = eigenvalues / (eigenvalues.sum() or 1)
    return Axes((directions * signs[:, None]).astype(np.float32), center.astype(np.float32), variance_ratio)


def fit_axes(vectors: Floats) -> Axes:
    """Return the principal axes of `vectors`, shape (rows, dimensions), by descending variance."""
    center = vectors.mean(axis=0, dtype=np.float64)
    _, singular_values, directions = np.linalg.svd(vectors - center, full_matrices=False)
    return _create_axes(directions, singular_values**2, center, 1e-12 * float(np.abs(vectors).max()) ** 2)


def _split_rows(embedding: Embedding, rows: Ints | None) -> list[slice | Ints]:
    row_count = len(embedding) if rows is None else len(rows)
    blocks = split_range(row_count, _BLOCK_VALUE_COUNT // embedding.dimensions)
    return [block if rows is None else rows[block] for block in blocks]


def fit_word_axes(embedding: Embedding, rows: Ints | None = None, progress: Progress | None = None) -> Axes:
    """Return the principal axes of the unit vectors of `rows`, or of all words, computed in blocks."""
    row_count = len(embedding) if rows is None else len(rows)
    if row_count <= embedding.dimensions:
        return fit_axes(embedding.get_unit_vectors(slice(None) if rows is None else rows))
    blocks = _split_rows(embedding, rows)
    # Subtracting an approximate mean first keeps the float32 products accurate.
    shift = embedding.get_unit_vectors(blocks[0])[:1000].mean(axis=0)
    scatter = np.zeros((embedding.dimensions, embedding.dimensions))
    total = np.zeros(embedding.dimensions)
    for index, block in enumerate(blocks):
        (progress or Progress()).report_step(Message("Projecting"), index / len(blocks))
        shifted = embedding.get_unit_vectors(block)
        shifted -= shift
        scatter += shifted.T @ shifted
        total += np.ones(len(shifted), np.float32) @ shifted
    eigenvalues, eigenvectors = np.linalg.eigh(scatter - np.outer(total, total) / row_count)
    return _create_axes(eigenvectors.T[::-1], eigenvalues[::-1], shift + total / row_count, 1e-9)


def project_rows(embedding: Embedding, axes: Axes, rows: Ints | None = None) -> Floats:
    """Return the coordinates, shape (rows, axes), of the unit vectors of `rows`, or of all words."""
    basis = np.ascontiguousarray(axes.directions.T)
    coordinates = [
        (embedding.vectors[block] @ basis) * embedding.inverse_norms[block][:, None]
        for block in _split_rows(embedding, rows)
    ]
    return np.asarray(np.concatenate(coordinates) - axes.center @ basis)


def project(embedding: Embedding, words: list[str] | None = None) -> Projection:
    """Project centered unit vectors onto their first two singular directions.

    Args:
        embedding: The word vectors.
        words: The words to project; by default, the whole vocabulary.

    Returns:
        The `words`, their `points` with shape (words, 2), and each axis's fraction of the `variance`.

    Raises:
        InputError: `words` is empty.
        UnknownWordError: A word is not in the vocabulary.
    """
    if words is not None and not words:
        raise InputError("Give at least one word to project.")
    rows = None
    if words is not None:
        labels = list(map(embedding.vocabulary.get_label, words))
        embedding = embedding.select_words(labels)
        rows = np.array([embedding.vocabulary.index[label] for label in labels])
    axes = fit_word_axes(embedding, rows).select_plane(0, 1)
    resolved_words = embedding.words if rows is None else embedding.vocabulary.get_words(rows)
    return Projection(resolved_words, project_rows(embedding, axes, rows), axes.variance_ratio)


def create_expression_axes(embedding: Embedding, x_expression: str, y_expression: str) -> Axes:
    """Return possibly oblique axes whose coordinates are cosines with expressions such as "she - he"."""
    vectors = [
        Query.from_terms(embedding, parse_expression(expression, embedding)).vector
        for expression in (x_expression, y_expression)
    ]
    return Axes(normalize_rows(np.array(vectors)), np.zeros(embedding.dimensions, np.float32), np.zeros(2))


def create_parallelogram_axes(a: Floats, b: Floats, c: Floats) -> Axes:
    """Return the plane through `a`, `b` and `c`, with its origin at `a` and its x axis along `b - a`."""
    x_direction = normalize_rows(b - a)
    residual: Floats = (c - a) - ((c - a) @ x_direction) * x_direction
    is_collinear = np.abs(residual).max() <= 1e-6 * np.abs(c - a).max()
    y_direction = np.zeros_like(residual) if is_collinear else normalize_rows(residual)
    return Axes(np.array([x_direction, y_direction]), a, np.zeros(2))


def fit_rotation(source: Floats, target: Floats) -> Floats:
    """Return the orthogonal R that minimizes `|source @ R - target|`. The column counts may differ."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64), full_matrices=False)
    return np.asarray((left @ right).astype(np.float32))


def project_aligned(vectors: Floats, previous_points: Floats | None) -> Floats:
    """Project the normalized `vectors` to 2-D with unit RMS radius, rotated to match `previous_points`."""
    unit_vectors = normalize_rows(vectors)
    points = fit_axes(unit_vectors).select_plane(0, 1).project_vectors(unit_vectors)
    points /= max(float(np.sqrt((points**2).sum(axis=1).mean())), 1e-12)
    if previous_points is None or len(previous_points) != len(points):
        return points
    return points @ fit_rotation(points, previous_points)
