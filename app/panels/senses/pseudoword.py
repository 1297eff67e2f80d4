"""The pseudoword test: merge two words of a corpus, train, and check that their senses are recovered."""

from dataclasses import dataclass
from typing import get_args

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.model.states.senses import PseudowordRequest, PseudowordState
from wordscope.app.model.states.training import MethodName
from wordscope.app.model.view import View
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.senses.shared import create_sense_groups
from wordscope.app.plots.drawing import Drawing, Line, Marker
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.links import LinkList
from wordscope.app.plots.metrics import Metric, MetricRow
from wordscope.app.plots.plot import Plot
from wordscope.app.plots.strips import Strip, StripChart
from wordscope.app.style.theme import ColorKey
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.senses.pseudoword import (
    PseudowordResult,
    SourceWord,
    find_unrelated_pair,
    run_pseudoword_experiment,
)
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training import METHODS
from wordscope.core.training.settings import SMALL_CORPUS_TOKEN_COUNT

_ORIGIN = (0.0, 0.0)


@dataclass(frozen=True)
class CorpusSummary:
    suggested_words: tuple[str, str]
    is_large: bool


def _summarize_corpus(corpus: Asset, progress: Progress) -> CorpusSummary:
    is_large = corpus.value.token_count > SMALL_CORPUS_TOKEN_COUNT
    return CorpusSummary(find_unrelated_pair(corpus.value, progress), is_large)


def _run_experiment(corpus: Asset, request: PseudowordRequest, progress: Progress) -> PseudowordResult:
    return run_pseudoword_experiment(
        corpus.value, request.first_word, request.second_word, request.method, progress
    )


def _get_source_color(source: SourceWord) -> ColorKey:
    return "muted" if source.sense_index is None else source.sense_index


def _create_source_metric(source: SourceWord) -> Metric:
    text = (
        tr("not recovered")
        if source.sense_index is None
        else tr("sense {number}", number=source.sense_index + 1)
    )
    tooltip = tr(
        "Its cosine similarity to the nearest sense is {cosine}.", cosine=format_decimal(source.cosine)
    )
    return Metric(source.word, text, tooltip, _get_source_color(source))


def _create_drawing(result: PseudowordResult) -> Drawing:
    *source_positions, sum_position, merged_position = result.points
    markers = [
        Marker(merged_position, result.senses.word),
        Marker(sum_position, tr("weighted sum"), "accent", is_hollow=True),
    ]
    lines = []
    for source, position in zip(result.source_words, source_positions, strict=True):
        color = _get_source_color(source)
        markers.append(
            Marker(position, f"{source.word} ({source.frequency_fraction:.0%})", color, source.word)
        )
        lines.append(Line([_ORIGIN, position], color, has_arrow=True))
    lines.append(Line(source_positions, "faint", 1, is_dashed=True))
    lines.append(Line([_ORIGIN, merged_position], "text", 2.5, has_arrow=True))
    return Drawing(markers=markers, lines=lines)


def _create_strips(result: PseudowordResult) -> list[Strip]:
    strips = [
        Strip(source.word, source.vector, source.word, _get_source_color(source))
        for source in result.source_words
    ]
    strips.append(Strip(tr("weighted sum"), result.weighted_sum, color="accent", is_bold=True))
    strips.append(Strip(result.senses.word, result.merged_vector, is_bold=True))
    return strips


