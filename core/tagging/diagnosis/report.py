"""The contents of an error report, apart from its markup."""

from dataclasses import dataclass

from wordscope.core.progress import Progress
from wordscope.core.tagging.data.scores import Score
from wordscope.core.tagging.diagnosis.cases import CaseGroup, group_rows, list_cases, select_occurrences
from wordscope.core.tagging.diagnosis.slices import (
    Reliability,
    SliceScore,
    compute_reliability,
    compute_slice_scores,
)
from wordscope.core.tagging.model.evaluation import EntityCase, ErrorAnalysis


@dataclass(frozen=True, eq=False)
class ErrorReport:
    analysis: ErrorAnalysis
    held_out_score: Score | None
    slices: list[SliceScore]
    reliability: Reliability | None
    errors: dict[int, EntityCase]  # By row, in text order.
    outcome_groups: list[CaseGroup]
    text_groups: list[CaseGroup]


def compute_held_out_score(analysis: ErrorAnalysis) -> Score | None:
    """Return the score without training sentences, if `analysis.score` includes both them and others."""
    if not 0 < analysis.score.training_sentence_count < len(analysis.sentences):
        return None
    return analysis.exclude_training_sentences().score


def build_report(analysis: ErrorAnalysis, progress: Progress | None = None) -> ErrorReport:
    """Compute everything that a report on `analysis` shows."""
    rows = analysis.select_rows()
    return ErrorReport(
        analysis,
        compute_held_out_score(analysis),
        compute_slice_scores(analysis),
        compute_reliability(analysis),
        dict(zip(rows.tolist(), list_cases(analysis, rows, progress), strict=True)),
        group_rows(analysis, rows, "outcome", progress),
        group_rows(analysis, select_occurrences(analysis, rows), "text", progress),
    )
