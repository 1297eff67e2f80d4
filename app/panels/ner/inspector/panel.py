"""Shows any predictor's tags, and explains one of them."""

from collections.abc import Container
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabBar

from wordscope.app.i18n import tr
from wordscope.app.model.library import Asset
from wordscope.app.model.states.ner import (
    InspectorState,
)
from wordscope.app.panels.ner.inspector.classes import ClassViewModel
from wordscope.app.panels.ner.inspector.compute import (
    Inspection,
    InspectorResult,
    PredictorSource,
    Text,
    inspect_text,
    split_text,
)
from wordscope.app.panels.ner.inspector.controls import InspectorControls
from wordscope.app.panels.ner.inspector.examples import TrainingCards
from wordscope.app.panels.ner.inspector.opaque import OcclusionViewModel, create_span_bars
from wordscope.app.panels.ner.inspector.view_model import ExplanationViewModel
from wordscope.app.panels.ner.shared import predictors
from wordscope.app.panels.ner.shared.passage import TaggedPassage, TextBlock
from wordscope.app.panels.ner.shared.waterfall import WaterfallChart
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.heatmap import Heatmap
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.strips import StripChart
from wordscope.app.widgets.cards import Card, split_horizontally, split_vertically
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.tagging.inspection.token_inspection import TokenInspection
from wordscope.core.tagging.model.tagger import Tagger


def _create_block(inspection: Inspection, caption: str = "", is_clickable: bool = True) -> TextBlock:
    return TextBlock(
        inspection.prediction,
        inspection.gold,
        inspection.token_offset,
        inspection.token_index,
        inspection.window_offsets,
        caption,
        is_clickable,
    )


def _get_title(source: PredictorSource) -> str:
    return predictors.get_predictor_title(source if isinstance(source, Asset) else None)


