"""The `render` and `handout` commands."""

import pytest
from PySide6.QtGui import QImage

from tests.app.helpers import read_svg_texts
from wordscope.app.cli import main
from wordscope.app.model.view import Scene, View
from wordscope.app.model.workspace_file import WorkspaceContents, write_workspace
from wordscope.core.progress import Progress


@pytest.mark.parametrize(
    ("key", "input_text", "expected"),
    [
        ("analogy", "paris - france + germany", "berlin"),
        ("projection", "cat dog piano", "piano"),
        ("cooccurrence", "ice, steam, water", "steam"),
        ("inspector", "Maria flew to Lisbon.", "Lisbon"),
    ],
)
def test_render_writes_each_format(qapp, tmp_path, key, input_text, expected):
    for suffix in ("svg", "png", "pdf"):
        assert main(["render", key, "-o", str(tmp_path / f"out.{suffix}"), "--input", input_text]) == 0
    assert expected in read_svg_texts(tmp_path / "out.svg")
    assert QImage(str(tmp_path / "out.png")).size().toTuple() == (1280, 720)
    assert b"/FontFile" in (tmp_path / "out.pdf").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analogy", "--input", "kingg - man"], "Did you mean king"),
        (["nothing"], "no panel"),
        (["analogy", "--vectors", "no.txt"], "no.txt"),
        (["learned", "--input", "text"], "takes no --input"),
    ],
)
def test_render_rejects_invalid_input(qapp, tmp_path, capsys, arguments, message):
    assert main(["render", *arguments, "-o", str(tmp_path / "out.png")]) != 0
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.png").exists()


def test_handout_has_one_page_per_scene_from_the_menu_and_the_command_line(user, tmp_path):
    for key in ("analogy", "projection", "inspector"):
        user.open_panel(key)
        user.click_widget(user.window.top_bar.capture_button)
    user.answer_dialogs(tmp_path / "menu.pdf", tmp_path / "talk.wsw")
    user.run_command("save_handout")
    user.run_command("save")
    assert main(["handout", str(tmp_path / "talk.wsw"), "-o", str(tmp_path / "command.pdf")]) == 0
    for name in ("menu.pdf", "command.pdf"):
        assert (tmp_path / name).read_bytes().count(b"/Type /Page\n") == 3


def test_handout_command_names_the_scene_that_fails(qapp, tmp_path, capsys):
    scenes = [Scene("Valid", "", View()), Scene("Typo", "", View(query="kingg")), Scene("Last", "", View())]
    write_workspace(WorkspaceContents(View(), scenes), tmp_path / "talk.wsw", Progress())
    assert main(["handout", str(tmp_path / "talk.wsw"), "-o", str(tmp_path / "out.pdf")]) != 0
    assert "Scene 2, “Typo”: “kingg” is not in the vocabulary." in capsys.readouterr().err
    assert not (tmp_path / "out.pdf").exists()
