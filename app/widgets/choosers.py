"""Widgets that select one of a few values. They emit `value_selected` only for user input."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame

from wordscope.app.widgets.basics import create_button, create_row


class ChoiceBox(QComboBox):
    value_selected = Signal(object)

    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(20)
        self.set_options(options)
        self.activated.connect(self._on_activated)

    def set_options(self, options: Mapping[Any, str]) -> None:
        """Replace the entries; `options` maps a value to its display text."""
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems(
                [text if len(text) <= 40 else f"{text[:27]}…{text[-12:]}" for text in options.values()]
            )

    def set_value(self, value: object) -> None:
        """Select `value`, or nothing if it is not an option."""
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else -1)

    def _on_activated(self, index: int) -> None:
        self.value_selected.emit(list(self._options)[index])


class SegmentedControl(QFrame):
    value_selected = Signal(object)

    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.buttons = {
            value: create_button(text, partial(self._select_value, value)) for value, text in options.items()
        }
        for button in self.buttons.values():
            button.setCheckable(True)
        self.setLayout(create_row(*self.buttons.values(), margin=1, spacing=0))

    def _select_value(self, value: object) -> None:
        self.set_value(value)
        self.value_selected.emit(value)

    def set_value(self, value: object) -> None:
        """Check the button of `value` and uncheck the others."""
        for button_value, button in self.buttons.items():
            button.setChecked(button_value == value)
