"""The panel area shows the view's one or two panels, each in a pane under the tabs of its group."""

from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabBar, QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.view import PanelKey
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.card_commands import (
    can_hide_card,
    create_card_menu,
    set_card_hidden,
    toggle_maximized,
)
from wordscope.app.panels.registry import PANELS
from wordscope.app.widgets.basics import (
    create_column,
    create_icon_button,
    create_row,
    escape_mnemonic,
    wrap_layout,
)
from wordscope.app.widgets.cards import Card, FitMode
from wordscope.app.widgets.word_edit import TextEdit

# With "text", a panel shows only its text fields and its primary button.
type ControlVisibility = Literal["all", "text", "none"]


class Pane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.panel_keys: list[PanelKey] = []
        self.tabs = QTabBar()
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.tabs.setAccessibleName(tr("Panels"))
        self.formula_button = create_icon_button("formula", tr("Show the formula"))
        self.formula_button.setCheckable(True)
        self.export_button = create_icon_button("export", tr("Copy or save this figure"))
        self.split_button = create_icon_button("split", tr("Show a second panel beside this one"))
        self.close_button = create_icon_button("close", tr("Close this panel"))
        self.cards_button = create_icon_button("cards", tr("Show, hide or enlarge cards"))
        self.cards_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        buttons = (
            self.cards_button,
            self.formula_button,
            self.export_button,
            self.split_button,
            self.close_button,
        )
        self.header = wrap_layout(create_row((self.tabs, 1), *buttons, spacing=0))
        self._layout = create_column(self.header, spacing=8)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(280)

    def set_panel(self, panel: Panel[Any]) -> None:
        keys = [key for key, entry in PANELS.items() if entry.group == PANELS[panel.key].group]
        with QSignalBlocker(self.tabs):
            if keys != self.panel_keys:
                self.panel_keys = keys
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for key in keys:
                    self.tabs.addTab(escape_mnemonic(tr(PANELS[key].title)))
            self.tabs.setCurrentIndex(keys.index(panel.key))
        if panel.parent() is not self:
            self._layout.addWidget(panel, 1)
        panel.show()


