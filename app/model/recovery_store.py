"""The autosaved state of each window, in a directory that the window locks while it runs."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QLockFile

from wordscope.app.model.library import Asset
from wordscope.app.model.record import replace_fields
from wordscope.app.model.view import View
from wordscope.app.model.workspace_file import (
    SUFFIX,
    AutosavedAsset,
    DocumentNotes,
    WorkspaceContents,
    read_fingerprint,
    read_workspace,
    write_workspace,
)
from wordscope.core.errors import InputError
from wordscope.core.progress import Progress
from wordscope.core.utils.paths import get_config_directory

_STATE_NAME = "state.wsw"
_RETRY_SECONDS = 30  # After a failure, so that a large model is not rewritten to a full disk at every edit.
type AssetFiles = WeakKeyDictionary[Asset, Path]


def get_recovery_directory() -> Path:
    return get_config_directory() / "recovery"


class Autosave:
    """A state file, and a file for each asset that has no other source, which is written only once."""

    def __init__(self, name: str) -> None:
        self.directory = get_recovery_directory() / name
        self.state_path = self.directory / _STATE_NAME
        self._lock = QLockFile(f"{self.directory}.lock")

    def acquire_lock(self) -> bool:
        """Return False if a running window holds the lock. In a read-only directory, none can."""
        try:
            self.directory.parent.mkdir(parents=True, exist_ok=True)
        except OSError:
            return True
        is_locked = self._lock.isLocked() or self._lock.tryLock(0)
        return is_locked or self._lock.error() != QLockFile.LockError.LockFailedError

    def release_lock(self) -> None:
        self._lock.unlock()

    def delete_files(self) -> None:
        with suppress(OSError):
            self.state_path.unlink()  # First, so that an interrupted deletion leaves no partial state.
        shutil.rmtree(self.directory, ignore_errors=True)

    def set_aside(self) -> None:
        """Rename an unreadable state file, so that it is neither offered again nor deleted."""
        with suppress(OSError):
            self.state_path.rename(self.state_path.with_suffix(".damaged"))

    def read_state(self) -> WorkspaceContents:
        return read_workspace(self.state_path)

    def read_assets(self, notes: DocumentNotes, files: AssetFiles, progress: Progress) -> Iterator[Asset]:
        """Yield the readable assets, record their paths in `files`, and warn about the others."""
        for stored in notes.autosaved_assets:
            if stored.file_name:
                path = self.directory / Path(stored.file_name).name
                assets = _read_packed_assets(path, progress)
                files.update(dict.fromkeys(assets, path))
            else:
                assets = _read_packed_assets(Path(stored.packed_in), progress)
                assets = [asset for asset in assets if asset.key == stored.key]
            for asset in assets:
                asset.name = stored.name
                asset.is_unsaved = stored.key in notes.unsaved_models
                asset.packed_in = Path(stored.packed_in) if stored.packed_in else None
                yield asset


def _read_packed_assets(path: Path, progress: Progress) -> Sequence[Asset]:
    try:
        return read_workspace(path, progress).packed_assets
    except InputError as error:
        progress.report_warning(error.message)
        return ()


class _Release1Autosave(Autosave):
    """The two files that version 0.1.0 shares between all windows."""

    def __init__(self) -> None:
        super().__init__("last")
        self.state_path = get_config_directory() / "last.wsw"
        self._models_path = get_config_directory() / "last-models.wsw"

    def delete_files(self) -> None:
        with suppress(OSError):
            self.state_path.unlink()
            self._models_path.unlink()

    def read_state(self) -> WorkspaceContents:
        state = super().read_state()
        notes = state.notes
        with suppress(OSError):
            if Path(notes.path).stat().st_mtime_ns == notes.modification_time_ns:
                notes = replace_fields(notes, fingerprint=read_fingerprint(Path(notes.path)))
        return replace(state, notes=notes)

    def read_assets(self, notes: DocumentNotes, files: AssetFiles, progress: Progress) -> Iterator[Asset]:
        for asset in _read_packed_assets(self._models_path, progress) if notes.has_models else ():
            asset.is_unsaved = asset.key in notes.unsaved_models
            asset.packed_in = Path(notes.path) if notes.path and not asset.is_unsaved else None
            yield asset


def lock_orphans() -> list[Autosave]:
    """Lock and return the autosaves of windows that no longer run, newest first."""
    names = [path.parent.name for path in get_recovery_directory().glob(f"*/{_STATE_NAME}")]
    times: dict[Autosave, int] = {}
    for autosave in [*map(Autosave, names), _Release1Autosave()]:
        if os.path.exists(autosave.state_path) and autosave.acquire_lock():  # noqa: PTH110
            with suppress(OSError):  # Another window may have deleted it before the lock was acquired.
                times[autosave] = autosave.state_path.stat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)


class AutosaveWriter:
    """Writes the autosave of one window. Only one thread at a time may use it."""

    def __init__(self) -> None:
        self.autosave = Autosave(secrets.token_hex(8))
        self.asset_files: AssetFiles = WeakKeyDictionary()
        self._entries: Sequence[AutosavedAsset] = ()
        self._failures: WeakKeyDictionary[Asset, tuple[float, InputError]] = WeakKeyDictionary()

    def write_state(self, contents: WorkspaceContents, progress: Progress) -> None:
        """Write every part of `contents` that can be written, then raise `InputError` if one could not."""
        directory = self.autosave.directory
        self.autosave.acquire_lock()
        try:
            directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                "Cannot save {name}: {reason}.", name=directory.parent, reason=error.strerror
            ) from error
        entries = []
        errors = []
        for asset in sorted(contents.packed_assets, key=lambda asset: not asset.is_unsaved):
            try:
                file_name = self._store_asset(asset, progress).name
                entries.append(AutosavedAsset(asset.kind, asset.name, file_name, str(asset.packed_in or "")))
            except InputError as error:
                errors.append(error)
                earlier_entries = [entry for entry in self._entries if entry.key == asset.key]
                if asset.kind == "labelled" and earlier_entries:  # Keep its earlier corrections.
                    entries += earlier_entries
                elif asset.packed_in:
                    entries.append(AutosavedAsset(asset.kind, asset.name, "", str(asset.packed_in)))
        order = [asset.key for asset in contents.packed_assets]
        entries.sort(key=lambda entry: order.index(entry.key))
        notes = replace_fields(contents.notes, autosaved_assets=tuple(entries))
        write_workspace(replace(contents, packed_assets=(), notes=notes), self.autosave.state_path, progress)
        self._entries = entries
        used_names = {_STATE_NAME, *(entry.file_name for entry in entries)}
        with suppress(OSError):
            for path in directory.iterdir():
                if path.name not in used_names:
                    path.unlink()
        if errors:
            raise errors[0]

    def _store_asset(self, asset: Asset, progress: Progress) -> Path:
        old_path = self.asset_files.get(asset)
        path = self.autosave.directory / (old_path.name if old_path else secrets.token_hex(8) + SUFFIX)
        if old_path and not path.exists():
            with suppress(OSError):  # A restored model is linked, where the file system can, not copied.
                path.hardlink_to(old_path)
        if not path.exists():
            if (failure := self._failures.get(asset)) and time.monotonic() < failure[0]:
                raise InputError(failure[1].message)
            try:
                write_workspace(WorkspaceContents(View(), packed_assets=[asset]), path, progress)
            except InputError as error:
                self._failures[asset] = time.monotonic() + _RETRY_SECONDS, InputError(error.message)
                raise
        self.asset_files[asset] = path
        return path
