"""Streaming input from plain, compressed and archived files."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from wordscope.core.errors import ChoiceError, EncodingError, InputError
from wordscope.core.io.dataset_directories import (
    ConcatenatedFiles,
    is_dataset_directory,
    list_shards,
    list_splits,
)
from wordscope.core.messages import Message

type PathLike = str | os.PathLike[str]

HEAD_BYTES = 1 << 16
PARQUET_MAGIC = b"PAR1\x15"
ARROW_FILE_MAGIC = b"ARROW1\0\0"
ARROW_STREAM_MAGIC = b"\xff\xff\xff\xff"
BINARY_TABLE_MAGICS = (PARQUET_MAGIC, ARROW_FILE_MAGIC, ARROW_STREAM_MAGIC)
TRUNCATED_STREAM = Message("the compressed data ends early")
_MAX_UNDELIMITED_BYTES = 1 << 25
_HIDDEN_MEMBER_PATTERN = re.compile(r"^__MACOSX|(^|/)\.[^./]")
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_BINARY_FORMATS = {
    b"%PDF-": Message("a PDF document"),
    b"\x89PNG": Message("a PNG image"),
    b"\xff\xd8\xff": Message("a JPEG image"),
    b"GIF87a": Message("a GIF image"),
    b"GIF89a": Message("a GIF image"),
    b"PK\x03\x04": Message("an office document, which you need to save as CSV or plain text"),
    PARQUET_MAGIC: Message("a Parquet table"),
    **dict.fromkeys((ARROW_FILE_MAGIC, ARROW_STREAM_MAGIC), Message("an Arrow table")),
    b"FEA1\0": Message("a Feather 1 table, which you need to save as Feather 2 or Parquet"),
    b"{\\rtf": Message("an RTF document"),
    b"\x7fELF": Message("a program"),
    b"\xd0\xcf\x11\xe0": Message("an old Office document"),
    b"SQLite format": Message("an SQLite database"),
    b"\x89HDF": Message("an HDF5 file"),
    b"\x28\xb5\x2f\xfd": Message("a Zstandard archive"),
    b"7z\xbc\xaf": Message("a 7-Zip archive"),
    b"\x93NUMPY": Message("a NumPy array"),
    b"\x89WSCOPE\n": Message("a wordscope file"),
}


@dataclass(frozen=True)
class TextBlock:
    """A block of UTF-8 text with LF line endings."""

    data: bytes
    fraction: float  # The fraction of the file read so far.
    is_truncated: bool = False  # Whether the compressed stream ends prematurely after `data`.


@dataclass
class Source:
    """The decompressed byte stream of an open file or archive member."""

    path: Path
    name: str  # The name of the archive member, or else of the file.
    stream: IO[bytes]
    head: bytes  # The first `HEAD_BYTES` bytes, which `stream` has not consumed.
    size: int | None  # The decompressed size in bytes, if known.
    get_fraction_read: Callable[[], float]
    _codec: str | None = None  # Set once the stream is read as text.
    _text_stream: IO[str] | None = None  # Garbage-collecting the wrapper would close `stream`.

    @property
    def suffix(self) -> str:
        """The lowercase file name suffix, ignoring a compression suffix."""
        name = Path(self.name.lower())
        return (name.with_suffix("") if name.suffix in (".gz", ".bz2", ".xz") else name).suffix

    def read_bytes(self, size: int) -> tuple[bytes, bool]:
        """Return up to `size` bytes, and whether the compressed stream is truncated after them."""
        chunks = []
        remaining = size
        try:
            while remaining and (chunk := self.stream.read1(remaining)):  # type: ignore[attr-defined]
                chunks.append(chunk)
                remaining -= len(chunk)
        except EOFError:
            return b"".join(chunks), True
        return b"".join(chunks), False

    def open_text(self, encoding: str = "utf-8") -> IO[str]:
        """Return a text stream with universal newlines and no byte-order mark."""
        codec = self._codec = get_codec_name(encoding)
        self.reject_binary(codec)
        self._text_stream = io.TextIOWrapper(self.stream, "utf-8-sig" if codec == "utf-8" else codec)
        return self._text_stream

    def iter_blocks(
        self, encoding: str, size: int, delimiters: Sequence[bytes] = (b"\n",)
    ) -> Iterator[TextBlock]:
        """Yield the text of `open_text` as UTF-8 blocks of about `size` bytes.

        A block ends at the last occurrence of the first of `delimiters` that it contains. UTF-8 input is
        not validated, because decoding would take longer than parsing.
        """
        codec = self._codec = get_codec_name(encoding)
        self.reject_binary(codec)
        text = None if codec == "utf-8" else self.open_text(encoding)
        if not text and self.head.startswith(codecs.BOM_UTF8):
            self.stream.read(len(codecs.BOM_UTF8))
        tail = b""
        is_last = False
        while not is_last:
            data, is_truncated = (text.read(size).encode(), False) if text else self.read_bytes(size)
            is_last = len(data) < size
            data = tail + data
            if b"\r" in data:
                # A trailing CR may be the first half of a CRLF, so it is deferred to the next block.
                deferred = b"\r" if data.endswith(b"\r") and not is_last else b""
                data = data.removesuffix(deferred).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + deferred
            stops = (
                index + len(delimiter) for delimiter in delimiters if (index := data.rfind(delimiter)) >= 0
            )
            stop = len(data) if is_last else next(stops, 0)
            data, tail = data[:stop], data[stop:]
            if len(tail) > _MAX_UNDELIMITED_BYTES:
                raise InputError(
                    "{name} has over {size} MB without a line break or separator. Is it the right file?",
                    name=self.name,
                    size=_MAX_UNDELIMITED_BYTES >> 20,
                )
            if data or is_last:
                yield TextBlock(data, self.get_fraction_read(), is_truncated)

    def rewind(self) -> None:
        """Return to the first byte, so that the text can be read again."""
        if self._text_stream:
            self._text_stream.detach()  # type: ignore[attr-defined]
        self._text_stream = None
        self.stream.seek(0)

    def find_undecodable_line(self) -> int | None:
        """Read the text again, and return the number of the first line that cannot be decoded, if any."""
        if self._codec is None:
            return None
        self.rewind()
        errors = "surrogateescape" if self._codec == "utf-8" else "replace"
        text = self._text_stream = io.TextIOWrapper(self.stream, self._codec, errors)
        pattern = re.compile("[\udc80-\udcff]" if self._codec == "utf-8" else "\ufffd")
        line_number = 1
        with suppress(UnicodeError, EOFError):  # UTF-16 without a byte-order mark fails in any error mode.
            while block := text.read(HEAD_BYTES):
                if match := pattern.search(block):
                    return line_number + block.count("\n", 0, match.start())
                line_number += block.count("\n")
        return line_number

    def detect_binary_format(self) -> Message | None:
        """Return a description of the binary format whose signature is in `head`, if any."""
        if self.head[257:263] in (b"ustar\0", b"ustar "):
            return Message("a tar archive, which you need to unpack")
        return next((name for magic, name in _BINARY_FORMATS.items() if self.head.startswith(magic)), None)

    def reject_binary(self, codec: str) -> None:
        """Raise `InputError` if `head` has a binary signature, or a NUL byte in a non-UTF-16/32 `codec`."""
        if binary_format := self.detect_binary_format():
            raise InputError(
                "{name} seems to be {format}. It is not text.", name=self.name, format=binary_format
            )
        if b"\0" in self.head and not codec.startswith(("utf-16", "utf-32")):
            raise EncodingError(
                "{name} seems to be a binary file. If it is text, name its encoding, such as utf-16.",
                name=self.name,
            )


def get_codec_name(encoding: str) -> str:
    """Return the canonical name of the text codec `encoding`, or raise `InputError`."""
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise InputError(
            "“{encoding}” is not an encoding. Try utf-8, cp1252, gb18030 or utf-16.", encoding=encoding
        ) from None


@contextmanager
def convert_read_errors(path: PathLike) -> Iterator[None]:
    """Convert I/O, decoding, decompression and memory errors to an `InputError` that names `path`."""
    name = Path(path).name or str(path)
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", Message("valid"))
        raise EncodingError(
            "{name} is not {encoding} text. Name its encoding, such as cp1252, gb18030 or utf-16.",
            name=name,
            encoding=encoding,
        ) from error
    except FileNotFoundError as error:
        raise InputError("There is no file {path}.", path=error.filename or path) from error
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        reason = next((arg for arg in error.args if isinstance(arg, Message)), str(error))
        raise InputError("{name} is damaged or truncated: {reason}", name=name, reason=reason) from error
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError("Cannot read {name}: {reason}.", name=name, reason=reason) from error
    except MemoryError as error:
        raise InputError(
            "{name} does not fit in memory. Open only its first words, or a part of it.", name=name
        ) from error


def list_archive_members(path: PathLike) -> list[str]:
    """Return the visible files of a zip archive, or a dataset's splits; [] for any other file."""
    with convert_read_errors(path):
        if is_dataset_directory(Path(path)):
            return list_splits(Path(path))
    with convert_read_errors(path), Path(path).open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return []
        try:
            names = zipfile.ZipFile(file).namelist()
        except (NotImplementedError, UnicodeError) as error:
            raise zipfile.BadZipFile(error) from error
    if "[Content_Types].xml" in names or "mimetype" in names:
        return []
    return [name for name in names if not name.endswith("/") and not _HIDDEN_MEMBER_PATTERN.search(name)]


