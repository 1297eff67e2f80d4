"""Opening files through the window, including files that fail to open."""

import gzip
import sys
import zipfile

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QListWidget

from tests.app.driver import CONTROL, LEFT_BUTTON, NO_MODIFIER
from wordscope.app.model.document import FileState
from wordscope.app.model.library import AssetSource
from wordscope.app.model.view import DEMO_NAME, View
from wordscope.app.model.workspace_file import WorkspaceContents
from wordscope.core.formats.downloads import CATALOG, get_download_path

VECTORS_TEXT = "cat 1 0 0\ndog 0.9 0.1 0\n<b> 0 1 0\n&amp; 0 0.9 0.2\n=1+1 0 0 1\n"


@pytest.fixture
def vectors_path(tmp_path):
    (tmp_path / "toy.txt").write_text(VECTORS_TEXT)
    return tmp_path / "toy.txt"


def drop_files(user, *paths):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for event_type in (QDragEnterEvent, QDropEvent):
        event = event_type(QPointF(400, 300), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, NO_MODIFIER)
        QApplication.sendEvent(user.window, event)
    user.wait_until_idle()


def make_list_reply(text):
    def select_item(dialog):
        option_list = dialog.findChild(QListWidget)
        option_list.setCurrentItem(option_list.findItems(text, Qt.MatchFlag.MatchContains)[0])
        dialog.accept()

    return select_item


def test_file_from_the_menu_opens_with_a_valid_example(user, vectors_path):
    user.answer_dialogs(vectors_path)
    user.press_key(user.window, Qt.Key.Key_O, CONTROL)
    assert user.window.top_bar.model_choice.currentText() == "toy.txt"
    assert user.window.active_panel.error is None
    assert user.window.active_panel.ranking_chart.bars
    assert user.window.word_card.word_label.text() in VECTORS_TEXT.split()
    assert user.window.preferences.recent_files == [vectors_path]


def test_dropped_matrix_and_word_list_form_one_model(user, tmp_path):
    (tmp_path / "a.tsv").write_text("1\t0\n0\t1\n1\t1\n")
    (tmp_path / "my labels.tsv").write_text("word\tkind\nx\tone\ny\ttwo\nz\ttwo\n")
    drop_files(user, tmp_path / "my labels.tsv", tmp_path / "a.tsv")
    assert user.workspace.get_embedding().words == ["x", "y", "z"]
    panel = user.open_panel("projection")
    user.select_option(panel.controls.widgets["color_mode"], "kind")
    assert [entry.name for entry in panel.legend.entries] == ["two", "one"]


def test_reopening_a_modified_file_replaces_its_asset(user, vectors_path):
    drop_files(user, vectors_path)
    user.workspace.select_word("cat")
    vectors_path.write_text(VECTORS_TEXT.replace("=1+1 0 0 1", "=1+1 1 0 0"))
    drop_files(user, vectors_path)
    assert [asset.name for asset in user.workspace.library if not asset.is_bundled] == ["toy.txt"]
    assert user.window.word_card.neighbor_chart.bars[0].link == "=1+1"


@pytest.mark.parametrize("content", [b"", b"\x80\x04\x95pickle", b"\x89WSCOPE\n cut", b"a 1 2\nb nan 3\n"])
def test_invalid_file_shows_one_message_and_changes_nothing(user, tmp_path, content):
    path = tmp_path / ("&amp;bad.txt" if sys.platform == "win32" else "<b>bad.txt")  # Windows forbids <.
    path.write_bytes(content)
    initial_view = user.workspace.view
    user.answer_dialogs("OK")
    drop_files(user, path)
    assert len(user.messages) == 1
    assert path.name in user.messages[0]
    assert user.workspace.view == initial_view


def test_truncated_file_offers_its_complete_rows(user, tmp_path):
    path = tmp_path / "truncated.vec"
    path.write_text("9 2\na 1 2\nb 3 4\nc 5")
    user.answer_dialogs("Open the complete rows")
    drop_files(user, path)
    assert user.workspace.get_embedding().words == ["a", "b"]


def test_archive_asks_for_the_member(user, tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("one.txt", "a 1 2\nb 2 1\n")
        archive.writestr("two.txt", VECTORS_TEXT)
    user.answer_dialogs(make_list_reply("two.txt"))
    drop_files(user, tmp_path / "both.zip")
    assert len(user.workspace.get_embedding()) == 5


def test_non_utf8_file_asks_for_the_encoding(user, tmp_path):
    path = tmp_path / "zh.txt.gz"
    path.write_bytes(gzip.compress("中国 1 2\n北京 2 1\n".encode("gbk")))
    user.answer_dialogs(make_list_reply("GBK"))
    drop_files(user, path)
    assert user.workspace.get_embedding().words == ["中国", "北京"]


def test_plain_text_is_offered_as_a_corpus(user, tmp_path):
    path = tmp_path / "story.txt"
    path.write_text("The cat sat on the mat.\nThe dog sat on the log today.\n" * 9)
    user.answer_dialogs("Open as text")
    drop_files(user, path)
    assert user.workspace.view.panes == ("cooccurrence",)
    assert user.workspace.get_asset("corpus").value.token_count == 13 * 9
    assert user.workspace.view.vectors == DEMO_NAME


def test_limit_option_reads_only_the_first_words(user, vectors_path):
    def set_limit(dialog):
        next(box for box in dialog.findChildren(QDoubleSpinBox) if box.isVisible()).setValue(2)
        dialog.accept()

    user.answer_dialogs(vectors_path, set_limit)
    user.run_command("open_with_options")
    assert user.workspace.get_embedding().words == ["cat", "dog"]


def test_download_dialog_opens_a_cached_file(user):
    path = get_download_path(CATALOG[0].name)
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(VECTORS_TEXT.encode()))
    user.answer_dialogs("Get")
    user.run_command("download")
    assert user.workspace.view.vectors == CATALOG[0].name
    assert len(user.workspace.get_embedding()) == 5


def test_source_of_a_replaced_workspace_does_not_take_its_namesakes_name(user, tmp_path):
    for word in ("old", "new"):
        path = tmp_path / f"{word}.txt"
        path.write_text(f"{word} 1 0\nb 0 1\n")
        contents = WorkspaceContents(
            View(vectors="model"), sources=[AssetSource("vectors", "model", (path,))]
        )
        user.window.document.apply_contents(contents, FileState())
    user.wait_until_idle()
    assert user.workspace.get_embedding().words[0] == "new"
