"""Detection of unknown column names above running text."""

import re
from collections.abc import Sequence
from statistics import median

_NAME_PATTERN = re.compile(r"[^\W\d]\w*(?:[ .-]\w+){0,2}")
_MIN_LENGTH_RATIO = 4


def is_above_prose(row: Sequence[str], columns: Sequence[Sequence[str]]) -> bool:
    """Return whether `row` is identifiers, one of them above a column whose cells all have spaces."""
    is_prose = (all(" " in cell.strip() for cell in cells) for cells in columns)
    return all(cell.strip().isidentifier() for cell in row) and any(is_prose)


def is_column_name(name: str, cells: Sequence[str]) -> bool:
    """Return whether `name` is one word above mostly phrases, or up to three above much longer `cells`."""
    name = name.strip()
    if not cells or not _NAME_PATTERN.fullmatch(name):
        return False
    if " " not in name and 2 * sum(" " in cell.strip() for cell in cells) > len(cells):
        return True
    lengths = list(map(len, cells))
    return len(name) < min(lengths) and _MIN_LENGTH_RATIO * len(name) <= median(lengths)


def is_punctuation(separator: str, text: str) -> bool:
    """Return whether the first line of `text` is a column name, and whitespace follows every `separator`."""
    first_line, _, body = text.lstrip().partition("\n")
    if separator == "\t" or re.search(re.escape(separator) + r"\S", body):
        return False
    return is_column_name(first_line.strip('"'), list(filter(None, body.splitlines())))
