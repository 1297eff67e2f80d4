from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

from tests.app.driver import CONTROL, SHIFT
from tests.core.tagging.taggers import EMBEDDING, TRAINING_DATA, make_fake_transformer
from wordscope import core
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core.tagging.inspection.occlusion import compute_occlusion
from wordscope.core.tagging.model import loading

Key = Qt.Key
# Each line has a token, its gold tag, its predicted tag and the confidence.
ROWS = """token gold predicted confidence
Anna B-PER B-PER 0.9
saw O O 0.9
New B-LOC B-ORG 0.8
York I-LOC I-ORG 0.6
today O O 0.9

Bob B-PER O 0.5
left O O 0.9
New B-LOC B-ORG 0.9
York I-LOC I-ORG 0.9
"""
FILE_BYTES = ROWS.replace(" ", "\t").replace("\n", "\r\n").encode()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "scored.conll"
    path.write_bytes(FILE_BYTES)
    return path


@pytest.fixture
def panel(user, path):
    user.add_asset("labelled", "scored", core.read_labelled(path))
    return user.open_panel("errors")


def list_column(table, title):
    header, rows = table.get_table()
    index = [name.rstrip(" ↑↓") for name in header].index(title)
    return [row[index] for row in rows]


def list_gold_tags(user):
    return " ".join(user.workspace.get_asset("labelled").value.gold.get_names())


def select_mode(user, panel, mode):
    user.click_widget(panel.controls.widgets["mode"].buttons[mode])


def find_token_position(passage, token_index):
    passage.viewport().repaint()
    region = next(region for region in passage.hit_regions if region.key == token_index)
    return passage.map_to_viewport(region.rect.center()).toPoint()


def test_cases_are_grouped_sorted_searched_and_sliced(user, panel):
    table = panel.case_table
    summary = panel.summary
    assert [(bar.label, bar.value) for bar in summary.group_chart.bars] == [("New York", 2), ("Bob", 1)]
    assert list_column(table, "file line") == [10, 4, 8]
    header = table.horizontalHeader()
    for expected in ([1, 2, 2], [2, 2, 1]):
        user.click_widget(header, QPoint(header.sectionViewportPosition(5) + 20, 8))
        assert list_column(table, "sentence") == expected
    user.select_option(panel.controls.widgets["grouping"], "By confusion")
    user.click_region(summary.group_chart, key=("PER", ""))
    assert list_column(table, "words") == ["Bob"]
    user.click_widget(panel.controls.widgets["clear_filter"])
    select_mode(user, panel, "slices")
    assert [marker.position for marker in summary.reliability_plot.drawing.markers] == [
        pytest.approx(point, abs=1e-6) for point in [(0.9, 0.5), (0.7, 0)]
    ]
    user.click_region(summary.form_chart, key="length_2")
    assert list_column(table, "words") == ["New York"] * 2
    user.type_text(panel.controls.widgets["query"], "york TODAY")
    assert list_column(table, "file line") == [4]


def test_keys_and_mouse_correct_tags_with_undo_and_only_those_are_saved(user, panel, path):
    table = panel.case_table
    editor = panel.editor
    original = list_gold_tags(user)
    user.click_row(table, 1)
    for key, expected in [
        (Key.Key_Equal, "B-PER O B-LOC I-LOC I-LOC"),
        (Key.Key_BracketRight, "B-PER O O B-LOC I-LOC"),
        (Key.Key_2, "B-PER O O B-PER I-PER"),
        (Key.Key_Delete, "B-PER O O O O"),
        (Key.Key_A, "B-PER O B-ORG I-ORG O"),
    ]:
        user.press_key(table, key)
        assert list_gold_tags(user).startswith(expected)
    assert table.records.row_count == 2
    for _ in range(5):
        user.press_shortcut(Key.Key_Z, CONTROL)
    assert list_gold_tags(user) == original
    assert not panel.controls.widgets["save_tags"].isVisible()
    user.drag_mouse(editor.passage, [find_token_position(editor.passage, index) for index in (1, 0)])
    user.click_widget(editor.type_buttons[0])
    assert list_gold_tags(user).startswith("B-LOC I-LOC B-LOC")
    user.press_key(editor.passage, Key.Key_Left, SHIFT)
    user.press_key(editor.passage, Key.Key_1)
    user.click_widget(panel.controls.widgets["save_tags"])
    assert path.read_bytes() == FILE_BYTES.replace(b"Anna\tB-PER", b"Anna\tB-LOC")


def test_down_key_skips_no_case_after_a_correction(user, panel):
    user.press_key(panel.case_table, Key.Key_Down)
    for _ in range(3):
        user.press_key(panel.case_table, Key.Key_A)
        user.press_key(panel.editor.passage, Key.Key_Down)
    assert panel.analysis.score.f1 == 1


def test_imported_error_opens_that_prediction(user, panel):
    user.click_row(panel.case_table, 1)
    user.press_key(panel.case_table, Key.Key_Return)
    inspector = user.window.active_panel
    assert inspector.controls.widgets["tagger"].currentText() == "The file's predictions"
    bars = [(bar.prefix, bar.label, bar.value) for bar in inspector.waterfall_chart.bars]
    assert bars == [("PER", "Anna", pytest.approx(0.9)), ("ORG", "New York", pytest.approx(0.7))]
    for mode in ("classes", "what_if", "compare", "training"):
        select_mode(user, inspector, mode)
        assert inspector.error is None
    user.click_widget(inspector.controls.widgets["correct"])
    assert user.window.active_panel.editor.selection == slice(2, 4)


