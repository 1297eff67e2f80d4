"""One query ranked by cosine similarity and by Euclidean distance, and the norms that make them differ."""

from dataclasses import replace

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import DistanceState
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.drawing import Drawing, Line, Marker, Points
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.plot import Plot
from wordscope.app.style.theme import ColorKey
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.analogy.metrics import MetricComparison, compare_metrics
from wordscope.core.analysis.analogy.offsets import compute_norms_by_rank
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import format_expression, parse_expression
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_COSINE_COLOR = 0
_DISTANCE_COLOR = 1
_MEDIAN_COLOR = 2
_SHARED_COLOR = "muted"


def _compute_rankings(
    embedding: Embedding, expression: str, match_count: int, raw: bool, keep_inputs: bool, _: Progress
) -> MetricComparison:
    return compare_metrics(embedding, parse_expression(expression, embedding), match_count, raw, keep_inputs)


def _sample_norms(embedding: Embedding, _: Progress) -> tuple[Points, Line]:
    """Return the norms of a sample of words against log10 of their rank, and the median curve."""
    sample = compute_norms_by_rank(embedding)
    positions = np.column_stack([np.log10(sample.ranks), sample.norms])
    words = embedding.vocabulary.get_words(sample.ranks - 1)
    median_line = Line(np.column_stack([np.log10(sample.trend_ranks), sample.trend_norms]), _MEDIAN_COLOR, 2)
    return Points(positions, words, ["faint"], show_labels=False, radius=3), median_line


def _get_word_color(comparison: MetricComparison, word: str) -> ColorKey:
    if word in comparison.shared_words:
        return _SHARED_COLOR
    is_cosine_match = any(match.word == word for match in comparison.cosine_answer.matches)
    return _COSINE_COLOR if is_cosine_match else _DISTANCE_COLOR


def _annotate_bar(comparison: MetricComparison, bar: Bar) -> Bar:
    statistics = comparison.word_statistics[bar.link]
    tooltip = tr(
        "{word}: norm {norm}, frequency rank {rank:,}",
        word=bar.link,
        norm=format_decimal(statistics.norm, 2),
        rank=statistics.frequency_rank,
    )
    return replace(bar, color=_get_word_color(comparison, bar.link), tooltip=tooltip)


class DistancePanel(Panel[DistanceState]):
    def build_ui(self) -> None:
        self.input_binding = self.workspace.bind_view(View.query)
        self.controls.add_word_edit(
            self.input_binding,
            tr("Query"),
            tr("A word, an analogy or a weighted sum of words."),
            placeholder="king - man + woman",
            char_width=28,
            multiple_words=True,
            is_primary=True,
        )
        popover = self.controls.add_popover()
        popover.add_number(
            self.bind_state(DistanceState.match_count), tr("Words"), 1, 50, tr("The length of each ranking.")
        )
        popover.add_checkbox(self.bind_state(DistanceState.keep_inputs), tr("Keep the inputs in the ranking"))
        popover.add_checkbox(
            self.bind_state(DistanceState.raw),
            tr("Raw vectors for the cosine too"),
            tr("Euclidean distance always uses unnormalized vectors."),
        )

        self.cosine_chart = BarChart()
        self.distance_chart = BarChart()
        self.plot = Plot(log_x=True)
        self._cosine_card = self.create_card(self.cosine_chart, priority=1)
        self._distance_card = self.create_card(self.distance_chart, priority=1)
        plot_card = self.create_card(
            self.plot,
            tr("Norm against frequency"),
            tr("Only distance depends on the norm. Curve: the median. Dashes: the query."),
        )
        rankings = (self._cosine_card, 1), (self._distance_card, 1)
        self.card_grid.arrange_cards(
            split_horizontally(*rankings, (plot_card, 1.9)),
            split_vertically((split_horizontally(*rankings), 5), (plot_card, 6)),
        )
        self.plot.zoom_changed.connect(self.bind_state(DistanceState.zoom).set)
        self._ranking_task = self.create_task(Message("Ranking"), _compute_rankings)
        self._norm_task = self.create_task(Message("Computing norms"), _sample_norms)

    def refresh_view(self) -> None:
        state = self.state
        view = self.workspace.view
        embedding = self.workspace.get_embedding()
        comparison = self._ranking_task.request(
            embedding, view.query, state.match_count, state.raw, state.keep_inputs
        )
        norm_sample = self._norm_task.request(embedding)
        if comparison and norm_sample:
            self.draw_if_changed(self._draw_rankings, comparison)
            self.draw_if_changed(self._draw_norms, comparison, *norm_sample)
            self.draw_if_changed(self._draw_formula, comparison, view.selected_word)
        self.plot.set_zoom(state.zoom)

    def _draw_rankings(self, comparison: MetricComparison) -> None:
        for card, chart, title, answer, value_range in (
            (self._cosine_card, self.cosine_chart, tr("Cosine similarity"), comparison.cosine_answer, (0, 1)),
            (
                self._distance_card,
                self.distance_chart,
                tr("Euclidean distance"),
                comparison.distance_answer,
                None,
            ),
        ):
            median_norm = format_decimal(comparison.compute_median_norm(answer), 2)
            card.set_title(title, tr("Median norm {norm}", norm=median_norm) if answer.matches else "")
            chart.show_bars(
                [_annotate_bar(comparison, bar) for bar in create_match_bars(answer.matches)], value_range
            )
            if not answer.matches:
                card.show_placeholder(tr("Every word is an input, so none is left to rank."))

    def _draw_norms(self, comparison: MetricComparison, points: Points, median_line: Line) -> None:
        markers = []
        for word, statistics in comparison.word_statistics.items():
            position = np.log10(statistics.frequency_rank), statistics.norm
            markers.append(Marker(position, word, _get_word_color(comparison, word), word, is_bold=False))
        markers.sort(
            key=lambda marker: marker.color == _SHARED_COLOR
        )  # Words of one ranking get labels first.
        query_positions = [(x, comparison.query_norm) for x in points.positions[[0, -1], 0]]
        self.plot.show_drawing(
            Drawing(
                points,
                markers,
                [median_line, Line(query_positions, "accent", 1.2, is_dashed=True)],
                legend=[(tr("only by cosine"), _COSINE_COLOR), (tr("only by distance"), _DISTANCE_COLOR)],
                x_title=tr("frequency rank (rarer to the right)"),
                y_title=tr("vector norm"),
            )
        )

    def _draw_formula(self, comparison: MetricComparison, selected_word: str) -> None:
        latex = r"\|q - x\|^2 = \|q\|^2 + \|x\|^2 - 2 \|q\| \, \|x\| \cos(q, x)"
        legend = f"q = {format_expression(comparison.distance_answer.query.terms)}"
        if matches := comparison.distance_answer.matches:
            match = next((match for match in matches if match.word == selected_word), matches[0])
            statistics = comparison.word_statistics[match.word]
            query_norm = format_operand(comparison.query_norm, 2)
            word_norm = format_operand(statistics.norm, 2)
            latex += (
                rf" = {query_norm}^2 + {word_norm}^2 - 2 \times {query_norm} \times {word_norm}"
                rf" \times {format_operand(statistics.cosine)} = {format_operand(match.score, 2)}^2"
            )
            legend += f",   x = {match.word}"
        self.set_formula(latex, legend)
