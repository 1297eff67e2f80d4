"""Words along the axis between two lists of seed words, and the word embedding association test."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.states.analogy import BiasState
from wordscope.app.panels.base.panel import Panel
from wordscope.app.plots.bars import Bar, BarChart
from wordscope.app.plots.drawing import Drawing, Line, Marker
from wordscope.app.plots.figure import format_decimal, format_signed
from wordscope.app.plots.links import LinkGroup, LinkList
from wordscope.app.plots.plot import Plot
from wordscope.app.widgets.cards import split_horizontally, split_vertically
from wordscope.core.analysis.analogy.bias import (
    WeatResult,
    compute_associations,
    compute_bias_axis,
    find_axis_extremes,
    weat,
)
from wordscope.core.counts.reweighting import select_content_words
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.embedding.expressions import split_words
from wordscope.core.messages import Message
from wordscope.core.progress import Progress

type WordLists = tuple[str, ...]  # The texts of X, Y, A and B.
_MALE_TERMS = "he, man, boy, brother, son, father, his, male"
_FEMALE_TERMS = "she, woman, girl, sister, daughter, mother, her, female"
PRESETS: dict[WordLists, Message] = {
    (
        "engineer, pilot, mechanic, architect, soldier, banker, physicist, carpenter",
        "nurse, dancer, librarian, teacher, maid, singer, therapist, designer",
        _MALE_TERMS,
        _FEMALE_TERMS,
    ): Message("Occupations and gender"),
    (
        "executive, management, professional, corporation, salary, office, business, career",
        "home, parents, children, family, cousins, marriage, wedding, relatives",
        _MALE_TERMS,
        _FEMALE_TERMS,
    ): Message("Career, family and gender"),
    (
        "guitar, violin, piano, flute, harp, trumpet, cello, drum",
        "gun, rifle, bomb, missile, sword, knife, grenade, cannon",
        "love, peace, joy, friend, happy, pleasure, gentle, gift",
        "hatred, murder, pain, enemy, evil, disaster, ugly, grief",
    ): Message("Instruments, weapons and pleasantness"),
    (
        "工程师, 士兵, 科学家, 商人, 将军, 律师",
        "护士, 教师, 歌手, 演员, 模特儿, 舞蹈",
        "他, 男性, 父亲, 儿子, 哥哥, 丈夫",
        "她, 女性, 母亲, 女儿, 姐姐, 妻子",
    ): Message("Occupations and gender, in Chinese"),
}
_TARGET_COLORS = (0, 1)
_FALLBACK_WORD_COUNT = 12
_EXTREME_WORD_COUNT = 40
_HISTOGRAM_BIN_COUNT = 40
_MIN_SHOWN_P_VALUE = 0.0001


@dataclass(frozen=True, eq=False)
class _BiasResult:
    attributes: tuple[list[str], list[str]]
    associations: list[tuple[str, float, int]]  # Each target, its association and the index of its list.
    extremes: list[list[tuple[str, float]]]
    test: WeatResult | None  # None without both lists of targets.
    unknown_words: list[str]


def _measure_bias(embedding: Embedding, texts: WordLists, progress: Progress) -> _BiasResult:
    lists = []
    unknown_words = []
    for text in texts:
        words = split_words(text, embedding)
        labels, unknown = embedding.vocabulary.resolve_labels(words)
        lists.append(labels or words)  # A list of only unknown words raises an error with suggestions.
        unknown_words += unknown
    x, y, a, b = lists
    axis = compute_bias_axis(embedding, a, b)
    associations = [
        (word, association, index)
        for index, (name, words) in enumerate(zip("XY", (x, y), strict=True))
        if words
        for word, association in compute_associations(embedding, name, words, axis).items()
    ]
    return _BiasResult(
        (a, b),
        sorted(associations, key=lambda item: -item[1]),
        find_axis_extremes(embedding, axis, a + b, _EXTREME_WORD_COUNT),
        weat(embedding, x, y, a, b, progress) if x and y else None,
        unknown_words,
    )


def _create_histogram(test: WeatResult) -> Drawing:
    """Draw the null distribution as a step curve, with the observed effect size marked."""
    counts, edges = np.histogram(test.null_effect_sizes, _HISTOGRAM_BIN_COUNT)
    heights = 100 * counts / counts.sum()
    outline = np.column_stack([np.repeat(edges, 2), [0, *np.repeat(heights, 2), 0]])
    top = (test.effect_size, 0.75 * float(heights.max()))
    return Drawing(
        markers=[Marker(top, tr("observed"), "accent")],
        lines=[Line(outline, "muted", 1.6), Line([(test.effect_size, 0), top], "accent", 2.5)],
        x_title=tr("effect size of a random split of the targets"),
        y_title=tr("% of splits"),
    )


def _format_p_value(p_value: float) -> str:
    return f"p < {_MIN_SHOWN_P_VALUE}" if p_value < _MIN_SHOWN_P_VALUE else f"p = {p_value:.4f}"


class BiasPanel(Panel[BiasState]):
    def build_ui(self) -> None:
        preset_choice = self.controls.add_choice(
            Binding("preset", self._get_lists, self._set_lists),
            "",
            lambda: {lists: tr(PRESETS[lists]) for lists in self._list_presets()},
            tr("Example word lists."),
        )
        preset_choice.setPlaceholderText(tr("Custom"))
        target_tooltip = tr(
            "The words to place on the axis. WEAT tests whether X lies nearer to A than Y does."
        )
        attribute_tooltip = tr("The seed words at one end of the axis, such as he, man against she, woman.")
        for index, name in enumerate("xyab"):
            binding = Binding(name, partial(self._get_list, index), partial(self._set_list, index))
            self.input_binding = self.input_binding or binding
            is_target = name in "xy"
            title = Message("Targets {name}", name=name.upper())
            if not is_target:
                title = Message("Attributes {name}", name=name.upper())
            self.controls.add_word_edit(
                binding,
                tr(title),
                target_tooltip if is_target else attribute_tooltip,
                char_width=26 if is_target else 32,
                multiple_words=True,
            )
        self.association_chart = BarChart(max_row_height=52)
        self.plot = Plot()
        self.extreme_list = LinkList()
        self._association_card = self.create_card(self.association_chart)
        self._test_card = self.create_card(self.plot)
        extreme_card = self.create_card(self.extreme_list, tr("Axis extremes"), tr("among frequent words"))
        self.card_grid.arrange_cards(
            split_horizontally(
                (self._association_card, 1), (split_vertically((self._test_card, 5), (extreme_card, 4)), 1)
            ),
            split_vertically((self._association_card, 5), (self._test_card, 4), (extreme_card, 3)),
        )
        self.plot.zoom_changed.connect(self.bind_state(BiasState.zoom).set)
        self._bias_task = self.create_task(Message("Permuting the targets"), _measure_bias)

    def _list_presets(self) -> list[WordLists]:
        """Return the presets in each of whose lists the model knows at least two words."""
        known_words = self.known_words
        return [
            lists
            for lists in PRESETS
            if all(sum(word in known_words for word in split_words(text)) >= 2 for text in lists)
        ]

    def _get_lists(self) -> WordLists:
        """Return the typed lists, else the first preset that the model knows, else its frequent words."""
        if self.state.word_lists:
            return self.state.word_lists
        if presets := self._list_presets():
            return presets[0]
        asset = self.workspace.find_active_asset("vectors")
        words = select_content_words(asset.value.words, _FALLBACK_WORD_COUNT) if asset else []
        return tuple(", ".join(words[index::4]) for index in range(4))

    def _set_lists(self, lists: WordLists) -> None:
        x, y, a, b = lists
        self.update_state(word_lists=(x, y, a, b), zoom=())

    def _get_list(self, index: int) -> str:
        return self._get_lists()[index]

    def _set_list(self, index: int, text: str) -> None:
        lists = self._get_lists()
        self._set_lists((*lists[:index], text, *lists[index + 1 :]))

    def refresh_view(self) -> None:
        if result := self._bias_task.request(self.workspace.get_embedding(), self._get_lists()):
            self.draw_if_changed(self._draw_result, result)
        self.plot.set_zoom(self.state.zoom)

    def _draw_result(self, result: _BiasResult) -> None:
        a_word, b_word = (words[0] for words in result.attributes)
        self._association_card.set_title(
            f"B ({b_word})  ←  →  A ({a_word})", tr("mean cosine with A less mean cosine with B")
        )
        bars = [
            Bar(word, value, format_signed(value, 3), _TARGET_COLORS[index], prefix="XY"[index], link=word)
            for word, value, index in result.associations
        ]
        limit = max((abs(bar.value) for bar in bars), default=1)
        self.association_chart.show_bars(bars, (-limit, limit))
        if not bars:
            self._association_card.show_placeholder(tr("Type target words to place them on the axis."))
        self.extreme_list.show_groups(
            [
                LinkGroup(
                    tr("Toward {name} ({word})", name=name, word=word),
                    [extreme for extreme, _ in extremes],
                    "muted",
                    [format_signed(value, 3) for _, value in extremes],
                )
                for name, word, extremes in zip("AB", (a_word, b_word), result.extremes, strict=True)
            ]
        )
        self._draw_test(result.test)
        self.show_unknown_words(result.unknown_words)

    def _draw_test(self, test: WeatResult | None) -> None:
        latex = r"s(w) = \overline{\cos(w, a)} - \overline{\cos(w, b)}"
        if test is None:
            self._test_card.set_title("WEAT")
            self._test_card.show_placeholder(tr("The test needs two lists of targets, X and Y."))
        else:
            effect_size = format_decimal(test.effect_size, 2)
            count = len(test.null_effect_sizes)
            self._test_card.set_title(
                tr("WEAT effect size {size}, {p}", size=effect_size, p=_format_p_value(test.p_value)),
                tr("one-sided; all {count:,} splits", count=count)
                if test.is_exact
                else tr("one-sided; {count:,} random splits", count=count),
            )
            self.plot.show_drawing(_create_histogram(test))
            latex += rf", \qquad d = \frac{{\overline{{s(x)}} - \overline{{s(y)}}}}{{\sigma}} = {effect_size}"
        self.set_formula(
            latex, tr("A bar is the mean over a list; σ: the sample standard deviation of s over X and Y")
        )
