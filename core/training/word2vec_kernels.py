"""Kernels for negative sampling, one window at a time.

All inputs of a window share one set of negative samples (Ji et al. 2016), so a window is two small matrix
products whose rows are fetched from memory once.
"""

from typing import Any

import numpy as np

from wordscope.core.kernels.jit import inline, kernel
from wordscope.core.kernels.rows import add_scaled_row, draw_random_bits, prefetch_row, scale_to_range
from wordscope.core.kernels.simd import (
    LANES,
    broadcast_scalar,
    clip_vector,
    load_vector,
    prefetch_for_write,
    reduce_sums,
    store_vector,
)
from wordscope.core.utils.arrays import Array, Floats, Ints

# Targets are processed six at a time, which with their gradients fill the SIMD registers.
_GROUP_SIZE = 6
_PREFETCH_DISTANCE = 2
_LOSS_INTERVAL = 32


@inline
def _compute_sigmoid(scores: Any) -> Any:
    """Return the sigmoid of `scores` to within 1e-4, by Lambert's continued fraction for tanh."""
    half, constant = broadcast_scalar(0.5), broadcast_scalar(135135)
    x = clip_vector(scores * half, broadcast_scalar(-4.97), broadcast_scalar(4.97))
    x2 = x * x
    numerator = x * (constant + x2 * (broadcast_scalar(17325) + x2 * (broadcast_scalar(378) + x2)))
    denominator = constant + x2 * (
        broadcast_scalar(62370) + x2 * (broadcast_scalar(3150) + x2 * broadcast_scalar(28))
    )
    return half + half * numerator / denominator


@inline
def _compute_scores(inputs: Floats, start: int, outputs: Floats, offsets: Any, width: int) -> Any:
    """Return the dot products of the input row at `start` with the six output rows at `offsets`."""
    s0 = s1 = s2 = s3 = s4 = s5 = broadcast_scalar(0)
    for lane in range(0, width, LANES):
        x = load_vector(inputs, start + lane)
        s0 += x * load_vector(outputs, offsets[0] + lane)
        s1 += x * load_vector(outputs, offsets[1] + lane)
        s2 += x * load_vector(outputs, offsets[2] + lane)
        s3 += x * load_vector(outputs, offsets[3] + lane)
        s4 += x * load_vector(outputs, offsets[4] + lane)
        s5 += x * load_vector(outputs, offsets[5] + lane)
    return reduce_sums((s0, s1, s2, s3, s4, s5))


@inline
def _apply_gradients(
    inputs: Floats,
    starts: Ints,
    input_count: int,
    outputs: Floats,
    offsets: Any,
    steps: Floats,
    width: int,
    next_rows: Ints,
) -> None:
    """Add the six output rows at `offsets` to each input row, and vice versa, weighted by `steps`."""
    for lane in range(0, width, LANES):
        t0, t1 = load_vector(outputs, offsets[0] + lane), load_vector(outputs, offsets[1] + lane)
        t2, t3 = load_vector(outputs, offsets[2] + lane), load_vector(outputs, offsets[3] + lane)
        t4, t5 = load_vector(outputs, offsets[4] + lane), load_vector(outputs, offsets[5] + lane)
        # Prefetch a later window's rows incrementally, so that memory latency overlaps the arithmetic.
        for slot in range(_GROUP_SIZE):
            prefetch_for_write(outputs, next_rows[slot] * width + lane)
        d0 = d1 = d2 = d3 = d4 = d5 = broadcast_scalar(0)
        for row in range(input_count):
            index = starts[row] + lane
            row_steps = steps[row * LANES :]
            x = load_vector(inputs, index)
            g0, g1 = broadcast_scalar(row_steps[0]), broadcast_scalar(row_steps[1])
            g2, g3 = broadcast_scalar(row_steps[2]), broadcast_scalar(row_steps[3])
            g4, g5 = broadcast_scalar(row_steps[4]), broadcast_scalar(row_steps[5])
            store_vector(inputs, index, x + g0 * t0 + g1 * t1 + g2 * t2 + g3 * t3 + g4 * t4 + g5 * t5)
            d0, d1, d2 = d0 + g0 * x, d1 + g1 * x, d2 + g2 * x
            d3, d4, d5 = d3 + g3 * x, d4 + g4 * x, d5 + g5 * x
        # Reload each row, because the same word may be sampled twice.
        store_vector(outputs, offsets[0] + lane, load_vector(outputs, offsets[0] + lane) + d0)
        store_vector(outputs, offsets[1] + lane, load_vector(outputs, offsets[1] + lane) + d1)
        store_vector(outputs, offsets[2] + lane, load_vector(outputs, offsets[2] + lane) + d2)
        store_vector(outputs, offsets[3] + lane, load_vector(outputs, offsets[3] + lane) + d3)
        store_vector(outputs, offsets[4] + lane, load_vector(outputs, offsets[4] + lane) + d4)
        store_vector(outputs, offsets[5] + lane, load_vector(outputs, offsets[5] + lane) + d5)