class PseudowordPanel(Panel[PseudowordState]):
    def build_ui(self) -> None:
        self._add_controls()
        self.metric_row = MetricRow()
        self.sense_list = LinkList()
        self.plot = Plot(equal_aspect=True, show_ticks=False)
        self.strip_chart = StripChart()
        self._metric_card = self.create_card(self.metric_row)
        self._sense_card = self.create_card(self.sense_list)
        self._plot_card = self.create_card(self.plot)
        self._strip_card = self.create_card(self.strip_chart)
        self.card_grid.arrange_cards(
            split_horizontally(
                (split_vertically((self._metric_card, 1), (self._sense_card, 5.4)), 1),
                (split_vertically((self._plot_card, 2), (self._strip_card, 1)), 1),
            ),
            split_vertically(
                (self._metric_card, 1),
                (split_horizontally((self._sense_card, 1), (self._plot_card, 1)), 4),
                (self._strip_card, 1.8),
            ),
        )
        self._summary_task = self.create_task(Message("Reading the corpus"), _summarize_corpus)
        self._experiment_task = self.create_task(Message("Training twice"), _run_experiment)

    def _add_controls(self) -> None:
        controls = self.controls
        controls.add_asset_choice(self.workspace.bind_view(View.corpus), tr("Corpus"), "corpus")
        self.input_binding = self.bind_state(PseudowordState.first_word)
        second_binding = self.bind_state(PseudowordState.second_word)
        tooltip = tr("Choose two frequent, unrelated words.")
        self._word_edits = [
            controls.add_text(binding, title, tooltip, char_width=9, is_primary=True)
            for binding, title in ((self.input_binding, tr("Merge")), (second_binding, tr("and")))
        ]
        method_titles = {name: tr(METHODS[name].title) for name in get_args(MethodName.__value__)}
        controls.add_choice(self.bind_state(PseudowordState.method), tr("Method"), method_titles)
        controls.add_button(
            "run", tr("Run"), self._confirm_request, is_primary=True, visible_when=self._is_unconfirmed
        )

    def _build_request(self) -> PseudowordRequest:
        state = self.state
        summary = self._summary_task.result
        first_default, second_default = summary.suggested_words if summary else ("", "")
        first_word = state.first_word.strip() or first_default
        second_word = state.second_word.strip() or second_default
        return PseudowordRequest(self.workspace.view.corpus, first_word, second_word, state.method)

    def _confirm_request(self) -> None:
        self.update_state(confirmed_request=self._build_request())

    def _is_unconfirmed(self) -> bool:
        summary = self._summary_task.result
        return (
            summary is not None and summary.is_large and self.state.confirmed_request != self._build_request()
        )

    def refresh_view(self) -> None:
        corpus = self.workspace.get_asset("corpus")
        if summary := self._summary_task.request(corpus):
            for edit, word in zip(self._word_edits, summary.suggested_words, strict=True):
                edit.setPlaceholderText(word)
        if summary is None or self._is_unconfirmed():
            self._experiment_task.reset()
            result = None
            prompt = tr("Press Run to train twice: on the original corpus, and with the two words merged.")
            placeholder = prompt if summary else " "
        else:
            result = self._experiment_task.request(corpus, self._build_request())
            placeholder = tr("Training twice: on the original corpus, and with the two words merged…")
        self.draw_if_changed(self._draw_result, result, placeholder)

    def _show_placeholders(self, message: str) -> None:
        for card, title, placeholder in (
            (self._metric_card, tr("Are both words recovered?"), " "),
            (self._sense_card, tr("Senses"), message),
            (self._plot_card, tr("Pseudoword vector"), " "),
            (self._strip_card, tr("Vectors"), " "),
        ):
            card.set_title(title)
            card.show_placeholder(placeholder)

    def _draw_result(self, result: PseudowordResult | None, placeholder: str) -> None:
        if result is None:
            self._show_placeholders(placeholder)
            return
        self._draw_metrics(result)
        suffixes = {
            source.sense_index: tr("matches {word}", word=source.word)
            for source in result.source_words
            if source.sense_index is not None
        }
        self._sense_card.set_title(
            tr("Senses of {word}", word=result.senses.word), tr("induced without supervision")
        )
        self.sense_list.show_groups(create_sense_groups(result.senses, suffixes))
        self._plot_card.set_title(
            tr("Pseudoword vector"), tr("in the plane of the two words, weighted by frequency")
        )
        self.plot.show_drawing(_create_drawing(result))
        self._strip_card.set_title(tr("Vectors"), tr("the two runs are aligned by a rotation"))
        self.strip_chart.show_strips(_create_strips(result))
        a, b = result.source_words
        self.set_formula(
            rf"\cos(x_{{a+b}}, \; {a.frequency_fraction:.2f} \, x_a + {b.frequency_fraction:.2f} \, x_b)"
            f" = {result.cosine:.3f}",
            f"a = {a.word},   b = {b.word}",
        )

    def _draw_metrics(self, result: PseudowordResult) -> None:
        recovered_count = sum(source.sense_index is not None for source in result.source_words)
        titles = tr("Neither word is recovered"), tr("One word is recovered"), tr("Both words are recovered")
        self._metric_card.set_title(
            titles[recovered_count], "" if recovered_count == 2 else tr("try a larger corpus")
        )
        cosine_metric = Metric(tr("cosine to the weighted sum"), format_decimal(result.cosine))
        self.metric_row.show_metrics([*map(_create_source_metric, result.source_words), cosine_metric])
