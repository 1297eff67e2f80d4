"""An explanation as the bars, strips, matrix and formula that the inspector shows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordscope.app.i18n import tr
from wordscope.app.panels.ner.inspector.classes import ClassViewModel
from wordscope.app.panels.ner.shared.tags import (
    create_waterfall_bars,
    get_contribution_color,
)
from wordscope.app.plots.bars import Bar
from wordscope.app.plots.figure import format_decimal, format_signed
from wordscope.app.plots.heatmap import Matrix
from wordscope.app.plots.strips import Strip
from wordscope.app.widgets.formula import format_operand
from wordscope.core.messages import Message
from wordscope.core.tagging.inspection.explanation import Explanation, LogitDecomposition
from wordscope.core.tagging.inspection.token_inspection import TokenInspection
from wordscope.core.utils.arrays import Floats

_MAX_FEATURES = 40
_FALLBACK_DESCRIPTIONS = {
    "number": Message("Out of vocabulary: it takes the vector of a typical number."),
    "parts": Message("Out of vocabulary: it takes the mean vector of its parts."),
    "suffix": Message("Out of vocabulary: it takes the mean vector of words with its suffix."),
    "none": Message("Out of vocabulary: it takes the zero vector."),
}


@dataclass(frozen=True)
class ExplanationViewModel(ClassViewModel[TokenInspection]):
    """The exact terms of a logit, or of the difference between two."""

    @property
    def explanation(self) -> Explanation:
        return self.inspection.explanation

    @property
    def log_probabilities(self) -> Floats:
        return -np.array(
            [self.explanation.compute_loss(index) for index in range(len(self.explanation.classes))]
        )

    @property
    def gold_index(self) -> int | None:
        return self.inspection.gold_class

    @property
    def default_index(self) -> int:
        return 1 if self.inspection.tagger.is_sigmoid else self.explanation.chosen

    @cached_property
    def decomposition(self) -> LogitDecomposition:
        return self.explanation.decompose_logit(self.target_index, self.contrast_index)

    @property
    def decoding_warning(self) -> str:
        explanation = self.explanation
        if not explanation.is_overruled:
            return ""
        return tr(
            "{top} is the most probable class here, but decoding the whole sentence gives {decoded}.",
            top=explanation.classes[explanation.top_class],
            decoded=explanation.classes[explanation.chosen],
        )

    @property
    def baseline_label(self) -> str:
        return tr("bias") if self.inspection.tagger.is_linear else tr("baseline")

    @property
    def feature_names(self) -> list[str]:
        return [
            tr(name) if isinstance(name, Message) else name for name in self.inspection.tagger.feature_names
        ]

    @property
    def has_fallback_vectors(self) -> bool:
        return any(map(self.describe_fallback, range(len(self.explanation.window))))

    def describe_fallback(self, position: int) -> str:
        """Return which vector an out-of-vocabulary word at `position` takes, or "" for any other word."""
        source = self.explanation.lookups[position].source
        return (
            tr(_FALLBACK_DESCRIPTIONS[source])
            if self.explanation.window[position] and source != "word"
            else ""
        )

    def create_contribution_bars(self, selected_offset: int | None = None) -> list[Bar]:
        words = [self.format_word(position) for position in range(len(self.explanation.window))]
        total_label = tr("logit") if self.contrast_index is None else tr("log odds")
        baseline_bar, *word_bars, total_bar = create_waterfall_bars(
            self.decomposition, words, self.baseline_label, total_label
        )
        tooltip = tr(
            "The logit without any word's contribution. In a neural model it depends on the active units."
        )
        bars = [replace(baseline_bar, tooltip=tooltip)]
        for position, bar in enumerate(word_bars):
            offset = position - self.inspection.tagger.radius
            fallback = self.describe_fallback(position)
            bars.append(
                replace(
                    bar,
                    label=f"{bar.label} *" if fallback else bar.label,
                    link=self.find_link(self.explanation.window[position] or ""),
                    key=offset,
                    tooltip=f"{bar.label}  {format_signed(bar.value, 3)}\n{fallback}".strip(),
                    is_bold=offset == (selected_offset or 0),
                )
            )
        tooltip = tr("Only the differences between logits matter: a negative one can still be the largest.")
        return [*bars, replace(total_bar, tooltip=tooltip)]

    def describe_class(self, index: int) -> str:
        logit = format_signed(self.explanation.logits[index], 3)
        return tr("{tag}: logit {logit}", tag=self.explanation.classes[index], logit=logit)

    def create_strips(self) -> list[Strip]:
        return [
            Strip(self.format_word(position), terms, self.find_link(self.explanation.window[position] or ""))
            for position, terms in enumerate(self.decomposition.terms)
        ]

    def create_feature_bars(self, position: int) -> list[Bar]:
        terms = self.decomposition.terms[position]
        inputs = self.explanation.inputs[position]
        names = [tr(self.explanation.get_feature_name(position, index)) for index in range(len(terms))]
        return [
            Bar(
                names[index],
                float(terms[index]),
                format_signed(terms[index]),
                get_contribution_color(terms[index]),
                tooltip=tr(
                    "{feature}\nweight {weight} × input {input}",
                    feature=names[index],
                    weight=format_decimal(terms[index] / inputs[index]),
                    input=format_decimal(inputs[index]),
                ),
            )
            for index in self.decomposition.find_top_features(position, _MAX_FEATURES)
        ]

    def create_class_matrix(self) -> Matrix:
        explanation = self.explanation
        word_labels = self.format_positions(range(len(explanation.window)))
        return Matrix(
            np.vstack([explanation.baseline, explanation.contributions, explanation.logits]),
            [self.baseline_label, *word_labels, tr("logit")],
            explanation.classes,
            tr("contribution"),
            is_signed=True,
            linked_axes=(False, False),
            format_value=lambda value: format_signed(value, 1),
        )

    def format_formula(self) -> tuple[str, str]:
        """Return the LaTeX of the logit's sum, and its legend."""
        explanation = self.explanation
        decomposition = self.decomposition
        terms = " + ".join(
            format_operand(term, 2) for term in (decomposition.baseline, *decomposition.contributions)
        )
        total = rf"b + \sum_k W_k \cdot x_k = {terms} = {decomposition.total:.2f}"
        if self.contrast_index is not None:
            return (
                rf"\log \frac{{p_c}}{{p_d}} = z_c - z_d = {total}",
                f"c = {self.target_name},   d = {explanation.classes[self.contrast_index]}",
            )
        activation = (
            r"\sigma(z_c)" if self.inspection.tagger.is_sigmoid else r"\frac{e^{z_c}}{\sum_j e^{z_j}}"
        )
        probability = format_operand(explanation.probabilities[self.target_index])
        loss = format_operand(explanation.compute_loss(self.label_index))
        return (
            rf"z_c = {total}, \quad p_c = {activation} = {probability}, \quad -\log p_y = {loss}",
            f"c = {self.target_name},   y = {explanation.classes[self.label_index]}",
        )
