import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from tests.references import GENSIM_RESULTS, load_embedding
from wordscope.app.widgets.word_edit import _POPUP_TIMEOUT_MILLISECONDS
from wordscope.core.embedding.queries import analogy, neighbors


@pytest.fixture
def panel(user):
    return user.open_panel("analogy")


def list_ranked_words(panel):
    return [bar.link for bar in panel.ranking_chart.bars if not bar.is_muted]


def list_field_texts(panel):
    return [panel.controls.widgets[name].text() for name in ("a", "b", "c", "query")]


def test_default_query_is_answered_with_muted_inputs(panel):
    assert "queen" in list_ranked_words(panel)[:3]
    assert {bar.link for bar in panel.ranking_chart.bars if bar.is_muted} == {"man", "woman", "king"}


def test_typed_analogy_matches_gensim(user, panel):
    user.add_asset("vectors", "random", load_embedding("random"))
    for field, word in zip("abc", ("w1", "w2", "w3"), strict=True):
        user.type_text(panel.controls.widgets[field], word)
    expected_words, expected_scores = zip(*GENSIM_RESULTS["w1_w2_w3"]["3cosadd"], strict=True)
    scores = [bar.value for bar in panel.ranking_chart.bars if not bar.is_muted]
    assert list_ranked_words(panel) == list(expected_words)
    assert scores == pytest.approx(expected_scores, abs=1e-5)
    assert list_field_texts(panel) == ["w1", "w2", "w3", "w1 : w2 :: w3"]


def test_expression_fills_word_fields_without_being_reformatted(user, panel):
    query_edit = panel.controls.widgets["query"]
    user.type_text(query_edit, "paris  - france + italy")
    assert list_field_texts(panel) == ["france", "paris", "italy", "paris  - france + italy"]
    user.type_text(query_edit, "0.5 cat + dog")
    assert list_field_texts(panel) == ["", "", "", "0.5 cat + dog"]
    assert panel.error is None


@pytest.mark.parametrize("field", ["b", "query"])
def test_insertion_preserves_cursor_position(user, panel, field):
    edit = panel.controls.widgets[field]
    initial_text = edit.text()
    insertion = "x -:y"
    edit.setFocus()
    edit.setCursorPosition(1)
    for char_count, char in enumerate(insertion, 1):
        QTest.keyClicks(edit, char)
        user.wait_until_idle()
        assert edit.text() == initial_text[0] + insertion[:char_count] + initial_text[1:]
        assert edit.cursorPosition() == 1 + char_count


def test_editing_one_field_preserves_the_others(user, panel):
    expected_texts = {"a": "man", "b": "woman", "c": "king"}
    for field, text in [("a", "a : b"), ("b", "a, b"), ("c", "x :: y"), ("b", " "), ("a", "new york")]:
        user.type_text(panel.controls.widgets[field], text)
        expected_texts[field] = text
        assert list_field_texts(panel)[:3] == list(expected_texts.values())


def test_completion_is_accepted_with_the_keyboard(user, panel):
    edit = panel.controls.widgets["c"]
    edit.setFocus()
    edit.selectAll()
    QTest.keyClicks(edit, "brothe")
    user.wait_until_idle()
    popup = edit.word_completer.popup()
    assert popup.isVisible()
    user.press_key(popup, Qt.Key.Key_Down)
    user.press_key(popup, Qt.Key.Key_Return)
    assert user.workspace.view.query == "man : woman :: brother"
    assert "sister" in list_ranked_words(panel)[:3]


def test_completion_popup_of_a_known_word_times_out_unless_requested(user, panel, qtbot):
    edit = panel.controls.widgets["c"]
    edit.setFocus()
    edit.selectAll()
    QTest.keyClicks(edit, "brother")
    popup = edit.word_completer.popup()
    user.wait_until(popup.isVisible)
    user.wait_until(popup.isHidden)
    QTest.keyClick(edit, Qt.Key.Key_Down)
    user.wait_until(popup.isVisible)
    qtbot.wait(_POPUP_TIMEOUT_MILLISECONDS + 200)
    assert popup.isVisible()
    assert edit.text() == "brother"


