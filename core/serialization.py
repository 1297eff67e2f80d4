"""Conversion of vectors, taggers, corpora and labeled datasets to and from metadata and arrays."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from wordscope.core.corpus.corpus import LINE_END, Corpus
from wordscope.core.formats.wsv import pack_embedding, unpack_embedding
from wordscope.core.io.container import Contents, Packed, encode_json_array
from wordscope.core.io.schema import StoredStruct, encode_struct
from wordscope.core.tagging.data.sentences import (
    DatasetOptions,
    DatasetSource,
    LabeledDataset,
    Sentences,
    Tags,
)
from wordscope.core.tagging.model.tagger import pack_tagger, unpack_tagger
from wordscope.core.utils.arrays import Array
from wordscope.core.vocabulary import Vocabulary


class _CorpusMetadata(StoredStruct, frozen=True):
    name: str


class _EntityTypes(StoredStruct, frozen=True, omit_defaults=True):
    gold: tuple[str, ...]
    predicted: tuple[str, ...] | None = None


class _SourceMetadata(StoredStruct, frozen=True):
    path: str
    options: DatasetOptions
    types: tuple[str, ...]


class _DatasetMetadata(StoredStruct, frozen=True, omit_defaults=True):
    name: str
    entity_types: _EntityTypes = msgspec.field(name="types")
    source: _SourceMetadata | None = None


def _copy_array(contents: Contents, name: str) -> Array:
    return np.array(contents.get_array(name))


def _pack_corpus(corpus: Corpus) -> Packed:
    arrays = {
        "words": encode_json_array(corpus.vocabulary.words),
        "ids": corpus.ids,
        "frequencies": corpus.frequencies,
        "file_ends": corpus.file_ends,
    }
    return encode_struct(_CorpusMetadata(corpus.name)), arrays


def _unpack_corpus(contents: Contents) -> Corpus:
    vocabulary = Vocabulary(contents.decode_json("words", list[str]))
    frequencies, ids, file_ends = (
        _copy_array(contents, name) for name in ("frequencies", "ids", "file_ends")
    )
    # Kernels use the ids as indices without bounds checks.
    is_delimited = len(ids) > 0 and ids[0] == ids[-1] == ids.min() == LINE_END
    if not (is_delimited and ids.max() < len(vocabulary) == len(frequencies)):
        raise ValueError(f"the token ids of a corpus do not match its {len(vocabulary):,} words")
    return Corpus(vocabulary, frequencies, ids, file_ends, contents.decode_meta(_CorpusMetadata).name)


def _pack_dataset(dataset: LabeledDataset) -> Packed:
    arrays = {
        "words": encode_json_array(dataset.sentences.words),
        "ids": dataset.sentences.token_ids,
        "starts": dataset.sentences.offsets,
        "gold": dataset.gold.codes,
    }
    predicted_types = None
    if dataset.predicted is not None:
        arrays["predicted"] = dataset.predicted.codes
        predicted_types = dataset.predicted.types
    if dataset.line_numbers is not None:
        arrays["lines"] = dataset.line_numbers
    if dataset.confidence is not None:
        arrays["confidence"] = dataset.confidence
    source_metadata = None
    if source := dataset.source:
        arrays["source_data"] = np.frombuffer(source.data, np.uint8)
        arrays["source_gold"] = source.gold.codes
        source_metadata = _SourceMetadata(str(source.path), source.options, source.gold.types)
    types = _EntityTypes(dataset.gold.types, predicted_types)
    return encode_struct(_DatasetMetadata(dataset.name, types, source_metadata)), arrays


def _unpack_dataset(contents: Contents) -> LabeledDataset:
    metadata = contents.decode_meta(_DatasetMetadata)
    types = metadata.entity_types
    words = contents.decode_json("words", list[str])
    sentences = Sentences(words, _copy_array(contents, "ids"), _copy_array(contents, "starts"))

    def copy_token_array(name: str) -> Array:
        array = _copy_array(contents, name)
        if array.shape != sentences.token_ids.shape:
            raise ValueError(f"the array {name!r} does not have one value for each token")
        return array

    def copy_optional_array(name: str) -> Array | None:
        return None if contents.get_optional_array(name) is None else copy_token_array(name)

    source = None
    if stored := metadata.source:
        source_gold = Tags(stored.types, copy_token_array("source_gold"))
        data = contents.get_array("source_data").tobytes()
        source = DatasetSource(Path(stored.path), data, stored.options, source_gold)
    return LabeledDataset(
        sentences,
        Tags(types.gold, copy_token_array("gold")),
        None if types.predicted is None else Tags(types.predicted, copy_token_array("predicted")),
        metadata.name,
        copy_optional_array("lines"),
        copy_optional_array("confidence"),
        source,
    )


_CODECS: dict[str, tuple[Callable[[Any], Packed], Callable[[Contents], Any]]] = {
    "vectors": (pack_embedding, unpack_embedding),
    "tagger": (pack_tagger, unpack_tagger),
    "corpus": (_pack_corpus, _unpack_corpus),
    "labelled": (_pack_dataset, _unpack_dataset),
}


def pack_asset(kind: str, value: object) -> Packed:
    """Return the metadata and arrays of `value`; `kind` is "vectors", "tagger", "corpus" or "labelled"."""
    pack_value, _ = _CODECS[kind]
    return pack_value(value)


def unpack_asset(kind: str, contents: Contents) -> Any:
    """Return the value that `pack_asset` stored in `contents`; `read_container` converts its errors."""
    _, unpack_value = _CODECS[kind]
    return unpack_value(contents)
