"""The kernels that index the positions of words and join phrases."""

import numpy as np

from wordscope.core.kernels.jit import kernel
from wordscope.core.utils.arrays import Array, Floats, Ints


@kernel
def index_positions(ids: Ints, start: int, stop: int, cursors: Ints, positions: Ints) -> None:
    """Write the position of each token of `ids[start:stop]` to `positions`, advancing its word's cursor."""
    for position in range(start, stop):
        word_id = ids[position]
        if word_id >= 0:
            positions[cursors[word_id]] = position
            cursors[word_id] += 1


@kernel
def count_bigrams(
    ids: Ints, offsets: Ints, positions: Ints, words: Ints, is_eligible: Array, min_count: int
) -> Ints:
    """Return (first, second, count) rows for the bigrams of `words` and an eligible word, by first word."""
    capacity = 0
    for word in words:
        capacity += (offsets[word + 1] - offsets[word]) // min_count
    bigrams = np.empty((capacity, 3), np.int64)
    counts = np.zeros(len(is_eligible), np.int32)
    size = 0
    for word in words:
        successors = ids[positions[offsets[word] : offsets[word + 1]] + 1]
        for successor in successors:
            if successor >= 0:
                counts[successor] += 1
        for successor in successors:
            if successor >= 0:
                if counts[successor] >= min_count and is_eligible[successor] and successor != word:
                    bigrams[size, 0] = word
                    bigrams[size, 1] = successor
                    bigrams[size, 2] = counts[successor]
                    size += 1
                counts[successor] = 0
    return bigrams[:size].copy()


@kernel
def find_bigram_positions(
    ids: Ints, start: int, stop: int, row_offsets: Ints, second_words: Ints
) -> tuple[Ints, Ints]:
    """Return the positions in `start:stop` where a bigram begins, and its index in `second_words`.

    The bigrams of word w are `second_words[row_offsets[w]:row_offsets[w + 1]]`, which is sorted.
    """
    positions = np.empty(stop - start, np.int64)
    indices = np.empty(stop - start, np.int32)
    size = 0
    for position in range(start, stop):
        word = ids[position]
        if word < 0 or row_offsets[word] == row_offsets[word + 1]:
            continue
        candidates = second_words[row_offsets[word] : row_offsets[word + 1]]
        index = np.searchsorted(candidates, ids[position + 1])
        if index < len(candidates) and candidates[index] == ids[position + 1]:
            positions[size] = position
            indices[size] = row_offsets[word] + index
            size += 1
    return positions[:size].copy(), indices[:size].copy()


@kernel
def select_disjoint_bigrams(positions: Ints, scores: Floats) -> Array:
    """Return a mask of bigrams that share no token; of two that overlap, the higher score is selected."""
    is_selected = np.zeros(len(positions), np.bool_)
    for index, position in enumerate(positions):
        if index and is_selected[index - 1] and positions[index - 1] == position - 1:
            continue
        has_successor = index + 1 < len(positions) and positions[index + 1] == position + 1
        is_selected[index] = not (has_successor and scores[index + 1] > scores[index])
    return is_selected
