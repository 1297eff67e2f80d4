"""The drawing of the vectors in each phase of an update."""

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.panels.training.skipgram.view_model import (
    INPUT_COLOR,
    QUADRATIC_COLOR,
    TARGET_COLOR,
    Frame,
    format_vector,
)
from wordscope.app.plots.drawing import Bounds, Drawing, Line, Marker
from wordscope.app.style.theme import ColorKey
from wordscope.core.utils.arrays import Floats

_ORIGIN = np.zeros(2)
_AXIS_LENGTH = 2000
_AXES = [Line([-_AXIS_LENGTH * axis, _AXIS_LENGTH * axis], "line", 1.2) for axis in np.eye(2)]
type VectorKey = tuple[int, int]  # A table and a row of the weights.


def _get_colors(frame: Frame) -> dict[VectorKey, ColorKey]:
    """Return the color of each vector that the update involves."""
    step = frame.step
    output_table = len(step.weights) - 1
    colors = {
        (output_table, int(row)): frame.get_output_color(slot) for slot, row in enumerate(step.output_rows)
    }
    return colors | {(0, int(row)): INPUT_COLOR for row in step.input_rows}


def _create_word_markers(frame: Frame, weights: Floats) -> list[Marker]:
    """Return a marker for each vector, in the order of `np.ndindex(weights.shape[:2])`."""
    colors = _get_colors(frame)
    markers = []
    for table, row in np.ndindex(weights.shape[:2]):
        word = frame.trace.words[row]
        position = weights[table, row]
        color = colors.get((table, row), "muted")
        markers.append(
            Marker(
                position,
                word,
                color,
                is_hollow=table == 1,
                is_bold=color in (INPUT_COLOR, TARGET_COLOR),
                is_movable=True,
                tooltip=f"{'vu'[table]}({word}) = {format_vector(position)}",
            )
        )
    return markers


def _create_projection_lines(frame: Frame) -> list[Line]:
    """Return the line through the hidden vector, and the perpendicular to it from each output vector."""
    step = frame.step
    norm = float(np.linalg.norm(step.hidden))
    if not norm:
        return []
    direction = step.hidden / norm
    lines = [Line([-_AXIS_LENGTH * direction, _AXIS_LENGTH * direction], INPUT_COLOR, 1, opacity=0.45)]
    for slot, vector in enumerate(step.output_vectors):
        projection = step.scores[slot] / norm * direction
        lines.append(Line([vector, projection], frame.get_output_color(slot), 1.4, is_dashed=True))
    return lines


def _create_displacement_arrows(frame: Frame, factor: float) -> list[Line]:
    """Return an arrow of `-factor` times its gradient from each vector that the update involves."""
    step = frame.step
    return [
        Line([step.weights[key], step.weights[key] - factor * step.gradient[key]], color, 3, has_arrow=True)
        for key, color in _get_colors(frame).items()
    ]


def create_plane_drawing(frame: Frame) -> Drawing:
    step = frame.updated_step if frame.phase == "update" else frame.step
    target = step.output_vectors[step.target_slot]
    markers = _create_word_markers(frame, step.weights)
    has_arrows = frame.has_reached("gradient")
    lines = [*_AXES]
    for vector, color in ((step.hidden, INPUT_COLOR), (target, TARGET_COLOR)):
        if has_arrows:
            lines.append(Line([_ORIGIN, vector], color, 1.2, opacity=0.4))
        else:
            lines.append(Line([_ORIGIN, vector], color, 2.5, has_arrow=True))
    if frame.is_cbow and len(step.input_rows) > 1:
        markers.append(Marker(step.hidden, tr("mean h"), INPUT_COLOR))
        for vector in step.weights[0, step.input_rows]:
            lines.append(Line([vector, step.hidden], INPUT_COLOR, 1, is_dashed=True, opacity=0.6))
    if frame.phase == "scores":
        lines += _create_projection_lines(frame)
    elif frame.is_softmax and frame.phase in ("probabilities", "loss", "gradient"):
        expected = step.probabilities @ step.output_vectors
        label = tr("expected {symbol}", symbol="vu"[len(step.weights) - 1])
        markers.append(Marker(expected, label, "text", tooltip=format_vector(expected)))
        if has_arrows:
            lines.append(Line([expected, target], "text", 1.6, is_dashed=True, has_arrow=True))
        else:
            for slot, vector in enumerate(step.output_vectors):
                width = 0.5 + 9 * step.probabilities[slot]
                lines.append(Line([expected, vector], frame.get_output_color(slot), width, opacity=0.35))
    if frame.phase == "gradient":
        lines += _create_displacement_arrows(frame, 1)
        if step.quadratic_slots and not frame.is_cbow:
            tip = step.hidden * (1 - 2 * step.quadratic_error)
            lines.append(Line([step.hidden, tip], QUADRATIC_COLOR, 3, has_arrow=True))
    elif frame.phase == "update":
        lines += _create_displacement_arrows(frame, frame.trace.options.learning_rate)
    return Drawing(markers=markers, lines=lines)


def compute_plane_bounds(frame: Frame) -> Bounds:
    """Return bounds that ignore the edits of the current update, so that a drag does not move the plot."""
    step = frame.trace.replay_step(frame.index)
    tips = step.weights - step.gradient if frame.phase == "gradient" else frame.trace.apply_update(step)
    points = np.vstack([*frame.trace.compute_bounds(frame.index), *tips, _ORIGIN])
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    return left, right, bottom, top


def format_plane_heading(frame: Frame) -> tuple[str, str]:
    """Return the key to the markers, and the meaning of the phase's lines."""
    if frame.trace.options.has_shared_vectors:
        title = tr("● one vector v a word")
    elif frame.is_cbow:
        title = tr("● context v    ○ centre u")
    else:
        title = tr("● centre v    ○ context u")
    if frame.phase == "scores":
        return title, tr("dashed: projections onto {symbol}", symbol=frame.hidden_symbol)
    if frame.phase == "gradient":
        return title, tr("arrows: the negative gradient")
    if frame.phase == "update":
        return title, tr("arrows: from the old positions")
    if frame.is_softmax and frame.phase != "pair":
        return title, tr("expected: the mean weighted by P")
    return title, tr("green: observed; orange: the alternatives")
