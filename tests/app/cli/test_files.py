import pytest

from tests.app.cli.helpers import EMBEDDING
from tests.references import load_gensim_parse_result
from wordscope.core import load
from wordscope.core.formats import downloads


def test_info_reports_shape(cli):
    assert cli.get_json("info model.wsv") == {"words": 300, "dimensions": 12, "columns": []}
    assert cli.get_json("info model.vec --limit 7") == {"words": 7, "dimensions": 12, "columns": []}


def test_column_options_resolve_an_ambiguous_table(cli, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("sku,brand,d0,d1,e0,e1\na1,x,0.5,0.1,0.3,0.2\na2,y,0.2,0.7,0.1,0.9\n")
    cli.get_json("convert items.csv out.wsv --word-column brand --vector-columns e0:e1")
    assert cli.get_json("info out.wsv")["columns"] == ["sku", "d0", "d1"]
    assert load(tmp_path / "out.wsv").words == ["x", "y"]


@pytest.mark.parametrize("suffix", [".vec", ".bin", ".txt"])
def test_convert_output_is_readable_by_gensim(cli, suffix):
    cli.get_json(f"convert model.wsv random{suffix}")
    parsed = load_gensim_parse_result(f"random{suffix}")
    assert parsed.words == EMBEDDING.words
    assert (parsed.vectors == EMBEDDING.vectors).all()


@pytest.mark.parametrize("suffix", [".tsv", ".wsv"])
def test_convert_is_lossless(cli, suffix):
    cli.get_json(f"convert model.vec out{suffix}")
    loaded = load(f"out{suffix}")
    assert loaded.words == EMBEDDING.words
    assert (loaded.vectors == EMBEDDING.vectors).all()


def test_download_lists_catalog(cli):
    entries = {entry["name"]: entry for entry in cli.get_json("download")["downloads"]}
    assert set(entries["text8"]) == {"name", "kind", "size", "md5", "url", "source", "licence", "description"}


def test_download_returns_cached_file(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "get_download_directory", lambda: tmp_path)
    (tmp_path / "text8.gz").touch()
    assert cli.get_json("download text8") == {"path": str(tmp_path / "text8.gz")}
