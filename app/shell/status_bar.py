"""The status bar: the latest message, and the progress of any job that runs long enough to notice."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import Job
from wordscope.app.model.workspace import Workspace
from wordscope.app.widgets.basics import create_button, create_label, create_row, format_tooltip, wrap_layout
from wordscope.core.messages import Message

_MESSAGE_DURATION_MS = 20_000
_MESSAGE_MERGE_MS = 1500
_PROGRESS_DELAY_SECONDS = 0.25
_PROGRESS_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._jobs = workspace.jobs
        self.setSizeGripEnabled(False)
        self.setFixedHeight(26)
        self.message_label = create_label(role="muted")
        self.message_label.setMinimumWidth(1)
        self.message_label.setContentsMargins(8, 0, 0, 0)
        self._stage_label = create_label(role="muted")
        self._progress_bar = QProgressBar()
        self._progress_bar.setTextVisible(False)
        self._progress_bar.setFixedWidth(160)
        self._progress_bar.setAccessibleName(tr("Progress"))
        self.cancel_button = create_button(tr("Cancel"), self._cancel_job)
        self.cancel_button.setStyleSheet("padding: 0 10px")
        self._job_widget = wrap_layout(
            create_row(self._stage_label, self._progress_bar, self.cancel_button, spacing=10)
        )
        self.addWidget(self.message_label, 1)
        self.addPermanentWidget(self._job_widget)
        self._job_widget.hide()
        self._progress_timer = QTimer(self, interval=100)
        self._progress_timer.timeout.connect(self._update_progress)
        self._message_timer = QTimer(self, interval=_MESSAGE_DURATION_MS, singleShot=True)
        self._message_timer.timeout.connect(self.message_label.clear)
        self._jobs.changed.connect(self._update_progress)
        workspace.status_reported.connect(self._show_status)

    def _show_status(self, message: Message) -> None:
        text = tr(message)
        # Concatenate messages that arrive together, such as the warnings about one file.
        if self._message_timer.remainingTime() > _MESSAGE_DURATION_MS - _MESSAGE_MERGE_MS:
            text = f"{self.message_label.text()}  {text}"
        self.message_label.setText(text)
        self.message_label.setToolTip(format_tooltip(text))
        self._message_timer.start()

    def _find_displayed_job(self) -> Job | None:
        for job in reversed(self._jobs.running):
            if job.title and job.elapsed_seconds > _PROGRESS_DELAY_SECONDS and not job.progress.is_cancelled:
                return job
        return None

    def _cancel_job(self) -> None:
        if job := self._find_displayed_job():
            job.progress.cancel()

    def _update_progress(self) -> None:
        if not self._jobs.running:
            self._progress_timer.stop()
        elif not self._progress_timer.isActive():
            self._progress_timer.start()
        job = self._find_displayed_job()
        self._job_widget.setVisible(job is not None)
        if job:
            stage = job.stage or job.title or ""
            text = tr(stage)
            if (seconds := job.remaining_seconds) is not None:
                text += " · " + tr("{seconds:.0f} s left", seconds=seconds)
            self._stage_label.setText(text)
            self._progress_bar.setRange(0, _PROGRESS_STEPS if job.stage else 0)
            self._progress_bar.setValue(int(_PROGRESS_STEPS * job.fraction))
