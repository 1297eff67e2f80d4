"""Recognition of tag notations such as B-LOC and LOC-B, and conversion of tags to and from them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wordscope.core.tagging.data.sentences import OUTSIDE_TAG, Tags, split_tag
from wordscope.core.utils.arrays import Bools

# The tags that BERT's preprocessing gives to special tokens and to the later pieces of a word.
SUBWORD_TAGS = frozenset(("X", "-100", "[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>", "PAD", "IGN"))
_OUTSIDE_TAGS = frozenset(("O", "o", "0"))
_PLACEHOLDERS = frozenset(("-", "_"))  # They mean outside, but are no evidence of a tag scheme.
MISSING_TAGS = frozenset(("", "NA"))  # They mean outside in a column that has no other outside tag.
_LABEL_NUMBER_PATTERN = re.compile(r"(?:LABEL_)?(-100|[0-9]{1,4})(?:\.0)?")
_PREFIX_PATTERN = re.compile(r"([BIESLUMbieslum])([-_])([^\s=|][^=|]*)")
_SUFFIX_PATTERN = re.compile(r"([^\s=|][^=|]*)([-_])([BIESLUMbieslum])")
_BARE_PATTERN = re.compile(r"[^\W\d_][\w./ -]*")
_UNTYPED_TAGS = frozenset("BIES")
_CHUNK_TYPES = frozenset(
    "NP VP PP ADJP ADVP SBAR PRT CONJP INTJ LST UCP NC VC PC AP AC NX VX PX ADJX ADVX VN".split()  # noqa: SIM905
)
_PARTS_OF_SPEECH = frozenset("NN NNP NNS DT IN VBD JJ NOUN VERB PROPN DET ADP ADJ PUNCT".split())  # noqa: SIM905


@dataclass(frozen=True)
class TagNotation:
    """How a column spells its tags: `pattern` matches an entity tag, and is None for bare type names."""

    pattern: re.Pattern[str] | None

    def normalize_tag(self, text: str) -> str | None:
        """Return `text` in the notation of `split_tag`, or None if it is not a tag."""
        if text in _OUTSIDE_TAGS or text in _PLACEHOLDERS or text in MISSING_TAGS:
            return OUTSIDE_TAG
        if self.pattern is None:
            return f"I-{text}" if "=" not in text and _BARE_PATTERN.match(text) else None
        if text in _UNTYPED_TAGS:
            return text
        if not (match := self.pattern.fullmatch(text)):
            return None
        position, name = (match[3], match[1]) if self.pattern is _SUFFIX_PATTERN else (match[1], match[3])
        return f"{position.upper()}-{name}"

    def parse_tags(self, texts: Sequence[str], is_sentence_start: Bools) -> Tags:
        """Parse valid `texts`. Types that differ only in case get their most frequent spelling."""
        spellings: dict[str, str] = {}
        normalized = {}
        for text, _ in Counter(texts).most_common():
            position, name = split_tag(self.normalize_tag(text) or OUTSIDE_TAG)
            name = spellings.setdefault(name.casefold(), name)
            normalized[text] = f"{position}-{name}" if name else OUTSIDE_TAG
        return Tags.from_strings(list(map(normalized.__getitem__, texts)), is_sentence_start)

    def list_types(self, texts: Iterable[str]) -> set[str]:
        """Return the entity types of those `texts` that are tags."""
        return {split_tag(self.normalize_tag(text) or OUTSIDE_TAG)[1] for text in texts} - {""}


PREFIX_NOTATION = TagNotation(_PREFIX_PATTERN)
SUFFIX_NOTATION = TagNotation(_SUFFIX_PATTERN)
BARE_NOTATION = TagNotation(None)


def parse_label_number(text: str) -> int | None:
    """Return 3 for "3" or "LABEL_3"."""
    match = _LABEL_NUMBER_PATTERN.fullmatch(text.strip())
    return int(match[1]) if match else None


def detect_notation(counts: Mapping[str, int], is_declared: bool = False) -> TagNotation | None:
    """Return the notation of a column whose values have `counts`, or None if it is not a tag scheme.

    Bare type names need outside tags beside them, unless the column `is_declared` to contain tags.
    """
    total = sum(counts.values())
    outside_count = sum(counts.get(text, 0) for text in _OUTSIDE_TAGS)
    labels = {
        text: n for text, n in counts.items() if text not in _OUTSIDE_TAGS | _PLACEHOLDERS | MISSING_TAGS
    }
    label_count = sum(labels.values())
    if not labels:
        return PREFIX_NOTATION if counts.keys() & {"O", "o"} or is_declared else None
    for notation in (PREFIX_NOTATION, SUFFIX_NOTATION):
        tag_count = sum(n for text, n in labels.items() if notation.normalize_tag(text))
        if 2 * tag_count >= label_count:
            return notation
    if 2 * sum(n for text, n in labels.items() if _BARE_PATTERN.fullmatch(text)) <= label_count:
        return None
    if is_declared:
        return BARE_NOTATION
    has_few_values = len(labels) <= max(total / 4, 20)
    return BARE_NOTATION if has_few_values and outside_count > 0.05 * total else None


def has_syntactic_types(types: set[str]) -> bool:
    """Return whether `types` are mostly phrase chunks, or include parts of speech."""
    names = {name.upper() for name in types}
    return "NP" in names or 2 * len(names & _CHUNK_TYPES) > len(names) or len(names & _PARTS_OF_SPEECH) > 1


def _classify_positions(tags: Tags) -> list[str]:
    """Return each token's position in its entity, as the BIOES prefix."""
    is_inside = (tags.codes > 0) & (tags.codes % 2 == 0)
    is_continued = np.append(is_inside[1:], False)
    conditions = [tags.codes == 0, is_inside & is_continued, is_inside, is_continued]
    positions: list[str] = np.select(conditions, ["O", "I", "E", "B"], "S").tolist()
    return positions


