"""Tables of JSON objects: JSON Lines, or one JSON array."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.io.streams import Source
from wordscope.core.io.tables.delimited import BLOCK_BYTES
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.inference import infer_column_type
from wordscope.core.io.tables.table import (
    Batch,
    Column,
    RowError,
    Table,
    create_columns,
    create_truncation_error,
    format_location,
)
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.parallel import split_range

_ARRAY_BATCH_ROWS = 10_000
_INDENTED_OBJECT_PATTERN = re.compile(rb"(\xef\xbb\xbf)?\s*\{\r?\n")


@dataclass(frozen=True)
class _Records:
    objects: list[dict[str, Any]]
    numbers: list[int]  # The line number of each object, or its position in the array.
    fraction: float
    error: RowError | EOFError | None = None


def _describe_syntax_error(error: Exception) -> Message:
    return Message("not a complete JSON object ({reason})", reason=getattr(error, "msg", str(error)))


def _convert_pair(value: Any) -> Any:
    """Return spaCy's `[text, annotations]` as one object, and any other `value` unchanged."""
    match value:
        case [str(text), dict(annotations)]:
            return annotations | {"text": text}
    return value


def _iter_line_records(source: Source, encoding: str) -> Iterator[_Records]:
    first_line_number = 1
    for block in source.iter_blocks(encoding, BLOCK_BYTES):
        data = block.data[: block.data.rfind(b"\n") + 1] if block.is_truncated else block.data
        lines = data.decode().split("\n")
        objects: list[dict[str, Any]] = []
        numbers = []
        error: RowError | EOFError | None = create_truncation_error() if block.is_truncated else None
        for number, line in enumerate(lines, first_line_number):
            if not line.strip():
                continue
            problem = Message("not a JSON object")
            try:
                value = _convert_pair(json.loads(line))
            except (ValueError, RecursionError) as syntax_error:
                value = None
                problem = _describe_syntax_error(syntax_error)
            if not isinstance(value, dict):
                is_last = number == first_line_number + len(lines) - 1
                error = RowError(format_location(source.name, number), problem, len(objects), is_last)
                break
            objects.append(value)
            numbers.append(number)
        yield _Records(objects, numbers, block.fraction, error)
        first_line_number += len(lines) - 1


def _expand_object(document: dict[str, Any]) -> list[Any]:
    """Return the rows of a mapping of words to vectors or of pandas' `to_json`, or else `[document]`."""
    match document:
        case {"schema": dict(), "data": list(rows)}:
            return rows
        case {"columns": list(names), "data": list(rows)} if all(isinstance(row, list) for row in rows):
            labels = document.get("index")
            labels = labels if isinstance(labels, list) and len(labels) == len(rows) else range(len(rows))
            keys = ["", *map(str, names)]
            return [
                dict(zip(keys, [label, *row], strict=False)) for label, row in zip(labels, rows, strict=True)
            ]
    values = list(document.values())
    if len(values) < 2:
        return [document]
    if all(isinstance(value, list) and value[:1] and type(value[0]) in (int, float) for value in values):
        return [{"word": word, "vector": vector} for word, vector in document.items()]
    if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        is_numbered = all(label.isdecimal() and len(label) < 19 for label in values[0])
        return [
            {"": int(label) if is_numbered else label}
            | {name: cells[label] for name, cells in document.items()}
            for label in values[0]
        ]
    return [document]


def _iter_array_records(source: Source, encoding: str) -> Iterator[_Records]:
    text = source.open_text(encoding).read()
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        location = format_location(source.name, getattr(error, "lineno", 1))
        raise RowError(location, _describe_syntax_error(error), 0) from error
    yield from _split_rows(source, _expand_object(values) if isinstance(values, dict) else values)


def _split_rows(source: Source, values: list[Any]) -> Iterator[_Records]:
    values = list(map(_convert_pair, values))
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise RowError(format_location(source.name, number, False), Message("not a JSON object"), 0)
    for block in split_range(len(values), _ARRAY_BATCH_ROWS):
        yield _Records(values[block], list(range(block.start + 1, block.stop + 1)), block.stop / len(values))


def read_json_table(
    source: Source, is_array: bool, hints: TableHints, encoding: str, progress: Progress
) -> Table:
    """Return the table in `source`, whose columns are the keys of the objects in its first block."""
    sample_size = hints.sample_size
    if hints.expands_object and _INDENTED_OBJECT_PATTERN.match(source.head):
        is_array = True
    blocks = (_iter_array_records if is_array else _iter_line_records)(source, encoding)
    if hints.expands_object and not is_array:
        leading = list(islice((records for records in blocks if records.objects or records.error), 2))
        blocks = chain(leading, blocks)
        if len(leading) == 1 and len(leading[0].objects) == 1 and not leading[0].error:
            blocks = _split_rows(source, _expand_object(leading[0].objects[0]))
            is_array = True
    first = next(blocks, _Records([], [], 1))
    if not first.objects:
        raise first.error or InputError("{name} is empty.", name=source.name)
    keys = list(dict.fromkeys(chain.from_iterable(first.objects)))

    def create_batch(records: _Records, indices: Sequence[int]) -> Batch:
        return Batch(
            source.name,
            {index: [record.get(keys[index]) for record in records.objects] for index in indices},
            np.array(records.numbers, np.int64),
            np.zeros(len(records.numbers), bool),
            records.fraction,
            has_lines=not is_array,
            error=records.error,
        )

    def iter_parsers(columns: Sequence[Column], _: Sequence[Column]) -> Iterator[Callable[[], Batch]]:
        known_keys = set(keys)
        for records in chain([first], blocks):
            if len(columns) == len(keys) and (new_keys := set().union(*records.objects) - known_keys):
                known_keys |= new_keys
                message = Message(
                    "Skipped fields that the first records of {name} lack: {fields}.",
                    name=source.name,
                    fields=", ".join(sorted(new_keys)),
                )
                progress.report_warning(message)
            yield partial(create_batch, records, [column.index for column in columns])

    sample = create_batch(
        _Records(first.objects[:sample_size], first.numbers[:sample_size], 0), range(len(keys))
    )
    types = [infer_column_type(values, is_text=False) for values in sample.cells.values()]
    return Table(
        source.name,
        "json",
        create_columns(keys, types, True),
        sample,
        iter_parsers,
        progress,
        row_count=len(first.objects) if first.fraction >= 1 and source.size is not None else None,
        estimated_row_count=round(len(first.objects) / max(first.fraction, 1e-9)),
    )
