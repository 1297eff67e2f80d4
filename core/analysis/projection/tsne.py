"""t-SNE projection of word vectors, with previews and cancellation."""

from typing import Any

import numpy as np

from wordscope.core.analysis.projection.linear import fit_word_axes, project_rows
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, Sparse
from wordscope.core.utils.parallel import split_range

MAX_WORDS = 20_000
_PERPLEXITY = 30.0
_PHASES = ((12, 150), (1, 350))  # (exaggeration, iteration count)
_MIN_WORDS_FOR_EXAGGERATION = 100  # Early exaggeration collapses fewer words into one point.
_MIN_WORDS_FOR_FFT = 5000  # Barnes-Hut is faster below this size.


def _find_block_neighbors(unit_vectors: Floats, block: slice, neighbor_count: int) -> tuple[Ints, Floats]:
    """Return the indices and cosine distances of the nearest neighbors of the rows in `block`."""
    distances = 1 - unit_vectors[block] @ unit_vectors.T
    np.fill_diagonal(distances[:, block], np.inf)
    indices = np.argpartition(distances, neighbor_count - 1, axis=1)[:, :neighbor_count].copy()
    return indices, np.take_along_axis(distances, indices, axis=1).clip(0)


def _compute_affinities(unit_vectors: Floats, progress: Progress) -> Sparse:
    from openTSNE.affinity import joint_probabilities_nn
    from scipy.sparse import vstack

    word_count = len(unit_vectors)
    perplexity = float(np.clip((word_count - 1) / 3, 1.5, _PERPLEXITY))
    neighbor_count = min(word_count - 1, int(3 * _PERPLEXITY))
    block_probabilities = []
    for block in split_range(word_count, 250):
        progress.report_step(Message("Finding neighbours"), block.start / word_count)
        indices, distances = _find_block_neighbors(unit_vectors, block, neighbor_count)
        # Subtracting each row's minimum squared distance keeps the probabilities and prevents underflow.
        shifted_distances = np.sqrt(2 * (distances - distances.min(axis=1, keepdims=True)))
        block_probabilities.append(
            joint_probabilities_nn(
                indices, shifted_distances, [perplexity], False, "point-wise", n_reference_samples=word_count
            )
        )
    conditional = vstack(block_probabilities, format="csr")
    progress.raise_if_cancelled()
    return conditional + conditional.T


def compute_tsne(embedding: Embedding, rows: Ints | None, progress: Progress | None = None) -> Floats:
    """Return t-SNE coordinates, shape (rows, 2), for at most `MAX_WORDS` `rows`, or for all words if None.

    `progress` receives intermediate coordinates as previews; `finish_early` returns the current ones.
    """
    progress = progress or Progress()
    rows = np.arange(len(embedding)) if rows is None else np.asarray(rows, np.int64)
    if not 1 <= len(rows) <= MAX_WORDS:
        raise InputError(
            "t-SNE needs 1 to {maximum:,} words, not {count:,}. Choose a group of that size.",
            maximum=MAX_WORDS,
            count=len(rows),
        )
    axes = fit_word_axes(embedding, rows, progress).select_plane(0, 1)
    initial_points = project_rows(embedding, axes, rows)
    if len(rows) <= 3 or np.ptp(initial_points) < 1e-5:
        return initial_points  # The linear projection is exact.
    affinities = _compute_affinities(embedding.get_unit_vectors(rows), progress)
    return _optimize_points(initial_points, affinities, progress)


def _optimize_points(initial_points: Floats, affinities: Sparse, progress: Progress) -> Floats:
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PrecomputedAffinities
    from openTSNE.tsne import OptimizationInterrupt, kl_divergence_bh, kl_divergence_fft

    word_count = len(initial_points)
    objective = kl_divergence_bh if word_count < _MIN_WORDS_FOR_FFT else kl_divergence_fft
    phases = _PHASES[1:] if word_count < _MIN_WORDS_FOR_EXAGGERATION else _PHASES
    total_iterations = sum(iteration_count for _, iteration_count in phases)
    iteration = 0

    def compute_gradient(points: Floats, *args: Any, **kwargs: Any) -> Any:
        # Progress is reported here because openTSNE's callbacks also evaluate the loss at every step.
        nonlocal iteration
        progress.report_step(Message("Optimizing t-SNE"), iteration / total_iterations)
        progress.report_preview(lambda: np.array(points, np.float32))
        if progress.is_finishing:
            raise OptimizationInterrupt(0.0, points)
        iteration += 1
        return objective(points, *args, **kwargs)

    jitter = np.random.default_rng(0).normal(0, 1e-6, initial_points.shape)
    points = TSNEEmbedding(
        1e-4 * initial_points / initial_points[:, 0].std() + jitter,
        PrecomputedAffinities(affinities),
        negative_gradient_method=compute_gradient,
        ints_in_interval=2,
    )
    for exaggeration, iteration_count in phases:
        points.optimize(iteration_count, inplace=True, exaggeration=exaggeration)
    return np.array(points, np.float32)
