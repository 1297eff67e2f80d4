import pytest
from PySide6.QtWidgets import QPushButton

from tests.core.analysis.synthetic import DEGENERATE_VECTORS, make_numbered_embedding
from tests.references import GENSIM_RESULTS, load_embedding
from wordscope.app.model.states.evaluation import EvaluationState
from wordscope.app.model.view import DEMO_NAME
from wordscope.core.analysis.evaluation.scores import DEFAULT_LIMIT

EMBEDDING = load_embedding("small")
REFERENCE = GENSIM_RESULTS["small_evaluation"]


@pytest.fixture
def panel(user, tmp_path):
    (tmp_path / "questions.txt").write_text(REFERENCE["questions"])
    (tmp_path / "pairs.tsv").write_text(REFERENCE["pairs"])
    user.add_asset("vectors", "small", EMBEDDING)
    panel = user.open_panel("evaluate")
    for field, file_name in (("analogies_path", "questions.txt"), ("similarity_path", "pairs.tsv")):
        user.answer_dialogs(tmp_path / file_name)
        user.select_option(panel.controls.widgets[field], "Open a file")
    return panel


def get_model_scores(table, model_name):
    return {row.label: row.scores[table.column_names.index(model_name)].value for row in table.rows}


def list_rows(table):
    return list(table.get_table()[1])


def click_score_cell(user, table, row_key, column):
    user.click_row(table, [row.key for row in table.rows].index(row_key), column)


def test_default_vocabulary_limit_matches_the_engine():
    assert EvaluationState().vocabulary_limit == DEFAULT_LIMIT


def test_bundled_datasets_score_every_open_model_of_their_language(user):
    panel = user.open_panel("evaluate")
    assert panel.analogy_table.column_names == [DEMO_NAME, "Wikipedia COALS"]
    assert get_model_scores(panel.analogy_table, DEMO_NAME)["accuracy"] > 0.5
    assert (
        len(panel.plot.drawing.points.positions)
        == get_model_scores(panel.similarity_table, DEMO_NAME)["answered"]
    )


def test_models_with_different_vocabularies_are_scored_on_shared_items(user):
    embedding = user.workspace.get_embedding()
    user.add_asset("vectors", "frequent", embedding.limit_vocabulary(3000))
    panel = user.open_panel("evaluate")
    for table, label in ((panel.analogy_table, "accuracy"), (panel.similarity_table, "Spearman")):
        small_scores = get_model_scores(table, "frequent")
        shared_label = f"on {small_scores['answered']} shared"
        assert small_scores[shared_label] == small_scores[label]
    demo_scores = get_model_scores(panel.similarity_table, DEMO_NAME)
    assert demo_scores[shared_label] == pytest.approx(small_scores["Spearman"])  # The vectors are the same.
    assert demo_scores["Spearman"] != pytest.approx(small_scores["Spearman"])


def test_scores_match_gensim(panel):
    expected = REFERENCE["scores"]
    scores = get_model_scores(panel.analogy_table, "small")
    assert scores["accuracy"] == expected["accuracy"]
    assert (scores["easy"], scores["hard"], scores["skipped: unknown word"]) == (1, 0, 1)
    assert get_model_scores(panel.similarity_table, "small")["Spearman"] == pytest.approx(
        expected["spearman"]
    )
    assert get_model_scores(panel.analogy_table, DEMO_NAME)["accuracy"] is None


def test_skipped_questions_are_listed_with_a_reason(user, panel):
    panel.update_state(vocabulary_limit=49)
    user.wait_until_idle()
    click_score_cell(user, panel.analogy_table, "skipped", 0)
    assert list_rows(panel.item_table) == [
        ("w4 w5 nope w7", "“nope” is unknown"),
        ("w4 w5 w49 w7", "“w49” is beyond the limit"),
    ]


def test_incorrect_question_opens_in_the_analogy_panel_with_its_model(user, panel):
    user.workspace.activate_asset("vectors", DEMO_NAME)
    user.wait_until_idle()
    click_score_cell(user, panel.analogy_table, ":hard", panel.analogy_table.column_names.index("small") + 1)
    predicted_word = list_rows(panel.item_table)[0][2]
    user.click_row(panel.item_table, 0)
    analogy_panel = user.window.panel_area.get_panel("analogy")
    assert (user.workspace.view.query, analogy_panel.state.expected_word) == ("w4 : w5 :: w6", "w7")
    assert next(bar.label for bar in analogy_panel.ranking_chart.bars if not bar.is_muted) == predicted_word


def test_model_menu_excludes_a_model(user, panel):
    menu = panel.model_menu
    menu.popup(panel.pos())
    action = next(action for action in menu.actions() if action.text() == DEMO_NAME)
    user.click_widget(menu, menu.actionGeometry(action).center())
    assert DEMO_NAME not in panel.analogy_table.column_names


def test_changed_file_is_reloaded_and_missing_file_is_reported(user, panel, tmp_path):
    (tmp_path / "new").write_text(f"w1 w2 w3 {REFERENCE['easy_answer']}\n")
    (tmp_path / "new").replace(tmp_path / "questions.txt")
    user.wait_until(lambda: get_model_scores(panel.analogy_table, "small")["accuracy"] == 1)
    (tmp_path / "questions.txt").unlink()
    user.wait_until(panel.notice.isVisible)
    assert "questions.txt” cannot be read" in panel.notice.message_label.text()
    buttons = panel.notice.findChildren(QPushButton)
    user.click_widget(next(button for button in buttons if "questions" in button.text()))
    assert panel.error is None
    assert "capitals" in get_model_scores(panel.analogy_table, DEMO_NAME)


def test_degenerate_models_produce_no_nan(user, panel):
    for name, vectors in DEGENERATE_VECTORS.items():
        user.add_asset("vectors", name, make_numbered_embedding(vectors))
        assert panel.error is None
        assert "nan" not in str([panel.analogy_table.get_table(), panel.similarity_table.get_table()])
