"""Conversion of other libraries' matrices, data frames and keyed vectors, without importing them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import MetadataColumn, format_values
from wordscope.core.errors import InputError
from wordscope.core.formats.base import number_repeats
from wordscope.core.formats.builder import describe_invalid_vector, find_invalid_row
from wordscope.core.utils.arrays import Floats
from wordscope.core.vocabulary import Vocabulary


def _convert_matrix(vectors: Any) -> Floats:
    try:
        array = np.asarray(vectors)
        if array.dtype == object and array.ndim == 1:  # A data frame's column of vectors.
            array = np.array(array.tolist())
        if array.dtype.kind in "cSU":
            raise TypeError(f"the data type is {array.dtype}")
        with np.errstate(over="ignore"):
            matrix = np.ascontiguousarray(array, np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            "vectors must be an Embedding, KeyedVectors or a dense matrix of numbers, got {type}: {reason}",
            type=type(vectors).__name__,
            reason=str(error),
        ) from error
    if matrix.ndim != 2 or not matrix.size:
        raise InputError("vectors must have shape (rows, dimensions), got {shape}.", shape=array.shape)
    return matrix


def _is_missing(cell: object) -> bool:
    is_pandas_null = type(cell).__name__ in ("NAType", "NaTType")
    return cell is None or is_pandas_null or (isinstance(cell, float) and np.isnan(cell))


def _format_cells(cells: Iterable[object]) -> list[str]:
    return ["" if _is_missing(cell) else str(cell) for cell in cells]


def _convert_column(values: Any) -> MetadataColumn:
    """Return numbers and complete booleans as an array, and all other values as text."""
    try:
        array = (
            values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
        )
    except pa.ArrowException, OverflowError:  # Values of mixed or unknown types.
        return _format_cells(values)
    if pa.types.is_boolean(array.type) and not array.null_count:
        return np.asarray(array, bool)
    if pa.types.is_integer(array.type) and not array.null_count:
        integers = np.asarray(array)
        if integers.max(initial=0) <= np.iinfo(np.int64).max:
            return integers.astype(np.int64)
    elif (
        pa.types.is_integer(array.type) or pa.types.is_floating(array.type) or pa.types.is_decimal(array.type)
    ):
        return np.asarray(array.cast(pa.float64(), safe=False))
    return _format_cells(array.to_pylist())


def _validate_length(name: str, length: int, row_count: int) -> None:
    if length != row_count:
        raise InputError(
            "{name} has {length:,} values, but vectors has {row_count:,} rows.",
            name=name,
            length=length,
            row_count=row_count,
        )


def _convert_metadata(metadata: Any, row_count: int) -> dict[str, MetadataColumn]:
    if metadata is None:
        return {}
    if (
        hasattr(metadata, "columns")
        and not hasattr(metadata, "items")
        and hasattr(metadata, "__arrow_c_stream__")
    ):
        table = pa.table(metadata)
        items = list(zip(table.column_names, table.columns, strict=True))
    else:
        items = list(metadata.items()) if hasattr(metadata, "items") else [("", None)]
    if any(isinstance(values, str) or not hasattr(values, "__len__") for _, values in items):
        raise InputError(
            "metadata must be a data frame or a dict of columns, got {type}.", type=type(metadata).__name__
        )
    for name, values in items:
        _validate_length(f"metadata[{name!r}]", len(values), row_count)
    names = number_repeats([str(name) for name, _ in items])
    return {name: _convert_column(values) for name, (_, values) in zip(names, items, strict=True)}


def _find_index_labels(*frames: Any) -> Any:
    """Return the first named or non-numeric pandas index of `frames`, or None."""
    indexes = (frame.index for frame in frames if hasattr(frame, "iloc"))
    return next((index for index in indexes if index.name or index.dtype.kind not in "iu"), None)


def _convert_labels(labels: Any, columns: dict[str, MetadataColumn], row_count: int) -> list[str]:
    """Return distinct labels. A string names one of `columns`, which is then removed."""
    if isinstance(labels, str):
        if labels not in columns:
            raise InputError(
                "labels={name} is not a column of metadata, whose columns are {columns}.",
                name=repr(labels),
                columns=repr(list(columns)),
            )
        texts = format_values(columns.pop(labels))
    elif len(getattr(labels, "shape", ())) > 1 or not isinstance(labels, Iterable):
        raise InputError(
            "labels must be a sequence or the name of a column, got {type}. Pass a data frame as metadata.",
            type=type(labels).__name__,
        )
    else:
        texts = _format_cells(labels.to_pylist() if hasattr(labels, "to_pylist") else labels)
    _validate_length("labels", len(texts), row_count)
    return number_repeats([text or str(row) for row, text in enumerate(texts)])


def convert_to_embedding(vectors: Any, labels: Any = None, metadata: Any = None) -> Embedding:
    """Return an embedding of the arguments of `wordscope.app.show`, which documents them."""
    vectors = getattr(vectors, "wv", vectors)  # A gensim model.
    if hasattr(vectors, "index_to_key"):
        labels = vectors.index_to_key if labels is None else labels
        vectors = vectors.vectors
    if isinstance(vectors, Embedding):
        columns = {**vectors.columns, **_convert_metadata(metadata, len(vectors))}
        if labels is None:
            return replace(vectors, columns=columns) if metadata is not None else vectors
        words = _convert_labels(labels, columns, len(vectors))
        return Embedding(Vocabulary(words), vectors.vectors, columns=columns)
    matrix = _convert_matrix(vectors)
    columns = _convert_metadata(metadata, len(matrix))
    labels = _find_index_labels(vectors, metadata) if labels is None else labels
    words = _convert_labels(range(len(matrix)) if labels is None else labels, columns, len(matrix))
    if (row := find_invalid_row(matrix)) is not None:
        location = f"vectors[{row}]"
        raise InputError(
            "{location}: {problem}.", location=location, problem=describe_invalid_vector(words[row])
        )
    return Embedding(Vocabulary(words), matrix, columns=columns)
