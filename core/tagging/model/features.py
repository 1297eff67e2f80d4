"""Token features (a word vector followed by word shape features) and windows of them."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Literal

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.characters import HAN_PATTERN, CharacterFeatures, find_quoted_titles
from wordscope.core.tagging.model.word_clusters import WordClusters
from wordscope.core.utils import parallel
from wordscope.core.utils.arrays import Floats, Ints
from wordscope.core.utils.caching import shared_property
from wordscope.core.vocabulary import Vocabulary

# Each set extends the previous one. Products repeat the vector of a capitalized word, so that a linear
# model can distinguish "Bath" from "bath"; a hidden layer learns this interaction without them.
type FeatureSet = Literal["vectors", "shapes", "products"]

SHAPE_FEATURES = (
    Message("padding"),
    Message("first in sentence"),
    Message("Capitalised, first in sentence"),
    Message("Capitalised"),
    Message("ALL CAPS"),
    Message("inner caPital"),
    Message("lower case"),
    Message("initial or abbreviation"),
    Message("number"),
    Message("contains a digit"),
    Message("contains a hyphen"),
    Message("punctuation"),
    Message("quotation mark"),
    Message("unknown word"),
    Message("log frequency rank"),
    Message("Capitalised common word"),
    Message("Capitalised, nationality suffix"),
    Message("Capitalised, ends in s"),
)
MAX_WORDS = 500_000
# The first character of each lexicon entry that represents a suffix; no token starts with it.
SUFFIX_MARKER = "\0"
_SUFFIX_LENGTH = 3
_SUFFIX_SAMPLE_ROWS = slice(2000, 60_000)
_NATIONALITY_SUFFIXES = ("an", "ans", "ese", "ish", "ic", "i", "ch")
_QUOTATION_MARKS = frozenset(['"', "“", "”", "''", "``", "«", "»"])
_COMMON_WORD_COUNT = 3000


def list_feature_names(dimensions: int, feature_set: FeatureSet) -> list[Message]:
    """Return the name of each feature of a token whose word vector has `dimensions` values."""
    numbers = range(1, dimensions + 1)
    names = [Message("dimension {number}", number=number) for number in numbers]
    if feature_set != "vectors":
        names += SHAPE_FEATURES
    if feature_set == "products":
        names += (Message("dimension {number}, if capitalised", number=number) for number in numbers)
    return names


@dataclass(frozen=True)
class VectorLookup:
    """The lexicon `rows` whose mean is a token's vector, and the rule that selected them."""

    rows: tuple[int, ...] = ()
    source: Literal["word", "number", "parts", "suffix", "none"] = "none"


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A tagger's copy of the word vectors: centered, scaled, and in half precision."""

    vocabulary: Vocabulary
    vectors: Floats
    characters: CharacterFeatures | None = None

    @classmethod
    def from_embedding(cls, embedding: Embedding, required_words: Sequence[str]) -> Lexicon:
        """Copy the first `MAX_WORDS` words and `required_words`, and add a mean vector for each suffix."""
        rows = np.arange(min(len(embedding), MAX_WORDS))
        if len(embedding) > MAX_WORDS:
            rows = np.union1d(rows, np.array(embedding.vocabulary.resolve_words(required_words)[0], np.int64))
        sample = embedding.get_unit_vectors(slice(50_000))
        center = sample.mean(axis=0)
        scale = np.float32(0.6 / (float((sample - center).std()) or 1))
        rows_by_suffix = defaultdict(list)
        for row in range(len(rows))[_SUFFIX_SAMPLE_ROWS]:
            if len(word := embedding.words[row]) > _SUFFIX_LENGTH + 1:
                rows_by_suffix[_get_suffix_key(word)].append(row)
        suffixes = {suffix: members for suffix, members in rows_by_suffix.items() if len(members) >= 5}
        vectors = np.empty((len(rows) + len(suffixes), embedding.dimensions), np.float16)

        def copy_block(block: slice) -> None:
            vectors[block] = (embedding.get_unit_vectors(rows[block]) - center) * scale

        parallel.map_parallel(copy_block, parallel.split_range(len(rows), 20_000))
        for row, members in enumerate(suffixes.values(), len(rows)):
            vectors[row] = (embedding.get_unit_vectors(members).mean(axis=0) - center) * scale
        return cls(Vocabulary([*embedding.vocabulary.get_words(rows.tolist()), *suffixes]), vectors)

    def add_character_features(self, words: Sequence[str], width: int, progress: Progress) -> Lexicon:
        """Return a copy with untrained character features of `width` values, for the training `words`."""
        characters = CharacterFeatures.from_words(words, width)
        rows = np.unique(np.array([row for row in map(self._find_row, words) if row is not None], np.int64))
        if clusters := WordClusters.from_vectors(self.vectors, rows, progress):
            names = clusters.list_names(self.vectors, self.vocabulary.words)
            characters = characters.add_clusters(clusters, names)
        return replace(self, characters=characters)

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    @shared_property
    def words(self) -> list[str]:
        """The entries that are words, which precede the suffixes."""
        entries = self.vocabulary.words
        return entries[: bisect_left(entries, True, key=lambda entry: entry.startswith(SUFFIX_MARKER))]

    @shared_property
    def embedding(self) -> Embedding:
        """The vectors of `words`, for nearest-neighbor search."""
        return Embedding(Vocabulary(self.words), self.vectors[: len(self.words)].astype(np.float32))

    def _find_row(self, token: str) -> int | None:
        index = self.vocabulary.index
        row = index.get(token)
        row = index.get(token.lower()) if row is None else row
        return self.vocabulary.find_row(token) if row is None else row

    def find_vector_rows(self, token: str) -> VectorLookup:
        """Look up `token`, falling back to a typical number, to its parts, and then to its suffix."""
        if not token:
            return VectorLookup()
        if (row := self._find_row(token)) is not None:
            return VectorLookup((row,), "word")
        if token[0].isdigit() and (row := self._find_row("1990" if len(token) == 4 else "25")) is not None:
            return VectorLookup((row,), "number")
        parts = token.replace("/", "-").replace("'", "-").replace(".", "").strip("#@").split("-")
        if self.characters and HAN_PATTERN.search(token):
            parts = [*token, *map("".join, pairwise(token))]
        if parts != [token] and (rows := [row for row in map(self._find_row, parts) if row is not None]):
            return VectorLookup(tuple(rows), "parts")
        row = self.vocabulary.index.get(_get_suffix_key(token))
        return VectorLookup() if row is None else VectorLookup((row,), "suffix")

    def build_feature_table(
        self, tokens: Sequence[str], is_sentence_start: Sequence[bool], feature_set: FeatureSet
    ) -> tuple[Floats, list[VectorLookup]]:
        """Return features of shape (1 + tokens, features), where row 0 is padding, and the lookups."""
        lookups = [self.find_vector_rows(token) for token in tokens]
        table = np.zeros((len(tokens) + 1, len(list_feature_names(self.dimensions, feature_set))), np.float32)
        boundaries = [self.dimensions, self.dimensions + len(SHAPE_FEATURES)]
        vectors, shapes, products = np.split(table, boundaries, axis=1)
        indices = [index for index, lookup in enumerate(lookups) if len(lookup.rows) == 1]
        vectors[1:][indices] = self.vectors[[lookups[index].rows[0] for index in indices]]
        for row, lookup in enumerate(lookups, 1):
            if len(lookup.rows) > 1:
                vectors[row] = self.vectors[list(lookup.rows)].mean(axis=0, dtype=np.float32)
        if shapes.size:
            shapes[0, 0] = 1
            values = map(_compute_shape_features, tokens, is_sentence_start, lookups, strict=True)
            shapes[1:] = np.fromiter(chain.from_iterable(values), np.float32).reshape(-1, len(SHAPE_FEATURES))
        if products.size:
            products[:] = vectors * shapes[:, 2:4].sum(axis=1, keepdims=True)
        return table, lookups


