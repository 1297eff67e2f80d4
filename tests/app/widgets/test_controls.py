import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from wordscope.app.binding import Binding
from wordscope.app.jobs.runner import JobPool
from wordscope.app.widgets.basics import create_column, wrap_layout
from wordscope.app.widgets.controls import Controls
from wordscope.app.widgets.flow import FlowBar
from wordscope.app.widgets.word_edit import WordEdit
from wordscope.core.vocabulary import Vocabulary


def create_binding(name, history):
    """Return a binding that reads the last item of `history` and appends each written value."""
    return Binding(name, lambda: history[-1], history.append)


@pytest.fixture
def controls(show_widget):
    bar = FlowBar()
    show_widget(wrap_layout(create_column(bar)))
    return Controls(bar)


@pytest.fixture
def jobs(qapp):
    jobs = JobPool()
    yield jobs
    jobs.close()


def test_update_shows_values_without_writing(controls):
    histories = {"text": ["king"], "flag": [True], "count": [7], "choice": ["b"]}
    bindings = {name: create_binding(name, history) for name, history in histories.items()}
    edit = controls.add_text(bindings["text"], "Text")
    checkbox = controls.add_checkbox(bindings["flag"], "Flag")
    slider = controls.add_slider(bindings["count"], "Count", 0, 10)
    choice = controls.add_choice(bindings["choice"], "Choice", lambda: {"a": "A", "b": "B"})
    controls.update_widgets()
    assert (edit.text(), checkbox.isChecked(), slider.value(), choice.currentText()) == ("king", True, 7, "B")
    controls.set_slider_maximum(slider, 3)
    assert [len(history) for history in histories.values()] == [1, 1, 1, 1]


def test_number_writes_integers_and_none_for_auto(controls):
    history = [2]
    box = controls.add_number(create_binding("count", history), "Count", 1, 9, allow_auto=True)
    controls.update_widgets()
    QTest.keyClick(box, Qt.Key.Key_Down)
    QTest.keyClick(box, Qt.Key.Key_Down)
    assert history == [2, 1, None]
    assert type(history[1]) is int
    assert box.text() == "auto"


def test_popover_controls_update_with_their_owner(controls):
    history = [True]
    popover = controls.add_popover()
    popover.add_checkbox(create_binding("flag", history), "Flag", visible_when=lambda: history[-1])
    checkbox = controls.widgets["flag"]
    controls.update_widgets()
    assert not checkbox.isVisible()
    QTest.mouseClick(controls.widgets["more"], Qt.MouseButton.LeftButton)
    assert checkbox.isVisible()
    QTest.keyClick(checkbox, Qt.Key.Key_Space)
    controls.update_widgets()
    assert history == [True, False]
    assert checkbox.isHidden()
    checkbox.window().close()


def test_word_edit_completes_last_word(show_widget, qtbot, jobs):
    vocabulary = Vocabulary(["king", "woman", "women"])
    edit = show_widget(WordEdit(jobs, lambda: vocabulary, multiple_words=True))
    qtbot.waitUntil(edit.hasFocus)
    QTest.keyClicks(edit, "king + wom")
    popup = edit.word_completer.popup()
    qtbot.waitUntil(popup.isVisible)
    QTest.keyClick(popup, Qt.Key.Key_Down)
    QTest.keyClick(popup, Qt.Key.Key_Return)
    assert edit.text() == "king + woman"


def test_word_edit_emits_page_steps(show_widget, jobs):
    edit = show_widget(WordEdit(jobs, lambda: None))
    steps = []
    edit.page_requested.connect(steps.append)
    QTest.keyClicks(edit, "king")
    QTest.keyClick(edit, Qt.Key.Key_PageDown)
    QTest.keyClick(edit, Qt.Key.Key_PageUp)
    assert steps == [1, -1]
