"""Extraction of tokens and tags from a table with one row for each token, or for each sentence."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.tables import split_cells, unescape_formula
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.table import Batch, Column, ColumnType, Table, parse_literal
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.roles import (
    GOLD_HEADING,
    HEADING_PATTERN,
    SENTENCE_HEADING,
    ColumnRoles,
    is_counter,
)
from wordscope.core.tagging.data.schemes import PREFIX_NOTATION, SUFFIX_NOTATION
from wordscope.core.utils.arrays import Bools, Ints

MAX_TOKENS = 5_000_000
MAX_TYPES = 200
DOCUMENT_START = "-DOCSTART-"
_METADATA_COMMENT = re.compile(r'"?#(\s+[\w.:-]+( \w+)? ?|[\w.:-]+ )= ')
_HASHTAG = re.compile(r"#\w+")
_MULTIWORD_ID = re.compile(r"\d+[-.]\d+")
_LIST_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,\[\]]+""")
_LIST_TYPES = (ColumnType.TEXT_LIST, ColumnType.NUMBER_LIST)
_EXPORTED_HEADINGS = ["sentence", "token"]


def _is_tag(cell: str) -> bool:
    """Return whether `cell` is a tag, and not also a common word of a comment or title."""
    has_affix = PREFIX_NOTATION.normalize_tag(cell) or SUFFIX_NOTATION.normalize_tag(cell)
    return cell == "O" or (len(cell) > 2 and bool(has_affix) and not cell.islower())


def _is_comment(line: str, cells: Sequence[str], column_count: int) -> bool:
    if line.lstrip('"').startswith(DOCUMENT_START) or _METADATA_COMMENT.match(line):
        return True
    if len(cells) == column_count:
        return False
    is_spaced = line.lstrip('"').startswith("# ")
    return not any(map(_is_tag, cells[1:2] if is_spaced else cells[1:]))


def _repair_row(line: str, cells: list[str], column_count: int) -> list[str]:
    """Split a space-separated row of a tab-separated file, and keep a token that is a space."""
    spaced_cells = split_cells(line, " ")
    if len(spaced_cells) == column_count - 1 and line.startswith(" ") and _is_tag(spaced_cells[-1]):
        return [" ", *spaced_cells]
    return spaced_cells if len(spaced_cells) == column_count else cells


TABLE_HINTS = TableHints(
    heading_pattern=HEADING_PATTERN,
    min_heading_count=2,
    comment_prefixes=("#", '"#', DOCUMENT_START, f'"{DOCUMENT_START}'),
    is_comment=_is_comment,
    is_data_row=lambda cells: "_" in cells[2:] or any(map(_is_tag, cells)),
    repair_row=_repair_row,
    sample_size=3000,
)


@dataclass
class TokenCells:
    """The cells of the columns that have a role, with one item for each token."""

    cells: dict[Column, list[str]]
    record_indices: Ints  # The 0-based row of the table.
    line_numbers: Ints
    is_sentence_start: Bools
    list_positions: Ints | None = None  # The index in the record's list, if cells are lists.
    may_be_comment: set[int] = field(default_factory=set)  # The tokens whose line starts with #.


def check_token_count(name: str, token_count: int) -> None:
    if token_count > MAX_TOKENS:
        raise InputError(
            "{name} exceeds the limit of {limit:,} tokens. Use a part of it.", name=name, limit=MAX_TOKENS
        )


def check_type_count(name: str, types: Collection[str]) -> None:
    if len(types) > MAX_TYPES:
        raise InputError(
            "{name} has over {limit} entity types. Check the tag column.", name=name, limit=MAX_TYPES
        )


def _parse_list(cell: str) -> list[str]:
    """Parse a list in a CSV cell, as JSON, Python or NumPy prints it. NumPy omits the commas."""
    items = _LIST_ITEM.findall(cell)
    return [sys.intern(_unquote_item(item)) for item in items]


def _unquote_item(item: str) -> str:
    if item[0] not in "'\"":
        return item
    match parse_literal(f"[{item}]") if "\\" in item else None:
        case [str(text)]:
            return text
    return item[1:-1]


