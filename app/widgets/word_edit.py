"""Line edits, with completion of the word at the cursor from a vocabulary."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, QSize, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit, QWidget

from wordscope.app.jobs.runner import JobPool, JobRunner
from wordscope.app.style.theme import theme
from wordscope.core.vocabulary import Vocabulary

_PAGE_STEPS: dict[int, int] = {Qt.Key.Key_PageDown: 1, Qt.Key.Key_PageUp: -1}
_POPUP_TIMEOUT_MILLISECONDS = 1200
_MAX_COMPLETIONS = 12
_UNDO_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
_LAST_WORD_PATTERN = re.compile(r"(?:(?<![^\s,;:+*−，、；：])[^\s,;:+*−，、；：-]|^-)[^\s,;:+*−，、；：]*$")


class TextEdit(QLineEdit):
    """A line edit that is about `char_width` characters wide at any interface scale."""

    def __init__(self, char_width: int = 12) -> None:
        super().__init__()
        self.char_width = char_width
        self.setMaxLength(100_000)
        self.setAcceptDrops(False)  # The window handles dropped files.

    def sizeHint(self) -> QSize:
        return QSize(theme.scale_pixels(18 + 7.5 * self.char_width), super().sizeHint().height())

    def set_text(self, text: str) -> None:
        """Show `text`. If it is unchanged, the cursor and any input method composition are preserved."""
        if text != self.text():
            self.setText(text)
            if not self.hasFocus():
                self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and any(map(event.matches, _UNDO_KEYS)):
            event.ignore()  # The window's undo stack includes typing.
            return False
        return super().event(event)


class _ClickThroughFilter(QObject):
    """Closes a popup on a click outside it, and forwards the click to the widget under the pointer."""

    def eventFilter(self, popup: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            assert isinstance(popup, QWidget)
            position = event.globalPosition()
            if not popup.geometry().contains(position.toPoint()):
                popup.hide()
                QTimer.singleShot(0, self, partial(_post_click, position, event.button(), event.modifiers()))
                return True
        return False


def _post_click(global_position: QPointF, button: Qt.MouseButton, modifiers: Qt.KeyboardModifier) -> None:
    if target := QApplication.widgetAt(global_position.toPoint()):
        if target.focusPolicy() & Qt.FocusPolicy.ClickFocus:
            target.setFocus(Qt.FocusReason.MouseFocusReason)
        position = target.mapFromGlobal(global_position)
        for event_type, pressed_buttons in (
            (QEvent.Type.MouseButtonPress, button),
            (QEvent.Type.MouseButtonRelease, Qt.MouseButton.NoButton),
        ):
            event = QMouseEvent(event_type, position, global_position, button, pressed_buttons, modifiers)
            QApplication.postEvent(target, event)


class WordEdit(TextEdit):
    """Completes from `get_vocabulary()`. Unless `is_search`, the popup times out after a complete word."""

    completed = Signal(str)
    page_requested = Signal(int)  # +1 for Page Down, -1 for Page Up.

    def __init__(
        self,
        jobs: JobPool,
        get_vocabulary: Callable[[], Vocabulary | None],
        char_width: int = 12,
        *,
        multiple_words: bool = False,
        is_search: bool = False,
    ) -> None:
        super().__init__(char_width)
        self._get_vocabulary = get_vocabulary
        self._multiple_words = multiple_words
        self._search_runner = JobRunner(jobs)
        self._completions = QStringListModel(self)
        self.word_completer = QCompleter(self._completions, self)
        self.word_completer.setWidget(self)
        self.word_completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.word_completer.setMaxVisibleItems(_MAX_COMPLETIONS)
        self.word_completer.activated.connect(self._insert_completion)
        self.textEdited.connect(self._search_completions)
        self._popup_timer = QTimer(self, singleShot=True, interval=_POPUP_TIMEOUT_MILLISECONDS)
        self._popup_timer.timeout.connect(self._on_popup_timeout)
        if not is_search:
            self.textEdited.connect(lambda _: self._popup_timer.start())
        self._click_filter = _ClickThroughFilter(self)
        self.returnPressed.connect(self._close_popup)
        self.destroyed.connect(self._search_runner.cancel)

    def _find_word_span(self) -> tuple[int, int]:
        if not self._multiple_words:
            return 0, len(self.text())
        # The cursor position is in UTF-16 code units.
        prefix = self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le", "ignore")
        match = _LAST_WORD_PATTERN.search(prefix)
        return match.span() if match else (len(prefix), len(prefix))

    def _get_current_word(self) -> str:
        return self.text()[slice(*self._find_word_span())]

    def _search_completions(self) -> None:
        query = self._get_current_word().strip()
        if (vocabulary := self._get_vocabulary()) is not None:
            self._search_runner.start(
                None,
                lambda _: vocabulary.search_words(query, _MAX_COMPLETIONS),
                self._show_completions,
                lambda _: self._close_popup(),
            )

    def _show_completions(self, words: Sequence[str]) -> None:
        if not self.hasFocus() or not words or list(words) == [self._get_current_word()]:
            self._close_popup()
            return
        self._completions.setStringList(list(words))
        if self._multiple_words:
            anchor_rect = self.cursorRect()
            anchor_rect.setWidth(theme.scale_pixels(200))
        else:
            anchor_rect = self.rect()
            anchor_rect.setWidth(max(self.width(), theme.scale_pixels(160)))
        self.word_completer.complete(anchor_rect)
        if popup := self.word_completer.popup():
            popup.setCurrentIndex(self._completions.index(-1))
            popup.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
            popup.installEventFilter(self._click_filter)

    def _on_popup_timeout(self) -> None:
        word = self._get_current_word().strip().lower()
        is_complete = word in map(str.lower, self._completions.stringList()[:1])
        popup = self.word_completer.popup()
        if is_complete and popup and not (popup.currentIndex().isValid() or popup.underMouse()):
            popup.hide()

    def _close_popup(self) -> None:
        self._search_runner.cancel()
        if popup := self.word_completer.popup():
            popup.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.word_completer.popup()
        has_selection = popup is not None and popup.isVisible() and popup.currentIndex().isValid()
        if has_selection and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            event.ignore()  # The completer handles the key.
        elif event.key() == Qt.Key.Key_Down and not (popup and popup.isVisible()):
            self._search_completions()
        elif event.key() in _PAGE_STEPS:  # Qt suppresses window shortcuts while the popup is open.
            self._close_popup()
            self.page_requested.emit(_PAGE_STEPS[event.key()])
        else:
            super().keyPressEvent(event)

    def _insert_completion(self, word: str) -> None:
        start, stop = self._find_word_span()
        suffix = self.text()[stop:]
        self.setText(self.text()[:start] + word)
        cursor_position = self.cursorPosition()
        self.insert(suffix)
        self.setCursorPosition(cursor_position)
        self.textEdited.emit(self.text())
        self._close_popup()
        self.completed.emit(word)
