"""Help texts and lazy imports."""

import subprocess
import sys

import pytest

from tests.app.cli.helpers import TIMEOUT_SECONDS
from wordscope.app.cli import COMMANDS


@pytest.mark.parametrize("command", ["", *COMMANDS, "ner train", "ner evaluate", "ner tag"])
def test_command_prints_help(cli, command):
    status, stdout, stderr = cli.run_command(f"{command} --help")
    assert (status, stderr) == (0, "")
    assert stdout.startswith(f"usage: wordscope {command}")


@pytest.mark.parametrize(
    "code",
    [
        "from wordscope.app.cli import main; assert main('neighbors w1 --vectors model.wsv'.split()) == 0",
        "from wordscope.app.cli import main; assert main('analogy man woman king'.split()) == 0",
        "from wordscope import core; model = core.load('model.wsv')\n"
        "for word in model.words: core.neighbors(model, word)",
        "import wordscope.core.analysis.projection.linear, wordscope.core.tagging.model.tagger",
    ],
    ids=["neighbors", "demo", "queries", "panels"],
)
def test_simple_queries_import_no_slow_library(code):
    script = f"{code}\nimport sys; print(*{{name.split('.')[0] for name in sys.modules}}, file=sys.stderr)"
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, timeout=TIMEOUT_SECONDS
    )
    packages = set(result.stderr.split())
    assert "numpy" in packages
    assert not packages & {"numba", "llvmlite", "scipy", "pyarrow", "PySide6", "pyqtgraph", "sklearn"}