class InspectorPanel(InspectorControls):
    def build_ui(self) -> None:
        self.add_controls()
        self._add_cards()
        self.passage.item_clicked.connect(self.bind_state(InspectorState.token_index).set)
        self.passage.step_requested.connect(self._move_window)
        for chart in (self.waterfall_chart, self.other_waterfall_chart):
            chart.item_clicked.connect(self._on_contribution_clicked)
        self.probability_chart.item_clicked.connect(
            lambda tag: self.update_state(target_class="" if tag == self.state.target_class else tag)
        )
        self.class_heatmap.item_clicked.connect(
            lambda cell: self.update_state(target_class=self.classes[cell[1]])
        )
        self.replacement_list.label_clicked.disconnect()
        self.replacement_list.label_clicked.connect(self.bind_state(InspectorState.replacement).set)
        self.setFocusProxy(self.passage)
        self._text_task = self.create_task(Message("Reading the text"), split_text)
        self._inspection_task = self.create_task(Message("Tagging"), inspect_text, is_cached=False)

    def _add_cards(self) -> None:
        self.passage = TaggedPassage(self.find_known_word)
        self.waterfall_chart, self.other_waterfall_chart, self.probability_chart, self.feature_chart = (
            WaterfallChart(max_row_height=58) for _ in range(4)
        )
        self.strip_chart = StripChart(max_row_height=72)
        self.class_heatmap = Heatmap()
        self.replacement_list = LinkList()
        self._text_card = self.create_card(self.passage, priority=2)
        self._waterfall_card = self.create_card(self.waterfall_chart, priority=3)
        self._other_card = self.create_card(self.other_waterfall_chart, priority=1)
        self._probability_card = self.create_card(self.probability_chart)
        self._feature_card = self.create_card(self.feature_chart)
        self._replacement_card = self.create_card(self.replacement_list)
        self._strip_card = self.create_card(
            self.strip_chart, tr("Weight × input"), tr("Each row sums to that word's contribution.")
        )
        self._class_card = self.create_card(self.class_heatmap)
        self.training_cards = examples = TrainingCards(self)
        example_cards = (examples.label_card, 3), (examples.table_card, 7)
        waterfalls = split_horizontally((self._waterfall_card, 1), (self._other_card, 1))
        terms = split_vertically((self._strip_card, 1), (self._feature_card, 1))
        wide_row = split_horizontally(
            (split_vertically((waterfalls, 5), (self._replacement_card, 1.5)), 7.6),
            (terms, 6.4),
            (self._class_card, 11),
            (self._probability_card, 4.8),
            *example_cards,
        )
        narrow_row = split_horizontally((terms, 4), (self._replacement_card, 4), (self._probability_card, 3))
        self.card_grid.arrange_cards(
            split_vertically((self._text_card, 3.6), (examples.editor.card, 4.8), (wide_row, 6.4)),
            split_vertically(
                (self._text_card, 3),
                (examples.editor.card, 4),
                (waterfalls, 4.5),
                (narrow_row, 3),
                (self._class_card, 4.6),
                *example_cards,
            ),
        )
        for card in (examples.editor.card, examples.label_card, examples.table_card):
            self.card_grid.set_card_visible(card, False)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Take the arrow keys, unless they are stepping through tabs or scenes.
        if not self.window().isFullScreen() and not isinstance(self.window().focusWidget(), QTabBar):
            self.setFocus()

    def _on_contribution_clicked(self, offset: int) -> None:
        is_expanded = self.state.mode == "why" and offset == self.state.window_offset
        self.update_state(window_offset=None if is_expanded else offset)

    def _move_window(self, token_offset: int, sentence_offset: int) -> None:
        if self.result is None:
            return
        sentences = self.result.sentences
        index = self.state.token_index
        if index is None:
            index = self.result.token_index
        last_index = len(sentences.token_ids) - 1
        index = min(max(index, 0), last_index)
        if sentence_offset:
            sentence_index = sentences.get_sentence_index(index) + sentence_offset
            index = sentences.get_span(min(max(sentence_index, 0), len(sentences) - 1)).start
        self.update_state(token_index=min(max(index + token_offset, 0), last_index))

    def release_results(self) -> None:
        super().release_results()
        self.training_cards.release_results()

    def _request_text(self, source: PredictorSource) -> Text | None:
        if self.state.source == "labelled" or not isinstance(source, Asset):
            dataset: Text = self.workspace.get_asset("labelled").value
            return dataset
        return self._text_task.request(source, self.state.text)

    def _find_second_source(self) -> PredictorSource | None:
        if self.state.mode != "compare":
            return None
        name = self.get_second_name()
        return (
            name if name == predictors.FILE_PREDICTIONS else self.workspace.library.find_asset("tagger", name)
        )

    def refresh_view(self) -> None:
        state = self.state
        if state.source == "typed" and not state.text.strip():
            raise InputError("Type a sentence above to see it tagged.")
        name = self.predictor_binding.get()
        source = predictors.get_predictor_asset(self.workspace, name) or name
        script_error = None
        if state.source == "typed" and isinstance(source, Asset) and isinstance(source.value, Tagger):
            script_error = source.value.lexicon.vocabulary.check_text_script(state.text)
        if (text := self._request_text(source)) is None:
            return
        second = self._find_second_source()
        edit = (state.window_offset, state.replacement.strip()) if state.mode == "what_if" else None
        if result := self._inspection_task.request(source, text, state.token_index, second, edit):
            self.result = result
            captions = (_get_title(source), _get_title(second)) if second else (tr("Before"), tr("After"))
            self.draw_if_changed(
                self._draw_result, result, state, captions, _get_title(source), self.known_words
            )
            if state.mode == "training":
                self.training_cards.refresh_cards(source, result, state.training_name)
            is_editing = state.mode == "training" and self.training_cards.selected_span is not None
            self.card_grid.set_card_visible(self.training_cards.editor.card, is_editing)
            self.card_grid.set_card_visible(self._text_card, not is_editing)
        self.show_lookup_text(tr(script_error.message) if script_error else "")

    def refresh_lookup_notes(self) -> None:
        """`refresh_view` shows the note on the sentence's script, which an error replaces."""
        if self.error:
            self.show_lookup_text("")

    def _create_model(self, inspection: Inspection, target_class: str) -> ClassViewModel[Any] | None:
        """Return the explanation of `inspection`, or None for the predictions in a file."""
        arguments = target_class, self.state.contrast_class, self.find_known_word
        if isinstance(inspection, TokenInspection):
            return ExplanationViewModel(inspection, *arguments)
        return OcclusionViewModel(inspection, *arguments) if inspection.occlusion else None

    def _draw_result(
        self,
        result: InspectorResult,
        state: InspectorState,
        captions: tuple[str, str],
        model_title: str,
        _known_words: Container[str],
    ) -> None:
        inspection = result.inspection
        model = self._create_model(inspection, state.target_class)
        exact_model = model if isinstance(model, ExplanationViewModel) else None
        self.classes = model.explanation.classes if model else ()
        mode = state.mode if model or state.mode in ("compare", "training") else "why"
        has_terms = exact_model is not None and mode == "why"
        is_in_window = exact_model and abs(state.window_offset or 0) <= exact_model.inspection.tagger.radius
        expanded_offset = state.window_offset if has_terms and is_in_window else None
        for card, is_visible in {
            self._waterfall_card: mode != "training",
            self._strip_card: has_terms and expanded_offset is None,
            self._feature_card: expanded_offset is not None,
            self._class_card: mode == "classes",
            self._probability_card: model is not None and mode not in ("classes", "training"),
            self._other_card: mode in ("what_if", "compare"),
            self._replacement_card: exact_model is not None and mode == "what_if",
            self.training_cards.label_card: mode == "training",
            self.training_cards.table_card: mode == "training",
        }.items():
            self.card_grid.set_card_visible(card, is_visible)
        number = result.sentences.get_sentence_index(result.token_index) + 1
        subtitle = "" if exact_model else model_title
        if exact_model and exact_model.has_fallback_vectors and mode != "training":
            subtitle = tr("Below, * marks an out-of-vocabulary word.")
        self._text_card.set_title(
            tr("Sentence {number:,} of {count:,}", number=number, count=len(result.sentences)),
            subtitle,
            hint=tr("Click a word, or slide the window with the arrow keys."),
        )
        if other := result.other_inspection:
            blocks = (
                _create_block(inspection, captions[0]),
                _create_block(other, captions[1], mode == "compare"),
            )
            self.passage.show_blocks(blocks)
            self._draw_comparison(result, other, model, captions)
        else:
            self.passage.show_blocks([_create_block(inspection)])
            self._draw_explanation(inspection, model)
        if exact_model and has_terms:
            self._draw_terms(exact_model, expanded_offset)
        warning = exact_model.decoding_warning if exact_model else ""
        is_truncated = state.source == "typed" and len(state.text) >= self.text_edit.maxLength()
        self.show_warning(tr("The field is full: the text was truncated.") if is_truncated else warning)
        self._formula = None
        if model:
            self.set_formula(*model.format_formula())

    @staticmethod
    def _draw_spans(card: Card, chart: BarChart, title: str, inspection: Inspection) -> None:
        card.set_title(title, tr("Confidences. A file cannot be run, so it has no contributions."))
        chart.show_bars(bars := create_span_bars(inspection), (0, 1))
        if not bars:
            card.show_placeholder(tr("No entity is predicted in this sentence."))

    def _draw_explanation(self, inspection: Inspection, model: ClassViewModel[Any] | None) -> None:
        self._other_card.set_title("")
        self._other_card.show_placeholder(tr("Train or open a second tagger, and it appears here."))
        if model is None:
            self._draw_spans(self._waterfall_card, self.waterfall_chart, tr("Predicted entities"), inspection)
            return
        is_exact = isinstance(model, ExplanationViewModel)
        subtitle = tr("By occlusion: the fall in log odds when a word is masked. These do not sum.")
        class_subtitle = tr("by occlusion")
        hint = ""
        if is_exact:
            subtitle = tr("Each word's contribution.")
            hint = tr("Click one to expand it.")
            class_subtitle = tr("Each column sums to its logit.")
        self._waterfall_card.set_title(model.title, subtitle, hint=hint)
        self.waterfall_chart.show_bars(model.create_contribution_bars(), is_waterfall=is_exact)
        self._probability_card.set_title(tr("Probabilities"), model.loss_text)
        self.probability_chart.show_bars(model.create_probability_bars(), (0, 1))
        self._class_card.set_title(tr("All classes"), class_subtitle, hint=tr("Click one to explain it."))
        self.class_heatmap.show_matrix(matrix := model.create_class_matrix())
        self.class_heatmap.mark_cells([(len(matrix.row_labels) - 1, model.target_index)] if is_exact else [])

    def _draw_terms(self, model: ExplanationViewModel, expanded_offset: int | None) -> None:
        self.strip_chart.show_strips(model.create_strips(), model.feature_names)
        if expanded_offset is not None:
            self.waterfall_chart.show_bars(model.create_contribution_bars(expanded_offset), is_waterfall=True)
            position = model.inspection.tagger.radius + expanded_offset
            title = tr("Features of “{word}”", word=model.format_word(position))
            self._feature_card.set_title(title, model.describe_fallback(position) or tr("largest terms"))
            self.feature_chart.show_bars(model.create_feature_bars(position))

    def _draw_comparison(
        self,
        result: InspectorResult,
        other: Inspection,
        first_model: ClassViewModel[Any] | None,
        captions: tuple[str, str],
    ) -> None:
        models = first_model, self._create_model(other, first_model.target_name if first_model else "")
        bar_lists = [
            model.create_contribution_bars(result.replaced_offset) if model else [] for model in models
        ]
        ends = [0, *(bar.start + bar.value for bars in bar_lists for bar in bars)]
        cards = self._waterfall_card, self._other_card
        charts = self.waterfall_chart, self.other_waterfall_chart
        for index, model in enumerate(models):
            if model is None:
                self._draw_spans(
                    cards[index], charts[index], captions[index], (result.inspection, other)[index]
                )
                continue
            is_exact = isinstance(model, ExplanationViewModel)
            subtitle = (
                model.probability_text if is_exact else f"{tr('by occlusion')} · {model.probability_text}"
            )
            cards[index].set_title(captions[index], subtitle)
            charts[index].show_bars(bar_lists[index], (min(ends), max(ends)), is_waterfall=is_exact)
        if first_model and models[1]:
            subtitle = tr("bars: {bars}; ticks: {ticks}", bars=captions[1], ticks=captions[0])
            self._probability_card.set_title(tr("Probabilities"), subtitle)
            self.probability_chart.show_bars(
                models[1].create_probability_bars(first_model.explanation), (0, 1)
            )
        elif first_model:
            self._probability_card.set_title(tr("Probabilities"), captions[0])
            self.probability_chart.show_bars(first_model.create_probability_bars(), (0, 1))
        title = tr("Neighbours of “{word}”", word=result.window_words.get(result.replaced_offset, ""))
        self._replacement_card.set_title(title, hint=tr("Click one to substitute it."))
        self.replacement_list.show_groups([LinkGroup("", result.replacements)])
        if not result.replacements:
            self._replacement_card.show_placeholder(tr("This word has no vector."))
