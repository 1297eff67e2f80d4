import pytest


@pytest.fixture(autouse=True)
def home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
