"""Slides a context window over a few sentences, and fills the co-occurrence matrix step by step."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from wordscope.app.i18n import tr
from wordscope.app.model.states.counts import CountingState, Weighting
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.counts.shared.base import add_window_controls
from wordscope.app.plots.heatmap import Heatmap, Matrix
from wordscope.app.plots.running_text import RunningText
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.counts.trace import CountStep, CountTrace, split_sentences_into_lines
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_STEP_INTERVAL_MILLISECONDS = 700


def _create_trace(text: str, window: int, weighting: Weighting, progress: Progress) -> CountTrace:
    from wordscope.core.corpus.reader import corpus_of

    if not text.strip():
        raise InputError("Type or paste a few sentences.")
    return CountTrace(corpus_of(split_sentences_into_lines(text), progress=progress), window, weighting)


def _format_formula(
    trace: CountTrace, step: CountStep | None, window: int, weighting: Weighting
) -> tuple[str, str]:
    weight = {"flat": "1", "ramped": rf"{window + 1} - d", "harmonic": r"\frac{1}{d}"}[weighting]
    latex = rf"X_{{wc}} \leftarrow X_{{wc}} + {weight}"
    legend = tr("for each context word c at distance d from the centre word w")
    if step and step.cells:
        row, column = step.cells[0]
        increment = step.get_increment(step.cells[0])
        total = float(step.table[row, column])
        latex += rf", \qquad X_{{wc}} = {total - increment:.4g} + {increment:.4g} = {total:.4g}"
        legend += f":   w = {trace.words[row]},   c = {trace.words[column]}"
    return latex, legend


class CountingPanel(Panel[CountingState]):
    def build_ui(self) -> None:
        controls = self.controls
        self.input_binding = replace(
            self.bind_state(CountingState.text), set=lambda text: self.update_state(text=text, zoom=())
        )
        tooltip = tr("A few sentences. No window crosses a sentence boundary.")
        controls.add_text(self.input_binding, tr("Text"), tooltip, char_width=112, is_primary=True)
        self._back_button = controls.add_button("back", tr("Back"), lambda: self.advance_step(-1))
        self._next_button = controls.add_button(
            "next", tr("Next word"), lambda: self.advance_step(1), is_primary=True
        )
        self._play_button = controls.add_button(
            "play", tr("Play"), lambda: self._set_playing(not self._timer.isActive())
        )
        self._slider = controls.add_slider(
            self.bind_state(CountingState.step_count), tr("Words counted"), 0, 1
        )
        add_window_controls(controls, self.bind_state)
        self._timer = QTimer(self, interval=_STEP_INTERVAL_MILLISECONDS)
        self._timer.timeout.connect(lambda: self._set_playing(self.advance_step(1)))

        self.running_text = RunningText()
        self.heatmap = Heatmap()
        self._text_card = self.create_card(self.running_text)
        matrix_card = self.create_card(
            self.heatmap,
            tr("Counts so far"),
            tr("The outlined cells of the centre word's row are incremented."),
        )
        cards = (self._text_card, 2), (matrix_card, 3)
        self.card_grid.arrange_cards(split_horizontally(*cards), split_vertically(*cards))
        self.running_text.item_clicked.connect(lambda index: self.update_state(step_count=index + 1))
        self.heatmap.zoom_changed.connect(self.bind_state(CountingState.zoom).set)
        self._trace_task = self.create_task(Message("Counting"), _create_trace, is_cached=False)

    def _get_step_count(self, trace: CountTrace) -> int:
        return min(max(self.state.step_count, 0), len(trace))

    def advance_step(self, offset: int) -> bool:
        trace = self._trace_task.result
        if trace is None or not 0 <= self._get_step_count(trace) + offset <= len(trace):
            return False
        self.update_state(step_count=self._get_step_count(trace) + offset)
        return True

    def _set_playing(self, is_playing: bool) -> None:
        trace = self._trace_task.result
        if not is_playing:
            self._timer.stop()
        elif not self._timer.isActive():
            if trace and self._get_step_count(trace) == len(trace):
                self.update_state(step_count=0)
            self._timer.start()
        self._play_button.setText(tr("Pause") if is_playing else tr("Play"))

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def refresh_view(self) -> None:
        state = self.state
        if (trace := self._trace_task.request(state.text, state.window, state.weighting)) is not None:
            self.draw_if_changed(
                self._draw_step, trace, self._get_step_count(trace), state.window, state.weighting
            )
            self.heatmap.set_zoom(state.zoom)

    def _draw_step(self, trace: CountTrace, step_count: int, window: int, weighting: Weighting) -> None:
        self.controls.set_slider_maximum(self._slider, len(trace))
        self._back_button.setEnabled(step_count > 0)
        self._next_button.setEnabled(step_count < len(trace))
        step = trace.compute_step(step_count - 1) if step_count else None
        weights = dict(zip(step.context_indices, step.weights, strict=True)) if step else {}
        self.running_text.show_tokens(
            trace.tokens, trace.line_indices, step.center_index if step else None, weights
        )
        title = (
            tr("Word {number:,} of {count:,}", number=step_count, count=len(trace))
            if step
            else tr("The text")
        )
        self._text_card.set_title(title, hint=tr("Click a word to count up to it."))
        table = step.table if step else np.zeros_like(trace.final_table)
        color_limit = float(trace.final_table.max())  # The same scale at every step.
        self.heatmap.show_matrix(
            Matrix(table, trace.words, trace.words, tr("count"), color_limit=color_limit)
        )
        self.heatmap.mark_cells(step.cells if step else [])
        self.set_formula(*_format_formula(trace, step, window, weighting))
