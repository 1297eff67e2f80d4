"""The refresh convention, on a minimal panel."""

import pytest

from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.base.panel import Panel


def count_characters(text, _):
    return len(text)


class RecordingPanel(Panel):
    def build_ui(self):
        self.task = self.create_task(None, count_characters)
        self.drawn_values = []
        self.depth = self.max_depth = 0

    def refresh_view(self):
        self.depth += 1
        self.max_depth = max(self.max_depth, self.depth)
        if self.workspace.view.query == "redirect":
            self.workspace.update_view(query="cat")
        if (length := self.task.request(self.workspace.view.query)) is not None:
            self.draw_if_changed(self.drawn_values.append, length)
        self.depth -= 1


@pytest.fixture
def panel(qtbot):
    workspace = Workspace()
    workspace.update_view(query="a")
    panel = RecordingPanel(workspace, "analogy")
    qtbot.addWidget(panel)
    panel.show()
    workspace.jobs.wait_until_idle(30)
    yield panel
    workspace.jobs.close()


def test_unrelated_change_draws_nothing(panel):
    panel.workspace.select_word("dog")
    panel.workspace.jobs.wait_until_idle(30)
    assert panel.drawn_values == [1]


def test_change_during_refresh_does_not_reenter(panel):
    panel.workspace.update_view(query="redirect")
    panel.workspace.jobs.wait_until_idle(30)
    assert panel.drawn_values == [1, 3]
    assert panel.max_depth == 1


def test_hidden_panel_refreshes_when_shown(panel):
    panel.hide()
    panel.workspace.update_view(query="horse")
    assert not panel.workspace.jobs.running
    panel.show()
    panel.workspace.jobs.wait_until_idle(30)
    assert panel.drawn_values == [1, 5]
