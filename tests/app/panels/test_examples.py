"""The examples that the window starts on or suggests work on the model that is open."""

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton

from tests.app.cached_driver import open_cached_window
from wordscope.app.model.bundled import CHINESE_DEMO_NAME
from wordscope.app.model.examples import create_start_view
from wordscope.app.model.view import DEMO_NAME, View
from wordscope.app.model.workspace import MissingAssetError
from wordscope.app.panels.registry import PANELS
from wordscope.core import Embedding, senses
from wordscope.core.analysis.senses.decomposition import suggest_ambiguous_words


@pytest.fixture
def user(qtbot):
    with open_cached_window() as driver:
        yield driver


@pytest.fixture(params=["en", "zh_CN", "tiny"])
def model_name(request, user):
    if request.param == "tiny":
        words = [f"item{first}{second}" for first in "abcdef" for second in "abcde"]
        user.add_asset("vectors", "tiny", Embedding.of(words, np.random.default_rng(0).normal(size=(30, 6))))
    else:
        user.workspace.set_view(create_start_view(request.param))
    return request.param


def assert_panel_has_result(panel, key):
    assert panel.error is None, key
    assert not panel.warning_label.text(), key


def test_default_example_of_every_panel_works(user, model_name):
    for key in PANELS:
        panel = user.open_panel(key)
        # A user's model has no stored counts, and shares no word with the bundled models or datasets.
        if model_name == "tiny" and key in ("cooccurrence", "spectrum", "ratios"):
            assert isinstance(panel.error, MissingAssetError), key
        elif not (model_name == "tiny" and key in ("compare", "evaluate", "tagger_training")):
            assert_panel_has_result(panel, key)


@pytest.mark.parametrize(("key", "name"), [("pairs", "relation"), ("bias", "preset")])
def test_every_offered_preset_works(user, model_name, key, name):
    panel = user.open_panel(key)
    choice = panel.controls.widgets[name]
    titles = [choice.itemText(index) for index in range(choice.count())]
    assert bool(titles) == (model_name != "tiny")
    for title in titles:
        user.select_option(choice, title)
        assert_panel_has_result(panel, title)


def test_suggested_polysemous_words_have_several_senses(user, model_name):
    embedding = user.workspace.get_embedding()
    for word in suggest_ambiguous_words(embedding):
        assert len(senses(embedding, word).senses) >= (1 if model_name == "tiny" else 2), word


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_typed_words_and_axes_of_the_map_work(user, language):
    user.workspace.set_view(create_start_view(language))
    panel = user.window.panel_area.get_panel("projection")
    panel.update_state(source="typed", method="words")
    assert_panel_has_result(user.open_panel("projection"), language)


def test_examples_follow_the_language_of_the_model_and_edits_stay(user):
    workspace = user.workspace
    workspace.switch_vectors(CHINESE_DEMO_NAME)
    assert workspace.view == create_start_view("zh_CN")
    workspace.activate_asset("tagger", DEMO_NAME)
    assert workspace.view == View()
    user.open_panel("counting").update_state(text="my own text")
    workspace.switch_vectors(CHINESE_DEMO_NAME)
    user.wait_until_idle()
    assert workspace.view.panels.counting.text == "my own text"


@pytest.mark.parametrize(
    ("key", "text", "kind"),
    [("analogy", "中国 : 北京 :: 日本", "vectors"), ("inspector", "他住在北京。", "tagger")],
)
def test_typed_chinese_offers_the_chinese_demo(user, key, text, kind):
    panel = user.open_panel(key)
    panel.input_binding.set(text)
    user.wait_until_idle()
    buttons = {button.text(): button for button in panel.notice.findChildren(QAbstractButton)}
    user.click_widget(buttons[f"Use “{CHINESE_DEMO_NAME}”"])
    assert user.workspace.view.get_asset_name(kind) == CHINESE_DEMO_NAME
    assert panel.input_binding.get() == text
    assert_panel_has_result(panel, key)
