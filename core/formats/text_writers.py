"""The writers for text formats. Each value has the fewest digits that parse to the same float32."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import format_values
from wordscope.core.errors import InputError
from wordscope.core.formats.base import (
    create_unsupported_words_error,
    get_metadata_path,
    iter_row_blocks,
    validate_words,
)
from wordscope.core.formats.metadata_columns import rename_reserved
from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.tables import escape_formula
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.parallel import map_lazily

_TSV_DELIMITER_PATTERN = re.compile("[\t\n\r]")
# wordscope can read a word that contains a space, but gensim and other tools cannot.
_WORD_DELIMITERS = " \t\n\r\0"


def _write_rows(
    file: IO[bytes],
    embedding: Embedding,
    progress: Progress,
    separator: str,
    get_prefix: Callable[[str], str],
    get_suffixes: Callable[[slice], Iterable[str]] = lambda rows: repeat(""),
) -> None:
    """Write a line for each word: `get_prefix(word)`, its values joined by `separator`, and its suffix."""
    import pyarrow.compute as pc  # Slow to import, and not needed for reading.

    def format_block(block: slice) -> bytes:
        vectors = embedding.vectors[block]
        values = pa.array(vectors.ravel()).cast(pa.string())
        offsets: Any = np.arange(0, vectors.size + 1, vectors.shape[1], dtype=np.int32)
        rows = pc.binary_join(pa.ListArray.from_arrays(offsets, values), separator).to_pylist()
        parts = zip(embedding.words[block], rows, get_suffixes(block), strict=False)
        return "".join([f"{get_prefix(word)}{row}{suffix}\n" for word, row, suffix in parts]).encode()

    file.writelines(map_lazily(format_block, iter_row_blocks(embedding, progress)))


def _reject_leading_bom(words: list[str], format_name: str) -> None:
    """Raise `InputError` if the first word starts with U+FEFF, which would be read as a byte-order mark."""
    if words[0].startswith("\ufeff"):
        raise create_unsupported_words_error(words[:1], format_name)


def _write_word2vec_text(embedding: Embedding, path: Path, progress: Progress) -> None:
    validate_words(embedding.words, _WORD_DELIMITERS, Message("word2vec text"))
    with open_atomic(path) as file:
        file.write(b"%d %d\n" % embedding.vectors.shape)
        _write_rows(file, embedding, progress, " ", lambda word: f"{word} ")


def _write_glove_text(embedding: Embedding, path: Path, progress: Progress) -> None:
    format_name = Message("GloVe text")
    validate_words(embedding.words, _WORD_DELIMITERS, format_name)
    _reject_leading_bom(embedding.words, format_name)
    if embedding.dimensions == 1:
        raise InputError("In GloVe text, one dimension looks like a list of counts. Save as .vec.")
    with open_atomic(path) as file:
        _write_rows(file, embedding, progress, " ", lambda word: f"{word} ")


def _quote_cell(text: str) -> str:
    return '"' + escape_formula(text).replace('"', '""') + '"'


def _write_csv(embedding: Embedding, path: Path, progress: Progress) -> None:
    validate_words(embedding.words, "\r\0", "CSV")
    if formula_count := sum(escape_formula(word) != word for word in embedding.words):
        progress.report_warning(
            Message(
                "Words that a spreadsheet would run as formulas: {word_count:,}. Each is prefixed with an "
                "apostrophe, which wordscope removes when it opens the file.",
                word_count=formula_count,
            )
        )
    # The reader would take a metadata column with any name of this form as a dimension.
    names = ["word", *(f"d{index + 1}" for index in range(embedding.dimensions))]
    numbered_names = [name for name in embedding.columns if re.fullmatch(r"d\d+", name)]
    metadata = rename_reserved(embedding.columns, names + numbered_names)

    def format_metadata(rows: slice) -> Iterable[str]:
        columns = [
            format_values(values[rows]) if isinstance(values, np.ndarray) else map(_quote_cell, values[rows])
            for values in metadata.values()
        ]
        return map(",".join, zip(repeat(""), *columns, strict=False))

    with open_atomic(path) as file:
        file.write(f"\ufeff{','.join([*names, *map(_quote_cell, metadata)])}\n".encode())
        _write_rows(file, embedding, progress, ",", lambda word: f"{_quote_cell(word)},", format_metadata)


def _write_projector_tsv(embedding: Embedding, path: Path, progress: Progress) -> None:
    format_name = "Embedding Projector TSV"
    validate_words(embedding.words, "\t\n\r\0", format_name)
    _reject_leading_bom(embedding.words, format_name)
    # The Projector skips a whitespace-only line, which would misalign every later word.
    if invalid_words := [word for word in embedding.words if word.isspace() or word.endswith(" ")]:
        raise create_unsupported_words_error(invalid_words, format_name)
    columns = {"word": embedding.words} | {
        name: format_values(cells) for name, cells in rename_reserved(embedding.columns, ["word"]).items()
    }
    if invalid_cells := [*filter(_TSV_DELIMITER_PATTERN.search, chain(columns, *columns.values()))]:
        raise create_unsupported_words_error(invalid_cells, format_name)
    header = ["\t".join(columns)] if len(columns) > 1 else []
    rows = map("\t".join, zip(*columns.values(), strict=True))
    with open_atomic(get_metadata_path(path)) as metadata_file, open_atomic(path) as file:
        metadata_file.write("\n".join([*header, *rows, ""]).encode())
        metadata_file.flush()
        _write_rows(file, embedding, progress, "\t", lambda word: "")


WRITERS = {
    ".vec": _write_word2vec_text,
    ".txt": _write_glove_text,
    ".csv": _write_csv,
    ".tsv": _write_projector_tsv,
}
