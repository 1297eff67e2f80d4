"""The cosines of a few words, with either the angle and neighbors of a pair or the odd one out."""

import math
from dataclasses import replace

import numpy as np

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import SimilarityMode, SimilarityState
from wordscope.app.panels.analogy.shared import format_cosine
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.drawing import Drawing, Line, Marker, Points
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.heatmap import Heatmap, Matrix
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.analogy.word_group import (
    WordGroup,
    WordSimilarities,
    analyze_word_group,
    compare_words,
)
from wordscope.core.analysis.projection.linear import Projection
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import parse_analogy_fields, split_words
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats

_EXAMPLES = {
    "pair": (("good", "bad", "great", "excellent", "table"), ("增加", "减少", "增长", "提高", "河流")),
    "odd_one_out": (
        ("violin", "cello", "flute", "potato", "trumpet", "piano"),
        ("北京", "上海", "广州", "音乐", "南京"),
    ),
}
_OUTLIER_COLOR = 1
_PAIR_COLORS = (0, 1)


def _analyze_words(embedding: Embedding, text: str, _: Progress) -> WordGroup:
    return analyze_word_group(embedding, split_words(text, embedding))


def _compare_words(embedding: Embedding, text: str, pair: tuple[str, ...], _: Progress) -> WordSimilarities:
    return compare_words(embedding, split_words(text, embedding), pair)


def _create_group_drawing(projection: Projection) -> Drawing:
    """Draw the words of `projection`, whose first is the outlier, around their mean at the origin."""
    outlier, *words = projection.words
    outlier_position = projection.points[0]
    positions = projection.points[1:]
    mean = np.zeros(2)
    markers = [
        Marker(outlier_position, outlier, _OUTLIER_COLOR, outlier),
        Marker(mean, tr("mean"), "muted", is_hollow=True, is_bold=False),
    ]
    lines = [Line([mean, outlier_position], _OUTLIER_COLOR, 2)]
    lines += [Line([mean, position], "faint", 1.2) for position in positions]
    x_title, y_title = (tr("{ratio:.0%} of the variance", ratio=ratio) for ratio in projection.variance)
    return Drawing(Points(positions, words, radius=4.5), markers, lines, x_title=x_title, y_title=y_title)


def _create_arc(angle: float, radius: float) -> Floats:
    angles = np.linspace(0, angle, 60)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _create_angle_drawing(words: list[str], angle: float) -> Drawing:
    """Draw two unit vectors in their own plane, and the projection of the second onto the first."""
    origin = (0.0, 0.0)
    tips = (1.0, 0.0), (math.cos(angle), math.sin(angle))
    foot = (math.cos(angle), 0.0)
    lines = [
        Line(_create_arc(max(angle, math.pi / 2), 1), "line", 1.2),
        Line(_create_arc(angle, 0.22), "muted", 1.5),
        Line([origin, foot, tips[1]], "faint", 1.2, is_dashed=True),
    ]
    markers = []
    for word, tip, color in zip(words, tips, _PAIR_COLORS, strict=True):
        lines.append(Line([origin, tip], color, 2.5, has_arrow=True))
        markers.append(Marker(tip, word, color, word))
    markers.append(Marker(foot, f"cos θ = {format_cosine(foot[0])}", "muted", is_hollow=True, is_bold=False))
    return Drawing(markers=markers, lines=lines)


