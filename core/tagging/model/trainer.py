"""Mini-batch sampling and the gradient steps that train a tagger."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordscope.core.tagging.data.sentences import LabeledDataset
from wordscope.core.tagging.model.characters import CharacterFeatures
from wordscope.core.tagging.model.features import Lexicon, Windows
from wordscope.core.tagging.model.network import Adam
from wordscope.core.tagging.model.position_weights import PositionRegularizer
from wordscope.core.tagging.model.tagger import Tagger, combine_windows
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats, Ints, compute_offsets

_BATCH_SIZE = 256
_ADAGRAD_INITIAL_ACCUMULATOR = 1e-4  # Limits the update of a word that occurs once.
_MIN_EASY_SAMPLING_RATE = 0.1
_MAX_RARE_COUNT = 3
_UNIT_WEIGHT_LENGTH = 2


@dataclass(frozen=True)
class Hyperparameters:
    learning_rate: float
    weight_decay: float
    distance_decay: float  # The additional weight decay of the positions far from the center.
    initial_scale: float  # Of the random weights, relative to 1 / sqrt(fan-in).
    length_exponent: float  # F1 counts entities, so a token's weight is its entity's length to this power.
    vector_learning_rate: float
    dropout: float  # Of single vector dimensions.
    word_dropout: float  # Of whole vectors, so that the model also uses context and word shape.
    character_learning_rate: float
    character_dropout: float
    min_loss: float  # Most tokens soon have a lower loss, and skip the backward pass.
    min_epochs: int
    begin_bias_penalty: float  # Subtracted from the bias of each B tag after training.


class TokenSampler:
    """Samples every hard token in each epoch, but only a fraction of the lowercase O tokens."""

    def __init__(self, data: LabeledDataset, labels: Ints, length_exponent: float) -> None:
        sentences = data.sentences
        ids = sentences.token_ids
        is_entity = labels > 0
        entity_rates = np.bincount(ids, is_entity, len(sentences.words)) / sentences.count_words().clip(1)
        is_capitalized = np.array([word[:1].isupper() for word in sentences.words])
        is_hard = is_entity | is_capitalized[ids] | (np.roll(is_entity, 1) & (entity_rates[ids] > 0.01))
        # In a script without case, such as Chinese, any rare word may be a name.
        is_uncased = np.array([word.isalpha() and word.lower() == word.upper() for word in sentences.words])
        is_hard |= (is_uncased & ((sentences.count_words() <= _MAX_RARE_COUNT) | (entity_rates > 0.01)))[ids]
        self._hard_indices = np.flatnonzero(is_hard)
        self._easy_indices = np.flatnonzero(~is_hard)
        rate = max(0.5 * len(self._hard_indices), 2000) / max(len(self._easy_indices), 1)
        self._easy_rate = float(np.clip(rate, _MIN_EASY_SAMPLING_RATE, 1))
        starts, stops, _ = data.gold.entities.T
        lengths = np.zeros(len(labels))
        lengths[data.gold.codes > 0] = np.repeat(stops - starts, stops - starts)
        relative_lengths = np.where(is_entity, lengths / _UNIT_WEIGHT_LENGTH, 1)
        self._hard_weights = relative_lengths[is_hard] ** length_exponent

    @property
    def batch_count(self) -> int:
        """The expected number of batches in an epoch."""
        token_count = len(self._hard_indices) + self._easy_rate * len(self._easy_indices)
        return int(np.ceil(token_count / _BATCH_SIZE))

    def iter_batches(self, rng: np.random.Generator) -> Iterator[tuple[Ints, Floats]]:
        """Yield token indices and their importance weights, which sum to 1 in each batch."""
        sampled = self._easy_indices[rng.random(len(self._easy_indices)) < self._easy_rate]
        indices = np.concatenate([self._hard_indices, sampled])
        weights = np.empty(len(indices), np.float32)
        weights[: len(self._hard_indices)] = self._hard_weights
        weights[len(self._hard_indices) :] = len(self._easy_indices) / max(len(sampled), 1)
        order = rng.permutation(len(indices))
        for block in parallel.split_range(len(indices), _BATCH_SIZE):
            yield indices[order[block]], weights[order[block]] / weights[order[block]].sum()


class _VectorOptimizer:
    """Fine-tunes the word vectors in `windows.word_table` by AdaGrad, with one accumulator per word."""

    def __init__(self, lexicon: Lexicon, windows: Windows) -> None:
        from wordscope.core.tagging.model import trainer_kernels  # Importing numba is slow.

        self._kernel = trainer_kernels.update_word_vectors
        self._lexicon = lexicon
        self._table = windows.word_table
        # Padding and tokens without a lexicon row get word id 0, which is never updated.
        rows = [lookup.rows[0] if lookup.source in ("word", "suffix") else -1 for lookup in windows.lookups]
        self._lexicon_rows, self._word_ids = np.unique(rows, return_inverse=True)
        self._offsets = compute_offsets(np.bincount(self._word_ids))
        self._table_rows = np.argsort(self._word_ids)
        self._sums = np.zeros((len(self._lexicon_rows), lexicon.dimensions), np.float32)
        self._accumulators = np.full(len(self._lexicon_rows), _ADAGRAD_INITIAL_ACCUMULATOR, np.float32)

    def apply_gradient(self, rows: Ints, gradient: Floats, learning_rate: float) -> None:
        self._kernel(
            self._word_ids[rows.reshape(-1, 1)],
            gradient.reshape(rows.size, -1),
            self._table,
            self._offsets,
            self._table_rows,
            self._sums,
            self._accumulators,
            learning_rate,
        )

    def update_lexicon(self) -> None:
        first_rows = self._table_rows[self._offsets[1:-1]]
        self._lexicon.vectors[self._lexicon_rows[1:]] = self._table[first_rows, : self._lexicon.dimensions]


class _CharacterOptimizer:
    """Adds the vectors of character features to batches, and trains them by AdaGrad."""

    def __init__(
        self, features: CharacterFeatures, windows: Windows, dropout: float, rng: np.random.Generator
    ) -> None:
        from wordscope.core.tagging.model import trainer_kernels  # Importing numba is slow.

        self._kernels = trainer_kernels
        self._features = features
        self._ids = windows.character_ids
        self._rng = rng
        self._vectors = features.vectors.astype(np.float32)
        self._sums = np.zeros_like(self._vectors)
        self._accumulators = np.full(len(self._vectors), _ADAGRAD_INITIAL_ACCUMULATOR, np.float32)
        self._identity = np.arange(len(self._vectors) + 1)
        self._keep_rate = 1 - dropout
        shape = 2 * _BATCH_SIZE, windows.rows.shape[1], features.slot_count
        self._masks = rng.random(shape) < self._keep_rate

    def sample_ids(self, rows: Ints) -> Ints:
        """Return the feature ids of the windows `rows`, with 0 for those that dropout removes."""
        mask = self._masks[self._rng.integers(_BATCH_SIZE) :][: len(rows)]
        return np.asarray(self._ids.take(rows, axis=0) * mask)

    def add_vectors(self, inputs: Floats, ids: Ints) -> None:
        """Add the vectors of `ids` (tokens, positions, slots) to `inputs` (tokens, positions, features)."""
        self._kernels.add_feature_vectors(
            inputs.reshape(-1, inputs.shape[2]), ids.reshape(-1, ids.shape[2]), self._vectors
        )

    def apply_gradient(self, ids: Ints, gradient: Floats, learning_rate: float) -> None:
        self._kernels.update_word_vectors(
            ids.reshape(-1, ids.shape[2]),
            gradient.reshape(-1, gradient.shape[2]),
            self._vectors,
            self._identity,
            self._identity,
            self._sums,
            self._accumulators,
            learning_rate,
        )

    def update_lexicon(self) -> None:
        self._features.vectors[:] = self._vectors * self._keep_rate


def _create_dropout_masks(
    tagger: Tagger, hyperparameters: Hyperparameters, rng: np.random.Generator
) -> Floats:
    """Return a pool of masks from which each batch takes a random slice. Only vectors are dropped."""
    position_count, feature_count, _ = tagger.position_weights.shape
    shape = 2 * _BATCH_SIZE, position_count if tagger.combine == "concatenate" else 1, feature_count
    masks = np.ones(shape, np.float32)
    vectors = masks[:, :, : tagger.lexicon.dimensions]
    vectors *= (rng.random(vectors.shape) >= hyperparameters.dropout) / (1 - hyperparameters.dropout)
    if tagger.combine == "concatenate":
        vectors *= rng.random((*vectors.shape[:2], 1)) >= hyperparameters.word_dropout
    return masks


class Trainer:
    """Updates the network of `tagger` in place and, if `tune_vectors` is set, its word vectors."""

    def __init__(
        self,
        tagger: Tagger,
        windows: Windows,
        hyperparameters: Hyperparameters,
        tune_vectors: bool,
        rng: np.random.Generator,
    ) -> None:
        self._tagger = tagger
        self._windows = windows
        self._hyperparameters = hyperparameters
        self._rng = rng
        self._optimizer = Adam(tagger.network.parameters, hyperparameters.weight_decay)
        self._vector_optimizer = _VectorOptimizer(tagger.lexicon, windows) if tune_vectors else None
        self._masks = _create_dropout_masks(tagger, hyperparameters, rng)
        self._regularizer = None
        if tagger.combine == "concatenate" and tagger.radius and hyperparameters.distance_decay:
            self._regularizer = PositionRegularizer(
                tagger.position_weights, hyperparameters.weight_decay, hyperparameters.distance_decay
            )
        self._character_optimizer = None
        if features := tagger.lexicon.characters:
            dropout = hyperparameters.character_dropout
            self._character_optimizer = _CharacterOptimizer(features, windows, dropout, rng)

    def train_batch(self, rows: Ints, labels: Ints, weights: Floats, fraction: float) -> float:
        """Take a step on the windows `rows` and return the loss. The rate decays as `fraction` nears 1."""
        hyperparameters = self._hyperparameters
        characters = self._character_optimizer
        schedule = min(20 * fraction + 0.05, 1 - fraction)
        inputs = self._windows.word_table.take(rows, axis=0)
        mask = self._masks[self._rng.integers(_BATCH_SIZE) :][: len(inputs)]
        inputs *= mask
        if characters:
            character_ids = characters.sample_ids(rows)
            characters.add_vectors(inputs, character_ids)
        loss, gradient, input_gradient, active = self._tagger.network.compute_gradient(
            combine_windows(inputs, self._tagger.combine),
            labels,
            weights,
            bool(self._vector_optimizer or characters),
            hyperparameters.min_loss,
        )
        if self._regularizer:
            self._regularizer.apply_gradient(gradient, schedule * hyperparameters.learning_rate)
        self._optimizer.apply_gradient(gradient, schedule * hyperparameters.learning_rate)
        if input_gradient is None or not len(active):
            return loss
        window_gradient = input_gradient.reshape(len(active), -1, inputs.shape[2])
        if window_gradient.shape[1] < rows.shape[1]:  # Each position of a sum gets the whole gradient.
            window_gradient = window_gradient.repeat(rows.shape[1], axis=1)
        if characters:
            learning_rate = schedule * hyperparameters.character_learning_rate
            characters.apply_gradient(character_ids[active], window_gradient, learning_rate)
        if self._vector_optimizer:
            window_gradient *= mask[active]
            learning_rate = schedule * hyperparameters.vector_learning_rate
            self._vector_optimizer.apply_gradient(rows[active], window_gradient, learning_rate)
        return loss

    def end_epoch(self) -> None:
        """Copy the trained vectors to the tagger's lexicon."""
        for optimizer in (self._vector_optimizer, self._character_optimizer):
            if optimizer:
                optimizer.update_lexicon()
