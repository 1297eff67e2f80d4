"""The words that contribute most to a class at each window position, and the importance of each position."""

from collections.abc import Container
from dataclasses import replace

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.model.states.ner import WeightsState
from wordscope.app.model.view import View
from wordscope.app.panels.ner.shared.predictors import WindowTaggerPanel, get_window_tagger
from wordscope.app.panels.ner.shared.tags import format_position, get_contribution_color
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.figure import format_decimal, format_signed
from wordscope.app.plots.heatmap import Heatmap, Matrix
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.tagging.inspection.influence import Influence, compute_influence

_WORD_COUNT = 24


def _measure_influence(tagger: Asset, dataset: Asset | None, progress: Progress) -> Influence:
    return compute_influence(tagger.value, dataset.value.sentences if dataset else None, progress)


class WeightsPanel(WindowTaggerPanel[WeightsState]):
    def build_ui(self) -> None:
        # Of the latest result, so that the controls stay while the next is computed.
        self._classes: list[str] = []
        self._radius = 0
        controls = self.controls
        controls.add_asset_choice(self.workspace.bind_view(View.tagger), tr("Tagger"), "tagger")
        class_binding = replace(self.bind_state(WeightsState.target_class), get=self._get_target_class)
        controls.add_choice(class_binding, tr("Class"), lambda: {name: name for name in self._classes})
        offset_binding = replace(self.bind_state(WeightsState.window_offset), get=self._get_window_offset)
        controls.add_choice(
            offset_binding, tr("Position"), self._get_offset_titles, tr("The offset from the centre word.")
        )
        controls.add_asset_choice(
            self.bind_state(WeightsState.dataset_name),
            tr("Candidates"),
            "labelled",
            tr("The words to score at each position."),
            empty_title=tr("The most frequent words"),
            opens_in_place=True,
        )
        self.position_chart = BarChart()
        self.heatmap = Heatmap()
        self.positive_chart = BarChart()
        self.negative_chart = BarChart()
        position_card = self.create_card(self.position_chart, tr("Importance by position"))
        heatmap_card = self.create_card(
            self.heatmap, tr("By class"), hint=tr("Click a cell to see its words.")
        )
        self._positive_card = self.create_card(self.positive_chart)
        self._negative_card = self.create_card(self.negative_chart)
        word_cards = (self._positive_card, 5), (self._negative_card, 5)
        self.card_grid.arrange_cards(
            split_horizontally((split_vertically((position_card, 4), (heatmap_card, 6)), 9), *word_cards),
            split_vertically(
                (split_horizontally((position_card, 2), (heatmap_card, 3)), 1),
                (split_horizontally(*word_cards), 1),
            ),
        )
        self.position_chart.item_clicked.connect(offset_binding.set)
        self.heatmap.item_clicked.connect(self._on_cell_clicked)
        self._influence_task = self.create_task(Message("Scoring words"), _measure_influence)

    def _get_target_class(self) -> str:
        name = self.state.target_class
        return self._classes[1] if self._classes and name not in self._classes else name

    def _get_window_offset(self) -> int:
        return min(max(self.state.window_offset, -self._radius), self._radius)

    def _get_offset_titles(self) -> dict[int, str]:
        offsets = range(-self._radius, self._radius + 1)
        return {offset: format_signed(offset, 0) if offset else tr("centre word") for offset in offsets}

    def _on_cell_clicked(self, cell: tuple[int, int]) -> None:
        self.update_state(window_offset=cell[0] - self._radius, target_class=self._classes[cell[1]])

    def refresh_view(self) -> None:
        tagger = get_window_tagger(self.workspace)
        dataset = self.workspace.get_asset("labelled", name) if (name := self.state.dataset_name) else None
        if influence := self._influence_task.request(tagger, dataset):
            self._classes = influence.classes
            self._radius = len(influence.words) // 2
            position = self._radius + self._get_window_offset()
            class_index = influence.classes.index(self._get_target_class())
            self.draw_if_changed(self._draw_positions, influence, position)
            self.heatmap.mark_cells([(position, class_index)])
            self.draw_if_changed(self._draw_words, influence, position, class_index, self.known_words)

    def _draw_positions(self, influence: Influence, selected_position: int) -> None:
        radius = len(influence.words) // 2
        labels = [format_position(position, radius) for position in range(len(influence.words))]
        bars = [
            Bar(
                labels[position],
                fraction,
                f"{fraction:.0%}",
                key=position - radius,
                is_bold=position == selected_position,
            )
            for position, fraction in enumerate(influence.position_fractions.tolist())
        ]
        self.position_chart.show_bars(bars)
        matrix = Matrix(
            influence.importance,
            labels,
            influence.classes,
            tr("mean change in logit margin"),
            linked_axes=(False, False),
            format_value=lambda value: format_decimal(value, 1),
        )
        self.heatmap.show_matrix(matrix)

    def _draw_words(
        self, influence: Influence, position: int, class_index: int, _known_words: Container[str]
    ) -> None:
        tag = influence.classes[class_index]
        radius = len(influence.words) // 2
        offset = format_position(position, radius)
        subtitle = (
            tr("as the centre word") if position == radius else tr("at position {offset}", offset=offset)
        )
        for card, chart, title, is_negative in (
            (self._positive_card, self.positive_chart, tr("For {tag}", tag=tag), False),
            (self._negative_card, self.negative_chart, tr("Against {tag}", tag=tag), True),
        ):
            bars = [
                Bar(
                    word,
                    value,
                    format_signed(value),
                    get_contribution_color(value),
                    link=self.find_known_word(word),
                )
                for word, value in influence.find_top_words(position, class_index, _WORD_COUNT, is_negative)
            ]
            card.set_title(title, subtitle)
            chart.show_bars(bars)
            if not bars:
                card.show_placeholder(tr("No word has a contribution of this sign."))
        for word, value in influence.find_top_words(position, class_index, 1):
            self.set_formula(
                rf"\ell_c = z_c - \frac{{1}}{{C - 1}} \sum_{{j \ne c}} z_j, \quad "
                rf"E[\ell_c \mid x_k = w] - E[\ell_c] = {format_operand(value, 2)}",
                tr(
                    "ℓ is the logit margin.   c = {tag},   k = {offset},   w = {word}",
                    tag=tag,
                    offset=offset,
                    word=word,
                ),
            )
