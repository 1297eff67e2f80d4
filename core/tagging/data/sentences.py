"""Tokenized sentences and their entity tags, stored as flat arrays."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.schema import StoredStruct
from wordscope.core.utils.arrays import Array, Bools, Floats, Ints, compute_offsets

OUTSIDE_TAG = "O"


def _encode_strings(strings: Sequence[str]) -> tuple[list[str], Ints]:
    """Return the distinct `strings`, and the index of each string among them."""
    indices: dict[str, int] = {}
    # Converting a list would hold the GIL throughout.
    ids = np.fromiter((indices.setdefault(text, len(indices)) for text in strings), np.int32, len(strings))
    return list(indices), ids


@dataclass(frozen=True, eq=False)
class Sentences:
    """Sentence s is `token_ids[offsets[s]:offsets[s + 1]]`; a token id is an index into `words`."""

    words: list[str]
    token_ids: Ints
    offsets: Ints

    @classmethod
    def from_token_lists(cls, token_lists: Iterable[Sequence[str]]) -> Sentences:
        """Create one sentence from each non-empty list in `token_lists`."""
        sentences = [tokens for tokens in token_lists if tokens]
        lengths = np.array([len(tokens) for tokens in sentences], int)
        return cls.from_tokens(list(chain.from_iterable(sentences)), compute_offsets(lengths))

    @classmethod
    def from_tokens(cls, tokens: Sequence[str], offsets: Ints) -> Sentences:
        """Create sentences from a flat sequence of `tokens` and the sentence `offsets` into it."""
        return cls(*_encode_strings(tokens), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get_span(self, sentence_index: int) -> slice:
        """Return the token indices of a sentence."""
        return slice(int(self.offsets[sentence_index]), int(self.offsets[sentence_index + 1]))

    def get_tokens(self, span: slice) -> list[str]:
        """Return the text of the tokens in `span`."""
        return [self.words[token_id] for token_id in self.token_ids[span].tolist()]

    def get_sentence_index(self, token_index: int) -> int:
        """Return the index of the sentence that contains a token."""
        return bisect_right(self.offsets, token_index) - 1

    def count_words(self) -> Ints:
        """Return the number of occurrences of each of `words`."""
        return np.bincount(self.token_ids, minlength=len(self.words))

    def compute_hashes(self) -> Array:
        """Return an order-sensitive uint64 hash of each sentence. Tagger files store these values."""
        hashes = np.array(
            [xxh3_64_intdigest(word.encode(errors="replace")) for word in self.words], np.uint64
        )
        starts = self.offsets[:-1]
        positions = np.arange(len(self.token_ids)) - np.repeat(starts, np.diff(self.offsets))
        return np.add.reduceat(hashes[self.token_ids] * (2 * positions + 1).astype(np.uint64), starts)

    @cached_property
    def is_sentence_start(self) -> Bools:
        mask = np.zeros(len(self.token_ids), bool)
        mask[self.offsets[:-1]] = True
        return mask


@dataclass(frozen=True, eq=False)
class Tags:
    """IOB2 tags as integer codes: 0 is O, and entity type t has 2t + 1 for B and 2t + 2 for I."""

    types: tuple[str, ...]
    codes: Ints

    @classmethod
    def from_strings(cls, tags: Sequence[str], is_sentence_start: Bools) -> Tags:
        """Parse IOB1, IOB2, BIOES, BILOU or unprefixed `tags` into the same entities as seqeval."""
        distinct_tags, ids = _encode_strings(tags)
        prefixes, names = zip(*map(split_tag, distinct_tags), strict=True)
        types = sorted(set(names) - {""})
        type_indices = np.array([types.index(name) if name else -1 for name in names])[ids]
        is_start = np.array([prefix in "BSU" for prefix in prefixes])[ids]
        is_end = np.array([prefix in "ESLU" for prefix in prefixes])[ids]
        is_boundary = is_start | np.roll(is_end, 1) | is_sentence_start
        return cls.from_type_indices(tuple(types), type_indices, is_boundary)

    @classmethod
    def from_type_indices(cls, types: tuple[str, ...], type_indices: Ints, is_boundary: Bools) -> Tags:
        """Start an entity wherever `is_boundary` is set or `type_indices` (-1 for O) changes."""
        is_start = is_boundary | (type_indices != np.roll(type_indices, 1))
        return cls(types, np.where(type_indices < 0, 0, 2 * type_indices + 2 - is_start).astype(np.int16))

    @cached_property
    def names(self) -> list[str]:
        """The tag name of each code."""
        return list_tag_names(self.types)

    def get_names(self, span: slice = slice(None)) -> list[str]:
        """Return the tag name of each token in `span`."""
        return [self.names[code] for code in self.codes[span].tolist()]

    def convert_to_types(self, types: Sequence[str]) -> Tags:
        """Return the tags encoded for `types`; entities of any other type become O."""
        names = list_tag_names(types)
        code_map = np.array([names.index(name) if name in names else 0 for name in self.names], np.int16)
        return Tags(tuple(types), code_map[self.codes])

    def rename_types(self, new_names: Mapping[str, str]) -> Tags:
        """Return the tags with each type in `new_names` renamed; types with the same new name merge."""
        renamed = Tags(tuple(new_names.get(name, name) for name in self.types), self.codes)
        return renamed.convert_to_types(sorted(set(renamed.types)))

    def find_entity(self, token_index: int) -> tuple[int, int, str] | None:
        """Return the start, stop and type of the entity that contains a token."""
        if not self.codes[token_index]:
            return None
        row = np.searchsorted(self.entities[:, 0], token_index, "right") - 1
        start, stop, type_index = self.entities[row].tolist()
        return start, stop, self.types[type_index]

    def find_differences(self, other: Tags) -> Ints:
        """Return the indices of the tokens whose tag name differs in `other`."""
        types = sorted({*self.types, *other.types})
        return np.flatnonzero(self.convert_to_types(types).codes != other.convert_to_types(types).codes)

    def clear_tokens(self, token_mask: Bools) -> Tags:
        """Return a copy with O wherever `token_mask`, which must cover whole entities, is set."""
        return Tags(self.types, np.where(token_mask, 0, self.codes))

    @cached_property
    def entities(self) -> Ints:
        """One row (start, stop, type index) for each entity, in text order."""
        is_inside = (self.codes > 0) & (self.codes % 2 == 0)
        starts = np.flatnonzero(self.codes % 2 == 1)
        boundaries = np.append(np.flatnonzero(~is_inside), len(is_inside))
        stops = boundaries[np.searchsorted(boundaries, starts, "right")]
        return np.column_stack([starts, stops, self.codes[starts] // 2])


def list_tag_names(types: Sequence[str]) -> list[str]:
    """Return the IOB2 tag names for the entity `types`, in the order of their codes."""
    return [OUTSIDE_TAG, *(f"{prefix}-{name}" for name in types for prefix in "BI")]


def split_tag(tag: str) -> tuple[str, str]:
    """Return (prefix, type): ("B", "LOC") for B-LOC, ("I", "LOC") for LOC, and ("O", "") for O."""
    if tag in ("O", "o", "0"):
        return "O", ""
    if len(tag) > 2 and tag[1] in "-_" and tag[0] in "BIESLUMbieslum":
        return tag[0].upper(), tag[2:]
    return (tag, "ENTITY") if tag in ("B", "I", "E", "S") else ("I", tag)


class DatasetOptions(StoredStruct, frozen=True, omit_defaults=True):
    """The keyword arguments of `read_labelled` that determine how a file is parsed."""

    encoding: str = "utf-8"
    member: str | None = None
    token_column: int | str | None = None
    tag_column: int | str | None = None
    prediction_column: int | str | None = None
    label_names: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class DatasetSource:
    """A file as it was last read or saved."""

    path: Path
    data: bytes  # Decompressed, but not decoded.
    options: DatasetOptions
    gold: Tags


@dataclass(frozen=True, eq=False)
class LabeledDataset:
    """Sentences with their gold tags and, if the file contained them, another system's predictions."""

    sentences: Sentences
    gold: Tags
    predicted: Tags | None = None
    name: str = ""
    line_numbers: Ints | None = None  # The 1-based line of each token, or its row in a Parquet file.
    confidence: Floats | None = None  # Of each predicted tag; NaN where the file has no value.
    source: DatasetSource | None = None

    def select_sentences(self, sentence_mask: Bools) -> LabeledDataset:
        """Return the sentences where `sentence_mask` is set, without predictions or `source`."""
        lengths = np.diff(self.sentences.offsets)
        token_mask = np.repeat(sentence_mask, lengths)
        token_ids = self.sentences.token_ids[token_mask]
        sentences = Sentences(self.sentences.words, token_ids, compute_offsets(lengths[sentence_mask]))
        gold = replace(self.gold, codes=self.gold.codes[token_mask])
        line_numbers = None if self.line_numbers is None else self.line_numbers[token_mask]
        return LabeledDataset(sentences, gold, None, self.name, line_numbers)

    @cached_property
    def edited_tokens(self) -> Ints:
        """The indices of the tokens whose gold tag differs from the one in `source`."""
        return self.gold.find_differences(self.source.gold) if self.source else np.empty(0, np.int64)

    @property
    def has_unsaved_edits(self) -> bool:
        return len(self.edited_tokens) > 0

    def set_entity(self, start: int, stop: int, entity_type: str) -> LabeledDataset:
        """Return a copy in which tokens `start` to `stop` are an entity, replacing any that overlap it."""
        is_sentence_start = self.sentences.is_sentence_start
        if not 0 <= start < stop <= len(is_sentence_start) or is_sentence_start[start + 1 : stop].any():
            raise InputError("An entity must be one or more tokens of one sentence.")
        if not entity_type.strip() or not entity_type.isprintable() or entity_type == OUTSIDE_TAG:
            raise InputError("{name} cannot be an entity type.", name=quote_text(entity_type))
        gold = self.gold.convert_to_types(sorted({*self.gold.types, entity_type}))
        for token_index in (start, stop - 1):
            if entity := self.gold.find_entity(token_index):
                gold.codes[entity[0] : entity[1]] = 0
        begin_code = 2 * gold.types.index(entity_type) + 1
        gold.codes[start] = begin_code
        gold.codes[start + 1 : stop] = begin_code + 1
        return replace(self, gold=gold)

    def retype_entity(self, token_index: int, entity_type: str) -> LabeledDataset:
        """Return a copy in which the entity at `token_index` has the type `entity_type`."""
        start, stop, _ = self._get_entity(token_index)
        return self.set_entity(start, stop, entity_type)

    def move_entity(self, token_index: int, start: int, stop: int) -> LabeledDataset:
        """Return a copy in which the entity at `token_index` spans tokens `start` to `stop`."""
        _, _, entity_type = self._get_entity(token_index)
        return self.remove_entity(token_index).set_entity(start, stop, entity_type)

    def remove_entity(self, token_index: int) -> LabeledDataset:
        """Return a copy without the entity at `token_index`."""
        start, stop, _ = self._get_entity(token_index)
        codes = self.gold.codes.copy()
        codes[start:stop] = 0
        return replace(self, gold=Tags(self.gold.types, codes))

    def _get_entity(self, token_index: int) -> tuple[int, int, str]:
        if not 0 <= token_index < len(self.gold.codes) or not (entity := self.gold.find_entity(token_index)):
            raise InputError("Token {index:,} is not in a gold entity.", index=token_index)
        return entity


