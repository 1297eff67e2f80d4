"""The operations of a training step in which NumPy's indexing or temporaries would dominate the time."""

import numpy as np

from wordscope.core.kernels.jit import kernel
from wordscope.core.utils.arrays import Floats, Ints


@kernel
def add_feature_vectors(inputs: Floats, ids: Ints, vectors: Floats) -> None:
    """Add `vectors[ids[i]].sum(axis=0)` to each `inputs[i]`, skipping the id 0."""
    for index in range(len(ids)):
        for slot in range(ids.shape[1]):
            feature_id = ids[index, slot]
            if feature_id:
                for dimension in range(vectors.shape[1]):
                    inputs[index, dimension] += vectors[feature_id, dimension]


@kernel
def update_word_vectors(
    word_ids: Ints,
    gradients: Floats,
    table: Floats,
    offsets: Ints,
    rows: Ints,
    sums: Floats,
    accumulators: Floats,
    learning_rate: float,
) -> None:
    """Take one AdaGrad step per word on the sum of its `gradients`. `sums` is zero between calls.

    `gradients[i]` applies to each of `word_ids[i]`, where a word may also be a character feature.
    The vector of word w is the first columns of `table[rows[offsets[w]:offsets[w + 1]]]`; word 0 has none.
    """
    dimensions = sums.shape[1]
    for index in range(len(word_ids)):
        for slot in range(word_ids.shape[1]):
            word_id = word_ids[index, slot]
            if word_id:
                for dimension in range(dimensions):
                    sums[word_id, dimension] += gradients[index, dimension]
    is_done = np.zeros(len(sums), np.bool_)
    for word_id in word_ids.ravel():
        if is_done[word_id]:
            continue
        is_done[word_id] = True
        total = sums[word_id]
        squared_norm = np.float32(0)
        for dimension in range(dimensions):
            squared_norm += total[dimension] * total[dimension]
        if squared_norm > 0:
            accumulators[word_id] += squared_norm / dimensions
            step_size = np.float32(learning_rate / np.sqrt(accumulators[word_id]))
            for row in rows[offsets[word_id] : offsets[word_id + 1]]:
                vector = table[row]
                for dimension in range(dimensions):
                    vector[dimension] -= step_size * total[dimension]
            total[:] = 0


@kernel
def replace_shared_part(
    weights: Floats, own_factors: Floats, profiles: Floats, previous: Floats, current: Floats
) -> None:
    """Set `weights` to `own_factors[:, None] * (weights - profiles.T @ previous) + profiles.T @ current`."""
    for position in range(len(weights)):
        factor = own_factors[position]
        left, right = profiles[0, position], profiles[1, position]
        for index in range(weights.shape[1]):
            own = weights[position, index] - left * previous[0, index] - right * previous[1, index]
            weights[position, index] = factor * own + left * current[0, index] + right * current[1, index]
