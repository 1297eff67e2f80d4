"""Streaming of corpus text from files, directories, archives and table columns, in blocks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordscope.core.errors import InputError, quote_text
from wordscope.core.io.dataset_directories import is_dataset_directory
from wordscope.core.io.streams import (
    BINARY_TABLE_MAGICS,
    HEAD_BYTES,
    TRUNCATED_STREAM,
    PathLike,
    Source,
    list_archive_members,
    open_source,
)
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.reader import read_table
from wordscope.core.io.tables.roles import Role, RolesError, TablePreview, create_preview, resolve_column
from wordscope.core.io.tables.table import Column, ColumnType, Table
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_BLOCK_BYTES = 12 << 20
_BLOCK_DELIMITERS = (b"\n", b" ", b"\t", "。".encode(), "，".encode())
_DEFAULT_COLUMNS = ("text", "content", "body", "sentence")
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
_TEXT_ROLE = Role("column", Message("Text"))


def _is_listed_directory(path: Path) -> bool:
    """Return whether `path` is a directory of separate files, as opposed to a file or a saved dataset."""
    return path.is_dir() and not is_dataset_directory(path)


def _expand_paths(paths: Sequence[PathLike]) -> Iterator[tuple[Path, bool]]:
    """Yield each file, and whether it comes from a directory listing, which omits hidden files."""
    for path in map(Path, paths):
        if not _is_listed_directory(path):
            yield path, False
            continue
        files = []
        for directory, directory_names, file_names in path.walk():
            datasets = [name for name in directory_names if is_dataset_directory(directory / name)]
            directory_names[:] = [name for name in directory_names if name[0] != "." and name not in datasets]
            names = [*datasets, *(name for name in file_names if (directory / name).is_file())]
            files += [directory / name for name in names if name[0] != "."]
        yield from ((file, True) for file in sorted(files))


def iter_corpus_blocks(
    paths: Sequence[PathLike],
    encoding: str,
    column: str | None,
    progress: Progress,
    member: str | None = None,
) -> Iterator[bytes | None]:
    """Yield the text of `paths` as UTF-8 blocks that end between words, with None after each file.

    Of a zip archive, only `member` is read if it is given.
    """
    files = list(_expand_paths(paths))
    sizes = [path.stat().st_size if path.exists() else 0 for path, _ in files]
    total_bytes = max(sum(sizes), 1)
    completed_bytes = 0.0
    for (path, is_from_directory), size in zip(files, sizes, strict=True):
        members: Sequence[str | None] = list_archive_members(path) or [None]
        if member and members != [None]:
            members = [member]
        member_bytes = size / len(members)
        for member_name in members:
            with open_source(path, member_name) as source:
                binary_format = (
                    None if source.head.startswith(BINARY_TABLE_MAGICS) else source.detect_binary_format()
                )
                if binary_format and (is_from_directory or len(members) > 1):
                    progress.report_warning(
                        Message(
                            "Skipped {name}, which seems to be {format}.",
                            name=source.name,
                            format=binary_format,
                        )
                    )
                    continue
                for block in _iter_source_blocks(source, encoding, column, progress):
                    fraction = (completed_bytes + source.get_fraction_read() * member_bytes) / total_bytes
                    progress.report_step(Message("Reading text"), fraction)
                    yield block
            completed_bytes += member_bytes
            yield None


def _is_table(source: Source) -> bool:
    return source.suffix in _TABLE_SUFFIXES or source.head.startswith(BINARY_TABLE_MAGICS)


def _iter_source_blocks(
    source: Source, encoding: str, column: str | None, progress: Progress
) -> Iterator[bytes]:
    if _is_table(source):
        texts = _iter_column_texts(source, encoding, column, progress)
        yield from encode_blocks(_iter_paragraphs(source.name, texts, progress))
    else:
        # Decompression is slow and cancellation is checked between blocks, so those blocks are smaller.
        size = _BLOCK_BYTES if source.size else _BLOCK_BYTES // 4
        for block in source.iter_blocks(encoding, size, _BLOCK_DELIMITERS):
            if block.is_truncated:
                raise EOFError(TRUNCATED_STREAM)
            try:
                wrap_string_array(block.data).validate(full=True)
            except pa.ArrowInvalid:
                block.data.decode()  # Raise the UnicodeDecodeError that `open_source` converts.
            yield block.data


def _iter_paragraphs(name: str, texts: Iterable[str], progress: Progress) -> Iterator[str]:
    empty_count = 0
    for text in texts:
        if not text:
            empty_count += 1
        yield f"{text}\n\n"
    if empty_count:
        progress.report_warning(
            Message("Rows of {name} with no text: {count:,}.", name=name, count=empty_count)
        )


def wrap_string_array(data: bytes) -> Any:
    """Return an Arrow array of one string that shares the memory of `data`."""
    offsets = pa.py_buffer(np.array([0, len(data)], np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)])


def encode_blocks(texts: Iterable[str]) -> Iterator[bytes]:
    """Yield the concatenation of `texts` as UTF-8 blocks that end between two texts."""
    buffer = bytearray()
    for text in texts:
        buffer += text.encode(errors="replace")
        if len(buffer) > _BLOCK_BYTES // 4:
            yield bytes(buffer)
            buffer.clear()
    yield bytes(buffer)


def _create_hints(column: str | None) -> TableHints:
    names = [column.strip()] if column and not column.strip("# ").isdecimal() else _DEFAULT_COLUMNS
    return TableHints(
        heading_pattern=re.compile("|".join(map(re.escape, names)), re.I),
        separators="\t,;|",
        allows_single_column=True,
        allows_short_rows=True,
        has_prose=True,
    )


def _find_text_column(table: Table, column: str | None) -> Column:
    if column:
        return resolve_column(table, column, _TEXT_ROLE.option)
    texts = [c for c in table.columns if c.type in (ColumnType.TEXT, ColumnType.TEXT_LIST)]
    for name in _DEFAULT_COLUMNS:
        if named := [c for c in table.columns if c.name.lower() == name]:
            return named[0]
    if len(table.columns) == 1:
        return table.columns[0]
    if len(texts) == 1:
        return texts[0]
    if not texts:
        raise InputError("No column of {name} holds text.", name=table.name)
    longest = max(texts, key=lambda candidate: sum(map(len, table.sample.get_strings(candidate))))
    question = Message("Which column of {name} holds the text?", name=table.name)
    preview = create_preview(table, {_TEXT_ROLE: [longest]})
    raise RolesError(question, _TEXT_ROLE.option, [candidate.label for candidate in texts], preview)


def preview_corpus(
    path: PathLike, *, encoding: str = "utf-8", column: str | None = None
) -> TablePreview | None:
    """Return the first rows of `path` with its column of text, or None unless it is a single table."""
    if _is_listed_directory(Path(path)) or len(list_archive_members(path)) > 1:
        return None
    with open_source(path) as source:
        if not _is_table(source):
            return None
        table = read_table(source, _create_hints(column), encoding)
        return create_preview(table, {_TEXT_ROLE: [_find_text_column(table, column)]})


def _iter_column_texts(
    source: Source, encoding: str, column: str | None, progress: Progress
) -> Iterator[str]:
    """Yield the text of each row; a list of tokens is joined by spaces."""
    if len(source.head) < HEAD_BYTES and not source.head.strip():
        return
    # The caller reports the progress through all files, and checks for cancellation.
    table = read_table(source, _create_hints(column), encoding, Progress(on_note=progress.report_warning))
    text_column = _find_text_column(table, column)
    for batch in table.iter_batches([text_column]):
        for row, value in enumerate(batch.get_values(text_column)):
            if isinstance(value, list) and all(isinstance(token, str) for token in value):
                yield " ".join(value)
            elif isinstance(value, str | None):
                yield value or ""
            else:
                problem = Message("{field} is not text", field=quote_text(text_column.label))
                raise batch.create_error(row, problem)
