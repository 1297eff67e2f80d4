"""Clickable labels that wrap like text, in groups under headings."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from wordscope.app.i18n import tr
from wordscope.app.plots.chart import ChartWidget, HitRegion
from wordscope.app.plots.figure import (
    ALIGN_CENTER,
    TableData,
    draw_text,
    fill_rounded_rect,
    measure_max_width,
)
from wordscope.app.style.theme import ColorKey, theme

_LINE_HEIGHT = 22
_SPACING = 4


@dataclass(frozen=True)
class LinkGroup:
    heading: str
    labels: Sequence[str]
    color: ColorKey = "accent"
    tooltips: Sequence[str] = ()
    key: object = None  # Emitted by `item_clicked` for a click on the heading.
    fraction: float | None = None  # In [0, 1], drawn as a bar under the heading.


def _measure_chip_width(label: str) -> float:
    return measure_max_width([label]) + theme.scale_pixels(14)


class LinkList(ChartWidget):
    """Divides the height equally among the groups, and shows the labels that fit."""

    def __init__(self) -> None:
        super().__init__()
        self.groups: list[LinkGroup] = []

    def show_groups(self, groups: Sequence[LinkGroup]) -> None:
        """Show `groups` from top to bottom."""
        if list(groups) != self.groups:
            self.groups = list(groups)
            self.invalidate_content()

    def get_table(self) -> TableData:
        rows = [(group.heading, label) for group in self.groups for label in group.labels]
        return [tr("group"), tr("word")], rows

    def get_required_width(self) -> float:
        heading_width = measure_max_width((group.heading for group in self.groups), 0.92, True)
        label_width = measure_max_width(label for group in self.groups for label in group.labels)
        return max(heading_width, label_width, theme.scale_pixels(150)) + theme.scale_pixels(24)

    def get_required_height(self, width: float, max_row_count: int) -> float:
        """Return the height of all labels or, if they exceed `max_row_count` lines, of one line a group."""
        line_height = theme.scale_pixels(_LINE_HEIGHT)
        gap = theme.scale_pixels(_SPACING)
        line_counts = [self._count_lines(group, width - 2 * gap) for group in self.groups]
        line_count = max(line_counts, default=0)
        heading_count = int(any(group.heading for group in self.groups))
        if (line_count + heading_count) * len(self.groups) > max_row_count // 2:
            line_count = min(line_count, max(max_row_count // 2 // len(self.groups) - heading_count, 1))
        has_fraction_bars = line_count > 1 and any(group.fraction is not None for group in self.groups)
        spacing = 4 * gap if has_fraction_bars else gap * min(line_count - 1, 1)
        return len(self.groups) * (heading_count * line_height + line_count * (line_height + gap) + spacing)

    def _count_lines(self, group: LinkGroup, width: float) -> int:
        line_count = 1
        left = 0.0
        for label in group.labels:
            chip_width = _measure_chip_width(label)
            if left and left + chip_width > width + 0.5:
                line_count += 1
                left = 0
            left += chip_width + theme.scale_pixels(_SPACING)
        return line_count

    def paint_content(self, painter: QPainter, rect: QRectF) -> None:
        line_height = theme.scale_pixels(_LINE_HEIGHT)
        gap = theme.scale_pixels(_SPACING)
        rect = rect.adjusted(gap, 0, -gap, 0)
        group_height = rect.height() / max(len(self.groups), 1)
        is_compact = group_height < 2 * line_height + 4 * gap  # The fraction bar is then behind the heading.
        heading_width = measure_max_width([group.heading for group in self.groups], 0.92, True) + 2 * gap
        # If a group has less than two lines, its heading is beside its labels.
        is_inline = (
            len(self.groups) > 1 and group_height < 2 * line_height and heading_width < rect.width() / 2
        )
        indent = heading_width if is_inline else 0
        min_height = line_height if is_inline else 2 * line_height
        top = 0.0
        for index, group in enumerate(self.groups):
            if index and group.heading and top + min_height - 3 > rect.height():
                break  # A heading is never shown without labels.
            height = max((rect.height() - top) / (len(self.groups) - index), min_height)
            bottom = min(top + height, rect.height())
            if group.heading and top + line_height <= bottom:
                heading_rect = QRectF(rect.left(), top, indent or rect.width(), line_height - 2)
                if is_compact and group.fraction is not None:
                    bar = heading_rect.adjusted(-2, 1, -heading_rect.width() * (1 - group.fraction), -2)
                    fill_rounded_rect(painter, bar, theme.get_color(group.color, 0.15))
                draw_text(painter, heading_rect, group.heading, group.color, size=0.92, is_bold=True)
                self.hit_regions.append(HitRegion(heading_rect, group.heading, key=group.key))
                top += 0 if is_inline else line_height - 2
            if group.fraction is not None and not is_compact:
                bar = QRectF(rect.left(), top, rect.width(), gap)
                fill_rounded_rect(painter, bar, theme.get_color("line"), 2)
                bar.setWidth(rect.width() * group.fraction)
                fill_rounded_rect(painter, bar, theme.get_color(group.color), 2)
                top += 2 * gap
            labels_rect = QRectF(rect.left() + indent, top, rect.width() - indent, bottom - top)
            top = self._paint_labels(painter, group, labels_rect) + (gap if is_compact else 2 * gap)

    def _paint_labels(self, painter: QPainter, group: LinkGroup, rect: QRectF) -> float:
        """Paint the labels that fit in `rect`, and return the bottom of the last one."""
        height = theme.scale_pixels(_LINE_HEIGHT)
        gap = theme.scale_pixels(_SPACING)
        left = rect.left()
        top = bottom = rect.top()
        for index, label in enumerate(group.labels):
            width = min(_measure_chip_width(label), rect.width())
            if left + width > rect.right() + 0.5:
                left = rect.left()
                top += height + gap
            if top + height > rect.bottom() + 1:
                break
            chip = QRectF(left, top, width, height)
            is_highlighted = label == self.highlighted_label
            fill_color, text_color = ("selected", "selected") if is_highlighted else (group.color, "text")
            fill_rounded_rect(painter, chip, theme.get_color(fill_color, 0.13), 6)
            draw_text(painter, chip.adjusted(4, 0, -4, 0), label, text_color, ALIGN_CENTER)
            self.hit_regions.append(HitRegion(chip, group.tooltips[index] if group.tooltips else "", label))
            left += width + gap
            bottom = top + height
        return bottom
