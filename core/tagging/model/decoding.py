"""Viterbi decoding under the IOB2 constraint that I-X follows only B-X or I-X."""

import numpy as np

from wordscope.core.utils.arrays import Floats, Ints


def decode_tags(log_probabilities: Floats, sentence_offsets: Ints, adjacency_penalty: float = 0) -> Ints:
    """Return the most probable valid `Tags.codes` for `log_probabilities` of shape (tokens, classes).

    A sequence loses `adjacency_penalty` for each entity that starts directly after another.
    """
    # A token where B is at least as probable as I for every type is independent of the previous token.
    # Splitting there does not change the result, and keeps the loops short in very long sentences.
    is_boundary = np.append((log_probabilities[:, 1::2] >= log_probabilities[:, 2::2]).all(axis=1), True)
    if adjacency_penalty:  # The previous token must also be certain to be O.
        is_boundary[1:] &= log_probabilities.argmax(axis=1) == 0
    is_boundary[sentence_offsets] = True
    offsets = np.flatnonzero(is_boundary)
    lengths = np.diff(offsets)
    order = np.argsort(-lengths, kind="stable")
    starts = offsets[:-1][order]
    # Segments are sorted by descending length, so those that extend to a given position form a prefix.
    active_counts = np.searchsorted(-lengths[order], -np.arange(lengths.max(initial=0)), "left").tolist()
    scores = log_probabilities.copy()
    scores[starts, 2::2] = -np.inf
    for position, count in enumerate(active_counts[1:], 1):
        indices = starts[:count] + position
        previous = scores[indices - 1]
        current = scores[indices]
        previous -= previous.max(axis=1, keepdims=True)
        current[:, 2::2] += np.maximum(previous[:, 1::2], previous[:, 2::2])
        current[:, 1::2] += np.maximum(previous[:, :1], -adjacency_penalty)
        scores[indices] = current
    codes: Ints = scores.argmax(axis=1).astype(np.int16)
    for position, count in reversed(list(enumerate(active_counts))[1:]):
        indices = starts[:count] + position
        before_begin = indices[codes[indices] % 2 == 1] - 1
        outside_losses = scores[before_begin].max(axis=1) - scores[before_begin, 0]
        codes[before_begin[outside_losses < adjacency_penalty]] = 0
        indices = indices[(codes[indices] > 0) & (codes[indices] % 2 == 0)]
        inside = codes[indices]
        codes[indices - 1] = inside - (scores[indices - 1, inside - 1] >= scores[indices - 1, inside])
    return codes
