"""Saving and opening workspaces, and the questions about unsaved work."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.app.driver import CONTROL, WindowDriver
from tests.app.helpers import capture_scenes, list_scene_queries
from wordscope import core
from wordscope.app.model.view import View


@pytest.fixture
def lecture_directory(user, tmp_path):
    """The files of a workspace with two scenes: one on the demo, one on vectors, a corpus and tagged data."""
    directory = tmp_path / "lecture files"
    directory.mkdir()
    (directory / "toy.txt").write_text("a 1 0\nb 0 1\nc 1 1\nd 2 1\n")
    (directory / "text.txt").write_text("a b c\nb c d\n")
    (directory / "tags.conll").write_text("Paris B-LOC\nis O\n\nBob B-PER\nran O\n")
    capture_scenes(user, "cat")
    user.window.opener.open_paths([directory / "text.txt"], "corpus")
    user.window.open_files([directory / "toy.txt", directory / "tags.conll"])
    user.wait_until_idle()
    user.open_panel("analogy")
    capture_scenes(user, "a + b")
    return directory


@pytest.fixture
def second_user(user):
    driver = WindowDriver()
    yield driver
    driver.close()
    assert not driver.unexpected_errors


def save_workspace(user, path, packing_answer):
    user.answer_dialogs(path, packing_answer)
    user.press_shortcut(Qt.Key.Key_S, CONTROL)
    assert not user.window.isWindowModified()


def open_workspace(user, path):
    user.window.open_files([path])
    user.wait_until_idle()


def test_packed_workspace_opens_without_the_original_files(user, lecture_directory, tmp_path, second_user):
    save_workspace(user, tmp_path / "talk.wsw", "Pack them in")
    shutil.rmtree(lecture_directory)
    open_workspace(second_user, tmp_path / "talk.wsw")
    workspace = second_user.workspace
    assert workspace.scenes == user.workspace.scenes
    assert second_user.window.scenes.current_index == 1
    assert second_user.window.active_panel.ranking_chart.bars[0].link == "c"
    assert workspace.get_asset("labelled").value.gold.get_names() == ["B-LOC", "O", "B-PER", "O"]
    counts = core.count(workspace.get_asset("corpus").value, ["b", "c"], window=1)
    assert counts.matrix.toarray().tolist() == [[0, 2], [2, 0]]


def test_referenced_files_move_with_their_directory(user, lecture_directory, tmp_path, second_user):
    save_workspace(user, lecture_directory / "talk.wsw", "Refer to them")
    lecture_directory.rename(tmp_path / "moved")
    open_workspace(second_user, tmp_path / "moved" / "talk.wsw")
    assert second_user.workspace.get_embedding().words == list("abcd")


def test_missing_model_is_asked_for_and_the_rest_opens(user, lecture_directory, tmp_path, second_user):
    workspace_path = lecture_directory / "talk.wsw"
    save_workspace(user, workspace_path, "Refer to them")
    (lecture_directory / "toy.txt").rename(tmp_path / "moved.txt")
    second_user.answer_dialogs("Skip")
    open_workspace(second_user, workspace_path)
    assert "toy.txt" in str(second_user.window.active_panel.error)
    second_user.click_row(second_user.window.scene_strip, 0)
    assert second_user.window.active_panel.error is None
    second_user.run_command("save")
    second_user.answer_dialogs("Find it…", tmp_path / "moved.txt")
    open_workspace(second_user, workspace_path)
    assert second_user.workspace.get_embedding("toy.txt").words == list("abcd")


def test_new_workspace_asks_about_unsaved_scenes(user):
    capture_scenes(user, "cat")
    user.answer_dialogs("Cancel")
    user.press_shortcut(Qt.Key.Key_N, CONTROL)
    assert list_scene_queries(user) == ["cat"]
    user.answer_dialogs("Discard")
    user.press_shortcut(Qt.Key.Key_N, CONTROL)
    assert user.workspace.scenes == ()
    assert user.workspace.view == View()


def test_closing_asks_about_a_trained_model_and_saves_it(user, tmp_path):
    embedding = core.Embedding.of("abc", np.eye(3))
    user.workspace.add_trained_model("vectors", "mine", embedding)
    user.answer_dialogs("Cancel")
    assert not user.window.close()
    user.answer_dialogs("Save…", tmp_path / "mine.wsv")
    user.window.close()
    user.wait_until(user.window.isHidden)
    assert np.array_equal(core.load(tmp_path / "mine.wsv").vectors, embedding.vectors)


def test_failed_save_keeps_the_window_open(user, tmp_path):
    user.workspace.add_trained_model("vectors", "mine", core.Embedding.of("abc", np.eye(3)))
    user.answer_dialogs("Save…", tmp_path / "mine.xyz")
    user.window.close()
    user.wait_until_idle()
    assert user.window.isVisible()
    assert "Cannot infer the format" in user.messages[-1]
    assert user.window.document.unsaved_assets


def test_scene_captured_in_a_tour_goes_into_the_lecture(user):
    capture_scenes(user, "cat")
    user.window.document.open_tour("analogies")
    user.wait_until_idle()
    capture_scenes(user, "dog")
    assert list_scene_queries(user) == ["cat", "dog"]
    assert not user.window.leave_tour_button.isVisible()


def test_conflicting_save_shows_a_dialog(user, second_user, tmp_path):
    user.answer_dialogs(tmp_path / "talk.wsw")
    user.press_shortcut(Qt.Key.Key_S, CONTROL)
    open_workspace(second_user, tmp_path / "talk.wsw")
    capture_scenes(second_user, "dog")
    second_user.press_shortcut(Qt.Key.Key_S, CONTROL)
    user.answer_dialogs("Cancel")
    user.press_shortcut(Qt.Key.Key_S, CONTROL)
    assert "The file has changed" in user.messages[-1]
