"""The SVD of a matrix of counts: its factors, its word vectors and its rank-k approximation."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.states.counts import SpectrumFigure, SpectrumState
from wordscope.app.panels.counts.shared.base import CountsPanel, add_measure_control, format_marginals_note
from wordscope.app.panels.counts.shared.compute import ReweightedCounts, compute_color_limit
from wordscope.app.plots.drawing import Drawing, Line, Points
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.heatmap import Heatmap, Matrix
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.counts.examples import CHINESE_TOPIC_WORDS, choose_topic_words
from wordscope.core.analysis.counts.spectrum import (
    LowRankApproximation,
    Spectrum,
    compute_spectrum,
)
from wordscope.core.analysis.counts.submatrix import (
    MAX_WORDS,
    Submatrix,
    extract_submatrix,
    select_frequent_rows,
)
from wordscope.core.counts.reweighting import ReweightingOptions
from wordscope.core.embedding.expressions import split_words
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import Floats

_MAX_LISTED_COMPONENTS = 5


@dataclass(frozen=True, eq=False)
class _Factorization:
    submatrix: Submatrix
    spectrum: Spectrum
    color_limit: float
    unit: Message
    partial_vocabulary_size: int | None
    unknown_words: list[str]


def _factorize_counts(
    reweighted: ReweightedCounts, words: str, word_count: int, progress: Progress
) -> _Factorization:
    counts = reweighted.get_counts(progress)
    rows, unknown_words = counts.vocabulary.resolve_words(split_words(words, counts.vocabulary))
    is_clustered = not rows
    rows = rows or select_frequent_rows(counts, word_count, include_function_words=False)
    submatrix = extract_submatrix(counts, rows, is_clustered)
    spectrum = compute_spectrum(submatrix.values)
    color_limit = compute_color_limit(submatrix.values) or float(submatrix.values.max())
    return _Factorization(
        submatrix, spectrum, color_limit, reweighted.unit, reweighted.partial_vocabulary_size, unknown_words
    )


def _compute_approximation(factorization: _Factorization, rank: int, _: Progress) -> LowRankApproximation:
    return factorization.spectrum.compute_approximation(rank)


def _format_entry(value: float) -> str:
    """Return `value` in at most four characters, if it is under 1,000, so that it fits in a narrow cell."""
    if abs(value) < 0.005:
        return "0"
    if abs(value) < 0.995:
        return format_decimal(value, 2).replace("0.", ".")
    return format_decimal(value, 1 if abs(value) < 100 else 0)


def _format_vector(vector: Floats) -> str:
    components = [format_decimal(value, 2) for value in vector[:_MAX_LISTED_COMPONENTS]]
    ellipsis = ", …" if len(vector) > _MAX_LISTED_COMPONENTS else ""
    return f"({', '.join(components)}{ellipsis})"


class SpectrumPanel(CountsPanel[SpectrumState]):
    def build_ui(self) -> None:
        super().build_ui()
        controls = self.controls
        self.input_binding = words_binding = self.bind_example_words(SpectrumState.words)
        placeholder = tr("With no words here, the most frequent that are not function words")
        controls.add_word_edit(
            self.input_binding, tr("Words"), placeholder=placeholder, char_width=60, multiple_words=True
        )
        controls.add_number(
            self.bind_with_zoom_reset(SpectrumState.word_count),
            tr("Number of words"),
            2,
            MAX_WORDS,
            step=10,
            visible_when=lambda: not words_binding.get().strip(),
        )
        figures: dict[SpectrumFigure, str] = {"factors": "U Σ Vᵀ", "approximation": tr("Approximation")}
        tooltip = tr("The three factors of the SVD, or their product at rank k beside the matrix.")
        controls.add_segments(self.bind_with_zoom_reset(SpectrumState.figure), "", figures, tooltip)
        tooltip = tr("The number of singular values that the truncated SVD keeps.")
        self._rank_slider = controls.add_slider(
            self.bind_state(SpectrumState.rank), tr("Rank k"), 0, 1, tooltip
        )
        add_measure_control(controls, self.bind_with_zoom_reset(SpectrumState.measure))
        self.add_count_controls(self.bind_with_zoom_reset)

        self.plot = Plot()
        self.heatmaps = [Heatmap() for _ in range(3)]
        plot_card = self.create_card(
            self.plot, tr("Singular values"), tr("largest first"), hint=tr("click one to truncate after it")
        )
        self._matrix_cards = [self.create_card(heatmap, priority=1) for heatmap in self.heatmaps]
        self.vector_plot = Plot()
        self._vector_card = self.create_card(self.vector_plot)
        first, second, third = ((card, 1) for card in self._matrix_cards)
        plots = (self._vector_card, 1), (plot_card, 1)
        self.card_grid.arrange_cards(
            split_vertically((split_horizontally(first, second, third), 6), (split_horizontally(*plots), 4)),
            split_vertically(
                (split_horizontally(first, second), 1),
                (split_horizontally((split_vertically(*plots), 1), third), 1),
            ),
        )
        for heatmap in self.heatmaps:
            heatmap.zoom_changed.connect(self.bind_state(SpectrumState.matrix_zoom).set)
        self.plot.zoom_changed.connect(self.bind_state(SpectrumState.spectrum_zoom).set)
        self.plot.item_clicked.connect(lambda index: self.update_state(rank=index + 1))
        self._factorization_task = self.create_task(Message("Factorising"), _factorize_counts)
        self._approximation_task = self.create_task(None, _compute_approximation, is_cached=False)

    def reset_zoom(self) -> None:
        self.update_state(matrix_zoom=(), spectrum_zoom=())

    def refresh_view(self) -> None:
        state = self.state
        if (source := self.request_counts(split_words(f"{state.words},{CHINESE_TOPIC_WORDS}"))) is None:
            return
        words = self.resolve_example_words(SpectrumState.words, partial(choose_topic_words, source.counts))
        options = ReweightingOptions(log=state.measure == "log", ppmi=state.measure == "ppmi")
        reweighted = self.get_reweighted_counts(source, options)
        if (factorization := self._factorization_task.request(reweighted, words, state.word_count)) is None:
            return
        max_rank = len(factorization.spectrum.singular_values)
        self.controls.set_slider_maximum(self._rank_slider, max_rank)
        rank = min(max(state.rank, 0), max_rank)
        if approximation := self._approximation_task.request(factorization, rank):
            self.draw_if_changed(self._draw_matrices, factorization, rank, approximation, state.figure)
            if state.figure == "factors":
                self.draw_if_changed(
                    self._draw_word_vectors, factorization, rank, self.workspace.view.selected_word
                )
            self.draw_if_changed(self._draw_singular_values, factorization.spectrum.singular_values, rank)
        self.plot.set_zoom(state.spectrum_zoom)
        for heatmap in self.heatmaps:
            heatmap.set_zoom(state.matrix_zoom)

    def _draw_matrices(
        self,
        factorization: _Factorization,
        rank: int,
        approximation: LowRankApproximation,
        figure: SpectrumFigure,
    ) -> None:
        self.card_grid.set_card_visible(self._vector_card, figure == "factors")
        if figure == "factors":
            self._draw_factors(factorization, rank)
        else:
            self._draw_approximation(factorization, rank, approximation)
        self.show_uncounted_words(factorization.unknown_words)
        ratio = r"\frac{\|X - X_k\|}{\|X\|} = \frac{\|(s_{k+1}, \ldots, s_n)\|}{\|(s_1, \ldots, s_n)\|}"
        error = format_operand(approximation.relative_error)
        self.set_formula(
            rf"X = U \Sigma V^T \approx X_k = U_k \Sigma_k V_k^T, \quad k = {rank}, \qquad {ratio} = {error}",
            tr("This is the best rank-k approximation of X in the Frobenius norm."),
        )

    def _draw_factors(self, factorization: _Factorization, rank: int) -> None:
        spectrum = factorization.spectrum
        words = factorization.submatrix.row_labels
        size = len(words)
        numbers = [str(number) for number in range(1, size + 1)]
        create_matrix = partial(Matrix, is_signed=True, format_value=_format_entry)
        matrices = (
            create_matrix(
                spectrum.left_vectors, words, numbers, linked_axes=(True, False), retained_shape=(size, rank)
            ),
            create_matrix(
                np.diag(spectrum.singular_values),
                numbers,
                numbers,
                linked_axes=(False, False),
                retained_shape=(rank, rank),
            ),
            create_matrix(
                spectrum.right_vectors, numbers, words, linked_axes=(False, True), retained_shape=(rank, size)
            ),
        )
        for heatmap, matrix in zip(self.heatmaps, matrices, strict=True):
            heatmap.show_matrix(matrix)
        left_card, diagonal_card, right_card = self._matrix_cards
        left_card.set_title("U", tr("a row per word; columns kept: {k}", k=rank))
        note = format_marginals_note(factorization.partial_vocabulary_size)
        diagonal_card.set_title("Σ", note or tr("singular values kept: {k}", k=rank))
        right_card.set_title("Vᵀ", tr("a column per context; rows kept: {k}", k=rank))

    def _draw_word_vectors(self, factorization: _Factorization, rank: int, selected_word: str) -> None:
        words = factorization.submatrix.row_labels
        vectors = factorization.spectrum.left_vectors[:, :rank]
        title = tr("Word vectors: the rows of U")
        if not rank:
            self._vector_card.set_title(title)
            self._vector_card.show_placeholder(tr("At rank 0, no column of U is kept."))
            return
        row = words.index(selected_word) if selected_word in words else 0
        self._vector_card.set_title(title, f"{words[row]} = {_format_vector(vectors[row])}")
        positions = np.zeros((len(words), 2))
        positions[:, :rank] = vectors[:, :2]
        order = np.argsort(np.arange(len(words)) != row, kind="stable")  # Points are labeled in this order.
        points = Points(positions[order], [words[index] for index in order])
        y_title = tr("column {number}", number=2) if rank > 1 else ""
        self.vector_plot.show_drawing(
            Drawing(points, x_title=tr("column {number}", number=1), y_title=y_title)
        )

    def _draw_approximation(
        self, factorization: _Factorization, rank: int, approximation: LowRankApproximation
    ) -> None:
        words = factorization.submatrix.row_labels
        tables = factorization.submatrix.values, approximation.table, approximation.residual
        unit = tr(factorization.unit)
        for heatmap, values in zip(self.heatmaps, tables, strict=True):
            heatmap.show_matrix(
                Matrix(values, words, words, unit, is_signed=True, color_limit=factorization.color_limit)
            )
        note = format_marginals_note(factorization.partial_vocabulary_size)
        original_card, approximation_card, residual_card = self._matrix_cards
        original_card.set_title(tr("The matrix"), note or f"{len(words):,} × {len(words):,}")
        approximation_card.set_title(
            tr("Rank {k}", k=rank),
            tr("{fraction:.1%} of the squared Frobenius norm", fraction=approximation.retained_fraction),
        )
        residual_card.set_title(
            tr("Residual"), tr("{fraction:.1%} of the Frobenius norm", fraction=approximation.relative_error)
        )

    def _draw_singular_values(self, values: Floats, rank: int) -> None:
        numbers = np.arange(1, len(values) + 1)
        positions = np.column_stack([numbers, values]).astype(float)
        max_value = float(values[0]) or 1
        labels = [f"s{number} = {value:,.3f}" for number, value in enumerate(values, 1)]
        color_indices = (numbers > rank).astype(int)
        cutoff = Line([(rank + 0.5, 0), (rank + 0.5, max_value)], "accent", 1, is_dashed=True)
        drawing = Drawing(
            Points(
                positions,
                labels,
                ("accent", "faint"),
                color_indices,
                show_labels=False,
                has_links=False,
                radius=4.5,
            ),
            lines=[Line(positions, "faint", 1), cutoff],
            legend=[(tr("retained"), "accent"), (tr("truncated"), "faint")],
        )
        self.plot.show_drawing(drawing, (0.5, len(values) + 0.5, 0, max_value))
