"""The contents of the evaluation panel's tables and plot."""

from collections.abc import Sequence

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.plots.drawing import Drawing, Marker, Points
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.scores import Score, ScoreRow
from wordscope.app.plots.table import Records
from wordscope.core.analysis.evaluation.scores import AnalogyScores, SimilarityScores, SkipReport

# The keys of score rows, which `EvaluationState.row_key` stores.
ALL_QUESTIONS_KEY = "all"
SKIPPED_QUESTIONS_KEY = "skipped"
PAIRS_KEY = "pairs"
SKIPPED_PAIRS_KEY = "skipped pairs"
CATEGORY_PREFIX = ":"
_OUTLIER_COUNT = 4


def _create_accuracy_score(correct_count: int, answered_count: int) -> Score:
    if not answered_count:
        return Score(None, "–", tr("No question was answered."))
    accuracy = correct_count / answered_count
    tooltip = tr(
        "{correct:,} correct of {answered:,} answered", correct=correct_count, answered=answered_count
    )
    return Score(accuracy, f"{accuracy:.1%}", tooltip)


def _flag_low_coverage(score: Score, scores: AnalogyScores | SimilarityScores) -> Score:
    if score.value is None or 2 * scores.answered_count >= scores.skip_report.total_count:
        return score
    return Score(
        score.value, f"({score.text})", tr("Most of the dataset was skipped, so this score is unreliable.")
    )


def _create_count_rows(
    model_scores: Sequence[AnalogyScores | SimilarityScores], answered_key: str, skipped_key: str
) -> list[ScoreRow]:
    reports = [scores.skip_report for scores in model_scores]
    rows = [
        (tr("answered"), answered_key, [scores.answered_count for scores in model_scores]),
        (tr("skipped: unknown word"), skipped_key, [report.unknown_count for report in reports]),
        (tr("skipped: beyond the limit"), skipped_key, [report.beyond_limit_count for report in reports]),
    ]
    return [
        ScoreRow(label, [Score(count, f"{count:,}") for count in counts], key, has_bars=False)
        for label, key, counts in rows
        if any(counts) or key == answered_key
    ]


def _create_shared_rows(
    model_scores: Sequence[AnalogyScores | SimilarityScores], shared_count: int, scores: list[Score], key: str
) -> list[ScoreRow]:
    """Return a row of `scores` on the items that all models answer, unless those are all that any answers."""
    if shared_count in (0, max(item.answered_count for item in model_scores)):
        return []
    return [ScoreRow(tr("on {count:,} shared", count=shared_count), scores, key, is_bold=True)]


def create_analogy_rows(
    model_scores: Sequence[AnalogyScores], shared_scores: Sequence[AnalogyScores]
) -> list[ScoreRow]:
    accuracies = [
        _flag_low_coverage(_create_accuracy_score(sum(scores.correct), scores.answered_count), scores)
        for scores in model_scores
    ]
    rows = [ScoreRow(tr("accuracy"), accuracies, ALL_QUESTIONS_KEY, is_bold=True)]
    shared_count = max(scores.answered_count for scores in shared_scores)
    accuracies = [
        _create_accuracy_score(sum(scores.correct), scores.answered_count) for scores in shared_scores
    ]
    rows += _create_shared_rows(model_scores, shared_count, accuracies, ALL_QUESTIONS_KEY)
    rows += _create_count_rows(model_scores, ALL_QUESTIONS_KEY, SKIPPED_QUESTIONS_KEY)
    model_counts = [scores.count_by_category() for scores in model_scores]
    for category in dict.fromkeys(category for counts in model_counts for category in counts):
        accuracies = [_create_accuracy_score(*counts.get(category, (0, 0))) for counts in model_counts]
        rows.append(ScoreRow(category, accuracies, CATEGORY_PREFIX + category))
    return rows


def _create_spearman_score(scores: SimilarityScores) -> Score:
    tooltip = tr(
        "Rank correlation: 1 if the cosines order the pairs as the ratings do; 0 if they are unrelated."
    )
    spearman = scores.spearman
    return Score(spearman, "–" if spearman is None else format_decimal(spearman), tooltip)


def create_similarity_rows(
    model_scores: Sequence[SimilarityScores], shared_scores: Sequence[SimilarityScores]
) -> list[ScoreRow]:
    correlations = [_flag_low_coverage(_create_spearman_score(scores), scores) for scores in model_scores]
    rows = [ScoreRow(tr("Spearman"), correlations, PAIRS_KEY, is_bold=True)]
    shared_count = max(scores.answered_count for scores in shared_scores)
    rows += _create_shared_rows(
        model_scores, shared_count, list(map(_create_spearman_score, shared_scores)), PAIRS_KEY
    )
    return rows + _create_count_rows(model_scores, PAIRS_KEY, SKIPPED_PAIRS_KEY)


def create_scatter_plot(scores: SimilarityScores, color: int) -> Drawing:
    positions = np.column_stack([scores.ratings, scores.cosines]).astype(np.float32)
    labels = [" – ".join(pair.words) for pair in scores.pairs]
    points = Points(positions, labels, [color], show_labels=False, has_links=False)
    markers = [
        Marker(
            positions[index],
            labels[index],
            "text",
            scores.pairs[index].words[0],
            is_hollow=True,
            is_bold=False,
        )
        for index in scores.find_disagreements(_OUTLIER_COUNT)
    ]
    return Drawing(points, markers, x_title=tr("rating"), y_title=tr("cosine similarity"))


def create_question_records(scores: AnalogyScores, indices: Sequence[int]) -> Records:
    def get_row(row: int) -> tuple[str, str, str]:
        a, b, c, expected_word = scores.questions[indices[row]].words
        return f"{a} : {b} :: {c}", expected_word, scores.answers[indices[row]]

    return Records([tr("question"), tr("expected"), tr("predicted")], len(indices), get_row)


def create_pair_records(scores: SimilarityScores) -> Records:
    rows = [
        (*pair.words, pair.rating, cosine)
        for pair, cosine in zip(scores.pairs, scores.cosines.tolist(), strict=True)
    ]
    header = [tr("word"), tr("word"), tr("rating"), tr("cosine")]
    return Records.from_rows(header, rows, link_columns=(0, 1), stretch_column=1)


def create_skipped_records(report: SkipReport) -> Records:
    def get_row(row: int) -> tuple[str, str]:
        item = report.items[row]
        if item.token_count > 1:
            reason = tr(
                "the answer “{word}” is {count} tokens", word=item.missing_word, count=item.token_count
            )
        elif item.is_unknown:
            reason = tr("“{word}” is unknown", word=item.missing_word)
        else:
            reason = tr("“{word}” is beyond the limit", word=item.missing_word)
        return " ".join(item.words), reason

    return Records([tr("words"), tr("reason")], report.total_count, get_row)
