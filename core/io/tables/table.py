"""A table of named, typed columns whose rows are read in batches, whatever the file format."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from statistics import mode
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.streams import TRUNCATED_STREAM
from wordscope.core.io.tables import is_number
from wordscope.core.io.tables.lists import LIST_DELIMITER_REGEX, unwrap_row_vectors
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Array, Floats, Ints
from wordscope.core.utils.parallel import get_cpu_count, map_lazily

# Takes the columns to read and those of them to parse as float32; yields a function that parses each batch.
type BatchSource = Callable[[Sequence[Column], Sequence[Column]], Iterator[Callable[[], Batch]]]

_MAX_THREADS = 6  # Each thread holds batches in memory.
_ROW_INDEX_NAME_PATTERN = re.compile(r"|unnamed: \d+(\.\d+)?|index|level_0|\.\.\.1", re.I)


class ColumnType(Enum):
    EMPTY = auto()
    INTEGER = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    TEXT = auto()
    NUMBER_LIST = auto()
    TEXT_LIST = auto()
    OBJECT = auto()


@dataclass(frozen=True)
class Column:
    index: int
    name: str  # "" if the column has none.
    type: ColumnType
    is_row_index: bool = False  # Whether the column is the row numbers that pandas and R write.

    @property
    def label(self) -> str:
        """The name, or else the 1-based number."""
        return self.name or str(self.index + 1)

    @property
    def is_numeric(self) -> bool:
        return self.type in (ColumnType.INTEGER, ColumnType.NUMBER)


class RowError(InputError):
    """The row `row` of a batch has `problem`. If `is_unterminated`, it ends the file without a newline."""

    def __init__(self, location: Message, problem: Message, row: int, is_unterminated: bool = False) -> None:
        super().__init__("{location}: {problem}.", location=location, problem=problem)
        self.location = location
        self.problem = problem
        self.row = row
        self.is_unterminated = is_unterminated


def format_location(name: str, number: int, has_lines: bool = True) -> Message:
    """Return the position of line `number`, or of row `number` if the file `name` has no lines."""
    if has_lines:
        return Message("{name}, line {line:,}", name=name, line=number)
    return Message("{name}, row {row:,}", name=name, row=number)


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    return (
        json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)
    )


def parse_literal(text: str) -> Any:
    """Return the list or dict that `text` spells in JSON or Python syntax, or else `text`."""
    if text.startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text)
    return text


def _is_string_array(cells: Any) -> bool:
    return not isinstance(cells, list) and cells.type in (pa.string(), pa.large_string())


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a table. An accessor raises `RowError` for the first invalid cell."""

    name: str
    cells: Mapping[int, Any]  # By column index: an Arrow array, or a list of JSON values.
    line_numbers: Ints  # 1-based; row numbers unless `has_lines`.
    follows_blank: Array  # Whether an empty row precedes each row.
    fraction: float = 1.0  # The fraction of the file read after this batch.
    comments: Sequence[tuple[int, str]] = ()  # Line numbers and text.
    has_lines: bool = True
    decimal_point: str = "."
    is_unterminated: bool = False  # Whether the last row ends the file without a newline.
    error: RowError | EOFError | None = None  # Why no row follows.

    def __len__(self) -> int:
        return len(self.line_numbers)

    def get_location(self, row: int) -> Message:
        return format_location(self.name, int(self.line_numbers[row]), self.has_lines)

    def create_error(self, row: int, problem: Message) -> RowError:
        return RowError(self.get_location(row), problem, row, self.is_unterminated and row == len(self) - 1)

    def limit_rows(self, row_count: int) -> Batch:
        """Return a batch of the first `row_count` rows."""
        return replace(
            self,
            cells={index: cells[:row_count] for index, cells in self.cells.items()},
            line_numbers=self.line_numbers[:row_count],
            follows_blank=self.follows_blank[:row_count],
            is_unterminated=self.is_unterminated and row_count >= len(self),
        )

    def get_string_array(self, column: Column) -> Any:
        """Return the cells of `column` as an Arrow array of text, with "" for null."""
        cells = self.cells[column.index]
        if isinstance(cells, list) or pa.types.is_nested(cells.type) or "binary" in str(cells.type):
            texts = map(_format_cell, cells if isinstance(cells, list) else cells.to_pylist())
            # JSON can hold lone surrogates, which UTF-8 cannot.
            return pa.array([text.encode(errors="replace") for text in texts], pa.string())
        cells = cells if cells.type == pa.string() else cells.cast(pa.string())
        return cells.fill_null("") if cells.null_count else cells

    def get_strings(self, column: Column) -> list[str]:
        """Return the cells of `column` as they are written, with "" for null."""
        return list(self.get_string_array(column).to_pylist())

    def get_values(self, column: Column) -> list[Any]:
        """Return the cells of `column` as Python values. Only lists and objects are parsed from text."""
        cells = self.cells[column.index]
        values = cells if isinstance(cells, list) else cells.to_pylist()
        if column.type not in (ColumnType.NUMBER_LIST, ColumnType.TEXT_LIST, ColumnType.OBJECT):
            return values
        return [parse_literal(value) if isinstance(value, str) else value for value in values]

    def get_numbers(self, column: Column) -> Array:
        """Return the cells of `column` as float64."""
        return self._convert_numbers(self._get_array(column), pa.float64(), int)

    def get_matrix(self, columns: Sequence[Column], dimensions: int | None = None) -> Floats:
        """Return numeric `columns`, or one column of lists of `dimensions` numbers, as a float32 matrix."""
        if columns[0].type == ColumnType.NUMBER_LIST:
            return self._convert_lists(columns[0], dimensions or self.get_list_length(columns[0]))
        arrays = [self._get_array(column) for column in columns]
        if len(self) and all(array.type == pa.float32() and not array.null_count for array in arrays):
            return np.asarray(pa.record_batch(arrays, [""] * len(arrays)).to_tensor().to_numpy())
        if all(array.type == pa.string() for array in arrays):
            numbers = self._convert_numbers(pa.concat_arrays(arrays), pa.float32(), lambda i: i % len(self))
            return numbers.reshape(len(arrays), len(self)).T
        return np.stack([self._convert_numbers(array, pa.float32(), int) for array in arrays], axis=1)

    def _get_array(self, column: Column) -> Any:
        """Return the cells of `column` as an Arrow array, of text if JSON values have mixed types."""
        cells = self.cells[column.index]
        if not isinstance(cells, list):
            return cells
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            array = pa.array(cells)
            if not pa.types.is_struct(array.type):
                return array
        return self.get_string_array(column)

    def _describe_row(self, row: int) -> str:
        """Return the quoted first text cell of `row`, which usually identifies it."""
        values = (
            cells[row] if isinstance(cells, list) else cells[row].as_py() for cells in self.cells.values()
        )
        texts = (
            value for value in values if isinstance(value, str) and value.strip() and not is_number(value)
        )
        return next(map(quote_text, texts), Message("the row"))

    def _convert_numbers(self, cells: Any, dtype: Any, get_row: Callable[[int], int]) -> Array:
        """Cast `cells` to `dtype`; `get_row` maps an index of `cells` to a row."""
        import pyarrow.compute as pc

        numbers = cells
        if _is_string_array(cells):
            numbers = pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")
            if self.decimal_point == ",":
                numbers = pc.replace_substring(numbers, ",", ".")
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if not numbers.null_count:
                return np.asarray(numbers.cast(dtype, safe=False).to_numpy())
        texts = list(map(_format_cell, numbers.to_pylist()))
        invalid = (index for index, text in enumerate(texts) if "," in text or not is_number(text))
        index = min(invalid, key=get_row, default=0)
        if not texts:
            return np.empty(0, np.float32)
        cell = _format_cell(cells[index].as_py())
        if cell == "...":
            problem = Message("the list was abbreviated with “...” when it was saved, so its values are lost")
            raise self.create_error(get_row(index), problem)
        problem = Message(
            "{row} has {cell} where a number should be",
            row=self._describe_row(get_row(index)),
            cell=quote_text(cell) if cell.strip() else Message("an empty cell"),
        )
        raise self.create_error(get_row(index), problem)

    def _get_lists(self, column: Column) -> Any:
        """Return the cells of `column` as an Arrow array of lists, whose items may still be text."""
        import pyarrow.compute as pc

        lists = self._get_array(column)
        lists = unwrap_row_vectors(lists)
        if hasattr(lists.type, "value_field") and not pa.types.is_nested(lists.type.value_type):
            return lists
        text = pc.replace_substring_regex(self.get_string_array(column), LIST_DELIMITER_REGEX, "")
        text = pc.ascii_trim_whitespace(pc.replace_substring(text, ",", " "))
        return pc.ascii_split_whitespace(pc.if_else(pc.equal(text, ""), None, text))

    def get_list_length(self, column: Column) -> int:
        """Return the most frequent length of the non-empty lists in `column`."""
        sizes = self._get_lists(column).value_lengths().fill_null(0).to_pylist()
        return int(mode([*filter(None, sizes)] or [0]))

    def _convert_lists(self, column: Column, dimensions: int) -> Floats:
        lists = self._get_lists(column)
        sizes = lists.value_lengths().fill_null(0).to_numpy()
        if (rows := np.flatnonzero(sizes != dimensions)).size:
            problem = Message(
                "{row} has {value_count} numbers where the others have {dimensions}",
                row=self._describe_row(int(rows[0])),
                value_count=int(sizes[rows[0]]),
                dimensions=dimensions,
            )
            raise self.create_error(int(rows[0]), problem)
        numbers = self._convert_numbers(lists.flatten(), pa.float32(), lambda index: index // dimensions)
        return numbers.reshape(len(self), dimensions)


def create_columns(names: Sequence[str], types: Sequence[ColumnType], has_header: bool) -> tuple[Column, ...]:
    """Return a column for each of `names`, marking as a row index the integers without a meaningful name."""
    return tuple(
        Column(
            index,
            name.strip(),
            column_type,
            has_header
            and column_type == ColumnType.INTEGER
            and _ROW_INDEX_NAME_PATTERN.fullmatch(name.strip()) is not None,
        )
        for index, (name, column_type) in enumerate(zip(names, types, strict=True))
    )


def create_truncation_error() -> EOFError:
    return EOFError(TRUNCATED_STREAM)


@dataclass(frozen=True)
class Table:
    """An open table. Its rows can be iterated once, while its source is open."""

    name: str
    format: Literal["text", "json", "parquet", "arrow"]
    columns: tuple[Column, ...]
    sample: Batch  # The first well-formed rows.
    _iter_parsers: BatchSource
    _progress: Progress
    has_header: bool = True
    separator: str = ""  # Of text; a space stands for any run of spaces and tabs.
    preamble: str = ""  # The line that `TableHints.is_preamble` accepted.
    warnings: Sequence[Message] = ()  # Reported when the iteration starts.
    metadata: Mapping[str, Any] = field(default_factory=dict)  # Of a binary table's schema.
    row_count: int | None = None
    estimated_row_count: int | None = None

    @property
    def is_binary(self) -> bool:
        """Whether the file has typed rows instead of lines."""
        return self.format in ("parquet", "arrow")

    def find_columns(self, pattern: re.Pattern[str]) -> list[Column]:
        """Return the columns whose whole name matches `pattern`."""
        return [column for column in self.columns if pattern.fullmatch(column.name)]

    def iter_batches(self, columns: Sequence[Column] | None = None) -> Iterator[Batch]:
        """Yield every row of `columns`, by default all. A malformed row raises after the rows before it."""
        for batch in self.map_batches(lambda batch: batch, columns):
            self._progress.report_step(Message("Reading {name}", name=self.name), batch.fraction)
            yield batch

    def map_batches[Result](
        self,
        convert: Callable[[Batch], Result],
        columns: Sequence[Column] | None = None,
        float_columns: Sequence[Column] = (),
    ) -> Iterator[Result]:
        """Yield `convert(batch)` for each batch, computed on the thread pool.

        If `convert` raises `RowError`, the rows before that one are converted and yielded first.
        `float_columns`, a subset of `columns`, are parsed directly to float32 where the format allows it.
        """
        for warning in self.warnings:
            self._progress.report_warning(warning)
        parsers = self._iter_parsers(self.columns if columns is None else columns, float_columns)
        thread_count = min(get_cpu_count(), _MAX_THREADS)
        for results, error in map_lazily(partial(_convert_batch, convert), parsers, thread_count):
            self._progress.raise_if_cancelled()
            yield from results
            if error:
                raise error


def _convert_batch[Result](
    convert: Callable[[Batch], Result], parse: Callable[[], Batch]
) -> tuple[list[Result], Exception | None]:
    """Return the converted valid rows of a batch, if it has any, and the error that follows them."""
    batch = parse()
    error = batch.error
    while len(batch) or batch.comments:
        try:
            return [convert(batch)], error
        except RowError as row_error:
            error = row_error
            batch = replace(batch.limit_rows(min(row_error.row, len(batch) - 1)), comments=())
    return [], error
