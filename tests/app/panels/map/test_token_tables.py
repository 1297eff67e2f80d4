"""Words of several tokens on the map."""

from tests.core.test_tokens import write_model
from wordscope import core
from wordscope.app.model.states.map import MapState
from wordscope.app.model.view import PanelStates
from wordscope.app.panels.map.compute import select_subset
from wordscope.core.analysis.projection.filters import match_text


def test_typed_word_of_several_tokens_is_mapped(tmp_path):
    embedding = core.load(write_model(tmp_path))
    subset = select_subset(embedding, "typed", "man queen kinged", 0, core.Progress())
    assert [subset.embedding.words[row] for row in subset.all_rows] == ["man", "queen", "kinged"]


def test_search_for_word_of_several_tokens_matches_no_row(tmp_path):
    assert not match_text(core.load(write_model(tmp_path)).vocabulary, "kinged").any()


def test_rings_of_word_of_several_tokens_exclude_its_tokens(user, tmp_path):
    user.add_asset("vectors", "tokens", core.load(write_model(tmp_path)))
    state = MapState(source="typed", words_text="man queen kinged", show_analogy=False)
    user.workspace.update_view(selected_word="kinged", panels=PanelStates(projection=state))
    markers = user.open_panel("projection").plot.drawing.markers
    ring_words = {marker.link for marker in markers if marker.is_hollow}
    assert "woman" in ring_words
    assert ring_words.isdisjoint({"king", "##ed"})
