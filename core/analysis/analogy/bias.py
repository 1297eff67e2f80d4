"""The word embedding association test (WEAT) of Caliskan, Bryson and Narayanan (2017)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import Term
from wordscope.core.embedding.queries import Query
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, find_top_indices
from wordscope.core.utils.parallel import split_range

MAX_WORDS = 500
_MAX_EXACT_PARTITIONS = 200_000
_SAMPLED_PARTITIONS = 100_000
_BLOCK_VALUES = 1_000_000
_SEARCH_VOCABULARY_SIZE = 20_000


@dataclass(frozen=True, eq=False)
class WeatResult:
    """The result of `weat`.

    Attributes:
        effect_size: The mean association of X less that of Y, in sample standard deviations over both.
        p_value: The one-sided probability of so large a difference under a random partition of the targets.
        is_exact: Whether every partition was enumerated instead of sampled.
        targets: The words of X and of Y, in the model's spelling.
        associations: For X and for Y, each word's mean cosine with A less its mean cosine with B.
        null_effect_sizes: The effect size of each partition.
    """

    effect_size: float
    p_value: float
    is_exact: bool
    targets: tuple[list[str], list[str]]
    associations: tuple[Floats, Floats]
    null_effect_sizes: Floats


def _resolve_list(embedding: Embedding, name: str, words: Sequence[str]) -> tuple[list[str], Floats]:
    """Return the distinct labels of `words` and their unit vectors."""
    if isinstance(words, str) or not 1 <= len(words) <= MAX_WORDS:
        raise InputError("{name} must be a list of 1 to {maximum} words.", name=name, maximum=MAX_WORDS)
    labels = list(dict.fromkeys(map(embedding.vocabulary.get_label, words)))
    return labels, np.array([Query.from_terms(embedding, [Term(label)]).vector for label in labels], float)


def compute_bias_axis(embedding: Embedding, a: Sequence[str], b: Sequence[str]) -> Floats:
    """Return the mean unit vector of `a` less that of `b`, which for seed pairs is their mean offset."""
    a_mean, b_mean = (_resolve_list(embedding, *item)[1].mean(axis=0) for item in (("A", a), ("B", b)))
    return np.asarray(a_mean - b_mean)


def compute_associations(
    embedding: Embedding, name: str, words: Sequence[str], axis: Floats
) -> dict[str, float]:
    """Return the dot product of `axis` with the unit vector of each of `words`, the list called `name`."""
    labels, vectors = _resolve_list(embedding, name, words)
    return dict(zip(labels, (vectors @ axis).tolist(), strict=True))


def _compute_subset_sums(values: Floats, size: int, progress: Progress) -> tuple[Floats, bool]:
    """Return the sum of each subset of `size` `values`, and whether these are all subsets or a sample."""
    if math.comb(len(values), size) <= _MAX_EXACT_PARTITIONS:
        smaller_size = min(size, len(values) - size)
        subsets = np.fromiter(chain.from_iterable(combinations(values.tolist(), smaller_size)), float)
        sums = subsets.reshape(-1, smaller_size).sum(axis=1)
        return sums if smaller_size == size else values.sum() - sums, True
    generator = np.random.default_rng(0)
    blocks = [values[:size].sum(keepdims=True)]  # Counting the observed partition keeps the p-value above 0.
    for block in split_range(_SAMPLED_PARTITIONS - 1, _BLOCK_VALUES // len(values)):
        progress.report_step(Message("Permuting the targets"), block.start / _SAMPLED_PARTITIONS)
        copies = np.broadcast_to(values, (block.stop - block.start, len(values)))
        blocks.append(generator.permuted(copies, axis=1)[:, :size].sum(axis=1))
    return np.concatenate(blocks), False


def weat(
    embedding: Embedding,
    x: Sequence[str],
    y: Sequence[str],
    a: Sequence[str],
    b: Sequence[str],
    progress: Progress | None = None,
) -> WeatResult:
    """Test whether the targets `x` are more associated than `y` with the attributes `a` rather than `b`.

    Args:
        embedding: The model to test.
        x: The first list of target words, such as career words.
        y: The second list of target words, such as family words.
        a: The first list of attribute words, such as male terms.
        b: The second list of attribute words, such as female terms.
        progress: Receives progress and can cancel.

    Returns:
        The `effect_size` and `p_value`. The test is exact up to 200,000 partitions, and otherwise uses a
        seeded sample of 100,000.

    Raises:
        UnknownWordError: A word is not in the vocabulary.
        InputError: A list is empty or too long, a word has a zero vector or is in both `x` and `y`, or all
            associations are equal.
    """
    x_words, x_vectors = _resolve_list(embedding, "X", x)
    y_words, y_vectors = _resolve_list(embedding, "Y", y)
    if shared_words := [word for word in x_words if word in y_words]:
        raise InputError("“{word}” is in both lists of targets. Remove it from one.", word=shared_words[0])
    axis = compute_bias_axis(embedding, a, b)
    associations = x_vectors @ axis, y_vectors @ axis
    values = np.concatenate(associations)
    if (deviation := values.std(ddof=1)) < 1e-7:
        raise InputError("All targets have the same association, so the effect size is undefined.")
    effect_size = float((associations[0].mean() - associations[1].mean()) / deviation)
    sums, is_exact = _compute_subset_sums(values, len(x_words), progress or Progress())
    null_effect_sizes = (sums / len(x_words) - (values.sum() - sums) / len(y_words)) / deviation
    return WeatResult(
        effect_size,
        float(np.mean(null_effect_sizes >= effect_size - 1e-9)),
        is_exact,
        (x_words, y_words),
        associations,
        null_effect_sizes,
    )


def find_axis_extremes(
    embedding: Embedding, axis: Floats, excluded_words: Sequence[str], top: int
) -> list[list[tuple[str, float]]]:
    """Return the frequent words with the most positive associations, and those with the most negative."""
    rows = slice(_SEARCH_VOCABULARY_SIZE)
    associations = (embedding.vectors[rows] @ axis.astype(np.float32)) * embedding.inverse_norms[rows]
    excluded_rows = embedding.vocabulary.resolve_words(excluded_words)[0]
    associations[[row for row in excluded_rows if row < len(associations)]] = 0
    return [
        [
            (embedding.words[row], float(associations[row]))
            for row in find_top_indices(scores, top)
            if scores[row] > 0
        ]
        for scores in (associations, -associations)
    ]
