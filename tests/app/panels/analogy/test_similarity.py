from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton
from sklearn.metrics.pairwise import cosine_similarity

from tests.references import GENSIM_RESULTS, load_embedding
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core import neighbors, similarity


def open_odd_one_out(user):
    panel = user.open_panel("odd_one_out")
    buttons = panel.controls.widgets["mode"].findChildren(QAbstractButton)
    user.click_widget(next(button for button in buttons if button.text() == "Odd one out"))
    return panel


def test_outlier_matches_gensim_and_unknown_words_are_skipped(user):
    reference = GENSIM_RESULTS["odd_one_out"]
    embedding = load_embedding("random")
    panel = open_odd_one_out(user)
    assert panel.ranking_chart.bars[0].link == "potato"
    user.add_asset("vectors", "random", embedding)
    assert panel.error is None
    user.type_text(panel.controls.widgets["words_text"], " ".join([*reference["words"], "nothing"]))
    assert panel.ranking_chart.bars[0].link == reference["doesnt_match"]
    matrix = panel.heatmap.matrix
    assert np.allclose(
        matrix.values, cosine_similarity([embedding[word] for word in matrix.row_labels]), atol=1e-5
    )
    assert "nothing" in panel.warning_label.text()
    user.click_widget(panel.plot, user.map_plot_position(panel.plot, panel.plot.drawing.markers[0].position))
    assert user.workspace.view.selected_word == reference["doesnt_match"]


def test_fewer_than_three_known_words_show_an_error(user):
    panel = open_odd_one_out(user)
    user.type_text(panel.controls.widgets["words_text"], "cat, dog, Cat")
    assert "3 distinct words" in panel.notice.message_label.text()
    user.type_text(panel.controls.widgets["words_text"], "cat, dog, hrse")
    assert "hrse" in panel.notice.message_label.text()


def test_version_1_scene_still_shows_odd_one_out():
    contents = read_workspace(Path(__file__).parents[3] / "files" / "format-1" / "workspace.wsw")
    state = contents.scenes[0].view.panels.odd_one_out
    assert (state.mode, state.words_text) == ("odd_one_out", "cat, dog, piano, cow")


def test_pair_shows_angle_and_partitions_neighbors(user):
    panel = user.open_panel("odd_one_out")
    user.type_text(panel.controls.widgets["words_text"], "hot, cold, warm")
    user.click_region(panel.ranking_chart, link="warm")
    embedding = user.workspace.get_embedding()
    assert panel.plot.drawing.markers[1].position[0] == pytest.approx(similarity(embedding, "hot", "warm"))
    hot, warm = ({match.word for match in neighbors(embedding, word, 20)} for word in ("hot", "warm"))
    assert [set(group.labels) for group in panel.neighbor_list.groups] == [hot & warm, hot - warm, warm - hot]
