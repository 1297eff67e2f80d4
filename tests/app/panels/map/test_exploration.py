"""Regions, search, metadata, filters and the table."""

import csv
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.app.driver import LEFT_BUTTON, NO_MODIFIER, TIMEOUT_SECONDS
from wordscope import core
from wordscope.app.panels.map import compute
from wordscope.app.panels.map.coloring import LegendEntry
from wordscope.app.panels.map.legend import Legend
from wordscope.app.plots.dots import MAX_DISC_COUNT
from wordscope.app.plots.drawing import AreaLabel
from wordscope.app.style.theme import theme

TOPICS = ["guitar", "planet", "senate", "tennis"]
ROWS = np.arange(400)


@pytest.fixture
def panel(user):
    return user.open_panel("projection")


@pytest.fixture
def table_panel(user):
    vectors = np.eye(8)[ROWS % 4] + 0.1 * np.random.default_rng(0).normal(size=(400, 8))
    embedding = core.Embedding.of(
        [f"A <b>note</b> on the {TOPICS[row % 4]},\nnumber {row}" for row in ROWS], vectors
    )
    columns = {"topic": [TOPICS[row % 4] for row in ROWS], "score": np.where(ROWS == 1, np.nan, ROWS)}
    user.add_asset("vectors", "notes", replace(embedding, columns=columns))
    return user.open_panel("projection")


def locate_areas(user, plot):
    user.wait_until(lambda: plot.is_settled)
    plot.viewport().repaint()
    return {
        target: plot.mapFromScene(plot.canvas.mapToScene(rect.center()))
        for rect, target in plot.canvas.label_rects
        if isinstance(target, AreaLabel)
    }


def double_click(user, widget, position):
    user.click_widget(widget, position, wait=False)
    QTest.mouseDClick(widget.viewport(), LEFT_BUTTON, NO_MODIFIER, position)
    user.wait_until_idle()


def get_chosen_method(panel):
    buttons = panel.controls.widgets["method"].buttons
    return next(method for method, button in buttons.items() if button.isChecked())


def test_default_projection_depends_on_the_words_and_each_reports_its_recall(user, panel):
    def read_recall():
        return float(panel.card_grid.get_visible_cards()[0].subtitle.split()[1].removesuffix("%"))

    assert get_chosen_method(panel) == "umap"
    umap_recall = read_recall()
    user.click_widget(panel.controls.widgets["method"].buttons["svd"])
    assert umap_recall > 5 * read_recall()
    user.click_widget(panel.controls.widgets["method"].buttons["umap"])
    user.select_option(panel.controls.widgets["source"], "Neighbours")
    assert get_chosen_method(panel) == "svd"


def test_region_label_is_selected_by_a_click_and_entered_by_a_double_click(user, panel):
    areas = locate_areas(user, panel.plot)
    assert all(area.is_top_level for area in areas)
    area, position = next(iter(areas.items()))
    words = [panel.plot.drawing.points.labels[index] for index in area.indices]
    user.click_widget(panel.plot, position)
    assert np.array_equal(panel.plot.drawing.points.active_indices, area.indices)
    assert panel.table.records.row_count == max(panel.legend.selected_counts) == len(words)
    double_click(user, panel.plot, locate_areas(user, panel.plot)[area])
    assert list(panel.plot.drawing.points.labels) == words
    user.press_key(panel.plot, Qt.Key.Key_Backspace)
    user.scroll_wheel(panel.plot, panel.plot.rect().center(), 4)
    assert not all(area.is_top_level for area in locate_areas(user, panel.plot))


def test_search_flies_to_its_word_and_highlights_all_matches(user, panel):
    user.type_text(user.window.top_bar.search_edit, "guitar")
    user.wait_until(lambda: panel.plot.is_settled)
    points = panel.plot.drawing.points
    expected_indices = [index for index, word in enumerate(points.labels) if "guitar" in word]
    assert points.highlighted_indices.tolist() == expected_indices
    view_rect = panel.plot.view_box.viewRect()
    position = points.positions[points.labels.index("guitar")]
    np.testing.assert_allclose(view_rect.center().toTuple(), position, atol=1e-3)
    assert view_rect.height() < np.ptp(points.positions[:, 1]) / 4
    user.workspace.select_word("cat")
    user.wait_until_idle()
    assert panel.plot.drawing.points.highlighted_indices is None


def test_picture_after_a_drag_equals_a_new_rendering(user, panel):
    center = panel.plot.rect().center()
    user.drag_mouse(panel.plot, [center + QPoint(step, 0) for step in range(0, 100, 10)])
    user.wait_until(lambda: panel.plot.is_settled)
    dragged_image = panel.plot.grab().toImage()
    panel.plot.show_drawing(replace(panel.plot.drawing, points=replace(panel.plot.drawing.points)))
    assert panel.plot.grab().toImage() == dragged_image


