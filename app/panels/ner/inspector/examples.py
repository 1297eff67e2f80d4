"""The inspector's view of the training data: a text's labels, similar windows, and an editor for them."""

from typing import Any

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.ner.inspector import compute
from wordscope.app.panels.ner.inspector.compute import InspectorResult, PredictorSource, TrainingExamples
from wordscope.app.panels.ner.shared.case_table import CaseTable, format_snippet
from wordscope.app.panels.ner.shared.editor import SentenceEditor
from wordscope.app.panels.ner.shared.tags import get_tag_color
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.table import Records
from wordscope.core.messages import Message
from wordscope.core.tagging.diagnosis.training_examples import LabelCount

type LabelKey = tuple[str, bool]


def _format_label(count: LabelCount) -> str:
    return count.label if count.is_exact else tr("overlaps {type}", type=count.label)


class TrainingCards:
    def __init__(self, panel: Panel[Any]) -> None:
        self._panel = panel
        self._label_key: LabelKey | None = None  # Its occurrences are listed instead of similar windows.
        self._query_key: object = None
        self._spans: list[slice] = []
        self.selected_span: slice | None = None  # In the training data.
        self.editor = SentenceEditor(panel)
        self.editor.explain_button.hide()
        self.label_chart = BarChart(max_row_height=40)
        self.table = CaseTable(self.editor)
        self.label_card = panel.create_card(self.label_chart, key="label_chart")
        self.table_card = panel.create_card(self.table, key="example_table")
        self.label_chart.item_clicked.connect(self._toggle_label)
        self.table.item_clicked.connect(lambda row: self._select_span(self._spans[row]))
        self.editor.close_requested.connect(lambda: self._select_span(None))
        title = Message("Searching the training data")
        self._index_task = panel.create_task(title, compute.index_training_data, is_cached=False)
        self._example_task = panel.create_task(title, compute.find_examples, is_cached=False)

    def _toggle_label(self, key: LabelKey) -> None:
        self._label_key = None if tuple(key) == self._label_key else (key[0], key[1])
        self._panel.request_refresh()

    def _select_span(self, span: slice | None) -> None:
        self.selected_span = span
        self._panel.request_refresh()

    def _list_candidates(self, source: PredictorSource, dataset_name: str) -> tuple[Asset, ...]:
        workspace = self._panel.workspace
        if dataset_name:
            return (workspace.get_asset("labelled", dataset_name),)
        has_record = isinstance(source, Asset) and source.value.has_training_record
        # Of equal candidates the first wins, and a corrected copy is opened after its original.
        return tuple(reversed(workspace.library.list_assets("labelled"))) if has_record else ()

    def refresh_cards(self, source: PredictorSource, result: InspectorResult, dataset_name: str) -> None:
        panel = self._panel
        workspace = panel.workspace
        if (query_key := (source, result.sentences, result.token_index, dataset_name)) != self._query_key:
            self._query_key = query_key
            self._label_key = self.selected_span = None
        is_window_tagger = isinstance(source, Asset) and source.is_packable
        data = self._index_task.request(
            source if isinstance(source, Asset) else workspace.get_asset("labelled").value,
            source
            if isinstance(source, Asset) and is_window_tagger
            else workspace.library.list_assets("tagger")[0],
            self._list_candidates(source, dataset_name),
        )
        if data is None:
            return
        if data.asset is None or data.index is None:
            panel.draw_if_changed(self._draw_examples, None, None)
        elif examples := self._example_task.request(data.asset, data.index, result.inspection):
            panel.draw_if_changed(self._draw_examples, examples, self._label_key)
            span = self.selected_span
            self.table.mark_row(self._spans.index(span) if span in self._spans else None)
            if span:
                self.editor.show_sentence(examples.asset, span, ())

    def release_results(self) -> None:
        self._query_key = None

    def _draw_examples(self, examples: TrainingExamples | None, label_key: LabelKey | None) -> None:
        if examples is None:
            self.label_card.set_title(tr("Labels in training"))
            self.label_card.show_placeholder(" ")
            self.table_card.set_title(tr("Similar training windows"))
            self.table_card.show_placeholder(
                tr("Choose or open this model's training data under File, above.")
            )
            return
        dataset = examples.asset.value
        bars = [
            Bar(
                _format_label(count),
                len(count.token_indices),
                f"{len(count.token_indices):,}",
                get_tag_color(count.label, dataset.gold.types),
                key=(count.label, count.is_exact),
                is_bold=(count.label, count.is_exact) == label_key,
            )
            for count in examples.label_counts
        ]
        text = " ".join(examples.tokens)
        self.label_card.set_title(tr("“{text}” in training", text=text), hint=tr("Click a label to list it."))
        self.label_chart.show_bars(bars)
        if not bars:
            self.label_card.show_placeholder(tr("This text never occurs in the training sentences."))
        subtitle = tr(
            "From {count:,} sentences of {name}.",
            count=examples.sentence_count,
            name=examples.asset.title,
        )
        selected = next(
            (item for item in examples.label_counts if (item.label, item.is_exact) == label_key), None
        )
        if selected:
            title = tr("“{text}” as {label}", text=text, label=_format_label(selected))
            self._spans = [slice(start, start + len(examples.tokens)) for start in selected.token_indices]
        else:
            title = tr("Similar training windows")
            self._spans = [
                slice(
                    *(
                        dataset.gold.find_entity(window.token_index)
                        or (window.token_index, window.token_index + 1)
                    )[:2]
                )
                for window in examples.windows
            ]
        self.table_card.set_title(title, subtitle, hint=tr("Click one to correct it."))
        self.table.replace_records(self._create_records(examples, selected), self.selected_span is not None)

    def _create_records(self, examples: TrainingExamples, selected: LabelCount | None) -> Records:
        dataset = examples.asset.value
        spans = self._spans

        def get_row(row: int) -> list[object]:
            window = None if selected else examples.windows[row]
            span = slice(window.token_index, window.token_index + 1) if window else spans[row]
            location = dataset.sentences.get_sentence_index(span.start) + 1
            if dataset.line_numbers is not None:
                location = int(dataset.line_numbers[span.start])
            scores = [window.similarity, window.count] if window else []
            return [
                dataset.gold.get_names(span)[0],
                *scores,
                location,
                format_snippet(dataset.sentences, span),
            ]

        score_titles = [] if selected else [tr("similarity"), tr("count")]
        location_title = tr("sentence") if dataset.line_numbers is None else tr("file line")
        header = [tr("gold"), *score_titles, location_title, tr("context")]
        return Records(header, len(spans), get_row, stretch_column=len(header) - 1)
