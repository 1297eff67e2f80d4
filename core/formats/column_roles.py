"""The assignment of a table's columns to the word, the vector and the metadata of an embedding."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np

from wordscope.core.errors import ChoiceError, quote_text
from wordscope.core.io.tables import is_number, parse_number
from wordscope.core.io.tables.inference import is_decimal, is_integer
from wordscope.core.io.tables.roles import Role, RolesError, TablePreview, create_preview
from wordscope.core.io.tables.table import Column, ColumnType, Table
from wordscope.core.messages import Message

WORD_ROLE = Role("word_column", Message("Word"))
VECTOR_ROLE = Role("vector_columns", Message("Vector"), is_multiple=True, is_numeric=True)
WORD_HEADING_PATTERN = re.compile(r"words?|tokens?|terms?", re.I)
ITEM_HEADING_PATTERN = re.compile(r"title|name|label|key|item|entity|text|sentence|phrase|lemma", re.I)
VECTOR_HEADING_PATTERN = re.compile(r"(\w+_)?(vectors?|vecs?|embeddings?|emb)", re.I)
_METADATA_HEADING_PATTERN = re.compile(
    r"(.*[\W_])?(id|idx|index|rank|n|count|freq|frequency|label|class|cluster|score|weight|year|price|norm)",
    re.I,
)
_NUMBERED_NAME_PATTERN = re.compile(r"(.*?)(\d{1,6})(\D*)", re.S)
_DIMENSION_STEM_PATTERN = re.compile(
    r"(|[dvxefc]|pc|col(umn)?|dim(ension)?|feat(ure)?|comp(onent)?|(\w+_)?(vec(tor)?|emb(ed(ding)?)?)s?)[\W_]*",
    re.I,
)
_COUNTER_HEADING_PATTERN = re.compile(r"|X|row_?(nr|id|names?)")  # As R and polars name a row index.
_MIN_DISTINCT_FRACTION = 0.75
_DOMINANCE_RATIO = 8  # A run of columns this many times longer than any other is the vector.
_MAX_SCALE_RATIO = 10  # Dimensions have magnitudes within this factor of each other.


@dataclass(frozen=True)
class Choice:
    """The columns that have a role, and the labels of the alternatives if the table is ambiguous."""

    columns: Sequence[Column]
    alternatives: Sequence[str] = ()


@dataclass(frozen=True)
class ColumnRoles:
    word: Choice  # No column if the words are in another file.
    vector: Choice  # No column in a word list.

    def list_metadata_columns(self, table: Table) -> list[Column]:
        """Return the columns of `table` that have no role and are not a row index."""
        used = {*self.word.columns, *self.vector.columns}
        return [column for column in table.columns if column not in used and not _is_index(table, column)]

    def create_preview(self, table: Table) -> TablePreview:
        assignment = {replace(WORD_ROLE, is_required=bool(self.word.columns)): self.word.columns}
        if self.vector.columns:
            assignment[VECTOR_ROLE] = self.vector.columns
        indices = tuple(column.index for column in table.columns if _is_index(table, column))
        return replace(create_preview(table, assignment, Message("Metadata")), row_index_columns=indices)

    def raise_if_ambiguous(self, table: Table) -> None:
        """Raise `RolesError` if a role has alternatives."""
        questions = (
            (VECTOR_ROLE, self.vector, Message("Which columns of {name} hold the vector?", name=table.name)),
            (WORD_ROLE, self.word, Message("Which column of {name} holds the words?", name=table.name)),
        )
        for role, choice, question in questions:
            if choice.alternatives:
                raise RolesError(question, role.option, choice.alternatives, self.create_preview(table))


def _is_index(table: Table, column: Column) -> bool:
    """Return whether `column` is a row index: by its name, or as 0, 1, 2... left of all data."""
    may_be_counter = column.index == int(
        table.columns[0].is_row_index
    ) and _COUNTER_HEADING_PATTERN.fullmatch(column.name)
    if (
        column.is_row_index
        or not may_be_counter
        or column.type != ColumnType.INTEGER
        or len(table.sample) < 3
    ):
        return column.is_row_index
    cells = table.sample.get_strings(column)
    return any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))


def _measure_scale(table: Table, column: Column) -> float:
    """Return the largest magnitude in the sample of `column`."""
    cells = filter(is_number, table.sample.get_strings(column))
    return max(filter(np.isfinite, (abs(parse_number(cell)) for cell in cells)), default=0.0)


def _measure_distinctness(table: Table, column: Column) -> float:
    return len(set(table.sample.get_strings(column)) - {""}) / max(len(table.sample), 1)


def _format_run(table: Table, columns: Sequence[Column]) -> str:
    return create_preview(table, {}).format_columns(sorted(column.index for column in columns))


def _find_numbered_runs(columns: Sequence[Column]) -> list[tuple[str, list[Column]]]:
    """Return the stem and the ordered columns of each mostly numeric group of names that differ by a number.

    A repeated name, as in two concatenated matrices, belongs to another group.
    """
    groups: dict[tuple[str, str, int], dict[int, Column]] = defaultdict(dict)
    name_counts: Counter[str] = Counter()
    for column in columns:
        if match := _NUMBERED_NAME_PATTERN.fullmatch(column.name):
            name_counts[column.name] += 1
            groups[match[1], match[3], name_counts[column.name]].setdefault(int(match[2]), column)
    runs = [
        (prefix + suffix, [group[number] for number in sorted(group)])
        for (prefix, suffix, _), group in groups.items()
    ]
    return [(stem, run) for stem, run in runs if 2 * sum(column.is_numeric for column in run) > len(run)]


def _find_lettered_run(columns: Sequence[Column]) -> list[Column]:
    """Return the numeric columns named x, y, z or else a, b, c..., if there are at least two."""
    by_name = {column.name.lower(): column for column in columns if column.is_numeric}
    for letters in ("xyzw", ascii_lowercase):
        length = next((index for index, letter in enumerate(letters) if letter not in by_name), len(letters))
        if length > 1:
            return [by_name[letter] for letter in letters[:length]]
    return []


def _choose_named_vector(table: Table, columns: Sequence[Column]) -> Choice:
    """Choose among list columns, runs of like-named columns, and other floats."""
    numbered_runs = _find_numbered_runs(columns)
    lists = [[column] for column in columns if column.type == ColumnType.NUMBER_LIST]
    floats = [
        column
        for column in columns
        if column.type == ColumnType.NUMBER and not _METADATA_HEADING_PATTERN.fullmatch(column.name)
    ]
    preferred = [run for run in lists if VECTOR_HEADING_PATTERN.fullmatch(run[0].name)]
    named_runs = [run for stem, run in numbered_runs if _DIMENSION_STEM_PATTERN.fullmatch(stem)]
    preferred += [run for run in named_runs if len(run) > 1]
    runs = [run for run in (*(run for _, run in numbered_runs), _find_lettered_run(columns)) if len(run) > 1]
    candidates = preferred or [*lists, *runs] or named_runs
    if not candidates:
        scales = [_measure_scale(table, column) for column in floats]
        is_uniform = len(floats) < 2 or max(scales) <= _MAX_SCALE_RATIO * min(scales)
        return Choice(floats, () if is_uniform else [_format_run(table, floats)])

    def count_dimensions(run: Sequence[Column]) -> int:
        return table.sample.get_list_length(run[0]) if run in lists else len(run)

    if not preferred and not lists:
        used = {column for run in candidates for column in run}
        if len(others := [column for column in floats if column not in used]) > len(used):
            candidates.append(others)
    first, *others_by_size = candidates = sorted(candidates, key=count_dimensions, reverse=True)
    if not others_by_size or count_dimensions(first) >= _DOMINANCE_RATIO * count_dimensions(
        others_by_size[0]
    ):
        return Choice(first)
    return Choice(first, [_format_run(table, run) for run in candidates])


def _choose_unnamed_vector(table: Table, columns: Sequence[Column], has_word_list: bool) -> Choice:
    """Choose the span of numeric columns, which is ambiguous if large integers border on small floats."""
    if lists := [column for column in columns if column.type == ColumnType.NUMBER_LIST]:
        return Choice(lists[:1], [column.label for column in lists] if len(lists) > 1 else ())
    numeric = [column for column in columns if column.is_numeric]
    if numeric and len(columns) == len(table.columns):
        has_text = any(column.type == ColumnType.TEXT for column in columns)
        cells = table.sample.get_strings(numeric[0])
        is_float = all(map(is_number, cells)) and sum(map(is_decimal, cells)) > 0.7 * len(cells)
        has_numeric_words = not (has_text or has_word_list or is_float or numeric[0].index)
        if has_numeric_words or (has_text and _is_index(table, numeric[0])):
            del numeric[0]
    if not numeric:
        return Choice([])
    span = [column for column in columns if numeric[0].index <= column.index <= numeric[-1].index]
    floats = [column for column in span if column.type == ColumnType.NUMBER]
    if not floats or len(floats) == len(span) or len(table.sample) < 3:
        return Choice(span)
    inner = [column for column in span if floats[0].index <= column.index <= floats[-1].index]
    outer = [column for column in set(span) - set(inner) if _measure_distinctness(table, column) > 0.5]
    outer_scale = max((_measure_scale(table, column) for column in outer), default=0)
    inner_cells = (cell for column in inner for cell in table.sample.get_strings(column))
    if any(map(is_integer, inner_cells)) or outer_scale <= _MAX_SCALE_RATIO * max(
        _measure_scale(table, column) for column in inner
    ):
        return Choice(span)
    return Choice(inner, [_format_run(table, inner), _format_run(table, span)])


def choose_vector_columns(table: Table, word_columns: Sequence[Column], has_word_list: bool) -> Choice:
    """Return the vector columns of `table`, which are none if it holds no vectors."""
    columns = [column for column in table.columns if column not in word_columns and not column.is_row_index]
    if table.has_header:
        return _choose_named_vector(table, columns)
    return _choose_unnamed_vector(table, columns, has_word_list)


def validate_vector_columns(table: Table, columns: Sequence[Column]) -> None:
    """Raise `ChoiceError` unless `columns` are all numeric or are one column of lists."""
    if len(columns) == 1 and columns[0].type == ColumnType.NUMBER_LIST:
        return
    if invalid := next((column for column in columns if not column.is_numeric), None):
        question = Message(
            "A vector is several columns of numbers or one column of lists, which column {column} of {name} "
            "does not fit.",
            column=quote_text(invalid.label),
            name=table.name,
        )
        choice = choose_vector_columns(table, [], False)
        labels = choice.alternatives or [_format_run(table, choice.columns)]
        raise ChoiceError(question, VECTOR_ROLE.option, labels)


def choose_word_column(table: Table, vector_columns: Sequence[Column], has_word_list: bool) -> Choice:
    """Return the column that names the rows of `table`, or none if a word list must name them."""
    used = set(vector_columns)
    columns = [column for column in table.columns if column not in used]
    if named := [column for column in columns if WORD_HEADING_PATTERN.fullmatch(column.name)]:
        scalars = [
            column for column in named if column.type not in (ColumnType.TEXT_LIST, ColumnType.NUMBER_LIST)
        ]
        # A numeric column such as `tokens` is a count if a column of text names the rows.
        has_text = any(column.type == ColumnType.TEXT for column in columns)
        if words := [c for c in scalars if not (c.is_numeric and has_text) or c.name.lower() == "word"]:
            return Choice(words[:1])
    texts = [column for column in columns if column.type == ColumnType.TEXT]
    if texts and (not table.has_header or not texts[0].name):
        # Of the levels of an unnamed MultiIndex, the outer ones are groups.
        unnamed = [column for column in texts if not column.name]
        levels = [c for c in unnamed if _measure_distinctness(table, c) >= _MIN_DISTINCT_FRACTION]
        return Choice((levels or texts)[:1])
    if not texts and has_word_list:
        return Choice([])
    distinct = [
        column
        for column in columns
        if column.type in (ColumnType.TEXT, ColumnType.INTEGER)
        and not column.is_row_index
        and _measure_distinctness(table, column) >= _MIN_DISTINCT_FRACTION
    ]
    candidates = [column for column in distinct if column in texts] or [*texts, *distinct]
    if len(items := [column for column in candidates if ITEM_HEADING_PATTERN.fullmatch(column.name)]) == 1:
        return Choice(items)
    candidates = items + [column for column in candidates if column not in items] or columns[:1]
    is_ambiguous = len(candidates) > 1 or any(column.type == ColumnType.NUMBER for column in candidates)
    return Choice(candidates[:1], [column.label for column in candidates] if is_ambiguous else ())


def is_transposed(table: Table) -> bool:
    """Return whether the column names are words: all columns but the index are floats."""
    # pandas writes the index last in Parquet.
    first, *others = sorted(table.columns, key=lambda column: bool(column.name))
    labels = table.sample.get_strings(first)
    matches = [match for label in labels if (match := _NUMBERED_NAME_PATTERN.fullmatch(label))]
    has_index = (
        (not first.name or first.is_row_index)
        and len(matches) == len(labels)
        and all(_DIMENSION_STEM_PATTERN.fullmatch(match[1]) for match in matches)
    )
    if has_index and [int(match[2]) - int(matches[0][2]) for match in matches] != list(range(len(matches))):
        return False
    columns = others if has_index else table.columns
    runs = [*(run for _, run in _find_numbered_runs(columns)), _find_lettered_run(columns)]
    return (
        table.has_header
        and len(columns) > 2
        and all(column.type == ColumnType.NUMBER for column in columns)
        and 2 * max(map(len, runs)) < len(columns)
    )
