"""Stochastic gradient descent for word2vec on a short text in two dimensions, with every intermediate value.

Weights have shape (tables, words, 2). Table 0 holds the input vectors v and table -1 the output vectors u,
so a model with one vector per word has one table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordscope.core.analysis.counts.trace import CountTrace
from wordscope.core.corpus.corpus import Corpus
from wordscope.core.errors import InputError
from wordscope.core.progress import Progress
from wordscope.core.training.word2vec import NOISE_EXPONENT
from wordscope.core.utils.arrays import Floats, Ints

MAX_TOKENS = 200
MAX_WORDS = 40
_MAX_EPOCHS = 50
_MAX_STEPS = 4000
_MAX_COORDINATE = 1000  # Beyond it, training has diverged.
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))

type Architecture = Literal["skipgram", "cbow"]
type Objective = Literal["softmax", "negative"]
# Before the update `step`, the vector of a word in a table is set: (step, table, word, x, y).
type VectorEdit = tuple[int, int, str, float, float]


@dataclass(frozen=True)
class TraceOptions:
    architecture: Architecture = "skipgram"
    objective: Objective = "softmax"
    window: int = 2
    negative_count: int = 2
    learning_rate: float = 0.2
    has_shared_vectors: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Example:
    """The mean of the input tokens' vectors predicts the target token. Values index the trace's `tokens`."""

    center_index: int
    window_indices: list[int]
    input_indices: list[int]
    target_index: int


@dataclass(frozen=True, eq=False)
class Step:
    """The forward and backward pass of one example. Arrays of shape (outputs,) follow `output_rows`."""

    weights: Floats
    input_rows: Ints
    output_rows: Ints  # Every word for the softmax; otherwise the target, then the negative samples.
    target_slot: int  # The index of the target in `output_rows`.
    hidden: Floats  # The mean of the input vectors.
    scores: Floats
    probabilities: Floats
    losses: Floats
    errors: Floats  # The derivatives of the loss by `scores`: each probability minus its label.
    hidden_gradient: Floats
    gradient: Floats  # Of the shape of `weights`.

    @property
    def loss(self) -> float:
        return float(self.losses.sum())

    @property
    def output_vectors(self) -> Floats:
        return np.asarray(self.weights[-1, self.output_rows])

    @property
    def quadratic_slots(self) -> list[int]:
        """The indices of the `scores` that contain a vector's dot product with itself."""
        if len(self.weights) > 1:
            return []
        return [slot for slot, row in enumerate(self.output_rows) if row in self.input_rows]

    @property
    def quadratic_error(self) -> float:
        """The derivative of the loss by the scores in `quadratic_slots`, summed."""
        return float(self.errors[self.quadratic_slots].sum())


def compute_step(
    weights: Floats, input_rows: Ints, output_rows: Ints, target_slot: int, objective: Objective
) -> Step:
    """Return the loss of predicting `output_rows[target_slot]` from `input_rows`, and its exact gradient."""
    hidden = weights[0, input_rows].mean(axis=0)
    output_vectors = weights[-1, output_rows]
    scores = output_vectors @ hidden
    is_target = np.arange(len(scores)) == target_slot
    if objective == "softmax":
        log_probabilities = scores - np.logaddexp.reduce(scores)
        losses = np.where(is_target, -log_probabilities, 0)
    else:
        log_probabilities = -np.logaddexp(0, -scores)
        losses = np.logaddexp(0, np.where(is_target, -scores, scores))
    probabilities = np.exp(log_probabilities)
    errors = probabilities - is_target
    hidden_gradient = errors @ output_vectors
    gradient = np.zeros_like(weights)
    np.add.at(gradient[0], input_rows, hidden_gradient / len(input_rows))
    np.add.at(gradient[-1], output_rows, errors[:, None] * hidden)
    return Step(
        weights,
        input_rows,
        output_rows,
        target_slot,
        hidden,
        scores,
        probabilities,
        losses,
        errors,
        hidden_gradient,
        gradient,
    )


def _initialize_weights(word_count: int, options: TraceOptions) -> Floats:
    """Return vectors on two circles, where labels do not overlap, rounded for calculation by hand."""
    rows = np.arange(word_count)
    rotation = options.seed * _GOLDEN_ANGLE
    spacing = 2 * np.pi / word_count
    # The input vectors lie between the output vectors, in another order.
    slots = np.argsort(np.argsort((_GOLDEN_ANGLE * (options.seed + 1) * rows) % (2 * np.pi)))
    input_points = 1.4 * np.exp(1j * (rotation + spacing * (slots + 0.25)))
    output_points = 1.1 * np.exp(1j * (rotation + spacing * (rows + 0.75)))
    points = np.array([output_points] if options.has_shared_vectors else [input_points, output_points])
    return np.stack([points.real, points.imag], axis=-1).round(1)


