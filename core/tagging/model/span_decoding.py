"""Decoding of entities by their marginal probability, summed over all valid tag sequences.

The results of stored taggers depend on the constants.
"""

import numpy as np

from wordscope.core.kernels.jit import kernel
from wordscope.core.utils.arrays import Floats, Ints

# Neighboring windows overlap, so the product of their probabilities counts the same evidence repeatedly.
TEMPERATURE = 2.0
CONTINUATION_BONUS = 0.5  # The score of each transition from I-X to I-X.
_MIN_LOG_PROBABILITY = -100.0


def decode_spans(
    log_probabilities: Floats, sentence_offsets: Ints, adjacency_penalty: float, threshold: float
) -> Ints:
    """Return the `Tags.codes` of the entities whose marginal probability exceeds `threshold`.

    A sequence's score is the sum of its `log_probabilities` (tokens, classes) divided by `TEMPERATURE`,
    plus `CONTINUATION_BONUS`, minus `adjacency_penalty` for each entity directly after another.
    Of two overlapping entities, the more probable one is returned.
    """
    weights = np.exp(np.fmax(log_probabilities, _MIN_LOG_PROBABILITY) / TEMPERATURE)
    codes = np.zeros(len(weights), np.int16)
    offsets = sentence_offsets.astype(np.int64)
    _decode_sentences(weights, offsets, np.exp(-adjacency_penalty), threshold, codes)
    return codes


@kernel
def _decode_sentences(
    weights: Floats, offsets: Ints, adjacency_weight: float, threshold: float, codes: Ints
) -> None:
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        forward, backward, scales = _run_forward_backward(weights[start:stop], adjacency_weight)
        _select_spans(weights[start:stop], forward, backward, scales, threshold, codes[start:stop])


@kernel
def _run_forward_backward(weights: Floats, adjacency_weight: float) -> tuple[Floats, Floats, Floats]:
    """Return messages whose product is each tag's marginal probability, and each token's scale factor."""
    token_count, class_count = weights.shape
    continuation_weight = np.exp(CONTINUATION_BONUS)
    forward = np.empty((token_count, class_count))
    backward = np.empty((token_count, class_count))
    scales = np.empty(token_count)
    for index in range(token_count):
        outside = forward[index - 1, 0] if index else 1.0
        begin_weight = outside + adjacency_weight * (1 - outside)
        total = forward[index, 0] = weights[index, 0]
        for begin in range(1, class_count, 2):
            inside = begin + 1
            inside_weight = 0.0
            if index:
                inside_weight = forward[index - 1, begin] + continuation_weight * forward[index - 1, inside]
            forward[index, begin] = begin_weight * weights[index, begin]
            forward[index, inside] = inside_weight * weights[index, inside]
            total += forward[index, begin] + forward[index, inside]
        scales[index] = 1 / total
        for code in range(class_count):
            forward[index, code] *= scales[index]
            backward[index, code] = 1
    for index in range(token_count - 1, 0, -1):
        to_outside = backward[index, 0] * weights[index, 0]
        to_begin = 0.0
        for begin in range(1, class_count, 2):
            to_begin += backward[index, begin] * weights[index, begin]
        backward[index - 1, 0] = (to_outside + to_begin) * scales[index]
        to_end = to_outside + adjacency_weight * to_begin
        for inside in range(2, class_count, 2):
            to_inside = backward[index, inside] * weights[index, inside]
            backward[index - 1, inside - 1] = (to_end + to_inside) * scales[index]
            backward[index - 1, inside] = (to_end + continuation_weight * to_inside) * scales[index]
    return forward, backward, scales


@kernel
def _select_spans(
    weights: Floats, forward: Floats, backward: Floats, scales: Floats, threshold: float, codes: Ints
) -> None:
    """Write the entities of one sentence to `codes`. At most 1 / `threshold` candidates cover a token."""
    last_start = last_stop = 0
    last_probability = 0.0
    for start in range(len(codes)):
        for begin in range(1, weights.shape[1], 2):
            inside = begin + 1
            message = forward[start, begin]
            # The probability that an entity of this type starts at `start` and extends at least to `stop`.
            prefix_probability = message * backward[start, begin]
            stop = start + 1
            while prefix_probability > threshold:
                longer_probability = 0.0
                if stop < len(codes):
                    transition_weight = np.exp(CONTINUATION_BONUS) if stop > start + 1 else 1.0
                    message *= transition_weight * weights[stop, inside] * scales[stop]
                    longer_probability = message * backward[stop, inside]
                probability = prefix_probability - longer_probability
                is_overlapping = start < last_stop
                if probability > (last_probability if is_overlapping else threshold):
                    if is_overlapping:
                        codes[last_start:last_stop] = 0
                    codes[start:stop] = inside
                    codes[start] = begin
                    last_start, last_stop = start, stop
                    last_probability = probability
                prefix_probability = longer_probability
                stop += 1
