"""Thread-safe caching of expensive properties."""

import threading
from functools import cached_property
from typing import Any, Self, overload


class shared_property[Value](cached_property[Value]):
    """A `cached_property` that one thread computes while concurrent callers wait."""

    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None) -> Value: ...
    def __get__(self, instance: object, owner: type[Any] | None = None) -> Self | Value:
        if instance is None:
            return self
        lock_name = f"_{self.attrname}_lock"
        with vars(instance).setdefault(lock_name, threading.Lock()):
            value = super().__get__(instance, owner)
            vars(instance).pop(lock_name, None)  # A lock would make the instance uncopyable.
            return value
