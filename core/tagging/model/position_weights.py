"""Regularization of the first layer across the positions of a window."""

import numpy as np

from wordscope.core.tagging.model.network import Adam
from wordscope.core.utils.arrays import Floats

_SHARED_LEARNING_RATE_FACTOR = 0.5
_SHARED_PROFILE_VARIANCE = 3.0  # In squared positions.


class PositionRegularizer:
    """Trains each position's `weights` as its own part plus a part that its side of the window shares.

    The own part decays by up to `distance_decay` far from the center, so a cue that is learned at one offset,
    such as "Club" after a name, also applies at the others. Only the sum of the parts is kept.
    """

    def __init__(self, weights: Floats, weight_decay: float, distance_decay: float) -> None:
        from wordscope.core.tagging.model import trainer_kernels  # Importing numba is slow.

        self._kernel = trainer_kernels.replace_shared_part
        self._weights = weights.reshape(len(weights), -1)  # A view of the network's parameters.
        offsets = np.arange(len(weights), dtype=np.float32) - len(weights) // 2
        distances = np.maximum(np.abs(offsets) - 1, 0)
        self._position_decay = distance_decay * np.minimum(distances / 2, 1)
        profile = np.exp(-(distances**2) / (2 * _SHARED_PROFILE_VARIANCE))
        self._profiles = profile * np.array([offsets <= 0, offsets >= 0])  # Shape (sides, positions).
        self._shared = np.zeros((2, self._weights.shape[1]), np.float32)
        self._optimizer = Adam(self._shared)
        self._weight_decay = weight_decay

    def apply_gradient(self, gradient: Floats, learning_rate: float) -> None:
        """Update the shared part from the parameters' `gradient`, before the step of the main optimizer."""
        own_factors = 1 - learning_rate * self._position_decay
        previous = self._shared.copy()
        position_gradient = gradient[: self._weights.size].reshape(self._weights.shape)
        self._optimizer.apply_gradient(
            self._profiles @ position_gradient, _SHARED_LEARNING_RATE_FACTOR * learning_rate
        )
        self._kernel(self._weights, own_factors, self._profiles, previous, self._shared)
        # The main optimizer decays the sum of the parts, so `_shared` follows without a second update.
        self._shared *= 1 - learning_rate * self._weight_decay
