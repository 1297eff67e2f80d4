import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QStyle, QStyleOptionSlider

from tests.core.tagging.taggers import get_tagger
from wordscope.app.model.library import Asset
from wordscope.app.panels.ner.inspector.compute import PAGE_TOKEN_COUNT, inspect_text
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.inspection.explanation import explain


def explain_token(user, text, token_index):
    tagger = user.workspace.get_tagger()
    return explain(tagger, tagger.tag(text), token_index)


def list_values(chart):
    return [bar.value for bar in chart.bars]


def list_visible_tokens(passage):
    passage.viewport().repaint()
    return [region.key for region in passage.hit_regions if passage.visible_rect.contains(region.rect)]


def test_default_text_shows_a_word_tagged_by_context(user):
    panel = user.open_panel("inspector")
    tags = [tag for token, tag, *_ in panel.passage.get_table()[1] if token == "Washington"]
    assert tags == ["B-PER", "B-LOC"]
    *terms, total = list_values(panel.waterfall_chart)
    assert total == pytest.approx(sum(terms))


def test_clicks_and_arrow_keys_move_window(user):
    panel = user.open_panel("inspector")
    text = "We saw Paris, at last. Mr. Smith did not."
    user.type_text(panel.controls.widgets["text"], text)
    user.click_region(panel.passage, key=2)
    assert user.workspace.view.selected_word.lower() == "paris"
    for key, token_index in [(Qt.Key.Key_Left, 1), (Qt.Key.Key_Down, 7), (Qt.Key.Key_Right, 8)]:
        user.press_key(QApplication.focusWidget(), key)
        expected = explain_token(user, text, token_index)
        assert list_values(panel.waterfall_chart)[1:-1] == pytest.approx(
            expected.contributions[:, expected.chosen]
        )
        assert list_values(panel.probability_chart) == pytest.approx(
            sorted(expected.probabilities, reverse=True)
        )
    user.type_text(panel.controls.widgets["text"], "Paris")
    assert panel.state.token_index is None


def test_passage_scrollbar_drags_and_follows_inspected_token(user):
    panel = user.open_panel("inspector")
    passage = panel.passage
    scrollbar = passage.verticalScrollBar()
    assert not scrollbar.isVisible()
    panel.update_state(text="Anna saw Paris. " * 20, token_index=0)
    user.wait_until_idle()
    assert 0 in list_visible_tokens(passage)
    option = QStyleOptionSlider()
    scrollbar.initStyleOption(option)
    control = QStyle.ComplexControl.CC_ScrollBar
    handle = scrollbar.style().subControlRect(
        control, option, QStyle.SubControl.SC_ScrollBarSlider, scrollbar
    )
    user.drag_mouse(scrollbar, [handle.center(), QPoint(handle.center().x(), scrollbar.height() - 1)])
    assert scrollbar.value() == scrollbar.maximum() > 0
    assert 0 not in list_visible_tokens(passage)
    user.click_region(passage, key=78)
    assert panel.result.inspection.token_index == 78
    for _ in range(10):
        user.press_key(passage, Qt.Key.Key_Up)
    assert panel.state.token_index == 36
    assert 36 in list_visible_tokens(passage)


def test_contrast_class_and_expanded_position_match_explanation(user):
    panel = user.open_panel("inspector")
    expected = explain_token(user, panel.state.text, 1)
    user.click_region(panel.probability_chart, key="B-ORG")
    user.select_option(panel.controls.widgets["contrast_class"], "runner-up")
    odds = expected.probabilities[expected.classes.index("B-ORG")] / expected.probabilities.max()
    assert list_values(panel.waterfall_chart)[-1] == pytest.approx(np.log(odds))
    user.click_region(panel.waterfall_chart, key=-1)
    assert panel.feature_chart.isVisible()
    assert "Capitalised, first in sentence" in [bar.label for bar in panel.feature_chart.bars]
    user.click_widget(panel.controls.widgets["mode"].buttons["classes"])
    assert panel.class_heatmap.matrix.values[:-1].sum(axis=0) == pytest.approx(expected.logits)


def test_counterfactual_matches_edited_sentence(user):
    def assert_replacement(replacement):
        expected = explain_token(
            user, panel.state.text.replace("President", replacement), len(replacement.split())
        )
        logit = expected.logits[expected.classes.index("B-PER")]
        assert list_values(panel.other_waterfall_chart)[-1] == pytest.approx(logit)

    panel = user.open_panel("inspector")
    user.click_widget(panel.controls.widgets["mode"].buttons["what_if"])
    assert "(blank)" in [bar.label for bar in panel.other_waterfall_chart.bars]
    neighbor = panel.replacement_list.groups[0].labels[0]
    user.click_region(panel.replacement_list, neighbor)
    assert_replacement(neighbor)
    user.type_text(panel.controls.widgets["replacement"], "In rainy")
    assert_replacement("In rainy")


def test_second_tagger_is_compared_and_stale_state_is_tolerated(user):
    panel = user.open_panel("inspector")
    demo_name = user.workspace.view.tagger
    user.click_widget(panel.controls.widgets["mode"].buttons["compare"])
    assert not panel.other_waterfall_chart.isVisible()
    user.add_asset("tagger", "small", get_tagger("linear", "sum", "LOC"))
    assert [block.caption for block in panel.passage.blocks] == ["small", demo_name]
    panel.update_state(
        text="<b>x</b> 中", token_index=99, window_offset=7, target_class="B-X", contrast_class="I-X"
    )
    for mode in ("why", "classes", "what_if", "compare"):
        panel.update_state(mode=mode)
        user.wait_until_idle()
        assert panel.error is None
        assert np.isfinite(list_values(panel.waterfall_chart)).all()
    user.type_text(panel.controls.widgets["text"], " ")
    assert "Type a sentence" in str(panel.error)


def test_long_text_is_tagged_by_page_with_identical_logits():
    tagger = get_tagger("neural", "concatenate", None)
    asset = Asset.from_value("tagger", "small", tagger)
    rng = np.random.default_rng(0)
    lengths = [5, 900, *rng.integers(1, 30, 60)]
    text = Sentences.from_token_lists(rng.choice(tagger.lexicon.words, length).tolist() for length in lengths)
    token_count = len(text.token_ids)
    prediction = tagger.tag(text)
    for token_index in [0, 850, 905, *rng.integers(token_count, size=20), token_count - 1]:
        inspection = inspect_text(asset, text, token_index, None, None, Progress()).inspection
        assert inspection.token_offset + inspection.token_index == token_index
        assert inspection.prediction.sentences.offsets[-2] < PAGE_TOKEN_COUNT
        assert inspection.explanation.logits == pytest.approx(explain(tagger, prediction, token_index).logits)
