"""A scene's name, caption and position: a banner under the panels, or the whole of a text-only scene."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobPool
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import create_column, create_label, create_row
from wordscope.app.widgets.markdown import MarkdownView

_TEXT_ONLY_FONT_SIZES = (1.8, 1.6, 1.4, 1.2, 1.0)  # The largest at which the text fits is used.
_MAX_HEIGHT_FRACTION = 0.4  # Of the window; a longer caption scrolls.
_MAX_WIDGET_SIZE = 2**24 - 1


class SceneCaption(QFrame):
    def __init__(self, jobs: JobPool) -> None:
        super().__init__()
        self.setObjectName("caption")
        self.is_text_only = False
        self.title_label = create_label(role="title", wrap=True)
        self.text_view = MarkdownView(jobs)
        self.position_label = create_label(role="muted")
        self.button_layout = create_row(spacing=0)
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll_area.setWidget(self.text_view)
        heading = create_row((self.title_label, 1), self.position_label, self.button_layout, spacing=10)
        self._layout = create_column(heading, (self._scroll_area, 1))
        self.setLayout(self._layout)
        self.text_view.layout_changed.connect(self._fit_text)

    @property
    def overflow(self) -> int:
        """The height of the text that does not fit, in pixels."""
        return max(self.text_view.heightForWidth(self._text_width) - self._scroll_area.height(), 0)

    @property
    def _text_width(self) -> int:
        return self.width() - 2 * self._layout.contentsMargins().left()

    def show_scene(self, name: str, markdown: str, index: int, scene_count: int, is_text_only: bool) -> None:
        """Show the scene with the zero-based `index`. The owner hides the panels if `is_text_only`."""
        self.is_text_only = is_text_only
        self.title_label.setText(name)
        self.position_label.setText(f"{index + 1} / {scene_count}")
        self.text_view.show_markdown(markdown)
        self._fit_text()

    def show_left_scene(self, name: str, index: int, scene_count: int, shortcut: QKeySequence) -> None:
        """Show one line that names the `shortcut` that returns to the scene."""
        keys = shortcut.toString(QKeySequence.SequenceFormat.NativeText)
        self.show_scene(tr("{keys} returns to “{name}”", keys=keys, name=name), "", index, scene_count, False)

    def _fit_text(self) -> None:
        view = self.text_view
        margin = theme.scale_pixels(28) if self.is_text_only else 8
        self._layout.setContentsMargins(margin + 4, margin, margin + 4, margin)
        self._layout.setSpacing(margin if self.is_text_only else 2)
        title_style = f"font-size: {theme.get_font(2.1).pixelSize()}px" if self.is_text_only else ""
        if title_style != self.title_label.styleSheet():
            self.title_label.setStyleSheet(title_style)
        self._scroll_area.setVisible(bool(view.source) or self.is_text_only)
        if self.is_text_only:
            self._scroll_area.setMinimumHeight(1)
            self._scroll_area.setMaximumHeight(_MAX_WIDGET_SIZE)
            self._layout.activate()
            for font_size in _TEXT_ONLY_FONT_SIZES:
                view.font_size = font_size
                if not self.overflow:
                    break
        else:
            view.font_size = 1
            max_height = round(_MAX_HEIGHT_FRACTION * self.window().height())
            self._scroll_area.setFixedHeight(min(view.heightForWidth(self._text_width), max_height))
        policy = Qt.ScrollBarPolicy
        self._scroll_area.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if self.overflow else policy.ScrollBarAlwaysOff
        )
        view.updateGeometry()
        view.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text()
