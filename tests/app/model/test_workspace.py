import pytest

from wordscope.app.model.intents import InspectToken, ShowPanel
from wordscope.app.model.view import View
from wordscope.app.model.workspace import Workspace


@pytest.fixture
def workspace(qapp):
    workspace = Workspace()
    yield workspace
    workspace.jobs.close()


def test_batch_is_one_signal_and_one_undo_step(workspace):
    views = []
    workspace.changed.connect(lambda: views.append(workspace.view))
    with workspace.batch_changes():
        workspace.update_view(query="cat")
        workspace.update_view(role="context")
    assert views == [View(query="cat", role="context")]
    workspace.undo_change()
    assert workspace.view == View()
    assert not workspace.can_undo


def test_failed_batch_changes_nothing(workspace):
    def change_view_and_fail():
        with workspace.batch_changes():
            workspace.update_view(query="cat")
            raise KeyError

    with pytest.raises(KeyError):
        change_view_and_fail()
    assert workspace.view == View()


def test_edits_of_one_field_are_undone_together(workspace):
    for text in ("c", "ca", "cat"):
        workspace.bind_view(View.query).set(text)
    workspace.bind_view(View.selected_word).set("dog")
    workspace.undo_change()
    assert workspace.view == View(query="cat")
    workspace.undo_change()
    assert workspace.view == View()


def test_intent_opens_its_panel_in_the_last_pane(workspace):
    workspace.update_view(panes=("errors", "projection"))
    workspace.open_panel(InspectToken(7, "B-LOC"))
    assert workspace.view.panes == ("errors", "inspector")
    assert workspace.view.panels.inspector.token_index == 7
    workspace.open_panel(ShowPanel("errors"))
    assert workspace.view.panes == ("errors", "inspector")
