"""Steps through word2vec's updates on a typed sentence, with draggable two-dimensional vectors."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.training import (
    MAX_EDIT_COORDINATE,
    MAX_NEGATIVE_COUNT,
    MAX_TRACE_WINDOW,
    Phase,
    SkipGramState,
)
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.training.skipgram.charts import ScoreChart, WindowChart
from wordscope.app.panels.training.skipgram.plane import (
    compute_plane_bounds,
    create_plane_drawing,
    format_plane_heading,
)
from wordscope.app.panels.training.skipgram.view_model import (
    PHASES,
    Frame,
    create_score_table,
    create_tokens,
    format_formula,
    format_score_heading,
    format_window_heading,
)
from wordscope.app.plots.drawing import Drawing, Line
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.counts.trace import split_sentences_into_lines
from wordscope.core.analysis.word2vec_trace import TraceOptions, VectorEdit, Word2VecTrace
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

_FIRST_EPOCH_INTERVAL_MILLISECONDS = 450
_LATER_EPOCH_INTERVAL_MILLISECONDS = 50


def _create_trace(
    text: str, options: TraceOptions, edits: tuple[VectorEdit, ...], progress: Progress
) -> Word2VecTrace:
    from wordscope.core.corpus.reader import corpus_of

    if not text.strip():
        raise InputError("Type a sentence of at least two different words.")
    corpus = corpus_of(split_sentences_into_lines(text), progress=progress)
    return Word2VecTrace(corpus, options, edits, progress)


def create_trace_options(state: SkipGramState) -> TraceOptions:
    return TraceOptions(
        state.architecture,
        state.objective,
        state.window,
        state.negative_count,
        state.learning_rate,
        state.has_shared_vectors,
        state.seed,
    )


class SkipGramPanel(Panel[SkipGramState]):
    def build_ui(self) -> None:
        self._add_step_controls()
        self._add_model_controls()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._play_next_update)
        self._trace: Word2VecTrace | None = None  # The last one drawn, which stays while another is computed.

        self.window_chart = WindowChart()
        self.window_chart.setProperty("min_height", 57)
        self.plot = Plot(equal_aspect=True, show_ticks=False)
        self.score_chart = ScoreChart()
        self.loss_plot = Plot()
        self._window_card = self.create_card(self.window_chart, priority=1)
        self._plane_card = self.create_card(self.plot, priority=3)
        self._score_card = self.create_card(self.score_chart, priority=2)
        self._loss_card = self.create_card(self.loss_plot)
        calculation = split_vertically((self._score_card, 3), (self._loss_card, 2))
        self.card_grid.arrange_cards(
            split_vertically(
                (self._window_card, 1), (split_horizontally((self._plane_card, 1), (calculation, 1)), 6)
            ),
            split_vertically(
                (self._window_card, 1),
                (self._plane_card, 4),
                (split_horizontally((self._score_card, 3), (self._loss_card, 2)), 3),
            ),
        )
        self.window_chart.item_clicked.connect(self._go_to_token)
        self.plot.marker_moved.connect(self._on_marker_moved)
        self.plot.zoom_changed.connect(self.bind_state(SkipGramState.zoom).set)
        self._trace_task = self.create_task(Message("Training"), _create_trace)

    def _bind_restarting[Value](self, field: Value) -> Binding[Value]:
        """Return a binding to a field that changes the examples, so that setting it restarts the run."""
        binding = self.bind_state(field)

        def set_value(value: Value) -> None:
            with self.workspace.batch_changes(coalesce=True):
                binding.set(value)
                self.update_state(step=0, edits=(), zoom=())

        return replace(binding, set=set_value)

    def _add_step_controls(self) -> None:
        controls = self.controls
        self.input_binding = self._bind_restarting(SkipGramState.text)
        tooltip = tr("A few sentences. No window crosses a sentence boundary.")
        controls.add_text(self.input_binding, tr("Text"), tooltip, char_width=36, is_primary=True)
        self._back_button = controls.add_button("back", tr("Back"), lambda: self._move_phase(-1))
        self._next_button = controls.add_button(
            "next", tr("Next"), lambda: self._move_phase(1), is_primary=True
        )
        self._play_button = controls.add_button(
            "play", tr("Play"), lambda: self._set_playing(not self._timer.isActive())
        )
        self._slider = controls.add_slider(self.bind_state(SkipGramState.step), tr("Updates"), 0, 1)
        phases: dict[Phase, str] = {
            "pair": tr("Pair"),
            "scores": tr("Dot products"),
            "probabilities": tr("Probabilities"),
            "loss": tr("Loss"),
            "gradient": tr("Gradient"),
            "update": tr("Update"),
        }
        controls.add_segments(self.bind_state(SkipGramState.phase), "", phases)

    def _add_model_controls(self) -> None:
        controls = self.controls
        controls.add_choice(
            self._bind_restarting(SkipGramState.architecture),
            "",
            {"skipgram": tr("Skip-gram"), "cbow": "CBOW"},
            tr("Skip-gram predicts each context word from the centre. CBOW predicts the centre."),
        )
        controls.add_choice(
            self.bind_state(SkipGramState.objective),
            "",
            {"softmax": tr("Full softmax"), "negative": tr("Negative sampling")},
            tr("Compare the observed word with all words, or with a few drawn by frequency^0.75."),
        )
        popover = controls.add_popover()
        popover.add_number(self._bind_restarting(SkipGramState.window), tr("Window"), 1, MAX_TRACE_WINDOW)
        popover.add_number(
            self.bind_state(SkipGramState.negative_count),
            tr("Negative samples"),
            1,
            MAX_NEGATIVE_COUNT,
            visible_when=lambda: self.state.objective == "negative",
        )
        popover.add_number(
            self.bind_state(SkipGramState.learning_rate), tr("Learning rate"), 0.01, 1, decimals=2, step=0.05
        )
        popover.add_number(self.bind_state(SkipGramState.seed), tr("Seed"), 0, 999)
        popover.add_checkbox(
            self.bind_state(SkipGramState.has_shared_vectors),
            tr("One vector a word"),
            tr("A word that meets itself then gives the quadratic term v · v. That is why there are two."),
        )
        controls.add_button(
            "reset",
            tr("Reset"),
            lambda: self.update_state(step=0, phase="pair", edits=(), zoom=()),
            tr("Return to the first update and the initial vectors."),
        )

    # Stepping.

    def _get_step_index(self, trace: Word2VecTrace) -> int:
        return min(self.state.step, len(trace) - 1)

    def _move_phase(self, offset: int) -> bool:
        """Move by `offset` phases, across updates, and return whether that is within the run."""
        if self._trace is None:
            return False
        position = self._get_step_index(self._trace) * len(PHASES) + PHASES.index(self.state.phase)
        index, phase_index = divmod(position + offset, len(PHASES))
        if not 0 <= index < len(self._trace):
            return False
        self._set_playing(False)
        self.update_state(step=index, phase=PHASES[phase_index])
        return True

    def advance_step(self, offset: int) -> bool:
        """In a lecture, a scene is one update: the next scene must not wait for the whole run."""
        is_same_update = 0 <= PHASES.index(self.state.phase) + offset < len(PHASES)
        return (is_same_update or not self.workspace.scenes) and self._move_phase(offset)

    def finish_steps(self) -> None:
        """Keep the stored phase, unless it shows no result yet: a run has thousands of steps."""
        if self.state.phase == "pair":
            self.update_state(phase="gradient")

    def _go_to_token(self, token_index: int) -> None:
        """Go to the first update of the current epoch whose center is the token `token_index`."""
        if trace := self._trace:
            centers = [example.center_index for example in trace.examples]
            if token_index in centers:
                epoch = self._get_step_index(trace) // len(centers)
                self.update_state(step=epoch * len(centers) + centers.index(token_index))

    def _set_playing(self, is_playing: bool) -> None:
        if is_playing and self._trace:
            is_finished = self.state.step >= len(self._trace) - 1
            self.update_state(step=0 if is_finished else self.state.step, phase="update")
            self._timer.start(_FIRST_EPOCH_INTERVAL_MILLISECONDS)
        else:
            self._timer.stop()
        self._play_button.setText(tr("Pause") if self._timer.isActive() else tr("Play"))

    def _play_next_update(self) -> None:
        index = self.state.step + 1
        if self._trace is None or index >= len(self._trace):
            self._set_playing(False)
            return
        self.update_state(step=index)
        if index >= len(self._trace.examples):
            self._timer.setInterval(_LATER_EPOCH_INTERVAL_MILLISECONDS)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _on_marker_moved(self, marker_index: int, x: float, y: float) -> None:
        """Set a vector before the current update, and discard the edits of later updates."""
        if (trace := self._trace) is None:
            return
        self._set_playing(False)
        index = self._get_step_index(trace)
        table, row = divmod(marker_index, len(trace.words))
        key = index, table, trace.words[row]
        minima, maxima = np.clip(self.plot.view_box.viewRange(), -MAX_EDIT_COORDINATE, MAX_EDIT_COORDINATE).T
        x, y = np.clip((x, y), minima, maxima).round(2).tolist()
        edits = [edit for edit in self.state.edits if edit[0] <= index and edit[:3] != key]
        phase = "gradient" if self.state.phase == "update" else self.state.phase
        self.update_state(edits=(*edits, (*key, x, y)), phase=phase)

    # Drawing.

    def refresh_view(self) -> None:
        state = self.state
        options = create_trace_options(state)
        # A drag changes only the current update, so it needs no new trace.
        earlier_edits = tuple(edit for edit in state.edits if edit[0] < state.step)
        if trace := self._trace_task.request(state.text, options, earlier_edits):
            self._trace = trace
            self.draw_if_changed(
                self._draw_frame, trace, self._get_step_index(trace), state.phase, state.edits
            )
            self.plot.set_zoom(state.zoom)
        elif self._trace_task.error:
            self._trace = None

    def _draw_frame(
        self, trace: Word2VecTrace, index: int, phase: Phase, edits: tuple[VectorEdit, ...]
    ) -> None:
        frame = Frame(trace, index, phase, trace.replay_step(index, edits))
        self.controls.set_slider_maximum(self._slider, len(trace) - 1)
        self._back_button.setEnabled((index, phase) != (0, PHASES[0]))
        self._next_button.setEnabled((index, phase) != (len(trace) - 1, PHASES[-1]))
        self._window_card.set_title(*format_window_heading(frame))
        self.window_chart.show_tokens(create_tokens(frame), trace.get_example(index).center_index)
        self._score_card.set_title(*format_score_heading(frame))
        self.score_chart.show_rows(*create_score_table(frame), frame.step.target_slot)
        self._plane_card.set_title(*format_plane_heading(frame), hint=tr("Drag any vector."))
        self.plot.show_drawing(create_plane_drawing(frame), compute_plane_bounds(frame))
        self._draw_losses(trace, index + 1 if phase == "update" else index)
        self.set_formula(*format_formula(frame))
        warning = tr("Training diverges after {count:,} updates. Lower the learning rate.", count=len(trace))
        self.show_warning(warning if trace.has_diverged else "")

    def _draw_losses(self, trace: Word2VecTrace, update_count: int) -> None:
        losses = trace.compute_epoch_losses(update_count)
        self.card_grid.set_card_visible(self._loss_card, len(losses) > 0)
        if len(losses):
            self._loss_card.set_title(tr("Mean loss {loss:.2f}", loss=losses[-1]), tr("by epoch"))
            points = np.column_stack([np.arange(1.0, len(losses) + 1), losses])
            bounds = (
                0,
                len(trace) / len(trace.examples),
                0.9 * float(losses.min()),
                1.05 * float(losses.max()),
            )
            self.loss_plot.show_drawing(Drawing(lines=[Line(points, has_dots=len(losses) < 10)]), bounds)
