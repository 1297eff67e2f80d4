"""Evaluation of a predictor against gold tags."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.entity_types import match_types
from wordscope.core.tagging.data.scores import (
    OUTCOMES,
    EntityComparison,
    Score,
    compare_entities,
    compute_span_means,
)
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags
from wordscope.core.tagging.model.predictor import FilePredictor, Predictor, drop_nan
from wordscope.core.utils.arrays import Bools, Floats, Ints

ERROR_OUTCOMES = OUTCOMES[1:]


@dataclass(frozen=True)
class Entity:
    text: str
    type: str


@dataclass(frozen=True)
class EntityCase:
    """One row of an `EntityComparison`. Token indices count through all sentences."""

    outcome: str
    gold: Entity | None
    predicted: Entity | None
    confidence: float | None
    sentence_index: int
    token_index: int  # The first token with a wrong tag or, if there is none, the first of `span`.
    span: slice  # The union of the gold and predicted spans.
    line_number: int | None = None  # The 1-based file line of the first token of `span`.

    @property
    def text(self) -> str:
        """The text of the gold entity or, if there is none, of the predicted one."""
        return next(entity.text for entity in (self.gold, self.predicted) if entity)


@dataclass(frozen=True, eq=False)
class ErrorAnalysis:
    """Gold and predicted tags of the same sentences, and the comparison of their entities."""

    data: LabeledDataset
    predictor: Predictor
    gold: Tags
    predicted: Tags  # Its types are those of `comparison`, like the types of `gold`.
    confidence: Floats | None  # Per token; None for predictions from a file that has none.
    is_training_sentence: Bools
    is_excluded_sentence: Bools  # Left out of `comparison`.

    @property
    def sentences(self) -> Sentences:
        return self.data.sentences

    @property
    def training_sentence_count(self) -> int:
        return int(self.is_training_sentence.sum())

    @property
    def excludes_training_sentences(self) -> bool:
        return bool(self.is_excluded_sentence.any())

    @cached_property
    def scored_tags(self) -> tuple[Tags, Tags]:
        """The gold and the predicted tags, without the entities of excluded sentences."""
        token_mask = np.repeat(self.is_excluded_sentence, np.diff(self.sentences.offsets))
        return self.gold.clear_tokens(token_mask), self.predicted.clear_tokens(token_mask)

    @cached_property
    def comparison(self) -> EntityComparison:
        return compare_entities(*self.scored_tags)

    @property
    def score(self) -> Score:
        """The overall score, with the number of training sentences that it includes."""
        count = int(np.sum(self.is_training_sentence & ~self.is_excluded_sentence))
        return replace(self.comparison.overall_score, training_sentence_count=count)

    def exclude_training_sentences(self) -> ErrorAnalysis:
        """Return the analysis of the held-out sentences or, if there are none, of all sentences."""
        if self.is_training_sentence.all():
            return self
        return replace(self, is_excluded_sentence=self.is_training_sentence)

    def describe_training_overlap(self) -> Message | None:
        """Return the statement that must accompany a score if the data has training sentences."""
        counts = {"count": self.training_sentence_count, "total": len(self.sentences)}
        if self.excludes_training_sentences:
            return Message(
                "{count:,} of {total:,} sentences were used in training and are not scored.", **counts
            )
        if self.training_sentence_count:
            return Message(
                "{count:,} of {total:,} sentences were used in training, which inflates the score.", **counts
            )
        return None

    @cached_property
    def focus_tokens(self) -> Ints:
        """The `EntityCase.token_index` of each row of `comparison`."""
        starts, stops = self.comparison.union_spans.T
        wrong_tokens = np.append(
            np.flatnonzero(self.gold.codes != self.predicted.codes), len(self.gold.codes)
        )
        next_wrong_tokens = wrong_tokens[np.searchsorted(wrong_tokens, starts)]
        return np.asarray(np.where(next_wrong_tokens < stops, next_wrong_tokens, starts))

    @cached_property
    def row_confidence(self) -> Floats:
        """The mean confidence in each row's predicted span, or in the wrong token of a boundary error."""
        if self.confidence is None:
            return np.full(len(self.focus_tokens), np.nan)
        means = compute_span_means(self.confidence, self.comparison.predicted_spans)
        is_boundary_error = self.comparison.outcomes == OUTCOMES.index("wrong boundary")
        return np.where(is_boundary_error, self.confidence[self.focus_tokens], means)

    def select_rows(
        self,
        outcomes: Collection[str] = ERROR_OUTCOMES,
        cell: tuple[int, int] | None = None,
        descending_confidence: bool | None = None,
    ) -> Ints:
        """Return the rows with `outcomes` in `cell` of the confusion matrix, by default in text order."""
        rows = self.comparison.select_rows([OUTCOMES.index(outcome) for outcome in outcomes], cell)
        if descending_confidence is None or self.confidence is None:
            return rows
        confidence = self.row_confidence[rows]
        return rows[np.argsort(-confidence if descending_confidence else confidence, kind="stable")]

    def get_case(self, row: int) -> EntityCase:
        """Return the entities and location of `row` of `comparison`."""
        start, stop = self.comparison.union_spans[row].tolist()
        line_numbers = self.data.line_numbers
        return EntityCase(
            OUTCOMES[self.comparison.outcomes[row]],
            self._create_entity(*self.comparison.gold_spans[row].tolist()),
            self._create_entity(*self.comparison.predicted_spans[row].tolist()),
            drop_nan(self.row_confidence[row]),
            self.sentences.get_sentence_index(start),
            int(self.focus_tokens[row]),
            slice(start, stop),
            None if line_numbers is None else int(line_numbers[start]),
        )

    def _create_entity(self, start: int, stop: int, type_index: int) -> Entity | None:
        types = self.comparison.types
        if type_index == len(types):
            return None
        return Entity(" ".join(self.sentences.get_tokens(slice(start, stop))), types[type_index])


