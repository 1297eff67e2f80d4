"""Comparison of one query's rankings by cosine similarity and by Euclidean distance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import Term
from wordscope.core.embedding.queries import Answer, Query
from wordscope.core.utils.arrays import compute_row_norms, normalize_rows


@dataclass(frozen=True)
class WordStatistics:
    frequency_rank: int  # One-based.
    norm: float
    cosine: float  # With the unnormalized query vector, from which distances are measured.


@dataclass(frozen=True, eq=False)
class MetricComparison:
    cosine_answer: Answer
    distance_answer: Answer
    word_statistics: dict[str, WordStatistics]  # For the union of the two rankings.
    shared_words: set[str]

    @property
    def query_norm(self) -> float:
        return float(compute_row_norms(self.distance_answer.query.vector))

    def compute_median_norm(self, answer: Answer) -> float:
        """Return the median norm of the matches in `answer`, or 0 if it has none."""
        return float(np.median([self.word_statistics[match.word].norm for match in answer.matches] or 0))


def compare_metrics(
    embedding: Embedding, terms: Sequence[Term], top: int = 10, raw: bool = False, keep_inputs: bool = False
) -> MetricComparison:
    """Rank words for `terms` by both metrics. `raw` affects only the cosine: distance never normalizes."""
    cosine_answer = Query.from_terms(embedding, terms, "add", raw).compute_answer(top, keep_inputs)
    distance_answer = Query.from_terms(embedding, terms, "euclidean", raw).compute_answer(top, keep_inputs)
    cosine_words = [match.word for match in cosine_answer.matches]
    distance_words = [match.word for match in distance_answer.matches]
    direction = normalize_rows(distance_answer.query.vector)
    statistics = {}
    for word in cosine_words + distance_words:
        row = embedding.vocabulary.get_row(word)
        cosine = float(normalize_rows(embedding[word]) @ direction)
        statistics[word] = WordStatistics(row + 1, float(embedding.norms[row]), cosine)
    shared_words = set(cosine_words) & set(distance_words)
    return MetricComparison(cosine_answer, distance_answer, statistics, shared_words)
