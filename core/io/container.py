"""The container format of .wsv, .wst and .wsw files: a JSON header followed by raw arrays.

docs/formats.md specifies the layout. Every part has a checksum, and nothing in a file is executed.
"""

import io
import json
import math
import os
import struct
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast, get_origin

import msgspec
import numpy as np
from xxhash import xxh3_64, xxh3_64_intdigest

from wordscope.core.errors import InputError
from wordscope.core.io.atomic import open_atomic
from wordscope.core.io.reading import allocate_aligned, read_blocks
from wordscope.core.io.schema import StoredStruct, encode_struct
from wordscope.core.io.streams import PathLike, convert_read_errors
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Array
from wordscope.core.utils.memory import require_memory
from wordscope.core.utils.parallel import split_range

type Packed = tuple[dict[str, Any], dict[str, Array]]  # JSON metadata and named arrays.
type _Size = Annotated[int, msgspec.Meta(ge=0)]

MAGIC = b"\x89WSCOPE\n"
_PREAMBLE = struct.Struct("<8sQQ")  # Magic, header length, header checksum.
_ALIGNMENT = 64
_BLOCK_BYTES = 1 << 25
_READ_BYTES = 1 << 23
_JSON_ITEMS_PER_LINE = 50_000


class _ArrayEntry(StoredStruct, frozen=True, omit_defaults=True):
    dtype: str
    shape: tuple[_Size, ...]
    offset: _Size
    byte_count: _Size = msgspec.field(name="bytes")
    is_compressed: bool = msgspec.field(name="zlib")
    checksum: str = msgspec.field(name="xxh3")
    prefix_checksums: list[str] = msgspec.field(name="running", default_factory=list)


class _Identity(StoredStruct, frozen=True, forbid_unknown_fields=False):
    """The header keys that every version has. They are checked first: a newer version may add others."""

    kind: str
    version: Annotated[int, msgspec.Meta(ge=1)]


class _Header(_Identity, frozen=True, forbid_unknown_fields=True):
    meta: dict[str, Any]
    arrays: dict[str, _ArrayEntry]


@dataclass(frozen=True)
class Contents:
    """The raw JSON metadata and the lazily decoded arrays of a container."""

    meta: Mapping[str, Any]
    _loaders: Mapping[str, Callable[[], Array]]

    def decode_meta[Schema: StoredStruct](self, schema: type[Schema]) -> Schema:
        """Return `meta` validated as `schema`."""
        return msgspec.convert(self.meta, schema)

    def get_array(self, name: str) -> Array:
        """Return the array `name`, which is read-only."""
        return self._loaders[name]()

    def get_optional_array(self, name: str) -> Array | None:
        """Return the array `name`, or None if it is absent."""
        return self.get_array(name) if name in self._loaders else None

    def get_arrays(self) -> dict[str, Array]:
        """Return all arrays by name."""
        return {name: self.get_array(name) for name in self._loaders}

    def decode_json[Value](self, name: str, schema: type[Value], limit: int | None = None) -> Value:
        """Return the JSON in the array `name` validated as `schema`; of a list, the first `limit` items."""
        data = self.get_array(name).tobytes()
        if get_origin(schema) is not list or not data.startswith(b"["):
            return msgspec.convert(json.loads(data), schema)
        items: list[Any] = []
        for line in io.BytesIO(data[1:]):  # Each line ends with "," or with the closing "]".
            items += cast(
                list[Any], msgspec.convert(json.loads(b"[%b]" % line.removesuffix(b"\n")[:-1]), schema)
            )
            if limit and len(items) >= limit:
                del items[limit:]
                break
        return cast(Value, items)

    def select_prefix(self, prefix: str, meta: Mapping[str, Any] | None = None) -> Contents:
        """Return nested contents with `meta` and the arrays named `prefix` + NAME, renamed to NAME."""
        loaders = {
            name.removeprefix(prefix): load for name, load in self._loaders.items() if name.startswith(prefix)
        }
        return Contents(meta or {}, loaders)

    def replace_parts(
        self, meta: Mapping[str, Any] | None = None, arrays: Mapping[str, Array] | None = None
    ) -> Contents:
        """Return a copy with `meta` replaced and `arrays` added or replaced, for use in migrations."""
        loaders = {name: partial(np.asarray, array) for name, array in (arrays or {}).items()}
        return Contents(self.meta if meta is None else meta, {**self._loaders, **loaders})


@dataclass(frozen=True)
class FileType:
    """A kind of container file; `migrations[i]` upgrades its contents from version i + 1 to i + 2."""

    kind: str
    migrations: Sequence[Callable[[Contents], Contents]] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1


