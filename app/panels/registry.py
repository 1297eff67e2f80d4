"""The panels and their groups. A panel's module is imported when the panel is first shown."""

import pkgutil
from dataclasses import dataclass
from typing import Any

from wordscope.app.model.view import PanelKey
from wordscope.app.panels.base.panel import Panel
from wordscope.core.messages import Message

# The buttons of the rail, by icon name.
GROUPS = {
    "analogy": Message("Analogy"),
    "map": Message("Map"),
    "counts": Message("Counts"),
    "senses": Message("Senses"),
    "tagger": Message("NER"),
    "train": Message("Train"),
    "evaluate": Message("Evaluate"),
    "compare": Message("Compare"),
}


@dataclass(frozen=True)
class PanelEntry:
    group: str
    title: Message
    class_path: str  # Relative to this package.

    def load_class(self) -> type[Panel[Any]]:
        panel_class: type[Panel[Any]] = pkgutil.resolve_name(f"wordscope.app.panels.{self.class_path}")
        return panel_class


PANELS: dict[PanelKey, PanelEntry] = {
    "analogy": PanelEntry("analogy", Message("Analogy"), "analogy.analogy.panel:AnalogyPanel"),
    "pairs": PanelEntry("analogy", Message("Many pairs"), "analogy.pairs:PairsPanel"),
    "distance": PanelEntry("analogy", Message("Cosine or distance"), "analogy.distance:DistancePanel"),
    "odd_one_out": PanelEntry("analogy", Message("Similarity"), "analogy.similarity:SimilarityPanel"),
    "bias": PanelEntry("analogy", Message("Bias test"), "analogy.bias:BiasPanel"),
    "analogy_by_hand": PanelEntry(
        "analogy", Message("Worked example"), "analogy.worked_example:AnalogyExamplePanel"
    ),
    "projection": PanelEntry("map", Message("Map"), "map.panel:MapPanel"),
    "cooccurrence": PanelEntry(
        "counts", Message("Co-occurrence"), "counts.cooccurrence.panel:CooccurrencePanel"
    ),
    "counting": PanelEntry("counts", Message("Counting"), "counts.counting:CountingPanel"),
    "spectrum": PanelEntry("counts", Message("Rank k"), "counts.spectrum:SpectrumPanel"),
    "ratios": PanelEntry("counts", Message("Ratios"), "counts.ratios:RatiosPanel"),
    "senses": PanelEntry("senses", Message("Senses"), "senses.senses:SensesPanel"),
    "merging": PanelEntry("senses", Message("Pseudoword test"), "senses.pseudoword:PseudowordPanel"),
    "inspector": PanelEntry("tagger", Message("Inspector"), "ner.inspector.panel:InspectorPanel"),
    "errors": PanelEntry("tagger", Message("Errors"), "ner.errors.panel:ErrorsPanel"),
    "learned": PanelEntry("tagger", Message("Learned weights"), "ner.weights:WeightsPanel"),
    "regions": PanelEntry("tagger", Message("Decision regions"), "ner.regions:RegionsPanel"),
    "tagger_training": PanelEntry(
        "tagger", Message("Train a tagger"), "ner.training.panel:TaggerTrainingPanel"
    ),
    "window_by_hand": PanelEntry(
        "tagger", Message("Worked example"), "ner.worked_example:WindowExamplePanel"
    ),
    "train": PanelEntry("train", Message("Train vectors"), "training.panel:TrainingPanel"),
    "skipgram": PanelEntry(
        "train", Message("Skip-gram, step by step"), "training.skipgram.panel:SkipGramPanel"
    ),
    "evaluate": PanelEntry("evaluate", Message("Evaluate"), "evaluation.panel:EvaluationPanel"),
    "compare": PanelEntry("compare", Message("Two models"), "comparison.panel:ComparisonPanel"),
}
