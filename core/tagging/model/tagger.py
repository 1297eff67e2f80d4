"""A trained window classifier, and its .wst file."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs
from xxhash import xxh3_64_intdigest

from wordscope.core.io import container
from wordscope.core.io.schema import encode_struct
from wordscope.core.io.streams import PathLike
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.entity_types import map_type_names
from wordscope.core.tagging.data.sentences import OUTSIDE_TAG, Sentences, Tags, list_tag_names
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer
from wordscope.core.tagging.model.characters import CharacterFeatures
from wordscope.core.tagging.model.decoding import decode_tags
from wordscope.core.tagging.model.features import FeatureSet, Lexicon, Windows, list_feature_names
from wordscope.core.tagging.model.network import Network, compute_log_softmax
from wordscope.core.tagging.model.predictor import ModelOutput, RunnablePredictor, select_probabilities
from wordscope.core.tagging.model.schema import TAGGER_FILE, Combination, TaggerMetadata, TokenizerMetadata
from wordscope.core.tagging.model.word_clusters import WordClusters
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Array, Bools, Floats, Ints
from wordscope.core.vocabulary import Vocabulary

_MAX_BLOCK_TOKENS = 100_000
_MAX_BLOCK_VALUES = 64_000_000
_CPU_CACHE_VALUES = 100_000
_CLUSTER_ARRAY_KEYS = {
    "centroids": "cluster_centroids",
    "offsets": "cluster_offsets",
    "rows": "cluster_rows",
    "labels": "cluster_labels",
}


def combine_windows(windows: Floats, combination: Combination) -> Floats:
    """Convert `windows` of shape (tokens, positions, features) to network inputs, one row per token."""
    if combination == "concatenate":
        return windows.reshape(len(windows), -1)
    return np.asarray(windows.sum(axis=1) / (windows.shape[1] if combination == "average" else 1))


def hash_spans(sentences: Sentences, spans: Ints) -> Array:
    """Return a uint64 hash of the text of each row (start, stop, ...) of `spans`. Files store the values."""
    texts = (" ".join(sentences.get_tokens(slice(start, stop))) for start, stop in spans[:, :2].tolist())
    return np.array([xxh3_64_intdigest(text.encode(errors="replace")) for text in texts], np.uint64)


@dataclass(frozen=True, eq=False)
class Prediction(ModelOutput):
    """The output of `Tagger.tag`, with the inputs that `explain` needs."""

    windows: Windows


@dataclass(frozen=True, eq=False, repr=False)
class Tagger(RunnablePredictor):
    """A window classifier for named entities, from `train_tagger` or `load_tagger`.

    Attributes:
        lexicon: The tagger's copy of the word vectors.
        network: The classifier, which maps a window to logits.
        types: The entity types, such as ("LOC", "PER").
        radius: The number of context tokens on each side of the center token.
        combine: Whether the positions of a window are concatenated, summed or averaged.
        feature_set: The features of each position.
        tokenizer: Splits text by the conventions of the training data.
        info: JSON values that describe the training: "data", "tokens" and "settings".
        training_sentence_hashes: The `Sentences.compute_hashes` of the training data.
        training_entity_hashes: The `hash_spans` of its entities.
        adjacency_penalty: The cost in decoding of an entity that starts directly after another.
        span_threshold: The marginal probability above which an entity is decoded, or None for Viterbi.
    """

    lexicon: Lexicon
    network: Network
    types: tuple[str, ...]
    radius: int
    combine: Combination = "concatenate"
    feature_set: FeatureSet = "shapes"
    tokenizer: TaggerTokenizer = field(default_factory=TaggerTokenizer)
    info: Mapping[str, Any] = field(default_factory=dict)
    training_sentence_hashes: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    training_entity_hashes: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    adjacency_penalty: float = 0.0
    span_threshold: float | None = None

    @property
    def description(self) -> Message:
        model = Message("a linear window tagger") if self.is_linear else Message("a neural window tagger")
        if data_name := self.info.get("data"):
            return Message("{model} trained on {data}", model=model, data=data_name)
        return model

    @property
    def is_sigmoid(self) -> bool:
        """Whether it is a one-vs-rest classifier for a single entity type."""
        return self.network.sizes[-1] == 1

    @property
    def is_linear(self) -> bool:
        return len(self.network.sizes) == 2

    @property
    def classes(self) -> list[str]:
        return [OUTSIDE_TAG, *self.types] if self.is_sigmoid else list_tag_names(self.types)

    @cached_property
    def feature_names(self) -> list[Message]:
        """The name of each feature of an `Explanation`, whose `get_feature_name` is specific to a token."""
        names = list_feature_names(self.lexicon.dimensions, self.feature_set)
        if characters := self.lexicon.characters:
            numbers = range(1, characters.slot_count + 1)
            names += (Message("character feature {number}", number=number) for number in numbers)
        return names

    @property
    def position_weights(self) -> Floats:
        """The first layer's effective weights, of shape (positions, features, units)."""
        weights, _ = self.network.get_layers()[0]
        position_count = 2 * self.radius + 1
        if self.combine == "concatenate":
            return weights.reshape(position_count, -1, weights.shape[1])
        return np.array([weights / (position_count if self.combine == "average" else 1)] * position_count)

    def restrict_gold_tags(self, gold: Tags) -> Tags:
        """Return `gold`, restricted to the target type if the tagger is one-vs-rest."""
        if not self.is_sigmoid:
            return gold
        names = map_type_names(self.types, gold.types)
        return gold.convert_to_types([names.get(name, name) for name in self.types])

    def find_class_index(self, tag: str) -> int | None:
        """Return the index in `classes` that represents the IOB2 `tag`, or None."""
        if tag == OUTSIDE_TAG:
            return 0
        entity_type = map_type_names([tag[2:]], self.types).get(tag[2:], tag[2:])
        if self.is_sigmoid:
            return int(entity_type == self.types[0])
        return self.classes.index(tag[:2] + entity_type) if entity_type in self.types else None

    @property
    def has_training_record(self) -> bool:
        return len(self.training_sentence_hashes) > 0

    def find_training_sentences(self, sentences: Sentences) -> Bools:
        return np.isin(sentences.compute_hashes(), self.training_sentence_hashes)

    def find_training_entities(self, sentences: Sentences, spans: Ints) -> Bools | None:
        if not len(self.training_entity_hashes):
            return None
        return np.isin(hash_spans(sentences, spans), self.training_entity_hashes)

    def find_unknown_words(self, words: list[str]) -> Bools:
        return np.array([self.lexicon.find_vector_rows(word).source != "word" for word in words], bool)

    def build_windows(self, sentences: Sentences) -> Windows:
        """Return the input window of each token of `sentences`."""
        return Windows.from_sentences(sentences, self.lexicon, self.radius, self.feature_set)

    def tag(self, text: str | Sentences, progress: Progress | None = None) -> Prediction:
        """Predict an IOB2 tag for each token.

        Args:
            text: Raw text, or sentences that are already tokenized.
            progress: Receives the progress.

        Returns:
            The tokens, their tags, and log probabilities of shape (tokens, classes).

        Raises:
            Cancelled: `progress` was cancelled.
        """
        sentences = self.split_text(text, progress) if isinstance(text, str) else text
        windows = self.build_windows(sentences)
        log_probabilities = compute_log_softmax(self.compute_logits(windows.table, windows.rows, progress))
        if self.is_sigmoid:
            class_indices: Ints = log_probabilities.argmax(axis=1)
            tags = Tags.from_type_indices(self.types, class_indices - 1, sentences.is_sentence_start)
        else:
            class_indices = self._decode_tags(log_probabilities, sentences.offsets)
            tags = Tags(self.types, class_indices)
        confidence = select_probabilities(log_probabilities, class_indices)
        return Prediction(sentences, tags, confidence, log_probabilities, class_indices, windows)

    def _decode_tags(self, log_probabilities: Floats, offsets: Ints) -> Ints:
        if self.span_threshold is None:
            return decode_tags(log_probabilities, offsets, self.adjacency_penalty)
        from wordscope.core.tagging.model.span_decoding import decode_spans  # Importing numba is slow.

        return decode_spans(log_probabilities, offsets, self.adjacency_penalty, self.span_threshold)

    def compute_logits(self, table: Floats, rows: Ints, progress: Progress | None = None) -> Floats:
        """Return the logits of the windows `table[rows]`, of shape (len(rows), classes)."""
        weights = self.position_weights
        logits = np.empty((len(rows), len(self.classes)), np.float32)

        def score_block(block: slice) -> None:
            # Each distinct row is multiplied by the weights once per block.
            is_used = np.zeros(len(table), bool)
            is_used[rows[block]] = True
            products = table[is_used] @ weights
            indices = (np.cumsum(is_used) - 1)[rows[block].T]
            for chunk in parallel.split_range(indices.shape[1], _CPU_CACHE_VALUES // weights.shape[2]):
                total = products[0].take(indices[0, chunk], axis=0)
                for position in range(1, len(weights)):
                    total += products[position].take(indices[position, chunk], axis=0)
                logits[block][chunk] = self.network.compute_logits_from_products(total)

        block_size = min(_MAX_BLOCK_VALUES // weights[:, 0].size, _MAX_BLOCK_TOKENS)
        blocks = parallel.split_range(len(rows), block_size)
        with parallel.serial_blas if len(blocks) > 1 else nullcontext():
            parallel.map_parallel(score_block, blocks, progress, Message("Tagging"))
        return logits

    def save(self, path: PathLike, progress: Progress | None = None) -> None:
        """Write the tagger, including its word vectors, to a file that `load_tagger` reads.

        Args:
            path: The output file, usually with the suffix .wst. It is replaced atomically.
            progress: Receives the progress.

        Raises:
            InputError: `path` cannot be written.
        """
        container.write_container(path, TAGGER_FILE, *pack_tagger(self), progress)


def pack_tagger(tagger: Tagger) -> container.Packed:
    """Return the metadata and arrays that store `tagger`."""
    metadata = TaggerMetadata(
        tagger.types,
        tagger.radius,
        tagger.combine,
        tagger.feature_set,
        tagger.network.sizes,
        TokenizerMetadata(**asdict(tagger.tokenizer)),
        dict(tagger.info),
        tagger.adjacency_penalty,
        tagger.span_threshold,
    )
    arrays = {
        "words": container.encode_json_array(tagger.lexicon.vocabulary.words),
        "vectors": tagger.lexicon.vectors,
        "parameters": tagger.network.parameters,
    }
    if len(tagger.training_sentence_hashes):
        arrays["taught"] = tagger.training_sentence_hashes
    if len(tagger.training_entity_hashes):
        arrays["entity_hashes"] = tagger.training_entity_hashes
    if characters := tagger.lexicon.characters:
        arrays["character_keys"] = container.encode_json_array(characters.keys)
        arrays["character_vectors"] = characters.vectors
        if clusters := characters.clusters:
            arrays |= {key: getattr(clusters, name) for name, key in _CLUSTER_ARRAY_KEYS.items()}
    return encode_struct(metadata), arrays


def _get_hashes(contents: container.Contents, name: str) -> Array:
    hashes = contents.get_optional_array(name)
    return np.zeros(0, np.uint64) if hashes is None else hashes


def _unpack_clusters(contents: container.Contents) -> WordClusters | None:
    if contents.get_optional_array(_CLUSTER_ARRAY_KEYS["centroids"]) is None:
        return None
    return WordClusters(**{name: contents.get_array(key) for name, key in _CLUSTER_ARRAY_KEYS.items()})


def unpack_tagger(contents: container.Contents) -> Tagger:
    """Return the tagger that `pack_tagger` stored in `contents`."""
    metadata = contents.decode_meta(TaggerMetadata)
    vocabulary = Vocabulary(contents.decode_json("words", list[str]))
    characters = None
    if (character_vectors := contents.get_optional_array("character_vectors")) is not None:
        keys = contents.decode_json("character_keys", list[str])
        characters = CharacterFeatures(keys, character_vectors, _unpack_clusters(contents))
    return Tagger(
        Lexicon(vocabulary, contents.get_array("vectors"), characters),
        Network(metadata.layer_sizes, contents.get_array("parameters")),
        metadata.entity_types,
        metadata.radius,
        metadata.combination,
        metadata.feature_set,
        TaggerTokenizer(**structs.asdict(metadata.tokenizer)),
        metadata.info,
        _get_hashes(contents, "taught"),
        _get_hashes(contents, "entity_hashes"),
        metadata.adjacency_penalty,
        metadata.span_threshold,
    )


def load_tagger(path: PathLike, progress: Progress | None = None) -> Tagger:
    """Read a tagger that `Tagger.save` wrote.

    Args:
        path: The .wst file.
        progress: Receives the progress.

    Returns:
        The tagger, which needs no separate vector file.

    Raises:
        InputError: The file is missing, damaged, not a tagger, or of a newer format version.
    """
    return container.read_container(path, TAGGER_FILE, unpack_tagger, progress)
