"""Truncated SVD of a large sparse matrix by randomized subspace iteration (Halko et al. 2011)."""

from collections.abc import Callable

import numpy as np

from wordscope.core.kernels.jit import kernel
from wordscope.core.kernels.rows import add_scaled_row, prefetch_row
from wordscope.core.kernels.simd import CACHE_LINE_FLOATS, LANES, allocate_padded
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats, Ints, Sparse, compute_canonical_signs

_ITERATIONS = 5
_OVERSAMPLING = 20
_MAX_DENSE_CELLS = 500_000
_PREFETCH_DISTANCE = 8


@kernel
def _accumulate_product(
    offsets: Ints,
    columns: Ints,
    values: Floats,
    rows: tuple[int, int],
    lanes: tuple[int, int],
    transposed: bool,
    source: Floats,
    target: Floats,
) -> None:
    """Add `matrix @ source`, or `matrix.T @ source`, to `target`, within the ranges `rows` and `lanes`."""
    width = source.shape[1]
    size = lanes[1] - lanes[0]
    source, target = source.reshape(-1), target.reshape(-1)
    for row in range(rows[0], rows[1]):
        row_start = row * width + lanes[0]
        for cell in range(offsets[row], offsets[row + 1]):
            if values[cell] != 0:
                column_start = columns[cell] * width + lanes[0]
                if transposed:
                    add_scaled_row(target, column_start, source, row_start, size, values[cell])
                else:
                    add_scaled_row(target, row_start, source, column_start, size, values[cell])
            next_cell = min(cell + _PREFETCH_DISTANCE, len(values) - 1)
            if values[next_cell] != 0:
                next_start = columns[next_cell] * width + lanes[0]
                prefetch_row(target if transposed else source, next_start, size, transposed)


def _multiply_sparse(
    matrix: Sparse, source: Floats, transposed: bool, progress: Progress, threads: int
) -> Floats:
    """Return `matrix @ source`, or `matrix.T @ source`; `source` and the result are padded."""
    width = source.shape[1]
    target = allocate_padded(matrix.shape[1 if transposed else 0], width)
    blocks = parallel.split_by_offsets(matrix.indptr, 100_000_000 // width)
    if transposed:  # All blocks write to the same rows of `target`, so threads split its columns.
        lane_ranges = parallel.split_range(width, LANES * -(-width // LANES // threads))
        tasks = [(blocks, (lanes.start, lanes.stop)) for lanes in lane_ranges]
    else:
        tasks = [([block], (0, width)) for block in blocks]

    def multiply_blocks(task: tuple[list[slice], tuple[int, int]]) -> None:
        task_blocks, lanes = task
        for block in task_blocks:
            progress.raise_if_cancelled()
            rows = (block.start, block.stop)
            _accumulate_product(
                matrix.indptr, matrix.indices, matrix.data, rows, lanes, transposed, source, target
            )

    parallel.map_parallel(multiply_blocks, tasks, progress, thread_count=threads)
    return target


def _orthonormalize_columns(matrix: Floats, progress: Progress, threads: int) -> Floats:
    """Overwrite a tall `matrix` with its left singular vectors, and return its singular values."""

    def compute_gram_matrix(block: slice) -> Floats:
        rows = matrix[block].astype(np.float64)
        return rows.T @ rows

    def transform_block(block: slice) -> None:
        matrix[block] = matrix[block] @ transform

    blocks = parallel.split_range(len(matrix), 4096)
    gram_matrix = sum(parallel.map_lazily(compute_gram_matrix, blocks, threads), np.zeros((1, 1)))
    eigenvalues, eigenvectors = np.linalg.eigh(gram_matrix)
    values = np.sqrt(np.where(eigenvalues > 1e-12 * eigenvalues[-1], eigenvalues, 0))[::-1]
    transform = (eigenvectors[:, ::-1] / np.where(values > 0, values, np.inf)).astype(np.float32)
    parallel.map_parallel(transform_block, blocks, progress, thread_count=threads)
    return values


def compute_truncated_svd(
    matrix: Sparse,
    rank: int,
    *,
    right: bool = False,
    seed: int = 0,
    threads: int = 0,
    progress: Progress | None = None,
    on_estimate: Callable[[Floats, Floats, float], None] | None = None,
) -> tuple[Floats, Floats]:
    """Return the leading left (or `right`) singular vectors, as columns, and their singular values.

    There are min(`rank`, *`matrix.shape`) of them. `on_estimate(vectors, values, fraction)` is called with
    the result of each intermediate iteration.
    """
    progress = progress or Progress()
    threads = threads or parallel.get_cpu_count()
    rank = min(rank, *matrix.shape)
    if matrix.shape[0] * matrix.shape[1] <= _MAX_DENSE_CELLS:
        dense = matrix.toarray().astype(np.float64)
        vectors, values, _ = np.linalg.svd(dense.T if right else dense, full_matrices=False)
    else:
        # Round up to whole cache lines, so that the accuracy does not depend on the SIMD width.
        width = -(-(rank + _OVERSAMPLING) // CACHE_LINE_FLOATS) * CACHE_LINE_FLOATS
        basis = allocate_padded(matrix.shape[0 if right else 1], width)
        np.random.default_rng(seed).random(dtype=np.float32, out=basis)  # type: ignore[arg-type,unused-ignore]
        basis -= 0.5
        with parallel.serial_blas:
            for iteration in range(_ITERATIONS + 1):
                progress.report_step(Message("Finding singular vectors"), iteration / (_ITERATIONS + 1))
                vectors = _multiply_sparse(matrix, basis, right, progress, threads)
                values = _orthonormalize_columns(vectors, progress, threads)
                if iteration == _ITERATIONS or (iteration and progress.is_finishing):
                    break
                if on_estimate and iteration:
                    on_estimate(vectors[:, :rank], values[:rank], iteration / _ITERATIONS)
                basis = _multiply_sparse(matrix, vectors, not right, progress, threads)
                _orthonormalize_columns(basis, progress, threads)
    vectors = vectors[:, :rank].astype(np.float32)
    return vectors * compute_canonical_signs(vectors.T), values[:rank]
