"""Autosaves the document, and restores it after a restart or a crash."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.assets import load_asset
from wordscope.app.model.document import Document, FileState
from wordscope.app.model.library import Asset, AssetSource
from wordscope.app.model.record import replace_fields
from wordscope.app.model.recovery_store import AssetFiles, Autosave, AutosaveWriter, lock_orphans
from wordscope.app.model.saving import Callback
from wordscope.app.model.view import View
from wordscope.app.model.workspace_file import DocumentNotes, WorkspaceContents, read_fingerprint
from wordscope.core.errors import Cancelled, InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_AUTOSAVE_DELAY_MS = 1500


@dataclass(frozen=True)
class Orphan:
    """The autosave of a window that no longer runs. This window holds its lock."""

    autosave: Autosave
    state: WorkspaceContents

    @property
    def unsaved_texts(self) -> list[AssetSource]:
        """The pasted texts that are not in the workspace's file."""
        saved_keys = self.state.notes.asset_keys or ()
        return [source for source in self.state.sources if source.is_pasted and source.key not in saved_keys]

    @property
    def has_unsaved_work(self) -> bool:
        return self.state.notes.is_modified or bool(self.state.notes.unsaved_models or self.unsaved_texts)

    @property
    def title(self) -> Message:
        notes = self.state.notes
        names = [Path(notes.path).name, *(name for _, name in notes.unsaved_models)]
        names += [source.name for source in self.unsaved_texts]
        scenes = Message("Scenes: {count}", count=len(self.state.scenes))
        return (
            Message("{scenes} · {names}", scenes=scenes, names=" · ".join(filter(None, names)))
            if any(names)
            else scenes
        )


def _deactivate_assets(view: View, assets: Sequence[Asset]) -> View:
    """Return `view` with the default asset instead of any of `assets` that is active."""
    default_view = View()
    for asset in assets:
        if view.get_asset_name(asset.kind) == asset.name:
            view = view.replace_asset(asset.kind, default_view.get_asset_name(asset.kind))
            if asset.kind == "vectors":
                view = replace_fields(
                    view, selected_word=default_view.selected_word, query=default_view.query
                )
    return view