def test_cluster_count_is_set_and_a_legend_entry_is_entered(user, table_panel):
    user.type_text(table_panel.controls.widgets["cluster_count"], "4")
    assert sorted(entry.name.split(",")[0] for entry in table_panel.legend.entries) == TOPICS
    topic = table_panel.legend.entries[1].name.split(",")[0]
    double_click(user, table_panel.legend, table_panel.legend.hit_regions[1].rect.center().toPoint())
    assert [topic in label for label in table_panel.plot.drawing.points.labels] == [True] * 100


def test_filters_and_box_intersect_and_the_sorted_table_is_exported(user, table_panel, tmp_path):
    panel = table_panel
    widgets = panel.controls.widgets
    user.select_option(widgets["color_mode"], "topic")
    user.click_region(panel.legend, key=1)
    user.click_widget(widgets["filter"])
    user.select_option(widgets["filter_column"], "score")
    user.type_text(widgets["column_maximum"], "many")
    assert panel.card_grid.get_visible_cards()[-1].placeholder == "“many” is not a number."
    user.type_text(widgets["column_maximum"], "125")
    user.type_text(widgets["filter_text"], "/number 1/")
    QApplication.activePopupWidget().close()
    expected_rows = [13, 17, 101, 105, 109, 113, 117, 121, 125]
    assert panel.plot.drawing.points.active_indices.tolist() == expected_rows

    user.wait_until(lambda: panel.plot.is_settled)
    rect = panel.plot.rect().adjusted(3, 3, -3, -3)
    user.click_widget(widgets["selection_tool"].buttons["box"])
    user.drag_mouse(panel.plot, [rect.topLeft(), rect.center(), rect.bottomRight()])
    assert panel.state.selection_json
    assert panel.table.records.row_count == len(expected_rows)

    header = panel.table.horizontalHeader()
    panel.table.scrollTo(panel.table.model().index(0, 2))
    for _ in range(2):
        user.click_widget(header, QPoint(header.sectionViewportPosition(2) + 15, 5))
    user.answer_dialogs(tmp_path / "selection.csv")
    user.click_widget(widgets["export"])
    with (tmp_path / "selection.csv").open(encoding="utf-8-sig", newline="") as file:
        records = list(csv.DictReader(file))
    assert list(records[0]) == ["word", "x", "y", "cluster", "topic", "score"]
    assert [float(record["score"]) for record in records] == expected_rows[::-1]
    coordinates = [(float(record["x"]), float(record["y"])) for record in records]
    np.testing.assert_allclose(
        coordinates, panel.plot.drawing.points.positions[expected_rows[::-1]], atol=1e-5
    )


def test_numbers_get_a_gradient_and_an_item_shows_its_label_and_metadata(user, table_panel):
    user.select_option(table_panel.controls.widgets["color_mode"], "score")
    points = table_panel.plot.drawing.points
    assert np.isnan(points.values[1])
    assert (np.diff(points.values[2:]) >= 0).all()
    assert (points.values[0], points.values[-1]) == (0, 1)
    assert list(table_panel.legend.counts) == [49, *[50] * 7, 1]
    label = points.labels[6]
    assert points.get_tooltip(6) == f"{label}\ntopic: senate\nscore: 6"
    user.workspace.select_word(label)
    user.wait_until_idle()
    card = user.window.word_card
    assert (card.full_label.text(), card.metadata_label.text()) == (label, "topic: senate\nscore: 6")
    assert card.full_label.isVisible()
    assert not card.context_list.isVisible()


def test_word_axes_have_ticks_and_extremes_of_their_own_sign(user, panel):
    panel.update_state(source="typed", words_text="queen mother woman girl", method="words")
    user.wait_until_idle()
    assert panel.plot.getAxis("bottom").style["showValues"]
    assert (panel.plot.drawing.points.positions[:, 0] > 0).all()
    assert "Left" not in [group.heading for group in panel.extremes_list.groups]


def test_sample_of_the_points_is_drawn_while_the_kernels_compile(user, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(compute, "precompile_kernels", lambda _: compiled.wait(TIMEOUT_SECONDS))
    user.workspace.update_view(panes=("projection",))
    plot = user.window.panel_area.get_panel("projection").plot
    user.wait_until(lambda: plot.drawing.points)
    sample_size = len(plot.drawing.points.positions)
    compiled.set()
    user.wait_until_idle()
    assert MAX_DISC_COUNT / 2 < sample_size <= MAX_DISC_COUNT
    assert len(plot.drawing.points.positions) == len(user.workspace.get_embedding())


def test_filter_popover_opens_with_the_focus_in_its_text_field(user, panel):
    user.click_widget(panel.controls.widgets["filter"])
    assert QApplication.activePopupWidget().focusWidget() is panel.controls.widgets["filter_text"]
    QApplication.activePopupWidget().close()


def test_each_legend_column_shows_its_own_swatches(user):
    legend = Legend()
    legend.show_entries([LegendEntry("first", 0), LegendEntry("second", 1)], [1, 1], [0, 0])
    legend.resize(600, 30)
    image = legend.grab().toImage()
    assert [image.pixelColor(x, 13) for x in (11, 311)] == [theme.get_color(0), theme.get_color(1)]
