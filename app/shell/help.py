"""The command palette, the list of shortcuts, the About box and the report of an unexpected error."""

import math
import traceback
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QGridLayout, QLineEdit, QWidget

from wordscope.app.i18n import tr
from wordscope.app.plots.table import Records, RecordTable
from wordscope.app.widgets.basics import create_button, create_column, create_label
from wordscope.app.widgets.dialogs import Dialog, create_text_box, show_message
from wordscope.app.widgets.keys import format_key_sequence, format_modifier


def _list_gestures() -> list[tuple[str, str]]:
    return [
        (tr("Select a word everywhere"), tr("Click it")),
        (tr("Zoom a plot or heatmap"), tr("Scroll, or + and −")),
        (tr("Fit a plot or heatmap"), tr("Double-click")),
        (
            tr("Lasso words on the map"),
            tr("{key}+drag", key=format_modifier(Qt.KeyboardModifier.ShiftModifier)),
        ),
        (
            tr("Box words on the map"),
            tr("{key}+drag", key=format_modifier(Qt.KeyboardModifier.ControlModifier)),
        ),
        (tr("Refit the map, and go back"), format_key_sequence("Return, Backspace")),
        (tr("Move within a figure, and pick"), tr("Arrows, Enter")),
        (tr("Step through scenes when presenting"), tr("Arrows")),
    ]


def _get_title(action: QAction) -> str:
    return action.text().replace("&&", "&")


def _format_shortcut(action: QAction) -> str:
    return format_key_sequence(action.shortcut())


class CommandPalette(QDialog):
    """Finds a command by any words of its title."""

    def __init__(self, parent: QWidget, actions: Sequence[QAction]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Commands"))
        self._actions = [action for action in actions if action.isEnabled()]
        self._matches: list[QAction] = []
        search_edit = QLineEdit()
        search_edit.setPlaceholderText(tr("Type a command or a panel"))
        search_edit.setAccessibleName(tr("Commands"))
        search_edit.textChanged.connect(self._filter_actions)
        search_edit.returnPressed.connect(self.accept)
        search_edit.installEventFilter(self)
        self._table = RecordTable()
        self._table.setAccessibleName(tr("Commands"))
        self._table.horizontalHeader().hide()
        self._table.item_clicked.connect(self.accept)
        self.setLayout(create_column(search_edit, self._table, margin=10))
        self.resize(520, 400)
        self._filter_actions("")

    def _filter_actions(self, text: str) -> None:
        words = text.lower().split()
        self._matches = [
            action for action in self._actions if all(word in _get_title(action).lower() for word in words)
        ]
        rows = [(_get_title(action), _format_shortcut(action)) for action in self._matches]
        self._table.show_records(Records.from_rows(["", ""], rows))
        self._table.selectRow(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            return QApplication.sendEvent(self._table, event)
        return False

    def run_selected_command(self) -> None:
        """Show the palette modally, then trigger the action that the user selected, if any."""
        action = self._matches[self._table.currentIndex().row()] if self.exec() and self._matches else None
        self.deleteLater()
        if action:
            action.trigger()


def show_shortcuts(parent: QWidget, actions: Sequence[QAction]) -> None:
    entries = [
        (_get_title(action).rstrip("…"), keys) for action in actions if (keys := _format_shortcut(action))
    ]
    entries += _list_gestures()
    row_count = math.ceil(len(entries) / 2)
    grid = QGridLayout()
    grid.setHorizontalSpacing(22)
    grid.setVerticalSpacing(4)
    for index, (title, shortcut) in enumerate(entries):
        column, row = divmod(index, row_count)
        grid.addWidget(create_label(title), row, 2 * column)
        grid.addWidget(create_label(shortcut, "muted"), row, 2 * column + 1)
    Dialog(parent, tr("Shortcuts"), "", [grid], [tr("Close")]).ask_answer()


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    summary = tr("A desktop explorer for word vectors.")
    attribution = tr(
        "The demo was computed by wordscope from English Wikipedia, written by its contributors "
        "(CC BY-SA 3.0). Its tagger learned from WikiGold (Balasuriya et al. 2009, CC BY 4.0) and from "
        "Wikipedia sentences model-labelled by dslim/bert-base-NER."
    )
    show_message(parent, f"wordscope {version('wordscope')}", f"{summary}\n\n{attribution}")


def show_unexpected_error(parent: QWidget, error: BaseException) -> None:
    details = "".join(traceback.format_exception(error))
    details_box = create_text_box(tr("Details"), details)
    details_box.setReadOnly(True)
    copy_button = create_button(tr("Copy the details"), lambda: QApplication.clipboard().setText(details))
    message = tr("This is a bug in wordscope, not an error in your files. Your work is still open.")
    dialog = Dialog(parent, tr("Unexpected error"), message, [details_box, copy_button], [tr("Close")])
    dialog.resize(680, 420)
    dialog.ask_answer()
