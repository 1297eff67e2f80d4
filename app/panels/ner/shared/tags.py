"""The colors of tags and contributions, the labels of window positions, and waterfall bars."""

from collections.abc import Sequence

from wordscope.app.plots.bars import Bar
from wordscope.app.plots.figure import format_signed
from wordscope.app.style.theme import ColorKey
from wordscope.core.tagging.data.sentences import split_tag
from wordscope.core.tagging.inspection.explanation import LogitDecomposition

_STANDARD_TYPES = ("PER", "ORG", "LOC", "MISC")


def get_tag_color(tag: str, types: Sequence[str]) -> ColorKey:
    """Return the color of a tag or entity type. The standard types have the same colors for any `types`."""
    entity_type = tag if tag in types else split_tag(tag)[1]
    ordered_types = list(dict.fromkeys([*_STANDARD_TYPES, *types]))
    return ordered_types.index(entity_type) if entity_type in ordered_types else "muted"


def get_contribution_color(value: float) -> ColorKey:
    return "negative" if value < 0 else "positive"


def format_position(position: int, radius: int) -> str:
    """Return the signed offset from the center of a window whose leftmost `position` is 0."""
    return format_signed(position - radius, 0)


def create_waterfall_bars(
    decomposition: LogitDecomposition, words: Sequence[str], baseline_label: str, total_label: str
) -> list[Bar]:
    """Return bars for the baseline, for the contribution of each of `words`, and for the total."""
    word_bars = [
        Bar(
            word,
            contribution,
            format_signed(contribution),
            get_contribution_color(contribution),
            start=float(decomposition.cumulative_totals[position]),
            prefix=format_position(position, len(words) // 2),
        )
        for position, (word, contribution) in enumerate(
            zip(words, decomposition.contributions.tolist(), strict=True)
        )
    ]
    return [
        Bar(baseline_label, decomposition.baseline, format_signed(decomposition.baseline), "faint"),
        *word_bars,
        Bar(
            total_label,
            decomposition.total,
            format_signed(decomposition.total),
            "muted",
            prefix="=",
            is_bold=True,
        ),
    ]
