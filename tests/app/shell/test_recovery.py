import numpy as np
import pytest

from tests.app.driver import TIMEOUT_SECONDS
from tests.app.helpers import capture_scenes
from wordscope import core
from wordscope.app.main import Application
from wordscope.app.model.view import DEMO_NAME
from wordscope.core.io.container import MAGIC
from wordscope.core.utils.paths import get_config_directory


@pytest.fixture
def window_factory(user):
    """A function that starts the application again and returns its window."""
    windows = []

    def start_application():
        windows.append(Application([]).window)
        windows[-1].workspace.jobs.wait_until_idle(TIMEOUT_SECONDS)
        return windows[-1]

    yield start_application
    while windows:
        window = windows.pop()
        window.shut_down()
        window.deleteLater()


def test_scenes_and_a_trained_model_are_restored_after_a_crash(user, window_factory):
    capture_scenes(user, "cat")
    user.workspace.add_trained_model("vectors", "mine", core.Embedding.of("abcd", np.eye(4)))
    user.wait_until_idle()
    user.window.recovery.autosave_state()
    user.wait_until_idle()
    user.window.recovery.release_locks()
    window = window_factory()
    assert window.workspace.scenes == user.workspace.scenes
    assert window.workspace.get_embedding().words == list("abcd")
    assert window.document.is_modified
    assert [asset.name for asset in window.document.unsaved_assets] == ["mine"]


def test_discarded_model_is_not_restored(user, window_factory):
    user.workspace.add_trained_model("vectors", "mine", core.Embedding.of("abcd", np.eye(4)))
    user.answer_dialogs("Discard")
    assert user.window.close()
    window = window_factory()
    assert window.workspace.view.vectors == DEMO_NAME
    assert window.active_panel.error is None


def test_corrupt_settings_do_not_prevent_startup(window_factory):
    directory = get_config_directory()
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "settings.ini").write_bytes(
        b"[General]\ngeometry=7\ntheme=@Size(1 2)\npanes=@ByteArray(x)\n\xff[["
    )
    (directory / "last.wsw").write_bytes(MAGIC + b"nonsense")
    assert window_factory().active_panel.ranking_chart.bars
