"""Solving an analogy on a worker thread."""

from dataclasses import dataclass

import numpy as np

from wordscope.app.model.states.analogy import AnalogyMethod
from wordscope.core.analysis.analogy.offset_plane import OffsetPlane, compute_offset_plane, place_ranked_words
from wordscope.core.analysis.analogy.offsets import rank_at_offset_fraction
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import parse_expression, reorder_as_analogy
from wordscope.core.embedding.queries import Answer, Query
from wordscope.core.embedding.ranking import Match
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats

_MATCH_COUNT = 10
_PLOTTED_MATCH_COUNT = 5


@dataclass(frozen=True, eq=False)
class AnalogyResult:
    query: Query  # With the whole offset; `answer.query` has the scaled offset.
    answer: Answer
    plane: OffsetPlane
    match_vectors: Floats
    match_positions: dict[str, Floats]
    explained_match: Match | None  # The expected word, or else the best match.
    contributions: Floats  # Of each term to the score of `explained_match`.
    unknown_words: list[str]


def solve_analogy(
    embedding: Embedding,
    expression: str,
    method: AnalogyMethod,
    raw: bool,
    keep_inputs: bool,
    expected_word: str,
    offset_percent: int,
    _: Progress,
) -> AnalogyResult:
    terms = reorder_as_analogy(parse_expression(expression, embedding))
    query = Query.from_terms(embedding, terms, method, raw)
    tracked_word = expected_word if expected_word in embedding else None
    answer = rank_at_offset_fraction(query, offset_percent / 100, _MATCH_COUNT, keep_inputs, tracked_word)
    explained_match = answer.expected or next(iter(answer.matches), None)
    get_row = embedding.vocabulary.get_row
    explained_rows = np.array([get_row(explained_match.word)] if explained_match else [], int)
    plane = compute_offset_plane(query)
    return AnalogyResult(
        query,
        answer,
        plane,
        query.get_vectors([get_row(match.word) for match in answer.matches]),
        place_ranked_words(plane, answer, _PLOTTED_MATCH_COUNT),
        explained_match,
        answer.query.compute_contributions(explained_rows).ravel(),
        [expected_word] if expected_word and not tracked_word else [],
    )
