"""Spherical k-means."""

from itertools import pairwise

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, compute_offsets, normalize_rows
from wordscope.core.utils.parallel import map_parallel, serial_blas, split_range

_BLOCK_SCORE_COUNT = 1_000_000


def seed_centroids(unit_vectors: Floats, cluster_count: int, progress: Progress) -> Floats:
    """Run greedy k-means++, stopping early if there are fewer than `cluster_count` distinct directions."""
    rng = np.random.default_rng(0)
    seed_rows = [0]
    distances = 1 - unit_vectors @ unit_vectors[0]
    while len(seed_rows) < cluster_count and distances.max() > 1e-5:
        progress.raise_if_cancelled()
        weights = np.where(distances > 1e-5, distances, 0).astype(float)
        candidates = rng.choice(len(unit_vectors), 6, p=weights / weights.sum())
        candidate_distances = np.minimum(distances, 1 - unit_vectors[candidates] @ unit_vectors.T)
        best_index = candidate_distances.sum(axis=1).argmin()
        seed_rows.append(int(candidates[best_index]))
        distances = candidate_distances[best_index]
    return unit_vectors[seed_rows]


def _assign_centroids(vectors: Floats, centroids: Floats, progress: Progress) -> Ints:
    def assign_block(block: slice) -> Ints:
        return np.asarray((vectors[block] @ centroids.T).argmax(axis=1))

    blocks = split_range(len(vectors), _BLOCK_SCORE_COUNT // len(centroids))
    if len(blocks) == 1:
        return assign_block(blocks[0])
    with serial_blas:
        return np.concatenate(map_parallel(assign_block, blocks, progress))


def fit_centroids(unit_vectors: Floats, centroids: Floats, max_iterations: int, progress: Progress) -> Floats:
    """Return the unit `centroids` after Lloyd's iterations on `unit_vectors`, without the empty ones."""
    previous_labels = np.full(len(unit_vectors), -1)
    for iteration in range(max_iterations):
        progress.report_step(Message("Finding clusters"), iteration / max_iterations)
        labels = _assign_centroids(unit_vectors, centroids, progress)
        if np.array_equal(previous_labels, labels):
            break
        order = np.argsort(labels.astype(np.uint16), kind="stable")
        offsets = np.unique(compute_offsets(np.bincount(labels)))
        sums = [unit_vectors[order[start:stop]].sum(axis=0) for start, stop in pairwise(offsets.tolist())]
        centroids = normalize_rows(np.array(sums))
        previous_labels = labels
    return centroids