def split_train_validation(
    dataset: LabeledDataset, seed: int, validation_fraction: float = 0.2
) -> tuple[LabeledDataset, LabeledDataset]:
    """Split `dataset` at random into non-empty training and validation sets, or raise `InputError`."""
    count = len(dataset.sentences)
    if count < 2:
        raise InputError("A validation split needs at least 2 sentences, got {count}.", count=count)
    validation_count = min(max(round(validation_fraction * count), 1), count - 1)
    is_validation = np.random.default_rng(seed).permutation(count) < validation_count
    return dataset.select_sentences(~is_validation), dataset.select_sentences(is_validation)


def concatenate_datasets(datasets: Sequence[LabeledDataset]) -> LabeledDataset:
    """Return the sentences and gold tags of all `datasets`, under the name of the first."""
    types = tuple(sorted({name for dataset in datasets for name in dataset.gold.types}))
    tokens = [token for dataset in datasets for token in dataset.sentences.get_tokens(slice(None))]
    offsets = compute_offsets(np.concatenate([np.diff(dataset.sentences.offsets) for dataset in datasets]))
    codes = np.concatenate([dataset.gold.convert_to_types(types).codes for dataset in datasets])
    return LabeledDataset(Sentences.from_tokens(tokens, offsets), Tags(types, codes), None, datasets[0].name)