class Recovery(QObject):
    """Unless `is_enabled`, it neither reads nor writes a file."""

    changed = Signal()  # `warning` or `orphans`.

    def __init__(self, document: Document, is_enabled: bool = True) -> None:
        super().__init__(document)
        self.is_enabled = is_enabled
        self.orphans: list[Orphan] = []  # Those with unsaved work that has not been restored.
        self.writer = AutosaveWriter()
        self._document = document
        self._workspace = document.workspace
        self._superseded: list[Autosave] = []  # Deleted after this window's next complete autosave.
        self._error: Message | None = None
        self._write_runner = JobRunner(self._workspace.jobs)
        self._read_runner = JobRunner(self._workspace.jobs)
        self._timer = QTimer(self, interval=_AUTOSAVE_DELAY_MS, singleShot=True)
        self._timer.timeout.connect(self.autosave_state)
        document.changed.connect(self._schedule_autosave)

    @property
    def warning(self) -> Message | None:
        """What the window shows for as long as autosaving fails or unsaved work awaits recovery."""
        if self._error:
            return Message(
                "Autosave is failing, so a crash would lose unsaved work. {reason}", reason=self._error
            )
        if self.orphans:
            return Message("Another window ended with unsaved work. Choose File > Recover to open it.")
        return None

    def take_over(self, other: Recovery) -> None:
        """Continue the autosave of `other`, whose window is being replaced and whose jobs have ended."""
        self.writer = other.writer
        self.orphans = other.orphans
        self._superseded = other._superseded
        self.changed.emit()

    # Restoring.

    def restore_state(self, only_if_unsaved: bool, on_finished: Callback = lambda: None) -> None:
        """Restore the newest unsaved work or, without any and unless `only_if_unsaved`, the last state."""
        orphans = []
        for autosave in lock_orphans() if self.is_enabled else ():
            try:
                orphans.append(Orphan(autosave, autosave.read_state()))
            except InputError:
                autosave.set_aside()
                self._workspace.show_status(
                    Message(
                        "The last state could not be restored. Its files remain in {directory}.",
                        directory=autosave.state_path.parent,
                    )
                )
        self.orphans = [orphan for orphan in orphans if orphan.has_unsaved_work]
        saved_orphans = [orphan for orphan in orphans if not orphan.has_unsaved_work]
        self._superseded += [orphan.autosave for orphan in saved_orphans]
        if candidates := self.orphans or ([] if only_if_unsaved else saved_orphans):
            self.restore_orphan(candidates[0], on_finished)
        else:
            on_finished()

    def restore_orphan(self, orphan: Orphan, on_finished: Callback = lambda: None) -> None:
        files: AssetFiles = WeakKeyDictionary()
        texts: list[Asset] = []

        def read_assets(progress: Progress) -> list[Asset]:
            # Left pending, a text would be dropped by a workspace file that opens next.
            texts.extend(load_asset(source, progress) for source in orphan.unsaved_texts)
            return list(orphan.autosave.read_assets(orphan.state.notes, files, progress))

        def apply_state(assets: list[Asset]) -> None:
            self.writer.asset_files.update(files)
            self.orphans = [other for other in self.orphans if other is not orphan]
            if len(assets) >= len(orphan.state.notes.autosaved_assets):  # Unreadable files are not deleted.
                self._superseded.append(orphan.autosave)
            else:
                orphan.autosave.set_aside()
            self._apply_state(replace(orphan.state, packed_assets=[*assets, *texts]))
            self.changed.emit()

        def confirm_and_apply(assets: list[Asset]) -> None:
            confirm = partial(self._document.confirm_replacing, partial(apply_state, assets))
            self._document.saves.run_when_idle(confirm)

        def finish_restoring() -> None:
            self.changed.emit()
            on_finished()

        title = Message("Restoring the last state")
        self._read_runner.start(title, read_assets, confirm_and_apply, on_finished=finish_restoring)

    def _apply_state(self, state: WorkspaceContents) -> None:
        notes = state.notes
        if notes.is_tour:  # Version 0.1.0 stored the tour instead of the user's workspace.
            state = replace(state, scenes=())
        path = Path(notes.path)
        file = FileState()  # Without a file, all scenes and word sets are unsaved.
        if fingerprint := notes.path and read_fingerprint(path):
            restored_keys = {asset.key for asset in state.packed_assets}
            is_complete = all(stored.key in restored_keys for stored in notes.autosaved_assets)
            file.bind_file(path, notes.fingerprint if is_complete else "", state)
            if notes.asset_keys is not None:
                file.asset_keys = frozenset(notes.asset_keys)
            if notes.is_modified:
                file.saved_content = None
        self._document.apply_contents(state, file)
        if notes.path and fingerprint != file.fingerprint:
            self._workspace.library.detach_from_file(path)
            if fingerprint and not notes.is_modified:
                self._document.open_workspace(path)

    # Autosaving.

    def _schedule_autosave(self) -> None:
        if self.is_enabled and not self._timer.isActive():
            self._timer.start()

    def _collect_state(self, is_exiting: bool) -> WorkspaceContents:
        """Snapshot the document. With `is_exiting`, unsaved work is omitted: the user has discarded it."""
        document = self._document
        file = document.file
        library = self._workspace.library
        assets = [asset for asset in library if not asset.is_bundled]
        discarded = []
        if is_exiting:
            assets = [(asset.lineage.saved or asset) if asset.is_unsaved else asset for asset in assets]
            discarded = [asset for asset in assets if asset.is_unsaved]
            assets = [asset for asset in assets if not asset.is_unsaved]
        scenes, word_sets = (file.saved_content or ((), ())) if is_exiting else document.content
        # An empty fingerprint makes the next start read the file instead.
        needs_file = file.saved_content is None or any(asset.key in file.asset_keys for asset in discarded)
        notes = DocumentNotes(
            packs_assets=file.packs_assets,
            path=str(file.path or ""),
            fingerprint="" if is_exiting and needs_file else file.fingerprint,
            is_modified=document.is_modified and not is_exiting,
            unsaved_models=tuple(asset.key for asset in assets if asset.is_unsaved),
            asset_keys=tuple(sorted(file.asset_keys)),
        )
        packed_assets = [asset for asset in assets if asset.source is None or asset.packed_in]
        sources = [asset.source for asset in assets if asset.source and asset not in packed_assets]
        sources += library.list_unopened_sources(scenes)
        view = _deactivate_assets(self._workspace.own_view, discarded)
        return WorkspaceContents(view, scenes, word_sets, packed_assets, sources, notes)

    def autosave_state(self) -> None:
        # During a save, the previous autosave may hold the only copy of a workspace that has been closed.
        if self._write_runner.job or self._read_runner.job or self._document.saves.is_busy:
            self._schedule_autosave()
        elif self.is_enabled:
            write_state = partial(self.writer.write_state, self._collect_state(is_exiting=False))
            superseded = list(self._superseded)
            self._write_runner.start(
                None, write_state, lambda _: self._finish_autosave(superseded), self._report_failure
            )

    def _finish_autosave(self, superseded: Sequence[Autosave]) -> None:
        for autosave in superseded:
            autosave.delete_files()
            autosave.release_lock()
        self._superseded = [autosave for autosave in self._superseded if autosave not in superseded]
        self._error = None
        self.changed.emit()

    def _report_failure(self, error: InputError | Cancelled) -> None:
        if isinstance(error, InputError):
            self._error = error.message
            self.changed.emit()

    def save_on_exit(self) -> None:
        """Write the last state on this thread, after the job pool has closed, and release every lock."""
        if self.is_enabled and not self._read_runner.job:
            with suppress(OSError):  # If writing fails, the discarded work must still not return.
                self.writer.autosave.state_path.unlink()
            with suppress(InputError):
                self.writer.write_state(self._collect_state(is_exiting=True), Progress())
            self._finish_autosave(list(self._superseded))
        self.release_locks()

    def release_locks(self) -> None:
        """Stop autosaving, and leave the files as they are for another window."""
        self.is_enabled = False
        for autosave in (
            self.writer.autosave,
            *self._superseded,
            *(orphan.autosave for orphan in self.orphans),
        ):
            autosave.release_lock()
