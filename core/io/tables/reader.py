"""The one reader of tables: CSV, TSV, spaced text, Parquet, Arrow and JSON, told apart by their contents."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from wordscope.core.io.streams import (
    BINARY_TABLE_MAGICS,
    PARQUET_MAGIC,
    PathLike,
    Source,
    get_codec_name,
    open_source,
)
from wordscope.core.io.tables.binary import read_arrow_table, read_parquet_table
from wordscope.core.io.tables.delimited import read_text_table
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.records import read_json_table
from wordscope.core.io.tables.table import Table
from wordscope.core.progress import Progress

_JSON_START_PATTERN = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')
_JSON_PAIR_PATTERN = re.compile(r'(?P<array>\[\s*)?\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\{')  # spaCy's [text, {...}]
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def read_table(
    source: Source, hints: TableHints | None = None, encoding: str = "utf-8", progress: Progress | None = None
) -> Table:
    """Return the table in `source`, having read only its first rows; raise `InputError` if it is empty."""
    hints = hints or TableHints()
    progress = progress or Progress()
    if source.head.startswith(PARQUET_MAGIC):
        return read_parquet_table(source, hints.sample_size, progress)
    if source.head.startswith(BINARY_TABLE_MAGICS):
        return read_arrow_table(source, hints.sample_size, progress)
    text = source.head.decode(get_codec_name(encoding), "ignore").lstrip("\ufeff \t\r\n")
    if pair := _JSON_PAIR_PATTERN.match(text):
        return read_json_table(source, bool(pair["array"]), hints, encoding, progress)
    head = text[:4096]
    # JSON below a comment or title must fail as JSON, because its commas also parse as CSV.
    has_json_line = any(map(_JSON_START_PATTERN.match, head.splitlines()))
    is_json_file = source.suffix in _JSON_SUFFIXES and (has_json_line or head.startswith(("{", "[")))
    if is_json_file or _JSON_START_PATTERN.match(head):
        return read_json_table(source, head.startswith("["), hints, encoding, progress)
    return read_text_table(source, hints, encoding, progress)


@contextmanager
def open_table(
    path: PathLike,
    hints: TableHints | None = None,
    *,
    member: str | None = None,
    encoding: str = "utf-8",
    progress: Progress | None = None,
) -> Iterator[Table]:
    """Open the table in the file `path`, which may be compressed, or in `member` of that zip archive."""
    with open_source(path, member) as source:
        yield read_table(source, hints, encoding, progress)
