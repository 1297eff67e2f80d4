"""Character features: prefixes, suffixes, the shape pattern, Chinese characters, quotation and clusters.

Each has a learned vector that is added to its token's features. The first layer is linear, so each
character feature is an exact term of its position's contribution.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import regex

from wordscope.core.messages import Message
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.word_clusters import WordClusters
from wordscope.core.utils.arrays import Bools, Floats, Ints

_TOKEN_SLOT_COUNT = 8
_TITLE_SLOT = _TOKEN_SLOT_COUNT  # One slot for each level of clusters follows it.
_TITLE_KEY = "q"
_MAX_TITLE_TOKENS = 20
_OPENING_MARKS = frozenset(['"', "“", "``", "«", "《"])
_CLOSING_MARKS = frozenset(['"', "”", "''", "»", "》"])
HAN_PATTERN = regex.compile(r"\p{Han}")
_MAX_FEATURES = 30_000
_MAX_PATTERN_CHARACTERS = 24


def _classify_character(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else character


def extract_keys(token: str) -> list[str]:
    """Return the keys of the features of `token`: a one-letter kind, then its text. Files store them."""
    if not token:
        return []
    if HAN_PATTERN.search(token):
        affixes = [f"p{token[0]}", f"s{token[-1]}", *([f"s{token[-2:]}"] if len(token) > 2 else [])]
        keys = [
            f"n{min(len(token), 5)}",
            *affixes,
            *(f"c{character}" for character in token[:_TOKEN_SLOT_COUNT]),
        ]
        return list(dict.fromkeys(keys))[:_TOKEN_SLOT_COUNT]
    classes = map(_classify_character, token[:_MAX_PATTERN_CHARACTERS])
    return [
        "x" + "".join(name for name, _ in groupby(classes)),
        *(f"p{token[:length]}" for length in (2, 3, 4) if length <= len(token)),
        *(f"s{token[-length:]}" for length in (1, 2, 3, 4) if length < len(token)),
    ]


def find_quoted_titles(sentences: Sentences) -> Bools:
    """Return a mask of the tokens in short quotations that start with a digit or a non-lowercase letter."""
    mask = np.zeros(len(sentences.token_ids), bool)
    is_mark = np.array([word in _OPENING_MARKS or word in _CLOSING_MARKS for word in sentences.words], bool)
    previous_mark = -1
    for mark in np.flatnonzero(is_mark[sentences.token_ids]).tolist():
        sentence_start = sentences.offsets[sentences.get_sentence_index(mark)]
        if previous_mark >= sentence_start and mark - previous_mark <= _MAX_TITLE_TOKENS + 1:
            opening, *title, closing = sentences.get_tokens(slice(previous_mark, mark + 1))
            initial = "".join(title)[:1]
            if opening in _OPENING_MARKS and closing in _CLOSING_MARKS:
                mask[previous_mark + 1 : mark] = initial.isalnum() and not initial.islower()
        previous_mark = mark
    return mask


def describe_key(key: str) -> Message:
    """Return the display name of the feature `key`."""
    text = key[1:]
    names = {
        "p": Message("prefix “{text}”", text=text),
        "s": Message("suffix “{text}”", text=text),
        "c": Message("character “{text}”", text=text),
        "x": Message("shape “{text}”", text=text),
        "k": Message("cluster of “{text}”", text=text),
        _TITLE_KEY: Message("in a quoted title"),
        "n": Message("length {text}", text=text.replace("5", "≥ 5")),
    }
    return names[key[0]]


@dataclass(frozen=True, eq=False)
class CharacterFeatures:
    """Feature i has `keys[i]` and `vectors[i]`. Feature 0 is an empty slot, with the zero vector.

    The last features are two for each of the `clusters`: for a word that is not capitalized, and one that is.
    """

    keys: list[str]
    vectors: Floats
    clusters: WordClusters | None = None

    @classmethod
    def from_words(cls, words: Sequence[str], width: int) -> CharacterFeatures:
        """Create a zero vector of `width` values for each feature that two of the distinct `words` share."""
        counts = Counter(key for word in words for key in extract_keys(word))
        keys = ["", _TITLE_KEY, *(key for key, count in counts.most_common(_MAX_FEATURES) if count > 1)]
        return cls(keys, np.zeros((len(keys), width), np.float16))

    def add_clusters(self, clusters: WordClusters, names: Sequence[Sequence[str]]) -> CharacterFeatures:
        """Return a copy with zero vectors for `clusters`, whose typical words are `names`."""
        keys = self.keys.copy()
        for words in names:
            keys.append("k" + ", ".join(words))
            keys.append("k" + ", ".join(word[:1].upper() + word[1:] for word in words))
        vectors = np.pad(self.vectors, [(0, len(keys) - len(self.keys)), (0, 0)])
        return CharacterFeatures(keys, vectors, clusters)

    @property
    def slot_count(self) -> int:
        """The maximum number of features of a token."""
        return _TITLE_SLOT + 1 + (self.clusters.level_count if self.clusters else 0)

    @cached_property
    def _id_by_key(self) -> dict[str, int]:
        return {key: feature_id for feature_id, key in enumerate(self.keys)}

    def find_ids(
        self, tokens: Sequence[str], is_in_title: Bools, word_vectors: Floats, word_rows: Ints
    ) -> Ints:
        """Return the feature ids of `tokens`, of shape (tokens, slot_count) and padded with 0.

        `word_rows` has each token's row of the lexicon's `word_vectors`, or -1 for an unknown word.
        """
        ids = np.zeros((len(tokens), self.slot_count), np.int32)
        if self.clusters:
            is_known = word_rows >= 0
            is_capitalized = np.array([token[:1].isupper() for token in tokens])[is_known]
            labels = self.clusters.find_labels(word_vectors, word_rows[is_known])
            first_id = len(self.keys) - 2 * len(self.clusters.centroids)
            ids[is_known, _TITLE_SLOT + 1 :] = first_id + 2 * labels + is_capitalized[:, None]
        for row, token in enumerate(tokens):
            known_ids = list(filter(None, map(self._id_by_key.get, extract_keys(token))))
            ids[row, : len(known_ids)] = known_ids
            if token and is_in_title[row]:
                ids[row, _TITLE_SLOT] = self._id_by_key.get(_TITLE_KEY, 0)
        return ids

    def sum_vectors(self, ids: Ints) -> Floats:
        """Return the sum of the vectors of each row of `ids`."""
        distinct_ids, indices = np.unique(ids, return_inverse=True)
        vectors = self.vectors[distinct_ids].astype(np.float32)
        total = vectors.take(indices[:, 0], axis=0)
        for slot in range(1, self.slot_count):
            total += vectors.take(indices[:, slot], axis=0)
        return total
