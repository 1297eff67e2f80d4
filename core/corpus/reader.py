"""Conversion of streamed text to a `Corpus`.

pyarrow splits each block at whitespace and deduplicates the chunks, so the Python tokenizer runs once per
distinct chunk instead of once per occurrence.
"""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from struct import Struct
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordscope.core.corpus.corpus import LINE_END, Corpus, sort_by_frequency
from wordscope.core.corpus.segmentation import find_han_chunks, segment_chunks
from wordscope.core.corpus.sources import encode_blocks, iter_corpus_blocks, wrap_string_array
from wordscope.core.corpus.tokenizer import convert_to_lowercase, find_words, normalize_text
from wordscope.core.corpus.validation import is_hard_wrapped, raise_if_unsegmented
from wordscope.core.errors import InputError
from wordscope.core.io.streams import PathLike
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.settings import Settings, declare_option
from wordscope.core.utils.arrays import Ints
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import get_cpu_count, map_lazily, map_parallel, split_range
from wordscope.core.vocabulary import Vocabulary

MAX_TOKENS = 2_000_000_000
_pack_int32 = Struct("i").pack
_LINE_END_CHUNK = "\0"
# Longer chunks, such as URLs, rarely recur.
_MAX_CACHED_CHUNK_LENGTH = 24


@dataclass(frozen=True)
class TokenizerOptions(Settings):
    """The options that determine how a corpus is split into tokens."""

    keep_case: bool = declare_option(
        bool, False, Message("Keep case"), Message("Distinguish Paris from paris.")
    )
    split: str = declare_option(
        str,
        "words",
        Message("Tokenization"),
        Message(
            "Find words and drop punctuation, or split only at spaces, for text that is already tokenised."
        ),
        choices={"words": Message("Find words"), "spaces": Message("Only at spaces")},
    )

    join_lines: bool = declare_option(
        bool,
        False,
        Message("Join lines"),
        Message("Read the lines of a paragraph as one, for text that is wrapped at a fixed width."),
    )

    def normalize_word(self, word: str) -> str:
        """Return `word` in the form that it would have in the corpus."""
        word = word if self.keep_case else convert_to_lowercase(word)
        return word if self.split == "spaces" else normalize_text(word)

    def create_tokenizer(self) -> Callable[[str], list[str]]:
        """Return the function that splits a chunk into tokens, once Chinese has been segmented."""
        if self.split == "spaces":
            return lambda chunk: [self.normalize_word(chunk)]
        return partial(find_words, lower=not self.keep_case)


class _ChunkCache(dict[str, bytes]):
    """A mapping from a chunk of text to the packed int32 ids of its tokens, filled on demand."""

    def __init__(self, tokenizer: Callable[[str], list[str]]) -> None:
        super().__init__({"": b"", _LINE_END_CHUNK: _pack_int32(LINE_END)})
        self._tokenizer = tokenizer
        self.word_ids: dict[str, int] = {}

    def __missing__(self, chunk: str) -> bytes:
        ids = self.word_ids
        packed = b"".join([_pack_int32(ids.setdefault(word, len(ids))) for word in self._tokenizer(chunk)])
        if len(chunk) <= _MAX_CACHED_CHUNK_LENGTH:
            self[chunk] = packed
        return packed

    def pack_chunks(self, chunks: Any, progress: Progress) -> Any:
        """Return the packed ids of each of the Arrow strings `chunks`, as a binary array."""
        packed: list[bytes] = []
        for batch in split_range(len(chunks), 10_000):
            progress.raise_if_cancelled()
            packed += map(self.__getitem__, chunks[batch].to_pylist())
        return pa.array(packed, pa.binary())


@dataclass(frozen=True)
class _SplitBlock:
    """A block as Arrow arrays. Its distinct chunks that `is_segmented` marks are divided into `parts`."""

    chunks: Any  # Dictionary-encoded, like `parts`.
    is_file_end: bool
    is_segmented: Any = None
    part_offsets: Any = None
    parts: Any = None

    def pack_ids(self, cache: _ChunkCache, progress: Progress) -> Any:
        """Return the packed token ids of each of `chunks`."""
        distinct_chunks = self.chunks.dictionary
        if self.parts is None:
            return cache.pack_chunks(distinct_chunks, progress).take(self.chunks.indices)
        packed = cache.pack_chunks(pc.if_else(self.is_segmented, "", distinct_chunks), progress)
        packed_parts = cache.pack_chunks(self.parts.dictionary, progress).take(self.parts.indices)
        joined_parts = pc.binary_join(pa.ListArray.from_arrays(self.part_offsets, packed_parts), b"")
        return pc.replace_with_mask(packed, self.is_segmented, joined_parts).take(self.chunks.indices)


