"""Nearest-neighbor, analogy and weighted-sum queries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import Term, build_analogy_terms, parse_expression
from wordscope.core.embedding.ranking import Match, compute_cosines, rank_words
from wordscope.core.errors import InputError
from wordscope.core.utils.arrays import Floats, Ints, compute_reciprocals, compute_row_norms, normalize_rows

METHODS = ("add", "mul", "euclidean")
MUL_EPSILON = 1e-6


def _validate_top(top: int) -> None:
    if top < 1:
        raise InputError("top must be at least 1, not {top}.", top=top)


@dataclass(frozen=True, eq=False)
class Query:
    """A weighted sum of words, and the method that scores candidates against it."""

    embedding: Embedding
    terms: tuple[Term, ...]  # The words have the model's spelling.
    rows: tuple[int, ...]  # Of all terms, of which each may have several.
    method: str
    raw: bool
    typed_words: tuple[str, ...] = ()  # The words of `terms` before lookup.

    @classmethod
    def from_terms(
        cls, embedding: Embedding, terms: Sequence[Term], method: str = "add", raw: bool = False
    ) -> Query:
        """Look up `terms`; raise `InputError` for an unknown word or `method`, or a zero cosine query."""
        if method not in METHODS:
            raise InputError(
                "method must be one of {methods}, not {method!r}.", methods=", ".join(METHODS), method=method
            )
        vocabulary = embedding.vocabulary
        resolved = tuple(Term(vocabulary.get_label(term.word), term.weight) for term in terms)
        rows = tuple(row for term in resolved for row in vocabulary.get_rows(term.word))
        query = cls(embedding, resolved, rows, method, raw, tuple(term.word for term in terms))
        if method == "euclidean":  # On unit vectors, distance would rank exactly as cosine does.
            return replace(query, raw=True)
        if compute_row_norms(query.vector) <= 1e-6 * compute_row_norms(query.input_vectors).max():
            if len(terms) == 1:
                raise InputError(
                    "“{word}” has a zero vector, so its cosine similarity is undefined.", word=terms[0].word
                )
            raise InputError("These words add up to a zero vector, so its cosine similarity is undefined.")
        return query

    def get_vectors(self, rows: Sequence[int] | Ints) -> Floats:
        """Return the vectors of `rows`, normalized unless the query is `raw`."""
        indices = np.asarray(rows, np.int64)
        return (
            np.asarray(self.embedding.vectors[indices])
            if self.raw
            else self.embedding.get_unit_vectors(indices)
        )

    @cached_property
    def input_vectors(self) -> Floats:
        vectors = np.array([self.embedding[term.word] for term in self.terms])
        return vectors if self.raw else normalize_rows(vectors)

    @cached_property
    def weights(self) -> Floats:
        return np.array([term.weight for term in self.terms], np.float32)

    @cached_property
    def vector(self) -> Floats:
        return self.weights @ self.input_vectors

    @property
    def offset(self) -> Floats:
        """The sum of all terms but the last, which in an analogy is b - a."""
        return self.weights[:-1] @ self.input_vectors[:-1]

    def compute_contributions(self, rows: Ints | slice) -> Floats:
        """Return the addends of the cosines or the factors of the 3CosMul scores, shape (terms, rows)."""
        vectors = self.embedding.vectors[rows]
        inverse_norms = self.embedding.inverse_norms[rows]
        if self.method != "mul":
            coefficients = self.weights * compute_reciprocals(compute_row_norms(self.vector))
            return np.asarray(((self.input_vectors * coefficients[:, None]) @ vectors.T) * inverse_norms)
        factors: Floats = (normalize_rows(self.input_vectors) / 2) @ vectors.T
        for factor, exponent in zip(factors, np.abs(self.weights), strict=True):
            factor *= inverse_norms
            np.maximum(factor + 0.5, 0, out=factor)
            if exponent != 1:
                factor **= exponent
        return factors

    def _compute_scores(self, top: int, excluded_rows: Sequence[int], tracked_rows: Sequence[int]) -> Floats:
        """Return one score per word; higher is better."""
        embedding = self.embedding
        if self.method == "add":
            return compute_cosines(embedding, normalize_rows(self.vector), top, excluded_rows, tracked_rows)
        if self.method == "mul":
            factors = self.compute_contributions(slice(None))
            numerator, denominator = factors[self.weights > 0].prod(0), factors[self.weights < 0].prod(0)
            return np.asarray(numerator / (denominator + MUL_EPSILON))
        squares = embedding.norms**2 - 2 * (embedding.vectors @ self.vector) + self.vector @ self.vector
        return np.asarray(-np.sqrt(np.maximum(squares, 0)))

    def compute_answer(self, top: int = 10, keep_inputs: bool = False, expected: str | None = None) -> Answer:
        """Rank the `top` words and the word `expected`, excluding the input words unless `keep_inputs`."""
        _validate_top(top)
        excluded_rows = [] if keep_inputs else list(dict.fromkeys(self.rows))
        vocabulary = self.embedding.vocabulary
        if expected and expected not in vocabulary:
            raise vocabulary.create_unknown_word_error(expected)
        expected_rows = vocabulary.find_answer_rows(expected, self.typed_words) if expected else []
        tracked_rows = excluded_rows + expected_rows
        scores = self._compute_scores(top, excluded_rows, tracked_rows)
        matches, tracked = rank_words(self.embedding, scores, top, excluded_rows, tracked_rows)
        if self.method == "euclidean":
            matches = [self._recompute_distance(match) for match in matches]
            tracked = [self._recompute_distance(match) for match in tracked]
        best = min(tracked[len(excluded_rows) :], key=attrgetter("left_out", "rank"), default=None)
        return Answer(self, matches, tracked[: len(excluded_rows)], best)

    def _recompute_distance(self, match: Match) -> Match:
        # The expanded square that is used for ranking loses precision at small distances.
        return replace(match, score=float(compute_row_norms(self.embedding[match.word] - self.vector)))


@dataclass(frozen=True)
class Answer:
    """The result of a query. Scores are cosines, 3CosMul scores or Euclidean distances (lowest is best).

    Attributes:
        query: The query that was evaluated.
        matches: The top words, best first.
        left_out: The excluded input words, with the ranks that they would have.
        expected: The match of the expected word, if one was given.
    """

    query: Query
    matches: list[Match]
    left_out: list[Match]
    expected: Match | None = None

    def merged(self) -> list[Match]:
        """Return `matches`, `left_out` and `expected` in one list without duplicates, best first."""
        by_word = {match.word: match for match in [*self.left_out, self.expected, *self.matches] if match}
        sign = 1 if self.query.method == "euclidean" else -1
        return sorted(
            by_word.values(), key=lambda match: (match.rank, not match.left_out, sign * match.score)
        )


def neighbors(embedding: Embedding, word: str, top: int = 10) -> list[Match]:
    """Find the nearest neighbors of a word by cosine, like gensim's `most_similar`.

    Args:
        embedding: The model to search.
        word: The query word, which is excluded from the result.
        top: The maximum number of words to return.

    Returns:
        The matches, best first.

    Raises:
        UnknownWordError: `word` is not in the vocabulary.
        InputError: `word` has a zero vector, or `top` is less than 1.
    """
    return Query.from_terms(embedding, [Term(word)]).compute_answer(top).matches


def nearest(embedding: Embedding, vector: Floats, top: int = 10) -> list[Match]:
    """Find the words nearest to a vector by cosine.

    Args:
        embedding: The model to search.
        vector: The query vector, shape (dimensions,).
        top: The maximum number of words to return.

    Returns:
        The matches, best first.

    Raises:
        InputError: `vector` has the wrong shape, is not finite or is zero, or `top` is less than 1.
    """
    _validate_top(top)
    vector = np.asarray(vector, np.float64)
    if vector.shape != (embedding.dimensions,) or not np.isfinite(vector).all() or not vector.any():
        raise InputError(
            "vector must be finite and non-zero with shape ({dimensions},), got shape {shape}.",
            dimensions=embedding.dimensions,
            shape=vector.shape,
        )
    direction = normalize_rows(vector).astype(np.float32)
    return rank_words(embedding, compute_cosines(embedding, direction, top), top)[0]


def analogy(
    embedding: Embedding,
    a: str,
    b: str,
    c: str,
    *,
    top: int = 10,
    method: str = "add",
    raw: bool = False,
    keep_inputs: bool = False,
) -> Answer:
    """Solve "a is to b as c is to what?" by ranking the vocabulary against b - a + c.

    Args:
        embedding: The model to search.
        a: The first word of the known pair.
        b: The second word of the known pair.
        c: The word whose counterpart is sought.
        top: The maximum number of matches.
        method: "add" (3CosAdd), "mul" (3CosMul) or "euclidean".
        raw: Use the input vectors without normalizing them. "euclidean" always does.
        keep_inputs: Include the input words in the matches.

    Returns:
        The matches, and the ranks of the excluded input words.

    Raises:
        UnknownWordError: A word is not in the vocabulary.
        InputError: `method` is unknown, `top` is less than 1, or a cosine query sums to zero.
    """
    query = Query.from_terms(embedding, build_analogy_terms([(a, b)], c), method, raw)
    return query.compute_answer(top, keep_inputs)


def ask(
    embedding: Embedding,
    text: str,
    *,
    top: int = 10,
    method: str = "add",
    raw: bool = False,
    keep_inputs: bool = False,
) -> Answer:
    """Rank the vocabulary against an expression.

    Args:
        embedding: The model to search.
        text: A weighted sum ("king - man + woman", "0.5*cat + dog") or a proportion ("man : woman :: king").
        top: The maximum number of matches.
        method: "add" (3CosAdd), "mul" (3CosMul) or "euclidean".
        raw: Use the input vectors without normalizing them. "euclidean" always does.
        keep_inputs: Include the input words in the matches.

    Returns:
        The matches, and the ranks of the excluded input words.

    Raises:
        UnknownWordError: A word is not in the vocabulary.
        InputError: `text` is malformed, or an argument is invalid as for `analogy`.
    """
    query = Query.from_terms(embedding, parse_expression(text, embedding), method, raw)
    return query.compute_answer(top, keep_inputs)


def similarity(embedding: Embedding, first: str, second: str) -> float:
    """Compute the cosine similarity of two words, like gensim's `similarity`.

    Args:
        embedding: The model that contains the words.
        first: A word.
        second: Another word.

    Returns:
        The cosine, from -1 to 1.

    Raises:
        UnknownWordError: A word is not in the vocabulary.
        InputError: A word has a zero vector.
    """
    first_vector, second_vector = (
        Query.from_terms(embedding, [Term(word)]).vector for word in (first, second)
    )
    return float(np.clip(first_vector @ second_vector, -1, 1))


def odd_one_out(embedding: Embedding, words: Sequence[str]) -> list[Match]:
    """Rank words by cosine with the mean of their unit vectors, like gensim's `doesnt_match`.

    Args:
        embedding: The model that contains the words.
        words: At least three distinct words.

    Returns:
        One match per distinct word, the least similar first.

    Raises:
        UnknownWordError: A word is not in the vocabulary.
        InputError: There are fewer than three distinct words.
    """
    labels = list(dict.fromkeys(map(embedding.vocabulary.get_label, words)))
    if len(labels) < 3:
        raise InputError(
            "At least {minimum} distinct words are required, got {count}.", minimum=3, count=len(labels)
        )
    unit_vectors = embedding.compute_word_directions(labels)
    scores = unit_vectors @ normalize_rows(unit_vectors.mean(axis=0))
    order = np.argsort(scores, kind="stable")
    return [Match(labels[index], float(scores[index]), rank) for rank, index in enumerate(order, 1)]
