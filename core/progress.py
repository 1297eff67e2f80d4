"""Progress reporting and cancellation of long operations."""

import threading
import time
from collections.abc import Callable
from typing import Any

from wordscope.core.errors import Cancelled
from wordscope.core.messages import Message

_MIN_PREVIEW_INTERVAL_SECONDS = 0.25
_WORK_TO_PREVIEW_RATIO = 25


class Progress:
    """Receives the reports of a long operation, and stops it from any thread.

    Args:
        on_step: Called with the name of the current stage and its completed fraction, from 0 to 1.
        on_preview: Called with partial results, such as the vectors during training.
        on_note: Called with the text of each warning.
    """

    def __init__(
        self,
        on_step: Callable[[Message, float], None] | None = None,
        on_preview: Callable[[Any], None] | None = None,
        on_note: Callable[[Message], None] | None = None,
    ) -> None:
        self._on_step = on_step
        self._on_preview = on_preview
        self._on_note = on_note
        self._cancel_event = threading.Event()
        self._finish_event = threading.Event()
        self._next_preview_time = 0.0

    def cancel(self) -> None:
        """Make the operation raise `Cancelled` at its next step."""
        self._cancel_event.set()

    def finish_early(self) -> None:
        """Make training stop at its next step and return the current model."""
        self._finish_event.set()

    @property
    def is_finishing(self) -> bool:
        return self._finish_event.is_set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancel_event.is_set()

    def raise_if_cancelled(self) -> None:
        """Raise `Cancelled` if `cancel` has been called."""
        if self.is_cancelled:
            raise Cancelled

    def report_step(self, stage: Message, fraction: float) -> None:
        """Report that `fraction` of `stage` is complete, or raise `Cancelled`."""
        self.raise_if_cancelled()
        if self._on_step:
            self._on_step(stage, min(fraction, 1.0))

    def report_warning(self, message: Message) -> None:
        """Report a problem that does not stop the operation."""
        if self._on_note:
            self._on_note(message)

    def report_preview(self, create_preview: Callable[[], object], *, force: bool = False) -> None:
        """Report `create_preview()`, throttled to 1/25 of the CPU time unless `force` is set."""
        start_time = time.monotonic()
        start_cpu_time = time.thread_time()
        if self._on_preview and (force or start_time >= self._next_preview_time):
            self._on_preview(create_preview())
            cpu_seconds = time.thread_time() - start_cpu_time
            interval = max(_MIN_PREVIEW_INTERVAL_SECONDS, _WORK_TO_PREVIEW_RATIO * cpu_seconds)
            self._next_preview_time = start_time + interval

    def create_silent_child(self) -> Progress:
        """Return a `Progress` that is cancelled with this one and reports nothing."""
        child = Progress()
        child._cancel_event = self._cancel_event
        return child
