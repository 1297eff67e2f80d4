"""The main window, which creates and connects the parts of the shell."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, assert_never

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QMenu, QToolButton

from wordscope.app.i18n import tr
from wordscope.app.model.assets import detect_container_kind
from wordscope.app.model.document import Document
from wordscope.app.model.intents import (
    CommandIntent,
    OpenAsset,
    OpenTransformer,
    PasteText,
    SaveAsset,
    SaveReport,
    StepScene,
)
from wordscope.app.model.preferences import Preferences
from wordscope.app.model.recovery import Recovery
from wordscope.app.model.view import PanelKey
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.area import PanelArea
from wordscope.app.panels.base.panel import Panel
from wordscope.app.shell.commands import create_menus, list_other_commands, list_tour_commands
from wordscope.app.shell.exporter import Exporter
from wordscope.app.shell.help import show_unexpected_error
from wordscope.app.shell.menus import CommandKey, Menus, show_menu_below
from wordscope.app.shell.opener import Opener
from wordscope.app.shell.presenter import Presenter
from wordscope.app.shell.prompts import DialogPrompts
from wordscope.app.shell.rail import Rail
from wordscope.app.shell.report import ask_and_save_report
from wordscope.app.shell.scene_strip import SceneStrip
from wordscope.app.shell.scenes import SceneController
from wordscope.app.shell.speaker_notes import SpeakerNotes
from wordscope.app.shell.status_bar import StatusBar
from wordscope.app.shell.top_bar import TopBar
from wordscope.app.shell.word_card import WordCard
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import (
    create_button,
    create_column,
    create_icon_button,
    create_label,
    create_row,
    wrap_layout,
)
from wordscope.app.widgets.caption import SceneCaption
from wordscope.app.widgets.dialogs import ask_question, show_message
from wordscope.app.widgets.file_dialogs import ask_open_paths
from wordscope.core.errors import InputError

_LONG_JOB_SECONDS = 3
_WORD_CARD_WIDTH = 226
_MIN_WIDTH_WITH_WORD_CARD = 1200  # For one pane; each further pane needs `_PANE_WIDTH`.
_PANE_WIDTH = 250
_SCENE_COMMANDS: list[CommandKey] = [
    "edit_scene",
    "copy_scene",
    "add_text_scene",
    "update_scene",
    "move_scene_up",
    "move_scene_down",
    "delete_scene",
]


def _list_dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class MainWindow(QMainWindow):
    language_changed = Signal()

    def __init__(self, workspace: Workspace, has_recovery: bool = True) -> None:
        """Without `has_recovery`, the window neither restores nor autosaves any state."""
        super().__init__()
        self.workspace = workspace
        self.preferences = Preferences()
        self.is_word_card_enabled = self.preferences.get_text("word_card") != "hidden"
        self._is_word_card_requested = False  # Overrides the lack of room in a small window.
        self._is_close_confirmed = False
        self._is_showing_error = False
        self.panel_area = PanelArea(workspace)
        self.top_bar = TopBar(workspace)
        self.status_bar = StatusBar(workspace)
        self.rail = Rail(workspace, self.panel_area)
        self.word_card = WordCard(workspace)
        self.scenes = SceneController(workspace, self.panel_area)
        self.caption = SceneCaption(workspace.jobs)
        self.scene_strip = SceneStrip(workspace, self.scenes)
        self.speaker_notes = SpeakerNotes(self, workspace, self.scenes, self.scene_strip)
        self.presenter = Presenter(self, workspace, self.panel_area, self.scenes, self.speaker_notes)
        self.opener = Opener(self, workspace, self.preferences.add_recent_file)
        self.document = Document(workspace, DialogPrompts(self))
        self.recovery = Recovery(self.document, has_recovery)
        self.recovery_label = create_label(role="warning", wrap=True)
        self.exporter = Exporter(self, workspace)
        self.menus: Menus = Menus(self, create_menus(self), list_other_commands(self))
        self._build_layout()
        self._connect_signals()
        self.setAcceptDrops(True)
        self._update_widgets()
        self.setFocus()

    def _create_command_button(self, icon_name: str, key: CommandKey) -> QToolButton:
        action = self.menus.actions[key]
        return create_icon_button(icon_name, action.text(), action.trigger)

    def _build_layout(self) -> None:
        self.scene_strip.addActions([self.menus.actions[key] for key in _SCENE_COMMANDS])
        leave_tour = self.menus.actions["leave_tour"]
        self.leave_tour_button = create_button(leave_tour.text(), leave_tour.trigger)
        hide_caption = partial(self.scenes.set_current_index, None)
        self._hide_caption_button = create_icon_button("close", tr("Hide the caption"), hide_caption)
        self._edit_scene_button = self._create_command_button("edit", "edit_scene")
        self.copy_scene_button = self._create_command_button("capture", "copy_scene")
        button_layout = create_row(
            self._create_command_button("back", "previous_step"),
            self._create_command_button("forward", "next_step"),
            self._edit_scene_button,
            self.copy_scene_button,
            self._hide_caption_button,
            self.leave_tour_button,
            spacing=0,
        )
        self._caption_buttons = wrap_layout(button_layout)
        self.caption.button_layout.addWidget(self._caption_buttons)
        panel_layout = create_column(self.recovery_label, (self.panel_area, 1), self.caption, spacing=8)
        self._center = wrap_layout(panel_layout)
        content_layout = create_row(self.scene_strip, (self._center, 1), self.word_card, spacing=10)
        content_layout.setContentsMargins(10, 6, 10, 6)
        body_layout = create_row(self.rail, (content_layout, 1), spacing=0)
        self.setCentralWidget(wrap_layout(create_column(self.top_bar, (body_layout, 1), spacing=0)))
        self.setStatusBar(self.status_bar)
        self.panel_area.restoreState(self.preferences.get_layout("panes"))
        if not self.restoreGeometry(self.preferences.get_layout("geometry")):
            self.resize(self.screen().availableSize() * 0.92)

    def _connect_signals(self) -> None:
        self.top_bar.open_button.clicked.connect(self.menus.actions["open"].trigger)
        self.top_bar.capture_button.clicked.connect(self.menus.actions["capture_scene"].trigger)
        self.top_bar.present_button.clicked.connect(self.menus.actions["present"].trigger)
        self.top_bar.tours_button.clicked.connect(self._show_tour_menu)
        self.panel_area.export_requested.connect(self.exporter.show_menu)
        self.document.contents_applied.connect(self.opener.open_pending_sources)
        self.document.file_used.connect(self.preferences.add_recent_file)
        self.recovery.changed.connect(self._update_widgets)
        self.workspace.state_replaced.connect(self.scenes.select_matching_scene)
        self.workspace.command_requested.connect(self._handle_intent)
        self.workspace.jobs.failed.connect(self.show_error)
        for button in self.rail.buttons.values():
            button.clicked.connect(self.scenes.uncover_panels)
        for signal in (self.document.changed, self.scenes.current_changed, self.presenter.changed):
            signal.connect(self._update_widgets)

    def _update_widgets(self) -> None:
        document = self.document
        is_looking_up = self.presenter.is_looking_up
        is_windowed = not self.presenter.is_active
        has_all_controls = is_windowed or self.presenter.has_all_controls
        self.setWindowTitle(f"{document.path.stem}[*] – wordscope" if document.path else "wordscope[*]")
        self.setWindowModified(document.is_modified)
        for widget in (self.menuBar(), self.rail, self.status_bar, self._caption_buttons):
            widget.setVisible(is_windowed)
        self.top_bar.set_compact(not is_windowed)
        self.top_bar.setVisible(has_all_controls or is_looking_up)
        self._center.setHidden(is_looking_up)
        self._update_word_card()
        self.scene_strip.setVisible(bool(self.workspace.scenes) and is_windowed)
        self.panel_area.configure_panels(
            "all" if has_all_controls else "text", "edit" if is_windowed else "present"
        )
        self.leave_tour_button.setVisible(self.workspace.is_tour)
        self._hide_caption_button.setHidden(self.workspace.is_tour)
        self._edit_scene_button.setHidden(self.workspace.is_tour)
        warning = self.recovery.warning
        self.recovery_label.setText(tr(warning) if warning else "")
        self.recovery_label.setVisible(warning is not None and is_windowed)
        self.copy_scene_button.setVisible(self.workspace.is_tour)
        self._update_caption()
        self.menus.update_actions()

    def _update_word_card(self) -> None:
        """Show the word card beside the panels if they have room, or instead of them during a lookup."""
        is_looking_up = self.presenter.is_looking_up
        min_width = _MIN_WIDTH_WITH_WORD_CARD + _PANE_WIDTH * (len(self.workspace.view.panes) - 1)
        has_room = self.width() >= min_width or self._is_word_card_requested
        is_beside_panels = self.is_word_card_enabled and has_room and not self.presenter.is_active
        self.word_card.setMinimumWidth(_WORD_CARD_WIDTH)
        self.word_card.setMaximumWidth(self.maximumWidth() if is_looking_up else _WORD_CARD_WIDTH)
        self.word_card.card_grid.configure_cards("present" if is_looking_up else "edit", "", ())
        self.word_card.setVisible(is_beside_panels or is_looking_up)

    def _update_caption(self) -> None:
        scene = self.scenes.current_scene
        index = self.scenes.current_index or 0
        scene_count = len(self.workspace.scenes)
        is_showing_text = self.scenes.is_showing_text
        if is_showing_text and self.panel_area.isAncestorOf(self.focusWidget() or self):
            self.setFocus()  # Qt would move the focus to the search box.
        self.panel_area.setHidden(is_showing_text)
        self.caption.setVisible(scene is not None)
        if scene and self.scenes.has_left_scene:
            shortcut = self.menus.actions["restore_scene"].shortcut()
            self.caption.show_left_scene(scene.name, index, scene_count, shortcut)
        elif scene:
            markdown = "\n\n".join(filter(None, (scene.caption, scene.hint)))
            self.caption.show_scene(scene.name, markdown, index, scene_count, is_showing_text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_word_card()

    # Commands.

    @property
    def active_panel(self) -> Panel[Any]:
        return self.panel_area.active_panel

    def run_command(self, key: CommandKey) -> None:
        self.menus.actions[key].trigger()

    def _handle_intent(self, intent: CommandIntent) -> None:
        match intent:
            case OpenAsset(kind, on_opened):
                self.opener.ask_and_open_asset(kind, on_opened)
            case OpenTransformer(on_opened):
                self.opener.ask_and_open_transformer(on_opened)
            case SaveReport():
                ask_and_save_report(self, self.workspace, intent)
            case SaveAsset(kind):
                self.document.save_asset(kind)
            case PasteText():
                self.opener.paste_text()
            case StepScene(offset):
                self.scenes.advance_step(offset)
            case _:
                assert_never(intent)

    def _show_tour_menu(self) -> None:
        menu = QMenu(self)
        self.menus.fill_menu(menu, partial(list_tour_commands, self.document))
        show_menu_below(menu, self.top_bar.tours_button)

    def show_panel(self, key: PanelKey) -> None:
        self.panel_area.show_panel(key, self.panel_area.active_pane_index)

    def focus_search(self) -> None:
        self._is_word_card_requested |= not self.presenter.is_active
        self.presenter.begin_lookup()
        self._update_word_card()
        self.top_bar.search_edit.setFocus()
        self.top_bar.search_edit.selectAll()

    def toggle_word_card(self) -> None:
        is_crowded_out = (
            self.is_word_card_enabled and self.word_card.isHidden() and not self.presenter.is_active
        )
        self.is_word_card_enabled = is_crowded_out or not self.is_word_card_enabled
        self._is_word_card_requested = self.is_word_card_enabled
        self.preferences.set_value("word_card", "shown" if self.is_word_card_enabled else "hidden")
        self._update_widgets()

    def toggle_dark_theme(self) -> None:
        theme.apply_style(not theme.is_dark, theme.scale)
        self.preferences.set_value("theme", "dark" if theme.is_dark else "light")
        self.scene_strip.invalidate_thumbnails()

    def switch_language(self, code: str) -> None:
        if self._confirm_cancelling_jobs():
            self.preferences.set_value("language", code)
            self.document.saves.run_when_idle(partial(QTimer.singleShot, 0, self, self.language_changed.emit))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Send typing that no widget accepts to the active panel's main text field."""
        panel = self.active_panel
        edit = panel.controls.widgets.get(panel.input_binding.name) if panel.input_binding else None
        is_typing = event.text().isalnum() and not event.modifiers() & Qt.KeyboardModifier.AltModifier
        if is_typing and isinstance(edit, QLineEdit) and edit.isVisible():
            edit.setFocus()
            edit.selectAll()
            edit.event(event)
        else:
            super().keyPressEvent(event)

    # Files.

    def ask_and_open_files(self) -> None:
        self.open_files(ask_open_paths(self, tr("Open"), allow_multiple=True))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open the assets in `paths`, and the last workspace file among them."""
        workspace_paths = [path for path in paths if detect_container_kind(path) == "workspace"]
        self.opener.open_paths([path for path in paths if path not in workspace_paths])
        if workspace_paths:
            self.document.open_workspace(workspace_paths[-1])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _list_dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.open_files(_list_dropped_paths(event))

    # Errors and closing.

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            show_message(self, tr("That did not work"), tr(error.message))
        elif not self._is_showing_error:  # An error in painting would recur behind its own dialog.
            self._is_showing_error = True
            show_unexpected_error(self, error)
            self._is_showing_error = False

    def _confirm_cancelling_jobs(self) -> bool:
        """Return whether the running jobs may be cancelled. Ask if one has run long. Saves are awaited."""
        titles = [
            job.title
            for job in self.workspace.jobs.running
            if job.title and job.elapsed_seconds > _LONG_JOB_SECONDS and job is not self.document.saves.job
        ]
        if not titles:
            return True
        stop_answer = tr("Stop it")
        return (
            ask_question(self, tr("Work is still running"), tr(titles[-1]), tr("Wait"), stop_answer)
            == stop_answer
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_close_confirmed and self._confirm_cancelling_jobs():
            self.document.confirm_quitting(self._on_close_confirmed)
        event.setAccepted(self._is_close_confirmed)
        if self._is_close_confirmed:
            self.shut_down()
            self.recovery.save_on_exit()

    def _on_close_confirmed(self) -> None:
        """Runs inside `closeEvent` or, if the user saves first, after it has returned."""
        self._is_close_confirmed = True
        QTimer.singleShot(0, self, self._close_if_visible)

    def _close_if_visible(self) -> None:
        if self.isVisible():
            self.close()

    def shut_down(self) -> None:
        """Store the layout, hide the window and join its jobs."""
        geometry = self.presenter.windowed_geometry if self.presenter.is_active else self.saveGeometry()
        self.preferences.set_value("geometry", geometry)
        self.preferences.set_value("panes", self.panel_area.saveState())
        self.speaker_notes.hide()
        self.hide()
        self.workspace.jobs.close()
