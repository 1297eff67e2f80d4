"""Shortcuts follow the platform's conventions, and no text names a modifier key literally."""

import re
import sys
from collections import Counter

import pytest
from babel.messages.pofile import read_po
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from wordscope.app.i18n import LOCALE_DIRECTORY
from wordscope.app.shell.commands import create_menus, list_other_commands
from wordscope.app.shell.menus import Command
from wordscope.app.widgets.keys import StandardKey, format_modifier, list_key_sequences

MACOS_SYSTEM_KEYS = {"Ctrl+M", "Ctrl+H", "Ctrl+W", "Ctrl+Space", "Ctrl+Tab", "Alt+Left", "Alt+Right"}


def list_commands(window):
    items = [item for menu in create_menus(window).values() for item in menu]
    return [item for item in [*items, *list_other_commands(window)] if isinstance(item, Command)]


def test_each_sequence_has_one_command(user):
    sequences = [
        key for command in list_commands(user.window) for key in list_key_sequences(command.shortcuts)
    ]
    counts = Counter(sequence.toString() for sequence in sequences)
    assert max(counts.values()) == 1
    assert "Backspace" not in counts
    assert user.window.menus.actions["previous_word"].shortcut() == QKeySequence(StandardKey.Back)


def test_no_literal_shortcut_is_a_macos_system_key(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        commands = list_commands(user.window)
    literals = [command.shortcuts for command in commands if isinstance(command.shortcuts, str)]
    assert not MACOS_SYSTEM_KEYS & {key for literal in literals for key in literal.split("; ")}


@pytest.mark.usefixtures("qapp")
def test_messages_take_modifier_names_from_the_platform():
    assert format_modifier(Qt.KeyboardModifier.ControlModifier) == (
        "⌘" if sys.platform == "darwin" else "Ctrl"
    )
    with (LOCALE_DIRECTORY / "zh_CN" / "LC_MESSAGES" / "wordscope.po").open("rb") as file:
        assert not [message.id for message in read_po(file) if re.search(r"(Ctrl|Alt|Shift)\+", message.id)]
