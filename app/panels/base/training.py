"""The base class of the panels that train a model."""

from collections.abc import Callable
from functools import partial
from typing import Any

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.view import PanelKey
from wordscope.app.model.workspace import MissingAssetError, Workspace
from wordscope.app.panels.base.panel import Panel
from wordscope.core.errors import Cancelled, InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress


class BaseTrainingPanel[State, Request, Result](Panel[State]):
    """Trains only when Train is pressed, and adds the model to the library even if the panel is hidden.

    A `Request` holds the settings and asset names of one run. While it runs, `refresh_view` draws
    `running_request` and `preview`. A failure shows over the cards until the request changes.
    """

    def __init__(self, workspace: Workspace, key: PanelKey) -> None:
        self._runner = JobRunner(workspace.jobs)
        self._failure: tuple[Request, InputError] | None = None
        self.running_request: Request | None = None
        self.preview: Any = None  # The latest partial result of `running_request`.
        super().__init__(workspace, key)

    def create_request(self) -> Request:
        """Return the request that the controls describe."""
        raise NotImplementedError

    def create_training_function(self, request: Request) -> Callable[[Progress], Result]:
        """Return the worker function for `request`, or raise `MissingAssetError`."""
        raise NotImplementedError

    def add_trained_model(self, request: Request, result: Result) -> Message:
        """Add the model to the library and to the state, and return a message for the status bar."""
        raise NotImplementedError

    @property
    def is_training(self) -> bool:
        return self.running_request is not None

    @property
    def can_cancel(self) -> bool:
        return self.is_training

    def add_training_buttons(self) -> None:
        controls = self.controls
        controls.add_button(
            "train",
            tr("Train"),
            self.start_training,
            is_primary=True,
            visible_when=lambda: not self.is_training,
        )
        controls.add_button(
            "stop",
            tr("Stop and keep"),
            self._stop_training,
            tr("Stop early, and keep the model as it is."),
            is_primary=True,
            visible_when=lambda: self.is_training,
        )
        tooltip = tr("Stop, and keep nothing.")
        controls.add_button(
            "cancel", tr("Cancel"), self.cancel_training, tooltip, visible_when=lambda: self.can_cancel
        )

    def start_training(self) -> None:
        request = self.create_request()
        try:
            train_model = self.create_training_function(request)
        except MissingAssetError:
            return  # `refresh_view` already reports it.
        self._failure = None
        self.running_request = request
        on_result = partial(self._on_result, request)
        self._runner.start(
            Message("Training"), train_model, on_result, partial(self._on_error, request), self._on_preview
        )
        self.request_refresh()

    def _stop_training(self) -> None:
        if self._runner.job:
            self._runner.job.progress.finish_early()

    def cancel_training(self) -> None:
        self._runner.cancel()
        self._clear_run()

    def _on_preview(self, preview: object) -> None:
        self.preview = preview
        self.request_refresh()

    def _on_result(self, request: Request, result: Result) -> None:
        with self.workspace.batch_changes():
            status = self.add_trained_model(request, result)
        self.workspace.show_status(status)
        self._clear_run()

    def _on_error(self, request: Request, error: InputError | Cancelled) -> None:
        if isinstance(error, InputError):
            self._failure = request, error
        self._clear_run()

    def _clear_run(self) -> None:
        self.running_request = self.preview = None
        self.request_refresh()

    @property
    def error(self) -> Exception | None:
        if super().error is None and self._failure and self._failure[0] == self.create_request():
            return self._failure[1]
        return super().error
