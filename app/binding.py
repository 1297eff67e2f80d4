"""Typed two-way access to one value, which connects a control to the state that it edits."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Binding[Value]:
    name: str
    get: Callable[[], Value]
    set: Callable[[Value], None]
