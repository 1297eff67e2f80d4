"""Runs saves one at a time, and writes single assets to files of their own."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from wordscope import core
from wordscope.app.jobs.runner import Job, JobRunner
from wordscope.app.model.library import Asset, AssetSource
from wordscope.app.model.prompts import CANCEL, REPLACE, SAVE_AS, Prompts, ask_about_conflict
from wordscope.app.model.view import VectorRole
from wordscope.app.model.workspace import Workspace
from wordscope.core.errors import Cancelled, InputError
from wordscope.core.formats import list_dropped_parts, list_output_files
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.resources import RESOURCE_DIRECTORY

type Callback = Callable[[], object]
_SUFFIXES = {"vectors": ".wsv", "tagger": ".wst", "labelled": ".conll"}
_ROLE_NAMES = {"centre": Message("centre vectors"), "context": Message("context vectors")}


class SaveQueue(QObject):
    """Runs one save at a time. Commands that depend on its outcome are deferred until it has finished."""

    file_saved = Signal(object)  # A `Path`.
    finished = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._jobs = workspace.jobs
        self._runner = JobRunner(workspace.jobs)
        self._deferred: deque[Callback] = deque()
        self._running_count = 0  # An outcome's callback can start the next save before its own is finished.

    @property
    def job(self) -> Job | None:
        return self._runner.job

    @property
    def is_busy(self) -> bool:
        return self._running_count > 0

    def run_when_idle(self, command: Callback) -> None:
        if self.is_busy:
            self._deferred.append(command)
        else:
            command()

    def start_save[Result](
        self,
        path: Path,
        write_file: Callable[[Progress], Result],
        on_saved: Callable[[Result], object],
        on_failed: Callable[[Exception], object],
    ) -> None:
        """Run `write_file` on a worker, then `on_saved` or, after an error or a cancellation, `on_failed`."""

        def try_writing(progress: Progress) -> Callback:
            try:
                return partial(report_success, write_file(progress))
            except Exception as error:
                return partial(on_failed, error)

        def report_success(result: Result) -> None:
            self.file_saved.emit(path)
            on_saved(result)

        if self._runner.job:  # A deferred command started it while a question was open.
            self._deferred.append(partial(self.start_save, path, write_file, on_saved, on_failed))
            return
        self._running_count += 1
        title = Message("Saving {name}", name=path.name)
        self._runner.start(
            title, try_writing, lambda report: report(), on_failed, on_finished=self._finish_save
        )

    def report_error(self, error: Exception) -> None:
        if isinstance(error, MemoryError):
            error = InputError("There is not enough memory for this. Close a model, or use fewer words.")
        if not isinstance(error, Cancelled):
            self._jobs.failed.emit(error)

    def _finish_save(self) -> None:
        self._running_count -= 1
        while self._deferred and not self.is_busy:
            self._deferred.popleft()()
        self.finished.emit()


def _join_phrases(phrases: list[Message]) -> Message:
    first, *others = phrases
    return Message("{first}, {others}", first=first, others=_join_phrases(others)) if others else first


def _write_vectors(asset: Asset, role: VectorRole, path: Path, progress: Progress) -> list[Message]:
    """Write the vectors of `role`, and return the parts of the model that the file lacks."""
    embedding = asset.get_embedding(role)
    core.save(embedding, path, progress)
    other_roles = [name for key, name in _ROLE_NAMES.items() if key != role and embedding is not asset.value]
    return [*other_roles, *list_dropped_parts(embedding, path)]


def _write_tagger(asset: Asset, path: Path, progress: Progress) -> list[Message]:
    asset.value.save(path, progress)
    return []


class AssetSaver:
    def __init__(self, workspace: Workspace, prompts: Prompts, queue: SaveQueue) -> None:
        self._workspace = workspace
        self._library = workspace.library
        self._prompts = prompts
        self._queue = queue

    def save_asset(
        self, asset: Asset, role: VectorRole = "average", on_saved: Callback = lambda: None
    ) -> None:
        """Save a model to a path that the user chooses, or labeled data to the file that it was read from."""

        def save_current_version() -> None:
            current = self._library.find_version(asset.lineage) or asset
            if not asset.is_packable:
                template = Message(
                    "“{name}” is a Hugging Face model. Workspaces refer to it; it has no .wst form.",
                    name=asset.name,
                )
                self._queue.report_error(InputError(template))
            elif asset.kind != "labelled":
                self._save_model(current, role, on_saved)
            elif (source := current.value.source) and self._is_users_file(source.path):
                self._write_dataset(current, source.path, False, on_saved)
            else:
                self._save_dataset_as(current, on_saved)

        self._queue.run_when_idle(save_current_version)

    @staticmethod
    def _is_users_file(path: Path) -> bool:
        return path.is_file() and not path.resolve().is_relative_to(RESOURCE_DIRECTORY.resolve())

    def _ask_path(self, asset: Asset, title: Message) -> Path | None:
        stem = Path(asset.name).stem if asset.source or asset.kind == "labelled" else asset.name
        path = self._prompts.ask_save_path(asset.kind, title, stem + _SUFFIXES[asset.kind])
        return path and path.resolve()

    def _confirm_sidecars(self, path: Path) -> bool:
        names = [file.name for file in list_output_files(path) if file != path and file.exists()]
        text = Message(
            "Saving {name} also writes {others}, which already exists.",
            name=path.name,
            others=", ".join(names),
        )
        title = Message("Replace another file?")
        return not names or self._prompts.ask_question(title, text, CANCEL, REPLACE) == REPLACE

    def _save_model(self, asset: Asset, role: VectorRole, on_saved: Callback) -> None:
        is_vectors = asset.kind == "vectors"
        title = Message("Save {name}", name=asset.title)
        if is_vectors and role in _ROLE_NAMES and asset.value.context is not None:
            title = Message("Save the {role} of {name}", role=_ROLE_NAMES[role], name=asset.title)
        if not (path := self._ask_path(asset, title)) or (is_vectors and not self._confirm_sidecars(path)):
            return

        def record_save(dropped_parts: list[Message]) -> None:
            # Text formats round numbers, so only wordscope's own can be a model's source.
            is_complete = not dropped_parts and (not is_vectors or path.suffix.lower() == ".wsv")
            for file in list_output_files(path):
                self._library.detach_from_file(file)
            if is_complete and asset.source is None and not asset.is_bundled:
                asset.source = AssetSource(asset.kind, asset.name, (path,))
                asset.packed_in = None
                self._library.mark_saved(asset)
            status = Message("Saved {name}.", name=path.name)
            if dropped_parts:
                parts = _join_phrases(dropped_parts)
                status = Message("Saved {name}, which omits: {parts}.", name=path.name, parts=parts)
            self._workspace.show_status(status)
            if asset.is_unsaved:
                self._workspace.show_status(Message("The whole model is still unsaved."))
            on_saved()

        write_file = partial(_write_vectors, asset, role) if is_vectors else partial(_write_tagger, asset)
        self._queue.start_save(path, partial(write_file, path), record_save, self._queue.report_error)

    def _save_dataset_as(self, asset: Asset, on_saved: Callback) -> None:
        if path := self._ask_path(asset, Message("Save {name}", name=asset.title)):
            self._write_dataset(asset, path, True, on_saved)

    def _write_dataset(self, asset: Asset, path: Path, overwrite: bool, on_saved: Callback) -> None:
        from wordscope.core.tagging.data.saving import FileChangedError, save_labelled

        def record_save(dataset: Any) -> None:
            source = (asset.lineage.saved or asset).source
            self._library.detach_from_file(path)
            if not asset.is_bundled:
                source = source if source and source.paths == (path,) else None
                saved = Asset(asset.kind, asset.name, lambda: dataset, source, lineage=asset.lineage)
                self._library.mark_saved(saved)
            self._workspace.show_status(Message("Saved {name}.", name=path.name))
            on_saved()

        def handle_error(error: Exception) -> None:
            if isinstance(error, FileChangedError):
                answer = ask_about_conflict(self._prompts, path)
            elif isinstance(error, InputError):  # For example, the file is in an archive.
                title = Message("{name} was not saved", name=path.name)
                answer = self._prompts.ask_question(title, error.message, SAVE_AS, CANCEL)
            else:
                self._queue.report_error(error)
                return
            if answer == REPLACE:
                self._write_dataset(asset, path, True, on_saved)
            elif answer == SAVE_AS:
                self._save_dataset_as(asset, on_saved)

        def write_file(progress: Progress) -> object:
            return save_labelled(asset.value, path, overwrite=overwrite, progress=progress)

        self._queue.start_save(path, write_file, record_save, handle_error)
