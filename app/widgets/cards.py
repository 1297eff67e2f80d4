"""Cards, each a figure under a heading, and the grid that shows as many of them as fit."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Literal

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from wordscope.app.i18n import tr
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import create_label, format_tooltip
from wordscope.app.widgets.card_heading import CardHeading
from wordscope.app.widgets.card_layout import LayoutSolver, Split
from wordscope.app.widgets.sizing import (
    count_figure_rows,
    measure_figure_height,
    measure_figure_width,
    measure_text_height,
)

# "edit": figures may scroll and elide. "present": cards that would clip are dropped.
# "print": every card is shown, and the owner makes the grid as tall as `measure_required_size`.
type FitMode = Literal["edit", "present", "print"]
MAX_ROW_COUNTS: dict[FitMode, int] = {"edit": 0, "present": 14, "print": 100}
_MIN_WIDE_ASPECT_RATIO = 1.05
_MIN_WIDE_PIXELS = 560  # A half-width pane stays narrow when a formula reduces its height.
# The remaining sizes are in pixels at scale 1.
_MARGIN = 8
_INDENT = 4
_MIN_CARD_WIDTH = 130
_MIN_FIGURE_HEIGHT = 36
_HEADING_HEIGHT = 19


class Card(QFrame):
    """A titled figure. The figure's optional Qt property "min_height" is its minimum height at scale 1."""

    double_clicked = Signal()
    menu_requested = Signal(QPoint)  # In global coordinates.

    def __init__(
        self, figure: QWidget, title: str = "", subtitle: str = "", *, hint: str = "", priority: int = 0
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.figure = figure
        self.key = ""  # Identifies the card in a `View`.
        self.priority = priority  # Cards with a lower one are dropped first.
        self.title = self.subtitle = self.hint = ""
        self._fit_mode: FitMode = "edit"
        self._is_hint_visible = True
        self._heading = CardHeading(self)
        self._placeholder_label = create_label(wrap=True)
        self._placeholder_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._placeholder_label.setParent(self)
        figure.setParent(self)
        self.set_title(title, subtitle, hint=hint)
        theme.changed.connect(self._arrange_children)

    @property
    def placeholder(self) -> str:
        return self._placeholder_label.text()

    @property
    def has_visible_hint(self) -> bool:
        return self._is_hint_visible and bool(self.hint)

    def set_title(self, title: str, subtitle: str = "", *, hint: str = "") -> None:
        """Set the heading and remove any placeholder.

        `subtitle` explains how to read the figure. `hint` explains how to interact with it, and is omitted
        in present mode and in exports.
        """
        if (title, subtitle, hint) != (self.title, self.subtitle, self.hint):
            self.title = title
            self.subtitle = subtitle
            self.hint = hint
            self.figure.setAccessibleName(title)
            self.figure.setAccessibleDescription(f"{subtitle} {hint}".strip())
            self.setToolTip(format_tooltip("\n".join(filter(None, (title, subtitle, hint)))))
            self._arrange_children()
        self.show_placeholder("")

    def show_placeholder(self, text: str) -> None:
        """Show `text` instead of the figure, or the figure again if `text` is empty."""
        self._placeholder_label.setText(text)
        self._placeholder_label.setHidden(not text)
        self.figure.setHidden(bool(text))

    def set_fit_mode(self, mode: FitMode) -> None:
        if mode != self._fit_mode:
            self._fit_mode = mode
            self.set_hint_visible(mode == "edit")

    def set_hint_visible(self, is_visible: bool) -> None:
        self._is_hint_visible = is_visible
        self._arrange_children()

    def measure_width(self, mode: FitMode) -> int:
        """Return the width that the card requires in `mode`."""
        min_width = theme.scale_pixels(_MIN_CARD_WIDTH)
        if mode == "edit" or self.placeholder:
            return min_width
        return max(math.ceil(measure_figure_width(self.figure)) + 2 * theme.scale_pixels(_MARGIN), min_width)

    def measure_height(self, width: int, mode: FitMode) -> int:
        """Return the height that the card requires in `mode`, if it is `width` pixels wide."""
        margin = theme.scale_pixels(_MARGIN)
        indent = theme.scale_pixels(_INDENT)
        text_width = width - 2 * (margin + indent)
        heading_height = self._heading.measure_height(text_width)
        figure_height: float = theme.scale_pixels(self.figure.property("min_height") or _MIN_FIGURE_HEIGHT)
        if mode == "edit":
            heading_height = min(heading_height, theme.scale_pixels(2 * _HEADING_HEIGHT))
        elif self.placeholder:
            figure_height = measure_text_height(self.placeholder, text_width)
        else:
            figure_height = measure_figure_height(self.figure, width - 2 * margin, MAX_ROW_COUNTS[mode])
        return math.ceil(figure_height) + heading_height + indent + 2 * margin

    def update_row_note(self) -> None:
        """In a printed card, say in the heading if its list is longer than what is shown."""
        shown_count, row_count = count_figure_rows(self.figure)
        is_partial = self._fit_mode == "print" and shown_count < row_count and not self.placeholder
        self._arrange_children(tr("first rows of {count:,}", count=row_count) if is_partial else "")

    def _arrange_children(self, note: str = "") -> None:
        hint = self.hint if self._is_hint_visible else ""
        separator = " " if self.subtitle.endswith((".", "。")) and not note else " · "
        self._heading.title = self.title
        self._heading.subtitle = separator.join(filter(None, (self.subtitle, hint, note)))
        margin = theme.scale_pixels(_MARGIN)
        indent = theme.scale_pixels(_INDENT)
        rect = self.rect().adjusted(margin, margin, -margin, -margin)
        heading_rect = rect.adjusted(indent, 0, -indent, 0)
        if self._fit_mode == "edit":
            heading_rect.setHeight(max(rect.height() // 4, theme.scale_pixels(_HEADING_HEIGHT)))
        if heading_height := self._heading.arrange_labels(heading_rect):
            rect.setTop(rect.top() + heading_height + indent)
        self.figure.setGeometry(rect)
        self._placeholder_label.setGeometry(rect.adjusted(indent, 0, -indent, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_children()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.double_clicked.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())


def split_horizontally(*children: tuple[QWidget | Split, float]) -> Split:
    """Return a left-to-right split of (child, weight) pairs."""
    return Split(True, children)


def split_vertically(*children: tuple[QWidget | Split, float]) -> Split:
    """Return a top-to-bottom split of (child, weight) pairs."""
    return Split(False, children)


def _create_solver(mode: FitMode) -> LayoutSolver:
    @cache
    def get_width(widget: QWidget) -> int:
        return widget.measure_width(mode) if isinstance(widget, Card) else 0

    @cache
    def get_height(widget: QWidget, width: int) -> int:
        return widget.measure_height(width, mode) if isinstance(widget, Card) else 0

    return LayoutSolver(get_width, get_height, theme.scale_pixels(_MARGIN))


class CardGrid(QWidget):
    """A card is shown if its panel has it in use, the user has not hidden it, and it fits."""

    arranged = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fit_mode: FitMode = "edit"
        self.is_overflowing = False  # Whether even the card of highest priority does not fit.
        self._wide_split = self._narrow_split = split_horizontally()
        self._unused_widgets: set[QWidget] = set()
        self._maximized_key = ""
        self._hidden_keys: Collection[str] = ()
        theme.changed.connect(self.fit_cards)

    @property
    def cards(self) -> list[Card]:
        """The cards that the panel has in use, in the order of the wide layout."""
        return [widget for widget in self._list_used_widgets() if isinstance(widget, Card)]

    def get_visible_cards(self) -> list[Card]:
        return [card for card in self.cards if not card.isHidden()]

    def list_cards_by_priority(self) -> list[Card]:
        """Return `cards` from the highest priority; a larger share of the layout breaks ties."""
        fractions = dict(self._wide_split.filter_widgets(self._list_used_widgets()).iter_area_fractions())
        return sorted(self.cards, key=lambda card: (bool(card.placeholder), -card.priority, -fractions[card]))

    def arrange_cards(self, wide: Split | Card, narrow: Split | None = None) -> None:
        """Set the layout. `narrow` has the same cards as `wide` and applies in a half-width pane."""
        for widget in self._wide_split.iter_widgets():
            self._unused_widgets.add(widget)
        self._wide_split = wide if isinstance(wide, Split) else split_horizontally((wide, 1))
        self._narrow_split = narrow or self._wide_split
        for widget in self._wide_split.iter_widgets():
            self._unused_widgets.discard(widget)
            if widget.parent() is not self:
                widget.setParent(self)
                widget.lower()  # An overlay stays on top.
        self.fit_cards()

    def set_card_visible(self, card: QWidget, is_visible: bool) -> None:
        """Put `card` in or out of use; the other cards fill the space of one that is not."""
        if (card in self._unused_widgets) == is_visible:
            self._unused_widgets ^= {card}
            self.fit_cards()

    def configure_cards(self, mode: FitMode, maximized_key: str, hidden_keys: Collection[str]) -> None:
        """Apply the user's choices. Keys that no card in use has are ignored."""
        if (mode, maximized_key, hidden_keys) != (self.fit_mode, self._maximized_key, self._hidden_keys):
            self.fit_mode = mode
            self._maximized_key = maximized_key
            self._hidden_keys = hidden_keys
            self.fit_cards()

    def measure_required_size(self) -> QSize:
        """Return the size, at least the current width, at which every selected card fits."""
        solver = _create_solver(self.fit_mode)
        split = self._wide_split.filter_widgets(self._select_widgets())
        width = max(self.width(), solver.measure_width(split))
        return QSize(width, solver.measure_height(split, width))

    def _list_used_widgets(self) -> list[QWidget]:
        return [widget for widget in self._wide_split.iter_widgets() if widget not in self._unused_widgets]

    def _select_widgets(self) -> list[QWidget]:
        """Return the widgets that the user's choices leave, from the highest priority."""
        cards = self.list_cards_by_priority()
        if maximized := [card for card in cards if card.key and card.key == self._maximized_key]:
            return [*maximized]
        shown_cards = [card for card in cards if card.key not in self._hidden_keys] or cards[:1]
        return [*shown_cards, *(widget for widget in self._list_used_widgets() if widget not in cards)]

    def _iter_splits(self, widgets: Sequence[QWidget]) -> Iterator[Split]:
        """Yield the layouts of `widgets`, from the most suitable."""
        is_wide = self.width() > max(_MIN_WIDE_ASPECT_RATIO * self.height(), _MIN_WIDE_PIXELS)
        splits = [self._wide_split, self._narrow_split]
        for split in splits if is_wide or self.fit_mode == "print" else reversed(splits):
            yield split.filter_widgets(widgets)
        if self.fit_mode == "present" and len(widgets) == 2:
            children = [(widget, 1) for widget in self._wide_split.iter_widgets() if widget in widgets]
            yield split_horizontally(*children)
            yield split_vertically(*children)

    def _find_split(self, widgets: Sequence[QWidget], solver: LayoutSolver) -> Split | None:
        return next(
            (split for split in self._iter_splits(widgets) if solver.can_fit(split, self.size())), None
        )

    def _compute_rects(self) -> dict[QWidget, QRect]:
        widgets = self._select_widgets()
        solver = _create_solver(self.fit_mode)
        split = self._find_split(widgets, solver)
        if split is None and self.fit_mode == "print":
            solver = _create_solver("edit")
            split = self._find_split(widgets, solver)
        if split is None:
            kept_widgets = widgets[:1]
            split = self._find_split(kept_widgets, solver)
            for widget in widgets[1:] if split else ():
                if larger_split := self._find_split([*kept_widgets, widget], solver):
                    kept_widgets.append(widget)
                    split = larger_split
        self.is_overflowing = split is None
        return solver.compute_rects(split or self._wide_split.filter_widgets(widgets[:1]), self.rect())

    def fit_cards(self) -> None:
        """Lay the cards out again. Call it after their contents change."""
        for card in self.cards:
            card.set_fit_mode(self.fit_mode)
        rects = self._compute_rects()
        for widget in [*self._unused_widgets, *self._wide_split.iter_widgets()]:
            if widget in rects:
                widget.setGeometry(rects[widget])
            widget.setVisible(widget in rects)
        self.arranged.emit()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 120)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_cards()
