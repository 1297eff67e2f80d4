import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances

from tests.core.synthetic import make_random_embedding


def test_rankings_and_markers_match_scikit_learn(user):
    panel = user.open_panel("distance")
    embedding = make_random_embedding()
    user.add_asset("vectors", "random", embedding)
    user.type_text(panel.controls.widgets["query"], "w0")
    distances = euclidean_distances(embedding.vectors)[0]
    cosine_rows = np.argsort(-cosine_similarity(embedding.vectors)[0])[1 : panel.state.match_count + 1]
    distance_rows = np.argsort(distances)[1 : panel.state.match_count + 1]
    assert [bar.link for bar in panel.cosine_chart.bars] == [f"w{row}" for row in cosine_rows]
    assert [bar.value for bar in panel.distance_chart.bars] == pytest.approx(
        distances[distance_rows], rel=1e-4
    )
    markers = {int(marker.link[1:]): marker for marker in panel.plot.drawing.markers}
    assert set(markers) == {*cosine_rows, *distance_rows}
    for row, marker in markers.items():
        assert marker.position == pytest.approx((np.log10(row + 1), np.linalg.norm(embedding.vectors[row])))
    categories = {(row in cosine_rows, row in distance_rows, marker.color) for row, marker in markers.items()}
    assert len(categories) == len({color for *_, color in categories}) == 3


def test_query_is_shared_with_the_analogy_panel_and_clicks_select_words(user):
    user.type_text(user.open_panel("analogy").controls.widgets["c"], "brother")
    panel = user.open_panel("distance")
    assert panel.controls.widgets["query"].text() == "man : woman :: brother"
    user.click_region(panel.distance_chart, "sister")
    assert user.workspace.view.selected_word == "sister"
    marker = panel.plot.drawing.markers[-1]
    user.click_widget(panel.plot, user.map_plot_position(panel.plot, marker.position))
    assert user.workspace.view.selected_word == marker.link
