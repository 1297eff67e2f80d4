"""The base class of the schemas of stored JSON."""

from typing import Any

import msgspec


class StoredStruct(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A stored JSON object, in which an unknown key or a value of the wrong type is an error.

    `msgspec.field(name=...)` declares a stored key apart from its Python name. Parse with `json.loads` and
    validate with `msgspec.convert`: msgspec's parser rejects NaN and lone surrogates, which files contain.
    """


def encode_struct(struct: StoredStruct) -> dict[str, Any]:
    """Return `struct` as JSON values under its stored keys."""
    values: dict[str, Any] = msgspec.to_builtins(struct, enc_hook=_convert_subclass)
    return values


def _convert_subclass(value: object) -> object:
    """Return a `Message` or a `numpy.float64` as its built-in base type, which msgspec requires."""
    for base_type in (str, float):
        if isinstance(value, base_type):
            return base_type(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be stored as JSON")
