"""The schema of .wsw files: a view, scenes, word sets, and assets that are referenced or packed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec
from PySide6.QtCore import QLockFile

from wordscope.app.model.library import Asset, AssetKey, AssetSource, ReaderOptions
from wordscope.app.model.migrations import MIGRATIONS
from wordscope.app.model.record import Record, replace_fields
from wordscope.app.model.view import AssetKind, Scene, View, WordSet
from wordscope.core.errors import InputError
from wordscope.core.io.atomic import check_writable
from wordscope.core.io.container import Contents, FileType, encode_json_array, read_container, write_container
from wordscope.core.io.schema import encode_struct
from wordscope.core.progress import Progress
from wordscope.core.serialization import pack_asset, unpack_asset
from wordscope.core.utils.arrays import Array

SUFFIX = ".wsw"
WORKSPACE_FILE = FileType("workspace", MIGRATIONS)
_PREAMBLE_BYTES = 24
_LOCK_POLL_MS = 100


class ConflictError(InputError):
    """Saving would replace changes that another window or program has made."""


class AutosavedAsset(Record, frozen=True):
    kind: AssetKind
    name: str
    file_name: str = msgspec.field(name="file")  # Beside the recovery file. If empty, `packed_in` is read.
    packed_in: str

    @property
    def key(self) -> AssetKey:
        return self.kind, self.name


class DocumentNotes(Record, frozen=True, omit_defaults=True):
    packs_assets: bool = msgspec.field(default=False, name="packs")
    # Only recovery files have the rest.
    path: str = ""
    fingerprint: str = ""
    is_modified: bool = msgspec.field(default=False, name="modified")
    unsaved_models: tuple[AssetKey, ...] = msgspec.field(default=(), name="unsaved")
    asset_keys: tuple[AssetKey, ...] | None = msgspec.field(default=None, name="file_assets")
    autosaved_assets: tuple[AutosavedAsset, ...] = msgspec.field(default=(), name="autosaved")
    # Only version 0.1.0 writes these.
    is_tour: bool = msgspec.field(default=False, name="tour")
    modification_time_ns: int | None = msgspec.field(default=None, name="stamp")
    has_models: bool = msgspec.field(default=False, name="models")


class _StoredPath(Record, frozen=True):
    absolute: str
    relative: str  # To the workspace file's directory.

    @classmethod
    def from_path(cls, path: Path, directory: Path) -> _StoredPath:
        is_same_drive = path.drive == directory.drive
        relative = Path(os.path.relpath(path, directory)).as_posix() if is_same_drive else path.name
        return cls(str(path), relative)

    def resolve_path(self, directory: Path) -> Path:
        """Return the relative path, the absolute path or the name in `directory`: the first that exists."""
        absolute = Path(self.absolute)
        candidates = directory / self.relative, absolute, directory / Path(self.relative).name
        # Unlike `Path.exists`, this never raises on a name that the platform rejects.
        return next((path.resolve() for path in candidates if os.path.exists(path)), absolute)  # noqa: PTH110


class _StoredSource(Record, frozen=True, omit_defaults=True):
    kind: AssetKind
    name: str
    options: ReaderOptions
    paths: tuple[_StoredPath, ...]
    word_list: _StoredPath | None = None  # Locates `options.words` after the workspace has moved.

    @classmethod
    def from_source(cls, source: AssetSource, directory: Path) -> _StoredSource:
        paths = tuple(_StoredPath.from_path(path, directory) for path in source.paths)
        words = source.options.words
        word_list = _StoredPath.from_path(Path(words), directory) if words else None
        return cls(source.kind, source.name, source.options, paths, word_list)

    def resolve_source(self, directory: Path) -> AssetSource:
        """Return the source with the paths that exist for a workspace file in `directory`."""
        paths = tuple(path.resolve_path(directory) for path in self.paths)
        options = self.options
        if options.words:
            # Version 1 stored only the absolute path, so the list is sought beside the matrix.
            beside_matrix = Path(self.paths[0].relative).parent / PureWindowsPath(options.words).name
            word_list = self.word_list or _StoredPath(options.words, beside_matrix.as_posix())
            is_in_place = not self.word_list and os.path.exists(options.words)  # noqa: PTH110
            if not is_in_place:
                options = replace_fields(options, words=str(word_list.resolve_path(directory)))
        return AssetSource(self.kind, self.name, paths, options)


class _PackedAsset(Record, frozen=True):
    kind: AssetKind
    name: str
    meta: dict[str, Any]  # Validated by the asset's own schema.


class _StoredMeta(Record, frozen=True):
    packed_assets: tuple[_PackedAsset, ...] = msgspec.field(name="packed")


class _StoredDocument(Record, frozen=True):
    view: View
    scenes: tuple[Scene, ...]
    word_sets: tuple[WordSet, ...] = msgspec.field(name="sets")
    sources: tuple[_StoredSource, ...] = msgspec.field(name="references")
    notes: DocumentNotes


@dataclass(frozen=True)
class WorkspaceContents:
    view: View
    scenes: Sequence[Scene] = ()
    word_sets: Sequence[WordSet] = ()
    packed_assets: Sequence[Asset] = ()
    sources: Sequence[AssetSource] = ()
    notes: DocumentNotes = field(default_factory=DocumentNotes)

    @property
    def content(self) -> tuple[tuple[Scene, ...], tuple[WordSet, ...]]:
        return tuple(self.scenes), tuple(self.word_sets)

    @property
    def asset_keys(self) -> frozenset[AssetKey]:
        return frozenset(
            [*(asset.key for asset in self.packed_assets), *(source.key for source in self.sources)]
        )


def write_workspace(contents: WorkspaceContents, path: Path, progress: Progress) -> None:
    directory = path.resolve().parent
    arrays: dict[str, Array] = {}
    packed_assets = []
    for index, asset in enumerate(contents.packed_assets):
        asset_meta, asset_arrays = pack_asset(asset.kind, asset.value)
        packed_assets.append(_PackedAsset(asset.kind, asset.name, asset_meta))
        arrays |= {f"{index}/{name}": array for name, array in asset_arrays.items()}
    sources = [_StoredSource.from_source(source, directory) for source in contents.sources]
    document = _StoredDocument(
        contents.view, tuple(contents.scenes), tuple(contents.word_sets), tuple(sources), contents.notes
    )
    arrays["contents"] = encode_json_array(encode_struct(document))
    write_container(path, WORKSPACE_FILE, encode_struct(_StoredMeta(tuple(packed_assets))), arrays, progress)


def read_fingerprint(path: Path) -> str:
    """Return the container's preamble, whose checksum depends on all its contents, or "" if unreadable."""
    try:
        with path.open("rb") as file:
            return file.read(_PREAMBLE_BYTES).hex()
    except OSError:
        return ""


