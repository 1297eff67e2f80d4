"""The values in a workspace's undo history."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordscope.app.model.library import Asset, Library, Lineage
from wordscope.app.model.view import Scene, View, WordSet


class GoldState(NamedTuple):
    """The gold tags of a labeled asset, compressed because the history holds hundreds."""

    lineage: Lineage
    types: tuple[str, ...]
    codes: bytes

    @classmethod
    def from_asset(cls, asset: Asset) -> GoldState:
        gold = asset.value.gold
        return cls(asset.lineage, gold.types, zlib.compress(gold.codes.astype(np.int16).tobytes(), 1))

    def restore_tags(self, library: Library) -> GoldState | None:
        """Apply these tags, and return those that they replace, or None if the asset has been closed."""
        if not (asset := library.find_version(self.lineage)):
            return None
        codes = np.frombuffer(zlib.decompress(self.codes), np.int16).copy()
        library.set_gold(asset, replace(asset.value.gold, types=self.types, codes=codes))
        return GoldState.from_asset(asset)


class UndoState(NamedTuple):
    view: View
    scenes: tuple[Scene, ...]
    word_sets: tuple[WordSet, ...]
    gold: GoldState | None = None  # Only in a step that changes tags.


class Snapshot(NamedTuple):
    state: UndoState
    undo_stack: list[UndoState]
    redo_stack: list[UndoState]
