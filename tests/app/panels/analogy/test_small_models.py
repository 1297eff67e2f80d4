"""The panels that rank words, on degenerate models."""

import re

import numpy as np
import pytest

from wordscope.app.model.states.analogy import PairsState, SimilarityState
from wordscope.app.model.view import PanelStates
from wordscope.core.embedding.embedding import Embedding

WORDS = ["man", "woman", "king", "queen", "zero"]
EMBEDDINGS = {
    "five words": Embedding.of(WORDS, [[1, 0], [0, 1], [0.9, 0.2], [0.05, 0.99], [0, 0]]),
    "one dimension": Embedding.of(WORDS, [[1], [2], [3], [-4], [0]]),
    "all zero": Embedding.of(WORDS, np.zeros((5, 3))),
    "one word": Embedding.of(["man"], [[1, 2]]),
}
INPUTS = [
    ("man : woman :: king", "man:woman, king:queen", "man woman king queen zero"),
    ("zero : man :: zero", "man:zero, zero:zero, zero:man", "man woman zero"),
    ("man", "man:man", "man"),
    ("", "", ""),
]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("key", ["analogy", "pairs", "distance", "odd_one_out", "compare"])
def test_degenerate_models_show_finite_values_or_an_error(user, key):
    panel = user.open_panel(key)
    for name, embedding in EMBEDDINGS.items():
        user.add_asset("vectors", name, embedding)
        for query, pairs_text, words_text in INPUTS:
            states = PanelStates(
                pairs=PairsState(pairs_text, "man", selected_cell=(7, 9)),
                odd_one_out=SimilarityState(words_text),
            )
            user.workspace.update_view(panels=states, query=query, selected_word="man")
            user.wait_until_idle()
            if panel.error:
                assert panel.notice.isVisible()
                continue
            for card in panel.card_grid.get_visible_cards():
                contents = card.placeholder or [list(row) for row in card.figure.get_table()[1]]
                assert not re.search(r"\b(nan|inf)\b", f"{card.title} {card.subtitle} {contents}")
