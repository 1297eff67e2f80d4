"""Incremental construction of an `Embedding` from blocks of rows, with the validation that readers share."""

import re
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import MetadataColumn, select_rows
from wordscope.core.errors import IncompleteFileError, InputError, quote_text
from wordscope.core.formats.base import LoadOptions, compute_block_size, number_repeats
from wordscope.core.messages import Message
from wordscope.core.utils.arrays import Array
from wordscope.core.utils.memory import has_free_memory, require_memory
from wordscope.core.utils.parallel import split_range
from wordscope.core.vocabulary import Vocabulary

type Metadata = Mapping[str, MetadataColumn]

MAX_DIMENSIONS = 20_000
# Sums of squares of larger values can overflow float32.
MAX_VALUE = 1e15
LIMIT_ADVICE = Message("Open only its first words.")
_BYTES_PER_WORD = 100
_TOTAL_LABEL_PATTERN = re.compile(r"\s*((grand )?totals?|sum(me)?|gesamt|合计|总计|):?\s*", re.I)


class EmbeddingBuilder:
    """Collects blocks of rows into one matrix.

    `declared_row_count` is the number of rows according to the file's header, if it has one.
    """

    def __init__(self, options: LoadOptions, dimensions: int, declared_row_count: int | None = None) -> None:
        self._name = options.member or options.path.name
        if not 0 < dimensions <= MAX_DIMENSIONS:
            raise InputError(
                "{name} has {dimensions:,} dimensions; the limit is {max_dimensions:,}.",
                name=self._name,
                dimensions=dimensions,
                max_dimensions=MAX_DIMENSIONS,
            )
        self.declared_row_count = declared_row_count
        self._options = options
        self._max_row_count = options.limit or sys.maxsize
        self._matrix = np.empty((0, dimensions), np.float32)
        self._words: list[str] = []
        self._hashes: list[Array] = []

    @property
    def row_count(self) -> int:
        return len(self._words)

    @property
    def remaining_row_count(self) -> int:
        """The number of rows that can be added before `options.limit` is reached."""
        return self._max_row_count - self.row_count

    @property
    def is_full(self) -> bool:
        return not self.remaining_row_count

    def validate_file_size(self, file_size: int | None, min_row_bytes: int) -> None:
        """Raise `IncompleteFileError` before reading a large file that cannot hold the declared rows."""
        min_size = min(self.declared_row_count or 0, self._max_row_count) * min_row_bytes
        if file_size is not None and min_size > file_size > 1 << 24 and not self._options.whole_rows:
            problem = Message(
                "The header of {name} declares {declared_count:,} words, but the file can hold at most "
                "{max_count:,}.",
                name=self._name,
                declared_count=self.declared_row_count,
                max_count=file_size // min_row_bytes,
            )
            raise _create_incomplete_error(problem)

    def add_block(self, words: Sequence[str], vectors: Array, fraction: float) -> None:
        """Append `vectors`, of shape (len(words), dimensions); `fraction` of the file has now been read."""
        self._options.progress.report_step(Message("Reading {name}", name=self._name), fraction)
        words, vectors = words[: self.remaining_row_count], vectors[: self.remaining_row_count]
        if not words:
            return
        start, stop = self.row_count, self.row_count + len(words)
        if (row := find_invalid_row(vectors)) is not None:
            raise InputError(
                "{location}: {problem}.",
                location=Message("{name}, row {row:,}", name=self._name, row=start + row + 1),
                problem=describe_invalid_vector(words[row]),
            )
        if stop > len(self._matrix):
            self._grow_matrix(stop, fraction)
        self._matrix[start:stop] = vectors
        self._words += words
        self._hashes.append(np.fromiter(map(hash, words), np.int64, len(words)))

    def remove_total_row(self) -> None:
        """Remove the last row if it is a spreadsheet's total: labeled as one, and the sum of the others."""
        if (
            self.row_count < 3
            or self.declared_row_count
            or not _TOTAL_LABEL_PATTERN.fullmatch(self._words[-1])
        ):
            return
        sums = self._matrix[: self.row_count - 1].sum(axis=0, dtype=np.float64)
        if np.allclose(self._matrix[self.row_count - 1], sums, rtol=0, atol=0.01 * np.abs(sums).max()):
            self._hashes[-1] = self._hashes[-1][:-1]
            label = quote_text(self._words.pop())
            self._options.progress.report_warning(
                Message("Skipped the last row, {word}, which is the sum of the others.", word=label)
            )

    def _grow_matrix(self, min_row_count: int, fraction: float) -> None:
        """Grow to the estimated size of the whole file, so that a file too large for memory fails early."""
        capacity = min(int(1.05 * min_row_count / max(fraction, 1e-9)), self._max_row_count)
        row_bytes = 4.0 * self._matrix.shape[1] + _BYTES_PER_WORD
        if self.declared_row_count and min_row_count <= self.declared_row_count < 2 * capacity:
            capacity = self.declared_row_count
        elif not len(self._matrix) and has_free_memory(2 * capacity * row_bytes):
            capacity *= 2  # Untouched pages use no memory, whereas resizing may copy every row.
        shape = max(min(capacity, self._max_row_count), min_row_count), self._matrix.shape[1]
        require_memory(row_bytes * (shape[0] - len(self._matrix)), self._name, LIMIT_ADVICE)
        if len(self._matrix):
            self._matrix.resize(shape, refcheck=False)
        else:
            self._matrix = np.empty(shape, np.float32)

    def _find_duplicate_rows(self) -> list[int]:
        """Return the rows whose word occurs earlier. Sorting hashes takes less time and memory than a set."""
        hashes = np.concatenate(self._hashes)
        sorted_hashes = np.sort(hashes)
        collisions = sorted_hashes[1:][sorted_hashes[1:] == sorted_hashes[:-1]]
        candidates = np.flatnonzero(np.isin(hashes, collisions)).tolist()
        first_rows: dict[str, int] = {}
        return [row for row in candidates if first_rows.setdefault(self._words[row], row) != row]

    def _delete_rows(self, rows: list[int], columns: Metadata) -> Metadata:
        """Delete `rows` from the matrix, in place, and from the words; return `columns` without them."""
        retained_rows = np.delete(np.arange(self.row_count), rows)
        for block in split_range(len(retained_rows), compute_block_size(self._matrix.shape[1])):
            self._options.progress.raise_if_cancelled()
            self._matrix[block] = self._matrix[retained_rows[block]]
        spans = [slice(deleted + 1, stop) for deleted, stop in pairwise([-1, *rows, self.row_count])]
        self._words = [word for span in spans for word in self._words[span]]
        return {name: select_rows(values, retained_rows) for name, values in columns.items()}

    def _resolve_duplicates(self, rows: list[int], columns: Metadata, numbers_repeats: bool) -> Metadata:
        """Number the repeated words of `rows`, or else delete those rows; return the remaining `columns`."""
        if 2 * sum(not self._words[row] for row in rows) >= self.row_count:
            raise InputError(
                "Most rows of {name} have no word. Is the column of words empty?", name=self._name
            )
        if numbers_repeats:
            self._words = number_repeats(self._words)
            warning = Message(
                "Repeated labels: {count:,}. Every row is kept, and the repeats are numbered, as in {word}.",
                count=len(rows),
                word=quote_text(self._words[rows[0]]),
            )
        else:
            warning = Message(
                "Repeated words: {word_count:,}, such as {word}. The first vector of each is kept.",
                word_count=len(rows),
                word=quote_text(self._words[rows[0]]),
            )
            columns = self._delete_rows(rows, columns)
        self._options.progress.report_warning(warning)
        return columns

    def _describe_row_count(self) -> Message:
        rows = Message("{row_count:,} whole rows", row_count=self.row_count)
        if self.row_count == 1:
            rows = Message("1 whole row")
        if self.declared_row_count is None:
            return Message("{name} holds {rows}.", name=self._name, rows=rows)
        return Message(
            "{name} holds {rows}, though its header says {declared_count:,}.",
            name=self._name,
            rows=rows,
            declared_count=self.declared_row_count,
        )

    def build_embedding(
        self,
        truncation: Message | None = None,
        columns: Metadata | None = None,
        *,
        numbers_repeats: bool = False,
    ) -> Embedding:
        """Validate the rows and return them; `truncation` describes how the file ends early, if it does.

        A repeated word loses its row, unless `numbers_repeats` is set.
        """
        progress = self._options.progress
        # GloVe's own tool appends <unk> without counting it in the header.
        if self._words[-1:] == ["<unk>"] and self.declared_row_count == self.row_count - 1:
            self.declared_row_count = self.row_count
        problem = self._describe_row_count()
        if not self.row_count:
            raise InputError(problem)
        if not self.is_full and (truncation or self.declared_row_count not in (None, self.row_count)):
            if truncation:
                problem = Message("{problem} It is truncated: {reason}.", problem=problem, reason=truncation)
            if not self._options.whole_rows:
                raise _create_incomplete_error(problem)
            progress.report_warning(problem)
        columns = {name: values[: self.row_count] for name, values in (columns or {}).items()}
        if duplicates := self._find_duplicate_rows():
            columns = self._resolve_duplicates(duplicates, columns, numbers_repeats)
        self._matrix.resize((self.row_count, self._matrix.shape[1]), refcheck=False)
        return Embedding(Vocabulary(self._words), self._matrix, columns=columns)


