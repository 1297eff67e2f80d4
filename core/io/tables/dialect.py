"""Detection of the separator, quoting, titles and header of a text table from its first lines.

A file has optional title lines, then an optional preamble or header, then rows.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from statistics import mode

from wordscope.core.errors import quote_text
from wordscope.core.io.tables import is_number
from wordscope.core.io.tables.inference import MISSING_VALUES, is_decimal, is_integer, is_numeric_cell
from wordscope.core.io.tables.prose import is_above_prose, is_column_name, is_punctuation
from wordscope.core.io.tables.syntax import NO_SEPARATOR, Syntax, create_syntax
from wordscope.core.messages import Message

type Row = Sequence[str]

MAX_TITLE_LINES = 5
_HEADER_SAMPLE_ROWS = 20
_SCORED_CHARS = 2000


@dataclass(frozen=True)
class TableHints:
    """What the reader of one kind of file knows about its text tables."""

    heading_pattern: re.Pattern[str] | None = None  # Matches a whole known column name.
    min_heading_count: int = 1  # The number of known names that make a row the header.
    separators: str = "\t;|, "  # In order of preference.
    allows_single_column: bool = False  # Whether a known name alone on the first line is a header.
    allows_short_rows: bool = False  # Whether missing cells at the end of a row are empty.
    has_prose: bool = False  # Whether a column is running text, unlike its name.
    comment_prefixes: tuple[str, ...] = ()
    # Takes a line with a comment prefix, its cells and the column count.
    is_comment: Callable[[str, list[str], int], bool] | None = None
    is_data_row: Callable[[Row], bool] | None = None  # True forbids skipping the row as a title or header.
    # Takes a line of the wrong width, its cells and the column count, and returns better cells.
    repair_row: Callable[[str, list[str], int], list[str]] | None = None
    # Takes a line and the following lines. A preamble, such as word2vec's shape, is not part of the table.
    is_preamble: Callable[[str, Sequence[str]], bool] | None = None
    # Takes the rows and the preamble of spaced text without a header, in which a cell may hold spaces.
    count_columns: Callable[[Sequence[Row], str], int | None] | None = None
    allows_cut_characters: bool = False  # Whether a cell may end inside a UTF-8 character.
    expands_object: bool = False  # Whether a file of one JSON object may hold a whole table.
    has_header: bool | None = None  # None to detect it.
    sample_size: int = 200

    def count_headings(self, row: Row) -> int:
        pattern = self.heading_pattern
        return sum(pattern.fullmatch(cell.strip()) is not None for cell in row) if pattern else 0


@dataclass(frozen=True)
class Dialect:
    syntax: Syntax
    column_count: int
    header: Row | None
    preamble: str
    skipped_line_count: int  # The number of lines above the rows.
    decimal_point: str
    warnings: Sequence[Message]


@dataclass(frozen=True)
class _Record:
    line_index: int
    text: str
    cells: list[str]

    @property
    def end_line_index(self) -> int:
        return self.line_index + self.text.count("\n") + 1


def _trim_row(row: Row) -> Row:
    """Return `row` without its trailing empty cells."""
    return row[: next((stop for stop in range(len(row), 0, -1) if row[stop - 1].strip(" \t")), 0)]


def _split_sample(text: str, syntax: Syntax, first_line_index: int) -> list[_Record]:
    records = [
        _Record(index, record, syntax.split_record(record) or [])
        for index, record in syntax.iter_records(text)
        if index >= first_line_index and record.strip(" \t,;" + syntax.separator)
    ]
    if len(records) > 1 and not records[-1].cells:  # The sample ends inside a quoted cell.
        records.pop()
    elif records and not records[-1].cells:
        return _split_sample(text, replace(syntax, is_quoted=False), first_line_index)
    return [replace(record, cells=[record.text]) if not record.cells else record for record in records]


def _select_body(records: Sequence[_Record], hints: TableHints) -> list[Row]:
    """Return the cells of the records that are unlikely to be titles or comments."""
    records = [record for record in records if not record.text.startswith(hints.comment_prefixes)] or records
    return [record.cells for record in records[min(MAX_TITLE_LINES + 1, len(records) // 2) :]]


def _score_numbers(rows: Sequence[Row]) -> int:
    """Return the number of characters that the last `rows` have in numeric cells."""
    cells = (cell for row in rows[-_HEADER_SAMPLE_ROWS:] for cell in row[:_SCORED_CHARS])
    return sum(len(cell.strip()) + 1 for cell in cells if is_numeric_cell(cell) and not cell.startswith(" "))


def _detect_syntax(text: str, suffix: str, first_line_index: int, hints: TableHints) -> Syntax:
    """Return the syntax that finds known names, else the one with the most numbers and regular rows."""
    scores: dict[Syntax, tuple[float, ...]] = {}
    for separator in filter(text.__contains__, hints.separators):
        syntax = create_syntax(text, separator, suffix)
        records = _split_sample(text, syntax, first_line_index)
        rows = [row for row in _select_body(records, hints) if len(row) > 1]
        leading_rows = [record.cells for record in records[: MAX_TITLE_LINES + 1]]
        has_names = separator != " " and any(
            len(row) > 1
            and hints.count_headings(row) >= hints.min_heading_count
            and not any(map(is_numeric_cell, (cell for cell in row if not is_integer(cell))))
            and (row is leading_rows[0] or any(len(other) == len(row) for other in rows))
            for row in leading_rows
        )
        body_size = max(len(_select_body(records, hints)), 1)
        widths = list(map(len, rows))
        regularity = widths.count(mode(widths)) / body_size if widths else 0
        if has_names or len(rows) > 0.6 * body_size:
            is_tab = separator == "\t" and regularity >= 0.5
            scores[syntax] = (is_tab, has_names, _score_numbers(rows) * (regularity + 1), regularity)
    first_line = text.lstrip().partition("\n")[0].strip('"')
    best = max(scores, key=scores.__getitem__, default=None)
    is_named = hints.allows_single_column and hints.count_headings([first_line])
    is_prose = best and hints.has_prose and is_punctuation(best.separator, text)
    if best is None or ((is_named or is_prose) and not scores[best][1]):
        return Syntax(
            NO_SEPARATOR,
            is_quoted=suffix in (".csv", ".tsv") and create_syntax(text, "\t", suffix).is_quoted,
        )
    return best


def _is_name(cell: str) -> bool:
    cell = cell.strip()
    return cell not in MISSING_VALUES and not is_numeric_cell(cell) and not re.match(r"[-+]?[\d.]+\W", cell)


def _is_column_numbering(row: Row, body: Sequence[Row]) -> bool:
    """Return whether `row` is pandas' default names 0, 1, 2... and one of them is above a column of text."""
    if not body or list(row) != list(map(str, range(len(row)))) or not 0 <= len(body[0]) - len(row) <= 1:
        return False
    columns = list(zip(*body, strict=True))[-len(row) :]
    return any(not any(map(is_numeric_cell, cells)) for cells in columns)


