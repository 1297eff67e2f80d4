"""The scenes as a list of thumbnails: click to show, drag to reorder, double-click to rename."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QKeyEvent, QMouseEvent, QPixmap
from PySide6.QtWidgets import QListWidget

from wordscope.app.export.figures import record_widget
from wordscope.app.export.offscreen import OffscreenRenderer
from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.view import Scene
from wordscope.app.model.workspace import Workspace
from wordscope.app.shell.scenes import SceneController
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import format_tooltip

_THUMBNAIL_SIZE = QSize(100, 56)
_ITEM_SIZE = _THUMBNAIL_SIZE + QSize(10, 28)
_PREVIEW_SCALE = 0.6  # The speaker's window shows the image larger than the strip does.
_SCROLL_BAR_WIDTH = 9  # As in theme.qss.


def _create_icon(thumbnail: QImage | None) -> QIcon:
    if thumbnail is None:
        pixmap = QPixmap(_THUMBNAIL_SIZE)
        pixmap.fill(theme.get_color("card"))
    else:
        pixmap = QPixmap.fromImage(
            thumbnail.scaled(_THUMBNAIL_SIZE * 2, mode=Qt.TransformationMode.SmoothTransformation)
        )
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Otherwise Qt tints the selected thumbnail.
    return icon


def _get_thumbnail_key(scene: Scene) -> object:
    """Return the object, compared by identity, that determines the thumbnail of `scene`."""
    return scene if scene.is_text_only else scene.view


class SceneStrip(QListWidget):
    thumbnail_added = Signal()

    def __init__(self, workspace: Workspace, scenes: SceneController) -> None:
        super().__init__()
        self._workspace = workspace
        self._scenes = scenes
        self.thumbnails: list[tuple[object, QImage]] = []
        self._renderer: OffscreenRenderer | None = None
        self._image_runner = JobRunner(workspace.jobs)
        self._pressed_row: int | None = None
        self.setObjectName("scenes")
        self.setAccessibleName(tr("Scenes"))
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setFlow(QListWidget.Flow.TopToBottom)
        self.setWrapping(False)
        self.setSelectionRectVisible(False)
        self.setIconSize(_THUMBNAIL_SIZE)
        self.setFixedWidth(_ITEM_SIZE.width() + _SCROLL_BAR_WIDTH)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.doubleClicked.connect(scenes.edit_scene)
        scenes.current_changed.connect(self._select_current_scene)
        workspace.scenes_changed.connect(self._render_next_thumbnail)
        workspace.library.changed.connect(self.invalidate_thumbnails)

    def _update_items(self) -> None:
        scenes = self._workspace.scenes
        self.model().removeRows(len(scenes), max(self.count() - len(scenes), 0))
        self.addItems([""] * (len(scenes) - self.count()))
        for index, scene in enumerate(scenes):
            item = self.item(index)
            item.setText(f"{index + 1}  {scene.name}")
            item.setToolTip(format_tooltip(f"{scene.name}\n{scene.caption}".strip()))
            thumbnail = self.find_thumbnail(scene)
            icon_key = theme.palette.card if thumbnail is None else str(thumbnail.cacheKey())
            if item.data(Qt.ItemDataRole.UserRole) != icon_key:
                item.setData(Qt.ItemDataRole.UserRole, icon_key)
                item.setIcon(_create_icon(thumbnail))
            item.setSizeHint(_ITEM_SIZE)

    def _select_current_scene(self) -> None:
        self._update_items()
        self.setCurrentRow(-1 if self._scenes.current_index is None else self._scenes.current_index)

    # Thumbnails. Rendering them also caches each scene's results before the lecture.

    def find_thumbnail(self, scene: Scene) -> QImage | None:
        return next((image for key, image in self.thumbnails if key is _get_thumbnail_key(scene)), None)

    def invalidate_thumbnails(self) -> None:
        self.thumbnails = []
        self._render_next_thumbnail()

    def _render_next_thumbnail(self) -> None:
        workspace = self._workspace
        scenes = workspace.scenes
        self._image_runner.cancel()
        self.thumbnails = [
            (key, image)
            for key, image in self.thumbnails
            if any(key is _get_thumbnail_key(scene) for scene in scenes)
        ]
        self._update_items()
        index = next(
            (index for index, scene in enumerate(scenes) if self.find_thumbnail(scene) is None), None
        )
        if index is not None and not workspace.jobs.is_closed:
            self._renderer = self._renderer or OffscreenRenderer(workspace, _THUMBNAIL_SIZE * 10)
            on_rendered = partial(self._capture_thumbnail, self._renderer, scenes[index])
            self._renderer.show_scene(scenes, index, workspace.word_sets, on_rendered)
        elif self._renderer:
            self._renderer.dispose_resources()
            self._renderer = None

    def _capture_thumbnail(self, renderer: OffscreenRenderer, scene: Scene) -> None:
        page = record_widget(renderer)

        def render_thumbnail(_: object) -> QImage:
            return page.render_image(_PREVIEW_SCALE)

        def store_thumbnail(image: QImage) -> None:
            self.thumbnails.append((_get_thumbnail_key(scene), image))
            self.thumbnail_added.emit()
            self._render_next_thumbnail()

        self._image_runner.start(None, render_thumbnail, store_thumbnail)

    # Input. During a drag the list's selection follows the pointer, and so marks the target row.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_row = None
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self._pressed_row = index.row()
            super().mousePressEvent(event)
        elif index.isValid() and index.row() != self._scenes.current_index:
            self._scenes.show_scene(index.row())  # The context menu acts on the current scene.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_row is not None:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (source_row := self._pressed_row) is not None and source_row < self.count():
            position = event.position().toPoint()
            is_below_items = position.y() > self.visualItemRect(self.item(self.count() - 1)).bottom()
            target_row = self.count() - 1 if is_below_items else self.currentRow()
            self._scenes.move_scene(source_row, target_row)
            self._scenes.restore_scene()
        self._pressed_row = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Delete:
                self._scenes.delete_scene()
            case Qt.Key.Key_Up | Qt.Key.Key_Down | Qt.Key.Key_Home | Qt.Key.Key_End | Qt.Key.Key_Return:
                super().keyPressEvent(event)
                self._scenes.show_scene(self.currentRow())
            case _:
                event.ignore()  # The window sends typing to the panel's text field.
