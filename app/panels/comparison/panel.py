"""Two models side by side: a word's neighbors, an analogy, an aligned projection, and the largest shifts."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.comparison import ComparisonState
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.drawing import Drawing, Line, Points
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.comparison import (
    Alignment,
    JointProjection,
    NeighborOverlap,
    align,
    neighbour_overlap,
)
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import format_expression, split_words
from wordscope.core.embedding.queries import Answer, ask
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.vocabulary import Vocabulary

_MODEL_INDICES = (0, 1)  # Also the colors of the models.
_ANSWER_COUNT = 6
_PROJECTED_NEIGHBOR_COUNT = 6
_PROJECTED_ANCHOR_COUNT = 12
_SHIFTED_WORD_COUNT = 60


def _compute_overlap(first: Embedding, second: Embedding, word: str, _: Progress) -> NeighborOverlap:
    if first.vocabulary.find_rows(word) or second.vocabulary.find_rows(word):
        return neighbour_overlap(first, second, word)
    return NeighborOverlap([], [], [], 0)


def _answer_query(embedding: Embedding, query: str, _: Progress) -> Answer:
    return ask(embedding, query, top=_ANSWER_COUNT)


def _project_words(alignment: Alignment, words: tuple[str, ...], _: Progress) -> JointProjection:
    return alignment.project(words)


def _create_drawing(projection: JointProjection, titles: list[str]) -> Drawing:
    first, second = projection.first, projection.second
    positions = np.concatenate([first.points, second.points])
    model_indices = np.repeat(_MODEL_INDICES, [len(first.words), len(second.words)])
    lines = [
        Line([first.points[first_index], second.points[second_index]], "faint", 1.3, has_arrow=True)
        for first_index, second_index in projection.links
    ]
    x_title, y_title = (tr("{ratio:.0%} of the variance", ratio=ratio) for ratio in first.variance)
    return Drawing(
        Points(positions, first.words + second.words, _MODEL_INDICES, model_indices, radius=4),
        lines=lines,
        legend=list(zip(titles, _MODEL_INDICES, strict=True)),
        x_title=x_title,
        y_title=y_title,
    )


class ComparisonPanel(Panel[ComparisonState]):
    def build_ui(self) -> None:
        self._add_controls()
        self.neighbor_charts = BarChart(), BarChart()
        self.answer_charts = BarChart(), BarChart()
        self.plot = Plot(equal_aspect=True, show_ticks=False)
        self.shift_list = LinkList()
        self._neighbor_cards = [self.create_card(chart) for chart in self.neighbor_charts]
        self._answer_cards = [self.create_card(chart) for chart in self.answer_charts]
        self._plot_card = self.create_card(self.plot)
        self._shift_card = self.create_card(self.shift_list)
        neighbors = split_horizontally(*((card, 1) for card in self._neighbor_cards))
        answers = split_horizontally(*((card, 1) for card in self._answer_cards))
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((neighbors, 3), (answers, 2)), 11),
                (split_vertically((self._plot_card, 3), (self._shift_card, 1)), 10),
            ),
            split_vertically(
                (neighbors, 3),
                (answers, 2.2),
                (split_horizontally((self._plot_card, 2), (self._shift_card, 1)), 4.4),
            ),
        )
        self.plot.zoom_changed.connect(self.bind_state(ComparisonState.zoom).set)
        self._overlap_task = self.create_task(Message("Finding neighbours"), _compute_overlap)
        self._answer_tasks = [
            self.create_task(Message("Ranking"), _answer_query, error_card=card)
            for card in self._answer_cards
        ]
        self._alignment_task = self.create_task(Message("Aligning"), align, error_card=self._shift_card)
        self._projection_task = self.create_task(
            Message("Projecting"), _project_words, error_card=self._plot_card
        )

    def _add_controls(self) -> None:
        controls = self.controls
        model_binding = Binding("second_model", self._get_second_model, self._set_second_model)
        controls.add_asset_choice(model_binding, tr("Compare with"), "vectors", tr("The second model."))
        controls.add_button(
            "swap", tr("Swap"), self._swap_models, tr("Make the second model the active one.")
        )
        self.input_binding = self.workspace.bind_view(View.selected_word)
        controls.add_word_edit(
            self.input_binding,
            tr("Word"),
            tr("The word whose neighbours are compared."),
            char_width=9,
            is_primary=True,
        )
        controls.add_word_edit(
            self.workspace.bind_view(View.query),
            tr("Analogy"),
            placeholder="king - man + woman",
            char_width=21,
            multiple_words=True,
        )
        controls.add_popover().add_word_edit(
            self.bind_state(ComparisonState.words_text),
            tr("Words to project"),
            placeholder=tr("The word and its neighbours"),
            char_width=34,
            multiple_words=True,
        )

    def _get_second_model(self) -> str:
        """Return the name of an inactive model: the stored one, else the last opened, else a bundled one."""
        workspace = self.workspace
        assets = [
            asset
            for asset in workspace.library.list_assets("vectors")
            if asset.name != workspace.view.vectors
        ]
        stored_assets = [asset for asset in assets if asset.name == self.state.second_model]
        user_assets = [asset for asset in reversed(assets) if not asset.is_bundled]
        compatible_assets = [
            asset for asset in workspace.list_compatible_assets("vectors") if asset in assets
        ]
        return next((asset.name for asset in stored_assets + user_assets + compatible_assets), "")

    def _set_second_model(self, name: str) -> None:
        """Store `name`. If it is the active model, the two models swap."""
        with self.workspace.batch_changes():
            if name == self.workspace.view.vectors:
                self.workspace.activate_asset("vectors", self._get_second_model() or name)
            self.update_state(second_model=name)

    def get_lookup_vocabularies(self) -> dict[str, Vocabulary]:
        vocabularies = super().get_lookup_vocabularies()
        if asset := self.workspace.library.find_asset("vectors", self._get_second_model()):
            vocabularies[asset.title] = asset.value.vocabulary
        return vocabularies

    def _swap_models(self) -> None:
        self._set_second_model(self.workspace.view.vectors)

    def refresh_view(self) -> None:
        workspace = self.workspace
        view = workspace.view
        assets = workspace.get_asset("vectors"), workspace.get_asset("vectors", self._get_second_model())
        first, second = (asset.get_embedding(view.role) for asset in assets)
        titles = [asset.title for asset in assets]
        if overlap := self._overlap_task.request(first, second, view.selected_word):
            vocabularies = [first.vocabulary, second.vocabulary]
            self.draw_if_changed(self._draw_neighbors, overlap, view.selected_word, titles, vocabularies)
        answers = [
            task.request(embedding, view.query)
            for task, embedding in zip(self._answer_tasks, (first, second), strict=True)
        ]
        self.draw_if_changed(self._draw_answers, answers, titles)

        alignment = self._alignment_task.request(first, second)
        if alignment is None:
            self._projection_task.reset()
            self.draw_if_changed(self._draw_projection, None, titles)
            self.show_warning("")
            return
        self.draw_if_changed(self._draw_shifts, alignment)
        if overlap and (
            projection := self._projection_task.request(
                alignment, self._get_projected_words(overlap, alignment)
            )
        ):
            self.draw_if_changed(self._draw_projection, projection, titles)
            self.show_unknown_words(projection.unknown_words)
        self.plot.set_zoom(self.state.zoom)
        stored_name = self.state.second_model
        if stored_name and not workspace.library.find_asset("vectors", stored_name):
            self.show_warning(tr("“{name}” is not open.", name=stored_name))
        elif alignment.warning:
            self.show_warning(tr(alignment.warning))

    def _get_projected_words(self, overlap: NeighborOverlap, alignment: Alignment) -> tuple[str, ...]:
        if typed_words := split_words(self.state.words_text):
            return tuple(typed_words)
        match_pairs = zip_longest(
            overlap.first[:_PROJECTED_NEIGHBOR_COUNT], overlap.second[:_PROJECTED_NEIGHBOR_COUNT]
        )
        if neighbor_words := [match.word for pair in match_pairs for match in pair if match]:
            return (self.workspace.view.selected_word, *neighbor_words)
        return tuple(alignment.anchors[:_PROJECTED_ANCHOR_COUNT])

    def _draw_neighbors(
        self, overlap: NeighborOverlap, word: str, titles: list[str], vocabularies: list[Vocabulary]
    ) -> None:
        shared_words = {shared_word.lower() for shared_word in overlap.shared}
        subtitle = tr("{word}: {count} shared (bold)", word=word, count=len(shared_words))
        for index, matches in enumerate((overlap.first, overlap.second)):
            card = self._neighbor_cards[index]
            card.set_title(titles[index], subtitle if matches else "")
            bars = [
                replace(bar, is_bold=bar.link.lower() in shared_words)
                for bar in create_match_bars(matches, index)
            ]
            self.neighbor_charts[index].show_bars(bars, (0, 1))
            vocabulary = vocabularies[index]
            if not matches and vocabulary.find_missing_script(word):
                card.show_placeholder(self.format_error(vocabulary.create_unknown_word_error(word)))
            elif not matches:
                card.show_placeholder(tr("This model has no neighbours for “{word}”.", word=word))

    def _draw_answers(self, answers: list[Answer | None], titles: list[str]) -> None:
        for index, answer in enumerate(answers):
            card = self._answer_cards[index]
            card.set_title(titles[index], format_expression(answer.query.terms) if answer else "")
            if answer:
                self.answer_charts[index].show_bars(create_match_bars(answer.matches, index), (0, 1))
                if not answer.matches:
                    card.show_placeholder(tr("Every word is an input, so none is left to rank."))

    def _draw_projection(self, projection: JointProjection | None, titles: list[str]) -> None:
        subtitle = tr("An arrow joins a word's two positions.") if projection else ""
        self._plot_card.set_title(tr("Aligned projection"), subtitle)
        if projection:
            self.plot.show_drawing(_create_drawing(projection, titles))
        else:
            self._plot_card.show_placeholder(tr("The projection needs the two models to be aligned."))

    def _draw_shifts(self, alignment: Alignment) -> None:
        matches = alignment.moved_most(_SHIFTED_WORD_COUNT)
        anchor_count = len(alignment.anchors)
        self._shift_card.set_title(
            tr("Largest semantic shift"), tr("Of {count:,} shared words", count=anchor_count)
        )
        tooltips = [
            tr("Cosine distance after alignment: {distance}", distance=format_decimal(match.score))
            for match in matches
        ]
        self.shift_list.show_groups([LinkGroup("", [match.word for match in matches], tooltips=tooltips)])
        self.set_formula(
            r"R = \operatorname{argmin}_{R^T R = I} \|X R - Y\|, \qquad "
            rf"\frac{{1}}{{{anchor_count}}} \sum_w \cos(x_w R, y_w) = {format_decimal(alignment.agreement)}",
            tr(
                "Orthogonal Procrustes. X and Y: the centred unit vectors of the shared words; "
                "R rotates the model with fewer dimensions."
            ),
        )