def _rate_header(row: Row, body: Sequence[Row], syntax: Syntax, hints: TableHints) -> bool | None:
    """Return True if `row` certainly names the columns of `body`, False if it probably does, else None."""
    width = len(body[0]) if body else len(row)
    is_short = len(row) == width - 1  # R omits the name of the row names, and spaced text an empty name.
    names = ["", *row] if is_short else row
    has_headings = hints.count_headings(row) >= hints.min_heading_count
    if len(row) > 2 and list(row) == ["", *(f"{number}.0" for number in range(len(row) - 1))]:
        return True  # pandas' column numbers, converted to floats.
    if any(is_numeric_cell(cell) and not is_integer(cell) and cell.strip().lower() != "nan" for cell in row):
        return None
    if len(names) != width or width == 1:
        is_single = width == 1 and hints.allows_single_column
        is_wider = len(names) > width and hints.allows_short_rows and syntax.separator != " "
        if has_headings and (is_single or is_wider):
            return True
        is_name = hints.has_prose and len(row) == width and is_column_name(row[0], [*chain(*body)])
        return False if is_name else None
    columns = list(zip(*body, strict=True))
    numeric = [
        index for index, cells in enumerate(columns) if 2 * sum(map(is_numeric_cell, cells)) > len(cells)
    ]
    name_count = sum(_is_name(names[index]) for index in numeric)
    integers = [cell.strip() for cell in names if is_integer(cell)]
    if 2 * len(integers) > name_count:
        # pandas numbers unnamed columns.
        sequences = [[str(start + offset) for offset in range(len(integers))] for start in (0, 1)]
        if not any(set(integers) == set(sequence) for sequence in sequences):
            return None
        has_decimals = bool(body) and all(any(map(is_decimal, cells)) for cells in body)
        if not names[0].strip(" ") or (name_count and (syntax.separator != " " or has_decimals)):
            return True
        if syntax.separator == " ":
            is_long = len(integers) > 2 and has_decimals
            return True if is_long and (has_headings or syntax.is_quoted or len(integers) == width) else None
        if has_headings and len(integers) > 1:
            return True
        return False if len(integers) > 2 and has_decimals else None
    if has_headings and (name_count or not numeric or is_short or not names[0].strip(" ")):
        return True
    if not numeric and hints.allows_single_column and is_above_prose(row, columns):
        return False
    if numeric[:1] == [0] and not names[0].strip(" ") and all(map(str.strip, names[1:])) and width > 1:
        return True if name_count or numeric == [0] else None
    if 2 * name_count <= len(numeric) - (not names[0].strip(" ")) or not name_count:
        return None
    if name_count > 1 or not is_number(body[0][numeric[0]]):
        return True
    is_repeated = any(name in cells for name, cells in zip(names, columns, strict=True))
    return None if is_repeated or is_short else False


