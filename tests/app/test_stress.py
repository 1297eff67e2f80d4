"""Random actions with no waiting between them. Set WORDSCOPE_STRESS=2000 for a long run."""

import os
import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QWidget,
)

from tests.app.driver import LEFT_BUTTON, NO_MODIFIER, SHIFT, WindowDriver, get_event_target
from wordscope import core
from wordscope.app.model.library import Asset
from wordscope.app.panels.base.training import BaseTrainingPanel
from wordscope.app.panels.registry import PANELS
from wordscope.app.plots.figure import Figure

ACTION_COUNT = int(os.environ.get("WORDSCOPE_STRESS", "150"))
SEED = int(os.environ.get("WORDSCOPE_STRESS_SEED", "0"))
TEXTS = ["king", "cat dog fish", "a : b :: c", "", "<b>", "ice, steam", "zzz", "Paris is big.", "-", "/(/"]
TEXTS += ["中国"]
COMMANDS = ["undo", "redo", "previous_word", "next_word", "toggle_split", "toggle_formulas", "copy_figure"]
COMMANDS += ["capture_scene", "update_scene", "delete_scene", "move_scene_up", "restore_scene"]
COMMANDS += ["next_step", "previous_step", "toggle_word_card"]
KEYS = [Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Plus]

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class Fuzzer:
    """Performs random actions on the widgets under `root`."""

    def __init__(self, user, root, seed):
        self.user = user
        self.root = root
        self.random = random.Random(seed)
        self.demo = user.workspace.get_embedding()
        self.action_weights = {
            self.type_text: 4,
            self.click_figure: 4,
            self.drag_and_zoom_figure: 2,
            self.click_button: 4,
            self.change_value: 3,
            self.open_or_close_model: 1,
            self.resize_window: 1,
        }
        if root is user.window:
            self.action_weights |= {self.switch_panel: 3, self.run_command: 4}
        user.dismiss_dialogs()

    def choose_widget(self, widget_type, predicate=lambda widget: True, root=None):
        widgets = (root or self.root).findChildren(widget_type)
        widgets = [
            widget for widget in widgets if widget.isVisible() and widget.isEnabled() and predicate(widget)
        ]
        return self.random.choice(widgets) if widgets else None

    def choose_figure(self):
        return self.choose_widget(QWidget, lambda widget: isinstance(widget, Figure))

    def choose_position(self, widget):
        return QPoint(
            self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1))
        )

    def type_text(self):
        if edit := self.choose_widget(
            QLineEdit, lambda edit: not isinstance(edit.parent(), QAbstractSpinBox)
        ):
            edit.setFocus()
            edit.selectAll()
            for char in self.random.choice(TEXTS) or "\b":
                key = Qt.Key.Key_Backspace if char == "\b" else Qt.Key.Key_unknown
                QTest.sendKeyEvent(QTest.KeyAction.Click, edit, key, char, NO_MODIFIER)

    def click_figure(self):
        if figure := self.choose_figure():
            self.user.click_widget(figure, self.choose_position(figure), wait=False)
            QTest.keyClick(figure, self.random.choice(KEYS))

    def drag_and_zoom_figure(self):
        if figure := self.choose_figure():
            target = get_event_target(figure)
            modifiers = self.random.choice([NO_MODIFIER, SHIFT])
            QTest.mousePress(target, LEFT_BUTTON, modifiers, self.choose_position(figure))
            for _ in range(3):
                QTest.mouseMove(target, self.choose_position(figure))
            QTest.mouseRelease(target, LEFT_BUTTON, modifiers, self.choose_position(figure))
            self.user.scroll_wheel(
                figure, self.choose_position(figure), self.random.randint(-6, 6), wait=False
            )

    def click_button(self):
        if button := self.choose_widget(QAbstractButton):
            self.user.click_widget(button, wait=False)

    def change_value(self):
        widget_type = self.random.choice([QComboBox, QAbstractSlider, QAbstractSpinBox])
        if widget := self.choose_widget(widget_type, root=QApplication.activePopupWidget()):
            QTest.keyClick(widget, self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))

    def switch_panel(self):
        self.user.window.show_panel(self.random.choice(list(PANELS)))

    def run_command(self):
        self.user.window.run_command(self.random.choice(COMMANDS))

    def open_or_close_model(self):
        workspace = self.user.workspace
        assets = [asset for asset in workspace.library if not asset.is_bundled]
        if assets and self.random.random() < 0.5:
            workspace.close_asset(self.random.choice(assets))
        else:
            word_count, dimensions = self.random.choice([(1, 1), (5, 2), (300, 1), (1500, 20), (4000, 30)])
            vectors = self.demo.vectors[:word_count, :dimensions].copy()
            vectors[3:4] = 0
            embedding = core.Embedding.of(self.demo.words[:word_count], vectors)
            name = workspace.library.create_unique_name("vectors", "model")
            workspace.add_asset(Asset.from_value("vectors", name, embedding))

    def resize_window(self):
        self.user.window.resize(self.random.randint(900, 1900), self.random.randint(560, 1080))

    def perform_actions(self, count):
        for _ in range(count):
            (action,) = self.random.choices(list(self.action_weights), list(self.action_weights.values()))
            action()
            QTest.qWait(self.random.choice([0, 0, 5, 30]))
            if (popup := QApplication.activePopupWidget()) and self.random.random() < 0.7:
                popup.close()
            assert not self.user.unexpected_errors


