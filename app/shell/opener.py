"""Opens assets one after another in the background, and asks the user for any option that a reader needs."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs
from PySide6.QtWidgets import QWidget

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.assets import get_asset_name, guess_asset_kind, has_matrix_file, load_asset
from wordscope.app.model.intents import ShowPanel, ShowTraining
from wordscope.app.model.library import Asset, AssetSource, ReaderOptions
from wordscope.app.model.record import replace_fields
from wordscope.app.model.view import AssetKind, PanelKey
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.registry import PANELS
from wordscope.app.shell.model_dialog import ask_model_location
from wordscope.app.shell.open_options import ENCODINGS, ask_reader_options
from wordscope.app.widgets.dialogs import ask_option_index, ask_question, ask_text
from wordscope.app.widgets.file_dialogs import ask_directory, ask_open_paths
from wordscope.core.errors import (
    Cancelled,
    ChoiceError,
    EncodingError,
    IncompleteFileError,
    InputError,
    LabelNamesError,
    PlainTextError,
)
from wordscope.core.io.tables.roles import RolesError
from wordscope.core.messages import Message

_DIALOG_TITLES: dict[AssetKind, Message] = {
    "vectors": Message("Open vectors"),
    "tagger": Message("Open a tagger"),
    "corpus": Message("Open text"),
    "labelled": Message("Open tagged sentences"),
}
# The panel that shows a newly opened asset, unless one of the listed groups or panels is visible.
_DEFAULT_PANELS: dict[AssetKind, tuple[PanelKey, set[str]]] = {
    "tagger": ("inspector", {"tagger"}),
    "corpus": ("cooccurrence", {"counts", "train", "senses"}),
    "labelled": ("errors", {"tagger_training", "regions"}),
}
type Receiver = Callable[[str], object]  # Takes the name of an opened asset, which is then not activated.
_WORD_LIST_PATTERN = re.compile(r"meta|vocab|words|labels", re.IGNORECASE)


class _Request(NamedTuple):
    source: AssetSource
    is_pending: bool = False  # Whether a workspace file refers to `source`; the view then stays unchanged.


class Opener:
    def __init__(
        self, window: QWidget, workspace: Workspace, add_recent_file: Callable[[Path], object]
    ) -> None:
        self._window = window
        self._workspace = workspace
        self._add_recent_file = add_recent_file
        self._runner = JobRunner(workspace.jobs)
        self._queue: deque[_Request] = deque()
        self._active_request: _Request | None = None
        self._receivers: dict[tuple[AssetKind, tuple[Path, ...]], Receiver] = {}  # By kind and paths.

    def ask_and_open_transformer(self, on_opened: Receiver | None = None) -> None:
        """Ask for the hub name or the directory of a token classifier. Only this downloads one."""
        if not (location := ask_model_location(self._window)):
            return
        if Path(location).expanduser().is_dir():
            source = self._create_source("tagger", [Path(location).expanduser()])
        else:
            source = AssetSource("tagger", location, (), ReaderOptions(hub_name=location))
        self._receivers = {("tagger", source.paths): on_opened} if on_opened else {}
        self._queue.append(_Request(source))
        self._start_next_request()

    def ask_and_open_asset(self, kind: AssetKind, on_opened: Receiver | None = None) -> None:
        paths = ask_open_paths(self._window, tr(_DIALOG_TITLES[kind]), allow_multiple=kind != "tagger")
        self._receivers = {(kind, (path.resolve(),)): on_opened for path in paths if on_opened}
        self.open_paths(paths, kind)

    def ask_and_open_directory(self) -> None:
        self.open_paths(ask_directory(self._window, tr("Open a model's folder, or a folder of texts")))

    def open_with_options(self) -> None:
        for path in ask_open_paths(self._window, tr("Open with options")):
            self._enqueue_with_options(self._create_source(guess_asset_kind(path), [path]))
        self._start_next_request()

    def paste_text(self) -> None:
        prompt = tr("One paragraph per line. Context windows do not cross line breaks.")
        if (text := ask_text(self._window, tr("Paste text"), prompt)).strip():
            name = self._workspace.library.create_unique_name("corpus", tr("Pasted text"))
            self._queue.append(_Request(AssetSource("corpus", name, (), ReaderOptions(text=text))))
            self._start_next_request()

    def open_paths(self, paths: Sequence[Path], kind: AssetKind | None = None) -> None:
        """Open `paths`. Several texts form one corpus, and a matrix with its word list forms one model."""
        word_lists = [path for path in paths if _WORD_LIST_PATTERN.search(path.name)]
        if len(paths) == 2 and len(word_lists) == 1 and kind in (None, "vectors") and has_matrix_file(paths):
            source = self._create_source("vectors", [path for path in paths if path not in word_lists])
            sources = [replace(source, options=ReaderOptions(words=str(word_lists[0].resolve())))]
        elif kind == "corpus" and paths:
            sources = [self._create_source(kind, paths)]
        else:
            sources = [self._create_source(kind or guess_asset_kind(path), [path]) for path in paths]
        self._queue.extend(map(_Request, sources))
        self._start_next_request()

    def open_pending_sources(self) -> None:
        """Open the sources that the workspace refers to, instead of any queued for the previous workspace."""
        if self._active_request and self._active_request.is_pending:
            self._runner.cancel()  # The new workspace may give its name to another file.
        self._queue = deque(request for request in self._queue if not request.is_pending)
        self._queue.extend(_Request(source, True) for source in self._workspace.library.pending_sources)
        self._start_next_request()

    def _create_source(self, kind: AssetKind, paths: Sequence[Path]) -> AssetSource:
        """Name the source uniquely, or after the open asset with the same `paths`, which it then replaces."""
        library = self._workspace.library
        paths = tuple(path.resolve() for path in paths)
        for asset in library.list_assets(kind):
            if asset.source and asset.source.paths == paths:
                return AssetSource(kind, asset.name, paths)
        name = get_asset_name(paths[0]) + (f" + {len(paths) - 1}" if len(paths) > 1 else "")
        return AssetSource(kind, library.create_unique_name(kind, name), paths)

    def _start_next_request(self) -> None:
        if self._queue and not self._active_request:
            request = self._active_request = self._queue.popleft()
            self._runner.start(
                Message("Opening {name}", name=request.source.name),
                partial(load_asset, request.source, can_ask=not request.is_pending),
                self._add_pending_asset if request.is_pending else self._add_new_asset,
                partial(self._on_load_failed, request),
                on_finished=self._on_request_finished,
            )

    def _on_request_finished(self) -> None:
        self._active_request = None
        self._start_next_request()

    def _add_pending_asset(self, asset: Asset) -> None:
        library = self._workspace.library
        if any((source.kind, source.name) == (asset.kind, asset.name) for source in library.pending_sources):
            library.add_asset(asset)

    def _confirm_join_lines(self, name: str) -> bool:
        message = tr(
            "This text looks wrapped at a fixed width. Context windows stop at line breaks, so pairs of "
            "words on consecutive lines are counted only if the lines of each paragraph are joined."
        )
        join_answer = tr("Join lines")
        return ask_question(self._window, name, message, join_answer, tr("Keep line breaks")) == join_answer

    def _add_new_asset(self, asset: Asset) -> None:
        workspace = self._workspace
        is_hard_wrapped = asset.kind == "corpus" and asset.value.is_hard_wrapped
        if is_hard_wrapped and asset.source and self._confirm_join_lines(asset.name):
            options = replace_fields(asset.source.options, join_lines=True)
            self._queue.appendleft(_Request(replace(asset.source, options=options)))
            return
        receiver = self._receivers.pop((asset.kind, asset.source.paths if asset.source else ()), None)
        panes = workspace.view.panes
        if receiver:
            workspace.library.add_asset(asset)
            receiver(asset.name)
        else:
            workspace.add_asset(asset)
        if not receiver and asset.kind == "labelled" and "tagger_training" in panes and "errors" not in panes:
            workspace.open_panel(ShowTraining(asset.name))
        if asset.source and len(asset.source.paths) == 1 and asset.kind != "corpus":
            self._add_recent_file(asset.source.paths[0])
        if asset.kind in _DEFAULT_PANELS and not receiver:
            default_key, alternatives = _DEFAULT_PANELS[asset.kind]
            if not any({key, PANELS[key].group} & alternatives for key in workspace.view.panes):
                workspace.open_panel(ShowPanel(default_key))

    # Errors.

    def _on_load_failed(self, request: _Request, error: InputError | Cancelled) -> None:
        if isinstance(error, Cancelled):
            return
        source = request.source
        title = tr("{name} did not open", name=source.name)
        if request.is_pending and source.options.hub_name:
            self._offer_download(source, title, error)
        elif request.is_pending:
            self._ask_new_location(source, title, error)
        elif isinstance(error, RolesError):
            self._enqueue_with_options(source, error)
        elif isinstance(error, ChoiceError | EncodingError | IncompleteFileError | LabelNamesError):
            if options := self._ask_corrected_options(source, title, error):
                self._queue.appendleft(_Request(replace(source, options=options)))
        else:
            self._show_load_error(source, title, error)

    def _ask_corrected_options(
        self, source: AssetSource, title: str, error: InputError
    ) -> ReaderOptions | None:
        options = source.options
        if isinstance(error, ChoiceError):
            index = ask_option_index(self._window, source.name, tr(error.question), error.choices)
            return None if index is None else structs.replace(options, **{error.option: error.choices[index]})
        if isinstance(error, LabelNamesError):
            names = re.split(r"[,\n]", ask_text(self._window, source.name, tr(error.message)))
            label_names = tuple(filter(None, map(str.strip, names)))
            return replace_fields(options, label_names=label_names) if label_names else None
        if isinstance(error, EncodingError):
            encodings = [name for name in ENCODINGS if name != options.encoding]
            index = ask_option_index(
                self._window, title, tr(error.message), [tr(ENCODINGS[name]) for name in encodings]
            )
            return None if index is None else replace_fields(options, encoding=encodings[index])
        open_answer = tr("Open the complete rows")
        answer = ask_question(self._window, title, tr(error.message), open_answer, tr("Cancel"))
        return replace_fields(options, whole_rows=True) if answer == open_answer else None

    def _show_load_error(self, source: AssetSource, title: str, error: InputError) -> None:
        text_answer = tr("Open as text")
        options_answer = tr("Options…")
        if isinstance(error, PlainTextError):
            answers = [text_answer, tr("Cancel")]
        elif source.kind == "tagger" or not (source.paths and source.paths[0].exists()):
            answers = [tr("OK")]
        elif source.kind == "vectors":
            answers = [tr("OK"), text_answer, options_answer]
        else:
            answers = [tr("OK"), options_answer]
        answer = ask_question(self._window, title, tr(error.message), *answers)
        if answer == text_answer:
            self._queue.appendleft(_Request(self._create_source("corpus", source.paths)))
        elif answer == options_answer:
            self._enqueue_with_options(source)

    def _enqueue_with_options(self, source: AssetSource, error: RolesError | None = None) -> None:
        if new_source := ask_reader_options(self._window, self._workspace.jobs, source, error):
            name = self._create_source(new_source.kind, new_source.paths).name
            self._queue.appendleft(_Request(replace(new_source, name=name)))

    def _offer_download(self, source: AssetSource, title: str, error: InputError) -> None:
        message = tr(error.message) + "\n\n" + tr("The rest of the workspace works without it.")
        download_answer = tr("Download {name}", name=source.options.hub_name)
        if ask_question(self._window, title, message, tr("Skip"), download_answer) == download_answer:
            self._receivers["tagger", ()] = lambda _: None
            self._queue.appendleft(_Request(source))

    def _ask_new_location(self, source: AssetSource, title: str, error: InputError) -> None:
        message = tr(error.message) + "\n\n" + tr("The rest of the workspace works without it.")
        if ask_question(self._window, title, message, tr("Find it…"), tr("Skip")) == tr("Find it…"):
            prompt = tr("Where is {name}?", name=source.name)
            if source.kind == "tagger" and source.paths[0].suffix.lower() != ".wst":
                paths = ask_directory(self._window, prompt)
            else:
                paths = ask_open_paths(self._window, prompt, allow_multiple=len(source.paths) > 1)
            if paths:
                self._queue.appendleft(_Request(replace(source, paths=tuple(paths)), True))
