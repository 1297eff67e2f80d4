"""Nearest neighbors by cosine of many words at once: exact for a few, and by an inverted file for all."""

import math
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.kmeans import fit_centroids
from wordscope.core.analysis.projection.neighbor_kernels import pack_panels, search_panels
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints, compute_offsets
from wordscope.core.utils.parallel import map_parallel, split_range

_MAX_EXACT_OPERATIONS = 5e9  # Multiplications of an exhaustive search.
_PROBE_COUNT = 8
# From this width on, the search dominates the layout's cost, so it probes fewer cells.
_WIDE_DIMENSIONS = 256
_WIDE_PROBE_COUNT = 4
_SAMPLES_PER_CELL = 24
_KMEANS_ITERATIONS = 3
_MAX_CELL_SIZE_RATIO = 6  # To the mean. Larger cells are split, so that repeated vectors cost linear time.
_PANEL_VALUE_COUNT = 100_000  # Candidates are searched in blocks that fit the L2 cache.
_CHUNK_OPERATIONS = 500_000_000  # Multiplications between two checks for cancellation.


@dataclass(frozen=True, eq=False)
class NeighborGraph:
    """Node i is word `order[i]` of the searched rows, and `neighbors[i]` are its nearest nodes, best first.

    The order keeps similar words adjacent in memory. A node with too few candidates lists itself.
    """

    order: Ints
    neighbors: Ints


def _freeze_array[Values: np.ndarray](array: Values) -> Values:
    """Return a read-only view. numba would compile each kernel again for a writable array."""
    view = array.view()
    view.flags.writeable = False
    return view


class _Search:
    """The `count` best candidates so far for each of the vectors `query_rows`."""

    def __init__(self, embedding: Embedding, query_rows: Ints, count: int) -> None:
        self._vectors = _freeze_array(embedding.vectors)
        self._query_rows = query_rows.astype(np.int32)
        self._scores = np.full((len(query_rows), count), -np.inf, np.float32)
        self.ids = np.full((len(query_rows), count), -1, np.int32)

    def add_candidates(
        self, queries: Ints, vectors: Floats, rows: Ints, scales: Floats, first_id: int
    ) -> None:
        """Score `queries` against `vectors[rows] * scales[rows]`, which are numbered from `first_id`."""
        for block in split_range(len(rows), max(_PANEL_VALUE_COUNT // vectors.shape[1], 96)):
            panels = pack_panels(_freeze_array(vectors), rows[block], _freeze_array(scales))
            block_id = first_id + block.start
            search_panels(self._vectors, self._query_rows, queries, panels, block_id, self._scores, self.ids)


def _search_exhaustively(
    embedding: Embedding,
    query_rows: Ints,
    count: int,
    vectors: Floats,
    rows: Ints,
    scales: Floats,
    progress: Progress,
) -> Ints:
    search = _Search(embedding, query_rows, count)
    queries = np.arange(len(query_rows))
    rows = rows.astype(np.int32)
    chunk_size = max(_CHUNK_OPERATIONS // (len(rows) * embedding.dimensions), 128)
    map_parallel(
        lambda chunk: search.add_candidates(queries[chunk], vectors, rows, scales, 0),
        split_range(len(queries), chunk_size),
        progress,
        Message("Finding neighbours"),
    )
    return search.ids


def _remove_self_matches(ids: Ints, own_ids: Ints) -> Ints:
    """Drop each row's own id or, if an equal vector displaced it, the row's last."""
    ids = np.where(ids < 0, own_ids[:, None], ids)
    is_after_self = np.logical_or.accumulate(ids[:, :-1] == own_ids[:, None], axis=1)
    return np.where(is_after_self, ids[:, 1:], ids[:, :-1])


def find_exact_neighbors(
    embedding: Embedding, rows: Ints, indices: Ints, count: int, progress: Progress
) -> Ints:
    """Return the `count` nearest of `rows` to each word `rows[indices]`, as indices into `rows`."""
    ids = _search_exhaustively(
        embedding, rows[indices], count + 1, embedding.vectors, rows, embedding.inverse_norms, progress
    )
    return _remove_self_matches(ids, indices.astype(np.int32))


def _assign_cells(embedding: Embedding, rows: Ints, progress: Progress) -> Ints:
    """Return the nearest k-means cells of each of `rows`, shape (rows, probes), best first."""
    cell_count = round(2 * math.sqrt(len(rows)))
    sample_rows = np.random.default_rng(0).permutation(rows)[: _SAMPLES_PER_CELL * cell_count]
    sample = embedding.get_unit_vectors(sample_rows)
    centroids = fit_centroids(sample, sample[:cell_count], _KMEANS_ITERATIONS, progress)
    probe_count = _WIDE_PROBE_COUNT if embedding.dimensions >= _WIDE_DIMENSIONS else _PROBE_COUNT
    cell_ids = np.arange(len(centroids))
    scales = np.ones(len(centroids), np.float32)
    cells = _search_exhaustively(
        embedding, rows, min(probe_count, len(centroids)), centroids, cell_ids, scales, progress
    )
    part_counts = (
        np.bincount(cells[:, 0], minlength=len(centroids)) * cell_count // (_MAX_CELL_SIZE_RATIO * len(rows))
        + 1
    )
    if part_counts.max() > 1:
        first_parts = compute_offsets(part_counts)
        for probe in cells.T:
            probe[:] = first_parts[probe] + np.arange(len(rows)) % part_counts[probe]
    return cells


def _group_by_cell(cells: Ints, cell_count: int) -> tuple[Ints, list[int]]:
    """Return the indices of `cells` sorted by cell, and the offset of each cell among them."""
    order = np.argsort(cells.astype(np.min_scalar_type(cell_count)), kind="stable")
    return order, compute_offsets(np.bincount(cells, minlength=cell_count)).tolist()


def build_neighbor_graph(embedding: Embedding, rows: Ints, count: int, progress: Progress) -> NeighborGraph:
    """Return about the `count` nearest neighbors of each of `rows` among them. Small sets are exact."""
    nodes = np.arange(len(rows), dtype=np.int32)
    if len(rows) ** 2 * embedding.dimensions <= _MAX_EXACT_OPERATIONS:
        return NeighborGraph(nodes, find_exact_neighbors(embedding, rows, nodes, count, progress))
    cells = _assign_cells(embedding, rows, progress)
    cell_count = int(cells.max()) + 1
    order, member_offsets = _group_by_cell(cells[:, 0], cell_count)
    sorted_rows = rows[order].astype(np.int32)
    search = _Search(embedding, sorted_rows, count + 1)
    cell_operations = (len(rows) // cell_count + 1) ** 2 * embedding.dimensions
    chunks = split_range(cell_count, min(_CHUNK_OPERATIONS // cell_operations, cell_count // 16))

    def search_probe(probe: Ints) -> None:
        """Each query has one cell in `probe`, so that no two threads update the same list."""
        queries, query_offsets = _group_by_cell(probe, cell_count)

        def search_cells(chunk: slice) -> None:
            for cell in range(chunk.start, chunk.stop):
                start, stop = member_offsets[cell : cell + 2]
                cell_queries = queries[query_offsets[cell] : query_offsets[cell + 1]]
                search.add_candidates(
                    cell_queries, embedding.vectors, sorted_rows[start:stop], embedding.inverse_norms, start
                )

        map_parallel(search_cells, chunks, progress)

    for rank, probe in enumerate(cells.T):
        progress.report_step(Message("Linking neighbours"), rank / cells.shape[1])
        search_probe(probe[order])
    return NeighborGraph(order, _remove_self_matches(search.ids, nodes))
