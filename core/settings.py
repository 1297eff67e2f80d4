"""Settings declared once with their bounds, for validation, command-line options and forms."""

import dataclasses
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wordscope.core.errors import InputError
from wordscope.core.messages import Message

# Products of smaller values underflow in float32.
MIN_MAGNITUDE = 1e-9


@dataclass(frozen=True)
class Option:
    """The declaration of one setting; `choices` maps each allowed value to its display name."""

    value_type: type
    label: Message
    help: Message
    minimum: float
    maximum: float
    choices: Mapping[str, Message]

    def validate(self, name: str, value: Any) -> None:
        """Raise `InputError` if `value` is not allowed for the setting `name`."""
        if self.choices:
            is_valid = isinstance(value, str) and value in self.choices
            expected = Message("one of {choices}", choices=", ".join(self.choices))
        elif self.value_type is bool:
            is_valid = value in (True, False)
            expected = Message("True or False")
        else:
            comparable: Any = value  # float(value) overflows for a large integer.
            is_valid = isinstance(value, numbers.Real) and self.minimum <= comparable <= self.maximum
            bounds = {"minimum": self.minimum, "maximum": self.maximum}
            if self.value_type is int:
                is_valid = is_valid and value == int(value)
                expected = Message("an integer from {minimum:,} to {maximum:,}", **bounds)
            elif is_valid and 0 < abs(value) < MIN_MAGNITUDE:
                is_valid = False
                expected = Message("0 or at least {minimum}", minimum=MIN_MAGNITUDE)
            else:
                expected = Message("a number from {minimum:,} to {maximum:,}", **bounds)
        if not is_valid:
            raise InputError(
                "{name} must be {expected}, not {value}.",
                name=name.replace("_", "-"),
                expected=expected,
                value=_describe_value(value),
            )


def _describe_value(value: object) -> object:
    if isinstance(value, int) and abs(value) >= 10**20:
        return Message("an integer of over 20 digits")
    return repr(value) if isinstance(value, str) else value


def declare_option(
    value_type: type,
    default: Any,
    label: Message,
    help: Message,
    *,
    bounds: tuple[float, float] = (0, 0),
    choices: Mapping[str, Message] | None = None,
) -> Any:
    """Return a field of a `Settings` class; a `default` of None means that the value depends on the data."""
    option = Option(value_type, label, help, *bounds, choices or {})
    return dataclasses.field(default=default, metadata={"option": option})


@dataclass(frozen=True)
class Settings:
    """The base of dataclasses whose fields come from `declare_option` and are validated on construction."""

    def __post_init__(self) -> None:
        for name, option in self.get_options().items():
            if (value := getattr(self, name)) is not None:
                option.validate(name, value)

    @classmethod
    def validate_values(cls, **values: Any) -> dict[str, Any]:
        """Return the `values` that are not None, cast to their declared types, or raise `InputError`."""
        options = cls.get_options()
        if unknown_names := sorted(values.keys() - options.keys()):
            raise InputError(
                "There is no setting {name}. There are {names}.",
                name=unknown_names[0],
                names=", ".join(options),
            )
        specified = {name: value for name, value in values.items() if value is not None}
        cls(**specified)
        return {name: options[name].value_type(value) for name, value in specified.items()}

    @classmethod
    def get_options(cls) -> dict[str, Option]:
        """Return the declaration of each field by name."""
        return {field.name: field.metadata["option"] for field in dataclasses.fields(cls)}
