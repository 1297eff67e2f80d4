import json
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPolygon
from PySide6.QtWidgets import QLineEdit
from sklearn.decomposition import PCA

from wordscope import core
from wordscope.app.model.states.map import MapState
from wordscope.app.model.view import PanelStates
from wordscope.core.embedding.expressions import parse_expression
from wordscope.core.embedding.queries import Query

COUNTRIES = {"france", "germany", "italy", "spain"}
WORDS_TEXT = "cat dog horse cow france germany italy spain guitar piano violin"


@pytest.fixture
def panel(user):
    user.workspace.update_view(panels=PanelStates(projection=MapState(source="near")))
    return user.open_panel("projection")


def wait_for_animation(user, plot):
    user.wait_until(lambda: plot.is_settled)
    plot.viewport().repaint()


def project_words(user, panel, text=WORDS_TEXT):
    user.select_option(panel.controls.widgets["source"], "Typed")
    user.type_text(panel.controls.widgets["words_text"], text)
    wait_for_animation(user, panel.plot)
    return panel.plot.drawing.points


def get_position(points, word):
    return points.positions[points.labels.index(word)]


def get_label_rects(user, plot):
    wait_for_animation(user, plot)
    return {target: rect for rect, target in plot.canvas.label_rects}


def test_svd_positions_match_scikit_learn(user, panel):
    points = project_words(user, panel, WORDS_TEXT + " zzzq")
    embedding = user.workspace.get_embedding()
    unit_vectors = embedding.get_unit_vectors(embedding.vocabulary.resolve_words(points.labels)[0])
    reference = PCA(2).fit(unit_vectors)
    np.testing.assert_allclose(abs(points.positions), abs(reference.transform(unit_vectors)), atol=1e-4)
    assert f"{reference.explained_variance_ratio_[0]:.1%}" in panel.plot.drawing.x_title
    assert "zzzq" in panel.warning_label.text()


def test_click_selects_a_word_and_marks_its_neighbors_over_the_same_points(user, panel):
    points = project_words(user, panel)
    user.click_widget(panel.plot, user.map_plot_position(panel.plot, get_position(points, "france")))
    assert user.workspace.view.selected_word == "france"
    marked_words = [marker.link for marker in panel.plot.drawing.markers if marker.is_hollow]
    assert marked_words == [
        match.word for match in core.neighbors(user.workspace.get_embedding(), "france", 8)
    ]
    assert panel.plot.drawing.points is points


@pytest.mark.parametrize("source", ["Most frequent", "All"])
def test_labels_are_disjoint_stable_when_panned_and_added_when_zoomed(user, panel, source):
    user.select_option(panel.controls.widgets["source"], source)
    initial_rects = get_label_rects(user, panel.plot)
    drawing = panel.plot.drawing
    center = panel.plot.rect().center()
    user.drag_mouse(panel.plot, [center, center - QPoint(6, 0), center - QPoint(9, 2)])
    panned_rects = get_label_rects(user, panel.plot)
    assert len(initial_rects.keys() & panned_rects.keys()) >= 0.9 * len(initial_rects) > 10
    user.scroll_wheel(panel.plot, user.map_plot_position(panel.plot, get_position(drawing.points, "war")), 9)
    zoomed_rects = get_label_rects(user, panel.plot)
    assert len(zoomed_rects.keys() - panned_rects.keys()) > 20
    assert panel.plot.drawing is drawing
    for rects in (initial_rects, zoomed_rects):
        assert not any(first.intersects(second) for first, second in combinations(rects.values(), 2))


def test_lasso_selection_is_refitted_saved_and_reverted(user, panel):
    points = project_words(user, panel)
    pixels = [user.map_plot_position(panel.plot, get_position(points, word)) for word in COUNTRIES]
    rect = QPolygon(pixels).boundingRect().adjusted(-9, -9, 9, 9)
    user.click_widget(panel.controls.widgets["selection_tool"].buttons["lasso"])
    user.drag_mouse(panel.plot, [rect.topLeft(), rect.topRight(), rect.bottomRight(), rect.bottomLeft()])
    assert set(json.loads(panel.state.selection_json)) == COUNTRIES
    panel.plot.setFocus()
    user.press_key(panel.plot, Qt.Key.Key_Return)
    assert set(panel.plot.drawing.points.labels) == COUNTRIES

    def enter_set_name(dialog):
        dialog.findChild(QLineEdit).setText("Countries")
        dialog.accept()

    user.answer_dialogs(enter_set_name)
    user.click_widget(panel.controls.widgets["save_set"])
    user.press_key(panel.plot, Qt.Key.Key_Backspace)
    points = panel.plot.drawing.points
    assert {points.labels[index] for index in np.flatnonzero(points.color_indices == 0)} == COUNTRIES
    assert len(points.labels) == 11
    user.select_option(panel.controls.widgets["source"], "Countries")
    assert len(panel.plot.drawing.points.labels) == 4


def test_source_change_resets_selection_and_zoom_in_one_undo_step(user, panel):
    panel.update_state(subset_history=('["cat", "dog", "cow"]',), selection_json='["cat"]', zoom=(0, 1, 0, 1))
    user.wait_until_idle()
    initial_state = panel.state
    user.select_option(panel.controls.widgets["source"], "Typed")
    assert (panel.state.subset_history, panel.state.selection_json, panel.state.zoom) == ((), "", ())
    user.workspace.undo_change()
    assert panel.state == initial_state


def test_word_axis_coordinates_are_cosines(user, panel):
    project_words(user, panel, "king queen")
    user.click_widget(panel.controls.widgets["method"].buttons["words"])
    query = Query.from_terms(user.workspace.get_embedding(), parse_expression("she - he"))
    expected_score = query.compute_answer(expected="queen").expected.score
    assert get_position(panel.plot.drawing.points, "queen")[0] == pytest.approx(expected_score, abs=1e-5)
    assert panel.extremes_list.groups[0].labels == ["queen"]


def test_tsne_preserves_nearest_neighbors(user, panel):
    project_words(user, panel)
    user.click_widget(panel.controls.widgets["method"].buttons["tsne"])
    points = panel.plot.drawing.points
    distances = np.linalg.norm(points.positions - get_position(points, "piano"), axis=1)
    assert {points.labels[index] for index in distances.argsort()[:3]} == {"piano", "guitar", "violin"}
