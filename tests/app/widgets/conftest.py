import pytest

from wordscope.app.style.theme import theme


@pytest.fixture
def show_widget(qtbot):
    """A function that shows a widget as a window of the given size, in the light theme."""
    theme.apply_style(is_dark=False)
    windows = []  # qtbot holds only weak references.

    def show_window(widget, width=400, height=200):
        windows.append(widget)
        qtbot.addWidget(widget)
        widget.resize(width, height)
        with qtbot.waitExposed(widget):
            widget.show()
        widget.repaint()
        return widget

    yield show_window
    windows.clear()
