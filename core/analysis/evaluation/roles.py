"""Assignment of the word, score and category roles to the columns of an evaluation set."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from wordscope.core.errors import InputError
from wordscope.core.io.tables import is_number, parse_number
from wordscope.core.io.tables.roles import Role, RolesError, create_preview, resolve_column, resolve_columns
from wordscope.core.io.tables.table import Column, Table
from wordscope.core.messages import Message

PAIR_ROLE = Role("pair_columns", Message("Word"), is_multiple=True)
SCORE_ROLE = Role("score_column", Message("Rating"), is_numeric=True)
QUESTION_ROLE = Role("question_columns", Message("Word"), is_multiple=True)
CATEGORY_ROLE = Role("category_column", Message("Category"), is_required=False)

_GAP = r"[\W_]*"
_SCORE = rf"(score|sim(ilarity)?|rating|relatedness|simlex{_GAP}999|judge?ment|gold|human|label)s?"
_WORD_HEADING = re.compile(rf"(?:(?:word|term|w|token|text|sentence){_GAP}(?:([0-4])|([a-d]))|([a-d]))", re.I)
_STARRED_HEADING = re.compile(rf"[ab]({_GAP}(star|prime)|[*'])", re.I)
_ANSWER_HEADING = re.compile(r"target|answer|expected|solution", re.I)
_MEAN_HEADING = re.compile(rf"({_SCORE}{_GAP})*(mean|average|avg){_GAP}({_SCORE})?", re.I)
_SCORE_HEADING = re.compile(rf"({_SCORE}{_GAP})+", re.I)
_ID_HEADING = re.compile(rf"(\w+{_GAP}_)?(id|idx|index|no|nr|number|row|rank|#)\.?", re.I)
_CATEGORY_HEADING = re.compile(r"category|type|section|relation|group|subset|task", re.I)
_PART_OF_SPEECH = re.compile(r"[A-Z]{1,5}|[nvajr]|noun|verb|adj\w*|adv\w*")
PAIR_HEADINGS = re.compile(
    "|".join(pattern.pattern for pattern in (_WORD_HEADING, _MEAN_HEADING, _SCORE_HEADING)), re.I
)
QUESTION_HEADINGS = re.compile(
    "|".join(
        pattern.pattern for pattern in (_WORD_HEADING, _STARRED_HEADING, _ANSWER_HEADING, _CATEGORY_HEADING)
    ),
    re.I,
)


def _get_cells(table: Table, column: Column) -> list[str]:
    return [text for cell in table.sample.get_strings(column) if (text := cell.strip())]


def _is_numeric(table: Table, column: Column) -> bool:
    """Return whether half of the cells are numbers, so that a bad cell is reported and not the column."""
    cells = _get_cells(table, column)
    return 0 < len(cells) <= 2 * sum(map(is_number, cells))


def _list_text_columns(table: Table) -> list[Column]:
    columns = [column for column in table.columns if _get_cells(table, column)]
    return [c for c in columns if not _is_numeric(table, c) and not _ID_HEADING.fullmatch(c.name)]


def _find_word_columns(table: Table) -> list[Column]:
    """Return the columns named word1, word2 or a, b and so on, in that order, followed by the answer."""
    named = sorted(table.find_columns(_WORD_HEADING), key=lambda column: column.name[-1].lower())
    return named + table.find_columns(_ANSWER_HEADING)


def _resolve_words(table: Table, value: str, role: Role, count: int, other_role: Role) -> list[Column]:
    columns = resolve_columns(table, value, role.option)
    if len(columns) != count:
        question = Message(
            "Choose {expected} columns of words, not {count}.", expected=count, count=len(columns)
        )
        preview = create_preview(table, {role: columns, other_role: []})
        raise RolesError(question, role.option, [column.label for column in table.columns], preview)
    return columns


def _is_serial_number(table: Table, column: Column) -> bool:
    cells = _get_cells(table, column)
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    return len(cells) > 1 and all(int(second) - int(first) == 1 for first, second in pairwise(cells))


def _find_mean_columns(table: Table, columns: Sequence[Column]) -> list[Column]:
    """Return those `columns` that are the mean of the others in nearly every row."""
    cells = [table.sample.get_strings(column) for column in columns]
    values = np.array([[parse_number(cell) if is_number(cell) else np.nan for cell in row] for row in cells])
    is_known = np.isfinite(values)
    values = np.where(is_known, values, 0)
    means = (values.sum(0) - values) / np.maximum(is_known.sum(0) - is_known, 1)
    is_mean = (np.abs(means - values) < 0.051).mean(1) > 0.9
    return [column for column, matches in zip(columns, is_mean, strict=True) if matches]


def _list_score_candidates(table: Table, words: Sequence[Column]) -> list[Column]:
    columns = [column for column in table.columns if column not in words and not column.is_row_index]
    numeric = [c for c in columns if _is_numeric(table, c) and not _ID_HEADING.fullmatch(c.name)]
    for pattern in (_MEAN_HEADING, _SCORE_HEADING):
        if named := [column for column in numeric if pattern.fullmatch(column.name)]:
            return named
    numeric = [column for column in numeric if not _is_serial_number(table, column)] or numeric
    if len(numeric) > 2 and len(means := _find_mean_columns(table, numeric)) == 1:
        return means
    return numeric or (columns if len(columns) == 1 and not _ID_HEADING.fullmatch(columns[0].name) else [])


def _list_pair_candidates(table: Table) -> list[Column]:
    if len(named := [column for column in _find_word_columns(table) if len(column.name) > 1]) == 2:
        return named
    columns = _list_text_columns(table)
    if len(named) == 1 and named[0].name[-1] in "12" and len(columns) == 2 and len(table.columns) > 3:
        return named  # The partner of "word1" is missing, and the other text is a tag or a category.
    if len(columns) > 2:
        words = [c for c in columns if not all(map(_PART_OF_SPEECH.fullmatch, _get_cells(table, c)))]
        columns = [c for c in words if not _CATEGORY_HEADING.fullmatch(c.name)] if len(words) > 1 else columns
    score_index = next((c.index for c in table.columns[2:] if _is_numeric(table, c)), 0)
    if len(leading := [column for column in columns if column.index < score_index]) == 2:
        return leading
    is_minimal = len(table.columns) == 3 and not table.columns[0].is_row_index
    return list(table.columns[:2]) if is_minimal and len(columns) != 2 else columns


def assign_pair_roles(
    table: Table, pair_columns: str | None, score_column: str | None
) -> tuple[list[Column], Column]:
    """Return the two columns of words and the column of ratings, or raise `RolesError`."""
    words = (
        _resolve_words(table, pair_columns, PAIR_ROLE, 2, SCORE_ROLE)
        if pair_columns
        else _list_pair_candidates(table)
    )
    if score_column:
        scores = [resolve_column(table, score_column, SCORE_ROLE.option)]
    else:
        scores = _list_score_candidates(table, words)
    if len(words) == 2 and len(scores) == 1:
        return words, scores[0]
    if len(words) < 2 or not scores:
        raise create_shape_error(table, Message("two words and a rating"))
    preview = create_preview(table, {PAIR_ROLE: words[:2], SCORE_ROLE: scores[:1]})
    if len(words) > 2:
        question = Message("Which two columns of {name} hold the words?", name=table.name)
        raise RolesError(question, PAIR_ROLE.option, [column.label for column in words], preview)
    question = Message("Which column of {name} holds the rating?", name=table.name)
    raise RolesError(question, SCORE_ROLE.option, [column.label for column in scores], preview)


def _find_category_column(table: Table, columns: Sequence[Column]) -> Column | None:
    """Return the first or last of five `columns`, if its value changes far less often than any other's."""
    counts = {c: sum(a != b for a, b in pairwise(table.sample.get_strings(c))) for c in columns}
    category = min(columns[0], columns[-1], key=counts.__getitem__)
    is_clear = all(3 * counts[category] < counts[column] for column in columns if column != category)
    return category if len(columns) == 5 and is_clear else None


