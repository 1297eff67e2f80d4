"""Binary tables: Parquet, and Arrow's file (Feather) and stream formats."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from wordscope.core.errors import InputError
from wordscope.core.io.streams import ARROW_FILE_MAGIC, Source
from wordscope.core.io.tables.inference import infer_column_type
from wordscope.core.io.tables.lists import unwrap_row_vectors
from wordscope.core.io.tables.table import Batch, Column, ColumnType, Table, create_columns
from wordscope.core.progress import Progress
from wordscope.core.utils.parallel import split_range

# Takes a batch size and column indices; yields those columns, and the fraction of the file read after them.
type _RowSource = Callable[[int, Sequence[int]], Iterator[tuple[Any, float]]]

_BATCH_VALUES = 1_000_000
_MAX_BATCH_ROWS = 20_000
_PANDAS_INDEX_PATTERN = re.compile(r"__index_level_\d+__")


@contextmanager
def _convert_arrow_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeError, OSError) as error:
        raise InputError("{name} is damaged or truncated: {reason}", name=name, reason=str(error)) from error


def _unwrap_array(array: Any) -> Any:
    """Return the plain values of a dictionary-encoded array or of an extension array, such as a tensor."""
    if isinstance(array, pa.ExtensionArray):
        return array.storage
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def _get_column_type(array: Any) -> ColumnType:
    dtype = array.type
    if pa.types.is_boolean(dtype):
        return ColumnType.BOOLEAN
    if pa.types.is_integer(dtype):
        return ColumnType.INTEGER
    if pa.types.is_floating(dtype) or pa.types.is_decimal(dtype):
        return ColumnType.NUMBER
    if hasattr(dtype, "value_field"):
        if pa.types.is_floating(unwrap_row_vectors(array).type.value_type) or pa.types.is_integer(
            dtype.value_type
        ):
            return ColumnType.NUMBER_LIST
        return ColumnType.TEXT_LIST if str(dtype.value_type).endswith("string") else ColumnType.OBJECT
    if "string" in str(dtype) and not pa.types.is_nested(dtype):
        is_list = infer_column_type(array.to_pylist(), is_text=False) == ColumnType.NUMBER_LIST
        return ColumnType.NUMBER_LIST if is_list else ColumnType.TEXT
    return ColumnType.EMPTY if pa.types.is_null(dtype) else ColumnType.OBJECT


def _decode_metadata(schema: Any) -> dict[str, Any]:
    metadata = {}
    for key, value in (schema.metadata or {}).items():
        name = key.decode(errors="replace")
        metadata[name] = value.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            metadata[name] = json.loads(value)
    return metadata


def _open_seekable(source: Source) -> Any:
    """Return `source` for random access. A compressed or archived file is read into memory."""
    is_plain = source.size is not None and source.name == source.path.name
    return source.stream if is_plain else pa.BufferReader(source.stream.read())


def read_parquet_table(source: Source, sample_size: int, progress: Progress) -> Table:
    """Return the Parquet table in `source`."""
    from pyarrow import parquet  # Slow to import.

    data = _open_seekable(source)
    with _convert_arrow_errors(source.name):
        file = parquet.ParquetFile(
            data, buffer_size=1 << 22, pre_buffer=False, page_checksum_verification=True
        )
        schema = file.schema_arrow
        names = schema.names
        row_count = file.metadata.num_rows

    def iter_rows(batch_size: int, indices: Sequence[int]) -> Iterator[tuple[Any, float]]:
        selection = (
            [names[index] for index in indices] if len(set(names)) == len(names) > len(indices) else None
        )
        stop = 0
        for rows in file.iter_batches(batch_size, columns=selection):
            stop += len(rows)
            yield rows.select(selection or list(indices)), stop / max(row_count, 1)

    return _create_table(source.name, "parquet", schema, iter_rows, row_count, sample_size, progress)


def _iter_file_records(data: Any) -> Iterator[tuple[Any, float]]:
    reader = pa.ipc.open_file(data)
    for index in range(reader.num_record_batches):
        yield reader.get_batch(index), (index + 1) / reader.num_record_batches


def _iter_stream_records(source: Source) -> Iterator[tuple[Any, float]]:
    """Yield the record batches of consecutive streams, such as the shards of a dataset."""
    schema = None
    while source.stream.read(1):
        source.stream.seek(-1, io.SEEK_CUR)
        reader = pa.ipc.open_stream(source.stream)
        if schema is not None and reader.schema != schema:
            raise InputError("The shards of {name} have different columns.", name=source.name)
        schema = reader.schema
        for rows in reader:
            yield rows, source.get_fraction_read()


def read_arrow_table(source: Source, sample_size: int, progress: Progress) -> Table:
    """Return the Arrow table in `source`, having read only the record batches of its sample."""
    is_file = source.head.startswith(ARROW_FILE_MAGIC)
    records = _iter_file_records(_open_seekable(source)) if is_file else _iter_stream_records(source)
    leading_records = []
    leading_row_count = 0
    fraction = 0.0
    with _convert_arrow_errors(source.name):
        for rows, fraction in records:  # noqa: B007  The last fraction is that of the merged batch.
            rows.validate(full=True)
            leading_records.append(rows)
            leading_row_count += len(rows)
            if leading_row_count >= sample_size:
                break
        if not leading_row_count:
            raise InputError("{name} is empty.", name=source.name)
        first = pa.concat_batches(leading_records) if len(leading_records) > 1 else leading_records[0]

    def iter_rows(batch_size: int, indices: Sequence[int]) -> Iterator[tuple[Any, float]]:
        for rows, fraction_read in chain([(first, fraction)], records):
            for block in split_range(len(rows), batch_size):
                yield rows.select(list(indices))[block], fraction_read

    row_count = leading_row_count if leading_row_count < sample_size or (is_file and fraction >= 1) else None
    table = _create_table(source.name, "arrow", first.schema, iter_rows, row_count, sample_size, progress)
    return replace(table, estimated_row_count=row_count or round(leading_row_count / max(fraction, 1e-9)))


def _create_table(
    name: str,
    file_format: Literal["parquet", "arrow"],
    schema: Any,
    iter_rows: _RowSource,
    row_count: int | None,
    sample_size: int,
    progress: Progress,
) -> Table:
    def iter_batches(batch_size: int, indices: Sequence[int]) -> Iterator[Batch]:
        start = 0
        with _convert_arrow_errors(name):
            for rows, fraction in iter_rows(batch_size, indices):
                rows.validate(full=True)
                stop = start + len(rows)
                yield Batch(
                    name,
                    dict(zip(indices, map(_unwrap_array, rows.columns), strict=True)),
                    np.arange(start + 1, stop + 1),
                    np.zeros(len(rows), bool),
                    fraction,
                    has_lines=False,
                )
                start = stop

    sample = next(iter_batches(sample_size, range(len(schema))), None)
    if not sample:
        raise InputError("{name} is empty.", name=name)
    arrays = list(sample.cells.values())
    value_count = sum(
        len(array.flatten()) if hasattr(array.type, "value_field") else len(array) for array in arrays
    )
    batch_size = min(_MAX_BATCH_ROWS, _BATCH_VALUES * len(sample) // max(value_count, 1) + 1)

    def iter_parsers(columns: Sequence[Column], _: Sequence[Column]) -> Iterator[Callable[[], Batch]]:
        for batch in iter_batches(batch_size, [column.index for column in columns]):
            yield partial(Batch.limit_rows, batch, len(batch))

    headings = ["" if _PANDAS_INDEX_PATTERN.fullmatch(heading) else heading for heading in schema.names]
    return Table(
        name,
        file_format,
        create_columns(headings, list(map(_get_column_type, arrays)), True),
        sample,
        iter_parsers,
        progress,
        metadata=_decode_metadata(schema),
        row_count=row_count,
        estimated_row_count=row_count,
    )
