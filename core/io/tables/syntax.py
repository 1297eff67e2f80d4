"""The splitting of delimited text into records and cells."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from wordscope.core.io.tables import split_cells

NO_SEPARATOR = "\0"  # Text never holds it, so each record is one cell.
_SPACED_CELL_PATTERN = re.compile(r'"((?:[^"\\]|\\"(?![ \t]|$)|\\|"")*+)"(?![^ \t])|([^ \t]+)')

csv.field_size_limit(1 << 30)


@dataclass(frozen=True)
class Syntax:
    separator: str  # A space matches any run of spaces and tabs.
    is_quoted: bool = False
    is_padded: bool = False  # Whether a space follows each separator.
    has_backslash_escapes: bool = False  # Whether a quoted cell spells " as \", as R's write.table does.

    @cached_property
    def _opening_quote_regex(self) -> str:
        separator = re.escape(self.separator)
        after_padding = f'|(?<={separator} ")' if self.is_padded else ""
        return f'"(?:(?<![^{separator}\\n]"){after_padding})'

    @cached_property
    def _quoted_cell_regex(self) -> str:
        """Matches a quoted cell, to the end of the text if it is not closed. Group 1 is the closing mark."""
        return self._opening_quote_regex + r'(?:[^"]++|"")*+("?)'

    @property
    def has_multiline_cells(self) -> bool:
        return self.is_quoted and self.separator != " " and not self.has_backslash_escapes

    def iter_records(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the 0-based first line and the text of each record, whose quoted cells may span lines."""
        if not (self.has_multiline_cells and '"' in text):
            yield from enumerate(text.removesuffix("\n").split("\n"))
            return
        line_index = 0
        for match in re.finditer(rf'(?!\Z)(?:[^"\n]++|{self._quoted_cell_regex}|")*+\n?', text):
            yield line_index, match[0].removesuffix("\n")
            line_index += match[0].count("\n")

    def find_records_end(self, data: bytes) -> int:
        """Return the offset of the record of `data` with an unclosed quotation mark, or else `len(data)`."""
        if not (self.has_multiline_cells and b'"' in data):
            return len(data)
        opening = self._opening_quote_regex
        record = rf'(?:[^"\n]++|{opening}(?:[^"]++|"")*+"|(?!{opening})")*+(?:\n|\Z)'
        match = re.match(f"(?:{record})*+".encode(), data)
        return match.end() if match else 0

    def split_record(self, record: str) -> list[str] | None:
        """Return the cells of `record`, or None if a quotation mark in it is not closed."""
        has_quotes = self.is_quoted and '"' in record
        if self.separator == " ":
            return split_quoted_words(record) if has_quotes else split_cells(record, " ")
        if not has_quotes:
            cells = record.split(self.separator)
            return [cell.removeprefix(" ") for cell in cells] if self.is_padded else cells
        if self.has_backslash_escapes:
            record = re.sub(rf'\\"(?=[^{re.escape(self.separator)}])', '""', record)
        dialect = {"delimiter": self.separator, "skipinitialspace": self.is_padded}
        with suppress(csv.Error):
            return next(csv.reader([record], strict=True, **dialect))  # type: ignore[arg-type]
        if "\n" in record or not all(re.findall(self._quoted_cell_regex, record)):
            return None
        return record.split(self.separator)  # Text follows a closing mark, so the marks are part of the text.

    def is_blank(self, record: str) -> bool:
        return not record.strip(" \t" + self.separator)


def split_quoted_words(line: str) -> list[str]:
    """Split `line` at spaces outside quotation marks, which pandas escapes as "" and R as \\"."""
    return [
        bare or quoted.replace('""', '"').replace('\\"', '"')
        for quoted, bare in _SPACED_CELL_PATTERN.findall(line)
    ]


def _has_backslash_escapes(text: str, separator: str) -> bool:
    """Return whether each cell of `text` is bare or quoted with \\" for ", and one has such an escape."""
    escaped = re.escape(separator)
    escape = rf'\\"(?=[^{escaped}\n])'
    cell = rf'(?:"(?:{escape}|[^"\n])*+"|[^"{escaped}\n]*+)'
    return bool(re.search(escape, text) and re.fullmatch(rf"{cell}(?:[{escaped}\n]{cell})*+", text))


def create_syntax(text: str, separator: str, suffix: str) -> Syntax:
    """Return the syntax of `text` if `separator` separates its cells."""
    separator_count = text.count(separator)
    is_padded = separator in ",;|" and text.count(f"{separator} ") == separator_count > 1
    if separator != " " and '\\"' in text and _has_backslash_escapes(text, separator):
        return Syntax(separator, True, has_backslash_escapes=True)
    if separator in ",;" or (suffix == ".csv" and separator != " "):
        return Syntax(separator, True, is_padded)
    # Elsewhere a quotation mark is usually a word, so quoting needs evidence.
    boundary = f"[^{re.escape(separator)}\\n]"
    content = r'(?:[^"\n\\]++|\\"(?! |$)|\\|"")*+' if separator == " " else rf'(?={boundary})(?:[^"]++|"")*+'
    cells = re.findall(f'"(?<!{boundary}")(?:({content})"(?!{boundary}))?', text)
    quoted_cells = list(filter(None, cells))
    is_common = len(quoted_cells) > 1 and 2 * len(quoted_cells) >= text.count("\n")
    escaped_texts = ('""', "\n", separator)
    is_escaped = any(escaped in cell for cell in quoted_cells for escaped in escaped_texts)
    has_bare_marks = len(cells) - len(quoted_cells) > len(
        re.findall(f'(?<!{boundary})""(?!{boundary})', text)
    )
    return Syntax(separator, (is_common or is_escaped) and not has_bare_marks, is_padded)
