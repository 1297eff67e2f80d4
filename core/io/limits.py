"""Reading of a whole file into memory, with an early refusal of one that is too large."""

import io
from dataclasses import dataclass
from pathlib import Path

from wordscope.core.errors import InputError
from wordscope.core.io.streams import HEAD_BYTES, Source
from wordscope.core.progress import Progress

_CHUNK_BYTES = 1 << 20
_MEGABYTE = 1_000_000
_MAX_TEXT_LINE_BYTES = 2 * _MEGABYTE
_MAX_JSON_LINE_BYTES = 50 * _MEGABYTE  # A JSON array is often one line.


@dataclass(frozen=True)
class SizeLimit:
    line_count: int
    megabytes: int  # After decompression.

    def check_line_count(self, name: str, line_count: int) -> None:
        if line_count > self.line_count:
            raise InputError(
                "{name} exceeds the limit of {limit:,} lines. Use a part of it.",
                name=name,
                limit=self.line_count,
            )


def read_limited(source: Source, limit: SizeLimit, progress: Progress) -> bytes:
    """Return the decompressed bytes of `source`; raise `InputError` as soon as they exceed `limit`."""
    is_json = source.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))
    max_line_bytes = _MAX_JSON_LINE_BYTES if is_json else _MAX_TEXT_LINE_BYTES
    is_text = source.detect_binary_format() is None
    buffer = io.BytesIO()
    line_count = 0
    line_bytes = 0
    while chunk := source.stream.read(_CHUNK_BYTES):
        progress.raise_if_cancelled()
        buffer.write(chunk)
        if buffer.tell() > limit.megabytes * _MEGABYTE:
            raise InputError(
                "{name} exceeds the limit of {limit:,} MB. Use a part of it.",
                name=source.name,
                limit=limit.megabytes,
            )
        if not is_text:
            continue
        chunk_line_count = chunk.count(b"\n") or chunk.count(b"\r")
        line_count += chunk_line_count
        limit.check_line_count(source.name, line_count)
        line_bytes = 0 if chunk_line_count else line_bytes + len(chunk)
        if line_bytes > max_line_bytes:
            raise InputError(
                "{name} has a line of over {limit:,} MB. Is it the right file?",
                name=source.name,
                limit=max_line_bytes // _MEGABYTE,
            )
    return buffer.getvalue()


def create_memory_source(path: Path, name: str, data: bytes) -> Source:
    """Return a `Source` that reads the decompressed `data` of the file `path`."""
    stream = io.BytesIO(data)
    return Source(path, name, stream, data[:HEAD_BYTES], len(data), lambda: stream.tell() / max(len(data), 1))
