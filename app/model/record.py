"""The base class of every value that a workspace file stores."""

from typing import Any, Protocol, cast

from wordscope.core.io.schema import StoredStruct

# The visible (left, right, bottom, top) of a plot, or () to fit its contents.
type Zoom = tuple[float, ...]


class Record(StoredStruct, frozen=True):
    """An immutable value whose field types are validated when it is read from a file.

    A field's stored key is its name, or the `name` given to `msgspec.field`. To rename a field, declare its
    stored key. Any other change of keys or values needs a step in `migrations.py`.
    """


class Replaceable[**Fields, Value](Protocol):
    """Lets mypy check keyword arguments against the fields of a `Record`."""

    def __replace__(self, *args: Fields.args, **kwargs: Fields.kwargs) -> Value: ...


def replace_fields[**Fields, Value](
    record: Replaceable[Fields, Value], *args: Fields.args, **changes: Fields.kwargs
) -> Value:
    """Return a copy of `record` with `changes`. Unlike `copy.replace`, this is type-checked."""
    return record.__replace__(*args, **changes)


def get_field_name(field: object) -> str:
    """Return the name of a field that is given as a class attribute, such as `View.query`."""
    return cast(str, cast(Any, field).__name__)
