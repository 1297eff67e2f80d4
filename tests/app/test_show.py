import io
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from wordscope.app import show
from wordscope.app.viewer.__main__ import open_embedding
from wordscope.app.viewer.protocol import read_embedding, write_embedding
from wordscope.core import InputError
from wordscope.core.formats.in_memory import convert_to_embedding


def test_import_needs_neither_qt_nor_numpy():
    code = (
        "import sys; from wordscope.app import show; sys.exit(bool({'numpy', 'PySide6'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=60, check=False).returncode == 0


def test_piped_embedding_opens_on_the_map(user):
    stream = io.BytesIO()
    write_embedding(
        stream, "Items", convert_to_embedding(np.eye(3), ["a", "b\nc", "猫"], {"year": [1, 2, 3]})
    )
    stream.seek(0)
    open_embedding(SimpleNamespace(window=user.window), *read_embedding(stream))
    user.wait_until_idle()
    embedding = user.workspace.get_embedding()
    assert (embedding.words, embedding.columns["year"].tolist()) == (["a", "b\nc", "猫"], [1, 2, 3])
    np.testing.assert_array_equal(embedding.vectors, np.eye(3))
    assert (user.workspace.view.panes, user.workspace.view.vectors) == (("projection",), "Items")


def test_show_returns_while_the_window_is_open(tmp_path):
    process = show(np.eye(3))
    try:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
    finally:
        process.terminate()
        process.wait(30)
    assert not list(tmp_path.rglob("*.ws[vw]"))


def test_show_reports_a_window_that_cannot_open(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "absent-codec")
    with pytest.raises(InputError, match=r"(?s)could not open.*absent-codec"):
        show(np.ones((300, 300)))
