import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from wordscope.core.analysis.analogy.worked_example import EXAMPLE_POINTS, EXAMPLE_WORDS


@pytest.fixture
def panel(user):
    return user.open_panel("analogy_by_hand")


def drag_marker(user, panel, start, end):
    path = [user.map_plot_position(panel.plot, position) for position in np.linspace(start, end, 4)]
    user.drag_mouse(panel.plot, path)


def test_default_state_shows_the_worked_example(panel):
    card = panel.table.parent()
    assert card.title == "q = (−0.10, 1.20)"
    assert card.subtitle == "norm 1.2042, unit vector (−0.0830, 0.9965)"
    records = panel.table.records
    assert [records.format_cell(cell) for cell in records.get_row(3)] == [
        "queen",
        "(0.05, 0.99)",
        "0.9824",
        "0.9913",
    ]
    first, second = panel.ranking_chart.bars[:2]
    assert (first.link, first.text, first.is_muted, second.text) == ("woman", "0.9965", True, "0.9911")


def test_drag_updates_cosines_and_reset_restores_points(user, panel):
    initial_range = panel.plot.view_box.viewRange()
    drag_marker(user, panel, EXAMPLE_POINTS[2], (0.6, 0.5))
    man, woman, king, _ = points = np.array(panel.state.points)
    assert king == pytest.approx((0.6, 0.5), abs=0.011)
    cosines = dict(zip(EXAMPLE_WORDS, cosine_similarity([woman - man + king], points)[0], strict=True))
    assert {bar.link: bar.value for bar in panel.ranking_chart.bars} == pytest.approx(cosines, abs=1e-5)
    assert np.allclose(panel.plot.view_box.viewRange(), initial_range)
    user.click_widget(panel.controls.widgets["reset"])
    assert panel.state.points == EXAMPLE_POINTS


def test_keep_inputs_ranks_woman_first(user, panel):
    user.click_widget(panel.controls.widgets["keep_inputs"])
    assert panel.ranking_chart.parent().title == "The answer is woman"


def test_zero_query_shows_a_placeholder_until_a_point_is_dragged(user, panel):
    user.click_widget(panel.controls.widgets["more"])
    for field, text in (("king x", "1"), ("king y", "0"), ("woman y", "0")):
        user.type_text(panel.controls.widgets[field], text)
    panel.controls.widgets["king x"].window().close()
    assert "zero vector" in panel.ranking_chart.parent().placeholder
    drag_marker(user, panel, (0, 0), (0.2, 0.8))
    assert panel.ranking_chart.isVisible()


def test_only_ranked_words_show_a_rank(user):
    bars = user.open_panel("analogy_by_hand").ranking_chart.bars
    assert [(bar.link, bar.prefix) for bar in bars] == [
        ("woman", ""),
        ("queen", "1"),
        ("king", ""),
        ("man", ""),
    ]
