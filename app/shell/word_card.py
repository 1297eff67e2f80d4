"""The selected word: its rank, norm, vector, metadata, nearest neighbors and strongest contexts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from wordscope.app.i18n import tr
from wordscope.app.model.workspace import Workspace
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import BarChart
from wordscope.app.plots.labels import shorten_label
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.strips import Strip, StripChart
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import create_column, create_frame, create_label, wrap_layout
from wordscope.app.widgets.cards import split_vertically
from wordscope.core.analysis.counts.contexts import (
    ContextRanking,
    ContextSource,
    find_context_source,
    find_top_contexts,
)
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.metadata import format_value
from wordscope.core.embedding.queries import neighbors
from wordscope.core.embedding.ranking import Match
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import compute_row_norms
from wordscope.core.vocabulary import Vocabulary

_SCORE_DESCRIPTIONS: dict[ContextSource, Message] = {
    "counts": Message("PPMI, discounted where the count is small."),
    "context vectors": Message("Estimated from context vectors: this word has no counts."),
}
_HEADING_MARGINS = 26
_HEADING_SIZE = 22 / 13  # Of the role "word" in theme.qss.


def _find_neighbors(embedding: Embedding, word: str, progress: Progress) -> list[Match]:
    return neighbors(embedding, word, 12)


def _find_contexts(embedding: Embedding, word: str, progress: Progress) -> ContextRanking | None:
    return find_top_contexts(embedding, word, 24)


def _list_metadata(embedding: Embedding, word: str) -> list[str]:
    if (row := embedding.vocabulary.find_row(word)) is None:
        return []
    values = ((name, format_value(column, row)) for name, column in embedding.columns.items())
    return [f"{name}: {value}" for name, value in values if value]


class WordCard(Panel[None]):
    """A panel outside the panel area, with no state of its own."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "analogy")  # The key selects a state, which this panel never reads.

    def build_ui(self) -> None:
        self.control_bar.hide()
        self.word_label = create_label(role="word")
        self.word_label.setMinimumWidth(1)
        self.statistics_label = create_label(role="muted", wrap=True)
        self.vector_chart = StripChart(show_colorbar=False)
        self.vector_chart.setFixedHeight(24)
        self.vector_chart.setAccessibleName(tr("Word vector"))
        header = create_frame("card")
        header.setLayout(
            create_column(self.word_label, self.statistics_label, self.vector_chart, margin=10, spacing=3)
        )
        self.content.layout().insertWidget(0, header)  # type: ignore[union-attr]
        self.neighbor_chart = BarChart()
        self.context_list = LinkList()
        self.full_label = create_label(role="title", wrap=True)
        self.metadata_label = create_label(wrap=True)
        for label in (self.full_label, self.metadata_label):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        details_area = QScrollArea(widgetResizable=True)
        details_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        details_area.setWidget(
            wrap_layout(create_column(self.full_label, self.metadata_label, None, margin=4))
        )
        self._details_card = self.create_card(details_area, tr("Details"))
        self._neighbor_card = self.create_card(
            self.neighbor_chart, tr("Neighbours"), tr("by cosine"), priority=1
        )
        self._context_card = self.create_card(self.context_list)
        self.card_grid.arrange_cards(
            split_vertically((self._details_card, 2.6), (self._neighbor_card, 3.1), (self._context_card, 1.9))
        )
        self._neighbor_task = self.create_task(None, _find_neighbors, error_card=self._neighbor_card)
        self._context_task = self.create_task(None, _find_contexts, error_card=self._context_card)

    def list_typed_words(self, vocabulary: Vocabulary) -> list[str]:
        return [self.workspace.view.selected_word]

    def refresh_view(self) -> None:
        embedding = self.workspace.get_embedding()
        word = self.workspace.view.selected_word
        has_contexts = find_context_source(embedding, word) is not None
        self.card_grid.set_card_visible(self._context_card, has_contexts)
        self.draw_if_changed(self._draw_label, embedding, word, theme.scale, self.maximumWidth())
        self.draw_if_changed(self._draw_header, embedding, word)
        if (matches := self._neighbor_task.request(embedding, word)) is not None:
            self.draw_if_changed(self._draw_neighbors, matches)
        if has_contexts and (ranking := self._context_task.request(embedding, word)):
            self.draw_if_changed(self._draw_contexts, ranking)

    def _draw_label(self, embedding: Embedding, word: str, _scale: float, max_width: int) -> None:
        """Show `word` as the heading, and in the details if the heading cannot hold it."""
        metrics = theme.get_font_metrics(_HEADING_SIZE, is_bold=True)
        width = min(max_width, self.window().width()) - _HEADING_MARGINS
        heading = metrics.elidedText(shorten_label(word), Qt.TextElideMode.ElideRight, width)
        lines = _list_metadata(embedding, word)
        self.word_label.setText(heading)
        self.full_label.setText(word)
        self.full_label.setVisible(heading != word)
        self.metadata_label.setText("\n".join(lines))
        self.card_grid.set_card_visible(self._details_card, heading != word or bool(lines))

    def _draw_header(self, embedding: Embedding, word: str) -> None:
        if not embedding.vocabulary.find_rows(word):
            self.statistics_label.clear()
            self.vector_chart.show_strips([])
        row, *other_rows = embedding.vocabulary.get_rows(word)  # May raise `UnknownWordError`.
        if other_rows:
            text = tr("norm {norm:.2f}", norm=compute_row_norms(embedding[word]))
        else:
            text = tr("rank {rank:,} · norm {norm:.2f}", rank=row + 1, norm=embedding.norms[row])
            if embedding.frequencies is not None:
                text += "\n" + tr("frequency {count:,}", count=embedding.frequencies[row])
        self.statistics_label.setText(text)
        self.vector_chart.show_strips([Strip("", embedding[word])])

    def _draw_neighbors(self, matches: list[Match]) -> None:
        self._neighbor_card.show_placeholder("" if matches else tr("This model has no other word."))
        self.neighbor_chart.show_bars(create_match_bars(matches), (0, 1))

    def _draw_contexts(self, ranking: ContextRanking) -> None:
        self._context_card.set_title(
            tr("Strongest contexts"), "" if ranking.source == "counts" else tr("estimated")
        )
        description = tr(_SCORE_DESCRIPTIONS[ranking.source])
        words = [context.word for context in ranking.contexts]
        tooltips = [f"{context.score:.2f}\n{description}" for context in ranking.contexts]
        self.context_list.show_groups([LinkGroup("", words, 2, tooltips)])
