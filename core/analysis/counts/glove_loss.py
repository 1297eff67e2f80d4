"""The GloVe loss, evaluated on arbitrary vectors and counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.counts.matrix import Counts
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.training.glove_weighting import compute_count_weights
from wordscope.core.utils.arrays import Floats, compute_reciprocals

_BIAS_FIT_WORD_COUNT = 500
_BIAS_FIT_ITERATIONS = 50


@dataclass(frozen=True)
class LossTerm:
    """`loss` is `weight * (dot_product + bias_sum - log(count)) ** 2`."""

    count: float
    weight: float
    dot_product: float
    bias_sum: float
    loss: float


def compute_weighting_curve(x_max: float, max_count: float) -> Floats:
    """Return points (x, f(x)) of the weighting function from 0 to `max(max_count, 1.5 * x_max)`."""
    counts = np.append(np.linspace(0, 1, 60) ** 2 * x_max, max(max_count, 1.5 * x_max))
    return np.column_stack([counts, compute_count_weights(counts, x_max)])


def get_center_and_context(embedding: Embedding) -> tuple[Embedding, Embedding]:
    """Return the center and context embeddings, or `embedding` twice if it has no context vectors."""
    if embedding.context is None:
        return embedding, embedding
    return embedding.using("centre"), embedding.using("context")


def _fit_biases(targets: Floats, weights: Floats) -> Floats:
    """Return the matrix b_i + b'_j fitted to `targets` by alternating weighted least squares."""
    weighted_targets = weights * targets
    row_sums, column_sums = weighted_targets.sum(1), weighted_targets.sum(0)
    row_scales, column_scales = compute_reciprocals(weights.sum(1)), compute_reciprocals(weights.sum(0))
    column_biases = np.zeros(targets.shape[1])
    for _ in range(_BIAS_FIT_ITERATIONS):
        row_biases = (row_sums - weights @ column_biases) * row_scales
        column_biases = (column_sums - row_biases @ weights) * column_scales
    return np.asarray(row_biases[:, None] + column_biases)


def compute_loss_terms(
    embedding: Embedding, counts: Counts, word: str, contexts: Sequence[str], x_max: float
) -> dict[str, LossTerm]:
    """Return the loss term of `word` with each of `contexts` that has a vector and a non-zero count.

    Embeddings store no biases, so they are refitted on these words and the most frequent ones.
    """
    if word not in embedding:
        return {}
    candidates = dict.fromkeys([word, *contexts, *counts.words[:_BIAS_FIT_WORD_COUNT]])
    words = [candidate for candidate in candidates if candidate in embedding]
    count_rows = list(map(counts.vocabulary.get_row, words))
    vector_rows = list(map(embedding.vocabulary.get_row, words))
    table = counts.get_dense_block(count_rows, count_rows).astype(float)
    weights = compute_count_weights(table, x_max)
    center_embedding, context_embedding = get_center_and_context(embedding)
    products = center_embedding.vectors[vector_rows] @ context_embedding.vectors[vector_rows].T
    residuals = np.log(np.where(table > 0, table, 1)) - products
    biases = _fit_biases(residuals, weights)
    losses = weights[0] * (biases[0] - residuals[0]) ** 2
    term_values = np.column_stack([table[0], weights[0], products[0], biases[0], losses]).tolist()
    terms = {context: LossTerm(*values) for context, values in zip(words, term_values, strict=True)}
    return {context: term for context, term in terms.items() if context in contexts and term.count > 0}
