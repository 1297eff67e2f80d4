"""Background jobs. Workers touch no QObject: their results reach the UI thread as queued calls."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal

from wordscope.core.errors import Cancelled, InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_MAX_THREADS = 16
_REPAINT_DELAY_SECONDS = 0.02


@dataclass(eq=False)
class Job:
    title: Message | None  # None shows no progress bar.
    progress: Progress = field(default_factory=Progress)
    start_time: float = field(default_factory=time.monotonic)
    stage: Message | None = None
    stage_start_time: float = field(default_factory=time.monotonic)
    fraction: float = 0
    future: Future[None] | None = None

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self.start_time

    @property
    def remaining_seconds(self) -> float | None:
        """The estimate for the current stage, or None if too little of it has run."""
        stage_seconds = time.monotonic() - self.stage_start_time
        if stage_seconds <= 1 or self.fraction <= 0.02:
            return None
        return stage_seconds * (1 - self.fraction) / self.fraction

    def record_step(self, stage: Message, fraction: float) -> None:
        if stage != self.stage:
            self.stage = stage
            self.stage_start_time = time.monotonic()
        self.fraction = fraction


class JobPool(QObject):
    """The threads and running jobs of one window."""

    changed = Signal()
    closing = Signal()
    warning_reported = Signal(object)  # A `Message`.
    failed = Signal(object)  # An exception that its job has no handler for.
    call_posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self.executor = ThreadPoolExecutor(_MAX_THREADS, "wordscope-job")
        self.is_closed = False
        self.call_posted.connect(self._run_posted_call, Qt.ConnectionType.QueuedConnection)

    def _run_posted_call(self, call: Callable[[], None]) -> None:
        if not self.is_closed:
            call()

    def cancel_all(self) -> None:
        for job in self.running:
            job.progress.cancel()

    def wait_for_recent_jobs(self, start_time: float) -> None:
        """Block briefly on the jobs started since `start_time`, so that quick ones cause only one repaint."""
        futures = [job.future for job in self.running if job.future and job.start_time >= start_time]
        wait(futures, _REPAINT_DELAY_SECONDS)

    def wait_until_idle(self, timeout_seconds: float | None = None) -> None:
        """Run the event loop until no job is running. Raise `TimeoutError` after `timeout_seconds`."""
        loop = QEventLoop()
        deadline = QTimer(loop, singleShot=True)
        if timeout_seconds is not None:
            deadline.start(round(1000 * timeout_seconds))
        loop.processEvents()
        while self.running:
            if timeout_seconds is not None and not deadline.isActive():
                raise TimeoutError(f"{len(self.running)} jobs still run after {timeout_seconds} s.")
            loop.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        loop.processEvents()

    def close(self) -> None:
        """Cancel all jobs and join their threads. No callback runs afterwards."""
        self.is_closed = True
        self.closing.emit()
        self.cancel_all()
        self.executor.shutdown(cancel_futures=True)
        self.running.clear()


class JobRunner:
    """Runs one job at a time. A new job cancels the previous one, whose callbacks then never run."""

    def __init__(self, jobs: JobPool) -> None:
        self._jobs = jobs
        self.job: Job | None = None
        self._previous_future: Future[None] | None = None

    def cancel(self) -> None:
        """Cancel the job and suppress its callbacks, except `on_finished`."""
        if self.job:
            self.job.progress.cancel()
        self.job = None

    def start[Result](
        self,
        title: Message | None,
        work: Callable[[Progress], Result],
        on_result: Callable[[Result], object],
        on_error: Callable[[InputError | Cancelled], object] | None = None,
        on_preview: Callable[[Any], object] | None = None,
        on_finished: Callable[[], object] | None = None,
    ) -> None:
        """Run `work` on a worker thread and the callbacks on this one.

        Without `on_error`, the pool's `failed` signal reports errors. `on_finished` runs after any outcome.
        """
        jobs = self._jobs
        if jobs.is_closed:
            return
        job = Job(title)
        previous_future = self._previous_future

        def call_if_current(callback: Callable[[Any], object], value: object) -> None:
            if self.job is job:
                callback(value)

        def post_call(callback: Callable[[Any], object], value: object) -> None:
            jobs.call_posted.emit(partial(call_if_current, callback, value))

        def report_error(error: Exception) -> None:
            if isinstance(error, MemoryError):
                error = InputError("There is not enough memory for this. Close a model, or use fewer words.")
            if on_error and isinstance(error, InputError | Cancelled):
                on_error(error)
            elif not isinstance(error, Cancelled):
                jobs.failed.emit(error)

        def finish_job(callback: Callable[[Any], object], value: object) -> None:
            job.title = None  # Hide the progress bar before `callback` can open a dialog.
            try:
                if self.job is job:
                    self.job = None
                    callback(value)
            finally:
                if not jobs.is_closed:  # The window may have closed while `callback` showed a dialog.
                    jobs.running.remove(job)
                    if on_finished:
                        on_finished()
                    jobs.changed.emit()

        def run_job() -> None:
            try:
                if previous_future:
                    previous_future.exception()  # Waiting keeps rapid restarts from occupying every thread.
                job.progress.raise_if_cancelled()
                completion = partial(finish_job, on_result, work(job.progress))
            except (Cancelled, InputError, MemoryError) as error:
                # The traceback's frames would keep the job's arrays alive until the next collection.
                completion = partial(finish_job, report_error, error.with_traceback(None))
            except Exception as error:
                completion = partial(finish_job, report_error, error)
            jobs.call_posted.emit(completion)

        self.cancel()
        job.progress = Progress(
            on_step=job.record_step,
            on_preview=on_preview and partial(post_call, on_preview),
            on_note=partial(post_call, jobs.warning_reported.emit),
        )
        self.job = job
        jobs.running.append(job)
        self._previous_future = job.future = jobs.executor.submit(run_job)
        jobs.changed.emit()
