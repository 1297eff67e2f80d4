"""The states of the panels of counts."""

from typing import Literal

from msgspec import field

from wordscope.app.model.record import Record, Zoom

type Weighting = Literal["flat", "ramped", "harmonic"]
type CellMeasure = Literal["counts", "log", "ppmi"]
type WordScope = Literal["selected", "frequent"]
type RatiosPlot = Literal["fit", "weighting"]
type SpectrumFigure = Literal["factors", "approximation"]
type DocumentUnit = Literal["line", "block", "file"]


class CountsState(Record, frozen=True):
    """How a panel counts a corpus."""

    window: int = 4
    weighting: Weighting = "flat"


class CooccurrenceState(CountsState, frozen=True):
    words: str = ""  # If not empty, `scope` does not apply.
    scope: WordScope = "selected"
    word_count: int = field(default=300, name="size")
    is_clustered: bool = field(default=False, name="clustered")
    by_document: bool = False
    document_unit: DocumentUnit = field(default="line", name="document")
    # The fields of `ReweightingOptions`.
    drop_function_words: bool = False
    cap: float = 0.0
    log: bool = False
    correlation: bool = False
    ppmi: bool = True
    selected_cell: tuple[str, ...] = field(default=(), name="cell")  # The row label and the column label.
    zoom: Zoom = ()


class CountingState(CountsState, frozen=True):
    text: str = "The cat drinks milk. The dog drinks water. The cat chases the dog. The dog chases the ball."
    window: int = 2
    step_count: int = field(default=3, name="counted")  # The number of tokens that have been the center.
    zoom: Zoom = ()


class SpectrumState(CountsState, frozen=True):
    words: str = "king queen prince ice water cold piano violin music bank money loan"
    word_count: int = field(default=30, name="size")  # Of the most frequent words, if `words` is empty.
    measure: CellMeasure = "ppmi"
    rank: int = 4
    figure: SpectrumFigure = "factors"
    matrix_zoom: Zoom = field(default=(), name="zoom")  # Of all three matrices.
    spectrum_zoom: Zoom = ()


class RatiosState(CountsState, frozen=True):
    pair: str = "ice steam"
    probes: str = "solid gas water school"
    plot_kind: RatiosPlot = field(default="fit", name="plot")
    x_max: int = 100
    zoom: Zoom = ()
