"""Searching, sorting and grouping of the rows of an `ErrorAnalysis`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.evaluation import Entity, EntityCase, ErrorAnalysis
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Bools, Ints

type Grouping = Literal["text", "confusion", "outcome"]
type CaseColumn = Literal["outcome", "text", "gold", "predicted", "confidence", "sentence", "line"]

OUTCOME_NAMES = {
    "correct": Message("Correct"),
    "missed": Message("Missed"),
    "spurious": Message("Spurious"),
    "wrong type": Message("Wrong type"),
    "wrong boundary": Message("Wrong boundary"),
}
_BLOCK_SIZE = 2000


@dataclass(frozen=True, eq=False)
class CaseGroup:
    """`key` is (text,), (gold type, predicted type) with "" for no entity, or (outcome,)."""

    key: tuple[str, ...]
    rows: Ints


def _get_type(entity: Entity | None) -> str:
    return entity.type if entity else ""


_GROUP_KEYS: dict[Grouping, Callable[[EntityCase], tuple[str, ...]]] = {
    "text": lambda case: (case.text,),
    "confusion": lambda case: (_get_type(case.gold), _get_type(case.predicted)),
    "outcome": lambda case: (case.outcome,),
}
_SORT_KEYS: dict[CaseColumn, Callable[[EntityCase], Any]] = {
    "outcome": lambda case: case.outcome,
    "text": lambda case: case.text.casefold(),
    "gold": lambda case: _get_type(case.gold),
    "predicted": lambda case: _get_type(case.predicted),
    "sentence": lambda case: case.span.start,
    "line": lambda case: case.span.start,
}


def list_cases(analysis: ErrorAnalysis, rows: Ints, progress: Progress | None = None) -> list[EntityCase]:
    """Return `analysis.get_case` for each of `rows`."""
    progress = progress or Progress()
    cases: list[EntityCase] = []
    for block in parallel.split_range(len(rows), _BLOCK_SIZE):
        progress.raise_if_cancelled()
        cases += map(analysis.get_case, rows[block].tolist())
    return cases


def group_rows(
    analysis: ErrorAnalysis, rows: Ints, grouping: Grouping, progress: Progress | None = None
) -> list[CaseGroup]:
    """Partition `rows`, largest group first. Each group keeps the order of `rows`."""
    rows_by_key = defaultdict(list)
    for row, case in zip(rows.tolist(), list_cases(analysis, rows, progress), strict=True):
        rows_by_key[_GROUP_KEYS[grouping](case)].append(row)
    groups = [CaseGroup(key, np.array(members)) for key, members in rows_by_key.items()]
    return sorted(groups, key=lambda group: (-len(group.rows), group.key))


def select_occurrences(analysis: ErrorAnalysis, rows: Ints) -> Ints:
    """Return one of `rows` for each entity, since one that is predicted in several pieces has several."""
    return rows[np.unique(analysis.comparison.gold_spans[rows, 0], return_index=True)[1]]


def sort_rows(
    analysis: ErrorAnalysis,
    rows: Ints,
    column: CaseColumn,
    descending: bool = False,
    progress: Progress | None = None,
) -> Ints:
    """Return `rows` in a stable order by `column`."""
    if column == "confidence":  # The default order, which needs no Python object for each row.
        confidence = np.nan_to_num(analysis.row_confidence[rows])
        return rows[np.argsort(-confidence if descending else confidence, kind="stable")]
    keys = list(map(_SORT_KEYS[column], list_cases(analysis, rows, progress)))
    return rows[sorted(range(len(rows)), key=keys.__getitem__, reverse=descending)]


def _normalize_text(text: str) -> str:
    return "".join(text.casefold().split())


def search_spans(sentences: Sentences, spans: Ints, query: str, progress: Progress | None = None) -> Bools:
    """Return a mask of the `spans` whose sentence contains `query`, ignoring case and spaces."""
    progress = progress or Progress()
    query = _normalize_text(query)
    indices = np.searchsorted(sentences.offsets, spans[:, 0], "right") - 1
    is_match = np.zeros(len(sentences), bool)
    for index in np.unique(indices).tolist():
        progress.raise_if_cancelled()
        is_match[index] = query in _normalize_text("".join(sentences.get_tokens(sentences.get_span(index))))
    return np.asarray(is_match[indices])


def search_rows(analysis: ErrorAnalysis, rows: Ints, query: str, progress: Progress | None = None) -> Ints:
    """Return the `rows` whose sentence contains `query`, ignoring case and the spaces between tokens."""
    return rows[search_spans(analysis.sentences, analysis.comparison.union_spans[rows], query, progress)]


def get_context(sentences: Sentences, span: slice, max_tokens: int) -> tuple[str, str]:
    """Return the text before and after `span` in its sentence, each cut at `max_tokens` with an ellipsis."""
    sentence = sentences.get_span(sentences.get_sentence_index(span.start))
    start = max(sentence.start, span.start - max_tokens)
    stop = min(sentence.stop, span.stop + max_tokens)
    left = sentences.get_tokens(slice(start, span.start))
    right = sentences.get_tokens(slice(span.stop, stop))
    if start > sentence.start:
        left.insert(0, "…")
    if stop < sentence.stop:
        right.append("…")
    return " ".join(left), " ".join(right)
