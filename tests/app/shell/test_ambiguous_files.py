import zipfile

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit, QPushButton

from tests.references import load_embedding
from wordscope.app.widgets.table_preview import TablePreviewWidget

PAIRS = "word1,word2,ann,bob\nw0,w1,1,7\nw0,w2,2,5.5\nw0,w3,9,1\n"


def click_button(user, parent, text):
    button = next(button for button in parent.findChildren(QPushButton) if button.text() == text)
    user.click_widget(button, wait=False)


def assign_role(user, column, role):
    def reply(dialog):
        # `select_option` waits for idle jobs, but the dialog may be running inside the callback of a job.
        QTest.keyClicks(dialog.findChild(TablePreviewWidget).role_boxes[column], role[0])
        click_button(user, dialog, "Open")

    return reply


def open_pairs(user, *replies):
    user.add_asset("vectors", "small", load_embedding("small"))
    panel = user.open_panel("evaluate")
    user.answer_dialogs(*replies)
    user.select_option(panel.controls.widgets["similarity_path"], "Open a file")
    return panel


def list_ratings(user, panel):
    user.wait_until(lambda: panel.state.similarity_options.score_column and not panel.error)
    user.wait_until_idle()
    return [pair.rating for pair in panel._evaluation_task.result.similarity_scores[-1].pairs]


def test_evaluate_panel_asks_for_member_and_rating_column(user, tmp_path):
    with zipfile.ZipFile(tmp_path / "sets.zip", "w") as archive:
        archive.writestr("pairs.csv", PAIRS)
        archive.writestr("readme.txt", "Ratings")
    panel = open_pairs(user, tmp_path / "sets.zip", "Open", assign_role(user, 3, "Rating"))
    assert list_ratings(user, panel) == [7, 5.5, 1]


def test_cancelled_preview_reopens_from_the_notice(user, tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    panel = open_pairs(user, tmp_path / "pairs.csv", "Cancel")
    user.wait_until(lambda: len(user.messages) == 2)
    user.answer_dialogs("Open")
    click_button(user, panel.notice, "Choose…")
    assert list_ratings(user, panel) == [1, 2, 9]


def open_labelled(user, path, reply):
    user.answer_dialogs(reply)
    user.window.opener.open_paths([path], "labelled")
    user.wait_until(lambda: user.workspace.library.find_asset("labelled", path.name))
    return user.workspace.library.find_asset("labelled", path.name).value


def test_second_tag_column_opens_the_preview(user, tmp_path):
    (path := tmp_path / "nested.conll").write_text("Bank B-ORG O\nLima I-ORG B-LOC\n")
    data = open_labelled(user, path, assign_role(user, 2, "Predicted tag"))
    assert data.predicted.get_names() == ["O", "B-LOC"]
    assert open_labelled(user, path.rename(tmp_path / "other.conll"), "Open").predicted is None


def test_numeric_tags_ask_for_label_names(user, tmp_path):
    def enter_names(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("O\nB-PER, I-PER")
        click_button(user, dialog, "OK")

    (path := tmp_path / "numbers.jsonl").write_text(
        '{"tokens": ["Ada", "Holt", "left"], "ner_tags": [1, 2, 0]}'
    )
    assert open_labelled(user, path, enter_names).gold.get_names() == ["B-PER", "I-PER", "O"]
