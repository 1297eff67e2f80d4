"""Readers for analogy questions and word similarity ratings."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import mode

from wordscope.core.analysis.evaluation.roles import (
    PAIR_HEADINGS,
    QUESTION_HEADINGS,
    assign_pair_roles,
    assign_question_roles,
    create_shape_error,
)
from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.limits import SizeLimit, create_memory_source, read_limited
from wordscope.core.io.streams import PathLike, open_source
from wordscope.core.io.tables import is_number, parse_number, split_cells
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.reader import read_table
from wordscope.core.io.tables.table import Batch, Column, Table
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

SIZE_LIMIT = SizeLimit(line_count=1_000_000, megabytes=100)
_CATEGORY_LINE = re.compile(r'"?:(?: (.*?)|([^\s,;"]+))"?[\s,;]*')
_LEADING_CATEGORY = re.compile(rb'(\xef\xbb\xbf)?(\s|#.*+)*+"?: ')
_RATED_PAIR = re.compile(r"([^\s,;]+[\s,;]+){2}-?\d+[.,]\d+([\s,;]|$)")
_BAD_RATING = re.compile(r"[-+−.]?\d.*|n/?a|nan|null|none|[-?#].*|", re.I)


@dataclass(frozen=True)
class Question:
    category: str
    words: tuple[str, str, str, str]  # a is to b as c is to d.


@dataclass(frozen=True)
class Pair:
    words: tuple[str, str]
    rating: float


def _is_comment(line: str, cells: Sequence[str], column_count: int) -> bool:
    if line.lstrip('"').startswith(":"):
        return _CATEGORY_LINE.fullmatch(line) is not None
    # A row may start with a hashtag.
    is_row = len(cells) == column_count or any(map(is_number, cells[2:3]))
    return line.lstrip('"').startswith("# ") or not is_row


def _repair_row(line: str, cells: list[str], column_count: int) -> list[str]:
    """Split a row that has another separator, and drop individual ratings beyond the table's width."""
    for other_cells in (line.split(), *(split_cells(line, separator, True) for separator in "\t;,")):
        if len(other_cells) == column_count:
            return other_cells
    return cells[:column_count] if column_count > 4 and all(map(is_number, cells[2:])) else cells


def _is_rated_pair(cells: Sequence[str]) -> bool:
    """Return whether `cells` are two words and a rating, even an invalid one."""
    is_named = sum(PAIR_HEADINGS.fullmatch(cell.strip()) is not None for cell in cells) > 1
    if _RATED_PAIR.match(" ".join(cells)):
        return True
    if len(cells) != 3 or not cells[1].strip():
        return False
    return is_number(cells[2]) or (not is_named and _BAD_RATING.fullmatch(cells[2].strip()) is not None)


def _is_numbered_question(cells: Sequence[str]) -> bool:
    """Return whether `cells` are words such as w1 w2 w3 w17, whose numbers are not those of columns."""
    numbers = [int(match[1]) for cell in cells if (match := re.fullmatch(r"\D+(\d{1,9})", cell))]
    return len(numbers) == 4 and max(numbers) - min(numbers) != 3


_PAIR_HINTS = TableHints(
    heading_pattern=PAIR_HEADINGS,
    min_heading_count=2,
    allows_short_rows=True,
    comment_prefixes=("#", '"#'),
    is_comment=_is_comment,
    is_data_row=_is_rated_pair,
    repair_row=_repair_row,
)
_QUESTION_HINTS = TableHints(
    heading_pattern=QUESTION_HEADINGS,
    min_heading_count=3,
    comment_prefixes=("#", '"#', ":", '":'),
    is_comment=_is_comment,
    is_data_row=_is_numbered_question,
    count_columns=lambda rows, _: max(mode(map(len, rows)), 4),
    repair_row=_repair_row,
)


@contextmanager
def _open_dataset(
    path: PathLike, hints: TableHints, member: str | None, encoding: str, progress: Progress
) -> Iterator[Table]:
    with open_source(path, member) as source:
        data = read_limited(source, SIZE_LIMIT, progress)
        if _LEADING_CATEGORY.match(source.head):  # Nothing below a category line is a title.
            hints = replace(
                hints,
                is_data_row=lambda cells: (
                    _QUESTION_HINTS.count_headings(cells) < 4 or _is_numbered_question(cells)
                ),
            )
        table = read_table(create_memory_source(source.path, source.name, data), hints, encoding, progress)
        SIZE_LIMIT.check_line_count(table.name, table.row_count or 0)
        yield table


