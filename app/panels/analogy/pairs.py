"""Several word pairs: their offsets, the cosines between the offsets, similar pairs, and 3CosAvg."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import PairsState
from wordscope.app.panels.analogy.shared import format_cosine
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.base.rankings import create_match_bars
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.drawing import Drawing, Line, Points
from wordscope.app.plots.figure import format_decimal
from wordscope.app.plots.heatmap import Heatmap, Matrix
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.app.widgets.formula import format_operand
from wordscope.core.analysis.analogy.offsets import (
    PairOffsets,
    SimilarPair,
    compute_pair_offsets,
    find_similar_pairs,
)
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import (
    append_pair,
    build_analogy_terms,
    is_valid_pair_word,
    parse_analogy_fields,
    parse_pairs,
)
from wordscope.core.embedding.queries import Answer, Query
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress
from wordscope.core.utils.arrays import compute_row_norms


class Relation(NamedTuple):
    pairs_text: str
    query_word: str  # The word that the mean offset is added to.


RELATION_TITLES = {
    Relation("france:paris, japan:tokyo, russia:moscow, germany:berlin, greece:athens", "sweden"): Message(
        "Capitals"
    ),
    Relation("teach:teacher, write:writer, sing:singer, drive:driver, paint:painter", "compose"): Message(
        "Agent nouns"
    ),
    Relation("man:woman, king:queen, brother:sister, father:mother, boy:girl", "son"): Message(
        "Male and female"
    ),
    Relation("big:bigger, small:smaller, strong:stronger, fast:faster, long:longer", "high"): Message(
        "Comparatives"
    ),
    Relation("go:went, take:took, see:saw, write:wrote, give:gave", "eat"): Message("Past tenses"),
    Relation("car:cars, child:children, city:cities, bird:birds, woman:women", "mouse"): Message("Plurals"),
    Relation("法国:巴黎, 日本:东京, 俄罗斯:莫斯科, 德国:柏林, 英国:伦敦", "瑞典"): Message("Capitals"),
    Relation("广东:广州, 四川:成都, 浙江:杭州, 湖北:武汉, 陕西:西安", "云南"): Message("Provincial capitals"),
    Relation("数学:数学家, 物理学:物理学家, 化学:化学家, 哲学:哲学家, 历史:历史学家", "经济学"): Message(
        "Agent nouns"
    ),
    Relation("男人:女人, 国王:王后, 哥哥:姐姐, 父亲:母亲, 男孩:女孩", "儿子"): Message("Male and female"),
    Relation("法国:法语, 德国:德语, 日本:日语, 英国:英语, 俄罗斯:俄语", "西班牙"): Message("Languages"),
}
_LIST_LENGTH = 10
_ENDPOINT_COLORS = (0, 1)


def _compute_offsets(embedding: Embedding, pairs_text: str, _: Progress) -> PairOffsets:
    return compute_pair_offsets(embedding, parse_pairs(pairs_text))


def _suggest_pairs(embedding: Embedding, offsets: PairOffsets, progress: Progress) -> list[SimilarPair]:
    pairs = find_similar_pairs(embedding, offsets, 2 * _LIST_LENGTH, progress)
    return [pair for pair in pairs if is_valid_pair_word(pair.a) and is_valid_pair_word(pair.b)][
        :_LIST_LENGTH
    ]


def _apply_mean_offset(embedding: Embedding, offsets: PairOffsets, word: str, _: Progress) -> Answer:
    if not word:
        raise InputError("Type a word to apply the mean offset to.")
    return Query.from_terms(embedding, build_analogy_terms(offsets.pairs, word)).compute_answer(_LIST_LENGTH)


def _create_pair_bar(pair: SimilarPair) -> Bar:
    label = f"{pair.a} → {pair.b}"
    tooltip = tr(
        "{pair} has a cosine similarity of {cosine} to the mean offset.",
        pair=label,
        cosine=format_decimal(pair.cosine),
    )
    return Bar(label, pair.cosine, format_cosine(pair.cosine), key=pair, tooltip=tooltip)


class PairsPanel(Panel[PairsState]):
    def build_ui(self) -> None:
        self._add_controls()
        self.plot = Plot(show_ticks=False)
        self.heatmap = Heatmap()
        self.similar_pairs_chart = BarChart()
        self.ranking_chart = BarChart()
        plot_card = self.create_card(
            self.plot, tr("Offsets"), tr("A shared relation makes the arrows parallel.")
        )
        heatmap_card = self.create_card(
            self.heatmap,
            tr("Cosine similarity of the offsets"),
            hint=tr("Click a cell to see its two arrows."),
        )
        self._similar_pairs_card = self.create_card(self.similar_pairs_chart, tr("Similar pairs"))
        self._ranking_card = self.create_card(self.ranking_chart, "3CosAvg")
        lists = split_horizontally((self._similar_pairs_card, 6), (self._ranking_card, 5))
        self.card_grid.arrange_cards(
            split_horizontally((plot_card, 3), (split_vertically((heatmap_card, 6), (lists, 5)), 5)),
            split_vertically((plot_card, 5), (heatmap_card, 4.6), (lists, 2.6)),
        )
        self.plot.zoom_changed.connect(self.bind_state(PairsState.zoom).set)
        self.heatmap.zoom_changed.connect(self.bind_state(PairsState.matrix_zoom).set)
        self.heatmap.item_clicked.connect(self._toggle_cell)
        self.similar_pairs_chart.item_clicked.connect(self._add_pair)
        self._offsets_task = self.create_task(Message("Computing offsets"), _compute_offsets)
        self._similar_pairs_task = self.create_task(
            Message("Finding pairs"), _suggest_pairs, error_card=self._similar_pairs_card
        )
        self._ranking_task = self.create_task(
            Message("Ranking"), _apply_mean_offset, error_card=self._ranking_card
        )

    def _add_controls(self) -> None:
        preset_choice = self.controls.add_choice(
            Binding("relation", self._find_preset, self._set_relation),
            "",
            lambda: {relation: tr(RELATION_TITLES[relation]) for relation in self._list_presets()},
            tr("Example relations."),
        )
        preset_choice.setPlaceholderText(tr("Custom"))
        self.input_binding = Binding(
            "pairs_text", lambda: self._get_relation().pairs_text, self._set_pairs_text
        )
        self.controls.add_word_edit(
            self.input_binding,
            tr("Pairs"),
            tr("Word pairs with the same relation, separated by commas."),
            placeholder="france:paris, japan:tokyo",
            char_width=34,
            multiple_words=True,
            is_primary=True,
        )
        self.controls.add_word_edit(
            Binding("query_word", lambda: self._get_relation().query_word, self._set_query_word),
            tr("Apply to"),
            tr("3CosAvg adds the pairs' mean offset to this word."),
            is_primary=True,
        )

    def _list_presets(self) -> list[Relation]:
        """Return the example relations whose words the model knows."""
        known_words = self.known_words
        return [
            relation
            for relation in RELATION_TITLES
            if all(
                word in known_words
                for word in chain(*parse_pairs(relation.pairs_text), [relation.query_word])
            )
        ]

    def _get_relation(self) -> Relation:
        """Return the typed pairs, else the first example that the model knows, else the analogy."""
        state = self.state
        if state.pairs_text is not None:
            return Relation(state.pairs_text, state.query_word)
        relations = self._list_presets()
        a, b, c = parse_analogy_fields(self.workspace.view.query, self.known_words)
        if a and b and c:
            relations.append(Relation(f"{a}:{b}", c))
        relation = next(chain(relations, RELATION_TITLES))
        is_typed = state.query_word != PairsState().query_word
        return relation._replace(query_word=state.query_word) if is_typed else relation

    def _find_preset(self) -> Relation:
        """Return the example relation that has the current pairs, else the current relation."""
        relation = self._get_relation()
        return next(
            (preset for preset in RELATION_TITLES if preset.pairs_text == relation.pairs_text), relation
        )

    def _set_relation(self, relation: Relation) -> None:
        pairs_text, query_word = relation
        self.update_state(
            pairs_text=pairs_text, query_word=query_word, selected_cell=(), zoom=(), matrix_zoom=()
        )

    def _set_pairs_text(self, pairs_text: str) -> None:
        self._set_relation(Relation(pairs_text, self._get_relation().query_word))

    def _set_query_word(self, query_word: str) -> None:
        self.update_state(pairs_text=self._get_relation().pairs_text, query_word=query_word)

    def _add_pair(self, pair: SimilarPair) -> None:
        self._set_pairs_text(append_pair(self._get_relation().pairs_text, pair.a, pair.b))

    def _toggle_cell(self, cell: tuple[int, int]) -> None:
        self.update_state(selected_cell=() if cell == self.state.selected_cell else cell)

    def refresh_view(self) -> None:
        state = self.state
        embedding = self.workspace.get_embedding()
        pairs_text, query_word = self._get_relation()
        offsets = self._offsets_task.request(embedding, pairs_text)
        if offsets is None:
            return
        is_valid_cell = len(state.selected_cell) == 2 and max(state.selected_cell) < len(offsets.pairs)
        cell = state.selected_cell if is_valid_cell else ()
        self.draw_if_changed(self._draw_offsets, offsets, cell)
        self.draw_if_changed(self._draw_formula, offsets, cell, query_word)
        self.plot.set_zoom(state.zoom)
        self.heatmap.set_zoom(state.matrix_zoom)
        if answer := self._ranking_task.request(embedding, offsets, query_word.strip()):
            self.draw_if_changed(self._draw_ranking, answer)
        if (similar_pairs := self._similar_pairs_task.request(embedding, offsets)) is not None:
            self.draw_if_changed(self._draw_similar_pairs, similar_pairs)

    def _draw_offsets(self, offsets: PairOffsets, cell: tuple[int, ...]) -> None:
        arrows = np.stack([offsets.start_points, offsets.end_points], axis=1)
        lines = [
            Line(
                arrow,
                "selected" if index in cell else "accent",
                2.4 if index in cell else 1.6,
                has_arrow=True,
            )
            for index, arrow in enumerate(arrows)
        ]
        words = [word for pair in offsets.pairs for word in pair]
        points = Points(
            arrows.reshape(-1, 2), words, _ENDPOINT_COLORS, np.tile([0, 1], len(arrows)), radius=4.5
        )
        self.plot.show_drawing(
            Drawing(
                points,
                lines=lines,
                x_title=tr("mean offset direction"),
                y_title=tr("first orthogonal component"),
            )
        )
        self.heatmap.show_matrix(
            Matrix(
                offsets.cosines,
                [f"{a} → {b}" for a, b in offsets.pairs],
                [b for _, b in offsets.pairs],
                tr("cosine"),
                is_signed=True,
                color_limit=1,
                linked_axes=(False, True),
                format_value=format_cosine,
            )
        )
        self.heatmap.mark_cells([(cell[0], cell[1])] if cell else [])
        self.show_unknown_words(offsets.unknown_words)

    def _draw_formula(self, offsets: PairOffsets, cell: tuple[int, ...], query_word: str) -> None:
        pair_count = len(offsets.pairs)
        row, column = cell or (0, min(1, pair_count - 1))
        a, b = offsets.pairs[row]
        c, d = offsets.pairs[column]
        mean_norm = format_operand(float(compute_row_norms(offsets.mean_offset)))
        self.set_formula(
            rf"\cos(d_i, d_j) = {format_decimal(offsets.cosines[row, column])}, \qquad "
            rf"m = \frac{{1}}{{{pair_count}}} \sum_k d_k, \quad \|m\| = {mean_norm}, \qquad q = x_c + m",
            f"dᵢ = {b} − {a},   dⱼ = {d} − {c},   c = {query_word}",
        )

    def _draw_similar_pairs(self, pairs: list[SimilarPair]) -> None:
        self._similar_pairs_card.set_title(tr("Similar pairs"), hint=tr("Click to add one."))
        self.similar_pairs_chart.show_bars([_create_pair_bar(pair) for pair in pairs], (0, 1))
        if not pairs:
            self._similar_pairs_card.show_placeholder(tr("No other frequent words share this offset."))

    def _draw_ranking(self, answer: Answer) -> None:
        self._ranking_card.set_title(tr("{word} + mean offset", word=answer.query.terms[-1].word))
        self.ranking_chart.show_bars(create_match_bars(answer.matches), (0, 1))
        if not answer.matches:
            self._ranking_card.show_placeholder(tr("Every word is an input, so none is left to rank."))
