import numpy as np
import pytest

from wordscope.core import Embedding, corpus_of, count
from wordscope.core.analysis.counts.glove_loss import compute_loss_terms


def test_loss_terms_use_least_squares_biases():
    rng = np.random.default_rng(0)
    words = list("abcdef")
    counts = count(corpus_of(" ".join(rng.choice(words, 60))), words, window=1)
    vectors = rng.normal(size=(6, 3))
    table = counts.matrix.toarray()
    rows, columns = np.nonzero(table)
    values = table[rows, columns]
    sqrt_weights = np.minimum(1, (values / 4) ** 0.75) ** 0.5
    design_matrix = np.hstack([np.eye(6)[rows], np.eye(6)[columns]]) * sqrt_weights[:, None]
    targets = (np.log(values) - (vectors @ vectors.T)[rows, columns]) * sqrt_weights
    losses = (design_matrix @ np.linalg.lstsq(design_matrix, targets)[0] - targets) ** 2

    terms = compute_loss_terms(Embedding.of(words, vectors), counts, "a", words, 4)
    expected = {
        words[column]: loss for column, loss in zip(columns[rows == 0], losses[rows == 0], strict=True)
    }
    assert {word: term.loss for word, term in terms.items()} == pytest.approx(expected, abs=1e-4)
