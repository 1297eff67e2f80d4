"""Reading each kind of asset from its files. Every function here may run on a worker thread."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordscope import core
from wordscope.app.model.library import Asset, AssetSource
from wordscope.app.model.view import AssetKind
from wordscope.core.errors import InputError
from wordscope.core.io import container
from wordscope.core.progress import Progress

_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_LABELLED_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio", ".bioes")
_MAX_CONFIG_BYTES = 1_000_000
_MATRIX_SUFFIXES = (".tsv", ".npy", ".npz")


def read_source(source: AssetSource, progress: Progress | None = None, *, can_ask: bool = False) -> Any:
    """Read `source`. With `can_ask`, tags that may be predictions raise `RolesError`, not a warning.

    `can_ask` means that the user named the source, so a hub model may be downloaded.
    """
    options = source.options.to_keywords()
    match source.kind:
        case "vectors":
            return core.load(source.paths[0], progress=progress, **options)
        case "tagger":
            location = source.paths[0] if source.paths else source.options.hub_name or ""
            return core.load_predictor(location, progress, allow_download=can_ask)
        case "labelled":
            return core.read_labelled(
                source.paths[0], needs_predictions=can_ask, progress=progress, **options
            )
        case "corpus" if source.paths:
            return core.read_corpus(source.paths, progress=progress, **options)
        case "corpus":
            return core.corpus_of(progress=progress, **options)


def load_asset(source: AssetSource, progress: Progress, *, can_ask: bool = False) -> Asset:
    """Read `source` and build the lookup tables that the UI thread would otherwise wait for."""
    value = read_source(source, progress, can_ask=can_ask)
    if source.kind == "vectors":
        value.warm_caches()
    elif source.kind == "corpus":
        _ = value.vocabulary.index
    asset = Asset.from_value(source.kind, source.name, value, source)
    asset.is_packable = source.kind != "tagger" or isinstance(value, core.Tagger)
    return asset


def get_asset_name(path: Path) -> str:
    name = path.name
    for suffix in _COMPRESSION_SUFFIXES:
        name = name.removesuffix(suffix)
    return name


def detect_container_kind(path: Path) -> str | None:
    """Return the kind of a wordscope file. A damaged one goes by suffix, so that its reader says why."""
    try:
        return container.read_file_kind(path)
    except InputError:
        return {".wst": "tagger", ".wsw": "workspace"}.get(path.suffix.lower())


def _is_token_classifier(path: Path) -> bool:
    try:
        with (path / "config.json").open("rb") as file:
            return b"ForTokenClassification" in file.read(_MAX_CONFIG_BYTES)
    except OSError:
        return False


def guess_asset_kind(path: Path) -> AssetKind:
    if _is_token_classifier(path) or detect_container_kind(path) == "tagger":
        return "tagger"
    return "labelled" if Path(get_asset_name(path)).suffix.lower() in _LABELLED_SUFFIXES else "vectors"


def has_matrix_file(paths: Sequence[Path]) -> bool:
    """Return whether any of `paths` has a format that can hold a matrix without its words."""
    return any(path.suffix.lower() in _MATRIX_SUFFIXES for path in paths)
