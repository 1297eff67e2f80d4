"""The stored metadata of a tagger. Changing a key or a value requires a migration in `TAGGER_FILE`."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from wordscope.core.io.container import Contents, FileType
from wordscope.core.io.schema import StoredStruct
from wordscope.core.tagging.model.features import FeatureSet


def _migrate_version_1(contents: Contents) -> Contents:
    """Version 2 adds only optional keys and arrays, whose absence gives the behavior of version 1.

    A tagger that is packed in a workspace therefore needs no workspace migration.
    """
    return contents


TAGGER_FILE = FileType("tagger", (_migrate_version_1,))

type Combination = Literal["concatenate", "sum", "average"]


class TokenizerMetadata(StoredStruct, frozen=True, omit_defaults=True):
    abbreviations: tuple[str, ...]
    split_hyphens: bool
    split_clitics: bool
    split_han: bool
    split_abbreviations: tuple[str, ...] = ()
    split_characters: bool = False
    split_rules: tuple[tuple[str, int], ...] = ()


class TaggerMetadata(StoredStruct, frozen=True, omit_defaults=True):
    entity_types: tuple[str, ...] = field(name="types")
    radius: Annotated[int, Meta(ge=0)]
    combination: Combination = field(name="combine")
    feature_set: FeatureSet = field(name="features")
    layer_sizes: Annotated[tuple[int, ...], Meta(min_length=2)] = field(name="sizes")
    tokenizer: TokenizerMetadata = field(name="style")
    info: dict[str, Any]  # Free-form provenance, which is preserved and only displayed.
    adjacency_penalty: Annotated[float, Meta(ge=0)] = 0.0
    span_threshold: Annotated[float, Meta(ge=0.01, le=1)] | None = None
