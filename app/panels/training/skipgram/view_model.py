"""The text, table and formula of each phase of an update."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.states.training import Phase
from wordscope.app.panels.training.skipgram.charts import ScoreRow, Token
from wordscope.app.plots.figure import format_decimal, format_signed
from wordscope.app.style.theme import ColorKey
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.word2vec_trace import Step, Word2VecTrace
from wordscope.core.utils.arrays import Floats

PHASES: tuple[Phase, ...] = get_args(Phase.__value__)
INPUT_COLOR = "accent"
TARGET_COLOR = 2
OTHER_COLOR = "positive"
QUADRATIC_COLOR = "selected"
_MAX_LOSS_TERMS = 3


@dataclass(frozen=True, eq=False)
class Frame:
    """One phase of the update `index` of `trace`."""

    trace: Word2VecTrace
    index: int
    phase: Phase
    step: Step

    @cached_property
    def updated_step(self) -> Step:
        return self.trace.compute_updated_step(self.step)

    @property
    def is_softmax(self) -> bool:
        return self.trace.options.objective == "softmax"

    @property
    def is_cbow(self) -> bool:
        return self.trace.options.architecture == "cbow"

    @property
    def hidden_symbol(self) -> str:
        return "h" if self.is_cbow else "v"

    @property
    def score_symbol(self) -> str:
        return f"{'v′' if self.trace.options.has_shared_vectors else 'u'} · {self.hidden_symbol}"

    @property
    def target_word(self) -> str:
        return self.trace.words[int(self.step.output_rows[self.step.target_slot])]

    @property
    def input_words(self) -> str:
        return ", ".join(self.trace.words[row] for row in self.step.input_rows)

    def has_reached(self, phase: Phase) -> bool:
        return PHASES.index(self.phase) >= PHASES.index(phase)

    def get_output_color(self, slot: int) -> ColorKey:
        if slot == self.step.target_slot:
            return TARGET_COLOR
        return QUADRATIC_COLOR if slot in self.step.quadratic_slots else OTHER_COLOR


def _format_number(value: float) -> str:
    return format_decimal(value, 2)


def format_vector(vector: Floats) -> str:
    return f"({_format_number(vector[0])}, {_format_number(vector[1])})"


def create_tokens(frame: Frame) -> list[Token]:
    trace = frame.trace
    example = trace.get_example(frame.index)
    colors: dict[int, ColorKey] = dict.fromkeys(example.input_indices, INPUT_COLOR)
    colors[example.target_index] = TARGET_COLOR
    captions = dict.fromkeys(example.window_indices, tr("context")) | {example.center_index: tr("centre")}
    starts = np.diff(trace.line_indices, prepend=0).astype(bool).tolist()
    return [
        Token(text, starts[index], index in captions, colors.get(index), captions.get(index, ""))
        for index, text in enumerate(trace.tokens)
    ]


def format_window_heading(frame: Frame) -> tuple[str, str]:
    """Return the position in the run, and the training examples of the current window."""
    trace = frame.trace
    epoch, offset = divmod(frame.index, len(trace.examples))
    position = {"epoch": epoch + 1, "number": offset + 1, "count": len(trace.examples)}
    if frame.is_cbow:
        title = tr("Epoch {epoch}, window {number} of {count}", **position)
        return title, tr("CBOW: the context predicts the centre")
    example = trace.get_example(frame.index)
    center = trace.tokens[example.center_index]
    pairs = "  ".join(f"({center}, {trace.tokens[index]})" for index in example.window_indices)
    return tr("Epoch {epoch}, pair {number} of {count}", **position), pairs


def _describe_scores(frame: Frame) -> tuple[str, str]:
    step = frame.step
    title = tr("Dot products {symbol}", symbol=frame.score_symbol)
    if step.quadratic_slots and not frame.is_cbow:
        square = _format_number(step.scores[step.quadratic_slots[0]])
        return title, tr("quadratic term: v · v = ‖v‖² = {value}", value=square)
    factors = f"{format_vector(step.output_vectors[step.target_slot])} · {format_vector(step.hidden)}"
    return title, f"{factors} = {_format_number(step.scores[step.target_slot])}"


def _describe_probabilities(frame: Frame) -> tuple[str, str]:
    step = frame.step
    score = _format_number(step.scores[step.target_slot])
    probability = _format_number(step.probabilities[step.target_slot])
    if not frame.is_softmax:
        return tr("Sigmoid: is the pair real?"), f"σ({score}) = {probability}"
    condition = tr("context") if frame.is_cbow else frame.input_words
    return tr("Softmax"), f"P({frame.target_word} | {condition}) = exp({score}) / Σ exp = {probability}"


def _describe_loss(frame: Frame) -> tuple[str, str]:
    step = frame.step
    loss = _format_number(step.loss)
    if frame.is_softmax:
        terms = f"−log {format_decimal(step.probabilities[step.target_slot])}"
        explanation = tr("low if the observed word is probable")
    else:
        terms = " + ".join(map(_format_number, step.losses)) if len(step.losses) <= _MAX_LOSS_TERMS else "Σ"
        explanation = tr("real pair: −log σ; negative: −log(1 − σ)")
    return tr("Loss = {terms} = {loss}", terms=terms, loss=loss), explanation


def _describe_gradient(frame: Frame) -> tuple[str, str]:
    step = frame.step
    gradient = step.hidden_gradient if frame.is_cbow else step.gradient[0, step.input_rows[0]]
    title = tr("Gradient for {symbol}: {vector}", symbol=frame.hidden_symbol, vector=format_vector(gradient))
    if step.quadratic_slots and not frame.is_cbow:
        factor = _format_number(step.quadratic_error)
        return title, tr("v · v adds 2 × {factor} × v", factor=factor)
    if frame.is_softmax:
        return title, tr("expected vector − observed vector")
    return title, tr("sum of error × output vector")


def format_score_heading(frame: Frame) -> tuple[str, str]:
    """Return the numbered title of the phase, and its calculation or explanation."""
    match frame.phase:
        case "pair":
            title = tr("Predict “{word}”", word=frame.target_word)
            if frame.is_softmax:
                subtitle = tr("from {words}, among all words", words=frame.input_words)
            else:
                subtitle = tr("from {words}, against negative samples", words=frame.input_words)
        case "scores":
            title, subtitle = _describe_scores(frame)
        case "probabilities":
            title, subtitle = _describe_probabilities(frame)
        case "loss":
            title, subtitle = _describe_loss(frame)
        case "gradient":
            title, subtitle = _describe_gradient(frame)
        case "update":
            before, after = _format_number(frame.step.loss), _format_number(frame.updated_step.loss)
            title = tr("Update: loss {before} → {after}", before=before, after=after)
            subtitle = tr("vector ← vector − {rate:g} × gradient", rate=frame.trace.options.learning_rate)
    return f"{PHASES.index(frame.phase) + 1}. {title}", subtitle


def _format_phase_column(frame: Frame) -> tuple[str, list[str]]:
    step = frame.step
    match frame.phase:
        case "loss":
            return tr("loss"), [_format_number(loss) if loss else "" for loss in step.losses]
        case "gradient":
            return tr("error"), list(map(format_signed, step.errors))
        case "update":
            return tr("after"), list(map(_format_number, frame.updated_step.probabilities))
    return "", [""] * len(step.scores)


def create_score_table(frame: Frame) -> tuple[list[str], list[ScoreRow]]:
    """Return the header and the rows, with only the values that the phases so far have computed."""
    step = frame.step
    phase_title, phase_cells = _format_phase_column(frame)
    has_probabilities = frame.has_reached("probabilities")
    rows = []
    for slot, row in enumerate(step.output_rows):
        probability = float(step.probabilities[slot])
        cells = (
            _format_number(step.scores[slot]) if frame.has_reached("scores") else "",
            _format_number(probability) if has_probabilities else "",
            phase_cells[slot],
        )
        is_marked = slot == step.target_slot or slot in step.quadratic_slots
        bar_value = probability if has_probabilities else None
        rows.append(
            ScoreRow(frame.trace.words[row], frame.get_output_color(slot), cells, bar_value, is_marked)
        )
    return [tr("word"), frame.score_symbol, "P" if frame.is_softmax else "σ", phase_title], rows


def format_formula(frame: Frame) -> tuple[str, str]:
    """Return the LaTeX of the phase and its legend."""
    step = frame.step
    u = "v" if frame.trace.options.has_shared_vectors else "u"
    h, target, given = ("h", "c", "h") if frame.is_cbow else ("v_c", "o", "c")
    score = rf"{u}_{target} \cdot {h}"
    if frame.is_softmax:
        name = rf"P({target} \mid {given})"
        probability = rf"{name} = \frac{{\exp({score})}}{{\sum_w \exp({u}_w \cdot {h})}}"
        loss = rf"-\log {name}"
        gradient = rf"\sum_w P(w \mid {given}) \, {u}_w - {u}_{target}"
    else:
        probability = rf"\sigma({score}) = \frac{{1}}{{1 + \exp(-{score})}}"
        loss = rf"-\log \sigma({score}) - \sum_k \log \sigma(-{u}_k \cdot {h})"
        gradient = rf"(\sigma({score}) - 1) \, {u}_{target} + \sum_k \sigma({u}_k \cdot {h}) \, {u}_k"
    scores = f"{score} = {step.scores[step.target_slot]:.2f}"
    if step.quadratic_slots and not frame.is_cbow:
        scores += rf", \qquad v_c \cdot v_c = \|v_c\|^2 = {step.scores[step.quadratic_slots[0]]:.2f}"
        # The sum already contains one of the two factors of the derivative of the square.
        gradient += rf" + {format_operand(step.quadratic_error, 2)} \, v_c"
    latex = {
        "pair": r"h = \frac{1}{n} \sum_o v_o" if frame.is_cbow else f"J = {loss}",
        "scores": scores,
        "probabilities": f"{probability} = {step.probabilities[step.target_slot]:.2f}",
        "loss": f"J = {loss} = {step.loss:.2f}",
        "gradient": rf"\frac{{\partial J}}{{\partial {h}}} = {gradient}",
        "update": rf"\theta \leftarrow \theta - {frame.trace.options.learning_rate:g} \, \nabla J",
    }[frame.phase]
    words = (
        (frame.target_word, frame.input_words) if frame.is_cbow else (frame.input_words, frame.target_word)
    )
    legend = "c = {},   o = {}".format(*words)
    if not frame.is_softmax:
        legend += ",   k = " + ", ".join(frame.trace.words[row] for row in step.output_rows[1:])
    return latex, legend
