import weakref

import numpy as np
import pytest

from wordscope import core
from wordscope.app.jobs.runner import JobRunner
from wordscope.core.messages import Message


def test_cancel_button_stops_a_job_and_a_replaced_job_never_reports(user):
    def run_until_cancelled(progress):
        while True:
            progress.report_step(Message("Working"), 0.5)

    outcomes = []
    runner = JobRunner(user.workspace.jobs)
    runner.start(Message("First"), lambda progress: "stale", outcomes.append)
    runner.start(
        Message("Second"), run_until_cancelled, outcomes.append, lambda error: outcomes.append(type(error))
    )
    user.wait_until(user.window.status_bar.cancel_button.isVisible)
    user.click_widget(user.window.status_bar.cancel_button)
    assert outcomes == [core.Cancelled]


@pytest.mark.parametrize(
    ("error_type", "arguments"), [(core.Cancelled, []), (core.InputError, ["Invalid."]), (MemoryError, [])]
)
def test_failed_job_frees_its_arrays_without_a_collection(user, error_type, arguments):
    array_refs = []

    def allocate_and_raise(progress):
        matrix = np.zeros(10)
        array_refs.append(weakref.ref(matrix))
        raise error_type(*arguments)

    outcomes = []
    JobRunner(user.workspace.jobs).start(None, allocate_and_raise, outcomes.append, outcomes.append)
    user.wait_until_idle()
    assert len(outcomes) == 1
    assert array_refs[0]() is None
