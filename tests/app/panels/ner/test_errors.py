import pytest
from PySide6.QtCore import Qt
from seqeval.metrics import f1_score

from wordscope import core
from wordscope.app.panels.ner.shared.case_table import format_snippet
from wordscope.core.tagging.data.sentences import Sentences


def list_rows(table):
    return list(table.get_table()[1])


def test_cell_filters_cases_and_row_opens_inspector(user):
    panel = user.open_panel("errors")
    confidences = [row[4] for row in list_rows(panel.case_table)]
    assert confidences == sorted(confidences, reverse=True)
    heatmap = panel.summary.confusion_heatmap
    cell = heatmap.matrix.row_labels.index("PER"), heatmap.matrix.row_labels.index("LOC")
    user.click_widget(heatmap, heatmap.get_cell_rect(*cell).center())
    assert len(list_rows(panel.case_table)) == heatmap.matrix.values[cell] > 0
    words = list_rows(panel.case_table)[0][1].split()
    user.click_row(panel.case_table, 0)
    user.click_widget(panel.editor.explain_button)
    inspector = user.window.active_panel
    inspection = inspector.result.inspection
    assert inspection.word in words
    assert inspection.gold_class != inspection.explanation.chosen
    assert inspector.waterfall_chart.accessibleName().endswith(
        f"not {inspection.tagger.classes[inspection.gold_class]}?"
    )
    user.press_key(inspector.passage, Qt.Key.Key_Down)
    moved = inspector.result.inspection
    expected = moved.gold_class
    if expected == moved.explanation.chosen:
        expected = moved.explanation.find_runner_up(expected)
    assert expected != inspection.gold_class
    assert inspector.waterfall_chart.accessibleName().endswith(f"not {moved.tagger.classes[expected]}?")


def test_exported_predictions_match_seqeval_and_reopen(user, tmp_path):
    panel = user.open_panel("errors")
    path = tmp_path / "out.conll"
    user.answer_dialogs(path)
    panel.export_menu.actions()[1].trigger()
    user.wait_until_idle()
    sentences = [
        [line.split("\t") for line in block.splitlines()] for block in path.read_text().split("\n\n")
    ]
    expected = f1_score(*([[row[column] for row in sentence] for sentence in sentences] for column in (1, 2)))
    assert list_rows(panel.summary.score_table)[0][3] == pytest.approx(expected)
    user.add_asset("labelled", "exported", core.read_labelled(path))
    assert "confidence" not in panel.case_table.records.header
    assert list_rows(panel.summary.score_table)[0][3] == pytest.approx(expected)
    user.select_option(panel.controls.widgets["outcome"], "Spurious")
    assert {row[0] for row in list_rows(panel.case_table)} == {"Spurious"}


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        (slice(1, 2), "[a] b c d e f g h i j k l m n o p q …"),
        (slice(4, 6), "a b c [d e] f g h i j k l m n o p q r s t u …"),
        (slice(25, 26), "… v w x [y] z"),
    ],
)
def test_snippet_limits_context_to_its_sentence(span, expected):
    sentences = Sentences.from_token_lists([["Before"], list("abcdefghijklmnopqrstuvwxyz"), ["After"]])
    assert format_snippet(sentences, span) == expected