@pytest.mark.parametrize(
    ("field", "text", "expected_query"),
    [("c", "brothr", "man : woman :: brother"), ("query", "brothr - man + woman", "brother - man + woman")],
)
def test_spelling_suggestion_corrects_the_query(user, panel, field, text, expected_query):
    user.type_text(panel.controls.widgets[field], text)
    assert "brothr" in panel.notice.message_label.text()
    buttons = panel.notice.findChildren(QPushButton)
    user.click_widget(next(button for button in buttons if button.text() == "brother"))
    assert user.workspace.view.query == expected_query
    assert not panel.notice.isVisible()


def test_capitalized_words_resolve_to_lowercase_entries(user, panel):
    user.type_text(panel.controls.widgets["query"], "France : Paris :: Japan")
    assert list_ranked_words(panel)[0] == "tokyo"
    assert list_field_texts(panel)[:3] == ["France", "Paris", "Japan"]


def test_click_in_any_figure_selects_the_word(user, panel):
    for chart, word in (
        (panel.ranking_chart, list_ranked_words(panel)[2]),
        (panel.strip_chart, "woman"),
        (panel.contribution_chart, "king"),
    ):
        user.click_region(chart, word)
        assert user.workspace.view.selected_word == word
    user.click_widget(panel.plot, user.map_plot_position(panel.plot, panel.plot.drawing.markers[0].position))
    assert user.workspace.view.selected_word == panel.ranking_chart.highlighted_label == "man"


def test_expected_word_has_a_rank_and_contributions_that_sum_to_its_score(user, panel):
    user.type_text(panel.controls.widgets["expected_word"], "castle")
    matches = analogy(user.workspace.get_embedding(), "man", "woman", "king", top=50_000).matches
    expected = next(match for match in matches if match.word == "castle")
    assert (
        next(bar.prefix for bar in panel.ranking_chart.bars if bar.link == "castle") == f"{expected.rank:,}"
    )
    assert sum(bar.value for bar in panel.contribution_chart.bars) == pytest.approx(expected.score, abs=1e-5)
    user.type_text(panel.controls.widgets["expected_word"], "cstle")
    assert "cstle" in panel.warning_label.text()


def test_zero_offset_ranks_the_neighbors_of_c(user, panel):
    user.press_key(panel.controls.widgets["offset_percent"], Qt.Key.Key_Home)
    expected_words = [match.word for match in neighbors(user.workspace.get_embedding(), "king")]
    assert list_ranked_words(panel)[:5] == expected_words[:5]


def test_steps_add_elements_within_constant_bounds(user, panel):
    widgets = panel.controls.widgets
    user.click_widget(widgets["more"])
    user.click_widget(widgets["is_stepwise"])
    user.press_key(widgets["is_stepwise"].window(), Qt.Key.Key_Escape)
    observations = []
    view_ranges = []
    for button in widgets["step"].buttons.values():
        user.click_widget(button)
        arrow_count = sum(line.has_arrow for line in panel.plot.drawing.lines)
        observations.append((arrow_count, panel.ranking_chart.isVisible()))
        view_ranges.append(panel.plot.view_box.viewRange())
    assert observations == [(0, False), (1, False), (2, False), (2, True)]
    assert np.allclose(view_ranges, view_ranges[0])
    assert not panel.advance_step(1)
    assert panel.advance_step(-1)


def test_marker_labels_do_not_overlap_arrows(panel):
    canvas = panel.plot.canvas
    arrows = [canvas.map_to_pixels(line.positions) for line in panel.plot.drawing.lines if line.has_arrow]
    arrow_pixels = np.concatenate([np.linspace(*endpoints, 300) for endpoints in arrows])
    rects = [rect for rect, target in canvas.label_rects if not isinstance(target, int)]
    assert len(rects) == len(panel.plot.drawing.markers) == 9
    assert not any(rect.contains(x, y) for rect in rects for x, y in arrow_pixels.tolist())