def _get_lists(batch: Batch, column: Column) -> list[list[str]]:
    """Return each cell of `column` as a list of strings; a cell of text is split at spaces."""
    lists = []
    is_text = not isinstance(batch.cells[column.index], list) and batch.has_lines
    for value in batch.get_strings(column) if is_text else batch.get_values(column):
        if is_text and column.type in _LIST_TYPES:
            lists.append(_parse_list(value))
        elif isinstance(value, list):
            lists.append(["" if item is None else sys.intern(str(item)) for item in value])
        else:
            lists.append([] if value is None else str(value).split())
    return lists


def find_list_columns(table: Table) -> list[Column]:
    """Return the columns that have an item for each token, if each row of `table` is a sentence."""
    lists = [column for column in table.columns if column.type in _LIST_TYPES]
    spaced_tags = [
        column
        for column in table.find_columns(GOLD_HEADING)
        if column.type == ColumnType.TEXT
        and any(len(tags) > 1 and all(map(_is_tag, tags)) for tags in _get_lists(table.sample, column)[:50])
    ]
    if len(lists) < 2 and (lists or spaced_tags):
        lengths = list(map(len, _get_lists(table.sample, [*lists, *spaced_tags][0])))[:5]
        texts = [column for column in table.columns if column.type == ColumnType.TEXT]
        lists += [c for c in texts if list(map(len, _get_lists(table.sample, c)))[:5] == lengths]
    return sorted(lists, key=lambda column: column.index) if len(lists) > 1 else []


def sample_cells(table: Table, list_columns: Sequence[Column]) -> dict[Column, list[str]]:
    """Return the first cells of each column that can have a role, without rows that may be comments."""
    if list_columns:
        return {
            column: [item for items in _get_lists(table.sample, column)[:300] for item in items]
            for column in list_columns
        }
    columns = {column: table.sample.get_strings(column) for column in table.columns}
    first_cells = columns[table.columns[0]]
    rows = [row for row, cell in enumerate(first_cells) if not cell.startswith("#")] or range(
        len(first_cells)
    )
    return {column: [cells[row].strip() for row in rows] for column, cells in columns.items()}


def _list_role_columns(roles: ColumnRoles) -> list[Column]:
    columns = (roles.token, roles.gold.column, roles.predicted and roles.predicted.column, roles.confidence)
    return list(dict.fromkeys(column for column in columns if column))


def read_sentence_rows(table: Table, roles: ColumnRoles) -> TokenCells:
    """Read a table whose cells are lists."""
    cells: dict[Column, list[str]] = {column: [] for column in _list_role_columns(roles)}
    lengths: list[int] = []
    line_numbers: list[int] = []
    for batch in table.iter_batches(list(cells)):
        lists = {column: _get_lists(batch, column) for column in cells}
        token_counts = list(map(len, lists[roles.token]))
        for column, rows in lists.items():
            for row, (items, token_count) in enumerate(zip(rows, token_counts, strict=True)):
                if len(items) != token_count:
                    problem = Message(
                        "{token_count} tokens, but {count} values in {column}",
                        token_count=token_count,
                        count=len(items),
                        column=quote_text(column.label),
                    )
                    raise batch.create_error(row, problem)
                cells[column] += items
        lengths += token_counts
        line_numbers += batch.line_numbers.tolist()
        check_token_count(table.name, len(cells[roles.token]))
    records = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.arange(len(records)) - np.searchsorted(records, records)
    is_start = positions == 0
    return TokenCells(cells, records, np.array(line_numbers, np.int64)[records], is_start, positions)


def _find_changes(sentence_ids: Sequence[str]) -> Bools:
    """Return where the id changes; an empty id continues the sentence."""
    is_change = np.zeros(len(sentence_ids), bool)
    current = None
    for index, sentence_id in enumerate(sentence_ids):
        if sentence_id != current and sentence_id not in ("", "NA"):
            is_change[index] = True
            current = sentence_id
    return is_change


def _report_hashtags(comments: Sequence[tuple[int, str]], name: str, progress: Progress) -> None:
    if lines := [(number, text) for number, text in comments if _HASHTAG.fullmatch(text.strip())]:
        warning = Message(
            "{name}, line {line:,}: skipped {text} as a comment, since it has no tag. Such lines: {count:,}.",
            name=name,
            line=lines[0][0],
            text=quote_text(lines[0][1]),
            count=len(lines),
        )
        progress.report_warning(warning)


