"""Names of clusters: their distinctive frequent words or, for sentences, distinctive words of the labels."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Literal

import numpy as np

from wordscope.core.corpus.tokenizer import tokenize
from wordscope.core.counts.reweighting import is_function_word, is_function_word_or_number
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.tokens import FRAGMENT_MARK, TokenVocabulary
from wordscope.core.utils.arrays import Floats, Ints, normalize_rows
from wordscope.core.vocabulary import Vocabulary

_NAME_WORD_COUNT = 3
_MAX_CANDIDATE_COUNT = 400
_MAX_MEMBER_COUNT = 250
_MAX_RANKED_COUNT = 30
_MAX_SAMPLE_SIZE = 1000
_MAX_SENTENCE_COUNT = 20_000
_MAX_SENTENCE_LENGTH = 500
_RANK_EXPONENT = 0.3
_RANK_OFFSET = 500  # The most frequent words are general, so they get little further advantage.
# How much of a member's similarity to an earlier word of the name no longer counts. A broad cluster has
# several topics, so its words should differ.
_BROAD_DISCOUNT = 0.7
_NARROW_DISCOUNT = 0.2
_STEM_LENGTH = 5
_MAX_PREFIX_TOKEN_COUNT = 30_000
_MAX_MERGE_ROW_RATIO = 2.5
_INFLECTION_SUFFIXES = ("ed", "er", "ers", "es", "ing", "ly")


def sample_evenly(values: Ints, max_count: int) -> Ints:
    """Return at most `max_count` of `values`, at a constant stride."""
    return values[:: max(-(-len(values) // max_count), 1)]


def compute_row_weights(rows: Ints) -> Floats:
    """Return weights that favor frequent words, and are nearly uniform over a few thousand `rows`."""
    return np.asarray((rows + 5000.0) ** -0.75)


def _sample_by_weight(rows: Ints, max_count: int) -> Ints:
    totals = np.cumsum(compute_row_weights(rows))
    return rows[np.unique(np.searchsorted(totals, np.linspace(0, totals[-1], max_count)))]


def has_sentence_labels(embedding: Embedding) -> bool:
    """Return whether the median label of `embedding` is a sentence or a title rather than a word."""
    labels = embedding.words[:: len(embedding) // 100 + 1]
    lengths = [len(label.split() if label.isascii() else tokenize(label[:50])) for label in labels]
    return bool(np.median(lengths) >= 3)


def _is_variant(word: str, other_word: str) -> bool:
    """Return whether the words look like forms of one word, as "Guitar" and "guitars" do."""
    first, second = sorted((word.lower(), other_word.lower()), key=len)
    return first == second or (len(first) > 2 and first.isalpha() and second.startswith(first[:_STEM_LENGTH]))


def _classify_word(word: str) -> Literal["word", "fragment", "number", "symbol"]:
    first_character = word.removeprefix(FRAGMENT_MARK)[:1]
    if first_character.isalpha():
        return "fragment" if word.startswith(FRAGMENT_MARK) else "word"
    return "number" if first_character.isdecimal() else "symbol"


def _find_prefix_tokens(vocabulary: Vocabulary) -> set[str]:
    """Return the tokens that are incomplete words, such as "toget", or none if the entries are words.

    BPE merges such a token into a longer one soon after creating it, so the two have similar rows.
    """
    if not isinstance(vocabulary, TokenVocabulary):
        return set()
    return {
        word[:length]
        for row, word in enumerate(vocabulary.words[:_MAX_PREFIX_TOKEN_COUNT])
        for length in range(2, len(word) - 1)
        if vocabulary.index.get(word[:length], 0) * _MAX_MERGE_ROW_RATIO > row
        and word[length:] not in _INFLECTION_SUFFIXES
    }


def _weigh_word(word: str, excluded_words: Collection[str], prefix_tokens: Collection[str]) -> float:
    """Return the preference for `word` in a name: content words, then other words, then symbols."""
    word_class = _classify_word(word)
    if word in excluded_words or word in prefix_tokens or word_class == "symbol":
        return 0.1
    is_short = len(word) <= 2 and word.isascii()
    has_digit = any(map(str.isdecimal, word))
    return 0.4 if word_class != "word" or is_short or has_digit or is_function_word(word) else 1.0


def _select_name_words(ranked_words: Iterable[str]) -> list[str]:
    name_words: list[str] = []
    for word in ranked_words:
        if not any(_is_variant(word, other_word) for other_word in name_words):
            name_words.append(word)
            if len(name_words) == _NAME_WORD_COUNT:
                break
    return name_words


class ClusterNamer:
    """Names clusters of `rows` by what distinguishes them from all of `rows`."""

    def __init__(self, embedding: Embedding, rows: Ints) -> None:
        self._embedding = embedding
        self._mean = self._compute_mean(rows)
        self._prefix_tokens = _find_prefix_tokens(embedding.vocabulary)
        self._terms_by_row: dict[int, list[str]] = {}
        if has_sentence_labels(embedding):
            sample_rows = sample_evenly(rows, _MAX_SENTENCE_COUNT).tolist()
            self._terms_by_row = {row: self._extract_terms(row) for row in sample_rows}
        self._term_counts = Counter(chain.from_iterable(self._terms_by_row.values()))

    def _compute_mean(self, rows: Ints) -> Floats:
        return np.asarray(
            self._embedding.get_unit_vectors(sample_evenly(rows, _MAX_SAMPLE_SIZE)).mean(axis=0)
        )

    def _extract_terms(self, row: int) -> list[str]:
        tokens = dict.fromkeys(tokenize(self._embedding.words[row][:_MAX_SENTENCE_LENGTH]))
        return [token for token in tokens if len(token) > 1 and not is_function_word_or_number(token)]

    def _rank_terms(self, rows: Ints) -> list[str]:
        """Rank the terms of the labels of `rows` by their count times their pointwise mutual information."""
        documents = list(filter(None, map(self._terms_by_row.get, rows.tolist())))
        fraction = len(documents) / len(self._terms_by_row)
        counts = Counter(chain.from_iterable(documents))
        scores = {
            term: count * math.log(count / (fraction * (self._term_counts[term] + 1)))
            for term, count in counts.items()
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_RANKED_COUNT]

    def _get_centered_vectors(self, rows: Ints) -> Floats:
        return normalize_rows(self._embedding.get_unit_vectors(rows) - self._mean)

    def _rank_words(self, rows: Ints, excluded_words: Collection[str]) -> Iterator[str]:
        """Yield frequent words of `rows`, each similar to the most members that earlier words leave out."""
        candidates = rows[:_MAX_CANDIDATE_COUNT]
        words = self._embedding.vocabulary.get_words(candidates)
        # A broad cluster's name represents its rare members as much as its frequent ones.
        member_rows = (_sample_by_weight if excluded_words else sample_evenly)(rows, _MAX_MEMBER_COUNT)
        class_counts = Counter(map(_classify_word, self._embedding.vocabulary.get_words(member_rows)))
        weights = np.array([_weigh_word(word, excluded_words, self._prefix_tokens) for word in words], float)
        weights *= [class_counts[_classify_word(word)] + 1 for word in words]
        weights *= (candidates + _RANK_OFFSET) ** -_RANK_EXPONENT
        members = self._get_centered_vectors(member_rows)
        similarities = np.maximum(self._get_centered_vectors(candidates) @ members.T, 0) ** 2
        discount = _NARROW_DISCOUNT if excluded_words else _BROAD_DISCOUNT
        coverage = np.zeros(len(members), np.float32)
        for _ in range(min(len(words), _MAX_RANKED_COUNT)):
            gains = np.maximum(similarities - coverage, 0).sum(axis=1) + 1e-6
            index = int((gains * weights).argmax())
            yield words[index]
            coverage = np.maximum(coverage, discount * similarities[index])
            weights[index] = 0

    def find_name_words(self, sorted_rows: Ints, excluded_words: Collection[str] = ()) -> list[str]:
        """Return up to three words for `sorted_rows`. A subregion avoids its ancestors' `excluded_words`."""
        terms = self._rank_terms(sorted_rows) if self._terms_by_row else []
        terms.sort(key=excluded_words.__contains__)
        return _select_name_words(terms or self._rank_words(sorted_rows, excluded_words))