def encode_json_array(value: Any) -> Array:
    """Return `value` as UTF-8 JSON in a uint8 array.

    A long list spans several lines, so that a prefix can be parsed and the GIL is released between lines.
    """
    dump_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    if isinstance(value, list):
        lines = (dump_json(value[block])[1:-1] for block in split_range(len(value), _JSON_ITEMS_PER_LINE))
        text = "[" + ",\n".join(lines) + "]"
    else:
        text = dump_json(value)
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def _compute_decoded_size(entry: _ArrayEntry) -> int:
    return math.prod(entry.shape) * np.dtype(entry.dtype).itemsize


def _decode_array(name: str, entry: _ArrayEntry, blob: Array) -> Array:
    """Return the array in `blob`; if `blob` is a prefix of the stored bytes, its complete rows."""
    dtype = np.dtype(entry.dtype)
    if dtype.kind not in "iuf":
        raise ValueError(f"{name} has the non-numeric dtype {dtype}")
    size = _compute_decoded_size(entry)
    if entry.is_compressed:
        return np.frombuffer(zlib.decompressobj().decompress(blob.data, size + 1), dtype).reshape(entry.shape)
    if size != entry.byte_count:
        raise ValueError(f"{name} has {entry.byte_count} bytes, but its shape needs {size}")
    if len(blob) == size:
        return blob.view(dtype).reshape(entry.shape)
    row_bytes = size // entry.shape[0]
    return blob[: len(blob) - len(blob) % row_bytes].view(dtype).reshape(-1, *entry.shape[1:])


def _compute_checksums(data: memoryview, progress: Progress, stage: Message) -> list[str]:
    """Return the cumulative XXH3-64 digest of `data` after each 32 MiB block."""
    digest = xxh3_64()
    checksums = []
    for block in split_range(len(data), _BLOCK_BYTES):
        digest.update(data[block])
        checksums.append(digest.hexdigest())
        progress.report_step(stage, block.stop / len(data))
    return checksums or [digest.hexdigest()]


