"""Scores on subsets of the entities, and the reliability of the confidences."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.tagging.data.scores import Score, compute_span_means, match_entities
from wordscope.core.tagging.model.evaluation import ErrorAnalysis
from wordscope.core.utils.arrays import Bools, Ints

_BIN_COUNT = 10


@dataclass(frozen=True, eq=False)
class SliceScore:
    """The score on the gold entities and the predicted entities that have one value of an attribute."""

    key: str  # An identifier, such as "unseen".
    attribute: Message
    name: Message
    score: Score
    rows: Ints  # The rows of the analysis with a gold or a predicted entity in the slice.


@dataclass(frozen=True)
class ReliabilityBin:
    lower: float
    upper: float
    count: int
    confidence: float  # The mean over the predicted entities in the bin.
    precision: float  # The fraction of them that are correct.


@dataclass(frozen=True)
class Reliability:
    bins: list[ReliabilityBin]  # The non-empty bins, in ascending order.

    @property
    def calibration_error(self) -> float:
        """The expected calibration error: the mean over entities of the gap in their bin."""
        gaps = [abs(item.confidence - item.precision) for item in self.bins]
        return float(np.average(gaps, weights=[item.count for item in self.bins]))


def _iter_masks(analysis: ErrorAnalysis, spans: Ints) -> Iterator[tuple[str, Message, Message, Bools]]:
    """Yield the key, attribute and name of each slice, and the mask of the `spans` in it."""
    sentences = analysis.sentences
    if (is_seen := analysis.predictor.find_training_entities(sentences, spans)) is not None:
        attribute = Message("Entity text")
        yield "seen", attribute, Message("seen in training"), is_seen
        yield "unseen", attribute, Message("unseen in training"), ~is_seen
    if (is_unknown := analysis.predictor.find_unknown_words(sentences.words)) is not None:
        attribute = Message("Vocabulary")
        has_unknown = compute_span_means(is_unknown[sentences.token_ids], spans) > 0
        yield "in_vocabulary", attribute, Message("in vocabulary"), ~has_unknown
        yield "out_of_vocabulary", attribute, Message("out of vocabulary"), has_unknown
    attribute = Message("Entity length")
    lengths = spans[:, 1] - spans[:, 0]
    yield "length_1", attribute, Message("1 token"), lengths == 1
    yield "length_2", attribute, Message("2 tokens"), lengths == 2
    yield "length_3", attribute, Message("3 tokens"), lengths == 3
    yield "length_4", attribute, Message("4 or more tokens"), lengths > 3
    attribute = Message("Capitalization")
    texts = ["".join(sentences.get_tokens(slice(start, stop))) for start, stop in spans[:, :2].tolist()]
    is_upper = np.array([len(text) > 1 and text.isupper() for text in texts], bool)
    is_lower = np.array([text.islower() for text in texts], bool)
    is_uncased = np.array([text.lower() == text.upper() for text in texts], bool)
    yield "capitalized", attribute, Message("capitalized"), ~(is_upper | is_lower | is_uncased)
    yield "uppercase", attribute, Message("all capitals"), is_upper
    yield "lowercase", attribute, Message("lower case"), is_lower
    yield "uncased", attribute, Message("no cased letters"), is_uncased
    attribute = Message("Position")
    is_first = sentences.is_sentence_start[spans[:, 0]]
    yield "sentence_start", attribute, Message("start of sentence"), is_first
    yield "sentence_rest", attribute, Message("later in sentence"), ~is_first


def compute_slice_scores(analysis: ErrorAnalysis) -> list[SliceScore]:
    """Return the score of each non-empty slice. The slices of one attribute partition the entities."""
    gold, predicted = analysis.scored_tags
    comparison = analysis.comparison
    is_correct = match_entities(gold.entities, predicted)
    row_spans = np.concatenate([comparison.gold_spans, comparison.predicted_spans])
    spans = np.concatenate([gold.entities, predicted.entities, row_spans])
    boundaries = np.cumsum([len(gold.entities), len(predicted.entities)])
    results = []
    for key, attribute, name, mask in _iter_masks(analysis, spans):
        gold_mask, predicted_mask, row_mask = np.split(mask, boundaries)
        score = Score(int(is_correct[gold_mask].sum()), int(predicted_mask.sum()), int(gold_mask.sum()))
        if score.gold_count or score.predicted_count:
            rows = np.flatnonzero(row_mask.reshape(2, -1).any(axis=0))
            results.append(SliceScore(key, attribute, name, score, rows))
    return results


def compute_reliability(analysis: ErrorAnalysis) -> Reliability | None:
    """Bin the predicted entities by their tokens' mean confidence; return None if none has a confidence."""
    if analysis.confidence is None:
        return None
    gold, predicted = analysis.scored_tags
    confidence = compute_span_means(analysis.confidence, predicted.entities)
    is_correct = match_entities(predicted.entities, gold)
    bin_indices = np.minimum(np.floor(confidence * _BIN_COUNT), _BIN_COUNT - 1)
    bins = [
        ReliabilityBin(
            index / _BIN_COUNT,
            (index + 1) / _BIN_COUNT,
            int(mask.sum()),
            float(confidence[mask].mean()),
            float(is_correct[mask].mean()),
        )
        for index in range(_BIN_COUNT)
        if (mask := bin_indices == index).any()
    ]
    return Reliability(bins) if bins else None