def _get_suffix_key(word: str) -> str:
    return SUFFIX_MARKER + word[-_SUFFIX_LENGTH:].lower()


def _compute_shape_features(token: str, is_first: bool, lookup: VectorLookup) -> tuple[float, ...]:
    """Return the values of `SHAPE_FEATURES`, which are all 0 for an empty (masked) `token`."""
    if not token:
        return (0,) * len(SHAPE_FEATURES)
    is_capitalized = token[0].isupper()
    is_known = lookup.source == "word"
    is_alphabetic = token.isalpha()
    return (
        0,
        is_first,
        is_capitalized and is_first,
        is_capitalized and not is_first,
        len(token) > 1 and token.isupper(),
        not token.isupper() and token[1:] != token[1:].lower(),
        token.islower(),
        is_capitalized and (len(token) == 1 or token.endswith(".")),
        token.isdigit(),
        not is_alphabetic and any(map(str.isdigit, token)),
        len(token) > 1 and "-" in token,
        not is_alphabetic and not any(map(str.isalnum, token)),
        token in _QUOTATION_MARKS,
        not is_known,
        math.log(lookup.rows[0] + 1) / 12 if is_known else 1,
        is_capitalized and not is_first and is_known and lookup.rows[0] < _COMMON_WORD_COUNT,
        is_capitalized and token.endswith(_NATIONALITY_SUFFIXES),
        is_capitalized and token.endswith("s"),
    )


