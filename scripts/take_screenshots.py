"""Take the manual's screenshots of the real window.

python -m scripts.take_screenshots docs/pictures
"""

import argparse
import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest

from wordscope.app.main import prepare_process
from wordscope.app.model.states.map import MapState
from wordscope.app.model.view import PanelStates, View
from wordscope.app.model.workspace import Workspace
from wordscope.app.shell.window import MainWindow
from wordscope.app.style.theme import theme

_VIEWS = {
    "explorer": View(
        ("analogy", "projection"), panels=PanelStates(projection=MapState(source="near", show_extremes=False))
    ),
    "map": View(
        ("projection",),
        selected_word="guitar",
        panels=PanelStates(projection=MapState(filter_text="/^.{7,}$/", show_neighbors=False)),
    ),
    "counts": View(("cooccurrence",), selected_word="ice"),
    "inspector": View(("inspector",), selected_word="washington"),
}
_SIZES = {"explorer": (1800, 880), "map": (1760, 990)}
_TIMEOUT_SECONDS = 120
_ANIMATION_MS = 700


def take_screenshots(output_directory: Path) -> None:
    prepare_process()
    theme.apply_style(is_dark=False)
    workspace = Workspace()
    window = MainWindow(workspace)
    window.show()

    def save_screenshot(name: str, size: tuple[int, int]) -> None:
        window.resize(*size)
        workspace.jobs.wait_until_idle(_TIMEOUT_SECONDS)
        QTest.qWait(_ANIMATION_MS)
        window.grab().save(str(output_directory / f"{name}.png"))

    for name, view in _VIEWS.items():
        theme.apply_style(is_dark=name == "map")
        workspace.set_view(view)
        save_screenshot(name, _SIZES.get(name, (1280, 720)))
    window.document.open_tour("analogies")
    workspace.jobs.wait_until_idle(_TIMEOUT_SECONDS)
    window.scenes.show_scene(1)
    window.presenter.start_presenting()
    window.presenter.hint_label.hide()
    window.showNormal()
    theme.apply_style(is_dark=False, scale=1.2)
    workspace.update_view(show_formulas=True)
    save_screenshot("present", (1024, 768))
    workspace.jobs.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()
    arguments.output_directory.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home_directory:
        os.environ["WORDSCOPE_HOME"] = home_directory
        take_screenshots(arguments.output_directory)
