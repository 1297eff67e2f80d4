"""Pairwise similarities and the outlier of a small group of words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.projection.linear import Projection, project
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import Term
from wordscope.core.embedding.queries import Query, neighbors, odd_one_out
from wordscope.core.embedding.ranking import Match
from wordscope.core.errors import InputError
from wordscope.core.utils.arrays import Floats

MAX_WORDS = 200


@dataclass(frozen=True, eq=False)
class WordGroup:
    matches: list[Match]  # By ascending cosine with the mean direction; the arrays use the same order.
    cosines: Floats  # Shape (words, words).
    projection: Projection  # Centered on the mean.
    unknown_words: list[str]


def _resolve_words(embedding: Embedding, words: Sequence[str], min_count: int) -> tuple[list[str], list[str]]:
    """Return the labels of at least `min_count` known `words`, and the unknown words."""
    if len(words) > MAX_WORDS:
        raise InputError("Give at most {maximum} words, not {count:,}.", maximum=MAX_WORDS, count=len(words))
    labels, unknown_words = embedding.vocabulary.resolve_labels(words)
    if len(labels) >= min_count:
        return labels, unknown_words
    if unknown_words:
        raise embedding.vocabulary.create_unknown_word_error(unknown_words[0])
    raise InputError(
        "At least {minimum} distinct words are required, got {count}.", minimum=min_count, count=len(labels)
    )


def analyze_word_group(embedding: Embedding, words: Sequence[str]) -> WordGroup:
    """Rank and project `words`, omitting unknown ones if at least three remain."""
    labels, unknown_words = _resolve_words(embedding, words, 3)
    matches = odd_one_out(embedding, labels)
    group = embedding.select_words(match.word for match in matches)
    vectors = group.get_unit_vectors(slice(None))
    return WordGroup(matches, vectors @ vectors.T, project(group), unknown_words)


@dataclass(frozen=True, eq=False)
class WordSimilarities:
    words: list[str]
    cosines: Floats  # Shape (words, words).
    pair: tuple[int, int]  # Indices into `words`.
    neighbors: tuple[list[Match], list[Match]]  # Of each word of `pair`.
    unknown_words: list[str]

    @property
    def shared_neighbors(self) -> list[str]:
        second_words = {match.word for match in self.neighbors[1]}
        return [match.word for match in self.neighbors[0] if match.word in second_words]


def compare_words(
    embedding: Embedding, words: Sequence[str], pair: Sequence[str] = (), top: int = 20
) -> WordSimilarities:
    """Return the cosines of `words`, and the neighbors of `pair`, which defaults to the first two words."""
    labels, unknown_words = _resolve_words(embedding, words, 2)
    vectors = np.array([Query.from_terms(embedding, [Term(label)]).vector for label in labels])
    indices = [labels.index(word) for word in dict.fromkeys(pair) if word in labels]
    first, second = indices if len(indices) == 2 else (0, 1)
    return WordSimilarities(
        labels,
        (vectors @ vectors.T).clip(-1, 1),
        (first, second),
        (neighbors(embedding, labels[first], top), neighbors(embedding, labels[second], top)),
        unknown_words,
    )
