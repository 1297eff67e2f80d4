"""The contents of a plot, as plain values in data coordinates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.app.style.theme import ColorKey
from wordscope.core.utils.arrays import Floats, Ints

type Position = Sequence[float] | Floats
type Bounds = tuple[float, float, float, float]  # Minimum x, maximum x, minimum y, maximum y.


@dataclass(frozen=True, eq=False)
class Points:
    """A scatter, labelled in index order and colored by `color_indices` or by `values` in [0, 1]."""

    positions: Floats  # Shape (points, 2).
    labels: Sequence[str] = ()
    colors: Sequence[ColorKey] = ("accent",)
    color_indices: Ints | None = None
    values: Floats | None = None
    show_labels: bool = True
    has_links: bool = True  # Whether a click emits the label.
    radius: float = 3.5
    active_indices: Ints | None = None  # Ascending. If set, the other points are gray and have no labels.
    highlighted_indices: Ints | None = None  # Ascending. These are drawn on top and labelled first.
    label_threshold: int | None = None  # Labels appear only if at most this many active points are visible.
    get_tooltip: Callable[[int], str] | None = None  # By default, the tooltip of a point is its label.


@dataclass(frozen=True, eq=False)
class Marker:
    """A point that is drawn on top and labelled before all others."""

    position: Position
    label: str
    color: ColorKey = "text"
    link: str = ""
    is_hollow: bool = False
    is_bold: bool = True
    is_movable: bool = False
    tooltip: str = ""  # By default, the label.


@dataclass(frozen=True, eq=False)
class AreaLabel:
    """The name of an area, shown at the zoom levels at which its `diameter` suits the view."""

    position: Position
    text: str
    diameter: float
    spread: float  # The label is beside the area if it would hide the points within this distance.
    is_top_level: bool = False  # It is shown however far the view is zoomed out.
    indices: Ints | None = None  # Of the points in the area.


@dataclass(frozen=True, eq=False)
class Line:
    positions: Floats | Sequence[Position]
    color: ColorKey = "accent"
    width: float = 2
    is_dashed: bool = False
    has_arrow: bool = False
    has_dots: bool = False
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Regions:
    """A grid of indices into `colors` that covers `bounds`; row 0 is at the minimum y."""

    color_indices: Ints
    colors: Sequence[ColorKey]
    bounds: Bounds


@dataclass(frozen=True, eq=False)
class Drawing:
    points: Points | None = None
    markers: Sequence[Marker] = ()
    lines: Sequence[Line] = ()
    regions: Regions | None = None
    legend: Sequence[tuple[str, ColorKey]] = ()
    x_title: str = ""
    y_title: str = ""
    area_labels: Sequence[AreaLabel] = ()  # In order of priority.
    show_origin: bool = False  # Draws the zero lines, and ticks even in a plot that has none.

    def compute_bounds(self) -> Bounds:
        """Return the bounds of `regions`, or else the bounding box of all positions."""
        if self.regions:
            return self.regions.bounds
        groups = [
            [marker.position for marker in self.markers],
            *(line.positions for line in self.lines),
            self.points.positions if self.points else (),
        ]
        arrays = [np.asarray(group).reshape(-1, 2) for group in groups if len(group)]
        min_x, max_x, min_y, max_y = (
            float(reduce([reduce(array[:, axis]) for array in arrays] or 0))
            for axis in (0, 1)
            for reduce in (np.min, np.max)
        )
        return min_x, max_x, min_y, max_y
