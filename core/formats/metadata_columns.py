"""Conversion between the columns of a table and the typed metadata of an embedding."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from wordscope.core.embedding.metadata import MetadataColumn
from wordscope.core.formats.base import number_repeats
from wordscope.core.io.tables import unescape_formula
from wordscope.core.io.tables.table import Batch, Column, ColumnType, Table

_MISSING_NUMBERS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "None")
# A leading zero or plus sign marks a code, and a float cannot hold every integer of over 15 digits.
_INTEGER_REGEX = r"^-?(0|[1-9]\d{0,17})$"
_FLOAT_REGEX = r"^-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+|[1-9]\d*\.\d+|inf)([eE][-+]?\d+)?$"


def _convert_column(texts: Any, column: Column, table: Table) -> MetadataColumn:
    """Return the Arrow array `texts` as numbers or booleans if every value is one, and else as text."""
    import pyarrow.compute as pc

    is_typed = table.format != "text"
    if is_typed and column.type == ColumnType.TEXT:
        return list(texts.to_pylist())
    cells = pc.replace_substring(pc.utf8_trim_whitespace(texts), "−", "-")
    if table.sample.decimal_point == ",":
        cells = pc.replace_substring(cells, ",", ".")
    cells = pc.if_else(pc.is_in(cells, pa.array(_MISSING_NUMBERS)), None, cells)

    def matches_all(regex: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(cells, regex)).as_py())

    is_float = is_typed and column.type == ColumnType.NUMBER
    if not cells.null_count and matches_all("(?i)^(true|false)$"):
        return np.asarray(pc.equal(pc.utf8_lower(cells), "true").to_numpy(zero_copy_only=False))
    if not cells.null_count and not is_float and matches_all(_INTEGER_REGEX):
        return np.asarray(cells.cast(pa.int64()).to_numpy())
    with suppress(pa.ArrowInvalid):
        if is_float or matches_all(_FLOAT_REGEX):
            return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return list(texts.to_pylist())


def extract_cells(batch: Batch, columns: Sequence[Column]) -> list[Any]:
    """Return an Arrow array of text for each of `columns`, for `convert_metadata`."""
    return [batch.get_string_array(column) for column in columns]


def convert_metadata(
    table: Table, columns: Sequence[Column], batches: Iterable[Sequence[Any]], is_escaped: bool = False
) -> dict[str, MetadataColumn]:
    """Return `columns`, typed and under distinct names, from the `extract_cells` of each batch.

    If `is_escaped`, their text has the apostrophes of `escape_formula`.
    """
    names = number_repeats([column.name or f"column {column.label}" for column in columns])
    metadata = {}
    for name, column, arrays in zip(names, columns, zip(*batches, strict=True), strict=False):
        values = _convert_column(pa.chunked_array(arrays), column, table)
        is_text = is_escaped and isinstance(values, list)
        metadata[unescape_formula(name) if is_escaped else name] = (
            list(map(unescape_formula, values)) if is_text else values
        )
    return metadata


def rename_reserved(
    columns: Mapping[str, MetadataColumn], reserved: Sequence[str]
) -> dict[str, MetadataColumn]:
    """Return `columns` under names that differ from the `reserved` ones, which a writer uses itself."""
    return dict(zip(number_repeats([*reserved, *columns])[len(reserved) :], columns.values(), strict=True))
