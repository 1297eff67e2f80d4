from itertools import product

import pytest

from wordscope.app.model.states.training import SkipGramState
from wordscope.app.model.view import Scene
from wordscope.app.panels.training.skipgram.view_model import PHASES, Frame, format_formula
from wordscope.app.widgets.formula import Formula, typeset_formula
from wordscope.core import Progress, corpus_of
from wordscope.core.analysis.word2vec_trace import TraceOptions, Word2VecTrace


@pytest.fixture
def panel(user):
    return user.open_panel("skipgram")


def test_next_reveals_each_phase_then_the_next_pair(user, panel):
    filled_counts = []
    for _ in PHASES:
        filled_counts.append(sum(map(bool, panel.score_chart.rows[1].cells)))
        user.click_widget(panel.controls.widgets["next"])
    assert filled_counts == [0, 1, 2, 3, 3, 3]
    assert [token.text for token in panel.window_chart.tokens if token.color] == ["cats", "milk"]
    user.click_widget(panel.controls.widgets["back"])
    assert (panel.state.step, panel.state.phase) == (0, "update")


def test_dragging_a_vector_changes_the_scores_and_is_undone(user, panel):
    panel.update_state(phase="scores")
    user.wait_until_idle()
    rows = panel.score_chart.rows
    positions = panel.plot.drawing.markers[0].position, (0.5, 0.5), (0, 1)
    user.drag_mouse(panel.plot, [user.map_plot_position(panel.plot, position) for position in positions])
    assert panel.state.edits == ((0, 0, "cats", pytest.approx(0, abs=0.03), pytest.approx(1, abs=0.03)),)
    assert panel.score_chart.rows != rows
    user.workspace.undo_change()
    assert panel.score_chart.rows == rows


def test_play_stops_at_the_last_update(user, panel):
    panel.update_state(step=597)
    user.click_widget(panel.controls.widgets["play"])
    user.wait_until(lambda: panel.controls.widgets["play"].text() == "Play")
    assert (panel.state.step, panel.state.phase) == (599, "update")
    assert len(panel.loss_plot.drawing.lines[0].positions) == 50


def test_scene_ends_with_its_update(user, panel):
    user.workspace.set_scenes([Scene("One", "", user.workspace.view)])
    assert [panel.advance_step(1) for _ in PHASES] == [True] * 5 + [False]


def test_chinese_text_in_cbow(user, panel):
    user.type_text(panel.controls.widgets["text"], "我喜欢音乐。")
    user.select_option(panel.controls.widgets["architecture"], "CBOW")
    user.click_region(panel.window_chart, key=1)
    assert [row.word for row in panel.score_chart.rows if row.is_marked] == ["喜欢"]
    user.type_text(panel.controls.widgets["text"], "one")
    assert "two different words" in str(panel.error)
    assert not panel.advance_step(1)


def test_every_variant_draws_every_phase(user, panel):
    variants = product(("skipgram", "cbow"), ("softmax", "negative"), (False, True))
    for (architecture, objective, is_shared), phase in product(variants, PHASES):
        state = SkipGramState("a b a c", architecture, objective, has_shared_vectors=is_shared, phase=phase)
        user.workspace.set_view(user.workspace.view.replace_panel_state("skipgram", state))
        user.wait_until_idle()
        markers = [marker for marker in panel.plot.drawing.markers if marker.is_movable]
        assert len(markers) == (3 if is_shared else 6)


@pytest.mark.parametrize("objective", ["softmax", "negative"])
def test_formulas_are_typeset_with_the_quadratic_term(qapp, objective):
    trace = Word2VecTrace(corpus_of("a b"), TraceOptions(objective=objective, has_shared_vectors=True))
    formulas = {phase: format_formula(Frame(trace, 0, phase, trace.replay_step(0))) for phase in PHASES}
    assert r"v_c \cdot v_c" in formulas["scores"][0]
    for formula in formulas.values():
        _, parts = typeset_formula(Formula(*formula), Progress())
        assert "<svg" in parts[0]
