import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPushButton

from wordscope import core
from wordscope.app.i18n import set_language
from wordscope.app.panels.counts.shared.compute import compute_color_limit
from wordscope.core.embedding.embedding import Embedding

TEXT = "the cat drinks milk\nthe dog drinks water\nthe cat chases the dog\n"


@pytest.fixture
def panel(user):
    """The panel, with a corpus that was opened while it was visible."""
    user.add_asset("vectors", "toy", Embedding.of(["cat", "dog"], np.eye(2)))
    panel = user.open_panel("cooccurrence")
    user.add_asset("corpus", "pets", core.corpus_of(TEXT))
    return panel


def click_segment(user, panel, name, value):
    user.click_widget(panel.controls.widgets[name].buttons[value])


def find_cell(panel, row_label, column_label):
    matrix = panel.heatmap.matrix
    return matrix.row_labels.index(row_label), matrix.column_labels.index(column_label)


def get_cell_value(panel, row_label, column_label):
    return panel.heatmap.matrix.values[find_cell(panel, row_label, column_label)]


def click_cell(user, panel, row_label, column_label):
    user.click_widget(
        panel.heatmap, panel.heatmap.get_cell_rect(*find_cell(panel, row_label, column_label)).center()
    )


def list_labels(chart):
    return [bar.label for bar in chart.bars]


def test_matrix_starts_at_selected_word_and_follows_clicks(user):
    panel = user.open_panel("cooccurrence")
    row_labels = panel.heatmap.matrix.row_labels
    assert row_labels[0] == "queen"
    assert "elizabeth" in row_labels
    user.click_region(panel.heatmap, "elizabeth")
    assert panel.heatmap.matrix.row_labels[0] == user.workspace.view.selected_word == "elizabeth"
    click_cell(user, panel, "elizabeth", "queen")
    assert "not open" in panel.passage_card.placeholder


def test_new_corpus_is_shown_even_without_selected_word(user, panel):
    user.workspace.select_word("queen")
    user.wait_until_idle()
    assert panel.error is None
    assert set(panel.heatmap.matrix.row_labels) == {"cat", "dog", "drinks", "milk", "water", "chases"}
    assert "queen" in panel.warning_label.text()


def test_cells_follow_window_weighting_and_measure(user, panel):
    widgets = panel.controls.widgets
    user.type_text(widgets["words"], "The cat dog unicorn")
    assert panel.heatmap.matrix.row_labels == ["the", "cat", "dog"]
    assert "unicorn" in panel.warning_label.text()
    click_segment(user, panel, "measure", "counts")
    assert get_cell_value(panel, "the", "cat") == 3
    user.select_option(widgets["weighting"], "Harmonic")
    assert get_cell_value(panel, "the", "cat") == 2.5
    user.type_text(widgets["window"], "1")
    assert get_cell_value(panel, "the", "cat") == 2
    click_segment(user, panel, "measure", "log")
    assert get_cell_value(panel, "the", "cat") == pytest.approx(np.log(3))
    user.workspace.update_view(show_formulas=True)
    click_segment(user, panel, "measure", "ppmi")
    sums = np.array([5, 4, 3, 4, 2, 1, 1]) ** 0.75  # the, cat, dog, drinks, chases, milk, water
    expected = np.log(2 / 5 / (sums[2] / sums.sum()))
    assert get_cell_value(panel, "the", "dog") == pytest.approx(expected, abs=1e-5)
    click_cell(user, panel, "the", "dog")
    assert panel.formula_view.formula.latex.endswith(f"{expected:.3f}")


def test_dropping_function_words_changes_neighbors(user):
    panel = user.open_panel("cooccurrence")
    user.select_option(panel.controls.widgets["source"], "Sample text")
    click_segment(user, panel, "measure", "counts")
    assert list_labels(panel.context_chart)[0] == "the"
    original_neighbors = list_labels(panel.neighbor_chart)
    user.click_widget(panel.controls.widgets["drop_function_words"])
    assert "the" not in list_labels(panel.context_chart)
    assert list_labels(panel.neighbor_chart) != original_neighbors
    assert "king" in list_labels(panel.neighbor_chart)[:3]


def test_cell_lists_passages_by_word_and_by_document(user, panel):
    user.type_text(panel.controls.widgets["words"], "cat dog drinks")
    click_cell(user, panel, "dog", "drinks")
    assert list(panel.concordance.get_table()[1]) == [("the dog drinks water",)]
    user.click_widget(panel.concordance, panel.concordance.get_token_rects(0)[3].center())
    assert user.workspace.view.selected_word == "water"
    click_segment(user, panel, "by_document", True)
    click_segment(user, panel, "measure", "counts")
    assert not panel.concordance.isVisible()
    assert panel.heatmap.matrix.values.tolist() == [[1, 0, 1], [0, 1, 1], [1, 1, 0]]
    click_cell(user, panel, "dog", "line 3")
    lines = [(" ".join(line.tokens), line.match_indices) for line in panel.concordance.lines]
    assert lines == [("the cat chases the dog", (4,))]


