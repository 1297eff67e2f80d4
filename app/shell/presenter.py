"""Present mode: only the panel area, full screen, with large text."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, QTimer, Signal
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.preferences import Preferences
from wordscope.app.model.view import View
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.area import PanelArea
from wordscope.app.shell.scenes import SceneController
from wordscope.app.shell.speaker_notes import SpeakerNotes
from wordscope.app.style.theme import BASE_FONT_PIXELS, LEGIBLE_FONT_PIXELS, theme
from wordscope.app.widgets.basics import create_label
from wordscope.app.widgets.keys import StandardKey, format_key_sequence

_SIZE_FACTOR = 1.12
_MIN_FONT_PIXELS = 12
_MAX_FONT_PIXELS = 96
_HINT_DURATION_MS = 4000
_SCREEN_SIZE_IN_FONT_HEIGHTS = QSize(66, 40)


class Presenter(QObject):
    changed = Signal()

    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        panel_area: PanelArea,
        scenes: SceneController,
        speaker_notes: SpeakerNotes,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._panel_area = panel_area
        self._scenes = scenes
        self._speaker_notes = speaker_notes
        self._preferences = Preferences()
        self._default_font_pixels = LEGIBLE_FONT_PIXELS
        self._view_before_lookup: View | None = None
        self.is_active = False
        self.has_all_controls = False
        self.windowed_geometry = QByteArray()
        hint = tr(
            "Page Down: next     F6: one card     F4: all controls     {zoom_key}: larger     Esc: leave",
            zoom_key=format_key_sequence(StandardKey.ZoomIn),
        )
        self.hint_label = create_label(hint, "hint")
        self.hint_label.setParent(window)
        self.hint_label.hide()
        self._hint_timer = QTimer(self, interval=_HINT_DURATION_MS, singleShot=True)
        self._hint_timer.timeout.connect(self.hint_label.hide)
        self._fit_timer = QTimer(self, interval=0, singleShot=True)
        self._fit_timer.timeout.connect(self._shrink_text_if_clipped)
        panel_area.cards_arranged.connect(self._fit_timer.start)
        workspace.jobs.changed.connect(self._fit_timer.start)
        scenes.scene_entered.connect(self._on_scene_entered)

    @property
    def is_looking_up(self) -> bool:
        """Whether the selected word's neighbors are shown instead of the panels."""
        return self._view_before_lookup is not None

    def start_presenting(self, screen: QScreen | None = None) -> None:
        window = self._window
        screen = screen or window.screen()
        if not self.is_active:
            self.windowed_geometry = window.saveGeometry()
        self.is_active = True
        self.set_controls_visible(False)
        if screen is not window.screen():
            window.showNormal()
            window.setScreen(screen)
            window.move(screen.geometry().topLeft())
        size = screen.geometry().size()
        self.set_screen_size(size)
        if self._workspace.scenes and (other_screen := SpeakerNotes.find_other_screen(screen)):
            self._speaker_notes.show_on_screen(other_screen)
        window.showFullScreen()
        window.activateWindow()
        window.setFocus()
        self.hint_label.adjustSize()
        self.hint_label.move((size.width() - self.hint_label.width()) // 2, size.height() * 3 // 4)
        self.hint_label.show()
        self.hint_label.raise_()
        self._hint_timer.start()

    def stop_presenting(self) -> None:
        if self.is_active:
            self._end_lookup()
            self.is_active = False
            self.hint_label.hide()
            self._speaker_notes.hide()
            theme.apply_style(theme.is_dark)
            self.changed.emit()
            self._window.showNormal()
            self._window.restoreGeometry(self.windowed_geometry)

    def toggle_presenting(self) -> None:
        if self.is_active:
            self.stop_presenting()
        else:
            self.start_presenting()

    def handle_escape(self) -> None:
        """Undo the innermost of: a lookup, a focused text field, a maximized card, and present mode."""
        scene = self._scenes.current_scene
        is_card_in_scene = scene and scene.view.maximized_card == self._workspace.view.maximized_card
        if self.is_looking_up:
            self._end_lookup()
        elif self.is_active and isinstance(self._window.focusWidget(), QLineEdit):
            self._window.setFocus()  # The arrow keys then step again.
        elif self._panel_area.maximized_card and not (self.is_active and is_card_in_scene):
            self._workspace.update_view(maximized_card="")
        else:
            self.stop_presenting()

    def set_controls_visible(self, is_visible: bool) -> None:
        self.has_all_controls = is_visible
        self.changed.emit()

    # Looking a word up.

    def begin_lookup(self) -> None:
        if self.is_active and not self.is_looking_up:
            self._view_before_lookup = self._workspace.view
            self.hint_label.hide()
            self.changed.emit()

    def _end_lookup(self) -> None:
        if view := self._view_before_lookup:
            self._view_before_lookup = None
            self._window.setFocus()
            self._workspace.set_view(view)
            self.changed.emit()

    def _on_scene_entered(self) -> None:
        if self.is_active:
            self._view_before_lookup = None
            self._window.setFocus()
            self._apply_preferred_size()
            self.changed.emit()

    # Text size. The preference is a percentage of the default size, so that it suits any display.

    def set_screen_size(self, size: QSize) -> None:
        """Choose the default text size for a display of `size`."""
        column_count = _SCREEN_SIZE_IN_FONT_HEIGHTS.width()
        line_count = _SCREEN_SIZE_IN_FONT_HEIGHTS.height()
        font_pixels = min(size.width() // column_count, size.height() // line_count)
        self._default_font_pixels = max(font_pixels, LEGIBLE_FONT_PIXELS)
        self._apply_preferred_size()

    def scale_text(self, step_count: int) -> None:
        font_pixels = theme.get_font().pixelSize() * _SIZE_FACTOR**step_count
        self._preferences.set_value("text_size", str(round(100 * font_pixels / self._default_font_pixels)))
        self._apply_preferred_size()

    def _apply_preferred_size(self) -> None:
        text = self._preferences.get_text("text_size")
        percent = int(text) if text.isdecimal() and len(text) < 5 else 100
        self._apply_font_size(round(self._default_font_pixels * percent / 100))

    def _apply_font_size(self, font_pixels: int) -> None:
        font_pixels = min(max(font_pixels, _MIN_FONT_PIXELS), _MAX_FONT_PIXELS)
        theme.apply_style(theme.is_dark, font_pixels / BASE_FONT_PIXELS)

    def _shrink_text_if_clipped(self) -> None:
        """If not even one card fits, reduce the text size until the next scene, but keep it legible."""
        font_pixels = theme.get_font().pixelSize()
        if not self.is_active or font_pixels <= LEGIBLE_FONT_PIXELS or self._workspace.jobs.running:
            return
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        grids = [panel.card_grid for panel in self._panel_area.visible_panels if panel.isVisible()]
        if any(grid.is_overflowing for grid in grids):
            self._apply_font_size(max(round(font_pixels / _SIZE_FACTOR), LEGIBLE_FONT_PIXELS))
