"""The cards above the list of the Errors panel: scores, and the charts that filter the list."""

from typing import Any

from wordscope.app.i18n import tr
from wordscope.app.model.states.ner import Change, Grouping
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.ner.errors import view_model
from wordscope.app.panels.ner.errors.compute import FilteredCases, Slices
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.heatmap import Heatmap
from wordscope.app.plots.plot import Plot
from wordscope.app.plots.table import RecordTable
from wordscope.app.widgets.card_layout import Split
from wordscope.app.widgets.cards import Card, split_horizontally, split_vertically
from wordscope.core.tagging.diagnosis.cases import CaseGroup
from wordscope.core.tagging.diagnosis.comparison import PredictorComparison
from wordscope.core.tagging.diagnosis.slices import SliceScore
from wordscope.core.tagging.model.evaluation import ErrorAnalysis

_FORM_SLICES = ("length", "capitalized", "uppercase", "lowercase", "uncased")  # Prefixes of keys.


class SummaryCards:
    def __init__(self, panel: Panel[Any]) -> None:
        self.score_table = RecordTable()
        self.confusion_heatmap = Heatmap()
        self.group_chart = BarChart(max_row_height=26)
        self.context_chart = BarChart(max_row_height=30)
        self.form_chart = BarChart(max_row_height=30)
        self.reliability_plot = Plot()
        self.comparison_table = RecordTable()
        self.change_chart = BarChart(max_row_height=44)
        self.score_card = panel.create_card(self.score_table, key="score_table")
        self.confusion_card = panel.create_card(self.confusion_heatmap, key="confusion_heatmap")
        self.group_card = panel.create_card(self.group_chart, key="group_chart")
        self.context_card = panel.create_card(self.context_chart, key="context_chart")
        self.form_card = panel.create_card(self.form_chart, key="form_chart")
        self.reliability_card = panel.create_card(self.reliability_plot, key="reliability_plot")
        self.comparison_card = panel.create_card(self.comparison_table, key="comparison_table")
        self.change_card = panel.create_card(self.change_chart, key="change_chart")

    @property
    def cards(self) -> list[Card]:
        return [value for value in vars(self).values() if isinstance(value, Card)]

    def create_splits(self, editor_card: Card, case_card: Card) -> tuple[Split, Split]:
        """Return the wide and the narrow layout of the whole panel."""
        slice_cards = (self.context_card, 3.3), (self.form_card, 3.3)
        score_cards = (
            (self.score_card, 4.5),
            (self.confusion_card, 3.3),
            (self.comparison_card, 4.6),
            (editor_card, 7.3),
        )
        reliability = self.reliability_card, 3.4
        filter_cards = (self.group_card, 2.7), (self.change_card, 2.7)
        wide_row = split_horizontally(*slice_cards, *score_cards, reliability, *filter_cards)
        narrow_rows = (
            (split_horizontally(*slice_cards, *score_cards), 4.4),
            (split_horizontally(reliability, *filter_cards), 2.6),
        )
        return split_vertically((wide_row, 4.8), (case_card, 5.2)), split_vertically(
            *narrow_rows, (case_card, 3.2)
        )

    def list_cards(self, mode: str, has_sentence: bool, slice_key: str) -> list[Card]:
        """Return the cards of `mode`. Beside a sentence, only the card that filters the list stays."""
        slice_cards = [self.context_card, self.form_card]
        if has_sentence and slice_key.startswith(_FORM_SLICES):
            slice_cards.reverse()
        cards = {
            "errors": [self.group_card, self.score_card, self.confusion_card],
            "slices": [*slice_cards, self.reliability_card],
            "compare": [self.change_card, self.comparison_card],
        }.get(mode, [])
        return cards[:1] if has_sentence else cards

    def draw_scores(self, analysis: ErrorAnalysis) -> None:
        self.score_table.show_records(view_model.create_score_records(analysis))
        self.score_card.set_title(
            f"F1 {analysis.score.f1:.3f}", view_model.describe_scored_sentences(analysis)
        )
        self.confusion_card.set_title(tr("Confusion matrix"), tr("gold ↓ predicted →"))
        self.confusion_heatmap.show_matrix(view_model.create_confusion_matrix(analysis))

    def draw_groups(self, cases: FilteredCases, grouping: Grouping, selected: CaseGroup | None) -> None:
        self.group_card.set_title(tr("Most common"), hint=tr("Click to list."))
        self.group_chart.show_bars(view_model.create_group_bars(cases.group_counts, grouping, selected))
        if not cases.group_counts:
            self.group_card.show_placeholder(" ")

    def draw_slices(self, analysis: ErrorAnalysis, slices: Slices, selected: SliceScore | None) -> None:
        for card, chart, subtitle, is_form in (
            (self.context_card, self.context_chart, view_model.describe_scored_sentences(analysis), False),
            (self.form_card, self.form_chart, tr("Left: gold entities."), True),
        ):
            scores = [item for item in slices.scores if item.key.startswith(_FORM_SLICES) == is_form]
            card.set_title(
                tr("F1 by form") if is_form else tr("F1 by slice"),
                subtitle,
                hint=tr("Click to list.") if is_form else "",
            )
            chart.show_bars(view_model.create_slice_bars(scores, selected), (0, 1))
        if reliability := slices.reliability:
            subtitle = tr("calibration error {error:.3f}", error=reliability.calibration_error)
            self.reliability_card.set_title(tr("Reliability"), subtitle)
            self.reliability_plot.show_drawing(
                view_model.create_reliability_drawing(reliability), (0, 1, 0, 1)
            )
        else:
            self.reliability_card.set_title(tr("Reliability"))
            self.reliability_card.show_placeholder(tr("These predictions have no confidences."))

    def draw_comparison(self, comparison: PredictorComparison, change: Change) -> None:
        title = f"F1 {comparison.baseline_score.f1:.3f} → {comparison.score.f1:.3f}"
        self.comparison_card.set_title(title, view_model.describe_bootstrap(comparison))
        self.comparison_table.show_records(view_model.create_comparison_records(comparison))
        self.change_card.set_title(
            tr("Gold entities"), view_model.describe_scored_sentences(comparison.candidate)
        )
        self.change_chart.show_bars(view_model.create_change_bars(comparison, change))
