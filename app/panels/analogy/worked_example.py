"""An analogy of four draggable two-dimensional vectors, with every intermediate value."""

from dataclasses import replace
from functools import partial

import numpy as np

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import AnalogyExampleState, Point
from wordscope.app.panels.analogy.shared import format_ranking_subtitle
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.drawing import Drawing, Line, Marker, Position
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.plot import Plot
from wordscope.app.plots.table import Records, RecordTable
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.analogy.worked_example import PlaneAnalogy, solve_plane_analogy
from wordscope.core.errors import InputError

_MAX_COORDINATE = 5.0
_PLOT_BOUNDS = (-0.15, 1.0, -0.1, 1.2)  # Constant, so that the plot does not move during a drag.
_ORIGIN = (0.0, 0.0)
_ANGLES = np.linspace(0, 2 * np.pi, 120)
_GUIDE_LINES = (
    Line(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), "line", 1.2),
    Line([(-3 * _MAX_COORDINATE, 0), (3 * _MAX_COORDINATE, 0)], "line", 1.2),
    Line([(0, -3 * _MAX_COORDINATE), (0, 3 * _MAX_COORDINATE)], "line", 1.2),
)


def _format_point(point: Position, decimals: int = 2) -> str:
    return f"({format_decimal(point[0], decimals)}, {format_decimal(point[1], decimals)})"


def _create_drawing(words: list[str], points: tuple[Point, ...], analogy: PlaneAnalogy | None) -> Drawing:
    markers = []
    lines = list(_GUIDE_LINES)
    for color, (word, point) in enumerate(zip(words, points, strict=True)):
        markers.append(Marker(point, word, color, word, is_movable=True))
        lines.append(Line([_ORIGIN, point], color, 1.3, opacity=0.55))
    if analogy:
        a, b, c, _ = analogy.input_vectors
        query = analogy.query_vector
        markers.append(Marker(query, tr("query"), "accent", is_hollow=True))
        lines.append(Line([_ORIGIN, query], "accent", 1.3, is_dashed=True))
        lines += [Line(endpoints, width=2.5, has_arrow=True) for endpoints in ([a, b], [c, query])]
    return Drawing(markers=markers, lines=lines)


