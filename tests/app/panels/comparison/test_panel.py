import numpy as np
import pytest

from tests.app.helpers import make_embedding_with_context
from tests.references import GENSIM_RESULTS, load_embedding


@pytest.fixture
def panel(user):
    return user.open_panel("compare")


def list_words(chart):
    return [bar.link for bar in chart.bars]


def list_model_titles(panel):
    return [chart.parent().title for chart in panel.neighbor_charts]


def test_bundled_models_are_compared_by_default_and_can_be_swapped(user, panel):
    assert list_model_titles(panel) == ["Wikipedia demo", "Wikipedia COALS"]
    assert all(card.figure.isVisible() for card in panel.card_grid.get_visible_cards())
    rankings = [list_words(chart) for chart in (*panel.neighbor_charts, *panel.answer_charts)]
    bold_words = {bar.link for bar in panel.neighbor_charts[0].bars if bar.is_bold}
    assert bold_words == set(rankings[0]) & set(rankings[1])
    user.click_widget(panel.controls.widgets["swap"])
    assert list_model_titles(panel) == ["Wikipedia COALS", "Wikipedia demo"]
    assert [list_words(chart) for chart in (*panel.answer_charts, *panel.neighbor_charts)] == rankings[::-1]
    word = panel.shift_list.groups[0].labels[0]
    user.click_region(panel.shift_list, word)
    assert panel.controls.widgets["selected_word"].text() == word
    assert word in panel.plot.drawing.points.labels


def test_rotated_copy_differs_only_in_the_negated_word(user, panel):
    user.add_asset("vectors", "second", load_embedding("rotated"))
    user.add_asset("vectors", "first", load_embedding("random"))
    user.type_text(panel.controls.widgets["selected_word"], "w5")
    user.type_text(panel.controls.widgets["query"], "w1 : w2 :: w3")
    for index, name in enumerate(("random", "rotated")):
        expected = GENSIM_RESULTS["comparison"][name]
        assert list_words(panel.neighbor_charts[index]) == [word for word, _ in expected["neighbors_of_w5"]]
        assert list_words(panel.answer_charts[index]) == [word for word, _ in expected["3cosadd_w1_w2_w3"]]
    assert panel.shift_list.groups[0].labels[0] == "w17"
    user.type_text(panel.controls.widgets["words_text"], "w17 w1 w2 w3 w299 nothing")
    shifts = [np.linalg.norm(np.subtract(*line.positions)) for line in panel.plot.drawing.lines]
    assert len(shifts) == 4
    assert shifts[0] > 1 > 0.1 > max(shifts[1:])
    assert "nothing" in panel.warning_label.text()
    user.type_text(panel.controls.widgets["selected_word"], "w299")
    assert [chart.isVisible() for chart in panel.neighbor_charts] == [True, False]


def test_disjoint_vocabularies_show_placeholders_until_the_model_is_closed(user, panel):
    user.add_asset("vectors", "random", load_embedding("random"))
    assert "shared words" in panel.shift_list.parent().placeholder
    assert [figure.isVisible() for figure in (*panel.answer_charts, panel.plot)] == [True, False, False]
    user.workspace.close_asset(user.workspace.get_asset("vectors"))
    user.workspace.update_view(selected_word="queen", query="man : woman :: king")
    user.wait_until_idle()
    assert all(card.figure.isVisible() for card in panel.card_grid.get_visible_cards())


def test_missing_second_model_is_named_in_a_warning(user, panel):
    panel.update_state(second_model="last year's")
    user.wait_until_idle()
    assert "last year's" in panel.warning_label.text()
    assert list_model_titles(panel)[1] == "Wikipedia COALS"


def test_role_change_redraws_the_projection_of_the_same_words(user, panel):
    user.add_asset("vectors", "mine", make_embedding_with_context())
    user.type_text(panel.controls.widgets["words_text"], "king queen man woman")
    initial_points = panel.plot.drawing.points
    user.workspace.update_view(role="context")
    user.wait_until_idle()
    assert panel.plot.drawing.points.labels == initial_points.labels
    assert not np.allclose(panel.plot.drawing.points.positions, initial_points.positions)
    user.workspace.undo_change()  # Both projections are cached, so one directly replaces the other.
    user.wait_until_idle()
    assert np.array_equal(panel.plot.drawing.points.positions, initial_points.positions)
