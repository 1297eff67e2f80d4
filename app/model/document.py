"""The state machine that binds a workspace to its file: opening, saving, tours, and unsaved work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.examples import create_start_view
from wordscope.app.model.library import Asset, AssetKey
from wordscope.app.model.prompts import CANCEL, DISCARD, REPLACE, SAVE_AS, Prompts, ask_about_conflict
from wordscope.app.model.saving import AssetSaver, Callback, SaveQueue
from wordscope.app.model.tours import get_tour_path
from wordscope.app.model.view import AssetKind, Scene, WordSet
from wordscope.app.model.workspace import Workspace
from wordscope.app.model.workspace_file import (
    SUFFIX,
    ConflictError,
    DocumentNotes,
    WorkspaceContents,
    read_fingerprint,
    read_workspace,
    replace_workspace,
)
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

type Content = tuple[tuple[Scene, ...], tuple[WordSet, ...]]
_EMPTY: Content = (), ()
_SAVE = Message("Save…")
_DISCARD_ALL = Message("Discard all")
_PACK = Message("Pack them in")
_REFER = Message("Refer to them")
_CLOSE = Message("Close it")


@dataclass(eq=False)
class FileState:
    """What is known of one workspace's file. A save updates the state that it started with, and no other."""

    path: Path | None = None
    fingerprint: str = ""  # Of the file when it was last read or written here.
    packs_assets: bool = False  # Whether saving also packs the assets that have files.
    asset_keys: frozenset[AssetKey] = frozenset()  # The assets that the file packs or refers to.
    saved_content: Content | None = _EMPTY  # None if it is unknown.
    saving_content: Content | None = None  # Of the save in flight.

    def bind_file(self, path: Path, fingerprint: str, contents: WorkspaceContents) -> None:
        self.path = path
        self.fingerprint = fingerprint
        self.packs_assets = contents.notes.packs_assets
        self.asset_keys = contents.asset_keys
        self.saved_content = contents.content


def _describe_unsaved_item(item: Asset | Content) -> tuple[Message, Message]:
    """Return the title and the text of the question about `item`."""
    if not isinstance(item, Asset):
        return Message("Save the workspace?"), Message("Its scenes or word sets have changed.")
    if item.kind == "labelled":
        return Message("Save these tags?"), Message("“{name}” has unsaved corrections.", name=item.name)
    title = Message("Save these vectors?") if item.kind == "vectors" else Message("Save this tagger?")
    return title, Message("“{name}” is in no file yet.", name=item.name)


