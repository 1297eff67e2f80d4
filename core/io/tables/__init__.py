"""Tables: the syntax of cells, and CSV output. `reader.open_table` reads every kind of table."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.streams import PathLike
from wordscope.core.progress import Progress

FIELD_PATTERN = re.compile(r"[^ \t]+")
_NUMBER_PATTERN = re.compile(
    r"\s*[-+−]?(?:(?:\d+(?:\.\d*|,\d+)?|[.,]\d+)(?:e[-+]?\d+)?|nan|inf|infinity)\s*", re.I | re.A
)
# Leading apostrophes match too, which makes escaping reversible.
_FORMULA_PATTERN = re.compile(r"'*(?:\s*(?:[=@]|[-+](?![\d.]*$)).|[\t\r])", re.DOTALL)


def split_cells(line: str, separator: str, quoted: bool = False) -> list[str]:
    """Split `line`, dropping trailing empty cells; a space as `separator` matches runs of spaces and tabs."""
    if separator == " ":
        return list(filter(None, line.replace("\t", " ").split(" ")))
    try:
        has_quotes = quoted and '"' in line
        cells = next(csv.reader([line], delimiter=separator)) if has_quotes else line.split(separator)
    except csv.Error:
        return [line]
    while cells and not cells[-1].strip(" \t"):
        cells.pop()
    return cells


def is_number(text: str) -> bool:
    """Return whether `text` is a number in the syntax of `parse_number`."""
    return _NUMBER_PATTERN.fullmatch(text) is not None


def parse_number(text: str) -> float:
    """Parse `text` as a float, accepting a decimal comma and a typographic minus sign."""
    return float(text.replace(",", ".").replace("−", "-"))


def escape_formula(text: str) -> str:
    """Return `text` with a leading apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{text}" if _FORMULA_PATTERN.match(text) else text


def unescape_formula(text: str) -> str:
    """Return `text` without the apostrophe that `escape_formula` adds."""
    return text.removeprefix("'") if _FORMULA_PATTERN.match(text) else text


def save_csv(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], progress: Progress | None = None
) -> None:
    """Atomically write `header` and `rows` to `path` as UTF-8 CSV, applying `escape_formula` to strings."""

    def escape_row(row: Sequence[object]) -> list[object]:
        if progress:
            progress.raise_if_cancelled()
        return [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]

    with open_atomic(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")
        writer = csv.writer(text)
        writer.writerow(escape_row(header))
        writer.writerows(map(escape_row, rows))
        text.detach()
