"""Windows refuses to replace a file that is still open or memory-mapped."""

import numpy as np
from PySide6.QtCore import Qt

from tests.app.driver import CONTROL, WindowDriver
from tests.app.helpers import capture_scenes
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core.progress import Progress


def test_reopened_workspace_with_a_packed_model_is_saved_over_its_file(user, tmp_path):
    path = tmp_path / "talk.wsw"
    (tmp_path / "toy.txt").write_text("a 1 0\nb 0 1\nc 1 1\nd 2 1\n")
    user.window.open_files([tmp_path / "toy.txt"])
    user.wait_until_idle()
    capture_scenes(user, "a + b")
    user.answer_dialogs(path, "Pack them in")
    user.press_shortcut(Qt.Key.Key_S, CONTROL)

    second_user = WindowDriver()
    try:
        second_user.window.open_files([path])
        second_user.wait_until_idle()
        capture_scenes(second_user, "c + d")
        second_user.press_shortcut(Qt.Key.Key_S, CONTROL)
        assert len(read_workspace(path, Progress()).scenes) == 2
        path.unlink()
        np.testing.assert_array_equal(second_user.workspace.get_embedding().vectors[3], [2, 1])
    finally:
        second_user.close()
    assert not second_user.unexpected_errors
