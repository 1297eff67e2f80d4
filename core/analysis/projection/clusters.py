"""Named clusters of words, and hierarchical ordering of matrix rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.cluster_names import ClusterNamer
from wordscope.core.analysis.projection.kmeans import fit_centroids, seed_centroids
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, normalize_rows
from wordscope.core.utils.parallel import split_range

ZERO_VECTORS_NAME = Message("zero vectors")
MAX_CLUSTERS = 200
MAX_ORDERED_ROWS = 5000
_MAX_SAMPLE_SIZE = 20_000
_MAX_ITERATIONS = 30
_BLOCK_VALUE_COUNT = 2_000_000


@dataclass(frozen=True, eq=False)
class Region:
    """A named area of a map. Level 0 has the clusters, and each further level subdivides the previous."""

    words: list[str]  # Up to two, which name it.
    level: int
    position: Floats
    diameter: float  # The typical diameter of the regions of `level`.
    spread: float  # The median distance of its points from `position`.
    indices: Ints  # Of its words.


@dataclass(frozen=True, eq=False)
class Clusters:
    """`labels[i]` is the index in `names` of the cluster of word i. Larger clusters come first."""

    labels: Ints
    names: list[str]
    regions: Sequence[Region] = ()  # By level; empty unless the clusters are areas of a map.


def check_cluster_count(cluster_count: int) -> None:
    """Raise `InputError` unless `cluster_count` is from 1 to `MAX_CLUSTERS`."""
    if not 1 <= cluster_count <= MAX_CLUSTERS:
        raise InputError(
            "The number of clusters must be from 1 to {maximum}, not {count}.",
            maximum=MAX_CLUSTERS,
            count=cluster_count,
        )


def cluster_words(
    embedding: Embedding, rows: Ints | None, cluster_count: int = 8, progress: Progress | None = None
) -> Clusters:
    """Assign `rows`, or all words if None, to at most `cluster_count` clusters by cosine.

    Centroids are fitted to the most frequent words. Zero vectors form an additional, last cluster.
    """
    check_cluster_count(cluster_count)
    progress = progress or Progress()
    rows = np.arange(len(embedding), dtype=np.int32) if rows is None else np.asarray(rows, np.int32)
    is_nonzero = embedding.norms[rows] > 0
    labels = np.zeros(len(rows), np.int32)
    names = []
    if is_nonzero.any():
        rows = rows[is_nonzero]
        sample = embedding.get_unit_vectors(np.sort(rows)[:_MAX_SAMPLE_SIZE])
        centroids = fit_centroids(
            sample, seed_centroids(sample, cluster_count, progress), _MAX_ITERATIONS, progress
        )
        assignments = np.empty(len(rows), np.int32)
        for block in split_range(len(rows), _BLOCK_VALUE_COUNT // max(embedding.dimensions, cluster_count)):
            progress.report_step(Message("Assigning words to clusters"), block.start / len(rows))
            assignments[block] = (embedding.vectors[rows[block]] @ centroids.T).argmax(axis=1)
        sizes = np.array([np.count_nonzero(assignments == index) for index in range(len(centroids))])
        order = np.argsort(-sizes, kind="stable")
        labels[is_nonzero] = np.argsort(order).astype(np.int32)[assignments]
        namer = ClusterNamer(embedding, rows)
        for index in order[: np.count_nonzero(sizes)]:
            progress.raise_if_cancelled()
            member_rows = np.sort(rows[assignments == index])
            names.append(", ".join(namer.find_name_words(member_rows)))
    if not is_nonzero.all():
        labels[~is_nonzero] = len(names)
        names.append(ZERO_VECTORS_NAME)
    return Clusters(labels, names)


def compute_similarity_order(matrix: Floats) -> Ints:
    """Return the rows of `matrix` in the leaf order of a Ward clustering by cosine, with zero rows last."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    if len(matrix) > MAX_ORDERED_ROWS:
        raise InputError(
            "At most {maximum:,} rows can be ordered by cluster, not {count:,}.",
            maximum=MAX_ORDERED_ROWS,
            count=len(matrix),
        )
    is_nonzero = matrix.any(axis=1)
    order = np.flatnonzero(is_nonzero)
    if len(order) > 2:
        unit_vectors = normalize_rows(matrix[order].astype(np.float32))
        distances = np.sqrt(np.maximum(2 - 2 * (unit_vectors @ unit_vectors.T), 0))
        order = order[leaves_list(linkage(squareform(distances, checks=False), "ward"))]
    return np.concatenate([order, np.flatnonzero(~is_nonzero)])