def assign_question_roles(
    table: Table, question_columns: str | None, category_column: str | None
) -> tuple[list[Column], Column | None]:
    """Return the four columns of words and the column of categories, or raise `RolesError`."""
    category = next(iter(table.find_columns(_CATEGORY_HEADING)), None)
    if category_column:
        category = resolve_column(table, category_column, CATEGORY_ROLE.option)
    if question_columns:
        return _resolve_words(table, question_columns, QUESTION_ROLE, 4, CATEGORY_ROLE), category
    words = _find_word_columns(table)
    if len(words) != 4:
        words = [column for column in table.columns if not column.is_row_index and column != category]
    if len(words) > 4:
        words = [column for column in _list_text_columns(table) if column != category]
    if len(words) < 4:
        raise create_shape_error(table, Message("four words"))
    if len(words) > 4 and not category:
        category = _find_category_column(table, words)
        words = [column for column in words if column != category]
    if len(words) > 4:
        preview = create_preview(table, {QUESTION_ROLE: words[-4:], CATEGORY_ROLE: [category or words[0]]})
        question = Message("Which four columns of {name} hold the words?", name=table.name)
        raise RolesError(question, QUESTION_ROLE.option, [column.label for column in words], preview)
    return words, category


def create_shape_error(table: Table, expected: Message) -> InputError:
    if len(table.sample):
        return table.sample.create_error(0, Message("expected {expected}", expected=expected))
    return InputError("{name} has no line of {expected}.", name=table.name, expected=expected)
