"""The document's state machine and its recovery, without a window."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.app.model.instance import Instance
from wordscope import core
from wordscope.app.model import recovery_store
from wordscope.app.model.library import Asset
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core.errors import InputError
from wordscope.core.utils.paths import get_config_directory


@pytest.fixture
def app(qapp):
    return Instance()


@pytest.fixture
def path(app, tmp_path):
    """The file of `app`, with one scene that uses a trained model."""
    app.train_model()
    app.capture_scene("saved")
    app.save_workspace(tmp_path / "talk.wsw")
    return tmp_path / "talk.wsw"


def read_scene_names(path):
    return [scene.name for scene in read_workspace(path).scenes]


def test_new_workspace_during_a_save_gets_its_own_file(app, path, tmp_path):
    app.capture_scene("in flight")
    app.document.save_workspace()
    app.document.create_workspace()
    app.capture_scene("other")
    app.save_workspace(tmp_path / "other.wsw")
    assert read_scene_names(path) == ["saved", "in flight"]
    assert read_scene_names(tmp_path / "other.wsw") == ["other"]


def test_failed_save_of_a_closed_workspace_asks_for_another_path(app, tmp_path):
    app.capture_scene("only copy")
    app.replies = [tmp_path / "missing" / "talk.wsw"]
    app.document.save_workspace()
    app.run_command(app.document.create_workspace, "Save as…", tmp_path / "talk.wsw")
    assert read_scene_names(tmp_path / "talk.wsw") == ["only copy"]
    assert app.document.path is None


def test_closing_a_packed_model_asks(app, path):
    app.run_command(lambda: app.document.close_asset(app.workspace.get_asset("vectors")), "Cancel")
    app.save_workspace()
    assert read_workspace(path).asset_keys == {("vectors", "mine")}


def test_discarded_deletion_does_not_return(app, path):
    app.workspace.set_scenes([])
    app.quit("Discard")
    restarted = Instance()
    assert restarted.list_scene_names() == ["saved"]
    assert restarted.document.path == path
    assert not restarted.document.is_modified


def test_each_instance_has_its_own_recovery(app):
    second = Instance()
    for instance, word in ((app, "first"), (second, "second")):
        instance.train_model(word)
        instance.run_command(instance.recovery.autosave_state)
    Instance().quit()
    app.crash()
    second.crash()
    restarted = Instance()
    assert "Recover" in restarted.recovery.warning
    restarted.run_command(lambda: restarted.recovery.restore_orphan(*restarted.recovery.orphans))
    assert {asset.value.words[0] for asset in restarted.document.unsaved_assets} == {"first", "second"}


def test_second_writer_gets_a_conflict_question(app, path):
    second = Instance()
    second.open_workspace(path)
    app.capture_scene("first")
    app.save_workspace()
    second.capture_scene("second")
    second.save_workspace("Cancel")
    assert read_scene_names(path) == ["saved", "first"]
    second.save_workspace("Replace")
    assert read_scene_names(path) == ["saved", "second"]


def test_full_disk_warns_and_keeps_the_scenes(app, monkeypatch):
    write_workspace = recovery_store.write_workspace

    def write_only_state(contents, *arguments):
        if contents.packed_assets:
            raise InputError("No space left on device.")
        write_workspace(contents, *arguments)

    monkeypatch.setattr(recovery_store, "write_workspace", write_only_state)
    app.train_model()
    app.capture_scene("small")
    app.crash()
    assert "No space left" in app.recovery.warning
    assert Instance().list_scene_names() == ["small"]


def test_packed_model_that_autosave_cannot_copy_is_restored_from_its_workspace(app, path, monkeypatch):
    def fail_to_store(*_):
        raise InputError("The disk is full.")

    app.capture_scene("unsaved")
    monkeypatch.setattr(recovery_store.AutosaveWriter, "_store_asset", fail_to_store)
    app.crash()
    restarted = Instance()
    restarted.save_workspace()
    assert read_scene_names(path) == ["saved", "unsaved"]
    assert read_workspace(path).packed_assets[0].value.words == list("axyz")


def test_unwritable_home_warns(qapp, tmp_path):
    (tmp_path / "home").write_text("A file where the directory belongs.")
    app = Instance()
    app.crash()
    assert "Autosave is failing" in app.recovery.warning


def test_deleted_file_can_be_packed(app, tmp_path):
    (tmp_path / "toy.txt").write_text("a 1 0\nb 0 1\nc 1 1\nd 2 1\n")
    app.open_asset("vectors", tmp_path / "toy.txt")
    app.save_workspace(tmp_path / "talk.wsw", "Refer to them")
    (tmp_path / "toy.txt").unlink()
    app.save_workspace("Pack them in")
    assert read_workspace(tmp_path / "talk.wsw").packed_assets[0].value.words == list("abcd")


def test_file_holds_only_what_the_workspace_uses(app, tmp_path):
    app.paste_text("a private note")
    app.train_model()
    app.document.create_workspace()
    app.capture_scene("unrelated")
    app.save_workspace(tmp_path / "talk.wsw")
    assert not read_workspace(tmp_path / "talk.wsw").asset_keys
    app.workspace.update_view(panes=("compare",))
    app.save_workspace()
    assert read_workspace(tmp_path / "talk.wsw").asset_keys == {("vectors", "mine")}


def test_lecture_returns_from_a_tour_with_its_history(app, path):
    app.capture_scene("unsaved")
    app.run_command(lambda: app.document.open_tour("analogies"))
    assert app.workspace.is_tour
    app.workspace.leave_tour()
    assert (app.list_scene_names(), app.document.path) == (["saved", "unsaved"], path)
    app.workspace.undo_change()
    assert not app.document.is_modified


def test_release_1_recovery_is_restored(qapp, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "files" / "format-1" / "config", get_config_directory())
    monkeypatch.setattr(
        "tests.app.model.instance.load_asset", lambda source, _: Asset(*source.key, dict, source)
    )
    Instance().crash()
    restarted = Instance()
    assert len(restarted.list_scene_names()) == 3
    assert [asset.name for asset in restarted.document.unsaved_assets] == ["Skip-gram", "neural-tuned"]
    assert not restarted.recovery.orphans


def test_window_without_recovery_leaves_the_last_state_alone(app):
    app.capture_scene("mine")
    app.crash()
    guest = Instance(has_recovery=False)
    assert guest.list_scene_names() == []
    guest.quit()
    assert Instance().list_scene_names() == ["mine"]


def test_lossy_save_writes_the_shown_role_and_asks_about_a_sidecar(app, tmp_path):
    embedding = replace(core.Embedding.of("abc", np.eye(3)), context=np.ones((3, 3), np.float32))
    asset = app.workspace.add_trained_model("vectors", "mine", embedding)
    app.workspace.update_view(role="context")
    (tmp_path / "out_metadata.tsv").write_text("unrelated")
    app.run_command(lambda: app.document.save_asset("vectors"), tmp_path / "out.tsv", "Cancel")
    assert (tmp_path / "out_metadata.tsv").read_text() == "unrelated"
    app.run_command(lambda: app.document.save_asset("vectors"), tmp_path / "out.vec")
    assert np.array_equal(core.load(tmp_path / "out.vec").vectors, embedding.context)
    assert "Saved out.vec, which omits: centre vectors." in app.messages
    assert asset.is_unsaved


def test_corrections_survive_a_crash_and_are_written_back(app, tmp_path):
    path = tmp_path / "tags.conll"
    path.write_text("Paris B-LOC\nis O\n\nBob O\nran O\n")
    app.open_asset("labelled", path)
    asset = app.workspace.get_asset("labelled")
    app.workspace.edit_asset(asset, asset.value.set_entity(2, 3, "PER"))
    app.workspace.undo_change()
    assert not app.document.unsaved_assets
    app.workspace.redo_change()
    app.crash()
    app = Instance()
    app.quit("Cancel")
    app.run_command(lambda: app.document.save_asset("labelled"))
    assert path.read_text() == "Paris B-LOC\nis O\n\nBob B-PER\nran O\n"
    app.quit()


def test_pasted_text_outlives_a_start_with_a_file_and_another_window(app, path):
    other = Instance()
    app.document.create_workspace()
    app.paste_text("first note")
    other.paste_text("second note")
    app.quit()
    other.quit()
    restarted = Instance(only_if_unsaved=True)
    restarted.open_workspace(path)
    restarted.run_command(lambda: restarted.recovery.restore_orphan(restarted.recovery.orphans[0]))
    texts = {asset.source.options.text for asset in restarted.library.list_assets("corpus") if asset.source}
    assert texts == {"first note", "second note"}


def test_closing_pasted_text_asks(app):
    asset = app.paste_text("a note")
    app.run_command(lambda: app.document.close_asset(asset), "Cancel")
    assert asset in app.library
    app.run_command(lambda: app.document.close_asset(asset), "Close it")
    assert asset not in app.library
