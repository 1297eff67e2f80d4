import shlex
from contextlib import chdir

import pytest

from tests.app.cli.helpers import EMBEDDING, CommandRunner, read_directory
from tests.core.synthetic import make_name_embedding, make_tagged_text, make_topic_text
from tests.references import GENSIM_RESULTS
from wordscope.app.cli import console, main
from wordscope.core import save


@pytest.fixture(scope="session")
def input_files(tmp_path_factory):
    """The contents of each input file, by name."""
    directory = tmp_path_factory.mktemp("inputs")
    save(EMBEDDING, directory / "model.wsv")
    save(EMBEDDING, directory / "model.vec")
    save(make_name_embedding(), directory / "names.wsv")
    top_word, _ = GENSIM_RESULTS["w1_w2_w3"]["3cosadd"][0]
    similarities = GENSIM_RESULTS["similarity_to_w0"]
    texts = {
        "topics.txt": make_topic_text(),
        "ice.txt": "Ice is cold, ice.\ncold water\n",
        "empty.txt": "",
        "names.conll": make_tagged_text(),
        "questions.txt": f": all\nw1 w2 w3 {top_word}\nw1 w2 w4 w1\nw1 w2 w3 x\n",
        "pairs.tsv": "".join(f"w0\t{word}\t{score}\n" for word, score in similarities.items()),
    }
    for name, text in texts.items():
        (directory / name).write_text(text, "utf-8")
    (directory / "latin.txt").write_bytes("café crème\n".encode("latin-1") * 50)
    (directory / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (directory / "partial.wsv").write_bytes((directory / "model.wsv").read_bytes()[:5000])
    with chdir(directory):
        assert main(shlex.split("ner train names.conll -o names.wst --vectors names.wsv --radius 1")) == 0
    return read_directory(directory)


@pytest.fixture(autouse=True)
def working_directory(input_files, tmp_path, monkeypatch):
    for name, data in input_files.items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.setattr(console, "_BAR_DELAY_SECONDS", float("inf"))
    return CommandRunner(capsys)
