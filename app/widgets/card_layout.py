"""The geometry of nested rows and columns of widgets, from their weights and required sizes."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QWidget


@dataclass(frozen=True)
class Split:
    """A row or column of widgets and nested splits, each with its weight."""

    is_horizontal: bool
    children: Sequence[tuple[QWidget | Split, float]]

    def iter_area_fractions(self) -> Iterator[tuple[QWidget, float]]:
        """Yield each widget, depth first, with the fraction of the area that the weights give it."""
        total_weight = sum(weight for _, weight in self.children)
        for child, weight in self.children:
            fractions = child.iter_area_fractions() if isinstance(child, Split) else [(child, 1.0)]
            yield from ((widget, fraction * weight / total_weight) for widget, fraction in fractions)

    def iter_widgets(self) -> Iterator[QWidget]:
        return (widget for widget, _ in self.iter_area_fractions())

    def filter_widgets(self, widgets: Container[QWidget]) -> Split:
        """Return the split with only `widgets`, and without empty nested splits."""
        children: list[tuple[QWidget | Split, float]] = []
        for child, weight in self.children:
            if isinstance(child, Split):
                if (nested := child.filter_widgets(widgets)).children:
                    children.append((nested, weight))
            elif child in widgets:
                children.append((child, weight))
        return Split(self.is_horizontal, children)


def distribute_length(length: int, weights: Sequence[float], minimums: Sequence[int]) -> list[int]:
    """Divide `length` in proportion to `weights`, with no part below its minimum if their sum allows it."""
    if sum(minimums) >= length:
        return [max(length, 0) * minimum // max(sum(minimums), 1) for minimum in minimums]
    lengths = list(minimums)
    remaining_weight = sum(weights)
    for index in sorted(range(len(weights)), key=lambda index: -minimums[index] / weights[index]):
        lengths[index] = max(minimums[index], int(length * weights[index] / remaining_weight + 1e-6))
        length -= lengths[index]
        remaining_weight -= weights[index]
    return lengths


@dataclass(frozen=True)
class LayoutSolver:
    """Widths are assigned first, because a widget's required height may depend on its width."""

    get_width: Callable[[QWidget], int]
    get_height: Callable[[QWidget, int], int]
    spacing: int

    def _sum_lengths(self, lengths: Sequence[int]) -> int:
        return sum(lengths) + self.spacing * (len(lengths) - 1)

    def _divide_length(self, split: Split, length: int, minimums: Sequence[int]) -> list[int]:
        weights = [weight for _, weight in split.children]
        return distribute_length(length - self.spacing * (len(weights) - 1), weights, minimums)

    def _divide_width(self, split: Split, width: int) -> list[int]:
        if not split.is_horizontal:
            return [width] * len(split.children)
        return self._divide_length(split, width, [self.measure_width(child) for child, _ in split.children])

    def _measure_child_heights(self, split: Split, width: int) -> list[int]:
        pairs = zip(split.children, self._divide_width(split, width), strict=True)
        return [self.measure_height(child, child_width) for (child, _), child_width in pairs]

    def measure_width(self, node: QWidget | Split) -> int:
        if not isinstance(node, Split):
            return self.get_width(node)
        widths = [self.measure_width(child) for child, _ in node.children]
        return self._sum_lengths(widths) if node.is_horizontal else max(widths, default=0)

    def measure_height(self, node: QWidget | Split, width: int) -> int:
        if not isinstance(node, Split):
            return self.get_height(node, width)
        heights = self._measure_child_heights(node, width)
        return max(heights, default=0) if node.is_horizontal else self._sum_lengths(heights)

    def can_fit(self, split: Split, size: QSize) -> bool:
        if self.measure_width(split) > size.width():
            return False
        return self.measure_height(split, size.width()) <= size.height()

    def compute_rects(self, node: QWidget | Split, rect: QRect) -> dict[QWidget, QRect]:
        """Return the rectangle of each widget of `node` inside `rect`."""
        if not isinstance(node, Split):
            return {node: rect}
        if node.is_horizontal:
            lengths = self._divide_width(node, rect.width())
        else:
            lengths = self._divide_length(
                node, rect.height(), self._measure_child_heights(node, rect.width())
            )
        rects: dict[QWidget, QRect] = {}
        offset = 0
        for (child, _), length in zip(node.children, lengths, strict=True):
            if node.is_horizontal:
                child_rect = QRect(rect.x() + offset, rect.y(), length, rect.height())
            else:
                child_rect = QRect(rect.x(), rect.y() + offset, rect.width(), length)
            rects |= self.compute_rects(child, child_rect)
            offset += length + self.spacing
        return rects
