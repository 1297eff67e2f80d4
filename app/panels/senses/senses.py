"""The selected word's vector, decomposed into weighted senses by sparse coding."""

from functools import partial

from wordscope.app.i18n import tr
from wordscope.app.model.states.senses import SensesState
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Actions, Panel
from wordscope.app.panels.senses.shared import create_sense_groups, get_sense_color
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.strips import Strip, StripChart
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.senses.decomposition import Senses, senses, suggest_ambiguous_words
from wordscope.core.analysis.senses.dictionary import get_dictionary
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_MAX_RECOVERY_WORDS = 4


def _suggest_words(embedding: Embedding, _: Progress) -> list[str]:
    return suggest_ambiguous_words(embedding)


def _learn_dictionary(embedding: Embedding, progress: Progress) -> int:
    """Learn or load the dictionary, which `core` caches, and return its number of atoms."""
    return len(get_dictionary(embedding, progress).atoms)


def _create_reconstruction_bars(decomposition: Senses) -> list[Bar]:
    bars = []
    start = 0.0
    for index, sense in enumerate(decomposition.senses):
        end = sense.cumulative_explained_fraction
        bars.append(
            Bar(
                ", ".join(sense.words[:2]),
                end - start,
                f"{end:.0%}",
                get_sense_color(sense, index),
                start,
                prefix=str(index + 1),
            )
        )
        start = end
    explained = decomposition.explained_fraction
    return [*bars, Bar(tr("residual"), 1 - explained, f"{1 - explained:.0%}", start=explained, is_muted=True)]


def _create_strips(decomposition: Senses) -> list[Strip]:
    strips = [
        Strip(
            f"{sense.weight:.2f} × {sense.words[0]}",
            sense.weight * sense.direction,
            sense.words[0],
            get_sense_color(sense, index),
        )
        for index, sense in enumerate(decomposition.senses)
    ]
    strips.append(Strip(tr("weighted sum"), decomposition.weighted_sum, is_bold=True))
    strips.append(Strip(decomposition.word, decomposition.vector, decomposition.word, is_bold=True))
    return strips


class SensesPanel(Panel[SensesState]):
    def build_ui(self) -> None:
        self.input_binding = self.workspace.bind_view(View.selected_word)
        self.controls.add_word_edit(
            self.input_binding, tr("Word"), tr("The selected word."), char_width=14, is_primary=True
        )
        self.controls.add_number(
            self.bind_state(SensesState.words_per_sense),
            tr("Words per sense"),
            1,
            30,
            tr("The number of nearest neighbours that describe each sense."),
        )
        self.suggestion_list = LinkList()
        self.suggestion_list.setProperty("min_height", 24)
        self.sense_list = LinkList()
        self.reconstruction_chart = BarChart()
        self.strip_chart = StripChart()
        suggestion_card = self.create_card(self.suggestion_list, tr("Polysemous words to try"))
        self._sense_card = self.create_card(self.sense_list)
        self._reconstruction_card = self.create_card(self.reconstruction_chart)
        self._strip_card = self.create_card(self.strip_chart)
        self.card_grid.arrange_cards(
            split_horizontally(
                (self._sense_card, 1),
                (
                    split_vertically(
                        (suggestion_card, 2.1), (self._reconstruction_card, 4), (self._strip_card, 4.6)
                    ),
                    1,
                ),
            ),
            split_vertically(
                (suggestion_card, 1),
                (self._sense_card, 5.5),
                (split_horizontally((self._reconstruction_card, 1), (self._strip_card, 1)), 3.2),
            ),
        )
        self._suggestion_task = self.create_task(None, _suggest_words)
        # A separate task, so that selecting another word does not restart the learning.
        self._dictionary_task = self.create_task(Message("Learning senses"), _learn_dictionary)
        self._decomposition_task = self.create_task(Message("Finding senses"), senses)

    def get_recovery_actions(self, error: Exception) -> Actions:
        words = (self._suggestion_task.result or []) if self._decomposition_task.error else []
        word_actions: Actions = {
            word: partial(self.workspace.select_word, word) for word in words[:_MAX_RECOVERY_WORDS]
        }
        return super().get_recovery_actions(error) or word_actions

    def refresh_view(self) -> None:
        embedding = self.workspace.get_embedding()
        word = self.workspace.view.selected_word.strip()
        if self._dictionary_task.request(embedding) is None:
            self._decomposition_task.reset()
            self.draw_if_changed(self._draw_decomposition, None)
            self.draw_if_changed(self._draw_suggestions, [])
            return
        if (words := self._suggestion_task.request(embedding)) is not None:
            self.draw_if_changed(self._draw_suggestions, words)
        if decomposition := self._decomposition_task.request(embedding, word, self.state.words_per_sense):
            self.draw_if_changed(self._draw_decomposition, decomposition)

    def _draw_suggestions(self, words: list[str]) -> None:
        self.suggestion_list.show_groups([LinkGroup("", words)])

    def _show_placeholders(self) -> None:
        message = tr("Learning this model's dictionary of atoms. It takes some seconds, and only once.")
        for card, title, placeholder in (
            (self._sense_card, tr("Senses"), message),
            (self._reconstruction_card, tr("Reconstruction"), " "),
            (self._strip_card, tr("Vectors"), " "),
        ):
            card.set_title(title)
            card.show_placeholder(placeholder)

    def _draw_decomposition(self, decomposition: Senses | None) -> None:
        if decomposition is None:
            self._show_placeholders()
            return
        word = decomposition.word
        explained = decomposition.explained_fraction
        self._sense_card.set_title(
            tr("Senses of {word}", word=word), tr("each described by its nearest neighbours")
        )
        self.sense_list.show_groups(create_sense_groups(decomposition))
        if not decomposition.senses:
            self._sense_card.show_placeholder(tr("No atom of the dictionary contributes to this word."))
        self._reconstruction_card.set_title(
            tr("Reconstruction: {fraction:.0%} of the squared norm", fraction=explained), tr("cumulative")
        )
        self.reconstruction_chart.show_bars(
            _create_reconstruction_bars(decomposition), (0, 1), is_waterfall=True
        )
        self._strip_card.set_title(tr("Vectors"), tr("each sense is named by its nearest neighbour"))
        self.strip_chart.show_strips(_create_strips(decomposition))
        terms = " + ".join(
            rf"{sense.weight:.2f} \, a_{number}" for number, sense in enumerate(decomposition.senses, 1)
        )
        self.set_formula(
            rf"x = {terms or 0} + e, \qquad 1 - \|e\|^2 = {explained:.2f}",
            tr(
                "x: the centred unit vector of {word}; a: atoms of the dictionary; e: the residual", word=word
            ),
        )