def describe_card(panel, card):
    if card.placeholder:
        return card.placeholder
    table = card.figure.get_table() if isinstance(card.figure, Figure) else None
    if panel.key == "train" and card.figure is panel.projection_plot:
        # Each frame is rotated to match the previous one, so only the radii follow from the view.
        table = table[0], [(word, np.hypot(x, y)) for word, x, y in table[1]]
    return [card.title, card.subtitle, table and [list(table[0]), *map(list, table[1])]]


def add_tolerance(value):
    """Make the floats in `value` approximate, as BLAS rounds differently on each number of threads."""
    if isinstance(value, list):
        return list(map(add_tolerance, value))
    is_float = isinstance(value, float | np.floating)
    return pytest.approx(value, rel=1e-4, abs=1e-5, nan_ok=True) if is_float else value


def describe_panel(panel):
    """Return the error of `panel`, or else the text and the numbers that it shows."""
    if panel.error:
        return panel.format_error(panel.error)
    cards = panel.card_grid.get_visible_cards()
    return [panel.warning_label.text(), *(describe_card(panel, card) for card in cards)]


def describe_window(user):
    word_card = user.window.word_card
    if not word_card.isVisible():
        user.window.toggle_word_card()
    user.wait_until_idle()
    assert word_card.isVisible()
    panels = {panel.key: describe_panel(panel) for panel in user.window.panel_area.visible_panels}
    return panels | {"word card": [word_card.word_label.text(), describe_panel(word_card)]}


def assert_matches_new_window(user):
    """Check that the visible panels show what new panels, with an empty cache, show for the same view."""
    user.window.presenter.stop_presenting()
    for panel in user.window.findChildren(BaseTrainingPanel):
        panel.cancel_training()  # A run can take minutes, and the new window would repeat it.
    actual = describe_window(user)
    view = user.workspace.view  # A panel that is playing changes the view while the new window opens.
    reference_user = WindowDriver(user.window.size().toTuple())
    try:
        for asset in user.workspace.library:
            reference_user.workspace.library.add_asset(asset)
        reference_user.workspace.reset_state(view, (), user.workspace.word_sets)
        expected = describe_window(reference_user)
    finally:
        reference_user.close()
    user.activate_window()
    if "Cancelled." not in repr(actual):  # The view does not record that the user cancelled a job.
        assert actual == {key: add_tolerance(description) for key, description in expected.items()}


def test_random_actions_in_the_window_leave_no_stale_result(user):
    fuzzer = Fuzzer(user, user.window, SEED)
    for _ in range(ACTION_COUNT // 50):
        fuzzer.perform_actions(50)
        assert_matches_new_window(user)


@pytest.mark.parametrize("key", PANELS)
def test_random_actions_in_a_panel_leave_no_stale_result(user, key):
    fuzzer = Fuzzer(user, user.open_panel(key), f"{SEED} {key}")
    fuzzer.perform_actions(ACTION_COUNT // 10)
    user.window.show_panel(key)  # A click may have opened another panel.
    assert_matches_new_window(user)
    # Random text often ends in an error, which hides the figures, so return to a valid view too.
    while user.workspace.can_undo and (user.window.active_panel.error or user.window.active_panel.key != key):
        user.run_command("undo")
    assert user.window.active_panel.key == key
    assert_matches_new_window(user)
