"""The import preview."""

import shutil
import zipfile

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from wordscope.app.model.library import AssetSource, ReaderOptions
from wordscope.app.model.view import View
from wordscope.app.model.workspace_file import WorkspaceContents, read_workspace, write_workspace
from wordscope.app.widgets.choosers import SegmentedControl
from wordscope.app.widgets.table_preview import TablePreviewWidget
from wordscope.core.progress import Progress

AMBIGUOUS_TABLE = ",english,german,price,d0,d1\n0,cat,Katze,5.5,0.9,0.1\n1,dog,Hund,9.5,0.8,0.2\n"


def test_ambiguous_table_opens_with_roles_chosen_in_preview(user, tmp_path):
    def choose_roles(dialog):
        preview = dialog.findChild(TablePreviewWidget)
        roles = [box.currentText() for box in preview.role_boxes]
        assert roles == ["Row index", "Word", "Metadata", "Metadata", "Vector", "Vector"]
        QTest.keyClick(preview.role_boxes[2], "V")
        assert not dialog.buttons[0].isEnabled()
        QTest.keyClick(preview.role_boxes[2], Qt.Key.Key_Up)
        QTest.keyClick(preview.role_boxes[3], "V")
        assert preview.summary_label.text() == "Rows: 2 · Dimensions: 3 · Metadata columns: 1"
        user.click_widget(dialog.buttons[0], wait=False)

    (path := tmp_path / "items.csv").write_text(AMBIGUOUS_TABLE)
    user.answer_dialogs(path, choose_roles)
    user.run_command("open")
    embedding = user.workspace.get_embedding()
    assert (embedding.words, embedding.columns) == (["Katze", "Hund"], {"english": ["cat", "dog"]})
    np.testing.assert_allclose(embedding["Hund"], [9.5, 0.8, 0.2])


def test_preview_follows_the_chosen_contents(user, tmp_path):
    def open_as_text(dialog):
        preview = dialog.findChild(TablePreviewWidget)
        user.click_widget(dialog.findChild(SegmentedControl).buttons["corpus"], wait=False)
        user.wait_until(lambda: preview.role_boxes[0].findText("Text") >= 0, 10)
        QTest.keyClick(preview.role_boxes[2], "T")
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    (path := tmp_path / "items.csv").write_text(AMBIGUOUS_TABLE)
    user.answer_dialogs(path, open_as_text)
    user.run_command("open")
    corpus = user.workspace.library.find_asset("corpus", "items.csv").value
    assert sorted(corpus.vocabulary) == ["hund", "katze"]


def test_preview_folds_dimensions_of_archive_member(user, tmp_path):
    def confirm_preview(dialog):
        preview = dialog.findChild(TablePreviewWidget)
        user.wait_until(lambda: preview.role_boxes)
        assert preview.table.horizontalHeaderItem(3).text() == "96 more"
        assert "Dimensions: 100" in preview.summary_label.text()
        dialog.accept()

    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.txt", f"cat{' 0.5' * 100}\ndog{' 0.25' * 100}\n")
        archive.writestr("b.txt", "")
    user.answer_dialogs(path, confirm_preview)
    user.run_command("open_with_options")
    assert user.workspace.get_embedding().vectors.shape == (2, 100)


def test_word_list_relocates_with_workspace(tmp_path):
    (old := tmp_path.resolve() / "old").mkdir()
    (old / "lists").mkdir()
    (old / "lists" / "names.txt").touch()
    options = ReaderOptions(words=str(old / "lists" / "names.txt"))
    source = AssetSource("vectors", "matrix", (old / "matrix.npy",), options)
    write_workspace(WorkspaceContents(View(), sources=[source]), old / "a.wsw", Progress())
    new = shutil.copytree(old, old.with_name("new"))
    [moved] = read_workspace(new / "a.wsw").sources
    assert moved.options.words == str(new / "lists" / "names.txt")
