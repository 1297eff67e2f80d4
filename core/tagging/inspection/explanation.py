"""Exact decomposition of a token's logits into a baseline and one contribution per window position."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordscope.core.messages import Message
from wordscope.core.tagging.model.characters import describe_key
from wordscope.core.tagging.model.features import VectorLookup
from wordscope.core.tagging.model.network import compute_log_softmax
from wordscope.core.tagging.model.tagger import Prediction, Tagger, combine_windows
from wordscope.core.utils.arrays import Floats, find_top_indices


@dataclass(frozen=True, eq=False)
class LogitDecomposition:
    """A logit, or a logit margin, as `baseline` plus the sum of `terms` (positions, features)."""

    baseline: float
    terms: Floats

    @property
    def contributions(self) -> Floats:
        return np.asarray(self.terms.sum(axis=1))

    @property
    def cumulative_totals(self) -> Floats:
        """The baseline, then the running total after each position."""
        return np.cumsum([self.baseline, *self.contributions])

    @property
    def total(self) -> float:
        return float(self.cumulative_totals[-1])

    def find_top_features(self, position: int, count: int = 12) -> list[int]:
        """Return the indices into `Tagger.feature_names` of the largest non-zero terms at `position`."""
        magnitudes = np.abs(self.terms[position])
        return [feature for feature in find_top_indices(magnitudes, count).tolist() if magnitudes[feature]]


@dataclass(frozen=True, eq=False)
class Explanation:
    """The logits of one token, where `logits == baseline + contributions.sum(axis=0)`.

    For a neural model, `weights` and `baseline` are those of the affine piece that is active at `inputs`.

    Attributes:
        classes: The class names.
        window: The token at each position, or None for padding.
        lookups: The source of each position's vector.
        inputs: The features, of shape (positions, features). A character feature is 1 if present.
        weights: The effective weights, of shape (positions, features, classes).
        baseline: The effective biases, of shape (classes,).
        chosen: The index in `classes` of the decoded class.
        feature_names: The name of each feature; see `get_feature_name`.
        character_keys: For each position, the key of each of the last features, or "" if it is absent.
    """

    classes: list[str]
    window: list[str | None]
    lookups: list[VectorLookup]
    inputs: Floats
    weights: Floats
    baseline: Floats
    chosen: int
    feature_names: list[Message] = field(default_factory=list)
    character_keys: list[list[str]] = field(default_factory=list)

    def get_feature_name(self, position: int, feature: int) -> Message:
        """Return the name of a term at `position`, such as "dimension 3" or "suffix “burg”"."""
        keys = self.character_keys[position] if self.character_keys else []
        slot = feature - (len(self.feature_names) - len(keys))
        return describe_key(keys[slot]) if slot >= 0 and keys[slot] else self.feature_names[feature]

    @cached_property
    def terms(self) -> Floats:
        """Weight times input, of shape (positions, features, classes)."""
        return self.weights * self.inputs[:, :, None]

    @cached_property
    def contributions(self) -> Floats:
        """The sum of each position's terms, of shape (positions, classes)."""
        return np.asarray(self.terms.sum(axis=1))

    @cached_property
    def logits(self) -> Floats:
        """The logits, of shape (classes,)."""
        return np.asarray(self.baseline + self.contributions.sum(axis=0))

    @property
    def probabilities(self) -> Floats:
        return np.exp(compute_log_softmax(self.logits))

    @property
    def top_class(self) -> int:
        return int(self.logits.argmax())

    @property
    def is_overruled(self) -> bool:
        """Whether decoding rejected `top_class`, as it makes an invalid sequence or an improbable entity."""
        return bool(self.logits[self.top_class] - self.logits[self.chosen] > 1e-4)

    def find_runner_up(self, target_class: int) -> int:
        """Return the most probable class other than `target_class`."""
        return next(int(index) for index in find_top_indices(self.logits, 2) if index != target_class)

    def compute_loss(self, label: int) -> float:
        """Return the cross-entropy for the gold class `label`."""
        return -float(compute_log_softmax(self.logits)[label])

    def decompose_logit(self, target_class: int, contrast_class: int | None = None) -> LogitDecomposition:
        """Decompose the logit of `target_class`, or its margin (the log odds) over `contrast_class`."""
        signs = np.zeros(len(self.classes))
        signs[target_class] += 1
        if contrast_class is not None:
            signs[contrast_class] -= 1
        return LogitDecomposition(float(self.baseline @ signs), self.terms @ signs)


def explain(tagger: Tagger, prediction: Prediction, token: int) -> Explanation:
    """Decompose the logits of one token into a baseline and one contribution per window position.

    Args:
        tagger: The tagger that made `prediction`.
        prediction: The result of `tagger.tag`.
        token: The 0-based index of the token, counted through all sentences of `prediction`.

    Returns:
        An `Explanation` with `baseline` of shape (classes,) and `contributions` of shape
        (2 * radius + 1, classes), which sum to its `logits`.

    Raises:
        IndexError: `token` is out of range.
    """
    windows = prediction.windows
    rows = windows.rows[token].tolist()
    inputs = windows.table[rows].astype(np.float64)
    weights, baseline = tagger.network.linearize_at_input(combine_windows(inputs[None], tagger.combine)[0])
    weights = weights.reshape(-1, inputs.shape[1], len(baseline))
    if tagger.combine == "average":
        weights = weights / len(inputs)
    weights = np.broadcast_to(weights, (*inputs.shape, len(baseline)))
    character_keys = []
    if characters := tagger.lexicon.characters:
        ids = windows.character_ids[rows]
        weights = np.concatenate([weights, characters.vectors[ids].astype(np.float64) @ weights], axis=1)
        inputs = np.concatenate([windows.word_table[rows], ids > 0], axis=1, dtype=np.float64)
        character_keys = [[characters.keys[feature_id] for feature_id in row] for row in ids.tolist()]
    return Explanation(
        tagger.classes,
        [windows.tokens[row] if row else None for row in rows],
        [windows.lookups[row] for row in rows],
        inputs,
        weights,
        baseline,
        int(prediction.class_indices[token]),
        tagger.feature_names,
        character_keys,
    )
