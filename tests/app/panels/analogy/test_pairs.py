import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from tests.references import GENSIM_RESULTS, load_embedding
from wordscope.app.model.bundled import CHINESE_DEMO_NAME
from wordscope.app.model.view import DEMO_NAME
from wordscope.app.panels.analogy.pairs import RELATION_TITLES


@pytest.fixture
def panel(user):
    return user.open_panel("pairs")


def test_offset_cosines_and_3cosavg_match_references(user, panel):
    user.add_asset("vectors", "random", load_embedding("random"))
    assert panel.error is None
    user.type_text(panel.controls.widgets["pairs_text"], "w1:w2, w3:w4, nothing:w9, w5:w6")
    user.type_text(panel.controls.widgets["query_word"], "w7")
    unit_vectors = np.array(GENSIM_RESULTS["unit_vectors_w0_to_w6"])
    offsets = unit_vectors[2:7:2] - unit_vectors[1:6:2]
    assert np.allclose(panel.heatmap.matrix.values, cosine_similarity(offsets), atol=1e-5)
    expected_words = [word for word, _ in GENSIM_RESULTS["3cosavg_w1_to_w7"]]
    assert [bar.link for bar in panel.ranking_chart.bars] == expected_words
    assert "nothing" in panel.warning_label.text()


@pytest.mark.parametrize("model_name", [DEMO_NAME, CHINESE_DEMO_NAME])
def test_every_example_relation_is_drawn_for_the_demo_model(user, panel, model_name):
    user.select_option(user.window.top_bar.model_choice, model_name)
    for relation, title in RELATION_TITLES.items():
        if relation.query_word.isascii() != (model_name == DEMO_NAME):
            continue
        user.select_option(panel.controls.widgets["relation"], title)
        assert panel.controls.widgets["relation"].currentText() == title
        assert panel.controls.widgets["pairs_text"].text() == relation.pairs_text
        assert len(panel.plot.drawing.lines) == relation.pairs_text.count(":")
        assert all(card.figure.isVisible() for card in panel.card_grid.get_visible_cards())


def test_click_appends_a_similar_pair_and_undo_removes_it(user, panel):
    pair = panel.similar_pairs_chart.bars[1].key
    user.click_region(panel.similar_pairs_chart, key=pair)
    assert panel.heatmap.matrix.row_labels[-1] == f"{pair.a} → {pair.b}"
    assert pair.a not in [bar.key.a for bar in panel.similar_pairs_chart.bars]
    assert panel.controls.widgets["relation"].currentIndex() == -1
    user.workspace.undo_change()
    user.wait_until_idle()
    assert len(panel.heatmap.matrix.row_labels) == 5


def test_selected_cell_highlights_its_two_arrows(user, panel):
    user.click_widget(panel.heatmap, panel.heatmap.get_cell_rect(1, 3).center())
    assert [index for index, line in enumerate(panel.plot.drawing.lines) if line.color == "selected"] == [
        1,
        3,
    ]


def test_unknown_query_word_affects_only_the_ranking_card(user, panel):
    user.type_text(panel.controls.widgets["query_word"], "swedn")
    assert "swedn" in panel.ranking_chart.parent().placeholder
    assert panel.error is None
    user.type_text(panel.controls.widgets["query_word"], "Sweden")
    assert panel.ranking_chart.isVisible()
    assert panel.ranking_chart.bars[0].link == "stockholm"
