"""The state that panels read and change: the view with its history, scenes, word sets and the library."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from wordscope.app.binding import Binding
from wordscope.app.jobs.runner import JobPool
from wordscope.app.model.bundled import create_bundled_assets, get_counterpart_name
from wordscope.app.model.examples import is_chinese_model, localize_assets, localize_words
from wordscope.app.model.history import GoldState, Snapshot, UndoState
from wordscope.app.model.intents import CommandIntent, PanelIntent
from wordscope.app.model.library import Asset, Library
from wordscope.app.model.record import Record, Replaceable, get_field_name, replace_fields
from wordscope.app.model.view import AssetKind, Scene, View, WordSet
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.examples import choose_example_query, choose_example_word, is_unanswerable_query
from wordscope.core.errors import InputError
from wordscope.core.messages import Message

if TYPE_CHECKING:
    from wordscope.core.tagging.model.tagger import Tagger

_MAX_UNDO_STEPS = 500
_COALESCE_SECONDS = 1.0
_REQUIREMENTS: dict[AssetKind, Message] = {
    "vectors": Message("This needs a second model."),
    "tagger": Message("This needs a second model."),
    "corpus": Message("This needs a corpus."),
    "labelled": Message("This needs a file of labelled sentences."),
}


class MissingAssetError(InputError):
    """A panel needs an asset of `kind` that is not open. The window offers to open one."""

    def __init__(self, kind: AssetKind, message: Message) -> None:
        super().__init__(message)
        self.kind = kind


class _ViewOwner[**Fields](Protocol):
    @property
    def view(self) -> Replaceable[Fields, View]: ...
    def set_view(self, view: View) -> None: ...


def _list_changed_fields(old: Record, new: Record) -> Iterator[str]:
    for name in old.__struct_fields__:
        old_value = getattr(old, name)
        new_value = getattr(new, name)
        if old_value is not new_value and old_value != new_value:
            yield name
            if isinstance(old_value, Record) and isinstance(new_value, Record):
                yield from _list_changed_fields(old_value, new_value)


class Workspace(QObject):
    changed = Signal()  # The view, the word sets or the library.
    scenes_changed = Signal()
    state_replaced = Signal()  # Another workspace or a tour is shown.
    command_requested = Signal(object)  # A `CommandIntent`.
    word_searched = Signal(str, str)  # The text of a search, and the word that it has selected.
    status_reported = Signal(object)  # A `Message` for the status bar.

    def __init__(self, library: Library | None = None) -> None:
        super().__init__()
        self.library = library or Library(create_bundled_assets())
        self.jobs = JobPool(self)
        self.view = View()
        self.scenes: tuple[Scene, ...] = ()
        self.word_sets: tuple[WordSet, ...] = ()
        self.back_words: list[str] = []
        self.forward_words: list[str] = []
        self._undo_stack: list[UndoState] = []
        self._redo_stack: list[UndoState] = []
        self._last_edited_fields: tuple[str, ...] = ()
        self._last_edit_time = 0.0
        self._is_batching = False
        self._suspended: Snapshot | None = None  # The user's own state, while a tour is shown.
        self.library.changed.connect(self.changed)
        self.jobs.warning_reported.connect(self.status_reported)

    # Assets.

    def get_asset(self, kind: AssetKind, name: str | None = None) -> Asset:
        """Return the asset `name`, by default the active one, or raise `MissingAssetError`."""
        name = self.view.get_asset_name(kind) if name is None else name
        if asset := self.library.find_asset(kind, name):
            return asset
        raise MissingAssetError(
            kind, Message("“{name}” is not open.", name=name) if name else _REQUIREMENTS[kind]
        )

    def find_active_asset(self, kind: AssetKind) -> Asset | None:
        return self.library.find_asset(kind, self.view.get_asset_name(kind))

    def get_embedding(self, name: str | None = None) -> Embedding:
        """Return the vectors `name`, by default the active ones, in the view's role."""
        return self.get_asset("vectors", name).get_embedding(self.view.role)

    def get_tagger(self, name: str | None = None) -> Tagger:
        tagger: Tagger = self.get_asset("tagger", name).value
        return tagger

    def add_asset(self, asset: Asset) -> None:
        """Add `asset` to the library and make it active."""
        self.library.add_asset(asset)
        with self.batch_changes():
            self.activate_asset(asset.kind, asset.name)
            if asset.kind == "vectors":
                self._show_example_words(asset.value)

    def add_trained_model(self, kind: AssetKind, base_name: str, value: object) -> Asset:
        asset = Asset.from_value(
            kind, self.library.create_unique_name(kind, base_name), value, is_unsaved=True
        )
        self.add_asset(asset)
        return asset

    def edit_asset(self, asset: Asset, value: Any) -> Asset:
        """Give the labeled `asset` the gold tags of `value` as one undo step, and return its new version.

        A bundled asset is copied first, and the copy becomes active.
        """
        asset = self.library.find_version(asset.lineage) or asset
        if asset.is_bundled:
            name = self.library.create_unique_name(asset.kind, asset.name)
            asset = Asset.from_value(asset.kind, name, asset.value)
            self.add_asset(asset)
        else:
            self._push_undo_state()
        self._undo_stack[-1] = self._undo_stack[-1]._replace(gold=GoldState.from_asset(asset))
        return self.library.set_gold(asset, value.gold)

    def activate_asset(self, kind: AssetKind, name: str) -> None:
        """Activate the asset `name`. The other bundled assets and the examples follow a model's language."""
        view = self.view.replace_asset(kind, name)
        if view.vectors != self.view.vectors:  # The map's zoom and selections refer to the previous layout.
            state = replace_fields(view.panels.projection, zoom=(), subset_history=(), selection_json="")
            if state != view.panels.projection:
                view = view.replace_panel_state("projection", state)
        asset = self.library.find_asset(kind, name)
        is_chinese = is_chinese_model(asset) if asset else None
        if is_chinese is None:
            self.set_view(view)
            return
        with self.batch_changes():
            self.set_view(localize_assets(view, is_chinese))
            self.set_view(localize_words(self.view, self.has_chinese_vectors))
            if self.view.vectors != view.vectors:
                self._show_example_words(self.get_asset("vectors").value)

    @property
    def has_chinese_vectors(self) -> bool:
        asset = self.find_active_asset("vectors")
        return bool(asset and is_chinese_model(asset))

    def list_compatible_assets(self, kind: AssetKind) -> list[Asset]:
        """Return the assets of `kind`, less those bundled for another language than the active vectors'."""
        is_chinese = self.has_chinese_vectors
        assets = self.library.list_assets(kind)
        return [asset for asset in assets if get_counterpart_name(asset.name, is_chinese) == asset.name]

    def switch_vectors(self, name: str) -> None:
        """Activate the vectors `name`. The query stays, for comparison, unless the model lacks its words."""
        embedding = self.get_asset("vectors", name).value
        with self.batch_changes():
            self.activate_asset("vectors", name)
            if is_unanswerable_query(embedding, self.view.query):
                self._show_example_words(embedding)

    def _show_example_words(self, embedding: Embedding) -> None:
        query = choose_example_query(embedding, self.view.query)
        word = choose_example_word(embedding, self.view.selected_word, query)
        self.update_view(query=query, selected_word=word)

    def close_asset(self, asset: Asset) -> None:
        if self.view.get_asset_name(asset.kind) == asset.name:
            names = [other.name for other in self.list_compatible_assets(asset.kind) if other is not asset]
            self.activate_asset(asset.kind, names[-1] if names else "")
        self.library.remove_asset(asset)

    # Requests.

    def open_panel(self, intent: PanelIntent) -> None:
        self.set_view(intent.apply_to(self.view))

    def request_command(self, intent: CommandIntent) -> None:
        self.command_requested.emit(intent)

    def show_status(self, message: Message) -> None:
        self.status_reported.emit(message)

    # Changes.

    def set_view(self, view: View, *, coalesce: bool = False) -> None:
        """Replace the view. With `coalesce`, rapid edits of the same fields form one undo step."""
        if self._is_batching:
            self.view = view
        elif view != self.view:
            self._push_undo_state(tuple(_list_changed_fields(self.view, view)) if coalesce else ())
            self.view = view
            start_time = time.monotonic()
            self.changed.emit()
            self.jobs.wait_for_recent_jobs(start_time)

    def update_view[**Fields](self: _ViewOwner[Fields], *args: Fields.args, **changes: Fields.kwargs) -> None:
        """Change fields of the view."""
        self.set_view(self.view.__replace__(*args, **changes))

    def bind_view[Value](self, field: Value) -> Binding[Value]:
        """Return a binding to a field of the view, given as a class attribute such as `View.query`."""
        name = get_field_name(field)

        def set_value(value: Any) -> None:
            self.set_view(structs.replace(self.view, **{name: value}), coalesce=True)

        return Binding(name, lambda: getattr(self.view, name), set_value)

    @contextmanager
    def batch_changes(self, *, coalesce: bool = False) -> Iterator[None]:
        """Apply the block's changes of the view as one change, with one signal and one undo step."""
        old_view = self.view
        was_batching = self._is_batching
        self._is_batching = True
        try:
            yield
            new_view = self.view
        finally:
            self.view = old_view
            self._is_batching = was_batching
        self.set_view(new_view, coalesce=coalesce)

    def set_scenes(self, scenes: Sequence[Scene]) -> None:
        if tuple(scenes) != self.scenes:
            self._push_undo_state()
            self.scenes = tuple(scenes)
            self.scenes_changed.emit()

    def set_word_sets(self, word_sets: Sequence[WordSet]) -> None:
        self._push_undo_state()
        self.word_sets = tuple(word_sets)
        self.changed.emit()

    def reset_state(self, view: View, scenes: Sequence[Scene], word_sets: Sequence[WordSet]) -> None:
        """Replace the whole state and clear the histories."""
        self._suspended = None
        self._load_snapshot(Snapshot(UndoState(view, tuple(scenes), tuple(word_sets)), [], []))

    def copy_state(self, other: Workspace) -> None:
        """Continue where `other`, which has the same library, is."""
        self._suspended = other._suspended
        self._load_snapshot(other._take_snapshot())

    def _take_snapshot(self) -> Snapshot:
        return Snapshot(UndoState(self.view, self.scenes, self.word_sets), self._undo_stack, self._redo_stack)

    def _load_snapshot(self, snapshot: Snapshot) -> None:
        self.back_words.clear()
        self.forward_words.clear()
        self._undo_stack = snapshot.undo_stack
        self._redo_stack = snapshot.redo_stack
        self._restore_state(snapshot.state)
        self.state_replaced.emit()

    # Tours. They replace the view, the scenes and the history; word sets and assets stay the user's.

    @property
    def is_tour(self) -> bool:
        return self._suspended is not None

    @property
    def own_view(self) -> View:
        return self._suspended.state.view if self._suspended else self.view

    @property
    def own_scenes(self) -> tuple[Scene, ...]:
        return self._suspended.state.scenes if self._suspended else self.scenes

    def begin_tour(self, view: View, scenes: Sequence[Scene]) -> None:
        self._suspended = self._suspended or self._take_snapshot()
        self._load_snapshot(Snapshot(UndoState(view, tuple(scenes), self.word_sets), [], []))

    def leave_tour(self) -> None:
        if snapshot := self._suspended:
            word_sets = self.word_sets
            self._suspended = None
            self._load_snapshot(snapshot)
            if word_sets != self.word_sets:
                self.set_word_sets(word_sets)

    # Selection.

    def select_word(self, word: str) -> None:
        if word != self.view.selected_word:
            self.back_words.append(self.view.selected_word)
            self.forward_words.clear()
            self.update_view(selected_word=word)

    def select_previous_word(self) -> None:
        self._move_selection(self.back_words, self.forward_words)

    def select_next_word(self) -> None:
        self._move_selection(self.forward_words, self.back_words)

    def _move_selection(self, source: list[str], target: list[str]) -> None:
        if source:
            target.append(self.view.selected_word)
            self.update_view(selected_word=source.pop())

    # Undo.

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo_stack)

    def undo_change(self) -> None:
        self._move_history(self._undo_stack, self._redo_stack)

    def redo_change(self) -> None:
        self._move_history(self._redo_stack, self._undo_stack)

    def _move_history(self, source: list[UndoState], target: list[UndoState]) -> None:
        if source:
            state = source.pop()
            replaced_gold = state.gold and state.gold.restore_tags(self.library)
            target.append(UndoState(self.view, self.scenes, self.word_sets, replaced_gold))
            self._restore_state(state)

    def _push_undo_state(self, edited_fields: tuple[str, ...] = ()) -> None:
        now = time.monotonic()
        is_recent = now - self._last_edit_time <= _COALESCE_SECONDS
        if not (edited_fields and edited_fields == self._last_edited_fields and is_recent):
            del self._undo_stack[:-_MAX_UNDO_STEPS]
            self._undo_stack.append(UndoState(self.view, self.scenes, self.word_sets))
        self._last_edited_fields = edited_fields
        self._last_edit_time = now
        self._redo_stack.clear()

    def _restore_state(self, state: UndoState) -> None:
        self._last_edited_fields = ()
        has_other_scenes = state.scenes != self.scenes
        self.view, self.scenes, self.word_sets, _ = state
        if has_other_scenes:
            self.scenes_changed.emit()
        self.changed.emit()
