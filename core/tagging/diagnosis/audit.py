"""Ranking of probable label errors by out-of-fold predictions."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.scores import OUTCOMES, compare_entities
from wordscope.core.tagging.data.sentences import OUTSIDE_TAG, LabeledDataset, Tags
from wordscope.core.tagging.model.decoding import decode_tags
from wordscope.core.tagging.model.training import train_tagger, warn_of_low_coverage
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats

FOLD_COUNT = 4
_SETTINGS = {"model": "neural", "hidden": 64, "radius": 2}
_LARGE_DATA_TOKEN_COUNT = 150_000
_LARGE_DATA_EPOCHS = 12  # Fewer than the default, to bound the time of `FOLD_COUNT` runs.
# A tagger is confidently wrong about spans more often than about types, because most tokens are O.
_SPAN_ISSUE_WEIGHT = 0.5
_HALF_SCORE_LOG_ODDS = 2.0  # The evidence whose score is 0.5.


@dataclass(frozen=True)
class LabelIssue:
    """A span on which the gold tags and an out-of-fold prediction disagree.

    Attributes:
        text: The text of `span`.
        label: The gold entity type, or O.
        suggested: The predicted entity type, or O. It equals `label` if only a boundary differs.
        score: From 0 to 1; a higher score is stronger evidence against the gold label.
        span: The token indices of the gold entity or, if `label` is O, of the predicted one.
        suggested_span: The token indices of the predicted entity, or `span` if `suggested` is O.
        suggested_text: The text of `suggested_span`.
        sentence_index: The 0-based index of the sentence.
        line: The 1-based file line of the first token of `span`, if the data came from a file.
    """

    text: str
    label: str
    suggested: str
    score: float
    span: slice
    suggested_span: slice
    suggested_text: str
    sentence_index: int
    line: int | None

    def apply_suggestion(self, data: LabeledDataset) -> LabeledDataset:
        """Return `data` with the suggested entity in place of the gold one."""
        if self.label != OUTSIDE_TAG and data.gold.find_entity(self.span.start):
            data = data.remove_entity(self.span.start)
        if self.suggested == OUTSIDE_TAG:
            return data
        return data.set_entity(self.suggested_span.start, self.suggested_span.stop, self.suggested)


def predict_out_of_fold(
    data: LabeledDataset, embedding: Embedding, progress: Progress | None = None
) -> Floats:
    """Return log probabilities (tokens, tags) of each sentence, from a tagger trained without it."""
    progress = progress or Progress()
    sentences = data.sentences
    starts = data.gold.entities[:, 0]
    has_entity = np.diff(np.searchsorted(starts, sentences.offsets)) > 0
    if (count := int(has_entity.sum())) < FOLD_COUNT:
        raise InputError(
            "An audit needs at least {minimum} sentences with entities, got {count}.",
            minimum=FOLD_COUNT,
            count=count,
        )
    warn_of_low_coverage(sentences, embedding, progress)
    order = np.lexsort([np.random.default_rng(0).permutation(len(sentences)), has_entity])
    folds = np.empty(len(sentences), int)
    folds[order] = np.arange(len(sentences)) % FOLD_COUNT
    log_probabilities = np.empty((len(sentences.token_ids), len(data.gold.names)), np.float32)
    fractions = [0.0] * FOLD_COUNT
    epochs = _LARGE_DATA_EPOCHS if len(sentences.token_ids) >= _LARGE_DATA_TOKEN_COUNT else None

    def predict_fold(fold: int) -> None:
        def report_step(_: Message, fraction: float) -> None:
            fractions[fold] = fraction
            progress.report_step(Message("Cross-validating"), sum(fractions) / FOLD_COUNT)

        is_held_out = folds == fold
        training = data.select_sentences(~is_held_out)
        tagger = train_tagger(training, embedding, epochs=epochs, progress=Progress(report_step), **_SETTINGS)
        output = tagger.tag(data.select_sentences(is_held_out).sentences, progress.create_silent_child())
        log_probabilities[np.repeat(is_held_out, np.diff(sentences.offsets))] = output.log_probabilities

    with parallel.serial_blas:
        parallel.map_parallel(predict_fold, range(FOLD_COUNT), progress)
    return log_probabilities


def rank_label_issues(data: LabeledDataset, log_probabilities: Floats) -> list[LabelIssue]:
    """Return the disagreements of `data.gold` with the out-of-fold `log_probabilities`, worst first."""
    sentences = data.sentences
    predicted = Tags(data.gold.types, decode_tags(log_probabilities, sentences.offsets))
    comparison = compare_entities(data.gold, predicted)
    labels = (*comparison.types, OUTSIDE_TAG)
    indices = np.arange(len(log_probabilities))
    margins = log_probabilities[indices, predicted.codes] - log_probabilities[indices, data.gold.codes]
    type_logits = np.logaddexp(log_probabilities[:, 1::2], log_probabilities[:, 2::2])

    def get_text(start: int, stop: int) -> str:
        return " ".join(sentences.get_tokens(slice(start, stop)))

    label_counts = Counter(
        (get_text(start, stop), label) for start, stop, label in data.gold.entities.tolist()
    )
    issues: dict[int, LabelIssue] = {}
    for row in np.flatnonzero(comparison.outcomes).tolist():
        start, stop, label = comparison.gold_spans[row].tolist()
        suggested_start, suggested_stop, suggested = comparison.predicted_spans[row].tolist()
        text = get_text(start, stop)
        suggested_text = get_text(suggested_start, suggested_stop)
        if OUTCOMES[comparison.outcomes[row]] == "wrong type":
            margin = (type_logits[start:stop, suggested] - type_logits[start:stop, label]).mean()
        else:
            margin = _SPAN_ISSUE_WEIGHT * margins[slice(*comparison.union_spans[row])].mean()
        # The smoothed log odds of the two labels among the text's other annotations.
        support_count = max(label_counts[text, label] - 1, 0)
        prior_log_odds = math.log((label_counts[suggested_text, suggested] + 1) / (support_count + 1))
        # Softplus keeps the order of negative log odds; unlike a sigmoid, the ratio does not round to 1.
        evidence = float(np.logaddexp(0, margin + prior_log_odds))
        score = evidence / (evidence + _HALF_SCORE_LOG_ODDS)
        if start not in issues or score > issues[start].score:
            span = slice(start, stop)
            suggested_span = slice(suggested_start, suggested_stop)
            issues[start] = LabelIssue(
                text,
                labels[label],
                labels[suggested],
                score,
                span,
                suggested_span,
                suggested_text,
                sentences.get_sentence_index(start),
                None if data.line_numbers is None else int(data.line_numbers[start]),
            )
    return sorted(issues.values(), key=lambda issue: -issue.score)


def audit_labels(
    data: LabeledDataset, embedding: Embedding, progress: Progress | None = None
) -> list[LabelIssue]:
    """Rank the probable errors in the gold tags by cross-validation.

    Args:
        data: Sentences with gold tags, from `read_labelled`.
        embedding: The word vectors of the taggers that are trained on each fold.
        progress: Receives the progress.

    Returns:
        Each span on which the prediction differs from the gold tags, by descending `score`.

    Raises:
        InputError: Fewer than four sentences have entities.
        Cancelled: `progress` was cancelled.
    """
    return rank_label_issues(data, predict_out_of_fold(data, embedding, progress))
