"""What panels say about the words that were typed."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QPushButton

from wordscope.core import Embedding

WORDS = ["US", "new", "york", "paris", "france", "rome"]
EMBEDDING = Embedding.of(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 4)))


def test_substituted_spelling_is_named(user):
    user.add_asset("vectors", "cased", EMBEDDING)
    user.workspace.update_view(query="france : paris :: us")
    for key in ("analogy", "distance", "compare"):
        assert "Using “US” for “us”." in user.open_panel(key).lookup_label.text()
    user.workspace.update_view(query="france : paris :: US")
    assert user.open_panel("analogy").lookup_label.isHidden()


def test_missing_phrase_offers_sum_of_its_words(user):
    user.add_asset("vectors", "cased", EMBEDDING)
    panel = user.open_panel("analogy")
    user.type_text(panel.controls.widgets["query"], "france : paris :: New York")
    (button,) = (button for button in panel.notice.findChildren(QPushButton) if button.isVisible())
    assert button.text() == "new + york"
    user.click_widget(button)
    assert panel.error is None
    assert panel.lookup_label.text() == "“new + york” is the mean of new, york."


def test_missing_script_is_explained(user):
    panel = user.open_panel("analogy")
    user.workspace.update_view(query="man : woman :: Москва")
    user.wait_until_idle()
    assert "Cyrillic" in panel.notice.message_label.text()
    inspector = user.open_panel("inspector")
    inspector.update_state(text="Анна живёт в Москве.")
    user.wait_until_idle()
    assert "Cyrillic" in inspector.notice.message_label.text()
    inspector.update_state(text="Anna has lived in Москва for years.")
    user.wait_until_idle()
    assert inspector.error is None
    assert "Cyrillic" in inspector.lookup_label.text()


def test_draw_if_changed_compares_dataclasses_that_hold_arrays(user):
    @dataclass
    class Result:
        values: np.ndarray

    panel = user.open_panel("analogy")
    drawn = []

    def draw_result(result):
        drawn.append(result)

    values = np.zeros(3)
    for result in (Result(values), Result(np.ones(3)), [values], [values]):
        panel.draw_if_changed(draw_result, result)
    assert len(drawn) == 3
