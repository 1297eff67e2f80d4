"""Comparison of two predictors on the same data, with a paired bootstrap test."""

from dataclasses import dataclass, replace

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.scores import Score, match_entities
from wordscope.core.tagging.data.sentences import LabeledDataset, Tags
from wordscope.core.tagging.model.evaluation import ErrorAnalysis, analyze_errors, warn_of_training_overlap
from wordscope.core.tagging.model.predictor import Predictor
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats, Ints

_RESAMPLE_COUNT = 10_000
_RESAMPLE_BLOCK_SIZE = 500


@dataclass(frozen=True, eq=False)
class PredictorComparison:
    """Two analyses of the same gold entities.

    Attributes:
        baseline: The analysis of the first predictor.
        candidate: The analysis of the second predictor.
        fixed: The gold entities that only the candidate gets right. Like the next two, it has one
            (row of `baseline`, row of `candidate`) for each entity, in text order.
        broken: The gold entities that only the baseline gets right.
        still_wrong: The gold entities that neither gets right.
        p_value: The two-sided p-value of the difference in F1, from a paired bootstrap over sentences.
        interval: The 95% percentile interval of the candidate's F1 minus the baseline's.
    """

    baseline: ErrorAnalysis
    candidate: ErrorAnalysis
    fixed: Ints
    broken: Ints
    still_wrong: Ints
    p_value: float
    interval: tuple[float, float]

    @property
    def baseline_score(self) -> Score:
        return self.baseline.score

    @property
    def score(self) -> Score:
        return self.candidate.score


def _count_by_sentence(analysis: ErrorAnalysis) -> Ints:
    """Return the numerator and the denominator of F1 for each sentence."""
    gold, predicted = analysis.scored_tags

    def count_entities(entities: Ints) -> Ints:
        return np.diff(np.searchsorted(entities[:, 0], analysis.sentences.offsets))

    correct_counts = count_entities(gold.entities[match_entities(gold.entities, predicted)])
    counts = [2 * correct_counts, count_entities(gold.entities) + count_entities(predicted.entities)]
    return np.column_stack(counts)[~analysis.is_excluded_sentence]


def _resample_differences(baseline: ErrorAnalysis, candidate: ErrorAnalysis, progress: Progress) -> Floats:
    """Return the difference in F1 for each resample of the sentences."""
    counts = np.hstack([_count_by_sentence(baseline), _count_by_sentence(candidate)])
    # Sentences with equal counts are interchangeable, so the cost depends only on the distinct ones.
    distinct_counts, frequencies = np.unique(counts, axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    differences = np.empty(_RESAMPLE_COUNT)
    for block in parallel.split_range(_RESAMPLE_COUNT, _RESAMPLE_BLOCK_SIZE):
        progress.report_step(Message("Resampling"), block.start / _RESAMPLE_COUNT)
        weights = rng.multinomial(len(counts), frequencies / len(counts), block.stop - block.start)
        totals = weights @ distinct_counts
        f1 = totals[:, ::2] / np.maximum(totals[:, 1::2], 1)
        differences[block] = f1[:, 1] - f1[:, 0]
    return differences


def _restrict_types(analysis: ErrorAnalysis, types: list[str]) -> ErrorAnalysis:
    def restrict_tags(tags: Tags) -> Tags:
        return tags.convert_to_types(types)

    return replace(analysis, gold=restrict_tags(analysis.gold), predicted=restrict_tags(analysis.predicted))


def _align_types(analyses: list[ErrorAnalysis], progress: Progress) -> list[ErrorAnalysis]:
    """Restrict `analyses` to the type of a one-vs-rest tagger among them, if there is one."""
    gold = analyses[0].data.gold
    first, second = (set(analysis.predictor.restrict_gold_tags(gold).types) for analysis in analyses)
    if first == second:
        return analyses
    if not (types := sorted(first & second)):
        raise InputError("The two predictors have no entity type in common.")
    progress.report_warning(Message("Both predictors are scored only on {types}.", types=", ".join(types)))
    return [_restrict_types(analysis, types) for analysis in analyses]


def _find_gold_rows(analysis: ErrorAnalysis) -> Ints:
    """Return the first row of each gold entity; further rows are other predictions that overlap it."""
    spans = analysis.comparison.gold_spans
    rows = np.flatnonzero(spans[:, 2] < len(analysis.comparison.types))
    return rows[np.unique(spans[rows, 0], return_index=True)[1]]


def compare_analyses(
    baseline: ErrorAnalysis,
    candidate: ErrorAnalysis,
    progress: Progress | None = None,
    *,
    include_training_sentences: bool = True,
) -> PredictorComparison:
    """Compare two analyses of the same data. A training sentence of either counts as one of both."""
    progress = progress or Progress()
    is_training = baseline.is_training_sentence | candidate.is_training_sentence
    analyses = [
        replace(analysis, is_training_sentence=is_training, is_excluded_sentence=np.zeros_like(is_training))
        for analysis in _align_types([baseline, candidate], progress)
    ]
    if not include_training_sentences:
        analyses = [analysis.exclude_training_sentences() for analysis in analyses]
    baseline, candidate = analyses
    rows = np.column_stack([_find_gold_rows(baseline), _find_gold_rows(candidate)])
    was_correct = baseline.comparison.outcomes[rows[:, 0]] == 0
    is_correct = candidate.comparison.outcomes[rows[:, 1]] == 0
    differences = _resample_differences(baseline, candidate, progress)
    tail_count = min(int(np.sum(differences <= 0)), int(np.sum(differences >= 0)))
    lower, upper = np.quantile(differences, [0.025, 0.975]).tolist()
    return PredictorComparison(
        baseline,
        candidate,
        fixed=rows[is_correct & ~was_correct],
        broken=rows[was_correct & ~is_correct],
        still_wrong=rows[~was_correct & ~is_correct],
        p_value=min(2 * (tail_count + 1) / (_RESAMPLE_COUNT + 1), 1.0),
        interval=(lower, upper),
    )


def compare_predictors(
    data: LabeledDataset,
    baseline: Predictor | None,
    candidate: Predictor | None = None,
    progress: Progress | None = None,
) -> PredictorComparison:
    """Score two predictors on the same data, and test the difference in F1.

    Args:
        data: Sentences with gold tags, from `read_labelled`.
        baseline: The first predictor. None stands for the predictions in `data`.
        candidate: The second predictor. None stands for the predictions in `data`.
        progress: Receives the progress, and a warning if `data` contains training sentences. Without it,
            that warning is a `UserWarning`.

    Returns:
        `baseline_score` and `score`, the `fixed`, `broken` and `still_wrong` entities, and `p_value`.

    Raises:
        InputError: `data` has no predictions, or a predictor has none of its entity types.
        Cancelled: `progress` was cancelled.
    """
    comparison = compare_analyses(
        analyze_errors(data, baseline, progress), analyze_errors(data, candidate, progress), progress
    )
    warn_of_training_overlap(comparison.candidate, progress)
    return comparison
