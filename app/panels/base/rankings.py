"""A ranking of words as a bar chart."""

from collections.abc import Sequence

from wordscope.app.i18n import tr
from wordscope.app.plots.bars import Bar
from wordscope.app.style.theme import ColorKey
from wordscope.core.embedding.ranking import Match


def _create_match_bar(match: Match, color: ColorKey) -> Bar:
    prefix = f"{match.rank:,}"
    tooltip = ""
    if match.left_out:
        prefix = ""
        tooltip = tr(
            "{word} is an input, so it is excluded. It would rank {rank}.", word=match.word, rank=match.rank
        )
    return Bar(
        match.word,
        match.score,
        color=color,
        prefix=prefix,
        link=match.word,
        tooltip=tooltip,
        is_muted=match.left_out,
        is_bold=match.rank == 1 and not match.left_out,
    )


def create_match_bars(matches: Sequence[Match], color: ColorKey = "accent") -> list[Bar]:
    """Return a bar for each match. Excluded inputs are gray and have no rank."""
    return [_create_match_bar(match, color) for match in matches]
