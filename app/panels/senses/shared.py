"""A word's senses as groups of links."""

from collections.abc import Mapping

from wordscope.app.i18n import tr
from wordscope.app.plots.links import LinkGroup
from wordscope.app.style.theme import ColorKey
from wordscope.core.analysis.senses.decomposition import Sense, Senses


def get_sense_color(sense: Sense, index: int) -> ColorKey:
    return "muted" if sense.is_noise else index


def create_sense_groups(decomposition: Senses, suffixes: Mapping[int, str] | None = None) -> list[LinkGroup]:
    """Return a group for each sense, colored by its index. `suffixes` extend headings by index."""
    groups = []
    for index, sense in enumerate(decomposition.senses):
        heading = tr("Sense {number} · weight {weight:.2f}", number=index + 1, weight=sense.weight)
        if sense.is_noise:
            heading = tr("Probably noise · weight {weight:.2f}", weight=sense.weight)
        if suffixes and index in suffixes:
            heading += f" · {suffixes[index]}"
        groups.append(
            LinkGroup(heading, sense.words, get_sense_color(sense, index), fraction=min(sense.weight, 1))
        )
    return groups
