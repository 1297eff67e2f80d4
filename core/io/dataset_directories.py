"""The directories of Hugging Face's `save_to_disk`: a dataset's Arrow shards, or a dataset for each split."""

import io
from collections.abc import Buffer, Sequence
from pathlib import Path
from typing import override

import msgspec

from wordscope.core.errors import InputError

_DATASET_FILES = ("state.json", "dataset_info.json")
_SPLITS_FILE = "dataset_dict.json"


class _Shard(msgspec.Struct):
    filename: str


class _State(msgspec.Struct):
    shards: list[_Shard] = msgspec.field(name="_data_files")


def _is_dataset(path: Path) -> bool:
    return all((path / name).is_file() for name in _DATASET_FILES)


def list_splits(path: Path) -> list[str]:
    """Return the names of the splits of a saved `DatasetDict`, or [] for any other `path`."""
    if not (path / _SPLITS_FILE).is_file():
        return []
    return sorted(child.name for child in path.iterdir() if _is_dataset(child))


def is_dataset_directory(path: Path) -> bool:
    """Return whether `path` is a saved `Dataset` or `DatasetDict`."""
    return _is_dataset(path) or bool(list_splits(path))


def list_shards(path: Path) -> list[Path]:
    """Return the Arrow files of the saved `Dataset` in `path`, in row order."""
    try:
        state = msgspec.json.decode((path / _DATASET_FILES[0]).read_bytes(), type=_State)
    except msgspec.DecodeError as error:
        raise InputError(
            "{name} is damaged or truncated: {reason}", name=path.name, reason=str(error)
        ) from error
    if not state.shards:
        raise InputError("{name} is empty.", name=path.name)
    shards = [path / Path(shard.filename).name for shard in state.shards]
    if empty_shard := next((shard for shard in shards if not shard.stat().st_size), None):
        raise InputError("{name} is empty.", name=empty_shard.name)
    return shards


class ConcatenatedFiles(io.RawIOBase):
    """The bytes of `paths` as one seekable stream, which keeps no file open between reads."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._files = [(path, path.stat().st_size) for path in paths]
        self._position = 0
        self.size = sum(size for _, size in self._files)

    @override
    def readable(self) -> bool:
        return True

    @override
    def seekable(self) -> bool:
        return True

    @override
    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (
            offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.size}[whence]
        )
        return self._position

    @override
    def readinto(self, buffer: Buffer) -> int:
        offset = self._position
        for path, size in self._files:
            if offset < size:
                with path.open("rb") as file:
                    file.seek(offset)
                    byte_count = file.readinto(buffer)
                self._position += byte_count
                return byte_count
            offset -= size
        return 0
