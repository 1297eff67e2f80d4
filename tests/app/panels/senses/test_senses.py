import pytest
from PySide6.QtWidgets import QPushButton

from tests.core.analysis.synthetic import DEGENERATE_VECTORS, make_numbered_embedding
from tests.core.synthetic import make_random_embedding
from wordscope.core.analysis.senses.decomposition import senses, suggest_ambiguous_words
from wordscope.core.embedding.embedding import Embedding

RANDOM_EMBEDDING = make_random_embedding()
EMBEDDING = Embedding.of([*RANDOM_EMBEDDING.words[:-1], "bank"], RANDOM_EMBEDDING.vectors)


@pytest.fixture
def panel(user):
    user.add_asset("vectors", "random", EMBEDDING)
    user.workspace.select_word("w20")
    return user.open_panel("senses")


def assert_senses_shown(panel, word):
    expected = senses(EMBEDDING, word, 10)
    assert [group.labels for group in panel.sense_list.groups] == [sense.words for sense in expected.senses]
    assert panel.reconstruction_chart.bars[-1].value == pytest.approx(1 - expected.explained_fraction)
    assert sum(bar.value for bar in panel.reconstruction_chart.bars) == pytest.approx(1)


def test_senses_update_on_suggestion_click_link_click_and_typing(user, panel):
    assert_senses_shown(panel, "w20")
    suggested_word = suggest_ambiguous_words(EMBEDDING)[0]
    user.click_region(panel.suggestion_list, suggested_word)
    assert_senses_shown(panel, suggested_word)
    linked_word = panel.sense_list.groups[0].labels[0]
    user.click_region(panel.sense_list, linked_word)
    assert_senses_shown(panel, linked_word)
    user.type_text(panel.controls.widgets["selected_word"], "w77")
    assert user.workspace.view.selected_word == "w77"
    assert_senses_shown(panel, "w77")


def test_unknown_word_offers_suggested_words(user, panel):
    user.type_text(panel.controls.widgets["selected_word"], "unheard")
    assert "“unheard” is not in the vocabulary" in panel.notice.message_label.text()
    user.click_widget(next(button for button in panel.notice.findChildren(QPushButton) if button.isVisible()))
    assert_senses_shown(panel, suggest_ambiguous_words(EMBEDDING)[0])


def test_degenerate_models_show_an_error(user, panel):
    for name, vectors in DEGENERATE_VECTORS.items():
        user.add_asset("vectors", name, make_numbered_embedding(vectors))
        assert panel.notice.isVisible()
        assert panel.notice.message_label.text().startswith("Senses need")