def _is_title(row: Row, width: int, syntax: Syntax, hints: TableHints) -> bool:
    """Return whether `row`, which is above the first row of `width` cells, is prose rather than a bad row."""
    cells = _trim_row(row)
    if any(map(is_decimal, cells[1:])) or (hints.is_data_row and hints.is_data_row(row)):
        return False
    if len(cells) == width or 2 * sum(map(is_number, cells[1:])) >= max(width - 1, 1):
        return False
    return syntax.separator == " " or len(cells) == 1 or (len(row) != width and len(cells) != width - 1)


def _is_upper_level(row: Row) -> bool:
    """Return whether `row` repeats a name over adjacent columns, as a level of a pandas MultiIndex does."""
    return any(name.strip() and name == next_name for name, next_name in pairwise(row))


def _find_header(
    records: Sequence[_Record], width: int, syntax: Syntax, hints: TableHints
) -> tuple[int, bool] | None:
    """Return the index of the header in `records` and whether it is certain, or None if there is none."""
    result = None
    for index, record in enumerate(records[: MAX_TITLE_LINES + 1]):
        row = record.cells
        rows = (other.cells for other in islice(records, index + 1, None))
        body = list(islice((cells for cells in rows if len(cells) == width), _HEADER_SAMPLE_ROWS))
        # In spaced vectors, those cells could be the word 0 and its integer values.
        is_spaced_vector = syntax.separator == " " and hints.is_preamble is not None
        if not is_spaced_vector and _is_column_numbering(row, body):
            return index, width > 1
        is_only_row = syntax.separator == " " and not body
        if is_only_row or (hints.is_data_row and hints.is_data_row(row)):
            break
        is_certain = _rate_header(row, body, syntax, hints)
        if is_certain is not None and (result is None or not any(map(is_number, row[1:])) or is_certain):
            result = index, is_certain
            if _is_upper_level(row):
                continue
            if width == 1 and not is_certain and not any(map(hints.count_headings, body[:1])):
                break
            if hints.count_headings(row) and len(row) == width and syntax.separator != " ":
                break
        elif not _is_title(row, width, syntax, hints):
            # A title may be as wide as the table, above several known names, or an empty line and one.
            is_above_names = any(hints.count_headings(cells) > 1 for cells in body[:2])
            is_above_gap = any(
                other.line_index > record.end_line_index
                and hints.count_headings(other.cells) >= hints.min_heading_count
                and not any(map(is_numeric_cell, other.cells))
                for other in records[index + 1 : index + 2]
            )
            if result or not (is_above_gap or (is_above_names and not any(map(is_numeric_cell, row)))):
                break
    if hints.has_header and not result:
        is_full = (len(record.cells) >= width and all(record.cells[1:2]) for record in records)
        return next((index for index, value in enumerate(is_full) if value), 0), True
    return result


