"""What the table reader needs to know about text files of vectors, and what other text files may hold."""

import re
from collections.abc import Sequence
from statistics import mode

from wordscope.core.errors import InputError, PlainTextError
from wordscope.core.formats.column_roles import (
    ITEM_HEADING_PATTERN,
    VECTOR_HEADING_PATTERN,
    WORD_HEADING_PATTERN,
)
from wordscope.core.io.tables import FIELD_PATTERN, is_number
from wordscope.core.io.tables.dialect import Row, TableHints
from wordscope.core.io.tables.inference import is_decimal, is_integer
from wordscope.core.messages import Message

_SHAPE_PATTERN = re.compile(r"[ \t]*([0-9]{1,18})[ \t,;]+([0-9]{1,9})[ \t,;]*")
_PLAIN_TEXT = Message("plain text, which you can train vectors on")
_CONTENT_BY_PREFIX = {
    ("version https://git-lfs",): Message("a Git LFS pointer; run git lfs pull to fetch the real file"),
    ("<",): Message("a web page or XML"),
    ("{", "["): Message("JSON"),
}
_CONTENT_BY_LINE_PATTERN = {
    r"\s(O|[BI]-\w+)(\s|$)": Message("tagged text (CoNLL), which the tagger reads"),
    r"^\S+[\s,;]\d+$": Message("a list of words with counts"),
    r"^[^\s,;]+[\s,;][^\s,;]+[\s,;][\d.,]+$": Message("pairs of words with ratings, to evaluate vectors on"),
    r"^[^\s,;，。]+$": Message("a list of words without numbers"),
}


def parse_shape(preamble: str) -> tuple[int, int] | tuple[None, None]:
    """Return the rows and dimensions that word2vec's first line declares, or Nones if `preamble` is empty."""
    match = _SHAPE_PATTERN.fullmatch(preamble)
    return (int(match[1]), int(match[2])) if match else (None, None)


def _count_trailing_numbers(cells: Row) -> int:
    """Return the number of numeric cells at the end of `cells`. The first cell is always the word."""
    return next(
        (count for count, cell in enumerate(reversed(cells[1:])) if not is_number(cell)), len(cells) - 1
    )


def _count_columns(rows: Sequence[Row], preamble: str) -> int | None:
    """Return 1 + the dimensions of spaced `rows`, whose words may hold spaces."""
    sizes = list(map(_count_trailing_numbers, rows))
    _, dimensions = parse_shape(preamble)
    if dimensions in sizes:
        return dimensions + 1
    if len(rows) > 1 and all(len(row) == len(rows[0]) and is_integer(row[0]) for row in rows):
        return None  # The first column is a row index or an id, not the start of a word.
    # Decimals before the trailing numbers are further columns, not parts of a word.
    has_more_columns = any(is_decimal(cell) for cell in rows[0][1 : -sizes[0] or None])
    return mode(sizes) + 1 if mode(sizes) > 1 and not has_more_columns else None


def _join_word_parts(line: str, cells: list[str], column_count: int) -> list[str]:
    """Take the last cells of a spaced `line` as the vector, so that its word may hold spaces."""
    dimensions = column_count - 1
    matches = list(FIELD_PATTERN.finditer(line))
    if not dimensions or len(matches) != len(cells) or matches[-1][0] != cells[-1]:
        return cells
    # gensim does not escape a word that is empty or a space.
    if line.startswith(" ") and len(cells) == dimensions and is_number(cells[0]):
        return [line[: matches[0].start() - 1], *cells]
    word_parts, values = cells[:-dimensions], cells[-dimensions:]
    if not word_parts or not all(map(is_number, values)) or all(map(is_decimal, word_parts)):
        return cells
    # The 66 of "route 66" is part of the word, and the 0.25 of "cat 0.25" is an extra value.
    last_part = word_parts[-1]
    is_word_part = last_part.isdigit() and last_part != "0" and not any(map(is_integer, values[:3]))
    if is_number(last_part) and not is_word_part:
        return cells
    return [line[matches[0].start() : matches[len(word_parts) - 1].end()], *values]


def create_vector_hints(has_word_list: bool) -> TableHints:
    """Return the hints for a table of vectors, which has no column of words if `has_word_list`."""

    def is_shape(line: str, following_lines: Sequence[str]) -> bool:
        _, dimensions = parse_shape(line)
        if dimensions is None or not following_lines:
            return dimensions is not None and not has_word_list
        has_two_columns = all(len(re.split(r"[ \t,;]+", other.strip())) == 2 for other in following_lines)
        return not has_two_columns or (dimensions == 1 and not has_word_list)

    patterns = (WORD_HEADING_PATTERN, ITEM_HEADING_PATTERN, VECTOR_HEADING_PATTERN)
    return TableHints(
        heading_pattern=re.compile("|".join(["index", *(pattern.pattern for pattern in patterns)]), re.I),
        allows_short_rows=True,
        repair_row=_join_word_parts,
        is_preamble=is_shape,
        count_columns=_count_columns,
        allows_cut_characters=True,
        expands_object=True,
    )


def create_content_error(name: str, head: str) -> InputError:
    """Return the error for the text file `name`, which starts with `head` and does not hold vectors."""
    lines = [line for line in head.splitlines()[:40] if line.strip()] or [""]
    by_prefix = (
        text for prefixes, text in _CONTENT_BY_PREFIX.items() if lines[0].lstrip().startswith(prefixes)
    )
    by_lines = (
        text
        for pattern, text in _CONTENT_BY_LINE_PATTERN.items()
        if 2 * sum(bool(re.search(pattern, line[:1000])) for line in lines) >= len(lines)
    )
    content = next(by_prefix, None) or next(by_lines, _PLAIN_TEXT)
    message = Message(
        "{name} does not hold word vectors: it seems to be {content}.", name=name, content=content
    )
    return PlainTextError(message) if content == _PLAIN_TEXT else InputError(message)
