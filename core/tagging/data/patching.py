"""Replacement of single values in the bytes of a text, JSON, Parquet or Arrow file."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.streams import ARROW_FILE_MAGIC, PARQUET_MAGIC, get_codec_name

type Replacement = tuple[int, int, str]  # The start, the stop and the new text.
type JsonPath = Sequence[str | int]

_JSON_PUNCTUATION = re.compile(r"[\s,:\ufeff]*")
_LINE_PATTERN = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_BLANK_SEPARATED_CELL = re.compile(r'"(?:[^"]|"")+"(?!\S)|[^ \t\r\n]+')
_JSON_DECODER = json.JSONDecoder()


class UnpatchableError(InputError):
    """The file's format cannot express an edit."""

    def __init__(self, name: str) -> None:
        super().__init__(
            "These edits cannot be written in the format of {name}. Save them as a new .conll file.",
            name=name,
        )


class EncodedText:
    """The text of a file, including its byte-order mark and line ends."""

    def __init__(self, name: str, data: bytes, encoding: str) -> None:
        self.name = name
        self._codec = get_codec_name(encoding).removesuffix("-sig")
        if self._codec in ("utf-16", "utf-32"):
            is_big_endian = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
            self._codec += "-be" if is_big_endian else "-le"
        self.text = data.decode(self._codec)
        if self.text.encode(self._codec) != data:
            raise UnpatchableError(name)

    def apply_replacements(self, replacements: Iterable[Replacement]) -> bytes:
        """Return the file's bytes after `replacements`, which must not overlap."""
        parts = []
        position = 0
        for start, stop, new_text in sorted(replacements):
            parts += [self.text[position:start], new_text]
            position = stop
        try:
            return "".join([*parts, self.text[position:]]).encode(self._codec)
        except UnicodeEncodeError as error:
            raise InputError(
                "The encoding of {name} cannot represent {text}.",
                name=self.name,
                text=quote_text(error.object[error.start : error.end]),
            ) from error


def _iter_cell_candidates(line: str, separator: str, index: int, column_count: int) -> Iterator[range]:
    """Yield the position of cell `index` under each way in which the table reader may have split `line`."""
    if separator != " ":
        escaped = re.escape(separator)
        for cell in (rf' *"(?:[^"]|"")*" *(?={escaped}|$)|[^{escaped}]*', f"[^{escaped}]*"):
            if match := re.match(f"(?:(?>{cell}){escaped}){{{index}}}({cell})", line):
                yield range(*match.span(1))
    for pattern in (r"[^ \t]+", _BLANK_SEPARATED_CELL):
        cells = [range(*match.span()) for match in re.finditer(pattern, line)]
        if len(cells) >= column_count - index:
            yield cells[index - column_count]


def patch_cells(
    file: EncodedText, separator: str, index: int, column_count: int, cells: Mapping[int, tuple[str, str]]
) -> bytes:
    """Change column `index`; `cells` maps a 1-based line number to the cell's old and new text."""
    replacements = []
    for line_number, line in enumerate(_LINE_PATTERN.finditer(file.text), 1):
        if line_number not in cells:
            continue
        old_text, new_text = cells[line_number]
        content = line[0].rstrip("\r\n")
        for span in _iter_cell_candidates(content, separator, index, column_count):
            cell = content[span.start : span.stop]
            if cell.strip(' "\ufeff') == old_text:
                start = line.start() + span.start + (cell.index(old_text) if old_text else len(cell) // 2)
                replacements.append((start, start + len(old_text), new_text))
                break
        else:
            raise UnpatchableError(file.name)
    return file.apply_replacements(replacements)


def _skip_punctuation(text: str, position: int) -> int:
    match = _JSON_PUNCTUATION.match(text, position)
    return match.end() if match else position


def list_json_values(text: str, position: int) -> list[range]:
    """Return the positions of the keys and values from `position` to the end of their container."""
    spans = []
    while (position := _skip_punctuation(text, position)) < len(text) and text[position] not in "]}":
        _, stop = _JSON_DECODER.raw_decode(text, position)
        spans.append(range(position, stop))
        position = stop
    return spans


def list_json_records(text: str) -> list[range]:
    """Return the position of each object of JSON Lines or of a JSON array, also within `[text, object]`."""
    start = _skip_punctuation(text, 0)
    is_array = text[start] == "[" and text[_skip_punctuation(text, start + 1)] != '"'
    records = list_json_values(text, start + 1 if is_array else start)
    return [
        list_json_values(text, span.start + 1)[1] if text[span.start] == "[" else span for span in records
    ]


def find_json_value(text: str, span: range, path: JsonPath) -> range | None:
    """Return the position of the value at `path` within the JSON value at `span`."""
    for step in path:
        if text[span.start] not in "[{":
            return None
        children = list_json_values(text, span.start + 1)
        if isinstance(step, str):
            keys = [json.loads(text[key.start : key.stop]) for key in children[::2]]
            if step not in keys:
                return None
            step = 2 * keys.index(step) + 1
        span = children[step]
    return span


def patch_json(file: EncodedText, values: Mapping[int, Sequence[tuple[JsonPath, str]]]) -> bytes:
    """Set values by record index and path. A value that was a JSON number stays one."""
    records = list_json_records(file.text)
    is_ascii = file.text.isascii()
    replacements = []
    for record_index, changes in values.items():
        for path, value in changes:
            if (span := find_json_value(file.text, records[record_index], path)) is None:
                raise UnpatchableError(file.name)
            is_number = file.text[span.start].isdecimal()
            new_text = value if is_number else json.dumps(value, ensure_ascii=is_ascii)
            replacements.append((span.start, span.stop, new_text))
    return file.apply_replacements(replacements)


def _decode_table(data: bytes) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    stream = pa.BufferReader(data)
    if data.startswith(PARQUET_MAGIC):
        return pq.read_table(stream)
    if data.startswith(ARROW_FILE_MAGIC):
        return pa.ipc.open_file(stream).read_all()
    shards = []
    while stream.tell() < len(data):
        shards.append(pa.ipc.open_stream(stream).read_all())
    return pa.concat_tables(shards)


def _encode_table(table: Any, original: bytes) -> bytes:
    """Return `table` in the format of the `original` file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    buffer = io.BytesIO()
    if original.startswith(PARQUET_MAGIC):
        pq.write_table(table, buffer)
    else:
        create_writer = pa.ipc.new_file if original.startswith(ARROW_FILE_MAGIC) else pa.ipc.new_stream
        with create_writer(buffer, table.schema) as writer:
            writer.write_table(table)
    return buffer.getvalue()


def patch_binary_table(
    file_name: str, data: bytes, values: Mapping[int, Sequence[tuple[JsonPath, str]]]
) -> bytes:
    """Rewrite the column that the paths of `values` name, keeping the schema and the other columns."""
    import pyarrow as pa

    table = _decode_table(data)
    name = next(path[0] for changes in values.values() for path, _ in changes)
    cells: list[Any] = table[name].to_pylist()
    for row, changes in values.items():
        for path, value in changes:
            if len(path) > 1 and not isinstance(cells[row], list):
                raise UnpatchableError(file_name)
            container, index = (cells, row) if len(path) == 1 else (cells[row], int(path[1]))
            container[index] = int(value) if isinstance(container[index], int) else value
    field = table.schema.field(name)
    patched = table.set_column(table.schema.get_field_index(name), field, pa.array(cells, field.type))
    return _encode_table(patched, data)
