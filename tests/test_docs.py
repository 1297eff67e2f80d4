"""Runs the manual's examples: `pycon` blocks as doctests, and `console` blocks through the command line."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from tests.core.synthetic import make_tagged_text, make_topic_text
from wordscope import core
from wordscope.app.cli import COMMANDS, main

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def read_page(name):
    return (DOCS_DIRECTORY / name).read_text("utf-8")


def collect_examples(language):
    """Return a test parameter for each page with code blocks in `language`."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    pages = {path.name: pattern.findall(read_page(path.name)) for path in sorted(DOCS_DIRECTORY.glob("*.md"))}
    return [pytest.param("\n".join(blocks), id=name) for name, blocks in pages.items() if blocks]


@pytest.fixture(autouse=True)
def example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text(make_topic_text())
    Path("ice.txt").write_text("Ice is cold, ice.\ncold water\n")
    Path("labelled.conll").write_text(make_tagged_text())


@pytest.mark.parametrize("transcript", collect_examples("pycon"))
def test_python_examples(transcript):
    test = doctest.DocTestParser().get_doctest(transcript, {}, "manual", None, 0)
    failed_count, attempted_count = doctest.DocTestRunner(optionflags=DOCTEST_FLAGS).run(test)
    assert failed_count == 0 < attempted_count


@pytest.mark.parametrize("transcript", collect_examples("console"))
def test_command_examples(transcript, capsys):
    _, *steps = re.split(r"^\$ wordscope ", transcript, flags=re.MULTILINE)
    assert steps
    for command_line, _, expected in (step.partition("\n") for step in steps):
        assert main(shlex.split(command_line)) == 0, command_line
        output = capsys.readouterr().out
        assert doctest.OutputChecker().check_output(expected, output, DOCTEST_FLAGS), (
            f"{command_line}\n{output}"
        )


def test_every_command_and_public_name_is_in_the_manual():
    assert [name for name in COMMANDS if f"| `{name}" not in read_page("commands.md")] == []
    assert [name for name in core.__all__ if f"`{name}`" not in read_page("python.md")] == []
