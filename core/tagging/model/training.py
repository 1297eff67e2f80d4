"""Training of a window classifier by cross-entropy: settings, the epoch loop and the radius sweep."""

from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.settings import Settings, declare_option
from wordscope.core.tagging.data.entity_types import map_type_names
from wordscope.core.tagging.data.sentences import (
    LabeledDataset,
    Sentences,
    list_tag_names,
    split_train_validation,
)
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer
from wordscope.core.tagging.model.augmentation import EntitySwapper
from wordscope.core.tagging.model.evaluation import evaluate_tagger
from wordscope.core.tagging.model.features import FeatureSet, Lexicon, list_feature_names
from wordscope.core.tagging.model.network import Network
from wordscope.core.tagging.model.schema import Combination
from wordscope.core.tagging.model.tagger import Tagger, hash_spans
from wordscope.core.tagging.model.trainer import Hyperparameters, TokenSampler, Trainer
from wordscope.core.utils.arrays import Ints

MAX_RADIUS = 10
SWEPT_RADII = range(6)
MIN_VOCABULARY_COVERAGE = 0.75
_MAX_ADJACENCY_PENALTY = 2.5
_SPAN_THRESHOLD = 0.36
_MIN_STEPS = 1200
_MAX_DEFAULT_EPOCHS = 300
# Tuned on a split of WikiNEuRal's validation file.
_HYPERPARAMETERS = {
    "linear": Hyperparameters(
        0.012,
        0.01,
        distance_decay=0,
        initial_scale=0,
        length_exponent=0,
        vector_learning_rate=0.2,
        dropout=0.1,
        word_dropout=0,
        character_learning_rate=0.15,
        character_dropout=0.5,
        min_loss=0.02,
        min_epochs=12,
        begin_bias_penalty=0.5,
    ),
    "neural": Hyperparameters(
        0.006,
        0.15,
        distance_decay=2,
        initial_scale=0.25,
        length_exponent=-0.5,
        vector_learning_rate=0.1,
        dropout=0.2,
        word_dropout=0.12,
        character_learning_rate=0.15,
        character_dropout=0.5,
        min_loss=0.08,
        min_epochs=16,
        begin_bias_penalty=1.2,
    ),
}


@dataclass(frozen=True)
class TaggerSettings(Settings):
    """The field names are also keywords, command-line options and stored keys."""

    model: str = declare_option(
        str,
        "linear",
        Message("Model"),
        Message("Linear, or neural with one hidden layer."),
        choices={"linear": Message("Linear"), "neural": Message("Neural")},
    )
    radius: int = declare_option(
        int,
        3,
        Message("Radius"),
        Message("The number of context words on each side."),
        bounds=(0, MAX_RADIUS),
    )
    combine: Combination = declare_option(  # noqa: RUF009
        str,
        "concatenate",
        Message("Window"),
        Message("Summing or averaging the window loses word order."),
        choices={"concatenate": Message("Concatenate"), "sum": Message("Sum"), "average": Message("Average")},
    )
    hidden: int = declare_option(
        int,
        192,
        Message("Hidden units"),
        Message("The size of a neural model's hidden layer."),
        bounds=(2, 4096),
    )
    tune_vectors: bool = declare_option(
        bool,
        True,
        Message("Fine-tune vectors"),
        Message("Update the tagger's copy of the word vectors; otherwise they are frozen."),
    )
    shapes: bool = declare_option(
        bool, True, Message("Word shape"), Message("Add features for capitalisation, digits and punctuation.")
    )
    characters: bool = declare_option(
        bool,
        True,
        Message("Character features"),
        Message("Add features for prefixes, suffixes, word clusters and the characters of Chinese words."),
    )
    epochs: int = declare_option(
        int,
        None,
        Message("Epochs"),
        Message("Passes over the data; by default more for less data."),
        bounds=(1, 1000),
    )
    seed: int = declare_option(int, 0, Message("Seed"), Message("The random seed."), bounds=(0, 2**31 - 1))


@dataclass(frozen=True)
class EpochMetrics:
    number: int
    loss: float
    validation_f1: float | None
    is_held_out: bool = True  # False if every validation sentence is also a training sentence.


class TaggerTrainingResult(NamedTuple):
    tagger: Tagger
    epochs: list[EpochMetrics]

    @property
    def nbytes(self) -> int:
        return self.tagger.lexicon.vectors.nbytes + self.tagger.network.parameters.nbytes


def compute_vocabulary_coverage(sentences: Sentences, embedding: Embedding) -> float:
    """Return the fraction of the tokens with at least one letter that are in `embedding`."""
    counts = sentences.count_words() * np.array([any(map(str.isalpha, word)) for word in sentences.words])
    return int(counts @ [word in embedding for word in sentences.words]) / max(int(counts.sum()), 1)


