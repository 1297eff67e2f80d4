"""A panel area that is never on screen, for thumbnails, handouts and `wordscope render`."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from wordscope.app.model.view import Scene, WordSet
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.area import PanelArea
from wordscope.app.panels.base.panel import Panel
from wordscope.app.widgets.basics import create_column
from wordscope.app.widgets.caption import SceneCaption

_MAX_PAGE_SIZE = QSize(2400, 4000)
_MAX_GROWTH_STEPS = 6
_STYLE_SHEET = """
    QScrollBar:vertical { width: 0; }
    QScrollBar:horizontal { height: 0; }
    QAbstractSpinBox::up-arrow, QAbstractSpinBox::down-arrow { image: none; }
"""


def _apply_layouts() -> None:
    for _ in range(3):  # A caption or a formula requests another layout when its width changes.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


class OffscreenRenderer(QWidget):
    """Shares the library of `owner`, so a scene that it has rendered is in the window's result cache."""

    def __init__(self, owner: Workspace, size: QSize, is_handout: bool = False) -> None:
        """A handout's page has the caption and the last step, and grows from `size` until its lists fit."""
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.workspace = Workspace(owner.library)
        self.workspace.setParent(self)
        self.panel_area = PanelArea(self.workspace)
        self.panel_area.configure_panels("none", "print")
        self._caption = SceneCaption(self.workspace.jobs)
        self.setLayout(create_column((self.panel_area, 1), self._caption, spacing=8))
        self.setStyleSheet(_STYLE_SHEET)
        self._size = size
        self._is_handout = is_handout
        self._are_steps_finished = False
        self._on_rendered: Callable[[], object] | None = None
        self._idle_timer = QTimer(self, interval=0, singleShot=True)
        self._idle_timer.timeout.connect(self._notify_if_idle)
        self.workspace.jobs.changed.connect(self._idle_timer.start)
        owner.jobs.closing.connect(self.dispose_resources)

    @property
    def is_rendering(self) -> bool:
        return self._on_rendered is not None

    @property
    def panel_error(self) -> Exception | None:
        """The first error that a visible panel shows."""
        return next((panel.error for panel in self._list_shown_panels() if panel.error), None)

    def show_scene(
        self,
        scenes: Sequence[Scene],
        index: int,
        word_sets: Sequence[WordSet],
        on_rendered: Callable[[], object] | None = None,
    ) -> None:
        """Show `scenes[index]`, and call `on_rendered` when all its jobs have finished."""
        scene = scenes[index]
        self.setFixedSize(self._size)
        self.panel_area.setHidden(scene.is_text_only)
        self._caption.setVisible(self._is_handout or scene.is_text_only)
        if not self._caption.isHidden():
            self._caption.show_scene(scene.name, scene.caption, index, len(scenes), scene.is_text_only)
        self._are_steps_finished = not self._is_handout or scene.is_text_only
        self.workspace.reset_state(scene.view, (), word_sets)
        self.show()
        self._on_rendered = on_rendered
        self._idle_timer.start()

    def _notify_if_idle(self) -> None:
        if not (on_rendered := self._on_rendered) or self.workspace.jobs.running:
            return
        if not self._are_steps_finished:
            self._are_steps_finished = True
            for panel in self._list_shown_panels():
                panel.finish_steps()
            self._idle_timer.start()
            return
        _apply_layouts()
        if self._is_handout:
            self._grow_to_contents()
        for panel in self._list_shown_panels():
            for card in panel.card_grid.get_visible_cards():
                card.update_row_note()
        self._on_rendered = None
        on_rendered()

    def _list_shown_panels(self) -> list[Panel[Any]]:
        return [panel for panel in self.panel_area.visible_panels if panel.isVisible()]

    def _grow_to_contents(self) -> None:
        for _ in range(_MAX_GROWTH_STEPS):  # A new width changes the required height.
            grids = [panel.card_grid for panel in self._list_shown_panels()]
            deficit = QSize(0, self._caption.overflow)
            for grid in grids:
                deficit = deficit.expandedTo(grid.measure_required_size() - grid.size())
            if deficit.isNull():
                return
            growth = QSize(deficit.width() * len(grids), 0) if deficit.width() else deficit
            self.setFixedSize((self.size() + growth).boundedTo(_MAX_PAGE_SIZE))
            _apply_layouts()

    def dispose_resources(self) -> None:
        """Cancel the jobs and schedule the widget for deletion."""
        self._on_rendered = None
        self.hide()
        self.workspace.jobs.close()
        self.deleteLater()