def _create_analysis(
    data: LabeledDataset, predictor: Predictor, predicted: Tags, confidence: Floats | None, mask: Bools
) -> ErrorAnalysis:
    gold = predictor.restrict_gold_tags(data.gold)
    types = sorted({*gold.types, *predicted.types})
    gold = gold.convert_to_types(types)
    predicted = predicted.convert_to_types(types)
    return ErrorAnalysis(data, predictor, gold, predicted, confidence, mask, np.zeros_like(mask))


def analyze_errors(
    data: LabeledDataset,
    predictor: Predictor | None = None,
    progress: Progress | None = None,
    *,
    include_training_sentences: bool = True,
) -> ErrorAnalysis:
    """Compare the predictions of `predictor`, by default those in `data`, with the gold tags.

    If all sentences are training sentences, they are compared regardless of `include_training_sentences`.
    Show `describe_training_overlap()` beside any score of the result.
    """
    predictor = predictor or FilePredictor(data)
    output = predictor.tag(data.sentences, progress)
    scored_types = predictor.restrict_gold_tags(data.gold).types
    gold_types = [name for name in data.gold.types if name in scored_types] or data.gold.types
    predicted = match_types(output.tags, gold_types, progress)
    is_training = predictor.find_training_sentences(data.sentences)
    analysis = _create_analysis(data, predictor, predicted, output.confidence, is_training)
    return analysis if include_training_sentences else analysis.exclude_training_sentences()


def update_gold_tags(analysis: ErrorAnalysis, data: LabeledDataset) -> ErrorAnalysis:
    """Return `analysis` for `data`, an edit of `analysis.data`, without running the predictor again."""
    updated = _create_analysis(
        data, analysis.predictor, analysis.predicted, analysis.confidence, analysis.is_training_sentence
    )
    return replace(updated, is_excluded_sentence=analysis.is_excluded_sentence)


def warn_of_training_overlap(analysis: ErrorAnalysis, progress: Progress | None) -> None:
    """Report `analysis.describe_training_overlap()` to `progress` or, without one, as a `UserWarning`."""
    message = analysis.describe_training_overlap()
    if message and progress:
        progress.report_warning(message)
    elif message:
        warnings.warn(message, skip_file_prefixes=(str(Path(__file__).parents[1]),), stacklevel=2)


def evaluate_tagger(tagger: Predictor, data: LabeledDataset, progress: Progress | None = None) -> Score:
    """Score a tagger by exact span match: a correct entity has the gold type, start and end.

    Args:
        tagger: Any predictor. A tagger that was trained with a `target` is scored on that entity type only.
        data: Sentences with gold tags, from `read_labelled`.
        progress: Receives the progress, and a warning if `data` contains training sentences. Without it,
            that warning is a `UserWarning`.

    Returns:
        The entity-level `precision`, `recall` and `f1` over all types, each from 0 to 1, and the
        `training_sentence_count` in `data`.

    Raises:
        Cancelled: `progress` was cancelled.
    """
    analysis = analyze_errors(data, tagger, progress)
    warn_of_training_overlap(analysis, progress)
    return analysis.score
