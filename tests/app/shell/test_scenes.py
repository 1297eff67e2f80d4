"""Scenes, their strip and present mode."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from tests.app.driver import CONTROL
from tests.app.helpers import capture_scenes, list_scene_queries, type_query
from wordscope.app.model.view import Scene, View
from wordscope.app.style.theme import theme

Key = Qt.Key


def get_item_center(strip, row):
    return strip.visualItemRect(strip.item(row)).center()


def test_strip_reorders_renames_updates_and_deletes_scenes(user):
    capture_scenes(user, "cat", "dog", "horse")
    strip = user.window.scene_strip
    user.drag_mouse(strip, [get_item_center(strip, row) for row in (2, 1, 0)])
    assert list_scene_queries(user) == ["horse", "cat", "dog"]
    user.click_row(strip, 1)
    assert user.workspace.view.query == "cat"

    def rename_scene(dialog):
        dialog.findChild(QLineEdit).setText("<b>Cats")
        dialog.findChild(QPlainTextEdit).setPlainText("About &amp; cats")
        dialog.accept()

    user.answer_dialogs(rename_scene)
    user.press_shortcut(Key.Key_F2)
    assert user.window.caption.title_label.text() == "<b>Cats"
    assert user.window.caption.text_view.plain_text == "About &amp; cats"
    assert strip.item(1).text() == "2  <b>Cats"
    type_query(user, "lion")
    user.press_shortcut(Key.Key_U, CONTROL)
    assert list_scene_queries(user) == ["horse", "lion", "dog"]
    user.press_key(strip, Key.Key_Delete)
    assert list_scene_queries(user) == ["horse", "dog"]
    assert strip.count() == 2
    user.press_shortcut(Key.Key_Z, CONTROL)
    assert list_scene_queries(user) == ["horse", "lion", "dog"]


def test_drag_below_the_last_item_moves_a_scene_to_the_end(user):
    capture_scenes(user, "cat", "dog", "horse")
    strip = user.window.scene_strip
    user.drag_mouse(strip, [get_item_center(strip, 0), get_item_center(strip, 2) + QPoint(0, 150)])
    assert list_scene_queries(user) == ["dog", "horse", "cat"]


def test_arrow_keys_in_the_strip_show_scenes_and_scroll_to_them(user):
    user.workspace.set_scenes([Scene("Scene", "", View(query=word)) for word in ["cat"] * 11 + ["dog"]])
    strip = user.window.scene_strip
    user.wait_until_idle()
    user.click_row(strip, 0)
    user.press_key(strip, Key.Key_End)
    assert user.workspace.view.query == "dog"
    assert strip.verticalScrollBar().value() > 0
    assert strip.viewport().rect().contains(get_item_center(strip, 11))
    user.press_key(strip, Key.Key_Up)
    assert user.window.scenes.current_index == 10


def test_every_scene_gets_a_thumbnail(user):
    capture_scenes(user, "cat", "man : woman :: king")
    user.wait_until(lambda: len(user.window.scene_strip.thumbnails) == 2)
    first_image, second_image = (image for _, image in user.window.scene_strip.thumbnails)
    assert first_image != second_image


def test_scene_leaves_the_state_of_hidden_panels_unchanged(user):
    capture_scenes(user, "cat")
    map_panel = user.open_panel("projection")
    map_panel.update_state(zoom=(0, 1, 0, 1))
    user.click_row(user.window.scene_strip, 0)
    assert user.workspace.view.panes == ("analogy",)
    assert map_panel.state.zoom == (0, 1, 0, 1)


def test_leaving_a_tour_restores_the_view(user):
    type_query(user, "cat")
    initial_view = user.workspace.view
    for row in (0, 3):
        user.click_widget(user.window.top_bar.tours_button)
        menu = QApplication.activePopupWidget()
        user.click_widget(menu, menu.actionGeometry(menu.actions()[row]).center())
        assert user.workspace.scenes
    user.click_widget(user.window.leave_tour_button)
    assert user.workspace.view == initial_view
    assert user.workspace.scenes == ()


def test_present_mode_steps_through_scenes_accepts_typing_and_exits(user):
    capture_scenes(user, "cat", "dog")
    user.press_shortcut(Key.Key_F5)
    window = user.window
    assert window.isFullScreen()
    assert user.workspace.view.query == "cat"
    assert "F4" in window.presenter.hint_label.text()
    assert window.presenter.hint_label.isVisible()
    user.press_shortcut(Key.Key_Right)
    assert user.workspace.view.query == "dog"
    assert not any(
        widget.isVisible() for widget in (window.rail, window.top_bar, window.menuBar(), window.word_card)
    )
    initial_scale = theme.scale
    user.press_shortcut(Key.Key_Equal, CONTROL)
    assert theme.scale > initial_scale
    user.press_shortcut(Key.Key_Left)
    assert user.workspace.view.query == "cat"
    for char in "cow":
        QTest.keyClick(QApplication.focusWidget(), char)
    user.press_shortcut(Key.Key_Return)
    assert user.workspace.view.query == "cow"
    user.press_shortcut(Key.Key_R, CONTROL)
    assert user.workspace.view.query == "cat"
    user.press_shortcut(Key.Key_PageDown)
    assert user.workspace.view.query == "dog"
    user.press_shortcut(Key.Key_Escape)
    user.press_shortcut(Key.Key_Escape)
    assert not window.isFullScreen()
    assert window.rail.isVisible()
    assert theme.scale == 1


def test_page_down_steps_through_an_analogy_before_the_next_scene(user):
    panel = user.window.active_panel
    user.click_widget(panel.controls.widgets["is_stepwise"])
    user.press_shortcut(Key.Key_T, CONTROL)
    user.open_panel("projection")
    user.press_shortcut(Key.Key_T, CONTROL)
    user.press_shortcut(Key.Key_PageUp)
    for expected_count in (3, 4, 5, 6):
        assert user.workspace.view.panes == ("analogy",)
        assert len(panel.strip_chart.strips) == expected_count
        user.press_shortcut(Key.Key_PageDown)
    assert user.workspace.view.panes == ("projection",)
