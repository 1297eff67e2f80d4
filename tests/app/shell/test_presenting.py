"""Maximized and hidden cards, text size, word lookup, captions, speaker notes and handout pages."""

import re

import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from tests.app.clipping import list_clipping, list_painted_texts
from tests.app.driver import CONTROL, LEFT_BUTTON, SHIFT, get_event_target
from tests.app.helpers import capture_scenes, present_at_size, type_query
from wordscope.app.export.handout import PAGE_SIZE
from wordscope.app.export.offscreen import OffscreenRenderer
from wordscope.app.model.record import replace_fields
from wordscope.app.model.states.analogy import AnalogyState
from wordscope.app.model.view import PanelStates, Scene, View
from wordscope.app.panels.registry import PANELS
from wordscope.app.style.theme import theme
from wordscope.app.widgets.sizing import count_figure_rows

Key = Qt.Key
SMALL_SCREEN = QSize(1024, 768)


def list_card_keys(user):
    panels = user.window.panel_area.visible_panels
    return [card.key for panel in panels for card in panel.card_grid.cards if card.isVisible()]


def double_click(user, widget, position):
    QTest.mouseDClick(get_event_target(widget), LEFT_BUTTON, pos=position)
    user.wait_until_idle()


def test_double_click_maximizes_a_card_over_both_panes_and_a_scene_remembers_it(user):
    user.run_command("toggle_split")
    all_keys = list_card_keys(user)
    card = user.window.panel_area.get_panel("analogy").ranking_chart.parent()
    double_click(user, card, QPoint(20, 12))
    assert list_card_keys(user) == ["analogy/ranking_chart"]
    assert card.width() == user.window.panel_area.width()
    user.press_shortcut(Key.Key_T, CONTROL)
    user.press_shortcut(Key.Key_Escape)
    assert list_card_keys(user) == all_keys
    user.press_shortcut(Key.Key_R, CONTROL)
    assert list_card_keys(user) == ["analogy/ranking_chart"]


@pytest.mark.parametrize("name", ["plot", "strip_chart"])
def test_double_click_on_an_empty_part_of_a_figure_maximizes_its_card(user, name):
    figure = getattr(user.window.active_panel, name)
    double_click(user, figure, QPoint(figure.width() - 8, 8))
    assert list_card_keys(user) == [f"analogy/{name}"]


def test_keys_and_menu_maximize_cycle_hide_and_restore_cards(user):
    all_keys = list_card_keys(user)
    user.press_shortcut(Key.Key_F6)
    assert len(list_card_keys(user)) == 1
    user.press_shortcut(Key.Key_F6)
    for key in all_keys:
        user.press_shortcut(Key.Key_F7)
        assert list_card_keys(user) == [key]
    user.press_shortcut(Key.Key_F7)
    for _ in all_keys:
        user.press_shortcut(Key.Key_F8)
    assert len(list_card_keys(user)) == 1
    button = user.window.panel_area.panes[0].cards_button
    assert button.text() == f"+{len(all_keys) - 1}"
    user.click_widget(button)
    menu = QApplication.activePopupWidget()
    user.click_widget(menu, menu.actionGeometry(menu.actions()[-1]).center())
    assert list_card_keys(user) == all_keys


def test_every_card_has_a_named_key_and_no_hint_in_its_subtitle(user):
    for panel_key in PANELS:
        panel = user.window.panel_area.get_panel(panel_key)
        panel.setParent(user.window)
        cards = panel.all_cards
        keys = [card.key for card in cards]
        assert len(set(keys)) == len(keys)
        assert not [key for key in keys if not re.fullmatch(rf"{panel_key}/[a-z][\w.]*", key)]
        assert not [card.key for card in cards if re.search(r"(?i)click|drag|scroll", card.subtitle)]


def test_larger_text_drops_cards_without_clipping_and_is_remembered(user):
    user.workspace.update_view(panes=("inspector",), show_formulas=True)
    present_at_size(user, SMALL_SCREEN)
    panel = user.window.active_panel
    card_count = len(list_card_keys(user))
    formula_height = panel.formula_view.height()
    for _ in range(3):
        user.press_shortcut(Key.Key_Equal, CONTROL)
        assert list_clipping(user.window, 20) == []
    font_pixels = theme.get_font().pixelSize()
    assert font_pixels == 28
    assert "inspector/waterfall_chart" in list_card_keys(user)
    assert len(list_card_keys(user)) < card_count
    assert panel.formula_view.height() > formula_height
    user.press_shortcut(Key.Key_Escape)
    present_at_size(user, SMALL_SCREEN)
    assert theme.get_font().pixelSize() == font_pixels


def test_text_stops_growing_when_the_last_card_would_clip(user):
    user.window.preferences.set_value("text_size", "260")
    present_at_size(user, SMALL_SCREEN)
    user.wait_until(lambda: not user.window.active_panel.card_grid.is_overflowing, 20)
    assert 20 < theme.get_font().pixelSize() < 52
    assert list_clipping(user.window) == []