def _get_checked_extent(entry: _ArrayEntry, row_limit: int | None) -> tuple[int, str]:
    """Return the byte count and checksum of the fewest blocks that contain the first `row_limit` rows."""
    if row_limit and not entry.is_compressed and entry.shape and entry.shape[0]:
        block_count = -(-row_limit * (entry.byte_count // entry.shape[0]) // _BLOCK_BYTES)
        if 0 < block_count <= len(entry.prefix_checksums):
            return block_count * _BLOCK_BYTES, entry.prefix_checksums[block_count - 1]
    return entry.byte_count, entry.checksum


def write_container(
    path: PathLike,
    file_type: FileType,
    meta: Mapping[str, Any],
    arrays: Mapping[str, Array],
    progress: Progress | None = None,
    compress: Collection[str] = (),
) -> None:
    """Atomically write `meta` and `arrays` to `path`, applying zlib to the arrays named in `compress`."""
    progress = progress or Progress()
    stage = Message("Saving")
    entries = {}
    blobs = []
    offset = 0
    for name, array in arrays.items():
        blob = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        if name in compress:
            blob = memoryview(zlib.compress(blob, 9))
        *prefix_checksums, checksum = _compute_checksums(blob, progress.create_silent_child(), stage)
        entries[name] = _ArrayEntry(
            array.dtype.str, array.shape, offset, len(blob), name in compress, checksum, prefix_checksums
        )
        blobs.append(blob)
        offset += len(blob) + -len(blob) % _ALIGNMENT
    header = json.dumps(
        encode_struct(_Header(file_type.kind, file_type.version, dict(meta), entries))
    ).encode()
    header += b" " * (-(_PREAMBLE.size + len(header)) % _ALIGNMENT)
    with open_atomic(path) as file:
        file.write(_PREAMBLE.pack(MAGIC, len(header), xxh3_64_intdigest(header)) + header)
        for blob in blobs:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            for block in split_range(len(blob), _BLOCK_BYTES):
                file.write(blob[block])
                progress.report_step(stage, file.tell() / offset)


def _read_header(file: io.FileIO, name: str) -> bytes | None:
    """Return the verified header, leaving `file` at the array data, or None if `file` lacks `MAGIC`."""
    preamble = file.read(_PREAMBLE.size)
    if not preamble.startswith(MAGIC):
        return None
    if len(preamble) == _PREAMBLE.size:
        _, length, checksum = _PREAMBLE.unpack(preamble)
        if length <= os.fstat(file.fileno()).st_size:
            header = file.read(length)
            if xxh3_64_intdigest(header) == checksum:
                return header
    raise InputError("{name} is damaged or truncated: its header does not match its checksum.", name=name)


def _read_arrays(
    file: io.FileIO, name: str, header: _Header, row_limits: Mapping[str, int | None], progress: Progress
) -> dict[str, Callable[[], Array]]:
    """Read and verify the arrays that follow the header, and return a decoder for each."""

    def create_checksum_error(array_name: str) -> InputError:
        return InputError(
            "{name} is damaged or truncated: “{array}” does not match its checksum.",
            name=name,
            array=array_name,
        )

    data_offset = file.tell()
    data_size = os.fstat(file.fileno()).st_size - data_offset
    extents = {key: _get_checked_extent(entry, row_limits.get(key)) for key, entry in header.arrays.items()}
    for key, (byte_count, _) in extents.items():
        if byte_count and header.arrays[key].offset + byte_count > data_size:
            raise create_checksum_error(key)
    total_bytes = sum(byte_count for byte_count, _ in extents.values())
    decoded_bytes = sum(
        _compute_decoded_size(entry) for entry in header.arrays.values() if entry.is_compressed
    )
    advice = Message("Open only its first words.") if row_limits else Message("Close other programs.")
    require_memory(total_bytes + decoded_bytes, name, advice)
    stage = Message("Opening {name}", name=name)
    completed_bytes = 0
    loaders: dict[str, Callable[[], Array]] = {}
    for key, (byte_count, checksum) in extents.items():
        entry = header.arrays[key]
        # A buffer for each array, so that closing one asset of a workspace frees its memory.
        blob = allocate_aligned(byte_count, _ALIGNMENT)
        digest = xxh3_64()
        blocks = split_range(byte_count, _READ_BYTES)
        with closing(read_blocks(file, data_offset + entry.offset, blob, blocks)) as filled_blocks:
            for block in filled_blocks:
                digest.update(blob[block].data)
                progress.report_step(stage, (completed_bytes + block.stop) / total_bytes)
        if digest.hexdigest() != checksum:
            raise create_checksum_error(key)
        completed_bytes += byte_count
        blob.flags.writeable = False
        loaders[key] = partial(_decode_array, key, entry, blob)
    return loaders


@contextmanager
def _convert_schema_errors(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (KeyError, OverflowError, TypeError, ValueError, msgspec.ValidationError, zlib.error) as error:
        raise InputError(
            "{name} is not a valid {kind} file ({reason}).", name=name, kind=kind, reason=str(error)
        ) from error


def read_file_kind(path: PathLike) -> str | None:
    """Return the `FileType.kind` of the container at `path`, or None if `path` is not a container."""
    path = Path(path)
    if path.is_dir():
        return None
    with convert_read_errors(path), io.FileIO(path) as file, _convert_schema_errors(path.name, "wordscope"):
        header = _read_header(file, path.name)
        return None if header is None else msgspec.convert(json.loads(header), _Identity).kind


def _decode_header(name: str, header_bytes: bytes, file_type: FileType) -> _Header:
    values = json.loads(header_bytes)
    identity = msgspec.convert(values, _Identity)
    if identity.kind != file_type.kind:
        raise InputError(
            "{name} is a wordscope {actual} file, not a {expected} file.",
            name=name,
            actual=identity.kind,
            expected=file_type.kind,
        )
    if identity.version > file_type.version:
        raise InputError(
            "{name} comes from a newer wordscope: it has format version {version}, "
            "and this one reads up to {max_version}. Update wordscope to open it.",
            name=name,
            version=identity.version,
            max_version=file_type.version,
        )
    return msgspec.convert(values, _Header)


def read_container[Value](
    path: PathLike,
    file_type: FileType,
    build: Callable[[Contents], Value],
    progress: Progress | None = None,
    row_limits: Mapping[str, int | None] | None = None,
) -> Value:
    """Read and verify the file at `path`, migrate it to the current version, and return `build(contents)`.

    `row_limits` maps an array's name to the number of leading rows that `build` uses; the other rows are
    not read. Schema errors, including those of `build`, are raised as an `InputError` that names the file.
    """
    name = Path(path).name
    progress = progress or Progress()
    with _convert_schema_errors(name, file_type.kind):
        with convert_read_errors(path), io.FileIO(path) as file:
            if (header_bytes := _read_header(file, name)) is None:
                raise InputError("{name} is not a wordscope {kind} file.", name=name, kind=file_type.kind)
            header = _decode_header(name, header_bytes, file_type)
            loaders = _read_arrays(file, name, header, row_limits or {}, progress)
        contents = Contents(header.meta, loaders)
        for migrate in file_type.migrations[header.version - 1 :]:
            contents = migrate(contents)
        return build(contents)
