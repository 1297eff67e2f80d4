"""Text tables: CSV, TSV and spaced text. pyarrow parses regular chunks, and Python the others."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.streams import Source, TextBlock
from wordscope.core.io.tables.dialect import Dialect, TableHints, detect_dialect, is_comment
from wordscope.core.io.tables.inference import infer_column_type
from wordscope.core.io.tables.syntax import NO_SEPARATOR, split_quoted_words
from wordscope.core.io.tables.table import (
    Batch,
    Column,
    RowError,
    Table,
    create_columns,
    create_truncation_error,
    format_location,
)
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

BLOCK_BYTES = 1 << 21
_MAX_QUOTED_BYTES = 1 << 25
_MIN_SAMPLE_LINES = 40
_SAMPLE_BYTES_PER_ROW = 256
_UNCLOSED_QUOTE = Message("a quotation mark is not closed")
_CUT_CHARACTER_PATTERN = re.compile(
    rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})(?=[ \t,;])"
)


@dataclass(frozen=True)
class _Chunk:
    """Whole records of a file."""

    data: bytes
    first_line_number: int
    newline_count: int
    fraction: float = 1.0
    follows_blank: bool = False
    is_truncated: bool = False


def _decode_text(data: bytes, hints: TableHints) -> str:
    """Decode UTF-8, whose last line may be truncated inside a character.

    If `hints` allows it and other characters are whole, a cut character that ends a cell becomes escapes.
    """
    decode = codecs.getincrementaldecoder("utf-8")().decode
    try:
        return decode(data, final=not hints.allows_cut_characters)
    except UnicodeDecodeError:
        if not hints.allows_cut_characters or data.decode(errors="ignore").isascii():
            raise
    return decode(_CUT_CHARACTER_PATTERN.sub(_escape_bytes, data))


def _escape_bytes(match: re.Match[bytes]) -> bytes:
    return match[0].decode(errors="backslashreplace").encode()


def _iter_chunks(blocks: Iterator[TextBlock], dialect: Dialect) -> Iterator[_Chunk]:
    """Yield the text below the header in chunks that end between two records."""
    line_number = dialect.skipped_line_count + 1
    skipped_count = dialect.skipped_line_count
    follows_blank = False
    tail = b""
    for block in blocks:
        data = tail + b"".join(block.data.split(b"\n", skipped_count)[skipped_count:])
        skipped_count = 0
        if block.is_truncated:
            data = data[: data.rfind(b"\n") + 1]
        end = dialect.syntax.find_records_end(data)
        data, tail = data[:end], data[end:]
        chunk = _Chunk(
            data, line_number, data.count(b"\n"), block.fraction, follows_blank, block.is_truncated
        )
        yield chunk
        line_number += chunk.newline_count
        if data:
            last_line = data[data.rfind(b"\n", 0, -1) + 1 : -1]
            follows_blank = dialect.syntax.is_blank(last_line.decode(errors="replace"))
        if len(tail) > _MAX_QUOTED_BYTES:
            break
    if tail:
        yield _Chunk(tail, line_number, 0)


@dataclass(frozen=True)
class _ChunkParser:
    name: str
    dialect: Dialect
    hints: TableHints
    progress: Progress

    def parse_chunk(self, chunk: _Chunk, indices: Sequence[int], float_indices: Sequence[int]) -> Batch:
        """Return the columns `indices` of `chunk`, up to its first malformed row."""
        batch = self._parse_with_arrow(chunk, indices, float_indices)
        if batch is None:
            batch = self.parse_by_record(chunk, indices)
        return (
            replace(batch, error=create_truncation_error())
            if chunk.is_truncated and not batch.error
            else batch
        )

    def _parse_with_arrow(
        self, chunk: _Chunk, indices: Sequence[int], float_indices: Sequence[int]
    ) -> Batch | None:
        """Return the rows of `chunk`, or None unless each of its lines is empty or a regular row."""
        syntax = self.dialect.syntax
        data = chunk.data
        prefixes = tuple(prefix.encode() for prefix in self.hints.comment_prefixes)
        if (
            not data.endswith(b"\n")
            or data.startswith((codecs.BOM_UTF8, *prefixes))  # pyarrow drops a BOM, even from a cell.
            or any(b"\n" + mark + prefix in data for prefix in prefixes for mark in (b"", b'"'))
            or (syntax.is_quoted and not syntax.has_multiline_cells and b'\\"' in data)
            or (syntax.is_padded and b'"' in data)
            or (syntax.is_quoted and data.count(b'"') % 2)  # pyarrow accepts a last cell that is not closed.
            or syntax.separator == NO_SEPARATOR
        ):
            return None
        if syntax.separator == " " and b"\t" in data:
            data = data.replace(b"\t", b" ")
        first_line = data[: data.find(b"\n")]
        width = self.dialect.column_count
        has_trailing_separator = first_line.endswith(syntax.separator.encode()) and (
            first_line.count(syntax.separator.encode()) == width
        )
        names = [str(index) for index in range(width + has_trailing_separator)]
        types = dict.fromkeys(names, pa.string()) | {names[index]: pa.float32() for index in float_indices}
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(delimiter=syntax.separator, quote_char='"' if syntax.is_quoted else False),
                csv.ConvertOptions(
                    column_types=types, null_values=[], decimal_point=self.dialect.decimal_point
                ),
            )
        except pa.ArrowInvalid:
            return None
        line_indices = np.arange(chunk.newline_count)
        if table.num_rows != chunk.newline_count:
            line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            line_indices = np.flatnonzero(np.diff(line_ends, prepend=-1) > 1)
        if not 0 < table.num_rows == len(line_indices):
            return None
        arrays = table.combine_chunks().to_batches()[0].columns
        if has_trailing_separator and not _find_empty_cells(arrays.pop()).all():
            return None
        empty_masks = [_find_empty_cells(array) for array in arrays if array.type == pa.string()]
        if syntax.separator == " " and any(map(np.any, empty_masks)):
            return None  # A run of spaces.
        if len(empty_masks) == width and np.logical_and.reduce(empty_masks).any():
            return None  # A row of separators is blank.
        cells = {index: arrays[index] for index in indices}
        if syntax.is_padded:
            cells |= {index: _remove_padding(cells[index]) for index in set(indices) - set(float_indices)}
        follows_blank = np.diff(line_indices, prepend=-1 - chunk.follows_blank) > 1
        return self._create_batch(chunk, cells, chunk.first_line_number + line_indices, follows_blank)

    def _create_batch(
        self, chunk: _Chunk, cells: dict[int, object], line_numbers: object, follows_blank: object
    ) -> Batch:
        return Batch(
            self.name,
            cells,
            np.asarray(line_numbers, np.int64),
            np.asarray(follows_blank, bool),
            chunk.fraction,
            decimal_point=self.dialect.decimal_point,
        )

    def _fit_row(self, record: str, cells: list[str]) -> list[str]:
        """Return `cells`, which are not one per column, as one per column where that loses no text."""
        width = self.dialect.column_count
        separator = self.dialect.syntax.separator
        if not "".join(cells[width:]).strip() and len(cells) > width:
            return cells[:width]
        if separator == " " and '"' in record and len(quoted := split_quoted_words(record)) == width:
            return quoted
        if self.hints.repair_row:
            cells = self.hints.repair_row(record, cells, width)
        if self.hints.allows_short_rows and separator != " ":
            return cells + [""] * (width - len(cells))
        return cells

    def parse_by_record(self, chunk: _Chunk, indices: Sequence[int], *, skips_errors: bool = False) -> Batch:
        """Parse `chunk` in Python, which handles comments and multi-line cells and locates malformed rows."""
        syntax = self.dialect.syntax
        width = self.dialect.column_count
        text = _decode_text(chunk.data, self.hints)
        last_line_number = chunk.first_line_number + text.count("\n")
        rows, line_numbers, follows_blank, comments = [], [], [], []
        is_after_blank = chunk.follows_blank
        error = None
        for line_index, record in syntax.iter_records(text):
            line_number = chunk.first_line_number + line_index
            if syntax.is_blank(record):
                is_after_blank = True
                continue
            cells = syntax.split_record(record)
            if self.hints.comment_prefixes and is_comment(record, cells or [record], width, self.hints):
                comments.append((line_number, record))
                continue
            if cells is not None and len(cells) != width:
                cells = self._fit_row(record, cells)
            if cells is not None and len(cells) == width:
                rows.append(cells)
                line_numbers.append(line_number)
                follows_blank.append(is_after_blank)
                is_after_blank = False
            elif not skips_errors:
                problem = _UNCLOSED_QUOTE if cells is None else _describe_ragged_row(cells, width)
                location = format_location(self.name, line_number)
                error = RowError(location, problem, len(rows), line_number == last_line_number)
                break
        if not skips_errors and not chunk.data.isascii() and text.count("\\x") > chunk.data.count(b"\\x"):
            self.progress.report_warning(
                Message(
                    "{name} has words that end in the middle of a character. They end in \\x escapes.",
                    name=self.name,
                )
            )
        columns = list(zip(*rows, strict=True)) or [()] * width
        arrays = {index: pa.array(columns[index], pa.string()) for index in indices}
        return replace(
            self._create_batch(chunk, arrays, line_numbers, follows_blank),
            comments=comments,
            is_unterminated=line_numbers[-1:] == [last_line_number] and not text[-1].isspace(),
            error=error,
        )


def _find_empty_cells(strings: pa.StringArray) -> np.ndarray:
    """Return a mask of the empty `strings`, without the slow import of `pyarrow.compute`."""
    offsets = np.frombuffer(strings.buffers()[1], np.int32, len(strings) + 1, 4 * strings.offset)
    return np.asarray(np.diff(offsets) == 0)


def _remove_padding(strings: pa.StringArray) -> pa.StringArray:
    import pyarrow.compute as pc

    return pc.replace_substring_regex(strings, "^ ", "", max_replacements=1)


def _describe_ragged_row(cells: Sequence[str], column_count: int) -> Message:
    return Message(
        "the row of {cell} has {count} columns where the others have {expected}",
        cell=quote_text(cells[0]),
        count=len(cells),
        expected=column_count,
    )


def _cut_sample(data: bytes, row_count: int) -> bytes:
    """Return about `row_count` whole lines of `data`, or fewer if they are long."""
    end = 0
    for line_index in range(row_count):
        if line_index >= _MIN_SAMPLE_LINES and end > row_count * _SAMPLE_BYTES_PER_ROW:
            break
        if not (end := data.find(b"\n", end) + 1):
            return data
    return data[:end]


def _read_sample(
    source: Source, data: bytes, line_count: int, hints: TableHints, progress: Progress
) -> tuple[_ChunkParser, Batch, int]:
    """Return the parser for the first `line_count` lines of `data`, their rows, and their size in bytes."""
    start = len(data) - len(data.lstrip())
    head = data[:start] + _cut_sample(data[start:], line_count)
    try:
        text = head.decode()
    except UnicodeDecodeError:
        _decode_text(data, hints)  # Raises the error unless the characters are only cut.
        text = head.decode(errors="backslashreplace")
    dialect = detect_dialect(text, source.suffix, hints)
    if len(head) < len(data) and dialect.syntax.find_records_end(head) < len(head) // 2:
        return _read_sample(source, data, 4 * line_count, hints, progress)  # A cell spans most of the lines.
    parser = _ChunkParser(source.name, dialect, hints, progress)
    chunk = next(_iter_chunks(iter([TextBlock(text.encode(), 0)]), dialect))
    return parser, parser.parse_by_record(chunk, range(dialect.column_count), skips_errors=True), len(head)


def read_text_table(source: Source, hints: TableHints, encoding: str, progress: Progress) -> Table:
    """Return the table in `source`, having read only its first block."""
    blocks = source.iter_blocks(encoding, BLOCK_BYTES)
    first_block = next(blocks)
    if not first_block.data.strip():
        raise InputError("{name} is empty.", name=source.name)
    parser, sample, sample_bytes = _read_sample(source, first_block.data, hints.sample_size, hints, progress)
    dialect = parser.dialect
    indices = range(dialect.column_count)
    types = [infer_column_type(sample.cells[index].to_pylist(), is_text=True) for index in indices]

    def iter_parsers(
        columns: Sequence[Column], float_columns: Sequence[Column]
    ) -> Iterator[Callable[[], Batch]]:
        selected = [column.index for column in columns]
        floats = [column.index for column in float_columns]
        for chunk in _iter_chunks(chain([first_block], blocks), dialect):
            yield partial(parser.parse_chunk, chunk, selected, floats)

    is_whole = source.size is not None and first_block.fraction >= 1 and sample_bytes == len(first_block.data)
    rows_per_byte = len(sample) / sample_bytes
    return Table(
        source.name,
        "text",
        create_columns(dialect.header or [""] * len(types), types, dialect.header is not None),
        sample,
        iter_parsers,
        progress,
        has_header=dialect.header is not None,
        separator=dialect.syntax.separator.strip(NO_SEPARATOR),
        preamble=dialect.preamble,
        warnings=dialect.warnings,
        row_count=len(sample) if is_whole else None,
        estimated_row_count=round(rows_per_byte * len(first_block.data) / max(first_block.fraction, 1e-9)),
    )
