import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.core.synthetic import compute_numeric_gradient
from wordscope.core.tagging.model.network import Network, compute_log_softmax


@pytest.mark.parametrize("sizes", [(4, 1), (4, 3), (4, 6, 1), (4, 6, 3)])
def test_gradients_match_finite_differences(sizes):
    rng = np.random.default_rng(0)
    network = Network(sizes, rng.normal(size=len(Network.from_random_weights(sizes, rng).parameters)))
    inputs = rng.normal(size=(7, 4))
    labels = rng.integers(max(sizes[-1], 2), size=7)
    weights = rng.random(7)

    def compute_loss():
        odds = np.exp(network.compute_logits(inputs))
        return -np.log(odds[range(7), labels] / odds.sum(axis=1)) @ weights

    gradient = network.compute_gradient(inputs, labels, weights, include_inputs=True)
    assert gradient.loss == pytest.approx(compute_loss())
    assert_allclose(
        gradient.parameters, compute_numeric_gradient(compute_loss, network.parameters), atol=1e-6
    )
    assert_allclose(gradient.inputs, compute_numeric_gradient(compute_loss, inputs), atol=1e-6)

    losses = -compute_log_softmax(network.compute_logits(inputs))[range(7), labels]
    filtered = network.compute_gradient(inputs, labels, weights, min_loss=np.median(losses))
    weights[losses < np.median(losses)] = 0
    assert filtered.loss == gradient.loss
    assert_allclose(
        filtered.parameters, compute_numeric_gradient(compute_loss, network.parameters), atol=1e-6
    )