def warn_of_low_coverage(sentences: Sentences, embedding: Embedding, progress: Progress) -> None:
    """Report a warning if the coverage of `sentences` is under `MIN_VOCABULARY_COVERAGE`."""
    if (coverage := compute_vocabulary_coverage(sentences, embedding)) < MIN_VOCABULARY_COVERAGE:
        warning = Message(
            "The vectors cover only {coverage:.0%} of these tokens. Others may suit the text better.",
            coverage=coverage,
        )
        progress.report_warning(warning)


def _create_labels(data: LabeledDataset, target: str | None) -> tuple[tuple[str, ...], Ints]:
    """Return the entity types and the class index of each token, which is 0 or 1 for a `target` type."""
    if not data.gold.codes.any():
        name = data.name or Message("The data")
        raise InputError("{name} has no entities to learn from: every tag is O.", name=name)
    if target is None:
        return data.gold.types, data.gold.codes
    if (name := map_type_names([target], data.gold.types).get(target, target)) in data.gold.types:
        return (name,), (data.gold.convert_to_types([name]).codes > 0).astype(np.int16)
    raise InputError(
        "target must be one of the data's entity types ({types}), got {target}.",
        types=", ".join(data.gold.types),
        target=target,
    )


def _select_feature_set(settings: TaggerSettings) -> FeatureSet:
    if not settings.shapes:
        return "vectors"
    return "shapes" if settings.model == "neural" or settings.tune_vectors else "products"


