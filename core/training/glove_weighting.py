"""GloVe's weighting function, in a module that does not import numba."""

import numpy as np

from wordscope.core.utils.arrays import Floats

WEIGHT_EXPONENT = 0.75


def compute_count_weights(counts: Floats, x_max: float) -> Floats:
    """Return f(x) = min(x / `x_max`, 1) ** 0.75 for each x in `counts`."""
    return np.asarray(np.minimum(counts / x_max, 1) ** WEIGHT_EXPONENT)
