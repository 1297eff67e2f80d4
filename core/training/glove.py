"""GloVe (Pennington, Socher and Manning 2014), trained by AdaGrad with one accumulator per vector.

Word ids are grouped by their remainder, which partitions the counts into tiles that fit the cache. The
tiles of one round share no row or column, so there are no data races and a seeded run is deterministic.
"""

from functools import partial

import numpy as np

from wordscope.core.kernels.jit import kernel
from wordscope.core.kernels.rows import create_random_state, draw_random_bits, prefetch_row, scale_to_range
from wordscope.core.kernels.simd import LANES, broadcast_scalar, load_vector, reduce_sum, store_vector
from wordscope.core.messages import Message
from wordscope.core.training.glove_weighting import WEIGHT_EXPONENT, compute_count_weights
from wordscope.core.training.method import FitResult, TrainingContext, TrainingMethod
from wordscope.core.training.settings import SMALL_CORPUS_TOKEN_COUNT
from wordscope.core.utils.arrays import Array, Floats, Ints, Sparse
from wordscope.core.utils.parallel import map_parallel

CELL_DTYPE = np.dtype([("row", np.uint16), ("column", np.uint16), ("log_count", np.float32)])
_WORDS_PER_GROUP = 2048  # Smaller tiles are slightly faster, but give worse vectors.
_PREFETCH_DISTANCE = 6
_MAX_ERROR = 10


@kernel
def _fill_tiles(
    offsets: Ints, columns: Ints, values: Floats, group: int, group_count: int, cells: Array, state: Array
) -> Ints:
    """Fill `cells` with the rows of `group`, shuffled within each tile, and return the tile offsets."""
    starts = np.zeros(group_count + 1, np.int64)
    divisor = np.uint32(group_count)
    for row in range(group, len(offsets) - 1, group_count):
        for column in columns[offsets[row] : offsets[row + 1]]:
            starts[np.uint32(column) % divisor + 1] += 1
    starts = np.cumsum(starts)
    sizes = np.zeros(group_count, np.int64)
    for row in range(group, len(offsets) - 1, group_count):
        for cell in range(offsets[row], offsets[row + 1]):
            column, tile = divmod(np.uint32(columns[cell]), divisor)
            index = starts[tile] + scale_to_range(draw_random_bits(state), sizes[tile] + 1)
            cells[starts[tile] + sizes[tile]] = cells[index]
            sizes[tile] += 1
            cells[index]["row"], cells[index]["column"] = row // group_count, column
            cells[index]["log_count"] = np.log(values[cell])
    return starts


@kernel
def train_tile(
    cells: Array,
    tile: tuple[int, int, int],
    center: Floats,
    context: Floats,
    center_states: Floats,
    context_states: Floats,
    dimensions: int,
    x_max: float,
    rate: float,
) -> float:
    """Take an AdaGrad step for each of `cells`, and return their summed loss.

    `tile` is (row group, column group, group count). A row of `center_states` or `context_states` holds
    a word's bias, then the accumulated squared gradients of its vector and of its bias.
    """
    width = center.shape[1]
    row_group, column_group, group_count = tile
    center, context = center.reshape(-1), context.reshape(-1)
    log_max = np.float32(np.log(x_max))
    step = np.float32(rate)
    inverse_dimensions = np.float32(1 / dimensions)
    loss = 0.0
    for index in range(len(cells)):
        next_cell = cells[min(index + _PREFETCH_DISTANCE, len(cells) - 1)]
        prefetch_row(center, (next_cell["row"] * group_count + row_group) * width, width, True)
        prefetch_row(context, (next_cell["column"] * group_count + column_group) * width, width, True)
        cell = cells[index]
        row = cell["row"] * group_count + row_group
        column = cell["column"] * group_count + column_group
        center_state, context_state = center_states[np.uint32(row)], context_states[np.uint32(column)]
        weight = np.exp(np.float32(WEIGHT_EXPONENT) * min(cell["log_count"] - log_max, np.float32(0)))
        product = center_square = context_square = broadcast_scalar(0)
        for lane in range(0, width, LANES):
            w, c = load_vector(center, row * width + lane), load_vector(context, column * width + lane)
            product = product + w * c
            center_square = center_square + w * w
            context_square = context_square + c * c
        error = reduce_sum(product) + center_state[0] + context_state[0] - cell["log_count"]
        loss += weight * error * error
        gradient = weight * min(max(error, np.float32(-_MAX_ERROR)), np.float32(_MAX_ERROR))
        center_step = broadcast_scalar(step * gradient / np.sqrt(center_state[1]))
        context_step = broadcast_scalar(step * gradient / np.sqrt(context_state[1]))
        for lane in range(0, width, LANES):
            w, c = load_vector(center, row * width + lane), load_vector(context, column * width + lane)
            store_vector(center, row * width + lane, w - center_step * c)
            store_vector(context, column * width + lane, c - context_step * w)
        square = gradient * gradient
        center_state[0] -= step * gradient / np.sqrt(center_state[2])
        context_state[0] -= step * gradient / np.sqrt(context_state[2])
        center_state[1] += square * reduce_sum(context_square) * inverse_dimensions
        context_state[1] += square * reduce_sum(center_square) * inverse_dimensions
        center_state[2] += square
        context_state[2] += square
    return loss