class SimilarityPanel(Panel[SimilarityState]):
    def build_ui(self) -> None:
        self.input_binding = Binding("words_text", self._get_words_text, self._set_words_text)
        self.controls.add_word_edit(
            self.input_binding,
            tr("Words"),
            tr("Two or more words, separated by commas or spaces."),
            placeholder="hot, cold, warm",
            char_width=34,
            multiple_words=True,
            is_primary=True,
        )
        modes: dict[SimilarityMode, str] = {"pair": tr("Pair"), "odd_one_out": tr("Odd one out")}
        self.controls.add_segments(
            Binding("mode", lambda: self.state.mode, self._set_mode),
            "",
            modes,
            tr("Compare two of the words, or find the word that is least similar to their mean."),
        )
        self.ranking_chart = BarChart()
        self.heatmap = Heatmap()
        self.plot = Plot(equal_aspect=True, show_ticks=False)
        self.neighbor_list = LinkList()
        self._ranking_card = self.create_card(self.ranking_chart)
        self._heatmap_card = self.create_card(self.heatmap)
        self._plot_card = self.create_card(self.plot)
        self._neighbor_card = self.create_card(self.neighbor_list)
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((self._ranking_card, 2), (self._heatmap_card, 3)), 1),
                (split_vertically((self._plot_card, 1), (self._neighbor_card, 1)), 1),
            ),
            split_vertically(
                (split_horizontally((self._ranking_card, 1), (self._plot_card, 1)), 1),
                (self._heatmap_card, 1),
                (self._neighbor_card, 1),
            ),
        )
        self.plot.zoom_changed.connect(self.bind_state(SimilarityState.zoom).set)
        self.heatmap.zoom_changed.connect(self.bind_state(SimilarityState.matrix_zoom).set)
        self.heatmap.item_clicked.connect(self._select_cell)
        self.ranking_chart.item_clicked.connect(self.bind_state(SimilarityState.pair).set)
        self._group_task = self.create_task(Message("Ranking"), _analyze_words)
        self._pair_task = self.create_task(Message("Ranking"), _compare_words)

    def _get_words_text(self) -> str:
        """Return the typed text, else an example that the model knows, else the words of the analogy."""
        if self.state.words_text is not None:
            return self.state.words_text
        vocabulary = self.known_words
        for example in _EXAMPLES[self.state.mode]:
            if len(known_words := [word for word in example if word in vocabulary]) >= 3:
                return ", ".join(known_words)
        view = self.workspace.view
        words = dict.fromkeys([*parse_analogy_fields(view.query, vocabulary), view.selected_word])
        return ", ".join(filter(None, words))

    def _set_words_text(self, text: str) -> None:
        self.update_state(words_text=text, pair=())

    def _set_mode(self, mode: SimilarityMode) -> None:
        self.update_state(mode=mode, zoom=())

    def _select_cell(self, cell: tuple[int, int]) -> None:
        if (matrix := self.heatmap.matrix) and cell[0] != cell[1]:
            self.update_state(pair=tuple(matrix.row_labels[index] for index in cell))

    def refresh_view(self) -> None:
        state = self.state
        embedding = self.workspace.get_embedding()
        result: WordSimilarities | WordGroup | None
        if state.mode == "pair":
            self._group_task.reset()
            result = self._pair_task.request(embedding, self._get_words_text(), state.pair)
        else:
            self._pair_task.reset()
            result = self._group_task.request(embedding, self._get_words_text())
        if result:
            self.draw_if_changed(self._draw_result, result)
        self.plot.set_zoom(state.zoom)
        self.heatmap.set_zoom(state.matrix_zoom)

    def _draw_result(self, result: WordSimilarities | WordGroup) -> None:
        self.card_grid.set_card_visible(self._neighbor_card, isinstance(result, WordSimilarities))
        if isinstance(result, WordSimilarities):
            self._draw_matrix(result.cosines, result.words, result.pair)
            self._draw_pair(result)
            self._draw_neighbors(result)
        else:
            self._draw_matrix(result.cosines, result.projection.words, None)
            self._draw_group(result)
        self.show_unknown_words(result.unknown_words)

    def _draw_matrix(self, cosines: Floats, words: list[str], pair: tuple[int, int] | None) -> None:
        hint = tr("Click a cell to choose the pair.") if pair else ""
        self._heatmap_card.set_title(tr("Pairwise cosine similarity"), hint=hint)
        self.heatmap.show_matrix(
            Matrix(
                cosines, words, words, tr("cosine"), is_signed=True, color_limit=1, format_value=format_cosine
            )
        )
        self.heatmap.mark_cells([pair] if pair else [])

    def _draw_pair(self, result: WordSimilarities) -> None:
        first, second = (result.words[index] for index in result.pair)
        cosines = dict(zip(result.words, result.cosines[result.pair[0]].tolist(), strict=True))
        del cosines[first]
        self._ranking_card.set_title(tr("Cosine similarity to {word}", word=first))
        bars = [
            Bar(word, cosines[word], link=word, key=(first, word))
            for word in sorted(cosines, key=cosines.__getitem__, reverse=True)
        ]
        self.ranking_chart.show_bars(
            [
                replace(bar, color=_PAIR_COLORS[1], is_bold=True) if bar.link == second else bar
                for bar in bars
            ],
            (0, 1),
        )
        angle = math.acos(cosines[second])
        self._plot_card.set_title(
            tr("Angle θ = {degrees:.1f}°", degrees=math.degrees(angle)),
            tr("unit vectors, in their own plane"),
        )
        drawing = _create_angle_drawing([first, second], angle)
        min_x, max_x, _, max_y = drawing.compute_bounds()
        self.plot.show_drawing(drawing, (min_x, max_x, -0.12, max_y))
        self.set_formula(
            r"\cos\theta = \frac{x \cdot y}{\|x\| \, \|y\|} = "
            rf"{format_decimal(cosines[second])}, \qquad \theta = {math.degrees(angle):.1f}^\circ",
            f"x = {first},   y = {second}",
        )

    def _draw_neighbors(self, result: WordSimilarities) -> None:
        shared_words = result.shared_neighbors
        self._neighbor_card.set_title(
            tr("Neighbours"),
            tr("{count} of the top {top} are shared", count=len(shared_words), top=len(result.neighbors[0])),
        )
        groups = [LinkGroup(tr("Shared"), shared_words, 2)] if shared_words else []
        for index, matches, color in zip(result.pair, result.neighbors, _PAIR_COLORS, strict=True):
            words = [match.word for match in matches if match.word not in shared_words]
            groups.append(LinkGroup(tr("Only {word}", word=result.words[index]), words, color))
        self.neighbor_list.show_groups(groups)

    def _draw_group(self, group: WordGroup) -> None:
        outlier = group.matches[0]
        self._ranking_card.set_title(
            tr("The odd one out is {word}", word=outlier.word),
            tr("cosine similarity to the mean, lowest first"),
        )
        outlier_bar, *bars = create_match_bars(group.matches)
        self.ranking_chart.show_bars([replace(outlier_bar, color=_OUTLIER_COLOR), *bars], (0, 1))
        self._plot_card.set_title(
            tr("Projection around the mean"), tr("Two dimensions understate the distances.")
        )
        self.plot.show_drawing(_create_group_drawing(group.projection))
        self.set_formula(
            rf"m = \frac{{1}}{{{len(group.matches)}}} \sum_i \frac{{x_i}}{{\|x_i\|}}, \qquad "
            rf"\min_i \cos(x_i, m) = {format_decimal(outlier.score)}",
            tr("m: the mean of the unit vectors; the minimum is at {word}", word=outlier.word),
        )
