"""Capturing, editing and stepping through scenes."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.record import replace_fields
from wordscope.app.model.view import ASSET_KINDS, Scene, View
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.area import PanelArea
from wordscope.app.panels.registry import PANELS
from wordscope.app.widgets.basics import create_label
from wordscope.app.widgets.dialogs import Dialog, create_text_box


def _create_scene_name(view: View) -> str:
    return " · ".join(tr(PANELS[key].title) for key in view.panes)


class SceneController(QObject):
    current_changed = Signal()
    scene_entered = Signal()  # `show_scene` is about to replace the view.

    def __init__(self, workspace: Workspace, panel_area: PanelArea) -> None:
        super().__init__(panel_area)
        self._workspace = workspace
        self._panel_area = panel_area
        self.current_index: int | None = None  # The scene whose caption is shown.
        self._view_under_text: View | None = None  # The view that a text-only scene covers.
        workspace.scenes_changed.connect(self._clamp_index)
        self._preload_timer = QTimer(self, singleShot=True, interval=0)
        self._preload_timer.timeout.connect(self._preload_next_panel)
        workspace.scenes_changed.connect(self._preload_timer.start)

    def _preload_next_panel(self) -> None:
        """Create the scenes' panels, one each turn of the event loop, so that no scene waits for its own."""
        keys = (key for scene in self._workspace.scenes for key in scene.view.panes)
        if key := next((key for key in keys if not self._panel_area.has_panel(key)), None):
            self._panel_area.get_panel(key)
            self._preload_timer.start()

    @property
    def current_scene(self) -> Scene | None:
        index = self.current_index
        scenes = self._workspace.scenes
        return scenes[index] if index is not None and index < len(scenes) else None

    @property
    def is_showing_text(self) -> bool:
        """Whether a text-only scene is shown instead of the panels."""
        scene = self.current_scene
        return scene is not None and scene.is_text_only and not self.has_left_scene

    @property
    def has_left_scene(self) -> bool:
        """Whether other panels, models or words are shown than those that the caption is about.

        Steps, clicks and options are part of presenting a scene, and do not leave it.
        """
        if (scene := self.current_scene) is None:
            return False
        view = self._workspace.view
        if scene.is_text_only:
            return view != self._view_under_text
        if view.panes != scene.view.panes:
            return True
        if any(view.get_asset_name(kind) != scene.view.get_asset_name(kind) for kind in ASSET_KINDS):
            return True
        for panel in self._panel_area.visible_panels:
            state = getattr(scene.view.panels, panel.key)
            for binding in panel.controls.text_bindings:
                record = state if hasattr(state, binding.name) else scene.view
                if binding.get() != getattr(record, binding.name, binding.get()):
                    return True
        return False

    def uncover_panels(self) -> None:
        """Leave a text-only scene."""
        self._view_under_text = None
        self.current_changed.emit()

    def set_current_index(self, index: int | None) -> None:
        self.current_index = index
        self._view_under_text = self._workspace.view
        self.current_changed.emit()

    def _clamp_index(self) -> None:
        if self.current_index is None or not self._workspace.scenes:
            self.set_current_index(None)
        else:
            self.set_current_index(min(self.current_index, len(self._workspace.scenes) - 1))

    def _set_scenes(self, scenes: Sequence[Scene], current_index: int | None) -> None:
        self._workspace.set_scenes(scenes)
        self.set_current_index(current_index)

    def show_scene(self, index: int) -> None:
        """Show scene `index`, if it exists. Panels that it does not show keep their state."""
        if 0 <= index < len(self._workspace.scenes):
            self.scene_entered.emit()
            if self._workspace.scenes[index].is_text_only:
                self.set_current_index(index)
                return
            scene_view = self._workspace.scenes[index].view
            view = replace_fields(scene_view, panels=self._workspace.view.panels)
            for key in scene_view.panes:
                view = view.replace_panel_state(key, getattr(scene_view.panels, key))
            self.current_index = index  # The caption and the view change together.
            self._workspace.set_view(view)
            self.set_current_index(index)

    def advance_step(self, offset: int) -> None:
        """Advance a step-by-step panel by `offset` or, if none can advance, the current scene."""
        panels = [] if self.is_showing_text else self._panel_area.visible_panels
        if not any(panel.advance_step(offset) for panel in panels):
            self.show_scene(0 if self.current_index is None else self.current_index + offset)

    def restore_scene(self) -> None:
        self.show_scene(self.current_index or 0)

    def select_matching_scene(self) -> None:
        """Make the scene that the view shows current, if there is one."""
        views = self._workspace.view, self._workspace.view.reset_hidden_panels()
        indices = (
            index
            for index, scene in enumerate(self._workspace.scenes)
            if scene.view in views and not (scene.is_text_only and index)
        )
        self.set_current_index(next(indices, None))

    def capture_scene(self) -> None:
        """Add the view after the current scene. From a tour, copy the scene, with its caption, instead."""
        view = self._workspace.view.reset_hidden_panels()
        scene = Scene(_create_scene_name(view), "", view)
        if not self._workspace.is_tour:
            self._insert_scene(scene)
        elif (tour_scene := self.current_scene) and not self.has_left_scene:
            self._append_from_tour(
                [tour_scene if self.is_showing_text else replace_fields(tour_scene, view=view)]
            )
        else:
            self._append_from_tour([scene])

    def add_text_scene(self) -> None:
        if scene := self._ask_scene_text(Scene(tr("Text"), "", View(), is_text_only=True)):
            self._insert_scene(scene)

    def _insert_scene(self, scene: Scene) -> None:
        scenes = list(self._workspace.scenes)
        index = len(scenes) if self.current_index is None else self.current_index + 1
        scenes.insert(index, scene)
        self._set_scenes(scenes, index)

    def copy_tour(self) -> None:
        self._append_from_tour(self._workspace.scenes)

    def _append_from_tour(self, new_scenes: Sequence[Scene]) -> None:
        self._workspace.leave_tour()
        index = len(self._workspace.scenes)
        self._workspace.set_scenes([*self._workspace.scenes, *new_scenes])
        self.show_scene(index)

    def _replace_current_scene(self, new_scene: Scene) -> None:
        scenes = [
            new_scene if index == self.current_index else scene
            for index, scene in enumerate(self._workspace.scenes)
        ]
        self._workspace.set_scenes(scenes)

    def update_scene(self) -> None:
        if scene := self.current_scene:
            view = self._workspace.view.reset_hidden_panels()
            if not self.is_showing_text:
                self._replace_current_scene(replace_fields(scene, view=view, is_text_only=False))

    def edit_scene(self) -> None:
        scene = None if self._workspace.is_tour else self.current_scene
        if scene and (edited_scene := self._ask_scene_text(scene)):
            self._replace_current_scene(edited_scene)

    def _ask_scene_text(self, scene: Scene) -> Scene | None:
        """Return `scene` with the texts that the user enters, or None if the user cancels."""
        name_edit = QLineEdit(scene.name)
        name_edit.setAccessibleName(tr("Name"))
        name_edit.selectAll()
        caption_edit = create_text_box(tr("Text") if scene.is_text_only else tr("Caption"), scene.caption)
        caption_edit.setPlaceholderText(tr("Markdown: **bold**, *italic*, lists, and mathematics as $x^2$"))
        hint_edit = QLineEdit(scene.hint)
        hint_edit.setAccessibleName(tr("What to try (not printed)"))
        notes_edit = create_text_box(tr("Speaker notes"), scene.notes)
        widgets: list[QWidget] = []
        for edit in (name_edit, caption_edit, hint_edit, notes_edit):
            widgets += [create_label(edit.accessibleName(), "muted"), edit]
        dialog = Dialog(
            self._panel_area.window(), tr("Name and caption"), "", widgets, [tr("OK"), tr("Cancel")]
        )
        name_edit.setFocus()
        if not dialog.ask_confirmation():
            return None
        return replace_fields(
            scene,
            name=name_edit.text().strip() or scene.name,
            caption=caption_edit.toPlainText().strip(),
            hint=hint_edit.text().strip(),
            notes=notes_edit.toPlainText().strip(),
        )

    def delete_scene(self) -> None:
        scenes = [scene for index, scene in enumerate(self._workspace.scenes) if index != self.current_index]
        if not self._workspace.is_tour:
            self._workspace.set_scenes(scenes)

    def move_scene(self, source_index: int, target_index: int) -> None:
        scenes = list(self._workspace.scenes)
        if 0 <= target_index < len(scenes) and not self._workspace.is_tour:
            scenes.insert(target_index, scenes.pop(source_index))
            self._set_scenes(scenes, target_index)

    def shift_scene(self, offset: int) -> None:
        if self.current_index is not None:
            self.move_scene(self.current_index, self.current_index + offset)