def _find_preamble(text: str, hints: TableHints) -> tuple[list[_Record], _Record | None]:
    """Return the titles above the preamble, and the preamble if `text` has one."""
    records = _split_sample(text, Syntax(" "), 0) if hints.is_preamble else []
    for index, record in enumerate(records[: MAX_TITLE_LINES + 1]):
        following_lines = [other.text for other in records[index + 1 :]]
        if hints.is_preamble and hints.is_preamble(record.text, following_lines):
            return records[:index], record
        if re.search(r"[\s,;]-?\d+([.,]\d+)?[\s,;]+-?\d", record.text):
            break
    return [], None


def detect_dialect(text: str, suffix: str, hints: TableHints) -> Dialect:
    """Return the dialect of a file with `suffix` that starts with `text`, which is not blank."""
    titles, preamble = _find_preamble(text, hints)
    start = preamble.end_line_index if preamble else 0
    preamble_text = preamble.text if preamble else ""
    syntax = _detect_syntax(text, suffix, start, hints)
    records = _split_sample(text, syntax, start)
    body = _select_body(records, hints) or [[""]]
    width = mode(map(len, body))
    records = [record for record in records if not is_comment(record.text, record.cells, width, hints)]
    is_spaced = syntax.separator == " "
    may_have_header = records and hints.has_header is not False and not (preamble and is_spaced)
    match = _find_header(records, width, syntax, hints) if may_have_header else None
    if match is None and is_spaced and hints.count_columns:
        width = hints.count_columns(body, preamble_text) or width
        match = _find_header(records, width, syntax, hints) if may_have_header else None
    header_index, is_certain = match or (None, True)
    header: Row | None = None
    warnings = []
    if header_index is None:
        leading_records = (
            records[: min(MAX_TITLE_LINES, len(records) - 1)] if width > 1 and not preamble else []
        )
        for record in leading_records:
            if not _is_title(record.cells, width, syntax, hints):
                break
            titles.append(record)
            start = record.end_line_index
    else:
        titles += records[:header_index]
        record = records[header_index]
        start = record.end_line_index
        header = ["", *record.cells] if len(record.cells) == width - 1 else record.cells
        width = len(header)
        if header_index and _is_upper_level(titles[-1].cells) and header_index + 1 < len(records):
            # Below several levels of names, pandas writes the names of the index on a line of their own.
            record_below = records[header_index + 1]
            index_names = _trim_row(record_below.cells)
            if not any(header[: len(index_names)]):
                header = [*index_names, *header[len(index_names) :]]
                start = record_below.end_line_index
        if not is_certain:
            warnings.append(
                Message("Read this line as column names: {line}", line=quote_text(record.text, 60))
            )
    rows = [record.cells for record in records if record.line_index >= start]
    # A separator at the end of every line does not start a column.
    width = min(width, max((len(_trim_row(row)) for row in [header or [""], *rows]), default=1)) or 1
    numbers = "".join(cell for row in rows[:_HEADER_SAMPLE_ROWS] for cell in row if is_decimal(cell))
    decimal_point = "," if numbers.count(",") > numbers.count(".") else "."
    skipped = [
        Message("Skipped a line above the data: {line}", line=quote_text(title.text, 60)) for title in titles
    ]
    return Dialect(
        syntax, width, header and header[:width], preamble_text, start, decimal_point, skipped + warnings
    )


def is_comment(line: str, cells: list[str], column_count: int, hints: TableHints) -> bool:
    """Return whether `line` is a comment, as opposed to a row that starts with a comment prefix."""
    if not line.removeprefix('"').startswith(hints.comment_prefixes):
        return False
    if hints.is_comment:
        return hints.is_comment(line, cells, column_count)
    return len(_trim_row(cells)) != column_count or line.removeprefix('"')[1:2] == " "