class AnalogyExamplePanel(Panel[AnalogyExampleState]):
    def build_ui(self) -> None:
        man, woman, king, _ = self._words = tr("man woman king queen").split()
        self._expression = f"{woman} − {man} + {king}"
        controls = self.controls
        controls.add_checkbox(
            self.bind_state(AnalogyExampleState.normalize_inputs), tr("Normalize the inputs")
        )
        controls.add_checkbox(
            self.bind_state(AnalogyExampleState.keep_inputs), tr("Keep the inputs in the ranking")
        )
        popover = controls.add_popover(tr("Coordinates"))
        for index, word in enumerate(self._words):
            for axis, axis_name in enumerate("xy"):
                name = f"{word} {axis_name}"
                binding = Binding(
                    name,
                    partial(self._get_coordinate, index, axis),
                    partial(self._set_coordinate, index, axis),
                )
                popover.add_number(binding, name, -_MAX_COORDINATE, _MAX_COORDINATE, decimals=2, step=0.05)
        controls.add_button("reset", tr("Reset"), self._reset_state, tr("Restore the four vectors."))

        self.plot = Plot(equal_aspect=True)
        self.ranking_chart = BarChart()
        self.table = RecordTable()
        plot_card = self.create_card(self.plot, self._expression, hint=tr("Drag any of the four words."))
        self._ranking_card = self.create_card(self.ranking_chart)
        self._table_card = self.create_card(self.table)
        self.card_grid.arrange_cards(
            split_horizontally(
                (plot_card, 6), (split_vertically((self._table_card, 1), (self._ranking_card, 1)), 5)
            ),
            split_vertically((plot_card, 5), (self._table_card, 3.4), (self._ranking_card, 2.2)),
        )
        self.plot.marker_moved.connect(self._on_marker_moved)
        self.plot.zoom_changed.connect(self.bind_state(AnalogyExampleState.zoom).set)

    def _get_coordinate(self, index: int, axis: int) -> float:
        return self.state.points[index][axis]

    def _set_coordinate(self, index: int, axis: int, value: float) -> None:
        x, y = self.state.points[index]
        self._set_point(index, (value, y) if axis == 0 else (x, value))

    def _set_point(self, index: int, point: Point) -> None:
        points = list(self.state.points)
        points[index] = point
        man, woman, king, queen = points
        self.update_state(points=(man, woman, king, queen))

    def _reset_state(self) -> None:
        self.workspace.set_view(self.workspace.view.replace_panel_state(self.key, AnalogyExampleState()))

    def _on_marker_moved(self, index: int, x: float, y: float) -> None:
        """Clip the point to the visible range, and round it so that the results can be checked on paper."""
        minima, maxima = np.clip(self.plot.view_box.viewRange(), -_MAX_COORDINATE, _MAX_COORDINATE).T
        x, y = np.clip((x, y), minima, maxima).round(2).tolist()
        self._set_point(index, (x, y))

    def refresh_view(self) -> None:
        self.draw_if_changed(self._draw_example, self.state, self.workspace.view.selected_word)

    def _draw_example(self, state: AnalogyExampleState, selected_word: str) -> None:
        try:
            analogy = solve_plane_analogy(
                state.points, not state.normalize_inputs, state.keep_inputs, self._words
            )
        except InputError as error:  # A notice over all cards would prevent dragging the points.
            analogy = None
            for card in (self._table_card, self._ranking_card):
                card.set_title("")
                card.show_placeholder(self.format_error(error))
            self.set_formula(r"q = x_b - x_a + x_c = 0")
        if analogy:
            self._draw_table(state.points, analogy)
            self._draw_ranking(analogy)
            self._draw_formula(analogy, selected_word if selected_word in self._words else self._words[-1])
        self.plot.show_drawing(_create_drawing(self._words, state.points, analogy), _PLOT_BOUNDS)
        self.plot.set_zoom(state.zoom)

    def _draw_table(self, points: tuple[Point, ...], analogy: PlaneAnalogy) -> None:
        subtitle = tr(
            "norm {norm}, unit vector {direction}",
            norm=format_decimal(analogy.query_norm, 4),
            direction=_format_point(analogy.query_direction, 4),
        )
        self._table_card.set_title(f"q = {_format_point(analogy.query_vector)}", subtitle)
        header = [tr("word"), tr("vector"), "x · q / ‖q‖", tr("norm")]
        columns = (
            self._words,
            map(_format_point, points),
            analogy.dot_products.tolist(),
            analogy.norms.tolist(),
        )
        rows = list(zip(*columns, strict=True))
        self.table.show_records(
            Records.from_rows(
                header, rows, link_columns=[0], format_float=lambda value: format_decimal(value, 4)
            )
        )

    def _draw_ranking(self, analogy: PlaneAnalogy) -> None:
        answer = analogy.answer
        title = tr("The answer is {word}", word=answer.matches[0].word) if answer.matches else tr("No answer")
        self._ranking_card.set_title(title, format_ranking_subtitle(answer))
        bars = []
        for bar in create_match_bars(answer.merged()):
            index = self._words.index(bar.link)
            if analogy.norms[index]:  # The cosine of a zero vector is undefined.
                bars.append(replace(bar, text=format_decimal(analogy.cosines[index], 4), color=index))
        self.ranking_chart.show_bars(bars, (-1, 1))

    def _draw_formula(self, analogy: PlaneAnalogy, word: str) -> None:
        index = self._words.index(word)
        a, b, c, _ = map(_format_point, analogy.input_vectors)
        latex = f"q = {b} - {a} + {c} = {_format_point(analogy.query_vector)}"
        if norm := analogy.norms[index]:
            latex += (
                r", \quad \cos(q, x) = \frac{(q / \|q\|) \cdot x}{\|x\|} = "
                rf"\frac{{{format_operand(analogy.dot_products[index], 4)}}}{{{format_operand(norm, 4)}}} = "
                + format_decimal(analogy.cosines[index], 4)
            )
        self.set_formula(latex, f"q = {self._expression},   x = {word}")