def _iter_rows(batch: Batch, columns: Sequence[Column], expected: Message) -> Iterator[tuple[int, list[str]]]:
    """Yield the index and cells of each row in which `columns` are not all empty."""
    for row, cells in enumerate(zip(*map(batch.get_strings, columns), strict=True)):
        texts = [sys.intern(cell.strip(" ")) for cell in cells]
        if all(texts):
            yield row, texts
        elif any(texts):
            problem = Message(
                "expected {expected}, not {line}", expected=expected, line=quote_text(" ".join(texts))
            )
            raise batch.create_error(row, problem)


def read_questions(
    path: PathLike,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    *,
    member: str | None = None,
    question_columns: str | None = None,
    category_column: str | None = None,
) -> list[Question]:
    """Read analogy questions in the Google format, or from a table.

    Args:
        path: A file with four words per row, under lines such as ": capitals" or beside a category column.
        encoding: The text encoding of the file.
        progress: Receives a warning for each line skipped above the data.
        member: The file to read in a zip archive.
        question_columns: The four columns of words, such as "a,b,c,d" or "2:5". By default they are detected.
        category_column: The name or 1-based number of the column of categories.

    Returns:
        The questions in file order.

    Raises:
        InputError: The file is unreadable, ambiguous or too large, has a malformed line or has no question.
    """
    progress = progress or Progress()
    questions = []
    category = "questions"
    with _open_dataset(path, _QUESTION_HINTS, member, encoding, progress) as table:
        if not len(table.sample):
            raise InputError("There are no questions in {path}.", path=path)
        columns, categories = assign_question_roles(table, question_columns, category_column)
        if table.has_header and table.separator == " " and len(table.columns) == 4:
            line = quote_text(" ".join(column.name for column in table.columns), 60)
            progress.report_warning(Message("Read this line as column names: {line}", line=line))
        for batch in table.iter_batches():
            matches = ((number, _CATEGORY_LINE.fullmatch(text)) for number, text in batch.comments)
            headings = [(number, match[1] or match[2]) for number, match in matches if match][::-1]
            names = batch.get_strings(categories) if categories else [""] * len(batch)
            line_numbers = batch.line_numbers.tolist()
            for row, (a, b, c, d) in _iter_rows(batch, columns, Message("four words")):
                while headings and headings[-1][0] < line_numbers[row]:
                    category = headings.pop()[1] or category
                category = names[row].strip(": ") or category
                questions.append(Question(category, (a, b, c, d)))
            if headings:
                category = headings[0][1] or category
    return questions


def read_pairs(
    path: PathLike,
    encoding: str = "utf-8",
    progress: Progress | None = None,
    *,
    member: str | None = None,
    pair_columns: str | None = None,
    score_column: str | None = None,
) -> list[Pair]:
    """Read word pairs with similarity ratings.

    Args:
        path: A table with two words and a rating per row. Further columns are ignored.
        encoding: The text encoding of the file.
        progress: Receives a warning for each line skipped above the data.
        member: The file to read in a zip archive.
        pair_columns: The two columns of words, such as "word1,word2". By default they are detected.
        score_column: The name or 1-based number of the column of ratings. By default it is detected.

    Returns:
        The pairs in file order.

    Raises:
        InputError: The file is unreadable, ambiguous or too large, has a malformed line or has no pair.
    """
    expected = Message("two words and a rating")
    pairs = []
    with _open_dataset(path, _PAIR_HINTS, member, encoding, progress or Progress()) as table:
        words, score = assign_pair_roles(table, pair_columns, score_column)
        for batch in table.iter_batches():
            for row, (first, second, text) in _iter_rows(batch, [*words, score], expected):
                if not is_number(text) or not math.isfinite(rating := parse_number(text)):
                    raise batch.create_error(row, Message("{text} is not a rating", text=quote_text(text)))
                pairs.append(Pair((first, second), rating))
        if not pairs:
            raise create_shape_error(table, expected)
    return pairs
