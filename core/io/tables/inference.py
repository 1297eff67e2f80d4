"""Inference of a column's type from a sample of its values."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from wordscope.core.io.tables import is_number
from wordscope.core.io.tables.lists import LIST_END_REGEX, LIST_START_REGEX, SCALAR_START_REGEX
from wordscope.core.io.tables.table import ColumnType, parse_literal

MISSING_VALUES = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "None", "?", "-")
)
_INTEGER_PATTERN = re.compile(r"\s*[-+−]?[0-9]+\s*")
_VALUE = r"[-+−]?(?:\d[\d.]*+|\.\d++|nan|inf|\.\.\.)(?:e[-+]?\d++)?"
_ITEM = rf"(?:{_VALUE}|{SCALAR_START_REGEX}{_VALUE}\))"
# At least two values: in brackets, as Python, NumPy, JSON and PostgreSQL write them, or bare.
_NUMBER_LIST_PATTERN = re.compile(
    rf"\s*{LIST_START_REGEX}\s*{_ITEM}(?:[\s,]++{_ITEM})++[\s,]*+{LIST_END_REGEX}\s*"
    rf"|(?=[^.]*\.){_VALUE}(?:[\s,]++{_VALUE})++\s*",
    re.I | re.A,
)


def is_integer(text: str) -> bool:
    return _INTEGER_PATTERN.fullmatch(text) is not None


def is_decimal(text: str) -> bool:
    """Return whether `text` is a number with a decimal separator."""
    return ("." in text or "," in text) and is_number(text)


def is_numeric_cell(text: str) -> bool:
    """Return whether `text` is a number or a list of numbers."""
    return is_number(text) or _NUMBER_LIST_PATTERN.fullmatch(text) is not None


def _classify_text(text: str) -> ColumnType:
    if text.strip() in MISSING_VALUES:
        return ColumnType.EMPTY
    if is_number(text):
        return ColumnType.INTEGER if is_integer(text) else ColumnType.NUMBER
    if text.strip().lower() in ("true", "false"):
        return ColumnType.BOOLEAN
    if _NUMBER_LIST_PATTERN.fullmatch(text):
        return ColumnType.NUMBER_LIST
    return _classify_value(parse_literal(text))


def _classify_value(value: object) -> ColumnType:
    match value:
        case None | []:
            return ColumnType.EMPTY
        case bool():
            return ColumnType.BOOLEAN
        case int():
            return ColumnType.INTEGER
        case float():
            return ColumnType.NUMBER
        case str():
            is_list = value.startswith(("[", "array(", "tensor(")) and _NUMBER_LIST_PATTERN.fullmatch(value)
            return ColumnType.NUMBER_LIST if is_list else ColumnType.TEXT
        case list() if all(isinstance(item, str) for item in value):
            return ColumnType.TEXT_LIST
        case list() if all(type(item) in (int, float, type(None)) for item in value):
            return ColumnType.NUMBER_LIST
        case [[float(), *_] as row]:
            return _classify_value(row)
    return ColumnType.OBJECT


def infer_column_type(values: Sequence[Any], *, is_text: bool) -> ColumnType:
    """Return the type of most `values`, which are cells of a text file if `is_text`, and else typed values.

    A few other cells do not turn a column into text, so that they are reported where they are converted.
    """
    counts = Counter(map(_classify_text if is_text else _classify_value, values))
    del counts[ColumnType.EMPTY]
    if not counts:
        has_text = any(isinstance(value, str) and value.strip() not in ("", "[]") for value in values)
        return ColumnType.TEXT if has_text else ColumnType.EMPTY
    if counts[ColumnType.NUMBER]:
        counts[ColumnType.NUMBER] += counts.pop(ColumnType.INTEGER, 0)
    column_type, count = counts.most_common(1)[0]
    return column_type if 2 * count > counts.total() else ColumnType.TEXT