class PanelArea(QSplitter):
    export_requested = Signal(object, object)  # The panel, and the button that was clicked.
    cards_arranged = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._workspace = workspace
        self._panels: dict[PanelKey, Panel[Any]] = {}
        self._control_visibility: ControlVisibility = "all"
        self._fit_mode: FitMode = "edit"
        self.panes = [Pane(), Pane()]
        self._unused_panel_parent = QWidget(self.panes[0])  # Owns a panel until a pane first shows it.
        self._unused_panel_parent.hide()
        self.setChildrenCollapsible(False)
        self.setHandleWidth(14)
        for index, pane in enumerate(self.panes):
            self.addWidget(pane)
            pane.tabs.currentChanged.connect(partial(self._on_tab_changed, index))
            pane.formula_button.clicked.connect(
                lambda is_checked: workspace.update_view(show_formulas=is_checked)
            )
            pane.cards_button.clicked.connect(partial(self._show_cards_menu, index))
            pane.export_button.clicked.connect(partial(self._request_export, index))
            pane.split_button.clicked.connect(self.toggle_split)
            pane.close_button.clicked.connect(partial(self._close_pane, index))
        self.setSizes([1000, 1000])
        workspace.changed.connect(self._arrange_panels)
        self._arrange_panels()

    def has_panel(self, key: PanelKey) -> bool:
        return key in self._panels

    def get_panel(self, key: PanelKey) -> Panel[Any]:
        """Return the panel `key`, which is created on first use."""
        if key not in self._panels:
            panel = self._panels[key] = PANELS[key].load_class()(self._workspace, key)
            panel.setParent(self._unused_panel_parent)
            panel.card_grid.arranged.connect(self._update_card_counts)
            panel.card_grid.arranged.connect(self.cards_arranged)
            for card in panel.all_cards:
                card.double_clicked.connect(partial(toggle_maximized, self._workspace, card))
                card.menu_requested.connect(partial(self._show_card_menu, key, card))
        return self._panels[key]

    @property
    def visible_panels(self) -> list[Panel[Any]]:
        return [self.get_panel(key) for key in self._workspace.view.panes]

    @property
    def maximized_card(self) -> Card | None:
        cards = (card for panel in self.visible_panels for card in panel.card_grid.cards)
        return next((card for card in cards if card.key == self._workspace.view.maximized_card), None)

    @property
    def active_pane_index(self) -> int:
        """The index of the pane that has the keyboard focus, or 0."""
        focus_widget = self.window().focusWidget()
        is_split = len(self._workspace.view.panes) > 1
        return 1 if is_split and focus_widget and self.panes[1].isAncestorOf(focus_widget) else 0

    @property
    def active_panel(self) -> Panel[Any]:
        return self.visible_panels[self.active_pane_index]

    def show_panel(self, key: PanelKey, pane_index: int) -> None:
        """Show the panel `key` in a pane. If the other pane shows it, the two panels are swapped."""
        keys = list(self._workspace.view.panes)
        if key in keys:
            keys[keys.index(key)] = keys[pane_index]
        keys[pane_index] = key
        self._workspace.update_view(panes=tuple(keys))

    def toggle_split(self) -> None:
        first_key, *other_keys = self._workspace.view.panes
        second_key: PanelKey = "analogy" if first_key == "projection" else "projection"
        self._workspace.update_view(panes=(first_key,) if other_keys else (first_key, second_key))

    def find_target_card(self) -> Card | None:
        """Return the card that a key acts on: under the pointer, with the focus, or of highest priority."""
        panels = [self.active_panel, *self.visible_panels]
        cards = [
            card for panel in panels for card in panel.card_grid.list_cards_by_priority() if card.isVisible()
        ]
        focus_widget = self.window().focusWidget()
        hovered_cards = [card for card in cards if card.underMouse()]
        focused_cards = [card for card in cards if focus_widget and card.isAncestorOf(focus_widget)]
        return next(iter(hovered_cards + focused_cards + cards), None)

    def toggle_target_card(self) -> None:
        """Maximize the target card, or restore the maximized one."""
        if card := self.maximized_card or self.find_target_card():
            toggle_maximized(self._workspace, card)

    def maximize_next_card(self) -> None:
        """Maximize each card in turn, including those that were dropped, and then restore all of them."""
        keys = ["", *(card.key for panel in self.visible_panels for card in panel.card_grid.cards)]
        index = keys.index(card.key) if (card := self.maximized_card) else 0
        self._workspace.update_view(maximized_card=keys[(index + 1) % len(keys)])

    def hide_target_card(self) -> None:
        card = self.find_target_card()
        for panel in self.visible_panels:
            if card and card in panel.all_cards and can_hide_card(self._workspace, panel.card_grid, card):
                set_card_hidden(self._workspace, card, True)

    def _show_card_menu(self, key: PanelKey, card: Card, position: QPoint) -> None:
        create_card_menu(self._workspace, self._panels[key].card_grid, card).popup(position)

    def _show_cards_menu(self, pane_index: int) -> None:
        button = self.panes[pane_index].cards_button
        menu = create_card_menu(self._workspace, self.visible_panels[pane_index].card_grid)
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _update_card_counts(self) -> None:
        """Show how many cards each pane omits, and give a maximized card both panes."""
        keys = self._workspace.view.panes
        if not all(key in self._panels for key in keys):
            return
        maximized_card = self.maximized_card
        for index, pane in enumerate(self.panes):
            if index >= len(keys):
                pane.hide()
                continue
            grid = self._panels[keys[index]].card_grid
            omitted_count = len(grid.cards) - len(grid.get_visible_cards())
            pane.cards_button.setText(f"+{omitted_count}" if omitted_count else "")
            pane.setHidden(maximized_card is not None and maximized_card not in grid.cards)

    def configure_panels(self, visibility: ControlVisibility, fit_mode: FitMode) -> None:
        """Choose which controls the panels show and how cards fit. Only "all" shows the panes' headers."""
        if (visibility, fit_mode) != (self._control_visibility, self._fit_mode):
            self._control_visibility = visibility
            self._fit_mode = fit_mode
            for pane in self.panes:
                pane.header.setVisible(visibility == "all")
            self._arrange_panels()

    def _on_tab_changed(self, pane_index: int, tab_index: int) -> None:
        self.show_panel(self.panes[pane_index].panel_keys[tab_index], pane_index)

    def _close_pane(self, pane_index: int) -> None:
        self._workspace.update_view(panes=(self._workspace.view.panes[1 - pane_index],))

    def _request_export(self, pane_index: int) -> None:
        self.export_requested.emit(self.visible_panels[pane_index], self.panes[pane_index].export_button)

    def _arrange_panels(self) -> None:
        visible_panels = self.visible_panels
        for panel in self._panels.values():
            if panel not in visible_panels:
                if (focus_widget := self.window().focusWidget()) and panel.isAncestorOf(focus_widget):
                    self.panes[
                        self.active_pane_index
                    ].setFocus()  # Qt would move the focus to the search box.
                panel.hide()
        is_split = len(visible_panels) > 1
        view = self._workspace.view
        self._update_card_counts()
        for pane, panel in zip(self.panes, visible_panels, strict=False):
            panel.card_grid.configure_cards(self._fit_mode, view.maximized_card, view.hidden_cards)
            panel.control_bar.set_type_filter(TextEdit if self._control_visibility == "text" else None)
            panel.control_bar.setVisible(self._control_visibility != "none")
            pane.set_panel(panel)
            pane.formula_button.setChecked(view.show_formulas)
            pane.split_button.setVisible(not is_split)
            pane.close_button.setVisible(is_split)