@inline
def _train_window(
    inputs: Floats,
    starts: Ints,
    input_count: int,
    outputs: Floats,
    targets: Ints,
    rates: Floats,
    labels: Floats,
    steps: Floats,
    width: int,
    needs_loss: bool,
    next_rows: Ints,
) -> float:
    """Take a gradient step for the inputs at `starts` against `targets`; return the loss per input, or 0."""
    loss = 0.0
    for first in range(0, len(targets), _GROUP_SIZE):
        t = targets[first:]
        offsets = (t[0] * width, t[1] * width, t[2] * width, t[3] * width, t[4] * width, t[5] * width)
        for row in range(input_count):
            store_vector(steps, row * LANES, _compute_scores(inputs, starts[row], outputs, offsets, width))
        if needs_loss:
            for row in range(input_count):
                for slot in range(_GROUP_SIZE):
                    margin = steps[row * LANES + slot] * (1 - 2 * labels[first + slot])
                    loss += (rates[first + slot] != 0) * (max(margin, 0) + np.log1p(np.exp(-abs(margin))))
        label, rate = load_vector(labels, first), load_vector(rates, first)
        for row in range(input_count):
            store_vector(
                steps, row * LANES, (label - _compute_sigmoid(load_vector(steps, row * LANES))) * rate
            )
        _apply_gradients(inputs, starts, input_count, outputs, offsets, steps, width, next_rows[first:])
    return loss / input_count


@kernel
def sample_windows(
    ids: Ints, thresholds: Array, alias_table: Ints, negatives: int, window: int, state: Array
) -> tuple[Ints, Ints, Ints]:
    """Subsample `ids` by `thresholds`, then draw each remaining word's window radius and negative samples.

    Return the words (-1 between lines), their radii and their targets. A row of targets is the word, its
    negative samples, then the word again as padding to a multiple of `_GROUP_SIZE`.
    """
    words = np.full(len(ids) + 2 + _PREFETCH_DISTANCE, -1, np.int32)
    size = 1
    for word in ids:
        words[size] = word
        size += (word < 0) | (
            (draw_random_bits(state) >> np.uint64(32)) <= thresholds[np.uint32(max(word, 0))]
        )
    words[size] = -1
    words = words[: size + 1]
    radii = np.empty(size + 1, np.int32)
    targets = np.empty((size + 1, -(-(negatives + 1) // _GROUP_SIZE) * _GROUP_SIZE), np.int32)
    for position, word in enumerate(words):
        radii[position] = 1 + scale_to_range(draw_random_bits(state), window)
        for slot in range(targets.shape[1]):
            targets[position, slot] = np.maximum(word, 0)
        for slot in range(1, negatives + 1):
            # Walker's alias method: the upper bits select an entry, the lower bits its word or its alias.
            bits = draw_random_bits(state)
            entry = scale_to_range(bits, len(alias_table))
            # Select with a bit mask, because a branch would be unpredictable.
            alias_mask = (np.int64(alias_table[entry, 0]) - np.int64(np.uint32(bits))) >> 63
            targets[position, slot] = entry ^ ((entry ^ np.int64(alias_table[entry, 1])) & alias_mask)
    return words, radii, targets


@kernel
def train_windows(
    words: Ints, radii: Ints, targets: Ints, inputs: Floats, outputs: Floats, rate: float, is_cbow: bool
) -> tuple[float, int]:
    """Update `inputs` and `outputs`: each context word, or their mean if `is_cbow`, predicts the center.

    Return the summed loss of a sample of the windows, and the size of that sample.
    """
    width = inputs.shape[1]
    slot_count = targets.shape[1]
    max_context_size = 2 * radii.max()
    inputs, outputs = inputs.reshape(-1), outputs.reshape(-1)
    starts = np.empty(max_context_size, np.int64)
    origin = np.zeros(1, np.int64)
    steps = np.empty(max_context_size * LANES, np.float32)
    rates, labels = np.zeros(slot_count + LANES, np.float32), np.zeros(slot_count + LANES, np.float32)
    labels[0] = 1
    mean, hidden = np.empty(width, np.float32), np.empty(width, np.float32)
    loss = 0.0
    loss_count = 0
    last = len(words) - 1
    for position in range(1, last):
        next_rows = targets[min(position + _PREFETCH_DISTANCE, last)]
        next_word = words[min(position + max_context_size // 2 + _PREFETCH_DISTANCE, last)]
        prefetch_row(inputs, max(next_word, 0) * width, width, True)
        word = words[position]
        if word < 0:
            continue
        size = 0
        for direction in (-1, 1):
            for distance in range(1, radii[position] + 1):
                context = words[np.uint32(position + direction * distance)]
                if context < 0:
                    break
                starts[size] = context * width
                size += 1
        if size == 0:
            continue
        target_rows = targets[position]
        for slot in range(slot_count):
            rates[slot] = rate if slot == 0 or target_rows[slot] != word else 0
        needs_loss = position % _LOSS_INTERVAL == 1
        loss_count += needs_loss
        if is_cbow:
            for lane in range(0, width, LANES):
                total = broadcast_scalar(0)
                for row in range(size):
                    total += load_vector(inputs, starts[row] + lane)
                store_vector(mean, lane, total * broadcast_scalar(1 / size))
                store_vector(hidden, lane, total * broadcast_scalar(1 / size))
            loss += _train_window(
                hidden, origin, 1, outputs, target_rows, rates, labels, steps, width, needs_loss, next_rows
            )
            add_scaled_row(hidden, 0, mean, 0, width, -1)
            # As in word2vec, each context word receives the full update of the mean.
            for row in range(size):
                add_scaled_row(inputs, starts[row], hidden, 0, width, 1)
        else:
            loss += _train_window(
                inputs, starts, size, outputs, target_rows, rates, labels, steps, width, needs_loss, next_rows
            )
    return loss, loss_count
