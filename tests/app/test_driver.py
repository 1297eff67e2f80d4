import pytest
from PySide6.QtWidgets import QLabel

from tests.app.driver import WindowDriver


def test_close_fails_on_a_leaked_widget(qapp):
    driver = WindowDriver()
    label = QLabel()
    with pytest.raises(AssertionError, match=r"Leaked widgets: \['QLabel'\]"):
        driver.close()
    label.deleteLater()


def test_wait_until_raises_after_its_timeout(user):
    with pytest.raises(TimeoutError):
        user.wait_until(lambda: False, timeout_seconds=0.05)
