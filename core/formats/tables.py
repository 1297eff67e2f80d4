"""Vectors in a table: GloVe, word2vec and fastText text, CSV, TSV, Parquet, Arrow and JSON Lines."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import InputError, quote_text
from wordscope.core.formats import parquet, text_writers
from wordscope.core.formats.base import Format, LoadOptions
from wordscope.core.formats.builder import (
    EmbeddingBuilder,
    describe_invalid_vector,
    find_invalid_row,
    validate_word_count,
)
from wordscope.core.formats.column_roles import (
    VECTOR_ROLE,
    WORD_ROLE,
    Choice,
    ColumnRoles,
    choose_vector_columns,
    choose_word_column,
    is_transposed,
    validate_vector_columns,
)
from wordscope.core.formats.metadata_columns import convert_metadata, extract_cells
from wordscope.core.formats.text import create_content_error, create_vector_hints, parse_shape
from wordscope.core.formats.word_lists import find_word_list, list_word_list_files, read_word_list
from wordscope.core.io.streams import TRUNCATED_STREAM, Source, get_codec_name, open_source
from wordscope.core.io.tables import unescape_formula
from wordscope.core.io.tables.reader import read_table
from wordscope.core.io.tables.roles import TablePreview, count_values, resolve_column, resolve_columns
from wordscope.core.io.tables.table import Batch, Column, ColumnType, RowError, Table
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats
from wordscope.core.utils.parallel import split_range


@dataclass(frozen=True)
class _Block:
    words: list[str]  # Empty if they are in a word list.
    vectors: Floats
    metadata_cells: list[Any]
    fraction: float
    is_unterminated: bool


def _has_word_list(options: LoadOptions, suffix: str) -> bool:
    """Return whether a first column of integers is a dimension, because another file has the words."""
    return bool(options.word_list_path or (suffix == ".tsv" and find_word_list(options)))


@contextmanager
def _open_table(options: LoadOptions) -> Iterator[tuple[Source, Table]]:
    with open_source(options.path, options.member) as source:
        hints = create_vector_hints(_has_word_list(options, source.suffix))
        yield source, read_table(source, hints, options.encoding, options.progress)


def _is_native_csv(table: Table) -> bool:
    return table.separator == "," and [column.name for column in table.columns[:2]] == ["word", "d1"]


def _assign_roles(table: Table, options: LoadOptions, suffix: str) -> ColumnRoles:
    """Return the roles that `options` give, or else those that the table suggests."""
    has_word_list = _has_word_list(options, suffix)
    if table.has_header and not has_word_list and all(column.is_numeric for column in table.columns):
        has_word_list = find_word_list(options, is_strict=True) is not None
    has_text = any(column.type == ColumnType.TEXT for column in table.columns)
    word = None
    if options.word_column is not None and (has_text or not has_word_list):
        word = Choice([resolve_column(table, options.word_column, WORD_ROLE.option)])
    elif _is_native_csv(table) or (table.preamble and not has_word_list and not table.has_header):
        word = Choice(table.columns[:1])
    lists = [column.name for column in table.columns if column.type == ColumnType.NUMBER_LIST]
    selection = options.vector_columns or (options.member if options.member in lists else None)
    word_columns = word.columns if word else ()
    if selection:
        columns = resolve_columns(table, selection, VECTOR_ROLE.option)
        vector = Choice([column for column in columns if column not in word_columns] or columns)
        validate_vector_columns(table, vector.columns)
    elif parse_shape(table.preamble)[1] == len(table.columns) - 1 and word and not options.word_column:
        is_list = table.columns[-1].type == ColumnType.NUMBER_LIST
        vector = Choice(table.columns[-1:] if is_list else table.columns[1:])
    else:
        vector = choose_vector_columns(table, word_columns, has_word_list)
    return ColumnRoles(word or choose_word_column(table, vector.columns, has_word_list), vector)


def _has_vectors(table: Table, roles: ColumnRoles, options: LoadOptions) -> bool:
    """Return whether the vector columns are more than a count, a rating or the numbers in some other text."""
    columns = roles.vector.columns
    if not columns or not len(table.sample):
        return False
    if table.format == "json" and len(table.sample) == 1 and not roles.word.columns:
        return False
    if options.vector_columns or table.preamble or _is_native_csv(table) or not roles.word.columns:
        return True
    if columns[0].type == ColumnType.NUMBER_LIST:
        return True
    if len(columns) == 1:
        return columns[0].type == ColumnType.NUMBER and (len(table.columns) == 2 or table.format != "text")
    return 2 * sum(column.is_numeric for column in columns) > len(columns)


def _create_no_vectors_error(source: Source, table: Table, options: LoadOptions) -> InputError:
    row_count, _ = parse_shape(table.preamble)
    if row_count is not None and not len(table.sample):
        return InputError(
            "{name} has a header that says {row_count:,} words, and 0 rows.",
            name=table.name,
            row_count=row_count,
        )
    if table.is_binary:
        return InputError(
            "{name} needs rows with a word and numbers; its columns are {columns}.",
            name=table.name,
            columns=", ".join(column.label for column in table.columns),
        )
    return create_content_error(table.name, source.head.decode(get_codec_name(options.encoding), "ignore"))


def _read_transposed(table: Table, options: LoadOptions) -> Embedding:
    columns = [column for column in table.columns if column.type == ColumnType.NUMBER][: options.limit]
    vectors = np.concatenate(
        list(table.map_batches(lambda batch: batch.get_matrix(columns), columns, columns))
    ).T
    builder = EmbeddingBuilder(options, vectors.shape[1])
    builder.add_block([column.name for column in columns], vectors, 1)
    options.progress.report_warning(
        Message("{name} has a column for each word, so each of its rows is a dimension.", name=table.name)
    )
    return builder.build_embedding(numbers_repeats=True)


def _count_dimensions(table: Table, columns: Sequence[Column]) -> int:
    """Return the length of a vector in `columns`, or raise `InputError` if the preamble declares another."""
    is_list = columns[0].type == ColumnType.NUMBER_LIST
    dimensions = count_values(table, columns[0]) if is_list else len(columns)
    _, declared_dimensions = parse_shape(table.preamble)
    if declared_dimensions not in (None, dimensions):
        raise InputError(
            "The header of {name} says {declared_dimensions} dimensions, but its rows have {dimensions}.",
            name=table.name,
            declared_dimensions=declared_dimensions,
            dimensions=dimensions,
        )
    return dimensions


def _read_rows(source: Source, table: Table, roles: ColumnRoles, options: LoadOptions) -> Embedding:
    word_columns, vector_columns = roles.word.columns, roles.vector.columns
    metadata_columns = roles.list_metadata_columns(table)
    dimensions = _count_dimensions(table, vector_columns)
    word_list, metadata = ([], {}) if word_columns else read_word_list(options)
    is_escaped = _is_native_csv(table)
    declared_row_count = table.row_count if table.is_binary else parse_shape(table.preamble)[0]
    builder = EmbeddingBuilder(options, dimensions, declared_row_count)
    if table.preamble:
        builder.validate_file_size(source.size, 2 * len(table.columns))

    def convert_batch(batch: Batch) -> _Block:
        vectors = batch.get_matrix(vector_columns, dimensions)
        words = batch.get_strings(word_columns[0]) if word_columns else []
        if (row := find_invalid_row(vectors)) is not None:
            error = batch.create_error(row, describe_invalid_vector(words[row] if words else None))
            error.is_unterminated = False
            raise error
        words = list(map(unescape_formula, words)) if is_escaped else words
        return _Block(
            words, vectors, extract_cells(batch, metadata_columns), batch.fraction, batch.is_unterminated
        )

    scalar_columns = [c for c in vector_columns if c.type != ColumnType.NUMBER_LIST and c not in word_columns]
    metadata_cells = []
    row_count = 0
    truncation = None
    try:
        for block in table.map_batches(
            convert_batch, [*word_columns, *metadata_columns, *vector_columns], scalar_columns
        ):
            stop = row_count + len(block.vectors)
            if block.is_unterminated and stop < (declared_row_count or 0):
                stop -= 1  # The last row of a truncated file may have lost digits.
            words = block.words[: stop - row_count] if word_columns else word_list[row_count:stop]
            builder.add_block(words, block.vectors[: len(words)], block.fraction)
            metadata_cells.append(block.metadata_cells)
            row_count = stop
            # Count every row of a matrix without words: a word list of another length would be misaligned.
            if builder.is_full and word_columns:
                break
    except EOFError:
        truncation = TRUNCATED_STREAM
    except RowError as error:
        if not error.is_unterminated or not row_count:
            raise
        truncation = Message(
            "on line {line:,}, the last, {problem}",
            line=error.location.parameters["line"],
            problem=error.problem,
        )
    if not word_columns and not truncation:
        validate_word_count(table.name, row_count, len(word_list))
    if word_columns and not builder.is_full:
        builder.remove_total_row()
    metadata |= convert_metadata(table, metadata_columns, metadata_cells, is_escaped)
    # In GloVe and word2vec text a repeated word is a flaw, whereas the labels of a table's items may repeat.
    is_vocabulary = table.separator == " " and not table.has_header and bool(word_columns)
    embedding = builder.build_embedding(truncation, metadata, numbers_repeats=not is_vocabulary)
    if is_vocabulary:
        _report_words_with_spaces(embedding.words, options.progress)
    return embedding


def _read_table(options: LoadOptions) -> Embedding:
    with _open_table(options) as (source, table):
        has_choices = options.word_column or options.vector_columns or options.word_list_path
        if not has_choices and is_transposed(table) and not find_word_list(options, is_strict=True):
            return _read_transposed(table, options)
        roles = _assign_roles(table, options, source.suffix)
        if not _has_vectors(table, roles, options):
            if not len(table.sample):
                next(table.iter_batches(), None)  # Raises the error of the first row, if there is one.
            raise _create_no_vectors_error(source, table, options)
        roles.raise_if_ambiguous(table)
        return _read_rows(source, table, roles, options)


def _preview_table(options: LoadOptions) -> TablePreview | None:
    with _open_table(replace(options, progress=options.progress.create_silent_child())) as (source, table):
        if is_transposed(table) and not options.vector_columns:
            return None
        roles = _assign_roles(table, options, source.suffix)
        preview = roles.create_preview(table)
    if row_count := parse_shape(table.preamble)[0]:
        preview = replace(preview, row_count=row_count, is_row_count_exact=True)
    return replace(
        preview, assignment={**preview.assignment, VECTOR_ROLE: preview.assignment.get(VECTOR_ROLE, ())}
    )


def _report_words_with_spaces(words: list[str], progress: Progress) -> None:
    """Warn about words that contain a space, which could instead be rows with an extra cell."""
    blocks = (words[block] for block in split_range(len(words), 50_000))
    if phrases := [word for block in blocks if " " in "".join(block) for word in block if " " in word]:
        progress.report_warning(
            Message(
                "Words with spaces: {count:,}, such as {word}.",
                count=len(phrases),
                word=quote_text(phrases[0]),
            )
        )


def _list_sidecars(options: LoadOptions) -> list[Path]:
    with _open_table(replace(options, progress=Progress())) as (source, table):
        roles = _assign_roles(table, options, source.suffix)
    return [] if roles.word.columns else list_word_list_files(options)


FORMAT = Format(
    Message("table"),
    lambda path, head, suffix: True,
    _read_table,
    {**text_writers.WRITERS, ".parquet": parquet.write_parquet},
    list_sidecars=_list_sidecars,
    preview=_preview_table,
)
