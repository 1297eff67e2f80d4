"""Conversion of a transformer's word pieces and special tokens back to words."""

from wordscope.core.tagging.data.columns import TokenCells, remove_tokens
from wordscope.core.tagging.data.roles import ColumnRoles
from wordscope.core.tagging.data.schemes import BARE_NOTATION, SUBWORD_TAGS, TagNotation

_WORD_START_MARKS = "Ġ▁"
_SPECIAL_TOKENS = frozenset(("[CLS]", "[SEP]", "[PAD]"))


def find_subwords(tokens: list[str], tags: list[str], notation: TagNotation) -> tuple[list[int], list[int]]:
    """Return the indices of a transformer's special tokens, and of pieces that continue a word."""
    markers = SUBWORD_TAGS - {"X", "PAD", "IGN"} if notation is BARE_NOTATION else SUBWORD_TAGS
    if markers.isdisjoint(tags) and "[CLS]" not in tokens:
        return [], []
    has_word_pieces = "[CLS]" in tokens
    special = []
    pieces = []
    for index, (token, tag) in enumerate(zip(tokens, tags, strict=True)):
        if token in _SPECIAL_TOKENS or (tag in markers and token in SUBWORD_TAGS - {"X"}):
            special.append(index)
        elif (
            token.startswith("##") and len(token) > 2 and (has_word_pieces or tag in markers)
        ) or tag == "-100":
            pieces.append(index)
    return special, pieces


def join_subwords(rows: TokenCells, roles: ColumnRoles, special: list[int], pieces: list[int]) -> TokenCells:
    """Append each of `pieces` to its word, and remove it and the `special` tokens."""
    tokens = rows.cells[roles.token]
    removed = set(special)
    word_index = None
    piece_set = set(pieces)
    for index, token in enumerate(tokens):
        if rows.is_sentence_start[index] or index in removed:
            word_index = None
        if index in piece_set and word_index is not None:
            tokens[word_index] += token.removeprefix("##")
            removed.add(index)
        elif index not in removed:
            word_index = index
            tokens[index] = token.lstrip(_WORD_START_MARKS) or token
    return remove_tokens(rows, sorted(removed))
