"""The titles and drawings of the panel that trains a tagger."""

from collections.abc import Sequence

from wordscope.app.i18n import tr
from wordscope.app.model.states.ner import TaggerRequest
from wordscope.app.panels.ner.shared.training import describe_architecture
from wordscope.app.panels.ner.training.compute import SweepScores
from wordscope.app.plots.drawing import Bounds, Drawing, Line, Marker
from wordscope.core.tagging.model.training import SWEPT_RADII


def create_epoch_curve(values: list[float], color: int, y_title: str, max_y: float) -> tuple[Drawing, Bounds]:
    line = Line(list(enumerate(values, 1)), color, has_dots=len(values) <= 30)
    return Drawing(lines=[line], x_title=tr("epoch"), y_title=y_title), (0, max(len(values), 5), 0, max_y)


def create_sweep_curves(sweeps: Sequence[tuple[TaggerRequest, SweepScores]]) -> tuple[Drawing, Bounds]:
    maxima = [max(scores, key=lambda score: score[1]) for _, scores in sweeps]
    drawing = Drawing(
        markers=[Marker(maximum, f"{maximum[1]:.3f}", color) for color, maximum in enumerate(maxima)],
        lines=[Line(scores, color, has_dots=True) for color, (_, scores) in enumerate(sweeps)],
        legend=[(describe_architecture(request), color) for color, (request, _) in enumerate(sweeps)],
        x_title=tr("radius"),
        y_title=tr("validation F1"),
    )
    _, _, min_f1, max_f1 = drawing.compute_bounds()
    return drawing, (0, SWEPT_RADII[-1], max(min_f1 - 0.05, 0), min(max_f1 + 0.1, 1))