def test_cluster_order_preserves_values_and_zoom_is_undoable(user, panel):
    click_segment(user, panel, "scope", "frequent")
    row_labels = panel.heatmap.matrix.row_labels
    value = get_cell_value(panel, "milk", "drinks")
    user.click_widget(panel.controls.widgets["is_clustered"])
    assert panel.heatmap.matrix.row_labels != row_labels
    assert get_cell_value(panel, "milk", "drinks") == value > 0
    width = panel.heatmap.get_cell_rect(0, 0).width()
    user.scroll_wheel(panel.heatmap, QPoint(200, 200), 1)
    assert panel.heatmap.get_cell_rect(0, 0).width() > width
    user.workspace.undo_change()
    assert panel.heatmap.get_cell_rect(0, 0).width() == width


def test_zoom_does_not_redraw_and_new_rows_reset_it(user):
    panel = user.open_panel("cooccurrence")
    click_cell(user, panel, "queen", "elizabeth")
    matrix = panel.heatmap.matrix
    user.scroll_wheel(panel.heatmap, QPoint(200, 200), 1)
    assert panel.state.zoom
    assert panel.heatmap.matrix is matrix
    click_segment(user, panel, "scope", "frequent")
    assert panel.state.zoom == ()


def test_color_limit_clips_only_large_matrices():
    values = np.arange(10_100.0).reshape(101, 100)
    assert compute_color_limit(values) == pytest.approx(np.quantile(np.arange(1, 10_100), 0.99))
    assert compute_color_limit(values[:100]) is None
    assert compute_color_limit(np.zeros_like(values)) is None


def test_vectors_without_counts_offer_a_corpus(user):
    user.add_asset("vectors", "toy", Embedding.of(["cat"], [[0]]))
    panel = user.open_panel("cooccurrence")
    assert "without counts" in panel.notice.message_label.text()
    buttons = {button.text(): button for button in panel.notice.findChildren(QPushButton)}
    assert {"Open a file…", "Paste text…"} <= buttons.keys()
    user.click_widget(buttons["Use “Sample text”"])
    assert panel.error is None
    assert panel.heatmap.matrix.row_labels[0] == "cat"


def test_model_trained_on_open_corpus_has_passages(user, panel):
    user.add_asset("vectors", "trained", core.train_vectors(core.corpus_of(TEXT), "ppmi", dim=2))
    user.select_option(panel.controls.widgets["source"], "the vectors")
    user.type_text(panel.controls.widgets["words"], "cat milk")
    assert not panel.controls.widgets["window"].isEnabled()
    click_cell(user, panel, "cat", "milk")
    assert list(panel.concordance.get_table()[1]) == [("the cat drinks milk",)]


def test_rare_words_are_counted_when_typed(user, panel, monkeypatch):
    monkeypatch.setattr("wordscope.app.panels.counts.shared.compute.DEFAULT_VOCABULARY_SIZE", 2)
    user.type_text(panel.controls.widgets["words"], "milk cat")
    click_segment(user, panel, "measure", "counts")
    assert get_cell_value(panel, "milk", "cat") == 1


def test_document_labels_are_translated_and_their_cells_open_passages(user, panel):
    set_language("zh_CN")
    try:
        click_segment(user, panel, "by_document", True)
        click_cell(user, panel, "dog", "第 3 行")
    finally:
        set_language("en")
    assert panel.state.selected_cell == ("dog", "line 3")
    assert list(panel.concordance.get_table()[1]) == [("the cat chases the dog",)]


@pytest.mark.parametrize("text", ["one", "the the", "猫喜欢喝牛奶。\n狗喜欢喝水。"])
def test_degenerate_corpus_gives_view_or_message_in_every_counts_panel(user, panel, text):
    user.workspace.update_view(show_formulas=True)
    user.add_asset("corpus", "odd", core.corpus_of(text))
    for changes in ({}, {"by_document": True, "is_clustered": True}, {"drop_function_words": True}):
        panel.update_state(correlation=True, selected_cell=("absent", "line 9"), **changes)
        user.wait_until_idle()
        assert panel.error is None
        assert np.isfinite(panel.heatmap.matrix.values).all()
    assert np.isfinite(user.open_panel("spectrum").heatmaps[1].matrix.values).all()
    message = user.open_panel("ratios").notice.message_label.text()
    assert message == ("Type two words to compare, such as ice and steam." if text.isascii() else "")


def test_title_names_the_measure_and_subtitle_explains_ppmi(user, panel):
    user.add_asset("corpus", "pets", core.corpus_of(TEXT))
    card = panel.card_grid.get_visible_cards()[0]
    click_segment(user, panel, "measure", "ppmi")
    assert card.title.startswith("PPMI")
    assert card.subtitle.startswith("Asymmetric")
    click_segment(user, panel, "measure", "counts")
    assert card.title.startswith("Counts")
    assert "Asymmetric" not in card.subtitle
