import numpy as np
import pytest
from scipy.sparse import csr_array

from wordscope.core.counts.marginals import Marginals
from wordscope.core.counts.reweighting import (
    ReweightingOptions,
    reweight_matrix,
)

WORDS = ["The", "cat", "of", "dog", "sat", "mat"]
CONTENT_WORD_MASK = np.array([0, 1, 0, 1, 1, 1])
COUNTS = (
    np.random.default_rng(0).poisson(np.outer([9, 4, 1, 0, 2, 1], [3, 2, 1, 0.5, 0.3, 0])).astype(np.float32)
)


def compute_correlation(counts):
    total = counts.sum()
    row_sums, column_sums = counts.sum(1, keepdims=True), counts.sum(0, keepdims=True)
    scale = np.sqrt(row_sums * (total - row_sums) * column_sums * (total - column_sums))
    return np.sqrt(np.nan_to_num((total * counts - row_sums * column_sums) / scale).clip(0))


def compute_ppmi(counts):
    smoothed = counts.sum(0) ** 0.75
    return np.nan_to_num(np.log(counts / counts.sum(1, keepdims=True) / (smoothed / smoothed.sum()))).clip(0)


@pytest.mark.parametrize(
    ("options", "formula"),
    [
        ({}, lambda counts: counts),
        ({"log": True}, np.log1p),
        ({"cap": 3}, lambda counts: np.minimum(counts, 3)),
        ({"drop_function_words": True}, lambda counts: counts * CONTENT_WORD_MASK),
        ({"correlation": True}, compute_correlation),
        ({"ppmi": True}, compute_ppmi),
        (
            {"drop_function_words": True, "cap": 5, "log": True, "correlation": True, "ppmi": True},
            lambda counts: compute_ppmi(
                compute_correlation(np.log1p(np.minimum(counts * CONTENT_WORD_MASK, 5)))
            ),
        ),
    ],
)
def test_reweighting_matches_dense_formula(options, formula):
    matrix = csr_array(COUNTS)
    with np.errstate(all="ignore"):
        expected = formula(COUNTS.astype(float))
    actual = reweight_matrix(matrix, ReweightingOptions(**options), WORDS)
    assert actual.toarray() == pytest.approx(expected, abs=1e-5)
    assert (matrix.toarray() == COUNTS).all()


def test_function_words_are_dropped_from_rows():
    options = ReweightingOptions(drop_function_words=True)
    actual = reweight_matrix(csr_array(COUNTS), options, WORDS, words_on_rows=True)
    assert (actual.toarray() == COUNTS * CONTENT_WORD_MASK[:, None]).all()


@pytest.mark.parametrize("counts", [[[0, 0], [0, 0]], [[4]]])
def test_degenerate_matrix_gives_zeros(counts):
    options = ReweightingOptions(correlation=True, ppmi=True)
    assert not reweight_matrix(csr_array(np.float32(counts)), options).toarray().any()


@pytest.mark.parametrize(("column_sums", "expected"), [([16, 1, 0], [8 / 9, 1 / 9, 0]), ([0, 0], [0, 0])])
def test_context_probabilities_are_smoothed_and_normalized(column_sums, expected):
    sums = np.float64(column_sums)
    assert Marginals.from_sums(sums, sums, sums).compute_context_probabilities() == pytest.approx(expected)