def _create_incomplete_error(problem: Message) -> IncompleteFileError:
    return IncompleteFileError("{problem} Get the file again, or open only its whole rows.", problem=problem)


def find_invalid_row(vectors: Array) -> int | None:
    """Return the first row of `vectors` with NaN or a magnitude above `MAX_VALUE`, if any."""
    if not vectors.size or -MAX_VALUE <= float(vectors.min()) <= float(vectors.max()) <= MAX_VALUE:
        return None
    return int(np.argmin((np.abs(vectors.astype(np.float64)) <= MAX_VALUE).all(axis=1)))


def describe_invalid_vector(word: str | None) -> Message:
    return Message(
        "the vector of {word} holds NaN, infinity or a magnitude above {max_value:g}",
        word=Message("the row") if word is None else quote_text(word),
        max_value=MAX_VALUE,
    )


def validate_word_count(name: str, vector_count: int, word_count: int) -> None:
    """Raise `InputError` unless the matrix `name` has a row for each word of its word list."""
    if vector_count == word_count:
        return
    problem = Message(
        "{name} holds {vector_count:,} vectors, but its word list has {word_count:,} words.",
        name=name,
        vector_count=vector_count,
        word_count=word_count,
    )
    if abs(vector_count - word_count) == 1:
        raise InputError(
            "{problem} A list has a header if, and only if, it has several columns.", problem=problem
        )
    raise InputError(problem)
