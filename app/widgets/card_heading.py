"""The title and subtitle of a card."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QLabel, QWidget

from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import create_label
from wordscope.app.widgets.sizing import measure_text_height

_SUBTITLE_SIZE = 12 / 13  # Of the role "muted" in theme.qss.
_LINE_HEIGHT = 19
_SPACING = 10
_ELIDE_RIGHT = Qt.TextElideMode.ElideRight


def _show_text(label: QLabel, text: str, rect: QRect, is_wrapped: bool) -> None:
    label.setText(text)
    label.setWordWrap(is_wrapped)
    label.setGeometry(rect)
    label.setHidden(not text)


class CardHeading(QWidget):
    """The subtitle is beside the title if both fit on one line, and otherwise below it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.title = self.subtitle = ""
        self._title_label = create_label(role="title")
        self._subtitle_label = create_label(role="muted")
        for label in (self._title_label, self._subtitle_label):
            label.setParent(self)

    def _measure_title_width(self) -> int:
        return round(theme.get_font_metrics(is_bold=True).horizontalAdvance(self.title)) + 2

    def _get_inline_offset(self, width: int) -> int | None:
        """Return the left edge of a subtitle that fits beside the title, or None."""
        offset = self._measure_title_width() + theme.scale_pixels(_SPACING) if self.title else 0
        subtitle_width = theme.get_font_metrics(_SUBTITLE_SIZE).horizontalAdvance(self.subtitle)
        return offset if offset + subtitle_width + 2 <= width else None

    def _measure_title_height(self, width: int) -> int:
        height = measure_text_height(self.title, width - 2, is_bold=True)
        return max(height, theme.scale_pixels(_LINE_HEIGHT)) if self.title else 0

    def measure_height(self, width: int) -> int:
        """Return the height of the whole text at `width`."""
        if self._get_inline_offset(width) is not None:
            return theme.scale_pixels(_LINE_HEIGHT) if self.title or self.subtitle else 0
        return self._measure_title_height(width) + measure_text_height(
            self.subtitle, width - 2, _SUBTITLE_SIZE
        )

    def arrange_labels(self, rect: QRect) -> int:
        """Lay the text out at the top of `rect`, eliding what exceeds its height. Return the height used."""
        width = rect.width()
        height = self.measure_height(width)
        title = self.title
        subtitle = self.subtitle
        if (offset := self._get_inline_offset(width)) is not None:
            _show_text(self._title_label, title, QRect(0, 0, offset, height), False)
            _show_text(self._subtitle_label, subtitle, QRect(offset, 0, width - offset, height), False)
        else:
            title_height = self._measure_title_height(width)
            is_title_wrapped = is_subtitle_wrapped = True
            if height > rect.height():
                title_height = min(title_height, theme.scale_pixels(_LINE_HEIGHT))
                title = theme.get_font_metrics(is_bold=True).elidedText(title, _ELIDE_RIGHT, width)
                is_title_wrapped = False
                metrics = theme.get_font_metrics(_SUBTITLE_SIZE)
                line_count = max(int((rect.height() - title_height) / metrics.lineSpacing()), 1)
                is_subtitle_wrapped = line_count > 1
                subtitle = metrics.elidedText(subtitle, _ELIDE_RIGHT, width * (0.8 * line_count + 0.2))
                wrap_width = width - 2 if is_subtitle_wrapped else 1e6
                height = title_height + measure_text_height(subtitle, wrap_width, _SUBTITLE_SIZE)
            _show_text(self._title_label, title, QRect(0, 0, width, title_height), is_title_wrapped)
            subtitle_rect = QRect(0, title_height, width, height - title_height)
            _show_text(self._subtitle_label, subtitle, subtitle_rect, is_subtitle_wrapped)
        self.setGeometry(rect.x(), rect.y(), width, height)
        return height
