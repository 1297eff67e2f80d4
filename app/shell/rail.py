"""The navigation rail at the left, with a button for each group of panels."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QToolButton

from wordscope.app.i18n import tr
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.area import PanelArea
from wordscope.app.panels.registry import GROUPS, PANELS
from wordscope.app.widgets.basics import create_column, create_icon_button


class Rail(QFrame):
    def __init__(self, workspace: Workspace, panel_area: PanelArea) -> None:
        super().__init__()
        self.setObjectName("rail")
        self._workspace = workspace
        self._panel_area = panel_area
        self._last_keys = {entry.group: key for key, entry in reversed(PANELS.items())}
        self.buttons = {group: self._create_button(group, tr(title)) for group, title in GROUPS.items()}
        self.setLayout(create_column(*self.buttons.values(), None, margin=5, spacing=3))
        workspace.changed.connect(self._update_buttons)
        self._update_buttons()

    def _create_button(self, group: str, title: str) -> QToolButton:
        button = create_icon_button(group, title, partial(self.open_group, group))
        button.setText(title)
        button.setToolTip("")
        button.setCheckable(True)
        button.setIconSize(QSize(22, 22))
        button.setFixedWidth(62)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        return button

    def open_group(self, group: str) -> None:
        """Show and focus the most recently visible panel of `group`."""
        key = self._last_keys[group]
        if key not in self._workspace.view.panes:
            self._panel_area.show_panel(key, self._panel_area.active_pane_index)
        self._panel_area.get_panel(key).setFocus()
        self._update_buttons()

    def _update_buttons(self) -> None:
        visible_keys = {PANELS[key].group: key for key in self._workspace.view.panes}
        self._last_keys |= visible_keys
        for group, button in self.buttons.items():
            button.setChecked(group in visible_keys)