def replace_workspace(
    contents: WorkspaceContents, path: Path, expected: str | None, progress: Progress
) -> str:
    """Write `contents` while other windows are locked out, and return the new fingerprint.

    Raise `ConflictError` if `expected` is not None and an existing file has another fingerprint.
    """
    check_writable(path)
    lock = QLockFile(str(path.with_name(f".{path.name[:100]}.lock")))
    while not lock.tryLock(_LOCK_POLL_MS) and lock.error() == QLockFile.LockError.LockFailedError:
        progress.raise_if_cancelled()
    try:
        if expected is not None and read_fingerprint(path) not in ("", expected):
            raise ConflictError("{name} has changed on disk since it was opened.", name=path.name)
        write_workspace(contents, path, progress)
        return read_fingerprint(path)
    finally:
        lock.unlock()


def _decode_workspace(directory: Path, contents: Contents) -> WorkspaceContents:
    document = contents.decode_json("contents", _StoredDocument)
    assets = []
    for index, packed in enumerate(contents.decode_meta(_StoredMeta).packed_assets):
        value = unpack_asset(packed.kind, contents.select_prefix(f"{index}/", packed.meta))
        assets.append(Asset.from_value(packed.kind, packed.name, value))
    sources = [source.resolve_source(directory) for source in document.sources]
    return WorkspaceContents(
        document.view, document.scenes, document.word_sets, assets, sources, document.notes
    )


def read_workspace(path: Path, progress: Progress | None = None) -> WorkspaceContents:
    """Read a workspace of any released version. Raise `InputError` on an unknown key or a wrong type."""
    return read_container(path, WORKSPACE_FILE, partial(_decode_workspace, path.resolve().parent), progress)