@dataclass(frozen=True, eq=False)
class Windows:
    """The window of token t is `table[rows[t]]`, of shape (positions, features)."""

    table: Floats
    rows: Ints
    tokens: list[str]  # One for each row of `table`, like `lookups`.
    lookups: list[VectorLookup]
    word_table: Floats  # `table` without the vectors of the character features.
    character_ids: Ints  # The character features of each row of `table`.

    @classmethod
    def from_sentences(
        cls, sentences: Sentences, lexicon: Lexicon, radius: int, feature_set: FeatureSet
    ) -> Windows:
        """Build a window of `radius` tokens on each side of every token, padded at sentence boundaries."""
        # A word has one table row for each combination of being in a title and starting a sentence.
        keys = 4 * sentences.token_ids + sentences.is_sentence_start
        if lexicon.characters:
            keys += 2 * find_quoted_titles(sentences)
        distinct_keys = np.flatnonzero(np.bincount(keys))
        row_by_key = np.zeros(4 * len(sentences.words), np.int32)
        row_by_key[distinct_keys] = np.arange(1, len(distinct_keys) + 1)
        tokens = [sentences.words[key // 4] for key in distinct_keys.tolist()]
        table, lookups = lexicon.build_feature_table(tokens, (distinct_keys % 2 == 1).tolist(), feature_set)
        positions = np.arange(len(keys)) + radius * np.cumsum(sentences.is_sentence_start)
        padded_rows = np.zeros(len(keys) + radius * (len(sentences) + 2) + 1, np.int32)
        padded_rows[positions] = row_by_key[keys]
        views = np.lib.stride_tricks.sliding_window_view(padded_rows, 2 * radius + 1)
        tokens = ["", *tokens]
        lookups = [VectorLookup(), *lookups]
        word_table = table
        character_ids: Ints = np.zeros((len(table), 0), np.int32)
        if lexicon.characters:
            is_in_title = np.append(False, distinct_keys % 4 >= 2)
            word_rows = np.array([lookup.rows[0] if lookup.source == "word" else -1 for lookup in lookups])
            character_ids = lexicon.characters.find_ids(tokens, is_in_title, lexicon.vectors, word_rows)
            table = word_table + lexicon.characters.sum_vectors(character_ids)
        rows = views[positions - radius]
        return cls(table, rows, tokens, lookups, word_table, character_ids)
