"""What the exact and the occlusion explanations share: the explained classes, and their probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.model.states.ner import GOLD_OR_RUNNER_UP, RUNNER_UP
from wordscope.app.panels.ner.inspector.compute import Inspection
from wordscope.app.panels.ner.shared.tags import format_position, get_tag_color
from wordscope.app.plots.bars import Bar
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.heatmap import Matrix
from wordscope.core.tagging.inspection.explanation import Explanation
from wordscope.core.tagging.inspection.occlusion import Occlusion
from wordscope.core.utils.arrays import Floats


@dataclass(frozen=True)
class ClassViewModel[Inspected: Inspection](ABC):
    """Explains a token's `target_class`, against `contrast_class` if that names another class."""

    inspection: Inspected
    target_class: str
    contrast_class: str
    find_link: Callable[[str], str]

    @property
    @abstractmethod
    def explanation(self) -> Explanation | Occlusion: ...

    @property
    @abstractmethod
    def log_probabilities(self) -> Floats: ...

    @property
    @abstractmethod
    def gold_index(self) -> int | None: ...

    @abstractmethod
    def create_contribution_bars(self, selected_offset: int | None = None) -> list[Bar]: ...

    @abstractmethod
    def create_class_matrix(self) -> Matrix: ...

    @abstractmethod
    def format_formula(self) -> tuple[str, str]:
        """Return the LaTeX of the explanation, and its legend."""

    @property
    def default_index(self) -> int:
        return self.explanation.chosen

    @property
    def target_index(self) -> int:
        classes = self.explanation.classes
        return classes.index(self.target_class) if self.target_class in classes else self.default_index

    @property
    def target_name(self) -> str:
        return self.explanation.classes[self.target_index]

    @property
    def ranked_indices(self) -> list[int]:
        indices: list[int] = np.argsort(-self.log_probabilities, kind="stable").tolist()
        return indices

    @property
    def contrast_index(self) -> int | None:
        classes = self.explanation.classes
        if self.contrast_class == GOLD_OR_RUNNER_UP and self.gold_index not in (None, self.target_index):
            return self.gold_index
        if self.contrast_class in (RUNNER_UP, GOLD_OR_RUNNER_UP):
            return next((index for index in self.ranked_indices if index != self.target_index), None)
        if self.contrast_class in classes and self.contrast_class != self.target_name:
            return classes.index(self.contrast_class)
        return None

    @property
    def label_index(self) -> int:
        """The class that the loss takes as the label."""
        return self.target_index if self.gold_index is None else self.gold_index

    @property
    def title(self) -> str:
        if self.contrast_index is None:
            return tr("Why {tag}?", tag=self.target_name)
        contrast_name = self.explanation.classes[self.contrast_index]
        return tr("Why {tag} and not {contrast}?", tag=self.target_name, contrast=contrast_name)

    @property
    def probability_text(self) -> str:
        return f"p({self.target_name}) = {format_decimal(self.explanation.probabilities[self.target_index])}"

    @property
    def loss_text(self) -> str:
        loss = format_decimal(abs(self.log_probabilities[self.label_index]))
        tag = self.explanation.classes[self.label_index]
        if self.gold_index is None:
            return tr("loss {loss} if gold is {tag}", loss=loss, tag=tag)
        return tr("loss {loss} against gold {tag}", loss=loss, tag=tag)

    def format_word(self, position: int) -> str:
        word = self.explanation.window[position]
        return tr("(padding)") if word is None else word or tr("(blank)")

    def format_positions(self, positions: Sequence[int]) -> list[str]:
        radius = len(self.explanation.window) // 2
        return [
            f"{self.format_word(position)}  {format_position(position, radius)}" for position in positions
        ]

    def describe_class(self, index: int) -> str:
        return ""

    def create_probability_bars(self, reference: Explanation | Occlusion | None = None) -> list[Bar]:
        """Return a bar for each class, most probable first, with a tick at its probability in `reference`."""
        explanation = self.explanation
        ticks = (
            dict(zip(reference.classes, reference.probabilities.tolist(), strict=True)) if reference else {}
        )
        return [
            Bar(
                tag := explanation.classes[index],
                float(explanation.probabilities[index]),
                color=get_tag_color(tag, self.inspection.prediction.tags.types),
                prefix=tr("gold") if index == self.gold_index else "",
                key=tag,
                tooltip=self.describe_class(index),
                is_bold=index == self.target_index,
                reference_value=ticks.get(tag),
            )
            for index in self.ranked_indices
        ]