class _TagFormatter:
    """Spells tags in the scheme, notation and letter case of an existing column."""

    def __init__(self, notation: TagNotation, texts: Sequence[str], tags: Tags) -> None:
        self._notation = notation
        self._spellings: dict[tuple[str, str], str] = {}
        observed: dict[str, str] = {}
        self._example = None
        for (position, text), _ in Counter(zip(_classify_positions(tags), texts, strict=True)).most_common():
            prefix, name = split_tag(notation.normalize_tag(text) or OUTSIDE_TAG)
            self._spellings.setdefault((prefix, name), text)
            observed.setdefault(position, prefix)
            if self._example is None and notation.pattern:
                self._example = notation.pattern.fullmatch(text)
        used = set(observed.values())
        first = observed.get("B", "I" if observed.get("S") == "I" else "B")
        if used & {"L", "U"}:
            defaults = {"B": first, "I": "I", "E": "L", "S": "U"}
        elif used & {"E", "S"}:
            defaults = {"B": first, "I": "I", "E": "E", "S": "S"}
        else:
            defaults = {"B": first, "I": "I", "E": "I", "S": first}
        self.prefixes = {"O": "O"} | defaults | observed

    def format_tag(self, prefix: str, name: str) -> str:
        if (text := self._spellings.get((prefix, name))) is not None:
            return text
        if not name or self._notation.pattern is None:
            return name or OUTSIDE_TAG
        is_suffix = self._notation is SUFFIX_NOTATION
        separator = self._example[2] if self._example else "-"
        if self._example and self._example[3 if is_suffix else 1].islower():
            prefix = prefix.lower()
        return f"{name}{separator}{prefix}" if is_suffix else f"{prefix}{separator}{name}"


def compute_tag_changes(
    notation: TagNotation, texts: Sequence[str], edited: Tags, is_sentence_start: Bools
) -> dict[int, str]:
    """Return the new text, by token index, of the tags in `texts` that must change to express `edited`."""
    original = notation.parse_tags(texts, is_sentence_start)
    formatter = _TagFormatter(notation, texts, original)
    old_prefixes = [formatter.prefixes[position] for position in _classify_positions(original)]
    positions = _classify_positions(edited)
    old_types = [name[2:] for name in original.get_names()]
    types = [name[2:] for name in edited.get_names()]
    changes = {}
    for index, position in enumerate(positions):
        prefix = formatter.prefixes[position]
        if (prefix, types[index]) != (old_prefixes[index], old_types[index]):
            changes[index] = formatter.format_tag(prefix, types[index])
    # In IOB1, a B separates adjacent entities of one type: drop it inside an entity, then add it as needed.
    for index in edited.find_differences(original).tolist():
        if index not in changes and positions[index] in "IE":
            changes[index] = formatter.format_tag(formatter.prefixes[positions[index]], types[index])
    patched = [changes.get(index, text) for index, text in enumerate(texts)]
    for index in notation.parse_tags(patched, is_sentence_start).find_differences(edited).tolist():
        prefix = "B" if positions[index] in "BS" else formatter.prefixes[positions[index]]
        changes[index] = formatter.format_tag(prefix, types[index])
    return {index: text for index, text in changes.items() if text != texts[index]}