def read_token_rows(
    table: Table, roles: ColumnRoles, samples: dict[Column, list[str]], progress: Progress
) -> TokenCells:
    """Read a table with one token in each row."""
    role_columns = _list_role_columns(roles)
    # The levels of a pandas MultiIndex may number sentences and tokens too.
    counters = [c for c in table.columns[: roles.token.index] if not c.is_row_index]
    counters += [c for c in table.columns if c.is_row_index]
    counters = [column for column in counters if is_counter(samples[column])]
    named_ids = [column for column in table.find_columns(SENTENCE_HEADING) if column not in role_columns]
    # Most sentence numbers repeat on consecutive rows, which token numbers do not.
    id_columns = named_ids or [
        column
        for column in counters
        if 2 * sum(a == b for a, b in pairwise(samples[column])) >= len(samples[column])
    ]
    token_number = next((column for column in counters if column not in id_columns), None)
    columns = [*role_columns, *id_columns, *filter(None, [token_number])]
    cells: dict[Column, list[str]] = {column: [] for column in columns}
    line_blocks: list[Ints] = [np.empty(0, np.int64)]
    blank_blocks = [np.empty(0, bool)]
    comments: list[tuple[int, str]] = []
    for batch in table.iter_batches(list(cells)):
        for column, values in cells.items():
            values += map(sys.intern, batch.get_strings(column))
        line_blocks.append(batch.line_numbers)
        blank_blocks.append(batch.follows_blank)
        comments += [comment for comment in batch.comments if not comment[1].startswith("# ")]
        check_token_count(table.name, len(cells[roles.token]))
    _report_hashtags(comments, table.name, progress)
    line_numbers = np.concatenate(line_blocks)
    is_start = np.concatenate(blank_blocks)
    if any(column.name.lower().startswith("sent") for column in named_ids):
        is_start[:] = False  # An empty row does not end a sentence that has an id.
    for column in id_columns:
        is_start |= _find_changes(cells[column])
    if token_number and not is_start[1:].any():
        first_number = cells[token_number][0]
        is_start = np.array([number == first_number for number in cells[token_number]])
    document_lines = [number for number, text in comments if DOCUMENT_START in text]
    following_rows = np.searchsorted(line_numbers, document_lines)
    is_start[following_rows[following_rows < len(is_start)]] = True
    tokens = cells[roles.token]
    if [column.name for column in table.columns[:2]] == _EXPORTED_HEADINGS and table.separator == ",":
        cells[roles.token] = list(map(unescape_formula, tokens))
    result = TokenCells(cells, np.arange(len(tokens)), line_numbers, is_start)
    if table.format == "text" and roles.token.index == 0:
        result.may_be_comment = {index for index, token in enumerate(tokens) if token[:1] == "#"}
    # CoNLL-U repeats a contraction as a range of words, such as 3-4, and numbers an elided word 3.1.
    numbers = cells[token_number] if token_number and token_number.index == 0 else []
    skipped = [index for index, number in enumerate(numbers) if _MULTIWORD_ID.fullmatch(number)]
    if 2 * len(skipped) >= len(numbers):  # The numbers are sentence-token pairs.
        skipped = []
    if table.has_header:  # Concatenated files repeat their header.
        names = (roles.token.name, roles.gold.column.name)
        rows = zip(tokens, cells[roles.gold.column], strict=True)
        skipped += [index for index, row in enumerate(rows) if row == names]
    if DOCUMENT_START in tokens:
        markers = [index for index, token in enumerate(tokens) if token == DOCUMENT_START]
        is_start[markers] = True
        skipped += markers
    return remove_tokens(result, skipped)


def remove_tokens(rows: TokenCells, indices: Sequence[int]) -> TokenCells:
    """Return `rows` without the tokens at `indices`, keeping the sentence boundaries."""
    if not indices:
        return rows
    kept = np.delete(np.arange(len(rows.line_numbers)), indices)
    kept_list = kept.tolist()
    return TokenCells(
        {column: [cells[index] for index in kept_list] for column, cells in rows.cells.items()},
        rows.record_indices[kept],
        rows.line_numbers[kept],
        np.diff(np.cumsum(rows.is_sentence_start)[kept], prepend=-1) > 0,
        None if rows.list_positions is None else rows.list_positions[kept],
        {new for new, old in enumerate(kept_list) if old in rows.may_be_comment},
    )
