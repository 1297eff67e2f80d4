"""A memoized background computation."""

from collections.abc import Callable, Hashable, MutableMapping
from typing import Any

from wordscope.app.jobs.runner import JobPool, JobRunner
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

type ResultCache = MutableMapping[Hashable, Any]


class Task[*Inputs, Result]:
    """Runs `compute(*inputs, progress)` on a worker whenever `request` is called with new inputs.

    `compute` is a plain function of hashable inputs that touches no widget. `on_update` is called on the UI
    thread when a result, preview or error arrives. Results are stored in `cache`, if one is given, under
    their inputs; a large input can offer a `cache_key` attribute to be stored instead of itself.
    """

    def __init__(
        self,
        jobs: JobPool,
        title: Message | None,
        compute: Callable[[*Inputs, Progress], Result],
        on_update: Callable[[], object],
        cache: ResultCache | None = None,
        has_previews: bool = False,
    ) -> None:
        self._runner = JobRunner(jobs)
        self._title = title
        self._compute = compute
        self._on_update = on_update
        self._cache = cache
        self._has_previews = has_previews
        self._inputs: tuple[*Inputs] | None = None
        self.result: Result | None = None  # For the latest inputs.
        self.preview: Any = None  # The latest partial result of the running job.
        self.error: Exception | None = None  # Stays until the next result, so that a notice does not flicker.

    @property
    def is_running(self) -> bool:
        return self._runner.job is not None

    def request(self, *inputs: *Inputs) -> Result | None:
        """Return the result for `inputs`, or None while it is being computed or after an error."""
        if inputs != self._inputs:
            self._inputs = inputs
            self.result = self.preview = None
            if self._cache is not None and self._cache_key in self._cache:
                self._runner.cancel()
                self.result = self._cache[self._cache_key]
                self.error = None
            else:
                compute = self._compute
                self._runner.start(
                    self._title,
                    lambda progress: compute(*inputs, progress),
                    self._on_result,
                    self._on_error,
                    self._on_preview if self._has_previews else None,
                )
        return self.result

    def reset(self) -> None:
        """Cancel the job and release the inputs and the result."""
        self._runner.cancel()
        self._inputs = None
        self.result = self.preview = self.error = None

    @property
    def _cache_key(self) -> Hashable:
        return self._compute, *(getattr(value, "cache_key", value) for value in self._inputs or ())

    def _on_result(self, result: Result) -> None:
        self.result = result
        self.preview = self.error = None
        if self._cache is not None:
            self._cache[self._cache_key] = result
        self._on_update()

    def _on_preview(self, preview: object) -> None:
        self.preview = preview
        self.error = None
        self._on_update()

    def _on_error(self, error: Exception) -> None:
        self.error = error.with_traceback(None)  # The frames would keep a closed model alive.
        self.preview = None
        self._on_update()
