"""An analogy, or any weighted sum of words: the vectors, the parallelogram and the ranking."""

from functools import partial

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import AnalogyState, AnalogyStep
from wordscope.app.model.view import View
from wordscope.app.panels.analogy.analogy import view_model
from wordscope.app.panels.analogy.analogy.compute import AnalogyResult, solve_analogy
from wordscope.app.panels.analogy.shared import format_ranking_subtitle
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.plot import Plot
from wordscope.app.plots.strips import StripChart
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.word_edit import WordEdit
from wordscope.core.embedding.expressions import format_analogy, format_expression, parse_analogy_fields
from wordscope.core.messages import Message


class AnalogyPanel(Panel[AnalogyState]):
    def build_ui(self) -> None:
        self._add_query_controls()
        self._add_option_controls()
        self.strip_chart = StripChart()
        self.plot = Plot(equal_aspect=True, show_ticks=False)
        self.ranking_chart = BarChart()
        self.contribution_chart = BarChart()
        self._strip_card = self.create_card(self.strip_chart)
        self._plot_card = self.create_card(self.plot, priority=2)
        self._ranking_card = self.create_card(self.ranking_chart, priority=1)
        self._contribution_card = self.create_card(self.contribution_chart)
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((self._plot_card, 6), (self._strip_card, 3.6)), 8),
                (split_vertically((self._ranking_card, 5), (self._contribution_card, 2)), 5),
            ),
            split_vertically(
                (split_horizontally((self._plot_card, 1), (self._ranking_card, 1)), 5),
                (self._strip_card, 3),
                (self._contribution_card, 2.2),
            ),
        )
        self.plot.zoom_changed.connect(self.bind_state(AnalogyState.zoom).set)
        self._solve_task = self.create_task(Message("Ranking"), solve_analogy)

    def _add_query_controls(self) -> None:
        self._query_binding = self.input_binding = self.workspace.bind_view(View.query)
        self._word_edits: list[WordEdit] = []
        for index, (letter, title) in enumerate({"a": "", "b": tr("is to"), "c": tr("as")}.items()):
            binding = Binding(
                letter, partial(self._get_input_word, index), partial(self._set_input_word, index)
            )
            edit = self.controls.add_word_edit(binding, title, char_width=9, is_primary=True)
            edit.setAccessibleName(tr("Word {letter}", letter=letter))
            self._word_edits.append(edit)
            self.controls.text_bindings.remove(binding)  # Spelling corrections edit the query in place.
        self.controls.add_word_edit(
            self._query_binding,
            tr("is to what?  Or type"),
            tr("A weighted sum, such as 0.5 cat + dog, or several pairs: france:paris, japan:tokyo :: italy"),
            placeholder="king - man + woman",
            char_width=28,
            multiple_words=True,
            is_primary=True,
        )

    def _add_option_controls(self) -> None:
        controls = self.controls
        controls.add_choice(
            self.bind_state(AnalogyState.method),
            "",
            {"add": "3CosAdd", "mul": "3CosMul", "euclidean": tr("Euclidean")},
            tr("Rank by cosine similarity to the sum, by a product of cosines, or by Euclidean distance."),
        )
        controls.add_word_edit(
            self.bind_state(AnalogyState.expected_word),
            tr("Expected"),
            tr("Type the expected answer to see its rank."),
            char_width=9,
        )
        controls.add_slider(
            self.bind_state(AnalogyState.offset_percent),
            tr("Offset scale"),
            0,
            200,
            tr("The percentage of the offset b − a that is added to c."),
            unit="%",
        )
        step_titles = tr("Words"), tr("Offset"), tr("Query"), tr("Ranking")
        controls.add_segments(
            self.bind_state(AnalogyState.step),
            "",
            dict(zip(AnalogyStep, step_titles, strict=True)),
            tr("Reveal the analogy step by step."),
            visible_when=lambda: self.state.is_stepwise,
        )
        popover = controls.add_popover()
        popover.add_checkbox(self.bind_state(AnalogyState.keep_inputs), tr("Keep the inputs in the ranking"))
        popover.add_checkbox(
            self.bind_state(AnalogyState.raw),
            tr("Raw vectors"),
            tr("Do not normalize the inputs to unit norm."),
        )
        popover.add_checkbox(
            Binding("is_stepwise", lambda: self.state.is_stepwise, self._set_stepwise),
            tr("Reveal step by step"),
            tr("In present mode, each click then shows one more step."),
        )

    def _get_input_word(self, index: int) -> str:
        query = self.workspace.view.query
        texts = [edit.text() for edit in self._word_edits]
        # Text that is being typed stays in its field, even if `query` would be parsed differently.
        words = texts if format_analogy(*texts) == query else parse_analogy_fields(query, self.known_words)
        return words[index]

    def _set_input_word(self, index: int, word: str) -> None:
        texts = [edit.text() for edit in self._word_edits]
        texts[index] = word
        self._query_binding.set(format_analogy(*texts))

    def _set_stepwise(self, is_stepwise: bool) -> None:
        step = AnalogyStep.WORDS if is_stepwise else AnalogyStep.RANKING
        self.update_state(is_stepwise=is_stepwise, step=step)

    def advance_step(self, offset: int) -> bool:
        step = self.state.step + offset
        if can_advance := self.state.is_stepwise and step in AnalogyStep:
            self.update_state(step=AnalogyStep(step))
        return can_advance

    def refresh_view(self) -> None:
        state = self.state
        result = self._solve_task.request(
            self.workspace.get_embedding(),
            self.workspace.view.query,
            state.method,
            state.raw,
            state.keep_inputs,
            state.expected_word.strip(),
            state.offset_percent,
        )
        if result:
            self.draw_if_changed(self._draw_result, result, state.step)
        self.plot.set_zoom(state.zoom)

    def _draw_result(self, result: AnalogyResult, step: AnalogyStep) -> None:
        query = result.query
        self._strip_card.set_title(
            tr("Vectors"), tr("raw") if query.raw else tr("inputs normalized to unit norm")
        )
        self.strip_chart.show_strips(view_model.create_strips(result, step))
        terms = query.terms
        self._plot_card.set_title(
            format_expression(terms if terms[0].weight > 0 else (terms[-1], *terms[:-1])),
            tr("Distance from the query follows the ranking."),
        )
        self.plot.show_drawing(*view_model.create_parallelogram(result, step))
        self._ranking_card.set_title(tr("Ranking"), format_ranking_subtitle(result.answer))
        value_range = (0, 1) if query.method == "add" else None
        self.ranking_chart.show_bars(create_match_bars(result.answer.merged()), value_range)
        if step < AnalogyStep.RANKING:
            self._ranking_card.show_placeholder(tr("Which word will be nearest?"))
        self._draw_contributions(result, step)
        self.set_formula(*view_model.format_formula(result, step))
        self.show_unknown_words(result.unknown_words)

    def _draw_contributions(self, result: AnalogyResult, step: AnalogyStep) -> None:
        match = result.explained_match
        if step < AnalogyStep.RANKING or match is None:
            self._contribution_card.set_title(tr("Contributions"))
            self._contribution_card.show_placeholder(" ")
            return
        if result.query.method == "mul":
            subtitle = tr("rank {rank:,}; factors", rank=match.rank)
        else:
            subtitle = tr("rank {rank:,}; sum = cosine", rank=match.rank)
        self._contribution_card.set_title(tr("Contributions to {word}", word=match.word), subtitle)
        self.contribution_chart.show_bars(view_model.create_contribution_bars(result))
