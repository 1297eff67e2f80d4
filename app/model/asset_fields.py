"""Marks the fields of stored state that name an asset, so that the assets of a view can be listed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, get_type_hints

from wordscope.app.model.record import Record


@dataclass(frozen=True)
class AssetField:
    """Annotates a field that holds the library name of an asset of `kind`, or a tuple of such names.

    `implicit` describes a visible panel that chooses among the open assets: with "latest", an empty field
    means the inactive asset that was opened last; with "others", the field lists the assets to exclude.
    `is_used` receives the record, and returns whether the field applies in its state.
    """

    kind: str
    implicit: Literal["latest", "others"] | None = None
    is_used: Callable[[Any], bool] = lambda _: True


VectorsName = Annotated[str, AssetField("vectors")]
TaggerName = Annotated[str, AssetField("tagger")]
CorpusName = Annotated[str, AssetField("corpus")]
LabelledName = Annotated[str, AssetField("labelled")]


def _find_marker(annotation: object) -> AssetField | None:
    parts = (*getattr(annotation, "__metadata__", ()), *getattr(annotation, "__args__", ()))
    markers = (part if isinstance(part, AssetField) else _find_marker(part) for part in parts)
    return next(filter(None, markers), None)


@cache
def get_asset_fields(record_type: type[Record]) -> dict[str, AssetField]:
    annotations = get_type_hints(record_type, include_extras=True)
    return {name: marker for name, annotation in annotations.items() if (marker := _find_marker(annotation))}


def iter_asset_fields(value: object) -> Iterator[tuple[AssetField, Sequence[str]]]:
    """Yield the marker and the non-empty names of each marked field that applies, at any depth of `value`."""
    if isinstance(value, tuple):
        for item in value:
            yield from iter_asset_fields(item)
    elif isinstance(value, Record):
        markers = get_asset_fields(type(value))
        for name in value.__struct_fields__:
            item = getattr(value, name)
            if name not in markers:
                yield from iter_asset_fields(item)
            elif markers[name].is_used(value):
                yield markers[name], list(filter(None, item if isinstance(item, tuple) else [item]))