def _initialize_tagger(
    sentences: Sentences,
    embedding: Embedding,
    types: tuple[str, ...],
    output_size: int,
    settings: TaggerSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> Tagger:
    feature_set = _select_feature_set(settings)
    position_count = 2 * settings.radius + 1 if settings.combine == "concatenate" else 1
    feature_count = len(list_feature_names(embedding.dimensions, feature_set))
    input_size = position_count * feature_count
    hidden_sizes = [settings.hidden] if settings.model == "neural" else []
    network = Network.from_random_weights([input_size, *hidden_sizes, output_size], rng)
    network.parameters[:] *= _HYPERPARAMETERS[settings.model].initial_scale
    tokenizer = TaggerTokenizer.from_sentences(sentences)
    lexicon = Lexicon.from_embedding(embedding, sentences.words)
    if settings.characters:
        words = list(compress(sentences.words, sentences.count_words()))
        lexicon = lexicon.add_character_features(words, feature_count, progress.create_silent_child())
    return Tagger(lexicon, network, types, settings.radius, settings.combine, feature_set, tokenizer)


def _estimate_adjacency_penalty(data: LabeledDataset) -> float:
    """Return the log odds against an entity directly following another in `data`, within bounds."""
    starts, stops, _ = data.gold.entities.T
    adjacent_count = np.sum((starts[1:] == stops[:-1]) & ~data.sentences.is_sentence_start[starts[1:]])
    log_odds = np.log((len(starts) - adjacent_count + 1) / (adjacent_count + 1))
    return float(np.clip(log_odds, 0, _MAX_ADJACENCY_PENALTY))


def _calibrate_output_layer(tagger: Tagger, begin_bias_penalty: float) -> Tagger:
    network = replace(tagger.network, parameters=tagger.network.parameters.copy())
    weights, biases = network.get_layers()[-1]
    # Per-token training overpredicts B tags, which splits long entities of uncertain type.
    biases[1::2] -= begin_bias_penalty
    if len(biases) > 1:
        # Softmax is invariant to a shift common to all classes, so remove it from the contributions.
        weights -= weights.mean(axis=1, keepdims=True)
        biases -= biases.mean()
    return replace(tagger, network=network)


def _select_held_out(
    validation: LabeledDataset, data: LabeledDataset, progress: Progress
) -> tuple[LabeledDataset, bool]:
    """Return the sentences of `validation` that are not in `data` and True, or else all and False."""
    is_training = np.isin(validation.sentences.compute_hashes(), data.sentences.compute_hashes())
    if is_training.all():
        progress.report_warning(
            Message("Every validation sentence is also a training sentence, which inflates the score.")
        )
        return validation, False
    if is_training.any():
        warning = Message(
            "{count:,} validation sentences also occur in the training data and are not scored.",
            count=int(is_training.sum()),
        )
        progress.report_warning(warning)
    return validation.select_sentences(~is_training), True


def run_tagger_training(
    data: LabeledDataset,
    embedding: Embedding,
    *,
    target: str | None = None,
    validation: LabeledDataset | None = None,
    progress: Progress | None = None,
    **overrides: Any,
) -> TaggerTrainingResult:
    """Train like `train_tagger`, and also return the metrics of each epoch."""
    settings = TaggerSettings(**TaggerSettings.validate_values(**overrides))
    hyperparameters = _HYPERPARAMETERS[settings.model]
    progress = progress or Progress()
    rng = np.random.default_rng(settings.seed)
    types, labels = _create_labels(data, target)
    progress.report_step(Message("Preparing"), 0)
    warn_of_low_coverage(data.sentences, embedding, progress)
    is_held_out = True
    if validation:
        validation, is_held_out = _select_held_out(validation, data, progress)
    output_size = 1 if target else len(list_tag_names(types))
    tagger = _initialize_tagger(data.sentences, embedding, types, output_size, settings, rng, progress)
    adjacency_penalty = _estimate_adjacency_penalty(data)
    tagger = replace(tagger, adjacency_penalty=adjacency_penalty, span_threshold=_SPAN_THRESHOLD)
    windows = tagger.build_windows(data.sentences)
    trainer = Trainer(tagger, windows, hyperparameters, settings.tune_vectors, rng)
    swapper = EntitySwapper(data, windows.rows)
    sampler = TokenSampler(data, labels, hyperparameters.length_exponent)
    default_epochs = np.clip(
        _MIN_STEPS // sampler.batch_count, hyperparameters.min_epochs, _MAX_DEFAULT_EPOCHS
    )
    epoch_count = settings.epochs or int(default_epochs)
    stage = Message("Training")
    history: list[EpochMetrics] = []
    for epoch in range(epoch_count):
        losses = []
        # The last epochs fit the data as it is.
        is_augmented = settings.model == "neural" and settings.characters and epoch < 0.8 * epoch_count
        rows = swapper.sample_rows(rng) if is_augmented else windows.rows
        for step, (token_indices, weights) in enumerate(sampler.iter_batches(rng)):
            fraction = min((epoch + step / sampler.batch_count) / epoch_count, 1)
            progress.report_step(stage, fraction)
            losses.append(trainer.train_batch(rows[token_indices], labels[token_indices], weights, fraction))
        trainer.end_epoch()
        calibrated = _calibrate_output_layer(tagger, hyperparameters.begin_bias_penalty)
        f1 = (
            evaluate_tagger(calibrated, validation, progress.create_silent_child()).f1 if validation else None
        )
        history.append(EpochMetrics(epoch + 1, float(np.mean(losses)), f1, is_held_out))
        progress.report_preview(lambda: history[-1], force=True)
        if progress.is_finishing:
            break
    info = {"data": data.name, "tokens": len(labels), "settings": asdict(settings) | {"epochs": len(history)}}
    trained = replace(
        calibrated,
        info=info,
        training_sentence_hashes=np.unique(data.sentences.compute_hashes()),
        training_entity_hashes=np.unique(hash_spans(data.sentences, data.gold.entities)),
    )
    return TaggerTrainingResult(trained, history)


def train_tagger(data: LabeledDataset, embedding: Embedding, **options: Any) -> Tagger:
    """Train a window classifier for named entities.

    Args:
        data: Sentences with gold tags, from `read_labelled`.
        embedding: The initial word vectors, which are copied and not modified.
        **options: The settings `model`, `radius`, `combine`, `hidden`, `tune_vectors`, `shapes`,
            `characters`, `epochs` and `seed` (see `TaggerSettings`);
            `target`, an entity type to classify one-vs-rest with a
            sigmoid; `validation`, labeled sentences to score after each epoch; and `progress`, which
            receives the `EpochMetrics` of each epoch as a preview.

    Returns:
        The trained tagger.

    Raises:
        InputError: A setting is invalid, or `data` has no entities or none of type `target`.
        Cancelled: `progress` was cancelled.
    """
    return run_tagger_training(data, embedding, **options).tagger


def sweep_radius(
    data: LabeledDataset,
    embedding: Embedding,
    *,
    validation: LabeledDataset | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> list[tuple[int, float]]:
    """Return (radius, validation F1) for each of `SWEPT_RADII`, and preview the partial list."""
    progress = progress or Progress()
    silent_progress = progress.create_silent_child()
    if validation is None:
        data, validation = split_train_validation(data, settings.get("seed") or 0)
    validation, _ = _select_held_out(validation, data, progress)
    results = []
    for radius in SWEPT_RADII:
        progress.report_step(Message("Radius {radius}", radius=radius), radius / len(SWEPT_RADII))
        settings["radius"] = radius
        tagger = train_tagger(data, embedding, progress=silent_progress, **settings)
        results.append((radius, evaluate_tagger(tagger, validation, silent_progress).f1))
        progress.report_preview(results.copy, force=True)
    return results
