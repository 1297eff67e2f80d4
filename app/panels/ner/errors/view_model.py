"""The tables, bars and drawings of the Errors panel."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from wordscope.app.i18n import tr
from wordscope.app.model.states.ner import Change, Grouping, SortColumn
from wordscope.app.panels.ner.errors.compute import Audit, CaseList, SortOrder
from wordscope.app.panels.ner.shared.case_table import format_snippet
from wordscope.app.plots.bars import Bar
from wordscope.app.plots.drawing import Drawing, Line, Marker
from wordscope.app.plots.figure import format_signed
from wordscope.app.plots.heatmap import Matrix
from wordscope.app.plots.table import Records
from wordscope.app.style.theme import ColorKey
from wordscope.app.widgets.formula import format_operand
from wordscope.core.messages import Message
from wordscope.core.tagging.data.scores import Score
from wordscope.core.tagging.data.sentences import OUTSIDE_TAG, LabeledDataset
from wordscope.core.tagging.diagnosis.cases import OUTCOME_NAMES, CaseGroup
from wordscope.core.tagging.diagnosis.comparison import PredictorComparison
from wordscope.core.tagging.diagnosis.slices import Reliability, SliceScore
from wordscope.core.tagging.model.evaluation import EntityCase, ErrorAnalysis

type Cells = dict[SortColumn, object]
FILTER_TITLES: dict[Any, Message] = {
    "mistakes": Message("All errors"),
    **{
        name: OUTCOME_NAMES[name]
        for name in ("missed", "spurious", "wrong type", "wrong boundary", "correct")
    },
    "all": Message("Everything"),
}
CHANGE_TITLES: dict[Change, Message] = {
    "fixed": Message("Fixed"),
    "broken": Message("Broken"),
    "still_wrong": Message("Still wrong"),
}
_CHANGE_COLORS: dict[Change, ColorKey] = {"fixed": 2, "broken": 1, "still_wrong": "muted"}
_NO_ENTITY = "—"
_MAX_GROUPS = 200


def describe_scored_sentences(analysis: ErrorAnalysis) -> str:
    count = analysis.training_sentence_count
    if analysis.excludes_training_sentences:
        return tr("on {count:,} held-out sentences", count=len(analysis.sentences) - count)
    if count:
        return tr("inflated by {count:,} training sentences", count=count)
    if not analysis.predictor.has_training_record:
        return tr("training data unknown")
    return tr("on {count:,} held-out sentences", count=len(analysis.sentences))


def _list_scores(analysis: ErrorAnalysis) -> dict[str, Score]:
    return {"": analysis.comparison.overall_score, **analysis.comparison.scores_by_type}


def create_score_records(analysis: ErrorAnalysis) -> Records:
    rows = [
        (name or tr("overall"), score.precision, score.recall, score.f1, score.gold_count)
        for name, score in _list_scores(analysis).items()
    ]
    return Records.from_rows([tr("type"), tr("precision"), tr("recall"), "F1", tr("entities")], rows)


def create_confusion_matrix(analysis: ErrorAnalysis) -> Matrix:
    labels = [*analysis.comparison.types, tr("none")]
    values = analysis.comparison.confusion_matrix.astype(float)
    return Matrix(values, labels, labels, tr("entities"), linked_axes=(False, False))


def format_score_formula(score: Score) -> tuple[str, str]:
    precision, recall, f1 = map(format_operand, (score.precision, score.recall, score.f1))
    return (
        rf"P = \frac{{{score.correct_count}}}{{{score.predicted_count}}} = {precision}, "
        rf"\quad R = \frac{{{score.correct_count}}}{{{score.gold_count}}} = {recall}, "
        rf"\quad F_1 = \frac{{2 P R}}{{P + R}} = {f1}",
        tr("Precision and recall: true positives over the predicted entities and over the gold ones."),
    )


def format_group(key: Sequence[str], grouping: Grouping) -> str:
    if grouping == "outcome":
        return tr(OUTCOME_NAMES[key[0]])
    return " → ".join(name or tr("none") for name in key)


def create_group_bars(
    counts: dict[CaseGroup, int], grouping: Grouping, selected: CaseGroup | None
) -> list[Bar]:
    bars = []
    for group, count in islice(counts.items(), _MAX_GROUPS):
        label = format_group(group.key, grouping)
        bars.append(
            Bar(
                label if len(label) <= 22 else f"{label[:21]}…",
                count,
                f"{count:,}",
                key=group.key,
                tooltip=f"{label}  {count:,}",
                is_bold=group is selected,
                is_muted=selected is not None and group is not selected,
            )
        )
    return bars


def create_slice_bars(slices: list[SliceScore], selected: SliceScore | None) -> list[Bar]:
    attributes = list(dict.fromkeys(item.attribute for item in slices))
    return [
        Bar(
            tr(item.name),
            item.score.f1,
            color=attributes.index(item.attribute),
            prefix=f"{item.score.gold_count:,}",
            key=item.key,
            tooltip=tr(
                "{attribute}: {name}\nprecision {precision:.3f}, recall {recall:.3f}, {count:,} entities",
                attribute=item.attribute,
                name=item.name,
                precision=item.score.precision,
                recall=item.score.recall,
                count=item.score.gold_count,
            ),
            is_bold=item is selected,
        )
        for item in slices
    ]


def create_reliability_drawing(reliability: Reliability) -> Drawing:
    points = [(item.confidence, item.precision) for item in reliability.bins]
    markers = [
        Marker(
            point,
            f"{item.count:,}",
            "accent",
            is_bold=False,
            tooltip=tr(
                "{count:,} entities with mean confidence {confidence:.0%}: {precision:.0%} are correct",
                count=item.count,
                confidence=item.confidence,
                precision=item.precision,
            ),
        )
        for point, item in zip(points, reliability.bins, strict=True)
    ]
    lines = [Line([(0, 0), (1, 1)], "muted", 1, is_dashed=True), Line(points)]
    return Drawing(markers=markers[::-1], lines=lines, x_title=tr("confidence"), y_title=tr("precision"))


def create_comparison_records(comparison: PredictorComparison) -> Records:
    baseline_scores = _list_scores(comparison.baseline)
    candidate_scores = _list_scores(comparison.candidate)
    rows = []
    for name in baseline_scores | candidate_scores:
        before, after = (scores.get(name, Score(0, 0, 0)) for scores in (baseline_scores, candidate_scores))
        rows.append((name or tr("overall"), before.f1, after.f1, after.f1 - before.f1, after.gold_count))
    header = [tr("type"), tr("baseline F1"), tr("model F1"), tr("difference"), tr("entities")]
    return Records.from_rows(header, rows)


def describe_bootstrap(comparison: PredictorComparison) -> str:
    lower, upper = (format_signed(value, 3) for value in comparison.interval)
    return tr(
        "Paired bootstrap: p = {p_value:.2g}, 95% interval {lower} to {upper}",
        p_value=comparison.p_value,
        lower=lower,
        upper=upper,
    )


def create_change_bars(comparison: PredictorComparison, selected: Change) -> list[Bar]:
    counts = {change: len(getattr(comparison, change)) for change in CHANGE_TITLES}
    return [
        Bar(
            tr(CHANGE_TITLES[change]),
            count,
            f"{count:,}",
            _CHANGE_COLORS[change],
            key=change,
            is_bold=change == selected,
        )
        for change, count in counts.items()
    ]


# The list.


def _join_texts(*texts: str) -> str:
    """The texts differ only if a boundary is wrong."""
    return " → ".join(dict.fromkeys(texts))


def _create_error_cells(case: EntityCase) -> Cells:
    return {
        "outcome": tr(OUTCOME_NAMES[case.outcome]),
        "text": _join_texts(*(entity.text for entity in (case.gold, case.predicted) if entity)),
        "gold": case.gold.type if case.gold else _NO_ENTITY,
        "predicted": case.predicted.type if case.predicted else _NO_ENTITY,
        "confidence": _NO_ENTITY if case.confidence is None else case.confidence,
    }


def _format_prediction(case: EntityCase) -> str:
    if case.predicted is None:
        return _NO_ENTITY
    return (
        f"{case.predicted.type} [{case.predicted.text}]"
        if case.outcome == "wrong boundary"
        else case.predicted.type
    )


def _create_change_cells(comparison: PredictorComparison, baseline_row: int, candidate_row: int) -> Cells:
    case = comparison.candidate.get_case(candidate_row)
    return _create_error_cells(case) | {
        "text": case.text,
        "baseline": _format_prediction(comparison.baseline.get_case(baseline_row)),
        "predicted": _format_prediction(case),
    }


def _create_issue_cells(audit: Audit, row: int) -> Cells:
    issue = audit.issues[row]
    gold, predicted = (_NO_ENTITY if name == OUTSIDE_TAG else name for name in (issue.label, issue.suggested))
    text = _join_texts(issue.text, issue.suggested_text)
    return {"confidence": issue.score, "text": text, "gold": gold, "predicted": predicted}


def _define_columns(cases: CaseList) -> tuple[dict[SortColumn, str], Callable[[Any], Cells]]:
    """Return the column titles that depend on the kind of list, and the getter of their cells."""
    source = cases.source
    titles: dict[SortColumn, str] = {"text": tr("words"), "gold": tr("gold")}
    if isinstance(source, Audit):
        titles |= {"predicted": tr("suggested"), "confidence": tr("score")}
        return titles, lambda row: _create_issue_cells(source, row)
    if isinstance(source, PredictorComparison):
        titles |= {"baseline": tr("baseline"), "predicted": tr("model")}
        return titles, lambda rows: _create_change_cells(source, *rows)
    titles = {"outcome": tr("outcome"), **titles, "predicted": tr("predicted")}
    if source.confidence is not None:
        titles["confidence"] = tr("confidence")
    return titles, lambda row: _create_error_cells(source.get_case(row))


def create_case_records(
    cases: CaseList, dataset: LabeledDataset, order: SortOrder
) -> tuple[list[SortColumn], Records]:
    """Return the columns of the list, and its records."""
    titles, get_cells = _define_columns(cases)
    titles["sentence"] = tr("sentence")
    if dataset.line_numbers is not None:
        titles["line"] = tr("file line")
    titles["context"] = tr("context")

    def get_row(index: int) -> list[object]:
        span = slice(*cases.spans[index].tolist())
        cells = get_cells(cases.rows[index].tolist())
        cells["sentence"] = dataset.sentences.get_sentence_index(span.start) + 1
        if dataset.line_numbers is not None:
            cells["line"] = int(dataset.line_numbers[span.start])
        cells["context"] = format_snippet(dataset.sentences, span)
        return [cells[column] for column in titles]

    sorted_column, is_descending = order
    arrow = "↓" if is_descending else "↑"
    header = [f"{title} {arrow}" if column == sorted_column else title for column, title in titles.items()]
    records = Records(header, len(cases.rows), get_row, stretch_column=len(header) - 1)
    return list(titles), records