def test_audit_correction_and_retraining_land_in_the_comparison(user, tmp_path):
    start, _, type_index = TRAINING_DATA.gold.entities[0].tolist()
    dataset = TRAINING_DATA.retype_entity(start, TRAINING_DATA.gold.types[type_index - 1])
    user.add_asset("vectors", "small", EMBEDDING)
    user.add_asset("labelled", "noisy", dataset)
    training_panel = user.open_panel("tagger_training")
    training_panel.update_state(dataset_name="noisy", epochs=2, radius=1)
    user.click_widget(training_panel.controls.widgets["train"])
    previous = user.workspace.get_asset("tagger")
    panel = user.open_panel("errors")
    select_mode(user, panel, "audit")
    user.click_row(panel.case_table, panel.cases.spans[:, 0].tolist().index(start))
    user.click_widget(panel.editor.accept_button)
    assert list_gold_tags(user) == " ".join(TRAINING_DATA.gold.get_names())
    user.click_widget(panel.controls.widgets["retrain"])
    tagger = user.workspace.get_asset("tagger")
    assert (panel.state.mode, panel.state.baseline) == ("compare", previous.name)
    assert tagger.value.info["settings"] == previous.value.info["settings"]
    assert (tagger.value.training_sentence_hashes == previous.value.training_sentence_hashes).all()
    assert (tagger.value.network.parameters != previous.value.network.parameters).any()
    assert "held-out" in panel.summary.change_card.subtitle
    user.click_widget(panel.controls.widgets["include_training_sentences"])
    assert "inflates the score" in panel.warning_label.text()
    for bar in panel.summary.change_chart.bars:
        user.click_region(panel.summary.change_chart, key=bar.key)
        assert panel.case_table.records.row_count == bar.value
    user.answer_dialogs(tmp_path / "report.html")
    panel.export_menu.actions()[0].trigger()
    user.wait_until_idle()
    assert tagger.name in (tmp_path / "report.html").read_text("utf-8")


def test_training_view_counts_labels_and_corrects_the_training_file(user):
    user.add_asset("labelled", "train", TRAINING_DATA)
    user.add_asset("tagger", "small", core.train_tagger(TRAINING_DATA, EMBEDDING, epochs=2))
    start, stop, _ = TRAINING_DATA.gold.entities[0].tolist()
    inspector = user.open_panel("inspector")
    inspector.update_state(source="labelled", token_index=start, mode="training")
    user.wait_until_idle()
    cards = inspector.training_cards
    get_tokens = TRAINING_DATA.sentences.get_tokens
    expected = Counter(
        TRAINING_DATA.gold.types[type_index]
        for *span, type_index in TRAINING_DATA.gold.entities.tolist()
        if get_tokens(slice(*span)) == get_tokens(slice(start, stop))
    )
    assert {bar.label: bar.value for bar in cards.label_chart.bars if bar.label in expected} == expected
    assert list_column(cards.table, "similarity")[0] == pytest.approx(1, abs=1e-4)
    user.click_row(cards.table, 0)
    user.press_key(cards.table, Key.Key_Delete)
    assert (
        len(user.workspace.get_asset("labelled").value.gold.entities) == len(TRAINING_DATA.gold.entities) - 1
    )


def test_hugging_face_model_is_explained_by_occlusion_and_saved_as_a_reference(user, tmp_path, monkeypatch):
    model = make_fake_transformer()
    downloads = []

    def load_transformer(name, allow_download, progress):
        downloads.append((name, allow_download))
        return model

    def type_name(dialog):
        dialog.findChild(QLineEdit).setText("owner/fake")
        dialog.buttons[0].click()

    monkeypatch.setattr(loading, "load_transformer", load_transformer)
    inspector = user.open_panel("inspector")
    inspector.update_state(text="We met in Rome", token_index=3)
    user.answer_dialogs(type_name)
    user.select_option(inspector.controls.widgets["tagger"], "Hugging Face model")
    occlusion = compute_occlusion(model, model.split_text("We met in Rome"), 3)
    expected = occlusion.compute_contributions(occlusion.chosen)[2:6]
    assert [bar.value for bar in inspector.waterfall_chart.bars] == pytest.approx(expected)
    assert "occlusion" in inspector.waterfall_chart.accessibleDescription()
    for mode in ("classes", "compare", "training", "what_if"):
        select_mode(user, inspector, mode)
        assert inspector.error is None
    assert inspector.probability_chart.bars[0].label == "B-PER"
    assert "window tagger" in str(user.open_panel("learned").error)
    assert user.open_panel("errors").analysis.predictor is model
    assert not user.window.document.collect_contents(packs_assets=True).packed_assets
    path = tmp_path / "bert.wsw"
    user.answer_dialogs(path)
    user.run_command("save")
    assert [source.options.hub_name for source in read_workspace(path).sources] == ["owner/fake"]
    user.workspace.close_asset(user.workspace.get_asset("tagger"))
    user.window.document.open_workspace(path)
    user.wait_until_idle()
    assert downloads == [("owner/fake", True), ("owner/fake", False)]


def test_waterfall_total_stays_in_view(user):
    inspector = user.open_panel("inspector")
    chart = inspector.waterfall_chart
    chart.setFixedHeight(70)
    user.wait_until_idle()
    assert chart.verticalScrollBar().maximum() > 0
    chart.viewport().repaint()
    region = chart.find_region(chart.map_to_content(QPoint(20, 66).toPointF()))
    assert region.tooltip == chart.bars[-1].tooltip
