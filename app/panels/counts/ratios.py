"""P(x|a) / P(x|b) for probe words x, how well the vectors predict it, and GloVe's loss."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.states.counts import RatiosPlot, RatiosState
from wordscope.app.panels.base.panel import Actions
from wordscope.app.panels.counts.shared.base import CountsPanel, format_marginals_note
from wordscope.app.panels.counts.shared.compute import ReweightedCounts
from wordscope.app.plots.drawing import Drawing, Line, Marker, Points
from wordscope.app.plots.figure import format_compact, format_decimal
from wordscope.app.plots.plot import Plot
from wordscope.app.plots.table import Records, RecordTable
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.counts import examples
from wordscope.core.analysis.counts.contexts import get_partial_vocabulary_size
from wordscope.core.analysis.counts.glove_loss import LossTerm, compute_loss_terms, compute_weighting_curve
from wordscope.core.analysis.counts.ratios import (
    ProbabilityRatios,
    Probe,
    RatioFit,
    compute_ratios,
    fit_log_ratios,
)
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import split_words
from wordscope.core.errors import InputError, UnknownWordError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.training.glove_weighting import compute_count_weights

_COLOR_A = 0
_COLOR_B = 1


@dataclass(frozen=True, eq=False)
class _RatioResult:
    ratios: ProbabilityRatios
    fit: RatioFit | None  # None if a word of the pair has no vector.
    loss_terms: dict[str, LossTerm]


def compare_words(
    reweighted: ReweightedCounts, embedding: Embedding | None, pair: str, probes: str, x_max: int, _: Progress
) -> _RatioResult:
    counts = reweighted.raw_counts
    words = split_words(pair, counts.vocabulary)
    if len(words) != 2:
        raise InputError("Type two words to compare, such as ice and steam.")
    ratios = compute_ratios(
        counts, words[0], words[1], split_words(probes, counts.vocabulary), probes_per_word=5
    )
    if embedding is None or ratios.a not in embedding or ratios.b not in embedding:
        return _RatioResult(ratios, None, {})
    loss_terms = compute_loss_terms(
        embedding, counts, ratios.a, [probe.word for probe in ratios.probes], x_max
    )
    return _RatioResult(ratios, fit_log_ratios(embedding, counts, ratios.a, ratios.b), loss_terms)


def _format_significant_digits(value: float) -> str:
    if math.isinf(value):
        return "∞"
    return np.format_float_positional(value, 3, unique=False, fractional=False, trim="-")


def _format_counts(probe: Probe) -> str:
    return f"{format_compact(probe.count_a)} : {format_compact(probe.count_b)}"


def _format_formula(result: _RatioResult, selected_word: str, x_max: int) -> tuple[str, str]:
    """Return the LaTeX and legend for the probe `selected_word`, else the first with no zero count."""
    ratios = result.ratios
    probe = min(
        ratios.probes,
        key=lambda probe: (probe.word != selected_word, not (probe.count_a and probe.count_b)),
        default=None,
    )
    ratio = r"\frac{P(x|a)}{P(x|b)}"
    weight = rf"f(X) = \min(1, \frac{{X}}{{{x_max}}})^{{0.75}}"
    loss = r"J = \sum f(X) (v_a \cdot u_x + b_a + b'_x - \log X)^2"
    legend = f"a = {ratios.a},  b = {ratios.b}"
    if probe and probe.ratio is not None:
        ratio += r" = \infty" if math.isinf(probe.ratio) else f" = {_format_significant_digits(probe.ratio)}"
        legend += f",  x = {probe.word}"
    if probe and (term := result.loss_terms.get(probe.word)):
        weight += f" = {format_operand(term.weight, 2)}"
        prediction = f"{format_operand(term.dot_product, 2)} + {format_operand(term.bias_sum, 2)}"
        loss += rf" = \ldots + {format_operand(term.weight, 2)} ({prediction} - \log {term.count:g})^2"
        legend = tr(
            "{words}. The term for a and x is {loss}, with the biases that best fit these vectors.",
            words=legend,
            loss=format_decimal(term.loss),
        )
    return rf"{ratio}, \quad {weight}, \quad {loss}", legend


class RatiosPanel(CountsPanel[RatiosState]):
    def build_ui(self) -> None:
        super().build_ui()
        controls = self.controls
        self.input_binding = self.bind_example_words(RatiosState.pair)
        controls.add_word_edit(
            self.input_binding,
            tr("Two words"),
            placeholder="ice steam",
            char_width=16,
            multiple_words=True,
            is_primary=True,
        )
        tooltip = tr("Probe words x. More are added automatically.")
        probes = self.bind_example_words(RatiosState.probes)
        controls.add_word_edit(probes, tr("Probes"), tooltip, char_width=40, multiple_words=True)
        plot_kinds: dict[RatiosPlot, str] = {
            "fit": tr("Vectors against ratios"),
            "weighting": tr("GloVe's weighting"),
        }
        controls.add_segments(self.bind_with_zoom_reset(RatiosState.plot_kind), tr("Plot"), plot_kinds)
        controls.add_number(
            self.bind_with_zoom_reset(RatiosState.x_max),
            tr("x max"),
            1,
            10**6,
            tr("The count at which the weighting function reaches 1."),
            step=10,
            visible_when=lambda: self.state.plot_kind == "weighting",
        )
        self.add_count_controls(self.bind_with_zoom_reset)

        self.table = RecordTable()
        self.plot = Plot()
        self._table_card = self.create_card(self.table)
        self.plot_card = self.create_card(self.plot)
        self.card_grid.arrange_cards(
            split_horizontally((self._table_card, 9), (self.plot_card, 5)),
            split_vertically((self._table_card, 1), (self.plot_card, 1)),
        )
        self.plot.zoom_changed.connect(self.bind_state(RatiosState.zoom).set)
        self._ratio_task = self.create_task(Message("Comparing"), compare_words)
        self._example_pair = ""

    def reset_zoom(self) -> None:
        self.update_state(zoom=())

    def get_recovery_actions(self, error: Exception) -> Actions:
        actions = super().get_recovery_actions(error)
        if isinstance(error, UnknownWordError) and self._example_pair:
            default = RatiosState()
            actions = dict(islice(actions.items(), 3))
            actions[tr("Try {words}", words=self._example_pair)] = partial(
                self.update_state, pair=default.pair, probes=default.probes, zoom=()
            )
        return actions

    def refresh_view(self) -> None:
        state = self.state
        workspace = self.workspace
        words = f"{state.pair},{state.probes},{examples.CHINESE_RATIO_PAIR},{examples.CHINESE_RATIO_PROBES}"
        if (source := self.request_counts(split_words(words))) is None:
            return
        self._example_pair = examples.choose_ratio_pair(source.counts, RatiosState().pair)
        pair = self.resolve_example_words(RatiosState.pair, lambda _: self._example_pair)
        probes = self.resolve_example_words(
            RatiosState.probes, partial(examples.choose_ratio_probes, source.counts, split_words(pair))
        )
        embedding = workspace.get_embedding() if workspace.find_active_asset("vectors") else None
        counts = self.get_reweighted_counts(source, ReweightingOptions())
        if result := self._ratio_task.request(counts, embedding, pair, probes, state.x_max):
            partial_size = get_partial_vocabulary_size(source.counts, counts.options)
            self.draw_if_changed(self._draw_table, result, partial_size)
            self.draw_if_changed(self._draw_plot, result, state.plot_kind, state.x_max)
            self.plot.set_zoom(state.zoom)
            self.set_formula(*_format_formula(result, workspace.view.selected_word, state.x_max))

    def _draw_table(self, result: _RatioResult, partial_vocabulary_size: int | None) -> None:
        ratios = result.ratios
        kinds = {
            "a": ratios.a,
            "b": ratios.b,
            "both": tr("both"),
            "neither": tr("neither"),
            "typed": tr("(typed)"),
        }
        header = ["x", f"P(x|{ratios.a})", f"P(x|{ratios.b})", tr("ratio"), tr("counts"), tr("related to")]
        rows = [
            (
                probe.word,
                probe.probability_given_a,
                probe.probability_given_b,
                "" if probe.ratio is None else probe.ratio,
                _format_counts(probe),
                kinds[probe.kind],
            )
            for probe in ratios.probes
        ]
        self.table.show_records(
            Records.from_rows(header, rows, link_columns=(0,), format_float=_format_significant_digits)
        )
        self._table_card.set_title(
            tr("{a} against {b}", a=ratios.a, b=ratios.b), format_marginals_note(partial_vocabulary_size)
        )
        if not rows:
            self._table_card.show_placeholder(tr("No context word is frequent enough. Type some probes."))
        self.show_uncounted_words(ratios.unknown_words)

    def _draw_plot(self, result: _RatioResult, plot_kind: RatiosPlot, x_max: int) -> None:
        if plot_kind == "fit":
            self._draw_fit(result.ratios, result.fit)
        else:
            self._draw_weighting(result.ratios, x_max)

    def _draw_fit(self, ratios: ProbabilityRatios, fit: RatioFit | None) -> None:
        title = tr("Do the vectors predict the log ratios?")
        self.plot_card.set_title(title)
        if fit is None:
            self.plot_card.show_placeholder(
                tr("The vectors in use lack “{a}” or “{b}”.", a=ratios.a, b=ratios.b)
            )
            return
        if fit.correlation is None or fit.regression_line is None:
            self.plot_card.show_placeholder(
                tr("Too few of the shared contexts differ to give a correlation.")
            )
            return
        subtitle = tr(
            "correlation {r} over {count:,} contexts",
            r=format_decimal(fit.correlation, 2),
            count=len(fit.words),
        )
        if not fit.has_context_vectors:
            subtitle = tr("{result}; one vector per word serves as both u and v", result=subtitle)
        self.plot_card.set_title(title, subtitle)
        order = np.argsort(-np.abs(fit.log_ratios))  # Points are labeled in this order.
        positions = np.column_stack([fit.predicted, fit.log_ratios])[order]
        labels = [fit.words[index] for index in order]
        drawing = Drawing(
            Points(positions, labels, (_COLOR_A, _COLOR_B), (positions[:, 1] < 0).astype(int)),
            lines=[Line(fit.regression_line, "muted", 1, is_dashed=True)],
            legend=[
                (tr("likelier with {word}", word=ratios.a), _COLOR_A),
                (tr("likelier with {word}", word=ratios.b), _COLOR_B),
            ],
            x_title=f"u(x) · (v({ratios.a}) − v({ratios.b}))",
            y_title=f"log P(x|{ratios.a}) / P(x|{ratios.b})",
        )
        self.plot.show_drawing(drawing)

    def _draw_weighting(self, ratios: ProbabilityRatios, x_max: int) -> None:
        probes = [probe for probe in ratios.probes if 0 < probe.count_a <= 3 * x_max]
        counts = np.array([probe.count_a for probe in probes])
        positions = np.column_stack([counts, compute_count_weights(counts, x_max)])
        curve = compute_weighting_curve(x_max, counts.max(initial=0))
        drawing = Drawing(
            Points(positions, [probe.word for probe in probes], (_COLOR_A,)),
            [Marker((x_max, 1), tr("x max"), "accent", is_hollow=True)],
            [Line(curve[:-1]), Line(curve[-2:])],  # Labels avoid the plateau, as a straight segment.
            x_title=tr("count with {word}", word=ratios.a),
            y_title=tr("weight f in the loss"),
        )
        self.plot_card.set_title(
            tr("GloVe's weighting"), tr("Rare pairs are downweighted; frequent ones are capped.")
        )
        self.plot.show_drawing(drawing)
