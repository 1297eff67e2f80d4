from wordscope import core
from wordscope.core.counts.counting import build_count_table


def test_steps_fill_matrix_up_to_final_counts(user):
    panel = user.open_panel("counting")
    widgets = panel.controls.widgets
    user.type_text(widgets["text"], "A cat saw a dog. 猫喝水。Dogs ran!")
    user.select_option(widgets["weighting"], "ramped")
    user.click_region(panel.running_text, key=0)
    matrix = panel.heatmap.matrix
    increments = {
        matrix.column_labels[column]: matrix.values[row, column] for row, column in panel.heatmap.marked_cells
    }
    assert increments == {"cat": 2, "saw": 1}
    user.click_widget(widgets["next"])
    assert panel.heatmap.matrix.values.sum() == 3 + 5
    user.wait_until(lambda: not panel.advance_step(1))
    assert not widgets["next"].isEnabled()
    expected = build_count_table(
        core.corpus_of("a cat saw a dog\n猫喝水\ndogs ran"), matrix.row_labels, 2, "ramped"
    )
    assert (panel.heatmap.matrix.values == expected).all()
    user.wait_until(lambda: not panel.advance_step(-1))
    assert not panel.heatmap.matrix.values.any()


def test_playback_advances_until_panel_is_hidden(user, monkeypatch):
    monkeypatch.setattr("wordscope.app.panels.counts.counting._STEP_INTERVAL_MILLISECONDS", 1)
    panel = user.open_panel("counting")
    user.click_widget(panel.controls.widgets["play"])
    user.wait_until(lambda: panel.state.step_count > 4)
    user.open_panel("analogy")
    assert panel.controls.widgets["play"].text() == "Play"


def test_empty_and_oversized_texts_show_errors(user):
    panel = user.open_panel("counting")
    user.type_text(panel.controls.widgets["text"], "")
    assert "paste" in panel.notice.message_label.text()
    panel.update_state(text="word " * 1001)
    user.wait_until_idle()
    assert "1,000" in panel.notice.message_label.text()
    assert not panel.advance_step(1)
