"""NumPy's .npy and .npz formats, with the words in the archive or in a separate word list."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import ChoiceError, InputError, quote_text
from wordscope.core.formats.base import Format, LoadOptions, compute_block_size, validate_words
from wordscope.core.formats.builder import LIMIT_ADVICE, EmbeddingBuilder, validate_word_count
from wordscope.core.formats.word_lists import (
    list_word_list_files,
    parse_json_words,
    preview_word_list,
    read_word_list,
)
from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.container import encode_json_array
from wordscope.core.io.streams import Source, get_codec_name, list_archive_members, open_source
from wordscope.core.io.tables.roles import TablePreview
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Array
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import split_range

_JSON_WORDS_KEY = "words_json"
_MAX_PADDING_BYTES = 1 << 24


@dataclass(frozen=True)
class _Header:
    shape: tuple[int, ...]
    is_column_major: bool
    dtype: np.dtype[Any]


def _read_header(source: Source) -> _Header:
    """Read the .npy header, leaving `source.stream` at the first value."""
    try:
        is_version_1 = npy.read_magic(source.stream) == (1, 0)
        read_fields = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
        return _Header(*read_fields(source.stream))
    except (ValueError, SyntaxError, TokenError) as error:
        raise InputError("{name} is damaged, or is not a NumPy array.", name=source.name) from error


def _inspect_archive(options: LoadOptions) -> tuple[str, list[str] | None]:
    """Return the .npz member that holds the vectors, and the words if the archive has them."""
    name = options.path.name
    headers = {}
    for member in list_archive_members(options.path):
        with open_source(options.path, member) as source:
            headers[member.removesuffix(".npy")] = _read_header(source)
    matrix_keys = [key for key, header in headers.items() if len(header.shape) == 2]
    if len(matrix_keys) > 1 and options.member not in matrix_keys:
        raise ChoiceError(Message("{name} holds several matrices.", name=name), "member", matrix_keys)
    string_keys = [
        key for key, header in headers.items() if len(header.shape) == 1 and header.dtype.kind in "US"
    ]
    has_json_words = _JSON_WORDS_KEY in headers
    if not (matrix_keys and (string_keys or has_json_words or options.word_list_path)):
        for header in headers.values():
            _reject_object_array(name, header)
    if not matrix_keys:
        raise InputError("{name} holds no matrix of vectors.", name=name)
    member = f"{options.member if options.member in matrix_keys else matrix_keys[0]}.npy"
    if options.word_list_path or not (string_keys or has_json_words):
        return member, None
    if has_json_words:
        with open_source(options.path, f"{_JSON_WORDS_KEY}.npy") as source:
            _read_header(source)
            return member, parse_json_words(name, source.stream.read().decode())
    with open_source(options.path, f"{'words' if 'words' in string_keys else string_keys[0]}.npy") as source:
        dtype = _read_header(source).dtype
        words = np.frombuffer(source.stream.read(), dtype)
    words = np.strings.decode(words, get_codec_name(options.encoding)) if dtype.kind == "S" else words
    return member, [word for block in split_range(len(words), 50_000) for word in words[block].tolist()]


def _reject_object_array(name: str, header: _Header) -> None:
    if header.dtype.hasobject:
        raise InputError(
            "{name} holds pickled objects, which are never loaded. Export them in Python:\n{code}",
            name=name,
            code='numpy.savez("out.npz", words=numpy.array(words, dtype=str), vectors=vectors)',
        )


def _read_blocks(source: Source, header: _Header, options: LoadOptions) -> Iterator[tuple[slice, Array]]:
    """Yield each range of rows with its vectors, of which a truncated file has fewer."""
    row_count, dimensions = header.shape
    blocks = split_range(min(row_count, options.limit or row_count), compute_block_size(dimensions))

    def read_records(count: int, length: int) -> Array:
        options.progress.raise_if_cancelled()
        data, _ = source.read_bytes(count * length * header.dtype.itemsize)
        complete_count = len(data) // (length * header.dtype.itemsize)
        return np.frombuffer(data, header.dtype, complete_count * length).reshape(complete_count, length)

    if not header.is_column_major:
        yield from ((block, read_records(block.stop - block.start, dimensions)) for block in blocks)
    elif blocks:  # No row is complete until the last column has been read.
        stop = blocks[-1].stop
        require_memory(8.0 * stop * dimensions, source.name, LIMIT_ADVICE)
        columns = np.empty((dimensions, stop), np.float32)
        for column in columns:
            if not len(records := read_records(1, row_count)):
                raise EOFError(Message("the matrix ends early"))
            column[:] = records[0, :stop]
        yield from ((block, columns[:, block].T) for block in blocks)


def _read_numpy(options: LoadOptions) -> Embedding:
    member = options.member
    words = None
    if options.path.suffix.lower() == ".npz":
        member, words = _inspect_archive(options)
        options = replace(options, member=None)
    with open_source(options.path, member) as source:
        header = _read_header(source)
        _reject_object_array(source.name, header)
        if len(header.shape) != 2 or header.dtype.kind not in "fiu":
            raise InputError(
                "{name} holds {dtype} values of shape {shape}, not a matrix of vectors.",
                name=source.name,
                dtype=header.dtype,
                shape=header.shape,
            )
        words, columns = read_word_list(options) if words is None else (words, {})
        row_count, dimensions = header.shape
        validate_word_count(options.path.name, row_count, len(words))
        builder = EmbeddingBuilder(options, dimensions, row_count)
        for block, vectors in _read_blocks(source, header, options):
            builder.add_block(words[block][: len(vectors)], vectors, block.stop / row_count)
    return builder.build_embedding(columns=columns, numbers_repeats=True)


def _get_word_list_options(options: LoadOptions) -> LoadOptions | None:
    """Return the options that locate the word list, or None if the archive holds the words."""
    if options.path.suffix.lower() != ".npz":
        return options
    return replace(options, member=None) if _inspect_archive(options)[1] is None else None


def _list_sidecars(options: LoadOptions) -> list[Path]:
    list_options = _get_word_list_options(options)
    return list_word_list_files(list_options) if list_options else []


def _preview_words(options: LoadOptions) -> TablePreview | None:
    list_options = _get_word_list_options(options)
    return preview_word_list(list_options) if list_options else None


def _write_npz(embedding: Embedding, path: Path, progress: Progress) -> None:
    words = embedding.words
    validate_words(words, "\0", "NumPy")
    # NumPy pads every string to the longest, at 4 bytes per character.
    longest_word = max(words, key=len)
    arrays: dict[str, Any] = {"vectors": embedding.vectors}
    if 4 * len(words) * len(longest_word) > _MAX_PADDING_BYTES + 2 * embedding.vectors.nbytes:
        arrays[_JSON_WORDS_KEY] = encode_json_array(words)
        progress.report_warning(
            Message(
                "NumPy would pad every word to the {length:,} characters of {word}, so the words are stored "
                "as UTF-8 JSON in the array words_json.",
                length=len(longest_word),
                word=quote_text(longest_word),
            )
        )
    else:
        arrays["words"] = np.array(words)
    with open_atomic(path) as file:
        np.savez(file, **arrays)
        progress.raise_if_cancelled()


FORMAT = Format(
    "NumPy",
    lambda path, head, suffix: head.startswith(b"\x93NUMPY") or suffix == ".npz",
    _read_numpy,
    {".npz": _write_npz},
    list_sidecars=_list_sidecars,
    preview=_preview_words,
)
