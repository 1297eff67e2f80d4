"""The selection, the top bar, commands and undo."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QPushButton

from tests.app.driver import ALT, CONTROL, LEFT_BUTTON, SHIFT
from tests.app.helpers import make_embedding_with_context, make_markup_embedding, type_query
from wordscope import core
from wordscope.app.model.intents import OpenAsset, PasteText, SaveAsset
from wordscope.app.model.view import DEMO_NAME
from wordscope.app.plots.plot import Plot
from wordscope.app.shell.menus import CommandKey
from wordscope.app.widgets.dialogs import ask_question


def test_click_selects_a_word_everywhere_with_history(user):
    window = user.window
    window.resize(1920, 1080)  # Two panes leave no width for the word card at 1280.
    user.click_widget(window.panel_area.panes[0].split_button)
    analogy_panel, map_panel = window.panel_area.visible_panels
    user.click_region(analogy_panel.ranking_chart, "princess")
    assert window.word_card.word_label.text() == "princess"
    assert map_panel.plot.drawing.markers[0].link == "princess"
    neighbor = window.word_card.neighbor_chart.bars[0].link
    assert neighbor == core.neighbors(user.workspace.get_embedding(), "princess")[0].word
    user.click_region(window.word_card.neighbor_chart, neighbor)
    user.click_widget(window.top_bar.back_button)
    assert analogy_panel.ranking_chart.highlighted_label == "princess"
    user.press_key(window, Qt.Key.Key_Right, ALT)
    assert user.workspace.view.selected_word == neighbor


def test_panes_swap_and_close(user):
    area = user.window.panel_area
    user.click_widget(area.panes[0].split_button)
    area.show_panel("projection", 0)
    assert user.workspace.view.panes == ("projection", "analogy")
    user.click_widget(area.panes[0].close_button)
    assert user.workspace.view.panes == ("analogy",)


@pytest.mark.parametrize(
    ("text", "expected"), [("Paris", "paris"), ("/^qu.*tion$/", "question"), ("itzerlan", "switzerland")]
)
def test_search_box_matches_any_case_patterns_and_substrings(user, text, expected):
    user.type_text(user.window.top_bar.search_edit, text)
    assert user.workspace.view.selected_word == expected


def test_input_method_works_with_completion(user):
    user.add_asset("vectors", "zh", core.Embedding.of(["中国", "中国人", "北京"], np.eye(3)))
    search_edit = user.window.top_bar.search_edit
    search_edit.setFocus()
    QApplication.sendEvent(search_edit, QInputMethodEvent("zhong", []))
    commit_event = QInputMethodEvent()
    commit_event.setCommitString("中")
    QApplication.sendEvent(search_edit, commit_event)
    user.wait_until_idle()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        user.press_key(search_edit.word_completer.popup(), key)
    assert user.workspace.view.selected_word == "中国人"


def test_vector_role_applies_to_the_word_card(user):
    user.add_asset("vectors", "mine", make_embedding_with_context())
    user.click_widget(user.window.top_bar.role_control.buttons["context"])
    context_embedding = user.workspace.get_asset("vectors").value.using("context")
    assert (
        user.window.word_card.neighbor_chart.bars[0].value
        == core.neighbors(context_embedding, "queen")[0].score
    )


def test_every_command_key_has_an_action(user):
    assert set(user.window.menus.actions) == set(get_args(CommandKey.__value__))


@pytest.mark.parametrize(
    ("intent", "expected_title"),
    [
        (OpenAsset("tagger"), "Open a tagger"),
        (SaveAsset("vectors"), f"Save {DEMO_NAME}"),
        (PasteText(), "Paste text"),
    ],
)
def test_command_intent_opens_its_dialog(user, intent, expected_title):
    titles = []

    def record_title(dialog):
        titles.append(dialog.windowTitle())
        dialog.reject()

    user.answer_dialogs(record_title)
    user.workspace.request_command(intent)
    assert titles == [expected_title]


def test_palette_runs_a_command(user):
    def search_command(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), "similarity")
        QTest.keyClick(dialog.findChild(QLineEdit), Qt.Key.Key_Return)

    user.answer_dialogs(search_command)
    user.press_key(user.window, Qt.Key.Key_K, CONTROL)
    assert user.workspace.view.panes == ("odd_one_out",)


def test_shortcuts_are_unique_and_listed_in_the_help(user):
    shortcuts = [shortcut.toString() for action in user.window.actions() for shortcut in action.shortcuts()]
    assert len(shortcuts) == len(set(shortcuts))
    user.answer_dialogs("Close")
    user.press_key(user.window, Qt.Key.Key_F1)
    assert "Capture this view as a scene Ctrl+T" in user.messages[0]


def test_undo_reverts_typing_as_one_step_and_redo_repeats_it(user):
    panel = user.window.active_panel
    initial_query = user.workspace.view.query
    type_query(user, "paris - france + germany")
    user.open_panel("projection")
    user.press_shortcut(Qt.Key.Key_Z, CONTROL)
    assert user.workspace.view.panes == ("analogy",)
    panel.controls.widgets["query"].setFocus()
    user.press_shortcut(Qt.Key.Key_Z, CONTROL)
    assert panel.controls.widgets["query"].text() == initial_query
    user.press_shortcut(Qt.Key.Key_Y, CONTROL)
    assert "berlin" in [bar.link for bar in panel.ranking_chart.bars]


def test_model_closed_during_a_switch_is_not_activated(user):
    user.add_asset("vectors", "markup", make_markup_embedding())
    user.workspace.switch_vectors(DEMO_NAME)
    user.wait_until_idle()
    QTest.keyClick(user.window.top_bar.model_choice, Qt.Key.Key_End)
    assert "Switching vectors" in [job.title for job in user.workspace.jobs.running]
    user.workspace.close_asset(user.workspace.get_asset("vectors", "markup"))
    user.wait_until_idle()
    assert user.workspace.view.vectors == DEMO_NAME


def test_view_of_a_closed_model_hides_the_roles_and_ignores_late_results(user):
    user.add_asset("vectors", "mine", make_embedding_with_context())
    panel = user.open_panel("compare")
    user.workspace.update_view(query="france : paris :: spain")
    assert user.workspace.jobs.running
    user.workspace.update_view(vectors="closed model")
    user.wait_until_idle()
    assert "closed model" in str(panel.error)
    assert user.window.top_bar.role_control.isHidden()
    user.workspace.update_view(vectors="mine")
    user.wait_until_idle()
    assert panel.error is None
    assert user.window.top_bar.role_control.isVisible()


def test_switching_models_keeps_the_query_unless_no_word_is_known(user):
    user.add_asset("vectors", "zh", core.Embedding.of(["中国", "北京", "日本", "东京", "cat"], np.eye(5) + 1))
    user.select_option(user.window.top_bar.model_choice, DEMO_NAME)
    assert user.workspace.view.query == "man : woman :: king"
    type_query(user, "cat + dog")
    user.select_option(user.window.top_bar.model_choice, "zh")
    assert user.workspace.view.query == "cat + dog"


def test_click_before_the_repaint_hits_the_new_data(user):
    chart = user.window.active_panel.ranking_chart
    position = chart.map_to_viewport(chart.hit_regions[0].rect.center())
    chart.show_bars([replace(bar, link="violin") for bar in chart.bars])
    user.click_widget(chart, position)
    assert user.workspace.view.selected_word == "violin"


def test_lasso_on_a_plot_of_zero_area_selects_nothing(user, qtbot):
    plot = Plot(allow_selection=True)
    qtbot.addWidget(plot)
    plot.setFixedSize(200, 1)
    plot.show()
    plot.selection_tool = "lasso"
    with qtbot.waitSignal(plot.points_enclosed, timeout=1000) as blocker:
        user.drag_mouse(plot, [QPoint(20, 0), QPoint(90, 0)], SHIFT)
    assert not len(blocker.args[0])


def test_typing_after_a_rail_click_fills_the_field_and_the_next_click_passes_the_completer(user):
    user.window.top_bar.search_edit.setFocus()
    user.click_widget(user.window.rail.buttons["counts"])
    panel = user.window.active_panel
    for char in "ice wate":
        user.press_key(QApplication.focusWidget(), char)
    assert panel.input_binding.get() == "ice wate"
    popup = panel.controls.widgets[panel.input_binding.name].word_completer.popup()
    assert popup.isVisible()
    map_button = user.window.rail.buttons["map"]
    QTest.mouseClick(
        popup, LEFT_BUTTON, pos=popup.mapFromGlobal(map_button.mapToGlobal(map_button.rect().center()))
    )
    user.wait_until(lambda: user.workspace.view.panes == ("projection",))


def test_enter_selects_the_first_answer_of_a_dialog(user):
    def press_enter(dialog):
        user.wait_until(lambda: dialog.focusWidget() is not None)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    user.answer_dialogs(press_enter)
    assert ask_question(user.window, "Title", "Message", "First", "Second", "Cancel") == "First"


def test_unexpected_error_has_details_to_copy(user):
    def copy_details(dialog):
        assert "ZeroDivisionError" in dialog.findChild(QPlainTextEdit).toPlainText()
        next(
            button for button in dialog.findChildren(QPushButton) if button.text() == "Copy the details"
        ).click()
        dialog.reject()

    user.answer_dialogs(copy_details)
    user.window.show_error(ZeroDivisionError("<b>"))
    user.wait_until_idle()
    assert "ZeroDivisionError: <b>" in QApplication.clipboard().text()
    assert user.window.isVisible()
