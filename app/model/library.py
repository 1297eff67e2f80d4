"""The open assets: vectors, taggers, corpora and labelled data, each under a name."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec
from cachetools import LRUCache
from PySide6.QtCore import QObject, Signal

from wordscope.app.i18n import tr
from wordscope.app.model.asset_fields import iter_asset_fields
from wordscope.app.model.record import Record
from wordscope.app.model.view import AssetKind, Scene, VectorRole, View
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.messages import Message
from wordscope.core.utils.caching import shared_property

type AssetKey = tuple[str, str]  # The kind and the name.
_CACHE_BYTES = 400_000_000
_MIN_RESULT_BYTES = 2_000_000


class ReaderOptions(Record, frozen=True, omit_defaults=True):
    """Keyword arguments for the reader of an asset. Only those that differ from the default are passed."""

    encoding: str = "utf-8"
    limit: int | None = None
    member: str | None = None
    words: str | None = None
    word_column: str | None = None
    vector_columns: str | None = None
    whole_rows: bool = False
    column: str | None = None
    text: str | None = None  # The contents of a corpus that has no files.
    keep_case: bool = False
    split: Literal["words", "spaces"] = "words"
    join_lines: bool = False
    tag_column: int | str | None = None
    token_column: str | None = None
    prediction_column: str | None = None
    label_names: tuple[str, ...] | None = None
    hub_name: str | None = None  # Of a Hugging Face token classifier that has no directory of the user's.

    def to_keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = msgspec.to_builtins(self)
        return keywords


@dataclass(frozen=True)
class AssetSource:
    """The files of an asset and the options to read them with."""

    kind: AssetKind
    name: str
    paths: tuple[Path, ...]
    options: ReaderOptions = field(default_factory=ReaderOptions)

    @property
    def key(self) -> AssetKey:
        return self.kind, self.name

    @property
    def is_pasted(self) -> bool:
        """Whether this holds the text itself, which then has no file."""
        return self.options.text is not None

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.paths, Path(self.options.words)) if self.options.words else self.paths


@dataclass(eq=False)
class Lineage:
    """The identity that all edited versions of one asset share."""

    saved: Asset | None = None  # The version that was last in a file, once the asset has been edited.


@dataclass(eq=False)
class Asset:
    kind: AssetKind
    name: str
    load: Callable[[], Any]
    source: AssetSource | None = None  # None if it exists only in memory.
    is_bundled: bool = False
    is_unsaved: bool = False  # Trained or edited in this window, and in no file yet.
    is_packable: bool = True  # False for a Hugging Face token classifier, which is only ever referred to.
    packed_in: Path | None = None  # The workspace file that holds it, or its last saved version.
    lineage: Lineage = field(default_factory=Lineage)
    _embeddings_by_role: dict[VectorRole, Embedding] = field(default_factory=dict)

    @classmethod
    def from_value(
        cls,
        kind: AssetKind,
        name: str,
        value: object,
        source: AssetSource | None = None,
        is_unsaved: bool = False,
    ) -> Asset:
        return cls(kind, name, lambda: value, source, is_unsaved=is_unsaved)

    @property
    def key(self) -> AssetKey:
        return self.kind, self.name

    def detach_source(self) -> None:
        """Record that the files of `source` no longer hold this asset."""
        self.source = None
        # A corpus has no file format of its own; it is packed in any workspace that uses it.
        self.is_unsaved = self.is_unsaved or (self.packed_in is None and self.kind != "corpus")

    @property
    def title(self) -> str:
        """The name to display. Only the names of bundled assets are translated."""
        return tr(Message(self.name)) if self.is_bundled else self.name

    @shared_property
    def value(self) -> Any:
        return self.load()

    def get_embedding(self, role: VectorRole) -> Embedding:
        """Return the vectors of `role`, or the only vectors if the model has one vector a word."""
        if role not in self._embeddings_by_role:
            embedding = self.value
            self._embeddings_by_role[role] = embedding if embedding.context is None else embedding.using(role)
        return self._embeddings_by_role[role]


def _estimate_bytes(result: Any) -> int:
    parts = [getattr(result, part.name) for part in fields(result)] if is_dataclass(result) else [result]
    return min(_CACHE_BYTES, _MIN_RESULT_BYTES + sum(getattr(part, "nbytes", 0) for part in parts))


class Library(QObject):
    changed = Signal()
    asset_closed = Signal()  # Listeners drop their results, so that the asset's memory is freed.

    def __init__(self, bundled_assets: list[Asset]) -> None:
        super().__init__()
        self._assets = {asset.key: asset for asset in bundled_assets}
        # Sources that the workspace refers to but that are not open. Saving keeps them.
        self.pending_sources: list[AssetSource] = []
        # Sources that the user has closed. Saving keeps those that a scene uses.
        self._closed_sources: dict[AssetKey, AssetSource] = {}
        # Results of the panels' tasks, so that undo and scenes need no recomputation.
        self.result_cache: LRUCache[Hashable, Any] = LRUCache(_CACHE_BYTES, _estimate_bytes)

    def __iter__(self) -> Iterator[Asset]:
        return iter(list(self._assets.values()))

    def list_assets(self, kind: AssetKind) -> list[Asset]:
        return [asset for asset in self if asset.kind == kind]

    def find_asset(self, kind: AssetKind, name: str) -> Asset | None:
        return self._assets.get((kind, name))

    def find_version(self, lineage: Lineage) -> Asset | None:
        """Return the open version of the asset that has `lineage`."""
        return next((asset for asset in self if asset.lineage is lineage), None)

    def find_used_keys(self, views: Iterable[View]) -> set[AssetKey]:
        """Return the keys of the assets that `views` name, or that their visible panels choose by default."""
        keys: set[AssetKey] = set()
        for view in views:
            for marker, names in iter_asset_fields(view):
                keys.update((marker.kind, name) for name in names if marker.implicit != "others")
            for marker, names in iter_asset_fields(tuple(getattr(view.panels, key) for key in view.panes)):
                excluded_names = {*names, getattr(view, marker.kind)}
                others = [
                    key for key in self._assets if key[0] == marker.kind and key[1] not in excluded_names
                ]
                if marker.implicit == "others":
                    keys.update(others)
                elif marker.implicit == "latest" and not names:
                    keys.update(others[-1:])
        return keys

    def list_unopened_sources(self, scenes: Sequence[Scene]) -> list[AssetSource]:
        """Return the pending sources, and the closed ones that `scenes` use."""
        closed_keys = self._closed_sources.keys() - self._assets.keys()
        keys = closed_keys & self.find_used_keys(scene.view for scene in scenes) if closed_keys else set()
        return [*self.pending_sources, *(self._closed_sources[key] for key in sorted(keys))]

    def create_unique_name(self, kind: AssetKind, base_name: str) -> str:
        names = (f"{base_name} ({number})" if number > 1 else base_name for number in count(1))
        return next(name for name in names if not self.find_asset(kind, name))

    def add_asset(self, asset: Asset) -> None:
        """Add `asset`, replacing any asset of the same kind and name."""
        is_replacement = asset.key in self._assets
        self.pending_sources = [source for source in self.pending_sources if source.key != asset.key]
        self._closed_sources.pop(asset.key, None)
        self._assets[asset.key] = asset
        if is_replacement:
            self._release_results()
        self.changed.emit()

    def remove_asset(self, asset: Asset) -> None:
        del self._assets[asset.key]
        if source := (asset.lineage.saved or asset).source:
            self._closed_sources[asset.key] = source
        self._release_results()
        self.changed.emit()

    def merge_assets(self, assets: Sequence[Asset], sources: Sequence[AssetSource]) -> None:
        """Add those of another workspace. An open asset of the same name is renamed if no file holds it."""
        new_keys = {asset.key for asset in assets} | {source.key for source in sources}
        for asset in self:
            if asset.key in new_keys and asset.source not in sources:
                is_pasted = asset.source and asset.source.is_pasted and not asset.packed_in
                if asset.is_unsaved or is_pasted:
                    self._rename_asset(asset, new_keys)
                else:
                    self.remove_asset(asset)
        self._closed_sources.clear()
        self.pending_sources = [source for source in sources if source.key not in self._assets]
        for asset in assets:
            self.add_asset(asset)

    def _rename_asset(self, asset: Asset, reserved_keys: set[AssetKey]) -> None:
        keys = ((asset.kind, f"{asset.name} ({number})") for number in count(2))
        _, name = next(key for key in keys if key not in self._assets and key not in reserved_keys)
        del self._assets[asset.key]
        for version in filter(None, (asset, asset.lineage.saved)):
            version.name = name
            version.source = version.source and replace(version.source, name=name)
        self.add_asset(asset)

    # Saved and edited versions.

    def set_gold(self, asset: Asset, gold: Any) -> Asset:
        """Replace the labeled `asset` by a version with the tags `gold`, and return it. The cache stays."""
        if not asset.is_unsaved:
            asset.lineage.saved = asset
        return self._derive_version(asset, gold)

    def _derive_version(self, asset: Asset, gold: Any) -> Asset:
        version = asset.lineage.saved
        if version is None or len(gold.find_differences(version.value.gold)):
            base = version or asset
            value = replace(base.value, gold=gold)
            version = Asset.from_value(asset.kind, asset.name, value, is_unsaved=True)
            version.packed_in = base.packed_in
            version.lineage = asset.lineage
        self._assets[asset.key] = version
        self.changed.emit()
        return version

    def mark_saved(self, asset: Asset) -> None:
        """Record that `asset` is in a file. Edits that were made during the save stay unsaved."""
        asset.is_unsaved = False
        if asset.kind == "labelled" and (current := self.find_version(asset.lineage)):
            asset.lineage.saved = asset
            self._derive_version(current, current.value.gold)

    def detach_from_file(self, path: Path) -> None:
        """Record that `path` was overwritten, so the assets that it held may now exist only in memory."""
        for asset in self:
            for version in filter(None, (asset, asset.lineage.saved)):
                was_packed = version.packed_in == path
                if was_packed:
                    version.packed_in = None
                if path in version.source.files if version.source else was_packed:
                    version.detach_source()

    def _release_results(self) -> None:
        self.result_cache.clear()
        self.asset_closed.emit()
