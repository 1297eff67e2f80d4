"""What every panel must do."""

import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.app.driver import CONTROL
from tests.app.helpers import make_markup_embedding
from wordscope import core
from wordscope.app.panels.registry import PANELS
from wordscope.app.plots.figure import Figure


def list_displayed_floats(panel):
    figures = [card.figure for card in panel.card_grid.get_visible_cards() if not card.placeholder]
    tables = [table for figure in figures if isinstance(figure, Figure) and (table := figure.get_table())]
    return [cell for _, rows in tables for row in rows for cell in row if isinstance(cell, float)]


@pytest.mark.parametrize("key", PANELS)
def test_panel_is_accessible_uses_plain_text_and_handles_tiny_models(user, key):
    panel = user.open_panel(key)
    assert panel.error is None
    assert panel.card_grid.get_visible_cards()
    assert user.window.minimumSizeHint().width() <= 1024
    assert user.window.minimumSizeHint().height() <= 640
    user.press_key(user.window, Qt.Key.Key_M, CONTROL)
    for label in panel.findChildren(QLabel):
        assert not label.isVisible() or label.textFormat() == Qt.TextFormat.PlainText
    for name, widget in panel.controls.widgets.items():
        assert widget.accessibleName(), name
    embeddings = [
        make_markup_embedding(),
        core.Embedding.of(["a"], [[1.0]]),
        core.Embedding.of("abcd", [[0], [0], [1], [-2]]),
    ]
    for index, embedding in enumerate(embeddings):
        user.add_asset("vectors", f"tiny {index}", embedding)
        assert not np.isnan(list_displayed_floats(panel)).any()


def test_closing_a_model_frees_it_after_every_panel_has_shown_it(user):
    demo = user.workspace.get_embedding()
    embedding = core.Embedding.of(demo.words[:2000], demo.vectors[:2000].copy())
    matrix_ref = weakref.ref(embedding.vectors)
    user.add_asset("vectors", "mine", embedding)
    del embedding
    for key in PANELS:
        user.open_panel(key)
    user.window.document.close_asset(user.workspace.get_asset("vectors"))
    user.wait_until_idle()
    gc.collect()
    assert matrix_ref() is None
