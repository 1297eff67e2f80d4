"""The word2vec binary format: a header line, then records of a word, a space and float32 values."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.errors import EncodingError, InputError
from wordscope.core.formats.base import Format, LoadOptions, iter_row_blocks, validate_words
from wordscope.core.formats.builder import EmbeddingBuilder
from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.streams import TRUNCATED_STREAM, get_codec_name, open_source
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Array, Floats

_HEADER_PATTERN = re.compile(rb"(\d{1,18}) (\d{1,9}) ?\r?\n")
_CONTROL_BYTE_PATTERN = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_TEXT_ROW_PATTERN = re.compile(rb"\s*[^\n]+[ \t][-+.\deE]+[ \t\r]*(?:\n|$)")
_WORD_REST_PATTERN = re.compile(rb"[^\x00-\x20]{1,100} ")
# By the high byte of a float32: whether its magnitude is about 0, or between 2e-12 and 1e5.
_IS_PLAUSIBLE = np.tile(np.isin(np.arange(128), [0, *range(0x2C, 0x48)]), 2)
_SCREENED_DIMENSIONS = 16
_MIN_NEWLINE_COUNT = 4  # Fewer could be bytes of misaligned vectors.
_BLOCK_BYTES = 1 << 20
_MAX_WORD_BYTES = 10_000


def _is_word2vec_binary(path: Path, head: bytes, suffix: str) -> bool:
    header = _HEADER_PATTERN.match(head)
    if header is None:
        return False
    first_row = head[header.end() :].split(b"\n", 1)[0]
    if _TEXT_ROW_PATTERN.match(head, header.end()) and len(first_row.split()) > int(header[2]):
        return False
    return suffix == ".bin" or len(_CONTROL_BYTE_PATTERN.findall(head)) > len(head) / 50


def _are_plausible(vectors: Floats) -> Array:
    """Return whether each vector has ordinary magnitudes, which text and misaligned floats rarely have."""
    return np.asarray(_IS_PLAUSIBLE[vectors.view(np.uint8)[..., 3::4]].all(axis=-1))


def _find_word_end(data: bytes, first_space: int, dimensions: int) -> int:
    """Return the offset of the space that precedes the vector, since gensim writes spaces inside words."""
    end = first_space
    while end + 1 + 4 * dimensions <= len(data):
        rest = _WORD_REST_PATTERN.match(data, end + 1)
        if rest is None and end == first_space:
            break
        if _are_plausible(np.frombuffer(data, "<f4", dimensions, end + 1)):
            break
        if rest is None:
            return first_space
        end = rest.end() - 1
    return end


def _split_phrase_records(data: bytes, dimensions: int, max_count: int) -> tuple[list[bytes], Floats, bytes]:
    """Like `_split_records`, but record by record, so that a word may have spaces."""
    words: list[bytes] = []
    vectors = bytearray()
    start = 0
    while len(words) < max_count and (first_space := data.find(b" ", start)) >= 0:
        end = _find_word_end(data, first_space, dimensions)
        if (stop := end + 1 + 4 * dimensions) > len(data):
            break
        words.append(data[start:end].removeprefix(b"\n"))
        vectors += data[end + 1 : stop]
        start = stop
    return words, np.frombuffer(vectors, "<f4").reshape(-1, dimensions), data[start:]


def _split_records(
    data: bytes, dimensions: int, max_count: int, is_at_end: bool
) -> tuple[list[bytes], Floats, bytes]:
    """Return the words and the vectors of up to `max_count` records, and the rest of `data`.

    With `is_at_end`, `data` is what the file's last block left over, and no more can follow.
    """
    vector_bytes = 4 * dimensions
    # The second alternative consumes an incomplete record, so no match starts inside a record.
    joined_words = b" ".join(re.findall(rb"(?s)([^ ]*+)(?: .{%d}|.*)" % vector_bytes, data))
    word_ends = np.flatnonzero(np.frombuffer(joined_words, np.uint8) == ord(" "))[:max_count]
    starts = word_ends + 1 + vector_bytes * np.arange(len(word_ends))
    starts = starts[starts + vector_bytes <= len(data)]
    if not len(starts):
        return [], np.empty((0, dimensions), np.float32), data
    vectors = sliding_window_view(np.frombuffer(data, np.uint8), vector_bytes)[starts].view("<f4")
    # The optional newline after a vector was matched as the start of the next word.
    words = joined_words[: word_ends[len(starts) - 1]].removeprefix(b"\n").replace(b" \n", b" ")
    rest = data[starts[-1] + vector_bytes :]
    # The layout shows that no word has a space: each vector has its newline, or the last one ends the file.
    has_newlines = joined_words.count(b" \n") == len(starts) >= _MIN_NEWLINE_COUNT and b"\n" not in words
    is_aligned = has_newlines or (is_at_end and rest in (b"", b"\n"))
    if not is_aligned and not _are_plausible(vectors[:, :_SCREENED_DIMENSIONS]).all():
        return _split_phrase_records(data, dimensions, max_count)
    return words.split(b" "), vectors, rest


def _decode_words(encoded_words: list[bytes], codec: str, name: str, first_row: int) -> tuple[list[str], int]:
    """Return the words, and the number that end in a partial character: the C tool truncates by bytes."""
    with suppress(UnicodeDecodeError):
        words = b"\n".join(encoded_words).decode(codec).split("\n")
        if len(words) == len(encoded_words):
            return words, 0
    words = []
    partial_count = 0
    for row, word in enumerate(encoded_words, first_row + 1):
        try:
            words.append(word.decode(codec))
        except UnicodeDecodeError as error:
            if error.reason != "unexpected end of data":
                raise EncodingError(
                    "{name}, row {row:,}: the word is not {encoding}. Name its encoding, such as gb18030.",
                    name=name,
                    row=row,
                    encoding=codec,
                ) from error
            words.append(word.decode(codec, "backslashreplace"))
            partial_count += 1
    return words, partial_count


def _read_binary(options: LoadOptions) -> Embedding:
    codec = get_codec_name(options.encoding)
    with open_source(options.path, options.member) as source:
        declared_row_count, dimensions = map(int, source.stream.readline().split())
        builder = EmbeddingBuilder(options, dimensions, declared_row_count)
        builder.validate_file_size(source.size, 4 * dimensions + 2)
        remainder = b""
        partial_word_count = 0
        is_truncated = False
        is_at_end = False
        while not (builder.is_full or is_truncated or is_at_end):
            block, is_truncated = source.read_bytes(_BLOCK_BYTES)
            is_at_end = not block
            encoded_words, vectors, remainder = _split_records(
                remainder + block, dimensions, builder.remaining_row_count, is_at_end
            )
            if len(vectors):
                words, partial_count = _decode_words(encoded_words, codec, source.name, builder.row_count)
                builder.add_block(words, vectors, source.get_fraction_read())
                partial_word_count += partial_count
            if not builder.is_full and len(remainder) > 4 * dimensions + _MAX_WORD_BYTES:
                raise InputError(
                    "{name} is damaged after row {row:,}.", name=source.name, row=builder.row_count
                )
    if partial_word_count:
        options.progress.report_warning(
            Message(
                "Words truncated in the middle of a character: {word_count:,}. They end in \\x escapes. "
                "If the file is not UTF-8, specify its encoding.",
                word_count=partial_word_count,
            )
        )
    if is_truncated:
        return builder.build_embedding(TRUNCATED_STREAM)
    return builder.build_embedding(Message("it ends inside a vector") if remainder.strip() else None)


def _write_binary(embedding: Embedding, path: Path, progress: Progress) -> None:
    validate_words(embedding.words, " \n", FORMAT.name)
    with open_atomic(path) as file:
        file.write(b"%d %d\n" % embedding.vectors.shape)
        for rows in iter_row_blocks(embedding, progress):
            records = zip(embedding.words[rows], embedding.vectors[rows].astype("<f4"), strict=True)
            file.write(b"".join([b"%b %b\n" % (word.encode(), vector.tobytes()) for word, vector in records]))


FORMAT = Format(Message("word2vec binary"), _is_word2vec_binary, _read_binary, {".bin": _write_binary})
