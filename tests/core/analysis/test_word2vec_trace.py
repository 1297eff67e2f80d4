import numpy as np
import pytest

from wordscope.core import InputError, corpus_of
from wordscope.core.analysis.word2vec_trace import TraceOptions, Word2VecTrace, compute_step
from wordscope.core.kernels.simd import allocate_padded
from wordscope.core.training.word2vec_kernels import train_windows

TEXT = "cats drink cold milk\ndogs drink cold milk"


def create_trace(text=TEXT, edits=(), **options):
    return Word2VecTrace(corpus_of(text), TraceOptions(**options), edits)


@pytest.mark.parametrize("table_count", [1, 2])
@pytest.mark.parametrize("input_rows", [[1], [0, 1, 1]])
@pytest.mark.parametrize(
    ("objective", "output_rows"), [("softmax", [0, 1, 2, 3]), ("negative", [2, 1, 3, 3])]
)
def test_gradient_matches_finite_differences(table_count, input_rows, objective, output_rows):
    weights = np.random.default_rng(0).normal(size=(table_count, 4, 2))
    arguments = np.array(input_rows), np.array(output_rows), 0, objective
    expected = np.zeros_like(weights)
    for index in np.ndindex(weights.shape):
        delta = np.zeros_like(weights)
        delta[index] = 1e-6
        losses = [compute_step(weights + sign * delta, *arguments).loss for sign in (1, -1)]
        expected[index] = (losses[0] - losses[1]) / 2e-6
    step = compute_step(weights, *arguments)
    np.testing.assert_allclose(step.gradient, expected, atol=1e-7)
    assert bool(step.quadratic_slots) == (table_count == 1)


def test_softmax_loss_is_the_negative_log_probability():
    step = create_trace().replay_step(0)
    exponentials = np.exp(step.weights[1] @ step.weights[0, 0])
    assert step.loss == pytest.approx(-np.log(exponentials[1] / exponentials.sum()))


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_update_matches_the_training_kernel(architecture):
    trace = create_trace(architecture=architecture, objective="negative", negative_count=3)
    step = trace.replay_step(0)
    inputs, outputs = (allocate_padded(len(trace.words), 2) for _ in range(2))
    inputs[:, :2], outputs[:, :2] = step.weights
    target = step.output_rows[0]
    words = np.array([-1, target, *step.input_rows, -1], np.int32)
    radii = np.zeros(len(words), np.int32)
    radii[1] = len(step.input_rows)  # Only the target has a window.
    targets = np.full((len(words), 6), target, np.int32)
    targets[1, :4] = step.output_rows
    loss, _ = train_windows(words, radii, targets, inputs, outputs, 0.2, architecture == "cbow")
    change = trace.apply_update(step) - step.weights
    assert loss == pytest.approx(step.loss, abs=1e-4)
    # The trainer gives each context word the whole update of their mean.
    np.testing.assert_allclose(inputs[:, :2] - step.weights[0], len(step.input_rows) * change[0], atol=1e-4)
    np.testing.assert_allclose(outputs[:, :2] - step.weights[1], change[1], atol=1e-4)


def test_pairs_stay_within_a_sentence():
    trace = create_trace("a b c\nd e", window=1)
    pairs = [
        trace.tokens[example.center_index] + trace.tokens[example.target_index] for example in trace.examples
    ]
    assert pairs == ["ab", "ba", "bc", "cb", "de", "ed"]


def test_negatives_follow_the_noise_distribution():
    trace = create_trace("a " + "b " * 16 + "c", objective="negative", negative_count=10, window=1)
    steps = map(trace.replay_step, range(len(trace)))
    draws = np.concatenate([step.output_rows[1:] for step in steps if step.output_rows[0] == 0])
    assert np.bincount(draws) / len(draws) == pytest.approx([0, 8 / 9, 1 / 9], abs=0.04)


def test_training_lowers_the_loss_and_joins_words_with_the_same_contexts():
    trace = create_trace()
    losses = trace.compute_epoch_losses(len(trace))
    assert losses[-1] < 0.85 * losses[0]
    distances = [
        np.linalg.norm(np.subtract(*trace.replay_step(index).weights[0, [0, 4]])) for index in (0, 999)
    ]
    assert distances[1] < 0.1 * distances[0]


def test_edit_changes_only_later_updates():
    original = create_trace()
    edited = create_trace(edits=[(3, 0, "dogs", 2, -1), (3, 5, "dogs", 0, 0), (3, 0, "absent", 0, 0)])
    np.testing.assert_array_equal(edited.replay_step(3).weights, original.replay_step(3).weights)
    assert edited.replay_step(4).weights[0, 4].tolist() == [2, -1]


@pytest.mark.parametrize(
    ("text", "message"), [("a a", "two different"), ("a\nb", "two different"), ("a b " * 101, "202 tokens")]
)
def test_unusable_text_is_rejected(text, message):
    with pytest.raises(InputError, match=message):
        create_trace(text)
