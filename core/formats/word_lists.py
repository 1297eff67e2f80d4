"""The word list that accompanies a matrix without words, such as the Embedding Projector's metadata."""

import json
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from wordscope.core.embedding.metadata import MetadataColumn
from wordscope.core.errors import InputError
from wordscope.core.formats.base import LoadOptions, get_metadata_path
from wordscope.core.formats.column_roles import (
    ITEM_HEADING_PATTERN,
    WORD_HEADING_PATTERN,
    WORD_ROLE,
    Choice,
    ColumnRoles,
    choose_word_column,
)
from wordscope.core.formats.metadata_columns import convert_metadata, extract_cells
from wordscope.core.io.streams import Source, list_archive_members, open_source
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.reader import read_table
from wordscope.core.io.tables.roles import TablePreview, resolve_column
from wordscope.core.io.tables.table import Table

_LIST_STEMS = ("metadata", "meta", "words", "vocab", "labels")
_LIST_SUFFIXES = (".tsv", ".txt", ".json", ".csv", ".parquet", ".feather", ".arrow", ".jsonl", "")
_MATRIX_STEM_PATTERN = re.compile("vectors|vecs|tensors?|embeddings?")
_WORD_WITH_COUNT_PATTERN = re.compile(r"(\S+)[ \t][0-9]+")
_QUOTED_WORD_PATTERN = re.compile(r'"(.+)"')
_HEADING_PATTERN = re.compile(f"{WORD_HEADING_PATTERN.pattern}|{ITEM_HEADING_PATTERN.pattern}", re.I)


def find_word_list(options: LoadOptions, *, is_strict: bool = False) -> Path | None:
    """Return a sibling of the matrix that is named after it or has a conventional name, if there is one.

    If `is_strict`, a sibling that differs only in its suffix does not count.
    """
    matrix_name = Path(options.member or options.path.name).name
    matrix_stem = re.sub(r"(\.\w+)(\.gz|\.bz2|\.xz)?$", "", matrix_name)
    stems = [f"{matrix_stem}{delimiter}{stem}" for stem in _LIST_STEMS for delimiter in "_.-"]
    if _MATRIX_STEM_PATTERN.search(matrix_stem):
        stems += [_MATRIX_STEM_PATTERN.sub(stem, matrix_stem) for stem in _LIST_STEMS]
    stems += _LIST_STEMS if is_strict else [*_LIST_STEMS, matrix_stem]
    members = [Path(member) for member in list_archive_members(options.path)] if options.member else []
    siblings = {path.name.lower(): path for path in members or options.path.parent.iterdir()}
    names = ("".join(parts).lower() for parts in product(stems, _LIST_SUFFIXES, ("", ".gz")))
    candidates = (siblings[name] for name in names if name in siblings and name != matrix_name.lower())
    return next((path for path in candidates if members or path.is_file()), None)


def list_word_list_files(options: LoadOptions) -> list[Path]:
    """Return the word list that `read_word_list` reads, unless there is none or it is in the same archive."""
    path = options.word_list_path or (None if options.member else find_word_list(options))
    return [path] if path else []


def _open_word_list(options: LoadOptions) -> AbstractContextManager[Source]:
    path = options.word_list_path or find_word_list(options)
    if path is None:
        raise InputError(
            "{name} holds numbers but no words. Put them beside it, one per line, in {metadata_name}, "
            "or specify the word list.",
            name=options.path.name,
            metadata_name=get_metadata_path(options.path).name,
        )
    is_in_archive = options.member is not None and options.word_list_path is None
    return open_source(options.path, path.as_posix()) if is_in_archive else open_source(path)


def _read_word_table(source: Source, options: LoadOptions) -> Table:
    """Return the list as a table. As in the Projector, text has a header if it has several columns."""

    def read_with(hints: TableHints) -> Table:
        source.rewind()
        return read_table(source, hints, options.encoding, options.progress)

    is_csv = source.suffix == ".csv"
    hints = TableHints(
        _HEADING_PATTERN, separators="\t;,", allows_single_column=is_csv, allows_short_rows=True
    )
    table = read_with(hints)
    # Labels may contain commas, so outside a .csv file only a header makes a comma the separator.
    if table.separator in (",", ";") and not is_csv and not table.find_columns(_HEADING_PATTERN):
        hints = replace(hints, separators="\t")
        table = read_with(hints)
    # The GloVe, word2vec and SentencePiece tools write each word with a number, and no header.
    has_numbers = len(table.columns) == 2 and any(column.is_numeric for column in table.columns)
    if len(table.columns) > 1 and not table.has_header and not has_numbers:
        return read_with(replace(hints, has_header=True))
    return table


def _assign_roles(table: Table, options: LoadOptions) -> ColumnRoles:
    if options.word_column is None:
        word = Choice([*table.columns]) if len(table.columns) == 1 else choose_word_column(table, [], False)
        return ColumnRoles(word, Choice([]))
    return ColumnRoles(Choice([resolve_column(table, options.word_column, WORD_ROLE.option)]), Choice([]))


def _is_json_vocabulary(source: Source) -> bool:
    """Return whether `source` is a list of words or a mapping from words to rows, as opposed to records."""
    return source.suffix == ".json" and not re.match(rb"\W*\[\s*\{", source.head[:100])


def preview_word_list(options: LoadOptions) -> TablePreview | None:
    """Return the first rows of the word list, or None if it is not a table."""
    with _open_word_list(options) as source:
        if _is_json_vocabulary(source):
            return None
        table = _read_word_table(source, options)
        return _assign_roles(table, options).create_preview(table)


def read_word_list(options: LoadOptions) -> tuple[list[str], dict[str, MetadataColumn]]:
    """Return the words and any metadata columns."""
    with _open_word_list(options) as source:
        if _is_json_vocabulary(source):
            return parse_json_words(source.name, source.open_text(options.encoding).read()), {}
        table = _read_word_table(source, options)
        roles = _assign_roles(table, options)
        roles.raise_if_ambiguous(table)
        columns = roles.list_metadata_columns(table) if table.has_header else []
        words = []
        cells = []
        for batch in table.iter_batches():
            words += batch.get_strings(roles.word.columns[0])
            cells.append(extract_cells(batch, columns))
    if table.format == "text" and len(table.columns) == 1:
        words = [word.rstrip(" \t") for word in words]
        for pattern in (_WORD_WITH_COUNT_PATTERN, _QUOTED_WORD_PATTERN):
            if len(words) > 1 and all(map(pattern.fullmatch, words)):
                words = [pattern.sub(r"\1", word) for word in words]
    return words, convert_metadata(table, columns, cells)


def parse_json_words(name: str, text: str) -> list[str]:
    """Return the words of the JSON `text`, in a form that `sort_words_by_id` takes, from the file `name`."""
    try:
        return sort_words_by_id(json.loads(text))
    except (ValueError, TypeError) as error:
        raise InputError(
            "{name} is not a JSON list of words or a mapping from words to rows.", name=name
        ) from error


def sort_words_by_id(vocabulary: Mapping[str, int] | list[Any]) -> list[str]:
    """Return the words of a mapping from word to id, or of a list of words or of [word, score] pairs."""
    if isinstance(vocabulary, Mapping):
        if sorted(vocabulary.values()) != list(range(len(vocabulary))):
            raise InputError("the ids are not consecutive from 0")
        return sorted(vocabulary, key=vocabulary.__getitem__)
    return [str(entry[0] if isinstance(entry, list) else entry) for entry in vocabulary]