def _list_examples(windows: CountTrace, architecture: Architecture) -> list[Example]:
    examples = []
    for center in range(len(windows)):
        context = windows.compute_step(center).context_indices
        if architecture == "skipgram":
            examples += [Example(center, context, [center], index) for index in context]
        elif context:
            examples.append(Example(center, context, context, center))
    return examples


class Word2VecTrace:
    """A training run that stores the weights before each update. Every epoch visits `examples` in order."""

    def __init__(
        self,
        corpus: Corpus,
        options: TraceOptions,
        edits: Sequence[VectorEdit] = (),
        progress: Progress | None = None,
    ) -> None:
        if corpus.token_count > MAX_TOKENS or len(corpus.vocabulary) > MAX_WORDS:
            raise InputError(
                "The text has {token_count:,} tokens and {word_count:,} distinct words. "
                "The limits are {max_tokens} and {max_words}.",
                token_count=corpus.token_count,
                word_count=len(corpus.vocabulary),
                max_tokens=MAX_TOKENS,
                max_words=MAX_WORDS,
            )
        windows = CountTrace(corpus, options.window)
        self.options = options
        self.tokens = windows.tokens
        self.line_indices = windows.line_indices
        self.words = list(dict.fromkeys(self.tokens))
        self.examples = _list_examples(windows, options.architecture)
        if len(self.words) < 2 or not self.examples:
            raise InputError("Type a sentence of at least two different words.")
        self.token_rows = np.array([self.words.index(token) for token in self.tokens])
        self._noise_weights = np.bincount(self.token_rows) ** NOISE_EXPONENT
        epoch_count = min(_MAX_EPOCHS, _MAX_STEPS // len(self.examples))
        draw_shape = epoch_count * len(self.examples), options.negative_count
        self._uniform_draws = np.random.default_rng(options.seed).random(draw_shape)
        self._history: list[Floats] = []
        self._losses: list[float] = []
        self._run_updates(edits, progress or Progress())

    def __len__(self) -> int:
        return len(self._history)

    @property
    def has_diverged(self) -> bool:
        """Whether the run ended early because a coordinate exceeded `_MAX_COORDINATE`."""
        return len(self) < len(self._uniform_draws)

    def _run_updates(self, edits: Sequence[VectorEdit], progress: Progress) -> None:
        weights = _initialize_weights(len(self.words), self.options)
        for index in range(len(self._uniform_draws)):
            progress.raise_if_cancelled()
            self._history.append(weights)
            step = self.replay_step(index, edits)
            self._losses.append(step.loss)
            weights = self.apply_update(step)
            if np.abs(weights).max() > _MAX_COORDINATE:
                break

    def get_example(self, index: int) -> Example:
        return self.examples[index % len(self.examples)]

    def _draw_negatives(self, index: int, target_row: int) -> Ints:
        """Return the negative samples of update `index`, from the noise distribution without the target."""
        rows = np.delete(np.arange(len(self.words)), target_row)
        cumulative = self._noise_weights[rows].cumsum()
        return np.asarray(rows[np.searchsorted(cumulative, self._uniform_draws[index] * cumulative[-1])])

    def replay_step(self, index: int, edits: Sequence[VectorEdit] = ()) -> Step:
        """Return the update `index`, after applying those of `edits` that belong to it."""
        weights = self._history[index].copy()
        for edit_index, table, word, x, y in edits:
            if edit_index == index and word in self.words and table < len(weights):
                weights[table, self.words.index(word)] = x, y
        example = self.get_example(index)
        input_rows = self.token_rows[example.input_indices]
        target_row = int(self.token_rows[example.target_index])
        if self.options.objective == "softmax":
            return compute_step(weights, input_rows, np.arange(len(self.words)), target_row, "softmax")
        output_rows = np.append(target_row, self._draw_negatives(index, target_row))
        return compute_step(weights, input_rows, output_rows, 0, "negative")

    def apply_update(self, step: Step) -> Floats:
        """Return the weights after `step`."""
        return step.weights - self.options.learning_rate * step.gradient

    def compute_updated_step(self, step: Step) -> Step:
        """Return the same example and negative samples as `step`, evaluated after its update."""
        return compute_step(
            self.apply_update(step),
            step.input_rows,
            step.output_rows,
            step.target_slot,
            self.options.objective,
        )

    def compute_bounds(self, index: int) -> tuple[Floats, Floats]:
        """Return the minimum and maximum coordinates up to update `index`, before its own edits."""
        points = np.reshape(self._history[: index + 1], (-1, 2))
        return points.min(axis=0), points.max(axis=0)

    def compute_epoch_losses(self, update_count: int) -> Floats:
        """Return the mean loss of each epoch that the first `update_count` updates complete."""
        example_count = len(self.examples)
        losses = self._losses[: update_count - update_count % example_count]
        return np.asarray(np.reshape(losses, (-1, example_count)).mean(axis=1))
