"""Data and actions that several test modules of the window share."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import Qt

from tests.app.driver import CONTROL
from wordscope import core

MARKUP_WORDS = ["<b>", "</s>", "&amp;", "=1+1", "中国"]


def make_markup_embedding():
    return core.Embedding.of(MARKUP_WORDS, np.random.default_rng(0).normal(size=(5, 4)))


def make_embedding_with_context():
    """Return a model with distinct centre and context vectors for the words of the default analogy."""
    words = ["king", "queen", "man", "woman", "france", "paris", "spain", "madrid"]
    vectors, context = np.random.default_rng(0).normal(size=(2, len(words), 6)).astype(np.float32)
    return replace(core.Embedding.of(words, vectors), context=context)


def read_svg_texts(path):
    return {node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")}


def type_query(user, query):
    user.type_text(user.window.active_panel.controls.widgets["query"], query)


def capture_scenes(user, *queries):
    for query in queries:
        type_query(user, query)
        user.press_shortcut(Qt.Key.Key_T, CONTROL)


def list_scene_queries(user):
    return [scene.view.query for scene in user.workspace.scenes]


def present_at_size(user, size):
    """Enter present mode as if the display had `size`."""
    window = user.window
    window.presenter.start_presenting()
    window.presenter.hint_label.hide()
    window.showNormal()
    window.presenter.set_screen_size(size)
    window.resize(size)
    user.wait_until_idle()
    assert window.size() == size
