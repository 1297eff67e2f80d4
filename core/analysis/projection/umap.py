"""A UMAP-style layout of any number of words: a neighbor graph, then gradient steps with negative sampling.

Unlike UMAP, it weights edges by rank, and it enlarges the map during optimization. While the map is small,
the heavy-tailed attraction reaches across it and sorts the topics; as it grows, close neighbors separate
from distant ones.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from wordscope.core.analysis.projection.linear import fit_word_axes, project_rows
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, compute_row_norms
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import get_cpu_count, serial_blas, split_range

if TYPE_CHECKING:
    from wordscope.core.analysis.projection.neighbors import NeighborGraph

LAYOUT_VERSION = 1  # Changes whenever the result does, which invalidates cached layouts.
_NEIGHBOR_COUNT = 10
_RANK_EXPONENT = -0.6
_ATTRACTION = 1.9
_REPULSION = 6.4
_INITIAL_SPREAD = 2.0  # The standard deviation of the coordinates, in widths of the similarity kernel.
_FINAL_SPREAD = 15.0
_GROWTH_EXPONENT = 1.5
_MIN_EPOCHS = 100
_MAX_EPOCHS = 500
_UPDATE_BUDGET = 6_000_000  # Small sets get more epochs, up to this many point updates.
_NEGATIVE_SAMPLE_SIZE = 8192
_CHUNK_SIZE = 8192
_MAX_AXES_SAMPLE_SIZE = 20_000
_OUTLIER_RADIUS_RATIO = 1.8  # To the median radius.
_BYTES_PER_WORD = 400


def _compute_initial_points(embedding: Embedding, rows: Ints, progress: Progress) -> Floats:
    sample_rows = rows[:: -(-len(rows) // _MAX_AXES_SAMPLE_SIZE)]
    with serial_blas:  # BLAS rounds differently on each number of threads, which the layout would amplify.
        axes = fit_word_axes(embedding, sample_rows, progress).select_plane(0, 1)
        points = project_rows(embedding, axes, rows)
    return points * np.float32(_FINAL_SPREAD / max(float(points.std()), 1e-6))


def _compute_spread(points: Floats) -> float:
    return float(np.sqrt(points.var(axis=0).mean()))


def _export_points(points: Floats, order: Ints) -> Floats:
    """Return `points` in word order at the final spread, with outlying islands drawn closer to the rest."""
    sample_rows = slice(None, None, len(points) // _NEGATIVE_SAMPLE_SIZE + 1)
    sample = points[sample_rows]
    centered = (points - np.median(sample, axis=0)) * np.float32(_FINAL_SPREAD / _compute_spread(sample))
    radii = compute_row_norms(centered)
    outlier_radius = max(_OUTLIER_RADIUS_RATIO * float(np.median(radii[sample_rows])), _FINAL_SPREAD)
    radius_ratios = np.maximum(radii / outlier_radius, 1)
    centered *= ((1 + np.log(radius_ratios) / 3) / radius_ratios)[:, None]
    result = np.empty_like(centered)
    result[order] = centered
    return result


def _optimize_points(initial_points: Floats, graph: NeighborGraph, progress: Progress) -> Floats:
    from wordscope.core.analysis.projection.umap_kernels import move_points, symmetrize_graph
    from wordscope.core.kernels.rows import create_random_state

    point_count = len(initial_points)
    rank_weights = np.arange(1, graph.neighbors.shape[1] + 1, dtype=np.float32) ** _RANK_EXPONENT
    edges = symmetrize_graph(graph.neighbors, rank_weights / rank_weights.mean())
    rng = np.random.default_rng(0)
    points = initial_points[graph.order] * np.float32(_INITIAL_SPREAD / _FINAL_SPREAD)
    points += 0.01 * rng.standard_normal(points.shape, np.float32)  # Separates equal vectors.
    new_points = np.empty_like(points)
    chunks = split_range(point_count, _CHUNK_SIZE)
    random_states = [create_random_state(index) for index in range(len(chunks))]
    epoch_count = int(np.clip(_UPDATE_BUDGET // point_count, _MIN_EPOCHS, _MAX_EPOCHS))
    thread_count = min(get_cpu_count(), len(chunks))

    def move_chunks(negatives: Floats, rate: float, scale: float, thread_index: int) -> None:
        for index in range(thread_index, len(chunks), thread_count):
            forces = rate * _ATTRACTION, rate * _REPULSION
            bounds = chunks[index].start, chunks[index].stop
            move_points(points, new_points, *bounds, edges, negatives, *forces, scale, random_states[index])

    with ThreadPoolExecutor(thread_count) as executor:
        for epoch in range(epoch_count):
            fraction = epoch / epoch_count
            progress.report_step(Message("Optimizing the layout"), fraction)
            sample_indices = rng.integers(point_count, size=min(_NEGATIVE_SAMPLE_SIZE, 16 * point_count))
            negatives = np.ascontiguousarray(points.take(sample_indices, axis=0).T)
            spread = _INITIAL_SPREAD * (_FINAL_SPREAD / _INITIAL_SPREAD) ** (fraction**_GROWTH_EXPONENT)
            scale = spread / _compute_spread(negatives.T)
            list(executor.map(partial(move_chunks, negatives, 1 - fraction, scale), range(thread_count)))
            points, new_points = new_points, points
            progress.report_preview(partial(_export_points, points, graph.order))
    return _export_points(points, graph.order)


def compute_umap(embedding: Embedding, rows: Ints | None, progress: Progress | None = None) -> Floats:
    """Return coordinates, shape (rows, 2), for `rows`, or for all words if None.

    The result is the same for any number of threads. `progress` receives intermediate coordinates as
    previews, starting with the SVD projection.
    """
    progress = progress or Progress()
    rows = np.arange(len(embedding)) if rows is None else np.asarray(rows, np.int64)
    require_memory(len(rows) * _BYTES_PER_WORD, Message("The layout"), Message("Choose fewer words."))
    initial_points = _compute_initial_points(embedding, rows, progress)
    if len(rows) <= 3 or np.ptp(initial_points) < 1e-5:
        return initial_points  # The linear projection is exact.
    progress.report_preview(lambda: initial_points, force=True)

    from wordscope.core.analysis.projection.neighbors import build_neighbor_graph

    graph = build_neighbor_graph(embedding, rows, min(_NEIGHBOR_COUNT, len(rows) // 3), progress)
    return _optimize_points(initial_points, graph, progress)
