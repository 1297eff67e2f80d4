"""Nested, contiguous regions of a map.

k-means cuts the map into small Voronoi cells. Ward's method then merges adjacent cells by the similarity of
their words' vectors, and the regions of each level are a cut through that one hierarchy.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.cluster_names import ClusterNamer, compute_row_weights, sample_evenly
from wordscope.core.analysis.projection.clusters import Clusters, Region, check_cluster_count
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Bools, Floats, Ints, compute_offsets
from wordscope.core.utils.parallel import split_range

_MAX_CELL_COUNT = 600
_MIN_CELL_SIZE = 10
_MAX_SAMPLE_SIZE = 20_000
_MAX_MEAN_SAMPLE_SIZE = 100
_LLOYD_ITERATIONS = 6
_BLOCK_SIZE = 1024
_LEVEL_RATIO = 5  # Each level has this many times the regions of the level above.
_POSITION_WEIGHT = 0.5  # Of the distance on the map, relative to the distance between vectors.
_NON_ADJACENT_FACTOR = 1e6
_PROBE_GRID_SIZE = 64
_STAGE = Message("Finding regions")


@dataclass(frozen=True)
class _Cells:
    labels: Ints  # The cell of each point.
    members: list[Ints]  # The ascending indices of the points of each cell.
    centers: Floats


def _compute_distance_scores(points: Floats, centers: Floats) -> Floats:
    """Return scores, shape (points, centers), whose order in each row is that of the distances."""
    scores = points @ (-2 * centers.T)
    scores += (centers**2).sum(axis=1)
    return np.asarray(scores)


def _assign_points(points: Floats, centers: Floats, progress: Progress) -> Ints:
    labels = np.empty(len(points), np.int16)
    for block in split_range(len(points), _BLOCK_SIZE):
        progress.raise_if_cancelled()
        labels[block] = _compute_distance_scores(points[block], centers).argmin(axis=1)
    return labels


def _group_indices(labels: Ints) -> list[Ints]:
    """Return the ascending indices of each label from 0 to the maximum."""
    return np.split(np.argsort(labels, kind="stable"), compute_offsets(np.bincount(labels))[1:-1])


def _create_cells(points: Floats, cell_count: int, progress: Progress) -> _Cells:
    sample = points[sample_evenly(np.arange(len(points)), _MAX_SAMPLE_SIZE)]
    centers = sample[np.random.default_rng(0).choice(len(sample), cell_count, replace=False)]
    for iteration in range(_LLOYD_ITERATIONS):
        progress.report_step(_STAGE, iteration / _LLOYD_ITERATIONS / 2)
        labels = _assign_points(sample, centers, progress)
        sizes = np.bincount(labels)
        sums = np.stack([np.bincount(labels, coordinates) for coordinates in sample.T], axis=1)
        centers = (sums[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
    labels = _assign_points(points, centers, progress)
    is_used = np.bincount(labels, minlength=len(centers)) > 0
    labels = (np.cumsum(is_used) - 1).astype(np.int16)[labels]
    return _Cells(labels, _group_indices(labels), centers[is_used])


def _find_adjacent_cells(centers: Floats) -> Bools:
    """Return the adjacency matrix of the pairs of `centers` that are the two nearest to a probe point."""
    is_adjacent = np.zeros((len(centers), len(centers)), bool)
    if len(centers) > 1:
        axes = np.linspace(centers.min(axis=0), centers.max(axis=0), _PROBE_GRID_SIZE).T
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        nearby = _compute_distance_scores(centers, centers).argsort(axis=1)[:, :7]
        midpoints = ((centers[:, None] + centers[nearby]) / 2).reshape(-1, 2)
        scores = _compute_distance_scores(np.concatenate([grid, midpoints], dtype=np.float32), centers)
        nearest = scores.argmin(axis=1)
        scores[np.arange(len(scores)), nearest] = np.inf
        is_adjacent[nearest, scores.argmin(axis=1)] = True
    return is_adjacent | is_adjacent.T


def _standardize_rows(values: Floats) -> Floats:
    return np.asarray(values / (np.sqrt(values.var(axis=0).sum()) or 1))


def _merge_cells(
    features: Floats, sizes: Floats, is_adjacent: Bools, region_counts: Collection[int]
) -> list[Ints]:
    """Return each cell's region for each of `region_counts`, ascending, by Ward's method on `features`."""
    cell_count = len(features)
    squared_norms = (features**2).sum(axis=1)
    distances = np.maximum(squared_norms[:, None] + squared_norms - 2 * features @ features.T, 1e-9)
    distances *= np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(distances, np.inf)
    costs = np.where(is_adjacent, distances, _NON_ADJACENT_FACTOR * distances)
    sizes = sizes.copy()
    labels = np.arange(cell_count)
    levels: list[Ints] = []
    for region_count in range(cell_count, min(region_counts) - 1, -1):
        if region_count in region_counts:
            levels.append(np.unique(labels, return_inverse=True)[1])
        if region_count == 1:
            break
        kept, merged = divmod(int(costs.argmin()), cell_count)
        # The Lance-Williams update.
        row = (sizes[kept] + sizes) * distances[kept] + (sizes[merged] + sizes) * distances[merged]
        row = (row - sizes * distances[kept, merged]) / (sizes[kept] + sizes[merged] + sizes)
        row = np.maximum(row, 1e-9)
        sizes[kept] += sizes[merged]
        labels[labels == merged] = kept
        is_adjacent[kept] = is_adjacent[:, kept] = is_adjacent[kept] | is_adjacent[merged]
        distances[kept] = distances[:, kept] = row
        costs[kept] = costs[:, kept] = np.where(is_adjacent[kept], row, _NON_ADJACENT_FACTOR * row)
        distances[merged] = distances[:, merged] = costs[merged] = costs[:, merged] = np.inf
    return levels[::-1]


def _locate_region(points: Floats) -> tuple[Floats, float]:
    """Return the one of `points` with the highest kernel density, and the median distance from it."""
    squared_distances = ((points[:, None] - points) ** 2).sum(axis=2)
    densities = np.exp(-squared_distances / (np.median(squared_distances) / 2 + 1e-9)).sum(axis=1)
    index = densities.argmax()
    return points[index], float(np.sqrt(np.median(squared_distances[index])))


def find_regions(
    embedding: Embedding, rows: Ints, points: Floats, cluster_count: int, progress: Progress
) -> Clusters:
    """Divide the map `points` of the ascending `rows` into `cluster_count` clusters and their subregions."""
    check_cluster_count(cluster_count)
    cell_count = min(max(len(rows) // _MIN_CELL_SIZE, 4 * cluster_count), _MAX_CELL_COUNT, len(rows))
    cells = _create_cells(np.asarray(points, np.float32), cell_count, progress)
    samples = (rows[sample_evenly(members, _MAX_MEAN_SAMPLE_SIZE)] for members in cells.members)
    means = np.array([embedding.get_unit_vectors(sample).mean(axis=0) for sample in samples], float)
    features = np.hstack([_standardize_rows(means), _POSITION_WEIGHT * _standardize_rows(cells.centers)])
    region_counts = [min(cluster_count, len(means))]
    while region_counts[-1] * _LEVEL_RATIO <= len(means):
        region_counts.append(region_counts[-1] * _LEVEL_RATIO)
    weights = np.bincount(cells.labels, compute_row_weights(rows))  # Frequent words get more regions.
    levels = _merge_cells(
        features, weights / weights.mean(), _find_adjacent_cells(cells.centers), region_counts
    )
    order = np.argsort(-np.bincount(levels[0][cells.labels]), kind="stable")
    levels[0] = np.argsort(order)[levels[0]]

    namer = ClusterNamer(embedding, rows)
    extent = float(np.ptp(np.percentile(cells.centers, [2, 98], axis=0), axis=0).mean())
    ancestor_words: dict[int, list[str]] = {}  # By cell.
    regions: list[Region] = []
    names = []
    for level, cell_labels in enumerate(levels):
        for cell_indices in _group_indices(cell_labels):
            progress.report_step(_STAGE, 0.5 + len(regions) / sum(region_counts) / 2)
            indices = np.sort(np.concatenate([cells.members[cell] for cell in cell_indices])).astype(np.int32)
            excluded_words = ancestor_words.get(cell_indices[0], [])
            words = namer.find_name_words(rows[indices], excluded_words)
            ancestor_words |= dict.fromkeys(cell_indices, excluded_words + words[:2])
            position, spread = _locate_region(points[sample_evenly(indices, _MAX_MEAN_SAMPLE_SIZE)])
            diameter = extent / region_counts[level] ** 0.5
            regions.append(Region(words[:2], level, position, diameter, spread, indices))
            if level == 0:
                names.append(", ".join(words))
    return Clusters(levels[0].astype(np.int32)[cells.labels], names, regions)
