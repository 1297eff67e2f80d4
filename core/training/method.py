"""The interface of a training method: its context, its result and its previews."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordscope.core.corpus.corpus import Corpus
from wordscope.core.counts.counting import build_window_matrix
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.kernels.simd import allocate_padded
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training.settings import PREVIEW_VOCABULARY_SIZE, TrainingSettings
from wordscope.core.utils.arrays import Floats, Sparse
from wordscope.core.utils.parallel import split_range
from wordscope.core.vocabulary import Vocabulary

NO_COOCCURRENCES = Message("No two words share a line, so there are no co-occurrences. Give running text.")
_LOSS_CURVE_POINTS = 200


@dataclass(frozen=True)
class TrainingSnapshot:
    """A preview of training: the current vectors of the most frequent words, and statistics."""

    embedding: Embedding
    fraction: float
    loss: float | None
    words_per_second: float
    losses: list[list[float]]  # [epoch, loss] pairs.


@dataclass(frozen=True)
class FitResult:
    """The matrices that a method learns, of shape (words, dim). SVD methods have no `context`."""

    center: Floats
    context: Floats | None = None
    info: Mapping[str, Any] = field(default_factory=dict)

    def compute_vectors(self, word_count: int) -> Floats:
        """Return the mean of `center` and `context` for the first `word_count` words, as a new array."""
        if self.context is None:
            return np.array(self.center[:word_count], np.float32, order="C")
        return (self.center[:word_count] + self.context[:word_count]) * np.float32(0.5)


@dataclass
class TrainingContext:
    """The inputs and the loss curve of one training run."""

    corpus: Corpus  # Includes the words below `settings.min_count`.
    vocabulary_size: int  # The number of words that get a vector.
    settings: TrainingSettings
    progress: Progress
    start_time: float = field(default_factory=time.monotonic)
    losses: list[list[float]] = field(default_factory=list)  # [epoch, loss] pairs.

    def filter_corpus(self) -> Corpus:
        """Return `corpus` without the words that get no vector."""
        return self.corpus.limit_vocabulary(self.vocabulary_size, self.progress)

    def count_cooccurrences(self) -> Sparse:
        """Return the (words, contexts) window counts, or raise `InputError` if all are zero."""
        settings = self.settings
        rows = np.arange(self.vocabulary_size)
        columns = rows[: settings.contexts or None]
        corpus = self.filter_corpus()
        matrix = build_window_matrix(
            corpus, rows, columns, settings.window, settings.weighting, self.progress, settings.threads
        )
        if not matrix.nnz:
            raise InputError(NO_COOCCURRENCES)
        return matrix

    def initialize_weights(self, random_stream: int, bound: float) -> Floats:
        """Return a padded (words, dim) matrix that is uniform in [-`bound`, `bound`)."""
        dim = self.settings.dim
        rng = np.random.default_rng([self.settings.seed, random_stream])
        matrix = allocate_padded(self.vocabulary_size, dim)
        for block in split_range(self.vocabulary_size, 10_000_000 // dim):
            self.progress.raise_if_cancelled()
            matrix[block, :dim] = (rng.random((block.stop - block.start, dim), np.float32) - 0.5) * (
                2 * bound
            )
        return matrix

    def raise_if_diverged(self, loss: float, initial_loss: float) -> None:
        """Raise `InputError` if `loss` is NaN or over 3 * `initial_loss`; diverged vectors can be finite."""
        if not loss <= 3 * initial_loss:
            raise self.create_divergence_error()

    def create_divergence_error(self) -> InputError:
        return InputError(
            "Training diverged. Lower the learning rate from {rate:g}.", rate=self.settings.rate
        )

    def report_snapshot(
        self, get_result: Callable[[], FitResult], fraction: float, loss: float | None = None
    ) -> None:
        """Record `loss` at `fraction` of the run, and report a preview of `get_result()` if one is due."""
        epochs = self.settings.epochs or 1
        if loss is not None and fraction * _LOSS_CURVE_POINTS >= len(self.losses):
            self.losses.append([round(fraction * epochs, 4), float(f"{loss:.5g}")])

        def create_snapshot() -> TrainingSnapshot:
            vectors = np.nan_to_num(get_result().compute_vectors(PREVIEW_VOCABULARY_SIZE))
            embedding = Embedding(Vocabulary(self.corpus.vocabulary.words[: len(vectors)]), vectors)
            speed = fraction * self.corpus.token_count * epochs / (time.monotonic() - self.start_time + 1e-9)
            return TrainingSnapshot(embedding, fraction, loss, speed, list(self.losses))

        self.progress.report_preview(create_snapshot, force=fraction >= 1)


@dataclass(frozen=True)
class TrainingMethod:
    fit: Callable[[TrainingContext], FitResult]
    # Maps a corpus's token count to the defaults of the settings that are specific to the method.
    get_defaults: Callable[[int], Mapping[str, Any]]
