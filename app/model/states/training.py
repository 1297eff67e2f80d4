"""The states of the panels that train vectors."""

from typing import Annotated, Literal

from msgspec import Meta, field

from wordscope.app.model.asset_fields import CorpusName, VectorsName
from wordscope.app.model.record import Record, Zoom

type MethodName = Literal["skipgram", "cbow", "glove", "ppmi", "coals", "lsa", "svd"]
type SettingValue = bool | int | float | str
# The name and value of each field of `TrainingSettings` that the user changed.
type SettingOverrides = tuple[tuple[str, SettingValue], ...]
type Phase = Literal["pair", "scores", "probabilities", "loss", "gradient", "update"]
MAX_TRACE_WINDOW = 5
MAX_NEGATIVE_COUNT = 10
MAX_EDIT_COORDINATE = 100
type _Index = Annotated[int, Meta(ge=0)]
type _Coordinate = Annotated[float, Meta(ge=-MAX_EDIT_COORDINATE, le=MAX_EDIT_COORDINATE)]


class TrainingState(Record, frozen=True):
    method: MethodName = "skipgram"
    overrides: SettingOverrides = field(default=(), name="chosen")
    monitored_words: str = field(default="", name="watched")
    # The library names of the last trained vectors and of their corpus.
    model_name: VectorsName = field(default="", name="model")
    model_corpus_name: CorpusName = field(default="", name="model_text")
    zoom: Zoom = ()


class SkipGramState(Record, frozen=True):
    text: str = "cats drink milk. dogs drink milk."
    architecture: Literal["skipgram", "cbow"] = "skipgram"
    objective: Literal["softmax", "negative"] = "softmax"
    window: Annotated[int, Meta(ge=1, le=MAX_TRACE_WINDOW)] = 2
    negative_count: Annotated[int, Meta(ge=1, le=MAX_NEGATIVE_COUNT)] = 2
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 0.2
    has_shared_vectors: bool = False
    seed: _Index = 0
    step: _Index = 0  # The number of updates before the one that is shown.
    phase: Phase = "pair"
    # Dragged vectors, as (step, table, word, x, y). Table 0 holds the input vectors and 1 the output vectors.
    edits: tuple[tuple[_Index, _Index, str, _Coordinate, _Coordinate], ...] = ()
    zoom: Zoom = ()
