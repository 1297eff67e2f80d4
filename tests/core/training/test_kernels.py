"""The compiled kernels against numpy references, and their gradients against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import random_array
from scipy.special import expit, log_expit

from tests.core.synthetic import compute_numeric_gradient
from wordscope.core import Progress
from wordscope.core.kernels.rows import create_random_state
from wordscope.core.kernels.simd import copy_padded
from wordscope.core.training import glove, svd
from wordscope.core.training.method import TrainingContext
from wordscope.core.training.settings import TrainingSettings
from wordscope.core.training.word2vec import build_alias_table, compute_subsampling_thresholds
from wordscope.core.training.word2vec_kernels import sample_windows, train_windows

FREQUENCIES = np.array([5000, 2000, 1000, 500, 300, 100, 50, 50])


def make_matrix_pair(dimensions, word_count=8):
    return np.random.default_rng(1).normal(0, 0.8 * dimensions**-0.25, (2, word_count, dimensions))


def make_windows(ids, sample=0, negatives=5, window=3):
    tables = compute_subsampling_thresholds(FREQUENCIES, sample), build_alias_table(FREQUENCIES**0.75)
    return sample_windows(np.int32(ids), *tables, negatives, window, create_random_state(0))


def run_word2vec_kernel(windows, inputs, outputs, rate, is_cbow):
    """Return the loss and updated copies of `inputs` and `outputs`."""
    updated = copy_padded(inputs), copy_padded(outputs)
    loss, _ = train_windows(*windows, *updated, rate, is_cbow)
    assert not any(matrix[:, inputs.shape[1] :].any() for matrix in updated)
    return loss, *(matrix[:, : inputs.shape[1]] for matrix in updated)


def run_word2vec_reference(words, radii, targets, inputs, outputs, rate, is_cbow):
    """Update `inputs` and `outputs` in place."""
    line_ids = np.cumsum(words < 0)
    for position, word in enumerate(words):
        contexts = [
            context
            for index, context in enumerate(words)
            if 0 < abs(index - position) <= radii[position]
            and line_ids[index] == line_ids[position]
            and context >= 0
        ]
        if word < 0 or not contexts:
            continue
        hidden = inputs[contexts].mean(axis=0, keepdims=True) if is_cbow else inputs[contexts]
        for start in range(0, targets.shape[1], 6):
            group = targets[position, start : start + 6]
            labels = np.arange(start, start + 6) == 0
            errors = rate * (labels - expit(hidden @ outputs[group].T)) * (labels | (group != word))
            steps = errors @ outputs[group]
            if is_cbow:
                np.add.at(outputs, group, errors.T @ hidden)
                np.add.at(inputs, contexts, steps)
            else:  # A word that occurs twice in a window is already updated at its second occurrence.
                for context, error, step in zip(contexts, errors, steps, strict=True):
                    np.add.at(outputs, group, np.outer(error, inputs[context]))
                    inputs[context] += step
            hidden = hidden + steps if is_cbow else inputs[contexts]


@pytest.mark.parametrize("is_cbow", [False, True], ids=["skipgram", "cbow"])
@pytest.mark.parametrize(("dimensions", "negatives"), [(1, 1), (16, 5), (37, 8)])
def test_word2vec_matches_reference(dimensions, negatives, is_cbow):
    windows = make_windows(np.random.default_rng(0).integers(-1, 8, 60), negatives=negatives)
    inputs, outputs = make_matrix_pair(dimensions)
    _, *actual = run_word2vec_kernel(windows, inputs, outputs, 0.05, is_cbow)
    run_word2vec_reference(*windows, inputs, outputs, 0.05, is_cbow)
    assert_allclose(actual, [inputs, outputs], atol=2e-4)


@pytest.mark.parametrize("is_cbow", [False, True], ids=["skipgram", "cbow"])
def test_word2vec_step_matches_numeric_gradient(is_cbow):
    words = np.int32([-1, 0, 1, 2, -1])
    radii = np.int32([0, 2, 0, 0, 0])  # Only word 0 has a window.
    targets = np.int32([[0, 3, 4, 4, 6, 7]] * 5)
    inputs, outputs = make_matrix_pair(5)

    def compute_loss():
        hidden = inputs[1:3].mean(axis=0, keepdims=True) if is_cbow else inputs[1:3]
        return -log_expit(hidden @ outputs[targets[0]].T * [1, -1, -1, -1, -1, -1]).sum()

    loss, new_inputs, new_outputs = run_word2vec_kernel(
        (words, radii, targets), inputs, outputs, 0.1, is_cbow
    )
    assert loss == pytest.approx(compute_loss() / (1 if is_cbow else 2), rel=1e-4)
    # As in word2vec, both of CBOW's context words receive the full update of their mean.
    input_gradient = compute_numeric_gradient(compute_loss, inputs) * (2 if is_cbow else 1)
    assert_allclose((inputs - new_inputs) / 0.1, input_gradient, atol=1e-3)
    assert_allclose((outputs - new_outputs) / 0.1, compute_numeric_gradient(compute_loss, outputs), atol=1e-3)


def test_sampled_windows_follow_expected_distributions():
    words, radii, targets = make_windows(np.tile(np.arange(-1, 8), 20_000), sample=0.01)
    probabilities = FREQUENCIES / FREQUENCIES.sum()
    retention_rates = np.minimum((np.sqrt(probabilities / 0.01) + 1) * 0.01 / probabilities, 1)
    assert_allclose(np.bincount(words[words >= 0]) / 20_000, retention_rates, atol=0.01)
    assert np.count_nonzero(words < 0) == 20_002
    assert_allclose(np.bincount(radii) / len(radii), [0, 1 / 3, 1 / 3, 1 / 3], atol=0.01)
    negatives = targets[:, 1:].ravel()
    noise = FREQUENCIES**0.75
    assert_allclose(np.bincount(negatives) / len(negatives), noise / noise.sum(), atol=0.003)


def run_glove_kernel(cells, center, context, biases, rate):
    """Return the loss and updated copies of `center`, `context` and `biases`."""
    tile = np.array([(row, column, np.log(count)) for row, column, count in cells], glove.CELL_DTYPE)
    states = np.ones((2, len(center), 4), np.float32)
    states[:, :, 0] = biases
    updated = copy_padded(center), copy_padded(context)
    loss = glove.train_tile(tile, (0, 0, 1), *updated, *states, center.shape[1], 10.0, rate)
    return loss, *(matrix[:, : center.shape[1]] for matrix in updated), states[:, :, 0]


@pytest.mark.parametrize("count", [0.5, 3, 40])
def test_glove_step_matches_numeric_gradient(count):
    center, context = make_matrix_pair(5)
    biases = make_matrix_pair(1)[:, :, 0]

    def compute_loss():
        error = center[2] @ context[5] + biases[0, 2] + biases[1, 5] - np.log(count)
        return min(1, (count / 10) ** 0.75) * error**2

    loss, *updated = run_glove_kernel([(2, 5, count)], center, context, biases, 0.1)
    assert loss == pytest.approx(compute_loss(), rel=1e-4)
    for before, after in zip((center, context, biases), updated, strict=True):
        assert_allclose((before - after) / 0.1, compute_numeric_gradient(compute_loss, before) / 2, atol=1e-4)


def test_glove_matches_reference_adagrad():
    rng = np.random.default_rng(0)
    cells = list(zip(*rng.integers(8, size=(2, 80)), rng.uniform(0.2, 30, 80), strict=True))
    vectors = make_matrix_pair(21)
    biases = np.zeros((2, 8))
    vector_squares, bias_squares = np.ones((2, 2, 8))
    _, center, context, actual_biases = run_glove_kernel(cells, *vectors, biases, 0.1)
    for row, column, count in cells:
        pair = [0, 1], [row, column]
        weight = min(1, (count / 10) ** 0.75)
        error = weight * (vectors[pair].prod(0).sum() + biases[pair].sum() - np.log(count))
        gradients = error * vectors[pair][::-1]
        vectors[pair] -= 0.1 * gradients / np.sqrt(vector_squares[pair])[:, None]
        biases[pair] -= 0.1 * error / np.sqrt(bias_squares[pair])
        vector_squares[pair] += (gradients**2).mean(axis=1)
        bias_squares[pair] += error**2
    assert_allclose([center, context], vectors, atol=1e-4)
    assert_allclose(actual_biases, biases, atol=1e-4)


def test_tiles_partition_count_matrix():
    matrix = random_array((40, 40), density=0.3, format="csr", dtype=np.float32, random_state=0)
    training = TrainingContext(None, 40, TrainingSettings(threads=2), Progress())
    actual = np.zeros((40, 40))
    for row_group, tiles in enumerate(glove.build_tiles(matrix, 3, training)):
        for column_group, tile in enumerate(tiles):
            indices = tile["row"] * 3 + row_group, tile["column"] * 3 + column_group
            np.add.at(actual, indices, np.exp(tile["log_count"]))
    assert_allclose(actual, matrix.toarray(), rtol=1e-5)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_sparse_product_matches_scipy(transposed, threads):
    matrix = random_array((70, 50), density=0.2, format="csr", dtype=np.float32, random_state=0)
    operand = matrix.T if transposed else matrix
    source = copy_padded(make_matrix_pair(40, operand.shape[1])[0])
    actual = svd._multiply_sparse(matrix, source, transposed, Progress(), threads)
    assert_allclose(actual, operand @ source, atol=1e-5)