class Document(QObject):
    changed = Signal()
    contents_applied = Signal()  # The library may have pending sources to open.
    file_used = Signal(object)  # A `Path` that was opened or saved.

    def __init__(self, workspace: Workspace, prompts: Prompts) -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.file = FileState()
        self.saves = SaveQueue(workspace)
        self._library = workspace.library
        self._prompts = prompts
        self._asset_saver = AssetSaver(workspace, prompts, self.saves)
        self._read_runner = JobRunner(workspace.jobs)
        self.saves.file_saved.connect(self.file_used)
        for signal in (workspace.scenes_changed, workspace.changed, self.saves.finished):
            signal.connect(self.changed)

    @property
    def path(self) -> Path | None:
        return self.file.path

    @property
    def content(self) -> Content:
        return self.workspace.own_scenes, self.workspace.word_sets

    @property
    def is_modified(self) -> bool:
        """Whether there are unsaved scenes or word sets. Changes of the view do not count."""
        return self.content != self.file.saved_content

    @property
    def unsaved_assets(self) -> list[Asset]:
        return [asset for asset in self._library if asset.is_unsaved]

    # Opening.

    def create_workspace(self) -> None:
        self._read_runner.cancel()
        self.confirm_replacing(
            partial(self.apply_contents, WorkspaceContents(create_start_view()), FileState())
        )

    def open_workspace(self, path: Path) -> None:
        path = path.resolve()

        def read_file(progress: Progress) -> tuple[str, WorkspaceContents]:
            return read_fingerprint(path), read_workspace(path, progress)

        def apply_if_current(fingerprint: str, contents: WorkspaceContents) -> None:
            if fingerprint != read_fingerprint(path):  # The user saved to this very file when asked.
                self.open_workspace(path)
                return
            file = FileState()
            file.bind_file(path, fingerprint, contents)
            for asset in contents.packed_assets:
                asset.packed_in = path
            self.file_used.emit(path)
            self.apply_contents(contents, file)

        def confirm_and_apply(result: tuple[str, WorkspaceContents]) -> None:
            self.saves.run_when_idle(partial(self.confirm_replacing, partial(apply_if_current, *result)))

        title = Message("Opening {name}", name=path.name)
        self.saves.run_when_idle(partial(self._read_runner.start, title, read_file, confirm_and_apply))

    def open_tour(self, name: str) -> None:
        path = get_tour_path(name)
        self._read_runner.start(
            Message("Opening {name}", name=path.name),
            partial(read_workspace, path),
            lambda tour: self.workspace.begin_tour(tour.view, tour.scenes),
        )

    def apply_contents(self, contents: WorkspaceContents, file: FileState) -> None:
        """Replace the workspace's state without asking. Open assets stay open."""
        self.file = file
        self._library.merge_assets(contents.packed_assets, contents.sources)
        self.workspace.reset_state(contents.view, contents.scenes, contents.word_sets)
        self.contents_applied.emit()

    # Saving.

    def collect_contents(self, packs_assets: bool) -> WorkspaceContents:
        """Return what a save writes: the assets that a view uses, and the open ones that the file has."""
        workspace = self.workspace
        views = [workspace.own_view, *(scene.view for scene in workspace.own_scenes)]
        keys = self._library.find_used_keys(views) | self.file.asset_keys
        assets = [asset for asset in self._library if asset.key in keys and not asset.is_bundled]
        packed_assets = [
            asset for asset in assets if asset.is_packable and (packs_assets or asset.source is None)
        ]
        sources = [asset.source for asset in assets if asset.source and asset not in packed_assets]
        sources += self._library.list_unopened_sources(workspace.own_scenes)
        notes = DocumentNotes(packs_assets=packs_assets)
        return WorkspaceContents(workspace.own_view, *self.content, packed_assets, sources, notes)

    def save_asset(self, kind: AssetKind) -> None:
        """Save the active asset of `kind`; of vectors, the role that is shown."""
        self._asset_saver.save_asset(self.workspace.get_asset(kind), self.workspace.view.role)

    def save_workspace(self, on_saved: Callback = lambda: None, asks_path: bool = False) -> None:
        file = self.file

        def start_saving() -> None:
            if self.file is not file:  # The workspace was replaced while an earlier save ran.
                return
            is_bound = file.path and not asks_path
            if not (path := file.path if is_bound else self._ask_path(file)):
                return
            packs_assets = file.packs_assets if is_bound else self._ask_packing()
            if packs_assets is not None and self._confirm_missing_files(packs_assets) and self.file is file:
                contents = self.collect_contents(packs_assets)
                self._write_contents(file, contents, path, file.fingerprint if is_bound else None, on_saved)

        self.saves.run_when_idle(start_saving)

    def _ask_path(self, file: FileState) -> Path | None:
        name = file.path.name if file.path else tr("Lecture") + SUFFIX
        path = self._prompts.ask_save_path("workspace", Message("Save the workspace"), name)
        return path and path.resolve()

    def _ask_packing(self) -> bool | None:
        """Return whether to pack the assets that have files, or None if the user cancels."""
        unpackable_keys = {asset.key for asset in self._library if not asset.is_packable}
        sources = self.collect_contents(False).sources
        if not (
            names := [source.name for source in sources if source.paths and source.key not in unpackable_keys]
        ):
            return False
        text = Message(
            "Packed in, these files make the workspace larger, but it then opens on any machine: {names}",
            names=", ".join(names),
        )
        answer = self._prompts.ask_question(Message("Pack the models in?"), text, _PACK, _REFER, CANCEL)
        return answer == _PACK if answer in (_PACK, _REFER) else None

    def _confirm_missing_files(self, packs_assets: bool) -> bool:
        """Offer to pack the open assets whose files no longer exist. Return False if the user cancels."""
        sources = self.collect_contents(packs_assets).sources
        assets = [
            asset
            for source in sources
            if (asset := self._library.find_asset(source.kind, source.name))
            and asset.is_packable
            and not all(path.exists() for path in source.files)
        ]
        if not assets:
            return True
        text = Message(
            "The files of these have been moved or deleted: {names}. The copies in memory can be packed in.",
            names=", ".join(asset.name for asset in assets),
        )
        answer = self._prompts.ask_question(Message("Files are missing"), text, _PACK, _REFER, CANCEL)
        if answer == _PACK:
            for asset in assets:
                asset.detach_source()
        return answer in (_PACK, _REFER)

    def _write_contents(
        self,
        file: FileState,
        contents: WorkspaceContents,
        path: Path,
        expected: str | None,
        on_saved: Callback,
    ) -> None:
        """Start a save. Unless `expected` is None, an existing file must have it as its fingerprint."""

        def record_save(fingerprint: str) -> None:
            file.saving_content = None
            file.bind_file(path, fingerprint, contents)
            self._library.detach_from_file(path)
            for asset in contents.packed_assets:
                asset.packed_in = path
                self._library.mark_saved(asset)
            self.workspace.show_status(Message("Saved {name}.", name=path.name))
            if names := [asset.name for asset in self.unsaved_assets if asset.key not in file.asset_keys]:
                unused = Message(
                    "Not included, as the workspace does not use them: {names}", names="; ".join(names)
                )
                self.workspace.show_status(unused)
            if self.file is file:
                on_saved()

        def handle_error(error: Exception) -> None:
            file.saving_content = None
            answer = None
            if isinstance(error, ConflictError):
                answer = ask_about_conflict(self._prompts, path)
            else:
                self.saves.report_error(error)
            new_path = path if answer == REPLACE else None
            if answer == SAVE_AS:
                new_path = self._ask_path(file)
            if not new_path and self.file is not file and contents.content != file.saved_content:
                new_path = self._ask_path_for_closed_workspace(file, path)
            if new_path:
                self._write_contents(file, contents, new_path, None, on_saved)

        file.saving_content = contents.content
        write_file = partial(replace_workspace, contents, path, expected)
        self.saves.start_save(path, write_file, record_save, handle_error)

    def _ask_path_for_closed_workspace(self, file: FileState, failed_path: Path) -> Path | None:
        """Return another path for a workspace that was closed during its save, or None to discard it."""
        title = Message("{name} was not saved", name=failed_path.name)
        text = Message("It is no longer open, so its changes are lost unless you save it now.")
        while (answer := self._prompts.ask_question(title, text, SAVE_AS, DISCARD)) != DISCARD:
            if answer == SAVE_AS and (path := self._ask_path(file)):
                return path
        return None

    # Unsaved work.

    def confirm_replacing(self, on_confirmed: Callback) -> None:
        """Call `on_confirmed` once the scenes and word sets are saved, being saved, or discarded."""

        def list_items() -> list[Content]:
            return [self.content] if self.is_modified and self.content != self.file.saving_content else []

        self._confirm_items(list_items, on_confirmed)

    def confirm_quitting(self, on_confirmed: Callback) -> None:
        """Call `on_confirmed` once every save has finished and all unsaved work is saved or discarded."""

        def list_items() -> list[Asset | Content]:
            return [self.content, *self.unsaved_assets] if self.is_modified else [*self.unsaved_assets]

        self.saves.run_when_idle(partial(self._confirm_items, list_items, on_confirmed))

    def close_asset(self, asset: Asset) -> None:
        def list_items() -> list[Asset]:
            return [other for other in self.unsaved_assets if other.lineage is asset.lineage]

        def close_current_version() -> None:
            if (current := self._library.find_version(asset.lineage)) and self._confirm_removal(current):
                self.workspace.close_asset(current)

        self.saves.run_when_idle(partial(self._confirm_items, list_items, close_current_version))

    def _confirm_removal(self, asset: Asset) -> bool:
        if self.path and asset.packed_in == self.path:
            text = Message(
                "“{name}” is packed in {file}. If you close it, the next save removes it from that file, "
                "and scenes that use it stop working.",
                name=asset.name,
                file=self.path.name,
            )
        elif asset.source and asset.source.is_pasted:
            text = Message("“{name}” has no file of its own, so you cannot reopen it.", name=asset.name)
        else:
            return True
        title = Message("Remove it from the workspace?")
        return self._prompts.ask_question(title, text, CANCEL, _CLOSE) == _CLOSE

    def _confirm_items(
        self,
        list_items: Callable[[], Sequence[Asset | Content]],
        on_confirmed: Callback,
        discarded: Sequence[Asset | Content] = (),
    ) -> None:
        """Ask about each unsaved item. They are listed anew after each answer, since edits can continue."""
        if not (items := [item for item in list_items() if item not in discarded]):
            on_confirmed()
            return
        item = items[0]
        title, text = _describe_unsaved_item(item)
        answers = [_SAVE, DISCARD]
        if names := [other.name for other in items[1:] if isinstance(other, Asset)]:
            others = Message("Also unsaved: {names}", names="; ".join(names))
            text = Message("{text}\n\n{others}", text=text, others=others)
            answers.append(_DISCARD_ALL)
        answer = self._prompts.ask_question(title, text, *answers, CANCEL)
        confirm_remaining = partial(self._confirm_items, list_items, on_confirmed)
        on_saved = partial(self.saves.run_when_idle, partial(confirm_remaining, discarded))
        if answer in (DISCARD, _DISCARD_ALL):
            confirm_remaining([*discarded, *(items if answer == _DISCARD_ALL else [item])])
        elif answer == _SAVE and isinstance(item, Asset):
            self._asset_saver.save_asset(item, on_saved=on_saved)
        elif answer == _SAVE:
            self.save_workspace(on_saved)
