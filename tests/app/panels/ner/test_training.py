import json
from dataclasses import asdict
from unittest.mock import Mock

import msgspec
import pytest

from tests.core.tagging.taggers import EMBEDDING, parse_dataset
from wordscope import core
from wordscope.app.model.migrations import MIGRATIONS
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.ner import TaggerRequest
from wordscope.app.model.view import View
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.sentences import split_train_validation
from wordscope.core.tagging.model.training import TaggerSettings, evaluate_tagger, sweep_radius


@pytest.fixture
def panel(user):
    panel = user.open_panel("tagger_training")
    panel.update_state(epochs=4)
    return panel


def count_trained_taggers(user):
    return sum(not asset.is_bundled for asset in user.workspace.library.list_assets("tagger"))


def get_curve(plot):
    return plot.drawing.lines[0].positions


def test_request_defaults_equal_engine_defaults():
    expected = asdict(TaggerSettings())
    assert {name: getattr(TaggerRequest(), name) for name in expected} == expected


def test_training_activates_tagger_and_sweep_is_plotted(user, panel):
    workspace = user.workspace
    widgets = panel.controls.widgets
    dataset = workspace.get_asset("labelled").value
    assert "press Train" in panel.loss_card.placeholder
    user.add_asset("vectors", "small", EMBEDDING)
    user.type_text(widgets["radius"], "1")
    user.click_widget(widgets["train"])
    assert count_trained_taggers(user) == 1
    assert workspace.get_tagger().radius == 1
    assert get_curve(panel.loss_plot)[-1][1] < get_curve(panel.loss_plot)[0][1]
    f1 = evaluate_tagger(workspace.get_tagger(), split_train_validation(dataset, 0)[1]).f1
    assert get_curve(panel.f1_plot)[-1] == pytest.approx((4, f1))
    assert "These vectors cover only" in panel.warning_label.text()
    user.click_widget(widgets["errors"])
    errors_panel = user.window.active_panel
    assert errors_panel.analysis.comparison.overall_score.f1 == pytest.approx(f1)
    user.click_widget(errors_panel.controls.widgets["include_training_sentences"])
    assert errors_panel.analysis.score == evaluate_tagger(workspace.get_tagger(), dataset, Progress())
    user.open_panel("tagger_training")
    user.click_widget(widgets["sweep"])
    assert get_curve(panel.sweep_plot) == sweep_radius(dataset, workspace.get_embedding(), epochs=4)
    assert not widgets["cancel"].isVisible()


def test_stored_run_and_sweeps_show_curves_without_adding_a_tagger(user, panel):
    request = panel.create_request()
    panel.update_state(run=request, sweeps=(request, replace_fields(request, combine="sum")))
    user.wait_until_idle()
    stored_curve = get_curve(panel.loss_plot)
    assert len(stored_curve) == 4
    assert [len(line.positions) for line in panel.sweep_plot.drawing.lines] == [6, 6]
    assert count_trained_taggers(user) == 0
    user.click_widget(panel.controls.widgets["train"])
    assert get_curve(panel.loss_plot) == stored_curve
    assert count_trained_taggers(user) == 1


def test_stopping_early_keeps_tagger_and_its_curves(user, panel):
    panel.update_state(epochs=1000, model="neural")
    user.click_widget(panel.controls.widgets["train"], wait=False)
    user.wait_until(panel.loss_plot.isVisible)
    user.click_widget(panel.controls.widgets["stop"])
    assert count_trained_taggers(user) == 1
    assert len(get_curve(panel.loss_plot)) == user.workspace.get_tagger().info["settings"]["epochs"] < 1000
    assert panel.loss_plot.isVisible()
    assert panel.state.run is None


def test_tagger_is_added_while_panel_is_hidden(user, panel):
    user.click_widget(panel.controls.widgets["train"], wait=False)
    user.workspace.update_view(panes=("analogy",))
    user.wait_until_idle()
    assert user.workspace.get_asset("tagger").is_unsaved
    user.workspace.update_view(panes=("tagger_training",))
    assert panel.loss_plot.isVisible()
    assert len(get_curve(panel.loss_plot)) == 4


def test_cancel_adds_no_tagger(user, panel):
    panel.update_state(epochs=1000, model="neural")
    user.click_widget(panel.controls.widgets["train"], wait=False)
    user.click_widget(panel.controls.widgets["sweep"], wait=False)
    user.click_widget(panel.controls.widgets["cancel"])
    assert count_trained_taggers(user) == 0
    assert (panel.state.run, panel.state.sweeps) == (None, ())


def test_failure_shows_until_request_changes(user, panel, tmp_path):
    path = tmp_path / "short.conll"
    path.write_text("Anna\tB-PER\nsleeps\tO\n")
    user.add_asset("labelled", "short", core.read_labelled(path))
    user.select_option(panel.controls.widgets["dataset_name"], "short")
    user.click_widget(panel.controls.widgets["train"])
    assert "sentences" in panel.notice.message_label.text()
    assert panel.notice.isVisible()
    user.select_option(panel.controls.widgets["dataset_name"], "Sample sentences")
    assert panel.error is None


def test_evaluation_file_never_becomes_training_data(user, panel):
    user.add_asset("labelled", "test set", parse_dataset("Zork/B-PER left | in Qux/B-LOC"))
    errors_panel = user.open_panel("errors")
    user.select_option(errors_panel.controls.widgets["labelled"], "test set")
    user.open_panel("tagger_training")
    user.click_widget(panel.controls.widgets["train"])
    tagger = user.workspace.get_asset("tagger")
    assert tagger.name == "Sample sentences · Linear, radius 3"
    assert not tagger.value.find_training_sentences(
        user.workspace.get_asset("labelled").value.sentences
    ).any()
    user.select_option(panel.controls.widgets["dataset_name"], "test set")
    assert "press Train" in panel.loss_card.placeholder


def test_version_1_scene_trains_on_its_active_sentences():
    view = {"panes": ["tagger_training"], "labelled": "mine.conll"}
    document = {"view": {}, "scenes": [{"view": view, "caption": ""}], "notes": None}
    contents = MIGRATIONS[0](Mock(decode_json=lambda *_: document, replace_parts=lambda arrays: arrays))
    scene = json.loads(contents["contents"].tobytes())["scenes"][0]
    assert msgspec.convert(scene["view"], View).panels.tagger_training.dataset_name == "mine.conll"
