import csv

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QSpinBox

from tests.app.driver import CONTROL
from tests.app.helpers import MARKUP_WORDS, make_markup_embedding, read_svg_texts
from wordscope import core


def test_svg_and_csv_keep_words_as_plain_text(user, tmp_path):
    user.add_asset("vectors", "markup", make_markup_embedding())
    panel = user.open_panel("projection")
    user.answer_dialogs(tmp_path / "map.svg")
    user.press_key(user.window, Qt.Key.Key_E, CONTROL)
    assert read_svg_texts(tmp_path / "map.svg") >= set(MARKUP_WORDS)
    assert "<image" not in (tmp_path / "map.svg").read_text(encoding="utf-8")
    user.answer_dialogs(tmp_path / "map.csv")
    submenu = next(
        action.menu() for action in user.window.exporter.create_menu(panel).actions() if action.menu()
    )
    submenu.actions()[-1].trigger()
    user.wait_until_idle()
    with (tmp_path / "map.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))[1:]
    assert [row[0] for row in rows] == ["<b>", "</s>", "&amp;", "'=1+1", "中国"]
    points = np.array([row[1:] for row in rows], float)
    np.testing.assert_allclose(points, core.project(make_markup_embedding()).points, atol=1e-5)


def test_png_has_the_requested_width(user, tmp_path):
    def set_width(dialog):
        dialog.findChild(QSpinBox).setValue(3000)
        dialog.accept()

    user.answer_dialogs(tmp_path / "figure.png", set_width)
    user.press_key(user.window, Qt.Key.Key_E, CONTROL)
    assert QImage(str(tmp_path / "figure.png")).width() == 3000


def test_copy_command_puts_an_image_on_the_clipboard(user):
    user.run_command("copy_figure")
    assert QApplication.clipboard().image().width() > user.window.active_panel.width()


def test_export_button_opens_the_menu_of_its_pane(user):
    user.click_widget(user.window.panel_area.panes[0].export_button)
    menu = QApplication.activePopupWidget()
    assert len([action for action in menu.actions() if action.menu()]) > 1
    menu.close()