def build_tiles(matrix: Sparse, group_count: int, training: TrainingContext) -> list[list[Array]]:
    """Return `tiles`, where `tiles[p][q]` has the cells of row p and column q, modulo `group_count`."""

    def build_tile_row(group: int) -> list[Array]:
        cells = np.empty(np.diff(matrix.indptr)[group::group_count].sum(), CELL_DTYPE)
        state = create_random_state(training.settings.seed, group)
        starts = _fill_tiles(matrix.indptr, matrix.indices, matrix.data, group, group_count, cells, state)
        return np.split(cells, starts[1:-1])

    stage = Message("Shuffling counts")
    return map_parallel(
        build_tile_row, range(group_count), training.progress, stage, training.settings.threads
    )


def _estimate_initial_loss(counts: Floats, x_max: float) -> float:
    """Return the summed loss of zero vectors on a sample of `counts`, plus a margin for initialization."""
    sample = counts[:: len(counts) // 100_000 + 1]
    return len(counts) * (float(np.mean(compute_count_weights(sample, x_max) * np.log(sample) ** 2)) + 0.01)


def _fit_glove(training: TrainingContext) -> FitResult:
    settings = training.settings
    progress = training.progress
    word_count = training.vocabulary_size
    # An odd stride spreads the rows of a group over the cache sets.
    group_count = max(word_count // _WORDS_PER_GROUP | 1, 17) if word_count > 1000 else 1
    x_max = float(settings.x_max)
    rate = float(settings.rate)
    matrix = training.count_cooccurrences()
    tiles = build_tiles(matrix, group_count, training)
    cell_count = matrix.nnz
    initial_loss = _estimate_initial_loss(matrix.data, x_max)
    del matrix
    if training.corpus.token_count <= SMALL_CORPUS_TOKEN_COUNT:
        progress.report_warning(
            Message("GloVe needs millions of words. On a text this small, PPMI or CBOW does better.")
        )
    center, context = (training.initialize_weights(stream, 0.5 / settings.dim) for stream in (0, 1))
    center_states, context_states = np.tile(np.array([0, 1, 1, 0], np.float32), (2, word_count, 1))
    parameters = center, context, center_states, context_states
    result = FitResult(center[:, : settings.dim], context[:, : settings.dim])

    def train_groups(shift: int, row_groups: Ints) -> float:
        loss = 0.0
        for group in row_groups.tolist():
            progress.raise_if_cancelled()
            tile = (group, (group + shift) % group_count, group_count)
            loss += train_tile(tiles[group][tile[1]], tile, *parameters, settings.dim, x_max, rate)
        return loss

    # Adjacent groups share cache lines, so each thread takes a contiguous range of them.
    partitions = np.array_split(np.arange(group_count), min(settings.threads, group_count))
    rng = np.random.default_rng(settings.seed)
    shifts = [int(shift) for _ in range(settings.epochs) for shift in rng.permutation(group_count)]
    loss_by_shift: dict[int, float] = {}
    for round_count, shift in enumerate(shifts, 1):
        loss_by_shift[shift] = sum(
            map_parallel(partial(train_groups, shift), partitions, progress, thread_count=settings.threads)
        )
        fraction = round_count / len(shifts)
        progress.report_step(Message("Training"), fraction)
        losses = np.array(list(loss_by_shift.values()))
        training.raise_if_diverged(losses.sum(), initial_loss)
        training.report_snapshot(lambda: result, fraction, float(losses.mean() * group_count / cell_count))
        if progress.is_finishing:
            break
    return result


def _get_defaults(token_count: int) -> dict[str, float | str]:
    # In a small corpus most harmonic counts are below 1. Their negative logarithms would point a word's
    # center and context vectors in opposite directions, which cancel in the average.
    weighting, x_max = ("harmonic", 10) if token_count > SMALL_CORPUS_TOKEN_COUNT else ("ramped", 200)
    return {"window": 10, "weighting": weighting, "x_max": x_max, "rate": 0.18, "epochs": 15}


GLOVE = TrainingMethod(_fit_glove, _get_defaults)
