"""Small dense submatrices of a sparse count matrix."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from wordscope.core.analysis.counts.contexts import find_row_neighbors, rank_contexts_by_ppmi
from wordscope.core.analysis.projection.clusters import compute_similarity_order
from wordscope.core.counts.matrix import Counts
from wordscope.core.counts.reweighting import is_function_word
from wordscope.core.errors import InputError
from wordscope.core.utils.arrays import Floats, Ints, find_top_indices

MAX_WORDS = 2000
_MIN_DOCUMENTS = 30


@dataclass(frozen=True, eq=False)
class Submatrix:
    row_labels: list[str]
    column_labels: list[str]
    values: Floats

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    def find_cell(self, row_label: str, column_label: str) -> tuple[int, int] | None:
        """Return the (row, column) of the two labels, or None if either is absent."""
        if row_label not in self.row_labels or column_label not in self.column_labels:
            return None
        return self.row_labels.index(row_label), self.column_labels.index(column_label)

    def find_largest_cell(self, word: str) -> tuple[int, int]:
        """Return the (row, column) of the maximum in the row of `word`, or in row 0 if it is absent."""
        row = self.row_labels.index(word) if word in self.row_labels else 0
        return row, int(self.values[row].argmax())


def select_frequent_rows(counts: Counts, row_count: int, include_function_words: bool = True) -> list[int]:
    """Return the first `row_count` rows. Function words are included if fewer than two others exist."""
    candidates = (
        row for row, word in enumerate(counts.words) if include_function_words or not is_function_word(word)
    )
    rows = list(islice(candidates, row_count))
    return rows if len(rows) > 1 else list(range(min(row_count, len(counts.words))))


def select_related_rows(counts: Counts, word: str, row_count: int) -> list[int]:
    """Return the rows of `word` and of its `row_count` top contexts or, for document counts, neighbors."""
    if counts.documents is None:
        words = [context.word for context in rank_contexts_by_ppmi(counts, word, row_count).contexts]
    else:
        words = [match.word for match in find_row_neighbors(counts, word, row_count)]
    return counts.vocabulary.resolve_words([word, *words])[0]


def _select_documents(counts: Counts, rows: Ints) -> Ints:
    """Return the ascending columns of the documents that contain the most words of `rows`."""
    word_counts = np.bincount(counts.matrix[rows].indices, minlength=len(counts.contexts))
    return np.sort(find_top_indices(word_counts, max(len(rows), _MIN_DOCUMENTS)))


def extract_submatrix(counts: Counts, rows: list[int], clustered: bool = False) -> Submatrix:
    """Return `rows` against the same words or against documents; `clustered` sorts them by similarity."""
    if not 1 <= len(rows) <= MAX_WORDS:
        raise InputError("Give 1 to {maximum:,} words, not {count:,}.", maximum=MAX_WORDS, count=len(rows))
    row_indices = np.array(rows)
    columns = row_indices if counts.documents is None else _select_documents(counts, row_indices)
    values = counts.get_dense_block(row_indices, columns)
    if clustered:
        row_order = compute_similarity_order(values)
        column_order = row_order if counts.documents is None else compute_similarity_order(values.T)
        row_indices, columns = row_indices[row_order], columns[column_order]
        values = values[np.ix_(row_order, column_order)]
    return Submatrix(counts.vocabulary.get_words(row_indices), counts.contexts.get_words(columns), values)
