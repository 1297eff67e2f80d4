"""Every scene of every tour shows its stored view, and clips no text in present mode."""

import pytest
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel

from tests.app.cached_driver import open_cached_window
from tests.app.clipping import list_clipping
from tests.app.helpers import present_at_size
from wordscope.app.i18n import LANGUAGES, set_language
from wordscope.app.model.tours import TOURS, get_tour_path
from wordscope.app.model.workspace_file import read_workspace
from wordscope.core.progress import Progress

SCREEN_SIZES = QSize(1024, 768), QSize(1920, 1080)


def assert_scene_is_shown(user, scene):
    window = user.window
    assert window.scenes.is_showing_text == scene.is_text_only
    assert window.caption.text_view.source.startswith(scene.caption)
    if scene.is_text_only:
        return
    (panel,) = window.panel_area.visible_panels
    assert panel.error is None, scene.name
    card_keys = {card.key for card in panel.card_grid.cards}
    assert {scene.view.maximized_card, *scene.view.hidden_cards} - {""} <= card_keys
    assert not panel.warning_label.text(), scene.name
    assert user.workspace.view.reset_hidden_panels() == scene.view


def list_tour_clipping(user, tour_name):
    user.window.document.open_tour(tour_name)
    user.wait_until_idle()
    assert user.window.scenes.current_index == 0
    scenes = read_workspace(get_tour_path(tour_name), Progress()).scenes
    assert user.workspace.scenes == tuple(scenes)
    problems = []
    for index, scene in enumerate(scenes):
        user.window.scenes.show_scene(index)
        user.wait_until_idle()
        assert_scene_is_shown(user, scene)
        scene_name = f"{get_tour_path(tour_name).name}, scene {index + 1}, width {user.window.width()}"
        problems += [f"{scene_name}: {problem}" for problem in list_clipping(user.window, 20)]
    return problems


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_tour_scene_clips_text_or_has_text_below_20_pixels(qtbot, monkeypatch, language):
    monkeypatch.setattr("wordscope.app.shell.scene_strip.SceneStrip._render_next_thumbnail", lambda _: None)
    problems = []
    set_language(language)
    try:
        with open_cached_window() as user:
            for size in SCREEN_SIZES:
                present_at_size(user, size)
                for tour_name in TOURS:
                    problems += list_tour_clipping(user, tour_name)
    finally:
        set_language("en")
    assert not problems, "\n".join(problems)


def test_detector_reports_elided_scrolled_cut_and_small_text(user):
    present_at_size(user, SCREEN_SIZES[0])
    assert list_clipping(user.window, 20) == []
    assert list_clipping(user.window, 21) == ["20 px"]
    chart = user.window.active_panel.ranking_chart
    chart.resize(110, 60)
    next(label for label in chart.parent().findChildren(QLabel) if label.isVisible()).resize(10, 10)
    assert {problem.split(":")[0] for problem in list_clipping(user.window)} == {"elided", "scrolls", "cut"}
