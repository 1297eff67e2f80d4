"""Entity-level scores, and the alignment of predicted entities with gold entities."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordscope.core.tagging.data.sentences import Tags
from wordscope.core.utils.arrays import Array, Bools, Floats, Ints

OUTCOMES = ("correct", "missed", "spurious", "wrong type", "wrong boundary")


@dataclass(frozen=True)
class Score:
    """Entity counts under exact span match: a correct entity has the gold type, start and end."""

    correct_count: int = 0
    predicted_count: int = 0
    gold_count: int = 0
    # The number of scored sentences on which the model was trained. They inflate the score.
    training_sentence_count: int = field(default=0, kw_only=True)

    @property
    def precision(self) -> float:
        return self.correct_count / self.predicted_count if self.predicted_count else 0.0

    @property
    def recall(self) -> float:
        return self.correct_count / self.gold_count if self.gold_count else 0.0

    @property
    def f1(self) -> float:
        return (
            2 * self.correct_count / (self.predicted_count + self.gold_count) if self.correct_count else 0.0
        )


@dataclass(frozen=True, eq=False)
class EntityComparison:
    """One row for each gold entity, and for each predicted entity that is not paired with one.

    A span is (start, stop, type index), where the index `len(types)` means no entity.
    """

    types: tuple[str, ...]
    gold_spans: Ints
    predicted_spans: Ints
    outcomes: Ints  # Indices into `OUTCOMES`.
    scores_by_type: dict[str, Score]

    @property
    def overall_score(self) -> Score:
        scores = self.scores_by_type.values()
        return Score(
            sum(score.correct_count for score in scores),
            sum(score.predicted_count for score in scores),
            sum(score.gold_count for score in scores),
        )

    @cached_property
    def confusion_matrix(self) -> Ints:
        """Counts of shape (gold types, predicted types), including entities with a wrong boundary."""
        size = len(self.types) + 1
        cells = self.gold_spans[:, 2] * size + self.predicted_spans[:, 2]
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    @cached_property
    def union_spans(self) -> Ints:
        """The (start, stop) that covers the gold and the predicted span of each row."""
        starts = np.minimum(self.gold_spans[:, 0], self.predicted_spans[:, 0])
        return np.column_stack([starts, np.maximum(self.gold_spans[:, 1], self.predicted_spans[:, 1])])

    def select_rows(self, outcomes: list[int], cell: tuple[int, int] | None = None) -> Ints:
        """Return the rows that have one of `outcomes` and belong to `cell` of the confusion matrix."""
        mask = np.isin(self.outcomes, outcomes)
        if cell:
            mask &= (self.gold_spans[:, 2] == cell[0]) & (self.predicted_spans[:, 2] == cell[1])
        return np.flatnonzero(mask)


def compute_span_means(token_values: Array, spans: Ints) -> Floats:
    """Return the mean of `token_values` over each row (start, stop, ...) of the non-empty `spans`."""
    # Odd segments are the gaps between spans. Unlike a cumulative sum, this confines a NaN to its span.
    sums = np.add.reduceat(np.append(token_values, 0), spans[:, :2].ravel(), dtype=np.float64)[::2]
    return np.asarray(sums / (spans[:, 1] - spans[:, 0]))


def match_entities(entities: Ints, tags: Tags) -> Bools:
    """Return a mask of the `entities` (start, stop, index into `tags.types`) that `tags` also has."""
    candidates = np.vstack([tags.entities, [len(tags.codes), 0, 0]])
    return np.asarray((candidates[np.searchsorted(candidates[:, 0], entities[:, 0])] == entities).all(axis=1))


def _find_first_overlaps(spans: Ints, candidates: Ints) -> Ints:
    """Return for each span the index of the first of `candidates` that overlaps it, or -1."""
    indices = np.searchsorted(candidates[:, 1], spans[:, 0], "right")
    return np.where(np.append(candidates[:, 0], np.inf)[indices] < spans[:, 1], indices, -1)


def compare_entities(gold_tags: Tags, predicted_tags: Tags) -> EntityComparison:
    """Pair each gold entity with the first predicted entity that overlaps it, and classify the pairs."""
    types = tuple(sorted({*gold_tags.types, *predicted_tags.types}))
    gold = gold_tags.convert_to_types(types).entities
    predicted = predicted_tags.convert_to_types(types).entities
    overlaps = _find_first_overlaps(gold, predicted)
    unpaired = predicted[~np.isin(np.arange(len(predicted)), overlaps)]

    def gather_spans(spans: Ints, candidates: Ints, indices: Ints) -> Ints:
        paired = spans.copy()
        paired[:, 2] = len(types)
        paired[indices >= 0] = candidates[indices[indices >= 0]]
        return paired

    gold_spans = np.concatenate([gold, gather_spans(unpaired, gold, _find_first_overlaps(unpaired, gold))])
    predicted_spans = np.concatenate([gather_spans(gold, predicted, overlaps), unpaired])
    error_masks = {
        "missed": predicted_spans[:, 2] == len(types),
        "spurious": gold_spans[:, 2] == len(types),
        "wrong boundary": (gold_spans[:, :2] != predicted_spans[:, :2]).any(axis=1),
        "wrong type": gold_spans[:, 2] != predicted_spans[:, 2],
    }
    outcomes = np.select(list(error_masks.values()), list(map(OUTCOMES.index, error_masks)), 0)
    totals = [
        np.bincount(spans[:, 2], minlength=len(types)).tolist()
        for spans in (gold_spans[outcomes == 0], predicted, gold)
    ]
    order = np.argsort(gold_spans[:, 0], kind="stable")
    scores = {name: Score(*counts) for name, *counts in zip(types, *totals, strict=True)}
    return EntityComparison(types, gold_spans[order], predicted_spans[order], outcomes[order], scores)