def _split_block(block: bytes | None, segment_han: bool, progress: Progress) -> _SplitBlock:
    """Split `block` at whitespace. None is the end-of-file marker."""
    text = wrap_string_array(b"\n" if block is None else block)
    text = pc.replace_substring(text, "\n", f" {_LINE_END_CHUNK} ")
    chunks = pc.ascii_split_whitespace(text).flatten().dictionary_encode()
    if segment_han and block and not block.isascii():
        is_han = find_han_chunks(chunks.dictionary)
        if is_han.true_count:
            return _SplitBlock(
                chunks, False, is_han, *segment_chunks(chunks.dictionary.filter(is_han), progress)
            )
    return _SplitBlock(chunks, block is None)


def _build_corpus(
    blocks: Iterable[bytes | None], name: str, options: TokenizerOptions, progress: Progress
) -> Corpus:
    segment_han = options.split == "words"
    cache = _ChunkCache(options.create_tokenizer())
    split_block = partial(_split_block, segment_han=segment_han, progress=progress)
    id_blocks: list[Ints] = [np.array([LINE_END], np.int32)]
    id_count = 1
    file_ends = []
    blocks = iter(blocks)
    first_blocks = list(islice(blocks, 1))
    is_wrapped = any(is_hard_wrapped(block) for block in first_blocks if block)
    blocks = chain(first_blocks, blocks)
    for block in map_lazily(split_block, blocks, min(get_cpu_count(), 4)):
        _, offsets, data = block.pack_ids(cache, progress).buffers()
        block_length = np.frombuffer(offsets, np.int32)[len(block.chunks)] // 4
        id_blocks.append(np.frombuffer(data, np.int32, block_length).copy())
        id_count += int(block_length)
        if block.is_file_end:
            file_ends.append(id_count)
        elif id_count > MAX_TOKENS:
            raise InputError(
                "The text exceeds the limit of {limit:,} tokens. Use a part of it.", limit=MAX_TOKENS
            )
        elif len(id_blocks) % 64 == 0:
            require_memory(8.0 * id_count, Message("This much text"), Message("Use a part of it."))
    words = list(cache.word_ids)
    if not words:
        raise InputError("There are no words in {name}.", name=name)
    ids = np.empty(id_count, np.int32)
    stop = id_count
    while id_blocks:  # Each block is freed once it is copied, which limits peak memory.
        progress.raise_if_cancelled()
        id_block = id_blocks.pop()
        ids[stop - len(id_block) : stop] = id_block
        stop -= len(id_block)
    spans = split_range(id_count, 1 << 22)
    frequencies = np.zeros(len(words), np.int64)
    for counts in map_lazily(lambda span: np.bincount(ids[span] + 1, minlength=len(words) + 1), spans):
        progress.raise_if_cancelled()
        frequencies += counts[1:]  # Bin 0 counts LINE_END.
    order, new_ids = sort_by_frequency(frequencies)
    map_parallel(lambda span: ids.__setitem__(span, new_ids[ids[span]]), spans, progress)
    vocabulary = Vocabulary(map(words.__getitem__, order.tolist()))
    corpus = Corpus(vocabulary, frequencies[order], ids, np.array(file_ends), name, is_wrapped)
    if options.split == "words":
        raise_if_unsegmented(corpus)
    return corpus.join_lines() if options.join_lines else corpus


def read_corpus(
    paths: PathLike | Sequence[PathLike],
    *,
    encoding: str = "utf-8",
    column: str | None = None,
    member: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Corpus:
    """Read and tokenize text files.

    Args:
        paths: One or more files or directories. Files may be compressed or zip archives.
        encoding: The text encoding of the files.
        column: The column or field that contains the text in a CSV, TSV, JSON or Parquet file.
        member: The one file to read in a zip archive; by default all are read.
        progress: Receives progress reports and warnings, and can cancel the work.
        **options: `keep_case=True` disables lowercasing; `split="spaces"` splits only at whitespace;
            `join_lines=True` joins the lines of each paragraph.

    Returns:
        The corpus.

    Raises:
        InputError: A file is unreadable or not text, the column is ambiguous, an option is invalid, or the
            text is empty, too large, or in a script that must be segmented first, such as Japanese or Thai.
        Cancelled: `progress` was cancelled.
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    progress = progress or Progress()
    name = Path(paths[0]).name if paths else "no files"
    if len(paths) > 1:
        name += f" and {len(paths) - 1} more"
    blocks = iter_corpus_blocks(paths, encoding, column, progress, member)
    return _build_corpus(blocks, name, TokenizerOptions(**options), progress)


def corpus_of(text: str, *, progress: Progress | None = None, **options: Any) -> Corpus:
    """Tokenize a string.

    Args:
        text: The text itself.
        progress: Can cancel the work.
        **options: `keep_case`, `split` and `join_lines`, as for `read_corpus`.

    Returns:
        The corpus.

    Raises:
        InputError: `text` has no words, or an option is invalid.
        Cancelled: `progress` was cancelled.
    """
    blocks = [*encode_blocks(io.StringIO(text, newline=None)), None]
    return _build_corpus(blocks, "pasted text", TokenizerOptions(**options), progress or Progress())
