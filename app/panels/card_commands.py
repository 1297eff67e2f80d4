"""Maximizing and hiding cards. The choices are fields of the view, so scenes and undo include them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from wordscope.app.i18n import tr
from wordscope.app.model.workspace import Workspace
from wordscope.app.widgets.basics import escape_mnemonic
from wordscope.app.widgets.cards import Card, CardGrid

_MAX_TITLE_LENGTH = 50


def toggle_maximized(workspace: Workspace, card: Card) -> None:
    workspace.update_view(maximized_card="" if workspace.view.maximized_card == card.key else card.key)


def set_card_hidden(workspace: Workspace, card: Card, is_hidden: bool) -> None:
    keys = set(workspace.view.hidden_cards) - {card.key}
    if is_hidden:
        keys.add(card.key)
    workspace.update_view(hidden_cards=tuple(sorted(keys)), maximized_card="")


def show_all_cards(workspace: Workspace, cards: Sequence[Card]) -> None:
    keys = set(workspace.view.hidden_cards) - {card.key for card in cards}
    workspace.update_view(hidden_cards=tuple(sorted(keys)), maximized_card="")


def can_hide_card(workspace: Workspace, grid: CardGrid, card: Card) -> bool:
    """Return whether another card of `grid` would remain."""
    return any(other is not card and other.key not in workspace.view.hidden_cards for other in grid.cards)


def create_card_menu(workspace: Workspace, grid: CardGrid, card: Card | None = None) -> QMenu:
    """Create the menu of the cards of `grid`, which starts with the commands for `card` if it is given."""
    view = workspace.view
    menu = QMenu(grid)
    if card:
        action = menu.addAction(tr("Fill the screen"), partial(toggle_maximized, workspace, card))
        action.setCheckable(True)
        action.setChecked(card.key == view.maximized_card)
        action = menu.addAction(tr("Hide this card"), partial(set_card_hidden, workspace, card, True))
        action.setEnabled(can_hide_card(workspace, grid, card))
        menu.addSeparator()
    maximize_menu = QMenu(tr("Fill the screen with"), menu)
    for number, other in enumerate(grid.cards, 1):
        title = escape_mnemonic(other.title[:_MAX_TITLE_LENGTH] or tr("Card {number}", number=number))
        is_shown = other.key not in view.hidden_cards
        action = menu.addAction(title, partial(set_card_hidden, workspace, other, is_shown))
        action.setCheckable(True)
        action.setChecked(is_shown)
        action.setEnabled(not is_shown or can_hide_card(workspace, grid, other))
        maximize_menu.addAction(title, partial(workspace.update_view, maximized_card=other.key))
    menu.addSeparator()
    menu.addMenu(maximize_menu)
    menu.addAction(tr("Show all cards"), partial(show_all_cards, workspace, grid.cards))
    menu.aboutToHide.connect(menu.deleteLater)
    return menu
