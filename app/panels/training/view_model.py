"""The metrics, drawings and formulas of the panel that trains vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.plots.drawing import Bounds, Drawing, Line, Marker, Points
from wordscope.app.plots.figure import format_compact, format_decimal
from wordscope.app.plots.links import LinkGroup
from wordscope.app.plots.metrics import Metric
from wordscope.core.analysis.training_monitor import TrainingFrame, TrainingPlan
from wordscope.core.messages import Message

_OBJECTIVES = {
    "skipgram": (
        r"J = -\log \sigma(w \cdot c) - \sum_{k=1}^{<negatives>} \log \sigma(-w \cdot c_k)",
        Message("w is the vector of the centre word, c of a context word, and each cₖ of a negative sample."),
    ),
    "cbow": (
        r"J = -\log \sigma(w \cdot \bar{c}) - \sum_{k=1}^{<negatives>} \log \sigma(-w_k \cdot \bar{c})",
        Message(
            "w is the vector of the centre word, c̄ the mean context vector, and each wₖ a negative sample."
        ),
    ),
    "glove": (
        r"J = \min(1, (X_{ij} / <x_max>)^{0.75}) \, (w_i \cdot c_j + b_i + b'_j - \log X_{ij})^2",
        Message(
            "X counts how often word j occurs in the context of word i. The loss is the mean over its cells."
        ),
    ),
}
_SVD_OBJECTIVE = (
    r"M \approx U_k S_k V_k^T, \quad k = <dim>, \quad W = U_k S_k^{<power>}",
    Message("M is the reweighted matrix of counts, and the rows of W are the word vectors."),
)


@dataclass(frozen=True)
class RunStatus:
    """What the panel shows of a run that is planned, in progress or finished."""

    title: str
    subtitle: str
    method: str
    settings: Mapping[str, Any]
    fraction: float | None = None
    words_per_second: float | None = None
    losses: Sequence[Sequence[float]] = ()  # Pairs of epoch and loss.
    singular_values: Sequence[float] = ()
    is_finished: bool = False

    @classmethod
    def from_model(cls, model: Asset, words_per_second: float | None) -> RunStatus:
        info = model.value.info
        settings = {"dim": model.value.dimensions, "power": 1, **info.get("settings", {})}
        losses = info.get("losses") or ()
        fraction: float | None = 1
        subtitle = ""
        if info.get("stopped_early"):
            fraction = losses[-1][0] / settings["epochs"] if losses else None
            subtitle = tr("stopped early")
        singular_values = info.get("singular_values") or ()
        method = info.get("method", "")
        return cls(
            model.title, subtitle, method, settings, fraction, words_per_second, losses, singular_values, True
        )

    @property
    def loss(self) -> float | None:
        return self.losses[-1][1] if self.losses else None


def format_objective(status: RunStatus) -> tuple[str, str]:
    """Return the LaTeX of the method's objective, and its legend."""
    latex, legend = _OBJECTIVES.get(status.method, _SVD_OBJECTIVE)
    for name, value in status.settings.items():
        if f"<{name}>" in latex:
            latex = latex.replace(f"<{name}>", f"{value:g}")
    if status.is_finished and status.loss is not None:
        latex += rf" \approx {status.loss:.3f}"
    return latex, tr(legend)


def create_corpus_metrics(plan: TrainingPlan) -> list[Metric]:
    tooltip = tr("Words that occur fewer than {count} times get no vector.", count=plan.settings["min_count"])
    return [
        Metric(tr("tokens"), f"{plan.corpus.token_count:,}"),
        Metric(tr("vocabulary size"), f"{len(plan.corpus.vocabulary):,}", tr("The number of word types.")),
        Metric(tr("vectors"), f"{plan.vocabulary_size:,}", tooltip),
        Metric(tr("coverage"), f"{plan.coverage:.0%}", tr("The fraction of tokens that have a vector.")),
    ]


def create_run_metrics(status: RunStatus) -> list[Metric]:
    progress = "–" if status.fraction is None else f"{status.fraction:.0%}"
    speed = "–" if status.words_per_second is None else format_compact(round(status.words_per_second))
    loss = "–" if status.loss is None else format_decimal(status.loss)
    return [
        Metric(tr("progress"), progress, color="accent"),
        Metric(tr("tokens per second"), speed, tr("Counting included.")),
        Metric(tr("loss"), loss, tr("The mean of the training objective.")),
        Metric(tr("dimensions"), f"{status.settings['dim']:,}"),
    ]


def create_frequency_drawing(plan: TrainingPlan) -> Drawing:
    curve = plan.frequency_curve
    vocabulary_curve = curve[curve[:, 0] <= np.log10(max(plan.vocabulary_size, 0.5))]
    top_word = plan.corpus.vocabulary[0]
    return Drawing(
        markers=[Marker(curve[0], top_word, "accent", top_word, is_bold=False)],
        lines=[Line(curve, "faint"), Line(vocabulary_curve, width=2.5)],
        x_title=tr("rank"),
        y_title=tr("log₁₀ count"),
    )


def create_curve_drawing(positions: Sequence[Sequence[float]], x_title: str, y_title: str) -> Drawing:
    line = Line(np.array(positions), has_dots=len(positions) < 30)
    return Drawing(lines=[line], x_title=x_title, y_title=y_title)


def create_projection_drawing(frame: TrainingFrame) -> Drawing:
    colors = range(len(frame.category_names) or 1)
    names = [tr(name) if isinstance(name, Message) else name for name in frame.category_names]
    return Drawing(
        Points(frame.points, frame.words, colors, frame.category_indices, radius=4.5),
        legend=[(name, color) for color, name in enumerate(names)],
    )


def compute_projection_bounds(drawing: Drawing) -> Bounds:
    """Return bounds that stay fixed for most frames, whose points have a standard deviation of 1."""
    left, right, bottom, top = drawing.compute_bounds()
    return min(left, -1.5), max(right, 1.5), min(bottom, -1.4), max(top, 1.4)


def create_neighbor_groups(frame: TrainingFrame) -> list[LinkGroup]:
    return [
        LinkGroup(
            word,
            [match.word for match in matches],
            tooltips=[tr("cosine {cosine}", cosine=format_decimal(match.score)) for match in matches],
            key=word,
        )
        for word, matches in frame.neighbors.items()
    ]
