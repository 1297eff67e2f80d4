from tests.core.tagging.taggers import get_tagger
from wordscope.core.tagging.inspection.influence import compute_influence


def test_cell_shows_its_words_and_missing_class_is_replaced(user):
    tagger = get_tagger("linear", "concatenate", "LOC")
    user.add_asset("tagger", "small", tagger)
    panel = user.open_panel("learned")
    assert panel.controls.widgets["target_class"].currentText() == "LOC"
    user.click_widget(panel.heatmap, panel.heatmap.get_cell_rect(3, 0).center())
    expected = compute_influence(tagger)
    for chart, is_negative in ((panel.positive_chart, False), (panel.negative_chart, True)):
        assert [(bar.label, bar.value) for bar in chart.bars] == expected.find_top_words(
            3, 0, 24, is_negative
        )
