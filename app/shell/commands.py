"""Every command of the window, as data. The menus, the palette and the shortcut list are built from it."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QApplication

from wordscope.app.i18n import LANGUAGES, tr
from wordscope.app.model.document import Document
from wordscope.app.model.preferences import Preferences
from wordscope.app.model.recovery import Recovery
from wordscope.app.model.tours import TOURS
from wordscope.app.model.view import PanelKey
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.area import PanelArea
from wordscope.app.panels.registry import GROUPS, PANELS
from wordscope.app.shell import help
from wordscope.app.shell.download_dialog import show_download_dialog
from wordscope.app.shell.exporter import Exporter
from wordscope.app.shell.menus import Command, MenuItems, Menus, Submenu
from wordscope.app.shell.opener import Opener
from wordscope.app.shell.presenter import Presenter
from wordscope.app.shell.rail import Rail
from wordscope.app.shell.scenes import SceneController
from wordscope.app.shell.speaker_notes import SpeakerNotes
from wordscope.app.style.theme import theme
from wordscope.app.widgets.keys import StandardKey
from wordscope.core.messages import Message


class CommandTarget(Protocol):
    """What the commands use of the main window."""

    workspace: Workspace
    preferences: Preferences
    panel_area: PanelArea
    rail: Rail
    scenes: SceneController
    presenter: Presenter
    speaker_notes: SpeakerNotes
    opener: Opener
    document: Document
    recovery: Recovery
    exporter: Exporter
    menus: Menus
    is_word_card_enabled: bool

    def ask_and_open_files(self) -> None: ...
    def open_files(self, paths: Sequence[Path]) -> None: ...
    def show_panel(self, key: PanelKey) -> None: ...
    def focus_search(self) -> None: ...
    def toggle_word_card(self) -> None: ...
    def toggle_dark_theme(self) -> None: ...
    def switch_language(self, code: str) -> None: ...
    def close(self) -> bool: ...


def _create_file_menu(window: CommandTarget) -> MenuItems:
    workspace = window.workspace
    opener = window.opener
    document = window.document
    exporter = window.exporter
    area = window.panel_area

    def list_recent_files() -> Iterable[Command]:
        for path in window.preferences.recent_files:
            yield Command(None, str(path), partial(window.open_files, [path]))

    def list_closable_assets() -> Iterable[Command]:
        for asset in workspace.library:
            if not asset.is_bundled:
                yield Command(None, asset.name, partial(document.close_asset, asset))

    def list_orphans() -> Iterable[Command]:
        for orphan in window.recovery.orphans:
            yield Command(None, tr(orphan.title), partial(window.recovery.restore_orphan, orphan))

    def has_corrections() -> bool:
        asset = workspace.find_active_asset("labelled")
        return asset is not None and (asset.is_unsaved or asset.packed_in is not None)

    def copy_panel() -> None:
        exporter.copy_image(area.active_panel.content)

    def save_panel() -> None:
        exporter.save_panel(area.active_panel)

    return [
        Command("open", tr("Open…"), window.ask_and_open_files, StandardKey.Open),
        Command("open_directory", tr("Open a folder…"), opener.ask_and_open_directory),
        Command("open_with_options", tr("Open with options…"), opener.open_with_options, "Ctrl+Shift+O"),
        Command("open_corpus", tr("Open text…"), partial(opener.ask_and_open_asset, "corpus")),
        Command("paste_text", tr("Paste text…"), opener.paste_text),
        Command(
            "open_labelled", tr("Open tagged sentences…"), partial(opener.ask_and_open_asset, "labelled")
        ),
        Command(None, tr("Open a Hugging Face model…"), opener.ask_and_open_transformer),
        Command("download", tr("Get vectors…"), partial(show_download_dialog, area, workspace.jobs, opener)),
        Submenu(tr("Open recent"), list_recent_files),
        Submenu(tr("Recover"), list_orphans),
        Submenu(tr("Close"), list_closable_assets),
        None,
        Command("new", tr("New workspace"), document.create_workspace, StandardKey.New),
        Command("save", tr("Save the workspace"), document.save_workspace, StandardKey.Save),
        Command(
            "save_as",
            tr("Save the workspace as…"),
            partial(document.save_workspace, asks_path=True),
            (StandardKey.SaveAs, "Ctrl+Shift+S"),
        ),
        Command("save_vectors", tr("Save the vectors as…"), partial(document.save_asset, "vectors")),
        Command("save_tagger", tr("Save the tagger as…"), partial(document.save_asset, "tagger")),
        Command(
            "save_labelled",
            tr("Save the corrected tags"),
            partial(document.save_asset, "labelled"),
            "",
            has_corrections,
        ),
        None,
        Command("copy_figure", tr("Copy the panel as a picture"), copy_panel, "Ctrl+Shift+C"),
        Command("save_figure", tr("Save the panel as PNG, SVG or PDF…"), save_panel, "Ctrl+E"),
        Command(
            "save_handout", tr("Save a PDF handout…"), exporter.save_handout, "", lambda: workspace.scenes
        ),
        None,
        Command("quit", tr("Quit"), window.close, (StandardKey.Quit, "Ctrl+Q")),
    ]


def _create_edit_menu(window: CommandTarget) -> MenuItems:
    workspace = window.workspace
    return [
        Command("undo", tr("Undo"), workspace.undo_change, StandardKey.Undo, lambda: workspace.can_undo),
        Command(
            "redo",
            tr("Redo"),
            workspace.redo_change,
            (StandardKey.Redo, "Ctrl+Shift+Z; Ctrl+Y"),
            lambda: workspace.can_redo,
        ),
        None,
        Command("find_word", tr("Find a word"), window.focus_search, StandardKey.Find),
        Command(
            "previous_word",
            tr("Back to the previous word"),
            workspace.select_previous_word,
            StandardKey.Back,
            lambda: workspace.back_words,
        ),
        Command(
            "next_word",
            tr("Forward to the next word"),
            workspace.select_next_word,
            StandardKey.Forward,
            lambda: workspace.forward_words,
        ),
    ]


def _create_view_menu(window: CommandTarget) -> MenuItems:
    workspace = window.workspace
    area = window.panel_area

    def is_current_language(code: str) -> bool:
        return code == window.preferences.get_text("language")

    def list_languages() -> Iterable[Command]:
        for code, name in {"": tr("System language"), **LANGUAGES}.items():
            yield Command(
                None,
                name,
                partial(window.switch_language, code),
                is_checked=partial(is_current_language, code),
            )

    def toggle_formulas() -> None:
        workspace.update_view(show_formulas=not workspace.view.show_formulas)

    return [
        *(
            Command(None, tr(title), partial(window.rail.open_group, group), f"Ctrl+{number}")
            for number, (group, title) in enumerate(GROUPS.items(), 1)
        ),
        None,
        Command("maximize_card", tr("Fill the screen with a card"), area.toggle_target_card, "F6"),
        Command("maximize_next_card", tr("Next card"), area.maximize_next_card, "F7"),
        Command("hide_card", tr("Hide a card"), area.hide_target_card, "F8"),
        None,
        Command(
            "toggle_split",
            tr("Two panels"),
            window.panel_area.toggle_split,
            "Ctrl+\\",
            is_checked=lambda: len(workspace.view.panes) > 1,
        ),
        Command(
            "toggle_formulas",
            tr("Formulas"),
            toggle_formulas,
            "Ctrl+L" if sys.platform == "darwin" else "Ctrl+M",  # ⌘M minimizes a window.
            is_checked=lambda: workspace.view.show_formulas,
        ),
        Command(
            "toggle_word_card",
            tr("The selected word"),
            window.toggle_word_card,
            "Ctrl+I",
            is_checked=lambda: window.is_word_card_enabled,
        ),
        Command(
            "toggle_dark_theme",
            tr("Dark theme"),
            window.toggle_dark_theme,
            "Ctrl+D",
            is_checked=lambda: theme.is_dark,
        ),
        Submenu(tr("Language"), list_languages),
    ]


def _create_lecture_menu(window: CommandTarget) -> MenuItems:
    scenes = window.scenes
    presenter = window.presenter
    workspace = window.workspace

    def list_screens() -> Iterable[Command]:
        for number, screen in enumerate(QApplication.screens(), 1):
            title = f"{number}: {screen.name()} {screen.size().width()} × {screen.size().height()}"
            yield Command(None, title, partial(presenter.start_presenting, screen))

    def has_scene() -> bool:
        return scenes.current_index is not None

    def is_tour() -> bool:
        return workspace.is_tour

    def is_editable() -> bool:
        return has_scene() and not is_tour()

    def is_presenting() -> bool:
        return presenter.is_active

    def can_escape() -> bool:
        return presenter.is_active or window.panel_area.maximized_card is not None

    def present_from_start() -> None:
        if not presenter.is_active:
            scenes.show_scene(0)
        presenter.toggle_presenting()  # A presentation remote has one button to start and to stop.

    def toggle_controls() -> None:
        presenter.set_controls_visible(not presenter.has_all_controls)

    move_up = partial(scenes.shift_scene, -1)
    move_down = partial(scenes.shift_scene, 1)
    enlarge_text = partial(presenter.scale_text, 1)
    shrink_text = partial(presenter.scale_text, -1)
    return [
        Command("capture_scene", tr("Capture this view as a scene"), scenes.capture_scene, "Ctrl+T"),
        Command(
            "add_text_scene",
            tr("Add a text-only scene…"),
            scenes.add_text_scene,
            "Ctrl+Shift+T",
            lambda: not is_tour(),
        ),
        Command("edit_scene", tr("Name and caption…"), scenes.edit_scene, "F2", is_editable),
        Command(
            "update_scene", tr("Update the scene to this view"), scenes.update_scene, "Ctrl+U", is_editable
        ),
        Command("move_scene_up", tr("Move the scene earlier"), move_up, "Ctrl+PgUp", is_editable),
        Command("move_scene_down", tr("Move the scene later"), move_down, "Ctrl+PgDown", is_editable),
        Command("delete_scene", tr("Delete the scene"), scenes.delete_scene, "", is_editable),
        Command("leave_tour", tr("Leave the tour"), workspace.leave_tour, "", is_tour),
        Command("copy_scene", tr("Copy the scene to my lecture"), scenes.capture_scene, "", is_tour),
        Command("copy_tour", tr("Add the tour to the workspace"), scenes.copy_tour, "", is_tour),
        None,
        Command("next_step", tr("Next scene or step"), partial(scenes.advance_step, 1), "PgDown"),
        Command("previous_step", tr("Previous scene or step"), partial(scenes.advance_step, -1), "PgUp"),
        Command(
            "restore_scene", tr("Return to the scene as prepared"), scenes.restore_scene, "Ctrl+R", has_scene
        ),
        None,
        Command("present_from_start", tr("Present from the first scene"), present_from_start, "F5"),
        Command("present", tr("Present"), presenter.toggle_presenting, "Shift+F5", is_checked=is_presenting),
        Submenu(tr("Present on"), list_screens),
        Command("toggle_speaker_notes", tr("Speaker notes"), window.speaker_notes.toggle_visible, "F9"),
        Command(
            "enlarge_text", tr("Larger type"), enlarge_text, (StandardKey.ZoomIn, "Ctrl+="), is_presenting
        ),
        Command("shrink_text", tr("Smaller type"), shrink_text, StandardKey.ZoomOut, is_presenting),
        Command("toggle_controls", tr("All controls when presenting"), toggle_controls, "F4", is_presenting),
        Command("stop_presenting", tr("Stop presenting"), presenter.handle_escape, "Esc", can_escape),
    ]


def list_tour_commands(document: Document) -> list[Command]:
    return [
        Command(None, f"{number}. {tr(title)}", partial(document.open_tour, name))
        for number, (name, title) in enumerate(TOURS.items(), 1)
    ]


def _create_help_menu(window: CommandTarget) -> MenuItems:
    def show_palette() -> None:
        help.CommandPalette(window.panel_area, window.menus.titled_actions).run_selected_command()

    def show_shortcuts() -> None:
        help.show_shortcuts(window.panel_area, window.menus.titled_actions)

    def add_to_launcher() -> None:
        from wordscope.app.shell.launcher import add_launcher_entry

        window.workspace.show_status(Message("Added the launcher entry {path}.", path=add_launcher_entry()))

    return [
        *list_tour_commands(window.document),
        None,
        Command("show_palette", tr("Find a command…"), show_palette, "Ctrl+K; Ctrl+Shift+P"),
        Command("show_shortcuts", tr("Shortcuts"), show_shortcuts, "F1"),
        Command("add_to_launcher", tr("Add wordscope to the application launcher"), add_to_launcher),
        Command("show_about", tr("About wordscope"), partial(help.show_about, window.panel_area)),
    ]


def create_menus(window: CommandTarget) -> dict[str, MenuItems]:
    return {
        tr("&File"): _create_file_menu(window),
        tr("&Edit"): _create_edit_menu(window),
        tr("&View"): _create_view_menu(window),
        tr("&Lecture"): _create_lecture_menu(window),
        tr("&Help"): _create_help_menu(window),
    }


def list_other_commands(window: CommandTarget) -> Iterable[Command]:
    """Yield the commands that are in no menu: one for each panel, and the arrow keys of present mode."""
    for key, entry in PANELS.items():
        yield Command(None, f"{tr(GROUPS[entry.group])} › {tr(entry.title)}", partial(window.show_panel, key))
    for offset, shortcuts in ((1, "Right; Down"), (-1, "Left; Up")):
        advance_step = partial(window.scenes.advance_step, offset)
        yield Command(None, "", advance_step, shortcuts, lambda: window.presenter.is_active)
