"""Typed metadata columns of an embedding, each with one value per row."""

from collections.abc import Sequence

import numpy as np

from wordscope.core.utils.arrays import Array, Ints

# Text, in which "" is a missing value, or a 1-D array: bool, int64, or float64 with NaN for a missing value.
type MetadataColumn = Sequence[str] | Array
type MetadataValue = str | int | float | bool | None


def is_numeric(column: MetadataColumn) -> bool:
    """Return whether `column` holds integers or floats, as opposed to text or booleans."""
    return isinstance(column, np.ndarray) and column.dtype.kind in "iuf"


def list_values(column: MetadataColumn) -> list[MetadataValue]:
    """Return the values of `column` as Python objects, with None for a missing number."""
    if not isinstance(column, np.ndarray):
        return list(column)
    return list(np.where(np.isnan(column), np.array(None), column.astype(object)))


def format_values(column: MetadataColumn) -> list[str]:
    """Return the values of `column` as text that parses to the same values, with "" for a missing one."""
    return ["" if value is None else str(value) for value in list_values(column)]


def format_value(column: MetadataColumn, row: int) -> str:
    """Return the value of `column` at `row` for display, or "" if it is missing."""
    [value] = list_values(column[row : row + 1])
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.7g}"
    return "" if value is None else str(value)


def select_rows(column: MetadataColumn, rows: Sequence[int] | Ints) -> MetadataColumn:
    """Return the values of `column` at `rows`."""
    indices = np.asarray(rows, np.int64)
    return column[indices] if isinstance(column, np.ndarray) else [column[row] for row in indices.tolist()]
