"""Turns commands into actions and menus, and keeps their enabled and checked states current."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from wordscope.app.i18n import tr
from wordscope.app.widgets.basics import escape_mnemonic
from wordscope.app.widgets.keys import Shortcuts, list_key_sequences

# fmt: off
type CommandKey = Literal[
    "open", "open_directory", "open_with_options", "open_corpus", "paste_text", "open_labelled", "download",
    "new", "save", "save_as", "save_vectors", "save_tagger", "save_labelled",
    "copy_figure", "save_figure", "save_handout",
    "quit", "undo", "redo", "find_word", "previous_word", "next_word",
    "toggle_split", "toggle_formulas", "toggle_word_card", "toggle_dark_theme",
    "capture_scene", "edit_scene", "update_scene", "move_scene_up", "move_scene_down", "delete_scene",
    "add_text_scene", "toggle_speaker_notes", "maximize_card", "maximize_next_card", "hide_card",
    "leave_tour", "copy_scene", "copy_tour", "next_step", "previous_step", "restore_scene",
    "present_from_start", "present", "enlarge_text", "shrink_text", "toggle_controls", "stop_presenting",
    "show_palette", "show_shortcuts", "show_about", "add_to_launcher",
]
# fmt: on


@dataclass(frozen=True)
class Command:
    key: CommandKey | None  # None for a generated command, which nothing looks up.
    title: str  # "" keeps the command out of the palette and the list of shortcuts.
    callback: Callable[[], object]
    shortcuts: Shortcuts = ""
    is_enabled: Callable[[], object] | None = None
    is_checked: Callable[[], object] | None = None


@dataclass(frozen=True)
class Submenu:
    """`list_commands` is called each time the submenu opens."""

    title: str
    list_commands: Callable[[], Iterable[Command]]


type MenuItems = list[Command | Submenu | None]  # None is a separator.


def show_menu_below(menu: QMenu, anchor: QWidget) -> None:
    """Pop up `menu` right-aligned under `anchor`, and delete it when it closes."""
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(anchor.mapToGlobal(QPoint(anchor.width() - menu.sizeHint().width(), anchor.height())))


class Menus(QObject):
    def __init__(
        self, window: QMainWindow, menus: Mapping[str, MenuItems], other_commands: Iterable[Command]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._commands: dict[QAction, Command] = {}
        for title, items in menus.items():
            menu = window.menuBar().addMenu(title)
            for item in items:
                if item is None:
                    menu.addSeparator()
                elif isinstance(item, Submenu):
                    submenu = menu.addMenu(item.title)
                    submenu.aboutToShow.connect(partial(self.fill_menu, submenu, item.list_commands))
                else:
                    menu.addAction(self._register_command(item))
        for command in other_commands:
            self._register_command(command)
        self.actions = {command.key: action for action, command in self._commands.items() if command.key}
        self.titled_actions = [action for action, command in self._commands.items() if command.title]
        self.update_actions()

    def _create_action(self, command: Command, parent: QObject) -> QAction:
        action = QAction(escape_mnemonic(command.title), parent)
        action.setShortcuts(list_key_sequences(command.shortcuts))
        action.setCheckable(command.is_checked is not None)
        action.setChecked(bool(command.is_checked and command.is_checked()))
        action.triggered.connect(lambda: self._run_command(command))
        return action

    def _register_command(self, command: Command) -> QAction:
        action = self._create_action(command, self)
        self._commands[action] = command
        self._window.addAction(action)  # The shortcuts of a hidden menu bar do not fire.
        return action

    def _run_command(self, command: Command) -> None:
        command.callback()
        self.update_actions()

    def fill_menu(self, menu: QMenu, list_commands: Callable[[], Iterable[Command]]) -> None:
        menu.clear()
        menu.addActions([self._create_action(command, menu) for command in list_commands()])
        if menu.isEmpty():
            menu.addAction(tr("Nothing yet")).setEnabled(False)

    def update_actions(self) -> None:
        for action, command in self._commands.items():
            if command.is_enabled:
                action.setEnabled(bool(command.is_enabled()))
            if command.is_checked:
                action.setChecked(bool(command.is_checked()))
