"""The singular values and low-rank approximations of a small dense table."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.counts.submatrix import MAX_WORDS
from wordscope.core.errors import InputError
from wordscope.core.utils.arrays import Floats


@dataclass(frozen=True)
class LowRankApproximation:
    table: Floats
    residual: Floats  # The original table minus `table`.
    relative_error: float  # In the Frobenius norm.
    retained_fraction: float  # Of the squared Frobenius norm.


@dataclass(frozen=True)
class Spectrum:
    table: Floats
    left_vectors: Floats
    singular_values: Floats  # Descending.
    right_vectors: Floats

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + self.left_vectors.nbytes + self.right_vectors.nbytes

    def compute_approximation(self, rank: int) -> LowRankApproximation:
        """Return the reconstruction from at most `rank` singular values."""
        if rank < 0:
            raise InputError("rank must be at least 0, got {rank}.", rank=rank)
        table = (self.left_vectors[:, :rank] * self.singular_values[:rank]) @ self.right_vectors[:rank]
        squares = self.singular_values**2
        residual_fraction = float(squares[rank:].sum() / (squares.sum() or 1))
        return LowRankApproximation(table, self.table - table, residual_fraction**0.5, 1 - residual_fraction)


def compute_spectrum(table: Floats) -> Spectrum:
    """Return the SVD of `table`, a finite matrix with at most `MAX_WORDS` rows and columns."""
    table = np.asarray(table, np.float64)
    if table.ndim != 2 or not table.size or max(table.shape) > MAX_WORDS:
        raise InputError(
            "The table must have 1 to {maximum:,} rows and columns, got shape {shape}.",
            maximum=MAX_WORDS,
            shape=table.shape,
        )
    if not np.isfinite(table).all():
        raise InputError("The table must not contain NaN or infinity.")
    left_vectors, singular_values, right_vectors = np.linalg.svd(table, full_matrices=False)
    # The sign of a pair of singular vectors is arbitrary: make the largest entry of the left one positive.
    signs = np.sign(left_vectors[np.abs(left_vectors).argmax(axis=0), np.arange(len(singular_values))])
    return Spectrum(table, left_vectors * signs, singular_values, right_vectors * signs[:, None])
