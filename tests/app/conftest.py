import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDSCOPE_HOME", str(tmp_path / "home"))


@pytest.fixture
def user(qtbot):
    """A driver of a new window. The test fails on an unexpected error, or a leaked widget or thread."""
    from tests.app.driver import WindowDriver

    driver = WindowDriver()
    yield driver
    driver.close()
    assert not driver.unexpected_errors
