"""The figures of predictors without exact contributions: occlusion, or only the spans in a file."""

from dataclasses import dataclass

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.panels.ner.inspector.classes import ClassViewModel
from wordscope.app.panels.ner.inspector.compute import Inspection, OpaqueInspection
from wordscope.app.panels.ner.shared.tags import format_position, get_contribution_color, get_tag_color
from wordscope.app.plots.bars import Bar
from wordscope.app.plots.figure import format_signed
from wordscope.app.plots.heatmap import Matrix
from wordscope.app.widgets.formula import format_operand
from wordscope.core.tagging.inspection.occlusion import Occlusion
from wordscope.core.utils.arrays import Floats


@dataclass(frozen=True)
class OcclusionViewModel(ClassViewModel[OpaqueInspection]):
    @property
    def explanation(self) -> Occlusion:
        assert self.inspection.occlusion is not None
        return self.inspection.occlusion

    @property
    def log_probabilities(self) -> Floats:
        return self.explanation.log_probabilities

    @property
    def gold_index(self) -> int | None:
        gold = self.inspection.gold
        tag = gold.names[gold.codes[self.inspection.token_index]] if gold else ""
        return self.explanation.classes.index(tag) if tag in self.explanation.classes else None

    @property
    def _positions(self) -> list[int]:
        return [position for position, word in enumerate(self.explanation.window) if word is not None]

    def create_contribution_bars(self, selected_offset: int | None = None) -> list[Bar]:
        radius = len(self.explanation.window) // 2
        values = self.explanation.compute_contributions(self.target_index, self.contrast_index).tolist()
        return [
            Bar(
                self.format_word(position),
                values[position],
                format_signed(values[position]),
                get_contribution_color(values[position]),
                prefix=format_position(position, radius),
                link=self.find_link(self.explanation.window[position] or ""),
                is_bold=position - radius == (selected_offset or 0),
            )
            for position in self._positions
        ]

    def create_class_matrix(self) -> Matrix:
        occlusion = self.explanation
        columns = [occlusion.compute_contributions(index) for index in range(len(occlusion.classes))]
        return Matrix(
            np.column_stack(columns)[self._positions],
            self.format_positions(self._positions),
            occlusion.classes,
            tr("contribution by occlusion"),
            is_signed=True,
            linked_axes=(False, False),
            format_value=lambda value: format_signed(value, 1),
        )

    def format_formula(self) -> tuple[str, str]:
        log_odds = format_operand(
            self.explanation.compute_log_odds(self.target_index, self.contrast_index), 2
        )
        return (
            rf"\Delta_k = \ell(x) - \ell(x_{{\setminus k}}), \quad \ell(x) = {log_odds}",
            tr("ℓ is the log odds of {tag}; the second term masks word k.", tag=self.target_name),
        )


def create_span_bars(inspection: Inspection) -> list[Bar]:
    """Return a bar for the confidence of each predicted entity in the inspected sentence."""
    prediction = inspection.prediction
    sentence = inspection.sentence_span
    return [
        Bar(
            " ".join(prediction.sentences.get_tokens(slice(span.start, span.stop))),
            span.confidence or 0,
            tr("no confidence") if span.confidence is None else "",
            get_tag_color(span.type, prediction.tags.types),
            prefix=span.type,
            is_bold=span.start <= inspection.token_index < span.stop,
        )
        for span in prediction.list_spans()
        if sentence.start <= span.start < sentence.stop
    ]
