"""The map's state when the active vectors change."""

import numpy as np

from wordscope import core
from wordscope.app.model.states.map import MapState
from wordscope.app.model.view import PanelStates


def test_other_vectors_reset_the_zoom_and_the_selections_in_one_undo_step(user):
    workspace = user.workspace
    state = MapState(zoom=(0, 1, 0, 1), subset_history=('["king"]',), selection_json='["king"]')
    workspace.update_view(panels=PanelStates(projection=state))
    user.add_asset("vectors", "letters", core.Embedding.of(list("abcd"), np.eye(4)))
    assert workspace.view.panels.projection == MapState()
    workspace.undo_change()
    assert workspace.view.panels.projection == state
