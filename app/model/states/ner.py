"""The states of the panels of named entity recognition."""

from typing import Annotated, Literal, get_args

from msgspec import field

from wordscope.app.model.asset_fields import AssetField, LabelledName, VectorsName
from wordscope.app.model.record import Record, Zoom

type TextSource = Literal["typed", "labelled"]
type InspectorMode = Literal["why", "classes", "what_if", "compare", "training"]
type OutcomeFilter = Literal[
    "mistakes", "missed", "spurious", "wrong type", "wrong boundary", "correct", "all"
]
type ErrorsMode = Literal["errors", "slices", "compare", "audit"]
type Grouping = Literal["text", "confusion", "outcome"]
type Change = Literal["fixed", "broken", "still_wrong"]
type SortColumn = Literal[
    "outcome", "text", "gold", "baseline", "predicted", "confidence", "sentence", "line", "context"
]
type Projection = Literal["classes", "variance"]
RUNNER_UP = "runner-up"
GOLD_OR_RUNNER_UP = (
    "gold or runner-up"  # Follows the inspected token: its gold tag, if that is not explained.
)
# The stored name of each order: its column, and whether it is descending.
SORT_ORDERS: dict[str, tuple[SortColumn, bool]] = {
    "surest": ("confidence", True),
    "doubtful": ("confidence", False),
    "file": ("sentence", False),
    **{column: (column, False) for column in get_args(SortColumn.__value__)},
    **{f"-{column}": (column, True) for column in get_args(SortColumn.__value__)},
}
_COMPARED_TAGGER = AssetField("tagger", "latest", is_used=lambda state: state.mode == "compare")


class InspectorState(Record, frozen=True):
    text: str = "President Washington visited his mother in Virginia. Washington D.C. is home to NASA."
    source: TextSource = "typed"
    token_index: int | None = field(default=None, name="token")  # None is the first token in an entity.
    mode: InspectorMode = "why"
    target_class: str = field(default="", name="wanted")  # "" is the predicted class.
    contrast_class: str = field(default="", name="rival")  # "", a class, `RUNNER_UP` or `GOLD_OR_RUNNER_UP`.
    # The expanded or replaced position of the window, relative to the token.
    window_offset: int | None = field(default=None, name="position")
    replacement: str = ""
    # "" is the other tagger that was opened last.
    second_tagger: Annotated[str, _COMPARED_TAGGER] = field(default="", name="second")
    use_file_predictions: bool = False  # If the inspected file has any.
    training_name: LabelledName = ""  # "" is the open file with the most training sentences.


class ErrorsState(Record, frozen=True):
    use_file_predictions: bool = field(default=True, name="from_file")  # If the file has any.
    include_training_sentences: bool = field(default=False, name="with_seen")
    outcome: OutcomeFilter = "mistakes"
    # A gold and a predicted type, where "" is no entity.
    confusion_cell: tuple[str, ...] = field(default=(), name="cell")
    order: str = "surest"  # A key of `SORT_ORDERS`.
    mode: ErrorsMode = "errors"
    query: str = ""
    grouping: Grouping = "text"
    group_key: tuple[str, ...] = ()  # Of the listed group; () lists all groups.
    slice_key: str = ""
    baseline: Annotated[str, _COMPARED_TAGGER] = ""  # "" is the other predictor that was opened last.
    change: Change = "fixed"
    # The start and stop of the case in the editor, and the token count of the file that they index.
    selection: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.order not in SORT_ORDERS:
            raise ValueError(f"order must be one of {list(SORT_ORDERS)}, got {self.order!r}")


class WeightsState(Record, frozen=True):
    target_class: str = field(default="B-PER", name="wanted")
    window_offset: int = field(default=-1, name="position")
    # The labelled data whose words are scored; "" is the tagger's most frequent words.
    dataset_name: LabelledName = field(default="", name="words")


class RegionsState(Record, frozen=True):
    projection: Projection = field(default="classes", name="view")
    show_labels: bool = field(default=False, name="names")
    zoom: Zoom = ()


class TaggerOptions(Record, frozen=True):
    """The fields of `TaggerSettings`, the classes to learn and the data to score on."""

    model: Literal["linear", "neural"] = "linear"
    radius: int = 3
    combine: Literal["concatenate", "sum", "average"] = "concatenate"
    hidden: int = 192
    tune_vectors: bool = True
    shapes: bool = True
    characters: bool = True
    epochs: int | None = None
    seed: int = 0
    target_type: str = field(default="", name="target")  # One type against the rest; "" is every type.
    validation_name: LabelledName = field(default="", name="held_out")  # "" splits the training data.


class TaggerRequest(TaggerOptions, frozen=True):
    """The inputs of one training run. Training is seeded, so they reproduce its result."""

    vectors_name: VectorsName = field(default="", name="vectors")
    role: Literal["average", "centre", "context"] = "average"
    dataset_name: LabelledName = field(default="", name="labelled")


class TaggerTrainingState(TaggerOptions, frozen=True):
    # Independent of the active labelled data, which is evaluated. "" is the bundled sentences.
    dataset_name: LabelledName = field(default="", name="labelled")
    run: TaggerRequest | None = None
    sweeps: tuple[TaggerRequest, ...] = ()  # Their `radius` is ignored.


class WindowExampleState(Record, frozen=True):
    weights: tuple[float, ...] = (0.1, 0.2, -0.1, 0.5, 0.4, 0.3, 0.0, 0.1, 0.2)
    bias: float = 0.1
    is_location: bool = True  # The gold label, for the loss.