def test_find_shows_neighbors_while_presenting_and_escape_returns(user):
    capture_scenes(user, "cat")
    present_at_size(user, SMALL_SCREEN)
    window = user.window
    view = user.workspace.view
    user.press_shortcut(Key.Key_F, CONTROL)
    user.type_text(QApplication.focusWidget(), "piano")
    chart = window.word_card.neighbor_chart
    assert chart.isVisible()
    assert "violin" in [bar.label for bar in chart.bars]
    assert list_clipping(window, 20) == []
    user.press_shortcut(Key.Key_Escape)
    assert window.presenter.is_active
    assert window.panel_area.isVisible()
    assert not chart.isVisible()
    assert user.workspace.view == view


def test_caption_steps_aside_for_other_words_or_panels_but_not_for_a_click(user):
    user.workspace.set_scenes([Scene("Offsets", "About *queen*", View())])
    user.window.scenes.show_scene(0)
    text_view = user.window.caption.text_view
    user.workspace.select_word("king")
    assert text_view.isVisible()
    for leave_scene in (lambda: type_query(user, "cat"), lambda: user.open_panel("pairs")):
        leave_scene()
        assert not text_view.isVisible()
        assert user.window.caption.title_label.text().endswith("returns to “Offsets”")
        user.press_shortcut(Key.Key_R, CONTROL)
        assert text_view.isVisible()
        assert text_view.plain_text == "About queen"


def test_text_only_scene_replaces_the_panels_and_notes_show_the_next_scene(user):
    def enter_texts(dialog):
        text_edit, notes_edit = dialog.findChildren(QPlainTextEdit)
        text_edit.setPlainText("- one\n- two")
        notes_edit.setPlainText("Ask **first**")
        dialog.accept()

    window = user.window
    user.answer_dialogs(enter_texts)
    user.press_shortcut(Key.Key_T, CONTROL | SHIFT)
    assert not window.panel_area.isVisible()
    assert window.caption.height() > window.height() / 2
    user.open_panel("analogy")
    capture_scenes(user, "cat")
    user.wait_until(lambda: len(window.scene_strip.thumbnails) == 2)
    user.press_shortcut(Key.Key_F5)
    user.press_shortcut(Key.Key_F9)
    notes = window.speaker_notes
    assert notes.notes_view.plain_text == "Ask first"
    assert "Ask first" not in [text for text, _ in list_painted_texts(window)]
    assert notes.next_label.text() == "Next: Analogy"
    assert not notes.preview_label.pixmap().isNull()
    notes.activateWindow()
    assert QTest.qWaitForWindowActive(notes)
    user.press_key(notes, Key.Key_PageDown)
    assert window.panel_area.isVisible()
    assert notes.next_label.text() == "No further scene"


def test_tour_scene_is_copied_with_its_caption_after_the_own_scenes(user):
    capture_scenes(user, "cat")
    tour_scene = Scene("Tour", "A caption", View(query="dog", maximized_card="analogy/plot"), notes="Notes")
    user.workspace.begin_tour(tour_scene.view, [tour_scene])
    user.click_widget(user.window.copy_scene_button)
    assert not user.workspace.is_tour
    assert user.workspace.scenes[0].view.query == "cat"
    assert user.workspace.scenes[1:] == (tour_scene,)


def test_handout_page_has_the_last_step_whole_lists_and_no_hints(user):
    stepwise = PanelStates(analogy=replace_fields(AnalogyState(), is_stepwise=True, step=0))
    scenes = [
        Scene("Steps", "", View(panels=stepwise), notes="Notes", hint="Click it"),
        Scene("Lists", "", View(panes=("ratios",))),
        Scene("Hints", "", View(panes=("pairs",))),
    ]
    renderer = OffscreenRenderer(user.workspace, QSize(PAGE_SIZE.width(), 300), is_handout=True)
    for index in range(len(scenes)):
        renderer.show_scene(scenes, index, (), lambda: None)
        user.wait_until(lambda: not renderer.is_rendering)
        texts = [text for text, _ in list_painted_texts(renderer)]
        assert index or "queen" in texts
        assert not [text for text in texts if re.search(r"(?i)click|Notes", text)]
        (panel,) = renderer.panel_area.visible_panels
        assert panel.card_grid.get_visible_cards() == panel.card_grid.cards
        row_counts = [count_figure_rows(card.figure) for card in panel.card_grid.cards]
        assert all(shown_count == row_count for shown_count, row_count in row_counts)
        assert max(row_counts)[0] > 5
    renderer.dispose_resources()


@pytest.mark.parametrize(
    ("size", "panes"), [((1024, 768), ("analogy",)), ((1280, 720), ("analogy", "pairs"))]
)
def test_small_window_fits_and_keeps_room_for_the_panels(user, size, panes):
    capture_scenes(user, "man : woman :: king")
    user.workspace.update_view(panes=panes)
    user.window.resize(*size)
    user.wait_until_idle()
    assert user.window.size().toTuple() == size
    assert user.window.panel_area.width() > 0.75 * size[0]
    user.press_shortcut(Key.Key_I, CONTROL)
    assert user.window.word_card.isVisible()