def _select_member(name: str, members: Sequence[str], member: str | None) -> str:
    if member and member not in members:
        raise ChoiceError(
            Message("{name} has no file {member}.", name=name, member=member), "member", members
        )
    if not member and len(members) > 1:
        raise ChoiceError(
            Message("{name} holds {count} files.", name=name, count=len(members)), "member", members
        )
    return member or members[0]


def _open_stored_stream(path: Path, member: str, stack: ExitStack) -> tuple[Any, int]:
    """Return the buffered stream of `path`, or of `member` unless it is "", and its size in bytes."""
    if is_dataset_directory(path):
        shards = ConcatenatedFiles(list_shards(path / member))
        return stack.enter_context(io.BufferedReader(shards)), shards.size
    file = stack.enter_context(path.open("rb"))
    if not member:
        return file, os.fstat(file.fileno()).st_size
    archive = stack.enter_context(zipfile.ZipFile(file))
    try:
        return stack.enter_context(archive.open(member)), archive.getinfo(member).file_size
    except (RuntimeError, ValueError) as error:  # Encryption, or an unsupported compression method.
        raise InputError("Cannot unpack {name}: {reason}", name=path.name, reason=str(error)) from error


@contextmanager
def open_source(path: PathLike, member: str | None = None) -> Iterator[Source]:
    """Open a plain, gz, bz2 or xz file, a dataset directory, or a `member`, under `convert_read_errors`."""
    path = Path(path)
    with convert_read_errors(path), ExitStack() as stack:
        members = list_archive_members(path)
        name = _select_member(path.name, members, member) if members else path.name
        stream, stored_size = _open_stored_stream(path, name if members else "", stack)
        stored_stream = stream
        prefix = stream.peek(8)
        for magic, decompress in _DECOMPRESSORS.items():
            if prefix.startswith(magic):
                stream = stack.enter_context(decompress(stored_stream))
        size = stored_size if stream is stored_stream else None
        source = Source(path, name, stream, b"", size, lambda: stored_stream.tell() / max(stored_size, 1))
        source.head, is_truncated = source.read_bytes(HEAD_BYTES)
        if is_truncated and not source.head:
            raise EOFError(TRUNCATED_STREAM)
        stream.seek(0)
        try:
            yield source
        except UnicodeError as error:
            if (line_number := source.find_undecodable_line()) is None:
                raise
            raise EncodingError(
                "{name}, line {line:,}: the text is not {encoding}. "
                "Name its encoding, such as cp1252, gb18030 or utf-16.",
                name=source.name,
                line=line_number,
                encoding=source._codec,
            ) from error


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """Return the whole text of the file that `open_source` opens at `path`."""
    with open_source(path) as source:
        return source.open_text(encoding).read()
