"""Analogy accuracy and similarity correlation. Words are looked up as they are in a typed query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.analysis.evaluation.datasets import Pair, Question
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats, Ints
from wordscope.core.utils.parallel import map_parallel, split_range

DEFAULT_LIMIT = 300_000
_MAX_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class SkippedItem:
    words: Sequence[str]
    missing_word: str  # The first unknown word if `is_unknown`, else the first word beyond the limit.
    is_unknown: bool  # Also for an expected answer of several tokens, which no ranking contains.
    token_count: int = 0  # Of such an answer.


@dataclass(frozen=True)
class SkipReport:
    items: list[SkippedItem]

    @property
    def total_count(self) -> int:
        return len(self.items)

    @property
    def unknown_count(self) -> int:
        return sum(item.is_unknown for item in self.items)

    @property
    def beyond_limit_count(self) -> int:
        return self.total_count - self.unknown_count


@dataclass(frozen=True)
class AnalogyScores:
    questions: list[Question]  # Excludes skipped questions.
    answers: list[str]
    correct: list[bool]
    skip_report: SkipReport
    lookup_notes: Sequence[Message] = ()

    @property
    def answered_count(self) -> int:
        return len(self.questions)

    @property
    def skipped_count(self) -> int:
        return self.skip_report.total_count

    @property
    def accuracy(self) -> float | None:
        return sum(self.correct) / self.answered_count if self.questions else None

    def count_by_category(self) -> dict[str, tuple[int, int]]:
        """Return the numbers of correct and of answered questions in each category."""
        totals: dict[str, tuple[int, int]] = {}
        for question, is_correct in zip(self.questions, self.correct, strict=True):
            correct_count, answered_count = totals.get(question.category, (0, 0))
            totals[question.category] = correct_count + is_correct, answered_count + 1
        return totals


@dataclass(frozen=True)
class SimilarityScores:
    pairs: list[Pair]  # Excludes skipped pairs.
    cosines: Floats
    skip_report: SkipReport
    lookup_notes: Sequence[Message] = ()

    @property
    def answered_count(self) -> int:
        return len(self.pairs)

    @property
    def skipped_count(self) -> int:
        return self.skip_report.total_count

    @property
    def spearman(self) -> float | None:
        return compute_correlation(_compute_ranks(self.ratings), _compute_ranks(self.cosines))

    @property
    def ratings(self) -> Floats:
        return np.array([pair.rating for pair in self.pairs])

    def find_disagreements(self, count: int) -> list[int]:
        """Return the indices of up to `count` pairs whose ranks by rating and by cosine differ most."""
        differences = np.abs(_compute_ranks(self.ratings) - _compute_ranks(self.cosines))
        return [index for index in np.argsort(-differences)[:count].tolist() if differences[index]]


def compute_correlation(first: Floats, second: Floats) -> float | None:
    """Return the Pearson correlation of `first` and `second`, or None if it is undefined."""
    if len(first) < 2 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(np.corrcoef(first, second)[0, 1])


def _compute_ranks(values: Floats) -> Floats:
    # Equivalent to scipy.stats.rankdata, whose import takes longer than an evaluation.
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[groups])


@dataclass(frozen=True, eq=False)
class _ResolvedItems:
    indices: list[int]  # Of the answerable items.
    word_indices: Ints  # Shape (answerable items, words per item); indices into `words`.
    words: list[str]
    rows: list[tuple[int, ...]]  # For each of `words`.
    skip_report: SkipReport


def _resolve_items(
    embedding: Embedding, items: Sequence[Sequence[str]], limit: int, has_answers: bool = False
) -> _ResolvedItems:
    """Look up the words of `items`. With `has_answers`, the last word of each must be a single row."""
    if limit < 1:
        raise InputError("limit must be at least 1, got {limit}.", limit=limit)
    all_words = dict.fromkeys(word for item in items for word in item)
    rows_by_word = {word: embedding.vocabulary.find_rows(word) for word in all_words}
    distant_words = {word for word, rows in rows_by_word.items() if max(rows, default=0) >= limit}
    indices = []
    skipped_items = []
    for index, item in enumerate(items):
        unknown_words = [word for word in item if not rows_by_word[word]]
        if has_answers and len(rows_by_word[item[-1]]) > 1:
            unknown_words.append(item[-1])
        if missing_words := unknown_words or [word for word in item if word in distant_words]:
            token_count = len(rows_by_word[unknown_words[0]]) if unknown_words else 0
            skipped_items.append(SkippedItem(item, missing_words[0], bool(unknown_words), token_count))
        else:
            indices.append(index)
    word_index: dict[str, int] = {}
    word_indices = [[word_index.setdefault(word, len(word_index)) for word in items[i]] for i in indices]
    rows = [rows_by_word[word] for word in word_index]
    return _ResolvedItems(
        indices, np.array(word_indices, np.int64), list(word_index), rows, SkipReport(skipped_items)
    )


def _predict_answers(embedding: Embedding, items: _ResolvedItems, limit: int, progress: Progress) -> Ints:
    """Return the row nearest to b - a + c for each item, excluding its inputs; -1 if there is none."""
    limit = min(limit, len(embedding))
    input_words, input_indices = np.unique(items.word_indices[:, :3], return_inverse=True)
    input_indices = input_indices.reshape(-1, 3)
    excluded_indices, excluded_rows = np.array(
        [(index, row) for index, word in enumerate(input_words) for row in items.rows[word]]
    ).T
    # Questions share words, so each word's cosines are computed once and then summed per question.
    pairs, pair_indices = np.unique(input_indices[:, :2], axis=0, return_inverse=True)
    questions_by_pair = [np.flatnonzero(pair_indices == index) for index in range(len(pairs))]
    directions = embedding.compute_word_directions(items.words[word] for word in input_words)

    def search_block(block: slice) -> tuple[Ints, Floats]:
        positive = directions @ embedding.get_unit_vectors(block).T
        negative = -positive
        is_in_block = (block.start <= excluded_rows) & (excluded_rows < block.stop)
        excluded_cells = excluded_indices[is_in_block], excluded_rows[is_in_block] - block.start
        positive[excluded_cells] = negative[excluded_cells] = -np.inf
        positive[:, embedding.norms[block] == 0] = -np.inf
        best_columns = np.empty(len(input_indices), np.int64)
        best_scores = np.empty(len(input_indices), np.float32)
        for (a, b), question_indices in zip(pairs, questions_by_pair, strict=True):
            scores = positive[input_indices[question_indices, 2]]
            scores += positive[b] + negative[a]
            best_columns[question_indices] = columns = scores.argmax(axis=1)
            best_scores[question_indices] = scores[np.arange(len(columns)), columns]
        return best_columns + block.start, best_scores

    blocks = split_range(limit, min(_MAX_BLOCK_ROWS, 20_000_000 // len(input_words)))
    results = map_parallel(search_block, blocks, progress, Message("Answering analogies"))
    block_rows, block_scores = zip(*results, strict=True)
    best_rows = np.array(block_rows)[np.argmax(block_scores, axis=0), np.arange(len(input_indices))]
    return np.where(np.max(block_scores, axis=0) > -np.inf, best_rows, -1)


def evaluate_analogies(
    embedding: Embedding,
    questions: Sequence[Question],
    limit: int = DEFAULT_LIMIT,
    progress: Progress | None = None,
) -> AnalogyScores:
    """Answer analogy questions by 3CosAdd, as `analogy` does.

    Args:
        embedding: The vectors to evaluate.
        questions: The result of `read_questions`.
        limit: Only the first `limit` words are candidates; questions with any other word are skipped.
        progress: Receives progress and can cancel.

    Returns:
        The answers and their `accuracy`, which is None if every question is skipped.

    Raises:
        InputError: `limit` is less than 1.
    """
    items = _resolve_items(embedding, [item.words for item in questions], limit, has_answers=True)
    if not items.indices:
        return AnalogyScores([], [], [], items.skip_report)
    answer_rows = _predict_answers(embedding, items, limit, progress or Progress())
    expected_rows = np.array([rows[0] for rows in items.rows])[items.word_indices[:, 3]]
    answered = [questions[index] for index in items.indices]
    answers = [embedding.words[row] if row >= 0 else "" for row in answer_rows.tolist()]
    is_correct = answer_rows == expected_rows
    for index in np.flatnonzero(~is_correct).tolist():
        *input_words, expected = answered[index].words
        if answers[index].lower() == embedding.words[expected_rows[index]].lower():
            is_correct[index] = answer_rows[index] in embedding.vocabulary.find_answer_rows(
                expected, input_words
            )
    return AnalogyScores(
        answered,
        answers,
        is_correct.tolist(),
        items.skip_report,
        embedding.vocabulary.describe_lookups(items.words, 2),
    )


def evaluate_similarity(
    embedding: Embedding, pairs: Sequence[Pair], limit: int = DEFAULT_LIMIT
) -> SimilarityScores:
    """Correlate cosine similarities with human ratings.

    Args:
        embedding: The vectors to evaluate.
        pairs: The result of `read_pairs`.
        limit: Pairs with a word that is not among the first `limit` words are skipped.

    Returns:
        The cosines, shape (answered pairs,), and their `spearman` correlation, which is None if undefined.

    Raises:
        InputError: `limit` is less than 1.
    """
    items = _resolve_items(embedding, [pair.words for pair in pairs], limit)
    directions = embedding.compute_word_directions(items.words)
    first, second = (directions[column] for column in items.word_indices.reshape(-1, 2).T)
    return SimilarityScores(
        [pairs[index] for index in items.indices],
        (first * second).sum(axis=1),
        items.skip_report,
        embedding.vocabulary.describe_lookups(items.words, 2),
    )
