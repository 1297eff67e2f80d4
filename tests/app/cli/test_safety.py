"""The rules that hold for every command: protected inputs, wildcards, escaping and closed streams."""

import json
import re
import subprocess
import sys
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.app.cli.helpers import EMBEDDING, PROCESS_COMMAND, TIMEOUT_SECONDS, read_directory
from wordscope.app.cli import console, gui, main, paths
from wordscope.core import Embedding, save

CONTROLS = "\x01\x1b\x7f\x9b\u202e\u2066\u2028"
CONTROL_WORD = f"a{CONTROLS}b"


@pytest.mark.parametrize(
    "command",
    [
        "convert emb.npy emb.tsv --limit 10",
        "convert emb.npy emb_metadata.tsv",
        "convert model.wsv emb.tsv",
        "train topics.txt -o emb.tsv",
        "train emb_metadata.tsv -o emb.tsv",
        "ner train names.conll --vectors emb.npy -o emb_metadata.tsv",
        "ner train names.conll --vectors emb.npy --words ice.txt -o ice.txt",
        "ner report names.conll --tagger names.wst -o names.wst",
        "render analogy --vectors picture.png -o picture.png",
        "convert model.vec link.vec",
    ],
)
def test_output_replaces_no_input_or_foreign_sidecar(cli, command):
    np.save("emb.npy", EMBEDDING.vectors)
    Path("emb_metadata.tsv").write_text("\n".join(EMBEDDING.words))
    Path("link.vec").hardlink_to("model.vec")
    expected = read_directory()
    status, _, stderr = cli.run_command(command)
    assert (status, stderr.endswith("Choose another name.\n")) == (1, True), stderr
    assert read_directory() == expected


def test_named_output_and_its_own_sidecar_are_replaced(cli):
    assert cli.get_json("convert model.wsv out.tsv")["words"] == len(EMBEDDING)
    assert cli.get_json("convert model.wsv out.tsv --limit 5")["words"] == 5
    assert Path("out_metadata.tsv").read_text().split() == EMBEDDING.words[:5]


def test_lossy_output_lists_the_dropped_parts(cli):
    assert "context vectors" in cli.run_command("train topics.txt --epochs 1 -o out.vec")[2]
    assert "does not store" not in cli.run_command("train topics.txt --epochs 1 -o out.wsv")[2]
    assert "co-occurrence counts" in cli.run_command("convert out.wsv out.bin")[2]
    assert cli.run_command("convert out.bin out.txt")[2] == ""


def test_wildcards_are_expanded_in_file_arguments_only(cli, monkeypatch):
    monkeypatch.setattr(paths, "_SHELL_EXPANDS_WILDCARDS", False)
    for name in ("part[1].txt", "part[2].txt"):
        Path(name).write_text("ice cold\n")
    assert cli.get_json("count part[?].txt --words ice,cold")["counts"] == [[0, 2], [2, 0]]
    assert cli.get_json("info mod*.wsv")["words"] == len(EMBEDDING)
    assert "matches 2 files" in cli.run_command("info model.*")[2]
    assert "absent*.txt" in cli.run_command("count absent*.txt --words ice")[2]
    assert "“*”" in cli.run_command("neighbors * --vectors model.wsv")[2]
    assert "is an input" in cli.run_command("train top*.txt -o topics.txt")[2]


@pytest.mark.parametrize(
    "command",
    [
        "neighbors w1 --vectors model.wsv",
        "count ice.txt --words ice",
        "train topics.txt -o out.wsv --method svd",
        "ner train names.conll --vectors names.wsv -o out.wst",
    ],
)
def test_extreme_value_of_any_numeric_option_is_a_one_line_error(cli, command):
    flags = set(re.findall(r"(--[\w-]+) N\b", cli.run_command(f"{command} --help")[1]))
    assert flags
    for flag, value in product(flags, ["1e-45", "1e308", "nan", "-inf", "9" * 19, "9" * 400, "9" * 5000]):
        status, _, stderr = cli.run_command(f"{command} {flag}={value}")
        assert (status in (1, 2), stderr.count("\n")) == (True, 1), (flag, value)


@pytest.fixture
def control_model():
    words = [CONTROL_WORD, *EMBEDDING.words[1:]]
    save(Embedding.of(words, EMBEDDING.vectors), "controls.wsv")


@pytest.mark.usefixtures("control_model")
@pytest.mark.parametrize(
    "command",
    [
        "info controls.wsv",
        "neighbors w1 --vectors controls.wsv --top 1000",
        "neighbors w1 --vectors controls.wsv --top 1000 --json",
        f"neighbors '{CONTROL_WORD}c' --vectors controls.wsv",
        f"info model.wsv '--{CONTROL_WORD}'",
        "convert model.wsv out\x9b\u202e.vec",
    ],
    ids=ascii,
)
def test_control_characters_are_escaped(cli, command):
    output = "".join(cli.run_command(command)[1:])
    assert not set(output) & set(CONTROLS)
    assert "\\u202e" in output or "�" in output


def test_json_escapes_preserve_the_value(capsys):
    value = [CONTROL_WORD, "\\\u202e", "\udce9", "中\u200d😀"]
    console.CommandResult(value, "").print_output(as_json=True)
    assert json.loads(capsys.readouterr().out) == value


def test_progress_and_warnings_are_escaped(capsys, monkeypatch):
    monkeypatch.setattr(console, "_BAR_DELAY_SECONDS", -1)
    with console.show_progress() as progress:
        progress.report_step(CONTROL_WORD, 0.5)
        progress.report_warning(CONTROL_WORD)
    stderr = capsys.readouterr().err
    assert stderr.count("\\u202e") == 2
    assert not set(stderr) & set(CONTROLS)


def test_svg_with_control_characters_is_valid_xml():
    arguments = ["render", "analogy", "--vectors", "controls.wsv", "--input", "w1 + w2", "-o", "out.svg"]
    words = [f"{word}\x01\x1b\uffff" if row > 2 else word for row, word in enumerate(EMBEDDING.words)]
    save(Embedding.of(words, EMBEDDING.vectors), "controls.wsv")
    subprocess.run([*PROCESS_COMMAND, *arguments], check=True, timeout=TIMEOUT_SECONDS)
    assert "\ufffd" in "".join(ElementTree.parse("out.svg").getroot().itertext())


@pytest.fixture
def close_streams(monkeypatch):
    """Return a function that sets the output streams to None, as pythonw does."""

    def set_streams():
        monkeypatch.setattr(sys, "stdout", None)
        monkeypatch.setattr(sys, "stderr", None)

    return set_streams


def test_commands_run_without_output_streams(close_streams):
    close_streams()
    assert main(["convert", "model.wsv", "out.vec"]) == 0
    assert Path("out.vec").read_bytes() == Path("model.vec").read_bytes()
    close_streams()
    assert main(["info", "absent.vec"]) == 1


def test_gui_entry_point_opens_the_window_without_output_streams(close_streams, monkeypatch):
    monkeypatch.setattr("wordscope.app.main.run_window", lambda files: sys.stderr.write(files[0]))
    monkeypatch.setattr(sys, "argv", ["wordscope-gui", "absent.vec"])
    close_streams()
    assert gui.main() == len("absent.vec")
