"""The states of the analogy panels."""

from enum import IntEnum
from typing import Literal

from msgspec import field

from wordscope.app.model.record import Record, Zoom

type AnalogyMethod = Literal["add", "mul", "euclidean"]
type SimilarityMode = Literal["pair", "odd_one_out"]
type Point = tuple[float, float]


class AnalogyStep(IntEnum):
    """The last part of an analogy that is drawn."""

    WORDS = 1
    OFFSET = 2
    QUERY = 3
    RANKING = 4


class AnalogyState(Record, frozen=True):
    method: AnalogyMethod = "add"
    raw: bool = False
    keep_inputs: bool = False
    expected_word: str = field(default="", name="expected")
    offset_percent: int = field(default=100, name="walked")
    step: AnalogyStep = AnalogyStep.RANKING
    is_stepwise: bool = field(default=False, name="stepwise")  # Each click in present mode advances `step`.
    zoom: Zoom = ()


class PairsState(Record, frozen=True):
    pairs_text: str | None = field(default=None, name="pairs")  # None shows an example that suits the model.
    query_word: str = field(default="sweden", name="asked")
    selected_cell: tuple[int, ...] = field(default=(), name="cell")  # Two pair indices, or ().
    zoom: Zoom = ()
    matrix_zoom: Zoom = ()


class DistanceState(Record, frozen=True):
    match_count: int = field(default=14, name="top")
    raw: bool = False
    keep_inputs: bool = False
    zoom: Zoom = ()


class SimilarityState(Record, frozen=True):
    words_text: str | None = field(default=None, name="words")  # None shows an example that suits the model.
    zoom: Zoom = ()
    matrix_zoom: Zoom = ()
    mode: SimilarityMode = "pair"
    pair: tuple[str, ...] = ()  # Two of the words, or () for the first two.


class BiasState(Record, frozen=True):
    # The targets X and Y and the attributes A and B. None shows an example that suits the model.
    word_lists: tuple[str, str, str, str] | None = None
    zoom: Zoom = ()


class AnalogyExampleState(Record, frozen=True):
    # The vectors of man, woman, king and queen.
    points: tuple[Point, Point, Point, Point] = ((1.0, 0.0), (0.0, 1.0), (0.9, 0.2), (0.05, 0.99))
    normalize_inputs: bool = field(default=False, name="scaled")
    keep_inputs: bool = False
    zoom: Zoom = ()
