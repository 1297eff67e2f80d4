"""What the window shows, as immutable values: undo, scenes, workspace files and `render` all use these."""

import json
from functools import cached_property
from typing import Annotated, Literal, Self, get_args

from msgspec import Meta, field, structs

from wordscope.app.model.asset_fields import CorpusName, LabelledName, TaggerName, VectorsName
from wordscope.app.model.record import Record
from wordscope.app.model.states.analogy import (
    AnalogyExampleState,
    AnalogyState,
    BiasState,
    DistanceState,
    PairsState,
    SimilarityState,
)
from wordscope.app.model.states.comparison import ComparisonState
from wordscope.app.model.states.counts import CooccurrenceState, CountingState, RatiosState, SpectrumState
from wordscope.app.model.states.evaluation import EvaluationState
from wordscope.app.model.states.map import MapState
from wordscope.app.model.states.ner import (
    ErrorsState,
    InspectorState,
    RegionsState,
    TaggerTrainingState,
    WeightsState,
    WindowExampleState,
)
from wordscope.app.model.states.senses import PseudowordState, SensesState
from wordscope.app.model.states.training import SkipGramState, TrainingState

type AssetKind = Literal["vectors", "tagger", "corpus", "labelled"]
type VectorRole = Literal["average", "centre", "context"]
# fmt: off
type PanelKey = Literal[
    "analogy", "pairs", "distance", "odd_one_out", "bias", "analogy_by_hand", "projection",
    "cooccurrence", "counting", "spectrum", "ratios", "senses", "merging",
    "inspector", "errors", "learned", "regions", "tagger_training", "window_by_hand",
    "train", "skipgram", "evaluate", "compare",
]
# fmt: on
ASSET_KINDS: tuple[AssetKind, ...] = get_args(AssetKind.__value__)
DEMO_NAME = "Wikipedia demo"
SAMPLE_CORPUS_NAME = "Sample text"
SAMPLE_SENTENCES_NAME = "Sample sentences"


class PanelStates(Record, frozen=True, omit_defaults=True):
    """A field for each `PanelKey`. A state that is the default object itself is not stored."""

    analogy: AnalogyState = AnalogyState()
    pairs: PairsState = PairsState()
    distance: DistanceState = DistanceState()
    odd_one_out: SimilarityState = SimilarityState()  # The Similarity panel.
    bias: BiasState = BiasState()
    analogy_by_hand: AnalogyExampleState = AnalogyExampleState()
    projection: MapState = MapState()
    cooccurrence: CooccurrenceState = CooccurrenceState()
    counting: CountingState = CountingState()
    spectrum: SpectrumState = SpectrumState()
    ratios: RatiosState = RatiosState()
    senses: SensesState = SensesState()
    merging: PseudowordState = PseudowordState()
    inspector: InspectorState = InspectorState()
    errors: ErrorsState = ErrorsState()
    learned: WeightsState = WeightsState()
    regions: RegionsState = RegionsState()
    tagger_training: TaggerTrainingState = TaggerTrainingState()
    window_by_hand: WindowExampleState = WindowExampleState()
    train: TrainingState = TrainingState()
    skipgram: SkipGramState = SkipGramState()
    evaluate: EvaluationState = EvaluationState()
    compare: ComparisonState = ComparisonState()


class View(Record, frozen=True):
    panes: Annotated[tuple[PanelKey, ...], Meta(min_length=1, max_length=2)] = ("analogy",)
    selected_word: str = field(default="queen", name="word")
    query: str = "man : woman :: king"  # The current analogy, which several panels draw.
    # For each `AssetKind`, the library name of the active asset.
    vectors: VectorsName = DEMO_NAME
    tagger: TaggerName = DEMO_NAME
    corpus: CorpusName = SAMPLE_CORPUS_NAME
    labelled: LabelledName = SAMPLE_SENTENCES_NAME
    # While this corpus is active, the panels of counts use the vectors' stored counts instead.
    ignored_corpus: str = SAMPLE_CORPUS_NAME
    role: VectorRole = "average"
    show_formulas: bool = field(default=False, name="formulas")
    panels: PanelStates = PanelStates()
    # A card is named "PANEL_KEY/NAME". A name that no card has is ignored.
    maximized_card: str = ""
    hidden_cards: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(set(self.panes)) < len(self.panes):
            raise ValueError(f"panes must be distinct, got {self.panes}")

    def get_asset_name(self, kind: AssetKind) -> str:
        name: str = getattr(self, kind)
        return name

    def replace_asset(self, kind: AssetKind, name: str) -> Self:
        return structs.replace(self, **{kind: name})

    def replace_panel_state(self, key: PanelKey, state: Record) -> Self:
        return structs.replace(self, panels=structs.replace(self.panels, **{key: state}))

    def reset_hidden_panels(self) -> Self:
        """Return the view as a scene stores it, with the default state for every panel not in `panes`."""
        # A copy is stored even if it equals the default.
        states = {key: structs.replace(getattr(self.panels, key)) for key in self.panes}
        prefixes = tuple(f"{key}/" for key in self.panes)
        return structs.replace(
            self,
            panels=PanelStates(**states),
            maximized_card=self.maximized_card if self.maximized_card.startswith(prefixes) else "",
            hidden_cards=tuple(key for key in self.hidden_cards if key.startswith(prefixes)),
        )


class Scene(Record, frozen=True):
    """`caption`, `notes` and `hint` are Markdown."""

    name: str
    caption: str
    view: View
    notes: str = ""  # For the speaker only.
    hint: str = ""  # What to try in the window; handouts omit it.
    is_text_only: bool = field(default=False, name="text_only")  # The caption replaces the view.


class WordSet(Record, frozen=True, dict=True, cache_hash=True):
    name: str
    words: tuple[str, ...]
    color_index: int = field(name="tone")

    @cached_property
    def words_json(self) -> str:
        return json.dumps(self.words)
