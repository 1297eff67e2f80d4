"""A worked example: a nine-weight window classifier for whether "Paris" in "in Paris are" is a location."""

from collections.abc import Sequence

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.tagging.inspection.explanation import Explanation
from wordscope.core.tagging.model.features import VectorLookup
from wordscope.core.tagging.model.network import Network, compute_log_softmax
from wordscope.core.utils.arrays import Floats

VECTORS = {"in": (0.2, 0.1, 0.5), "Paris": (0.8, 0.9, 0.3), "are": (0.1, 0.3, 0.2)}
WEIGHTS = (0.1, 0.2, -0.1, 0.5, 0.4, 0.3, 0.0, 0.1, 0.2)
BIAS = 0.1


def explain_example_window(weights: Sequence[float] = WEIGHTS, bias: float = BIAS) -> Explanation:
    """Explain the sigmoid classifier with `weights` and `bias` on `VECTORS`. Class 1 is LOC."""
    inputs = np.array(list(VECTORS.values()))
    if len(weights) != inputs.size:
        raise InputError(
            "weights must have {expected} values, got {count}.", expected=inputs.size, count=len(weights)
        )
    network = Network((inputs.size, 1), np.array([*weights, bias], float))
    matrix, baseline = network.linearize_at_input(inputs.ravel())
    lookups = [VectorLookup((row,), "word") for row in range(len(inputs))]
    predicted_class = int(network.compute_logits(inputs.ravel()).argmax())
    return Explanation(
        ["O", "LOC"], [*VECTORS], lookups, inputs, matrix.reshape(*inputs.shape, 2), baseline, predicted_class
    )


def sample_sigmoid(max_logit: float) -> Floats:
    """Return rows (logit, probability) for logits from `-max_logit` to `max_logit`."""
    logits = np.linspace(-max_logit, max_logit, 241)
    return np.column_stack([logits, np.exp(compute_log_softmax(np.outer(logits, (0, 1))))[:, 1]])
