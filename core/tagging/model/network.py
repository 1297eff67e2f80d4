"""A linear classifier, or one with a hidden ReLU layer: logits, gradients and the Adam optimizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordscope.core.utils.arrays import Floats, Ints


def compute_log_softmax(logits: Floats) -> Floats:
    """Return the log probabilities along the last axis of `logits`."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


class Gradient(NamedTuple):
    loss: float
    parameters: Floats
    inputs: Floats | None  # One row for each of `rows`.
    rows: Ints  # The examples that contributed.


@dataclass(frozen=True, eq=False)
class Network:
    """A feed-forward network with layer `sizes` from inputs to outputs.

    A single output is a one-vs-rest logit. Its sigmoid equals the softmax of (0, logit), so such a network
    has two classes, the first with logit 0.
    """

    sizes: tuple[int, ...]
    parameters: Floats  # The weights and then the biases of each layer, in one flat array.

    @classmethod
    def from_random_weights(cls, sizes: Sequence[int], rng: np.random.Generator) -> Network:
        """Initialize a network with normally distributed weights, or with zeros if it is linear."""
        parameter_count = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes))
        network = cls(tuple(sizes), np.zeros(parameter_count, np.float32))
        if len(sizes) > 2:
            for weights, _ in network.get_layers():
                weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)
        return network

    def get_layers(self, buffer: Floats | None = None) -> list[tuple[Floats, Floats]]:
        """Return (weights, biases) views of `parameters`, or of a `buffer` with the same layout."""
        remainder = self.parameters if buffer is None else buffer
        layers = []
        for fan_in, fan_out in pairwise(self.sizes):
            size = (fan_in + 1) * fan_out
            block = remainder[:size].reshape(fan_in + 1, fan_out)
            remainder = remainder[size:]
            layers.append((block[:-1], block[-1]))
        return layers

    def _compute_activations(self, inputs: Floats) -> list[Floats]:
        activations = [inputs]
        for weights, biases in self.get_layers():
            if len(activations) > 1:
                np.maximum(activations[-1], 0, out=activations[-1])
            activations.append(activations[-1] @ weights)
            activations[-1] += biases
        return activations

    def _add_rest_class(self, outputs: Floats) -> Floats:
        return np.concatenate([np.zeros_like(outputs), outputs], axis=-1) if self.sizes[-1] == 1 else outputs

    def compute_logits(self, inputs: Floats) -> Floats:
        """Return logits of shape (..., classes) for `inputs` of shape (..., sizes[0])."""
        return self._add_rest_class(self._compute_activations(inputs)[-1])

    def compute_logits_from_products(self, products: Floats) -> Floats:
        """Return the logits, given the `products` of the inputs and the first layer's weights."""
        (_, biases), *later_layers = self.get_layers()
        outputs = products + biases
        for weights, biases in later_layers:
            outputs = np.maximum(outputs, 0, out=outputs) @ weights + biases
        return self._add_rest_class(outputs)

    @cached_property
    def _double_parameters(self) -> Floats:
        """A float64 copy for explanations, which are computed only after training."""
        return self.parameters.astype(np.float64)

    def linearize_at_input(self, inputs: Floats) -> tuple[Floats, Floats]:
        """Return the weights (inputs, classes) and biases of the affine piece that contains `inputs`."""
        layers = iter(self.get_layers(self._double_parameters))
        weights, biases = next(layers)
        for next_weights, next_biases in layers:
            active_weights = next_weights * (inputs @ weights + biases > 0)[:, None]
            weights = weights @ active_weights
            biases = biases @ active_weights + next_biases
        return self._add_rest_class(weights), self._add_rest_class(biases)

    def compute_gradient(
        self,
        inputs: Floats,
        labels: Ints,
        sample_weights: Floats,
        include_inputs: bool = False,
        min_loss: float = 0,
    ) -> Gradient:
        """Backpropagate the weighted cross-entropy, skipping examples whose loss is below `min_loss`."""
        *activations, outputs = self._compute_activations(inputs)
        log_probabilities = compute_log_softmax(self._add_rest_class(outputs))
        rows = np.arange(len(labels))
        losses = -log_probabilities[rows, labels]
        rows = rows[~(losses < min_loss)]
        activations = [activation.take(rows, axis=0) for activation in activations]
        # Tiny probabilities would become denormal numbers, which make every product slow.
        errors = np.exp(np.maximum(log_probabilities[rows], -25))
        errors[np.arange(len(rows)), labels[rows]] -= 1
        errors = errors[:, -self.sizes[-1] :] * sample_weights[rows, None]
        gradient = np.empty_like(self.parameters)
        layers = list(zip(activations, self.get_layers(), self.get_layers(gradient), strict=True))
        for layer_inputs, (weights, _), (weight_gradient, bias_gradient) in reversed(layers):
            np.matmul(layer_inputs.T, errors, out=weight_gradient)
            errors.sum(axis=0, out=bias_gradient)
            is_hidden = layer_inputs is not activations[0]
            if is_hidden or include_inputs:
                errors = errors @ weights.T
            if is_hidden:
                errors *= layer_inputs > 0
        return Gradient(float(losses @ sample_weights), gradient, errors if include_inputs else None, rows)


class Adam:
    """The optimizer of Kingma and Ba (2015), with decoupled weight decay."""

    def __init__(self, parameters: Floats, weight_decay: float = 0) -> None:
        self._parameters = parameters
        self._weight_decay = weight_decay
        self._first_moment = np.zeros_like(parameters)
        self._second_moment = np.zeros_like(parameters)
        self._step_count = 0

    def apply_gradient(self, gradient: Floats, learning_rate: float) -> None:
        """Update the parameters in place, overwriting `gradient`."""
        self._step_count += 1
        gradient += 1e-12  # Prevents denormal numbers in the moments of dead units.
        self._first_moment *= 0.9
        self._first_moment += gradient
        gradient *= gradient
        self._second_moment *= 0.99
        self._second_moment += gradient
        np.sqrt(self._second_moment, out=gradient)
        gradient += 1e-7
        np.divide(self._first_moment, gradient, out=gradient)
        gradient *= learning_rate * (1 - 0.99**self._step_count) ** 0.5 / (1 - 0.9**self._step_count)
        self._parameters *= 1 - learning_rate * self._weight_decay
        self._parameters -= gradient
