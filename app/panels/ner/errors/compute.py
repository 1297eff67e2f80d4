"""The computations of the Errors panel, for worker threads."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordscope.app.model.library import Asset
from wordscope.app.model.states.ner import Change, Grouping, OutcomeFilter, SortColumn
from wordscope.app.model.view import VectorRole
from wordscope.app.panels.ner.shared.predictors import DatasetKey
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.scores import OUTCOMES
from wordscope.core.tagging.data.sentences import LabeledDataset, Tags
from wordscope.core.tagging.diagnosis.audit import LabelIssue, predict_out_of_fold, rank_label_issues
from wordscope.core.tagging.diagnosis.cases import (
    CaseGroup,
    group_rows,
    search_rows,
    search_spans,
    select_occurrences,
    sort_rows,
)
from wordscope.core.tagging.diagnosis.comparison import PredictorComparison, compare_analyses
from wordscope.core.tagging.diagnosis.slices import (
    Reliability,
    SliceScore,
    compute_reliability,
    compute_slice_scores,
)
from wordscope.core.tagging.model.decoding import decode_tags
from wordscope.core.tagging.model.evaluation import (
    ERROR_OUTCOMES,
    ErrorAnalysis,
    analyze_errors,
    update_gold_tags,
)
from wordscope.core.tagging.model.predictor import TaggedText, select_probabilities
from wordscope.core.utils.arrays import Floats, Ints

type SortOrder = tuple[SortColumn, bool]  # A column, and whether the order is descending.


@dataclass(frozen=True, eq=False)
class CaseList:
    """The listed rows, and the token span of each. `source` holds the entities of the rows."""

    source: ErrorAnalysis | PredictorComparison | Audit
    rows: Ints  # For a comparison, pairs of a baseline row and a candidate row.
    spans: Ints

    def find_row(self, span: slice | None, preferred_row: int) -> int | None:
        """Return a row of `span`. A gold entity has one for each prediction that overlaps it."""
        if span is None:
            return None
        rows = np.flatnonzero((self.spans[:, 0] == span.start) & (self.spans[:, 1] == span.stop))
        if preferred_row in rows:
            return preferred_row
        return int(rows[0]) if len(rows) else None


def run_predictor(key: DatasetKey, tagger: Asset | None, progress: Progress) -> ErrorAnalysis:
    """Tag the whole file. The result outlives corrections, so its gold tags may be stale."""
    return analyze_errors(key.dataset, tagger.value if tagger else None, progress)


def score_predictions(
    analysis: ErrorAnalysis, dataset: LabeledDataset, include_training_sentences: bool, _: Progress
) -> ErrorAnalysis:
    analysis = update_gold_tags(analysis, dataset)
    if not include_training_sentences:
        analysis = analysis.exclude_training_sentences()
    analysis.row_confidence  # noqa: B018  The UI thread would otherwise fill the caches.
    return analysis


# Errors and slices.


@dataclass(frozen=True, eq=False)
class FilteredCases:
    everything: CaseGroup
    group_counts: dict[CaseGroup, int]  # Largest first.


def filter_cases(
    analysis: ErrorAnalysis,
    outcome: OutcomeFilter,
    cell: tuple[int, int] | None,
    query: str,
    grouping: Grouping | None,
    progress: Progress,
) -> FilteredCases:
    rows = analysis.select_rows({"mistakes": ERROR_OUTCOMES, "all": OUTCOMES}.get(outcome, (outcome,)), cell)
    if query:
        rows = search_rows(analysis, rows, query, progress)
    groups = group_rows(analysis, rows, grouping, progress) if grouping else []
    counts = Counter({group: len(group.rows) for group in groups})
    if grouping == "text":
        counts = Counter({group: len(select_occurrences(analysis, group.rows)) for group in groups})
    return FilteredCases(CaseGroup((), rows), dict(counts.most_common()))


def _sort_rows(analysis: ErrorAnalysis, rows: Ints, order: SortOrder, progress: Progress) -> Ints:
    column, is_descending = order
    if column == "context":
        texts = [" ".join(analysis.sentences.get_tokens(slice(*span))) for span in _get_spans(analysis, rows)]
        return rows[sorted(range(len(rows)), key=texts.__getitem__, reverse=is_descending)]
    return sort_rows(analysis, rows, "predicted" if column == "baseline" else column, is_descending, progress)


def _get_spans(analysis: ErrorAnalysis, rows: Ints) -> Ints:
    return np.asarray(analysis.comparison.union_spans[rows])


def list_errors(
    analysis: ErrorAnalysis,
    group: CaseGroup,
    slice_score: SliceScore | None,
    order: SortOrder,
    progress: Progress,
) -> CaseList:
    rows = group.rows if slice_score is None else np.intersect1d(group.rows, slice_score.rows)
    rows = _sort_rows(analysis, rows, order, progress)
    return CaseList(analysis, rows, _get_spans(analysis, rows))


@dataclass(frozen=True, eq=False)
class Slices:
    scores: list[SliceScore]
    reliability: Reliability | None


def compute_slices(analysis: ErrorAnalysis, _: Progress) -> Slices:
    return Slices(compute_slice_scores(analysis), compute_reliability(analysis))


# Comparison.


def compare_predictions(
    baseline: ErrorAnalysis,
    candidate: ErrorAnalysis,
    dataset: LabeledDataset,
    include_training_sentences: bool,
    progress: Progress,
) -> PredictorComparison:
    return compare_analyses(
        update_gold_tags(baseline, dataset),
        update_gold_tags(candidate, dataset),
        progress,
        include_training_sentences=include_training_sentences,
    )


def list_changes(
    comparison: PredictorComparison, change: Change, query: str, order: SortOrder, progress: Progress
) -> CaseList:
    pairs: Ints = getattr(comparison, change)
    side, analysis = (0, comparison.baseline) if order[0] == "baseline" else (1, comparison.candidate)
    rows = pairs[:, side]
    if query:
        rows = search_rows(analysis, rows, query, progress)
    pair_indices = {row: index for index, row in enumerate(pairs[:, side].tolist())}
    pairs = pairs[[pair_indices[row] for row in _sort_rows(analysis, rows, order, progress).tolist()]]
    return CaseList(comparison, pairs, comparison.candidate.comparison.gold_spans[pairs[:, 1], :2])


# The audit.


@dataclass(frozen=True, eq=False)
class OutOfFoldPrediction:
    log_probabilities: Floats
    text: TaggedText


@dataclass(frozen=True, eq=False)
class Audit:
    prediction: TaggedText
    issues: list[LabelIssue]


def cross_validate(
    key: DatasetKey, types: tuple[str, ...], vectors: Asset, role: VectorRole, progress: Progress
) -> OutOfFoldPrediction:
    log_probabilities = predict_out_of_fold(key.dataset, vectors.get_embedding(role), progress)
    codes = decode_tags(log_probabilities, key.sentences.offsets)
    text = TaggedText(key.sentences, Tags(types, codes), select_probabilities(log_probabilities, codes))
    return OutOfFoldPrediction(log_probabilities, text)


def rank_issues(prediction: OutOfFoldPrediction, dataset: LabeledDataset, _: Progress) -> Audit:
    return Audit(prediction.text, rank_label_issues(dataset, prediction.log_probabilities))


def list_issues(audit: Audit, query: str, order: SortOrder, progress: Progress) -> CaseList:
    column, is_descending = order
    issues = audit.issues
    spans = np.array(
        [
            (
                min(issue.span.start, issue.suggested_span.start),
                max(issue.span.stop, issue.suggested_span.stop),
            )
            for issue in issues
        ],
        int,
    ).reshape(-1, 2)
    rows = np.arange(len(issues))
    if query:
        rows = rows[search_spans(audit.prediction.sentences, spans, query, progress)]

    def get_key(row: int) -> Any:
        issue = issues[row]
        keys = {"confidence": issue.score, "gold": issue.label, "predicted": issue.suggested}
        return (keys | dict.fromkeys(("text", "context"), issue.text.casefold())).get(
            column, issue.span.start
        )

    rows = np.array(sorted(rows.tolist(), key=get_key, reverse=is_descending), int)
    return CaseList(audit, rows, spans[rows])
