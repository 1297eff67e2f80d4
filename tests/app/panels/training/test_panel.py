import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.core.synthetic import TOPICS, make_topic_text
from wordscope import core
from wordscope.app.model.view import WordSet
from wordscope.core.training import METHODS, resolve_settings
from wordscope.core.training.settings import TrainingSettings

CORPUS = core.corpus_of(make_topic_text())


@pytest.fixture
def panel(user):
    user.add_asset("corpus", "topics", CORPUS)
    return user.open_panel("train")


def get_metrics(metric_row):
    return {metric.name: metric.text for metric in metric_row.metrics}


def start_long_run(user, panel):
    user.type_text(panel.controls.widgets["epochs"], "10000")
    user.click_widget(panel.controls.widgets["train"], wait=False)
    user.wait_until(lambda: panel.curve_plot.isVisible() and len(panel.curve_plot.drawing.lines) == 1)


def compute_neighbor_purity(points):
    """Return the fraction of `points` whose nearest point has the same color."""
    distances = np.linalg.norm(points.positions[:, None] - points.positions, axis=2)
    np.fill_diagonal(distances, np.inf)
    return np.mean(points.color_indices[distances.argmin(axis=1)] == points.color_indices)


def test_trained_vectors_equal_engine_result_and_have_counts(user, panel):
    widgets = panel.controls.widgets
    assert get_metrics(panel.corpus_metrics)["tokens"] == "7,200"
    assert get_metrics(panel.corpus_metrics)["vectors"] == "40"
    user.type_text(widgets["epochs"], "20")
    user.type_text(widgets["monitored_words"], "sea1, nope")
    user.click_widget(widgets["more"])
    user.type_text(widgets["seed"], "7")
    user.type_text(widgets["threads"], "1")
    user.press_key(widgets["seed"].window(), Qt.Key.Key_Escape)
    user.click_widget(widgets["train"])
    embedding = user.workspace.get_embedding()
    assert (embedding.vectors == core.train_vectors(CORPUS, epochs=20, seed=7, threads=1).vectors).all()
    assert embedding.counts is not None
    (group,) = panel.neighbor_list.groups
    assert list(group.labels) == [match.word for match in core.neighbors(embedding, "sea1", 8)]
    assert "nope" in panel.warning_label.text()
    epochs, losses = panel.curve_plot.drawing.lines[0].positions.T
    assert epochs[-1] == 20
    assert losses[-1] < losses[0]


def test_controls_show_exactly_the_settings_of_the_method(user, panel):
    options = TrainingSettings.get_options()
    offered_names = set()
    user.click_widget(panel.controls.widgets["more"])
    for method in METHODS:
        panel.update_state(method=method)
        user.wait_until_idle()
        visible_names = {name for name in options if panel.controls.widgets[name].isVisible()}
        assert visible_names == set(resolve_settings(CORPUS, method))
        offered_names |= visible_names
    assert offered_names == set(options)


def test_method_presets_reweighting_options(user, panel):
    widgets = panel.controls.widgets
    user.select_option(widgets["method"], "PPMI")
    user.click_widget(widgets["more"])
    assert widgets["ppmi"].isChecked()
    user.click_widget(widgets["ppmi"])
    user.click_widget(widgets["log"])
    user.press_key(widgets["log"].window(), Qt.Key.Key_Escape)
    user.click_widget(widgets["train"])
    expected = core.train_vectors(CORPUS, "ppmi", ppmi=False, log=True)
    assert (user.workspace.get_embedding().vectors == expected.vectors).all()
    assert list(panel.curve_plot.drawing.lines[0].positions[:, 1]) == expected.info["singular_values"]
    user.select_option(widgets["method"], "COALS")
    assert widgets["correlation"].isChecked()
    assert not widgets["log"].isChecked()


def test_training_clusters_word_sets(user, panel):
    word_sets = [WordSet(topic, tuple(f"{topic}{index}" for index in range(10)), 0) for topic in TOPICS[:3]]
    user.workspace.set_word_sets(word_sets)
    user.wait_until_idle()
    assert compute_neighbor_purity(panel.projection_plot.drawing.points) < 0.7
    user.click_widget(panel.controls.widgets["train"])
    assert compute_neighbor_purity(panel.projection_plot.drawing.points) == 1


def test_stopping_early_keeps_vectors(user, panel):
    start_long_run(user, panel)
    assert get_metrics(panel.run_metrics)["tokens per second"] != "–"
    user.click_widget(panel.controls.widgets["stop"])
    assert user.workspace.get_embedding().info["stopped_early"]
    assert get_metrics(panel.run_metrics)["progress"] != "100%"


def test_vectors_are_added_while_panel_is_hidden(user, panel):
    user.click_widget(panel.controls.widgets["train"], wait=False)
    user.workspace.update_view(panes=("analogy",))
    user.wait_until_idle()
    assert user.workspace.get_asset("vectors").is_unsaved
    assert panel.state.model_name == user.workspace.view.vectors


def test_cancel_adds_no_vectors(user, panel):
    original_assets = user.workspace.library.list_assets("vectors")
    start_long_run(user, panel)
    user.click_widget(panel.controls.widgets["cancel"])
    assert user.workspace.library.list_assets("vectors") == original_assets
    assert panel.controls.widgets["train"].isVisible()
    assert not panel.curve_plot.isVisible()


@pytest.mark.parametrize("text", ["hello", "the of\n", "1 2 3 4 5"])
def test_failure_on_tiny_corpus_shows_until_request_changes(user, panel, text):
    user.add_asset("corpus", "tiny", core.corpus_of(text))
    panel.update_state(overrides=(("min_count", 3),))
    user.wait_until_idle()
    assert np.isfinite(panel.projection_plot.drawing.points.positions).all()
    user.click_widget(panel.controls.widgets["train"])
    assert "more text" in panel.notice.message_label.text()
    user.select_option(panel.controls.widgets["corpus"], "topics")
    assert panel.error is None


def test_stale_state_gives_view_or_message(user, panel):
    panel.update_state(model_name="closed", model_corpus_name="topics")
    user.wait_until_idle()
    assert panel.error is None
    panel.update_state(model_name=user.workspace.view.vectors)
    user.wait_until_idle()
    assert panel.error is None
    panel.update_state(method="alchemy")
    user.wait_until_idle()
    assert "method must be one of" in panel.notice.message_label.text()
