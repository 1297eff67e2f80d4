"""How many true nearest neighbors a map keeps close."""

from dataclasses import dataclass

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints

_MAX_NEIGHBOR_COUNT = 10
_MAX_MAP_NEIGHBOR_COUNT = 100
_SAMPLE_SIZE = 500
_MAX_DENSE_SCORE_COUNT = 4_000_000  # Up to this size, numpy is quicker than loading the kernel and a tree.


@dataclass(frozen=True)
class NeighborRecall:
    """The mean share of `neighbor_count` true neighbors among the `map_neighbor_count` nearest points."""

    recall: float
    neighbor_count: int
    map_neighbor_count: int


def _select_smallest(distances: Floats, sample: Ints, count: int) -> Ints:
    distances[np.arange(len(sample)), sample] = np.inf
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


def compute_neighbor_recall(
    embedding: Embedding,
    rows: Ints | None,
    points: Floats,
    progress: Progress | None = None,
    sample_size: int = _SAMPLE_SIZE,
) -> NeighborRecall:
    """Score the map `points` of `rows`, or of all words if None, on a seeded sample of `sample_size` words.

    From 2,000 words on, it looks for 10 neighbors by cosine among 100 on the map; smaller sets use fewer.
    """
    progress = progress or Progress()
    rows = np.arange(len(embedding)) if rows is None else np.asarray(rows, np.int64)
    neighbor_count = int(np.clip(len(rows) // 5, 1, _MAX_NEIGHBOR_COUNT))
    map_count = int(np.clip(len(rows) // 20, neighbor_count, _MAX_MAP_NEIGHBOR_COUNT))
    sample = np.random.default_rng(0).choice(len(rows), min(sample_size, len(rows)), replace=False)
    if len(sample) * len(rows) <= _MAX_DENSE_SCORE_COUNT:
        unit_vectors = embedding.get_unit_vectors(rows)
        neighbors = _select_smallest(-unit_vectors[sample] @ unit_vectors.T, sample, neighbor_count)
        offsets = [coordinates[sample, None] - coordinates for coordinates in points.T]
        map_neighbors = _select_smallest(np.hypot(*offsets), sample, map_count)
    else:
        from scipy.spatial import KDTree

        from wordscope.core.analysis.projection.neighbors import find_exact_neighbors

        neighbors = find_exact_neighbors(embedding, rows, sample, neighbor_count, progress)
        tree = KDTree(points, leafsize=1024, balanced_tree=False, compact_nodes=False)
        map_neighbors = tree.query(points[sample], map_count + 1)[1]  # The word itself is among them.
    is_kept = (neighbors[:, :, None] == map_neighbors[:, None, :]).any(axis=2)
    return NeighborRecall(float(is_kept.mean()), neighbor_count, map_count)
