"""The speaker's window: the notes of the current scene, and the next scene."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap, QResizeEvent, QScreen
from PySide6.QtWidgets import QScrollArea, QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.workspace import Workspace
from wordscope.app.shell.scene_strip import SceneStrip
from wordscope.app.shell.scenes import SceneController
from wordscope.app.widgets.basics import create_column, create_label, create_row, ignore_size_hint
from wordscope.app.widgets.markdown import MarkdownView


class SpeakerNotes(QWidget):
    def __init__(
        self, window: QWidget, workspace: Workspace, scenes: SceneController, strip: SceneStrip
    ) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setWindowTitle(tr("Speaker notes"))
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self._window = window
        self._workspace = workspace
        self._scenes = scenes
        self._strip = strip
        self.title_label = create_label(role="heading", wrap=True)
        self.notes_view = MarkdownView(workspace.jobs, font_size=1.2)
        self.next_label = create_label(role="title", wrap=True)
        self.preview_label = create_label()
        self.preview_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setWidget(self.notes_view)
        current_column = create_column(self.title_label, (scroll_area, 1), spacing=12)
        next_column = create_column(self.next_label, (ignore_size_hint(self.preview_label), 1), spacing=12)
        self.setLayout(create_row((current_column, 5), (next_column, 4), margin=24, spacing=24))
        scenes.current_changed.connect(self._update_widgets)
        strip.thumbnail_added.connect(self._update_widgets)

    def show_on_screen(self, screen: QScreen) -> None:
        self.addActions(self._window.actions())  # The keys also work while this window has the focus.
        available_rect = screen.availableGeometry()
        rect = available_rect.translated(0, 0)
        rect.setSize(available_rect.size() * 0.85)
        rect.moveCenter(available_rect.center())
        self.setScreen(screen)
        self.setGeometry(rect)
        self.show()
        self._update_widgets()

    def toggle_visible(self) -> None:
        if self.isVisible():
            self.hide()
        else:
            self.show_on_screen(self.find_other_screen(self._window.screen()) or self._window.screen())

    @staticmethod
    def find_other_screen(screen: QScreen) -> QScreen | None:
        """Return a display that does not mirror `screen`, or None."""
        others = (
            other for other in screen.virtualSiblings() if not other.geometry().intersects(screen.geometry())
        )
        return next(others, None)

    def _update_widgets(self) -> None:
        if not self.isVisible():
            return
        scenes = self._workspace.scenes
        scene = self._scenes.current_scene
        next_index = 0 if self._scenes.current_index is None else self._scenes.current_index + 1
        self.title_label.setText(f"{next_index} / {len(scenes)}  {scene.name}" if scene else "")
        self.notes_view.show_markdown(scene.notes or tr("This scene has no notes.") if scene else "")
        next_scene = scenes[next_index] if next_index < len(scenes) else None
        self.next_label.setText(
            tr("Next: {name}", name=next_scene.name) if next_scene else tr("No further scene")
        )
        self.preview_label.clear()
        if next_scene and (image := self._strip.find_thumbnail(next_scene)) is not None:
            ratio = self.devicePixelRatioF()
            image = image.scaled(
                self.preview_label.size() * ratio,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            image.setDevicePixelRatio(ratio)
            self.preview_label.setPixmap(QPixmap.fromImage(image))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_widgets()
