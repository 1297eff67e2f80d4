"""The roles of columns, the option values that select columns, and the error for ambiguous roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordscope.core.errors import ChoiceError, quote_text
from wordscope.core.messages import Message

if TYPE_CHECKING:
    from wordscope.core.io.tables.table import Column, Table

_PREVIEW_ROWS = 12
_PREVIEW_CELL_CHARS = 200


@dataclass(frozen=True)
class Role:
    """A purpose of columns; `option` names the reader option whose value selects them."""

    option: str
    label: Message
    is_multiple: bool = False
    is_required: bool = True
    is_numeric: bool = False  # Whether its columns must hold numbers.
    absent_value: str | None = None  # The value of `option` that says that no column has this role.


@dataclass(frozen=True)
class TablePreview:
    """The first rows of a table, and the roles proposed for its columns."""

    name: str
    headings: tuple[str, ...]  # "" for a column without a name.
    rows: tuple[tuple[str, ...], ...]
    assignment: Mapping[Role, tuple[int, ...]]  # Column indices, for every role of the reader.
    other_label: Message  # What becomes of a column without a role.
    row_index_columns: tuple[int, ...]  # These are dropped unless they have a role.
    value_counts: tuple[int, ...]  # The number of numbers in a cell of each column; 0 for text.
    row_count: int | None
    is_row_count_exact: bool

    def format_columns(self, indices: Sequence[int]) -> str:
        """Return the option value that `resolve_columns` resolves to the columns `indices`."""

        def format_column(index: int) -> str:
            name = self.headings[index]
            is_usable = name and self.headings.count(name) == 1 and not {",", ":", "#"} & set(name)
            return name if is_usable else f"#{index + 1}"

        if len(indices) > 2 and list(indices) == list(range(indices[0], indices[-1] + 1)):
            return f"{format_column(indices[0])}:{format_column(indices[-1])}"
        return ",".join(map(format_column, indices))


class RolesError(ChoiceError):
    """The roles of a table's columns are ambiguous. `preview` holds the best guess."""

    def __init__(self, question: Message, option: str, choices: Sequence[str], preview: TablePreview) -> None:
        super().__init__(question, option, choices)
        self.preview = preview


def count_values(table: Table, column: Column) -> int:
    """Return the number of numbers in a typical cell of `column`: 0 for text, and the length of a list."""
    if column.type.name != "NUMBER_LIST":
        return int(column.is_numeric)
    return table.sample.get_list_length(column)


def create_preview(
    table: Table, assignment: Mapping[Role, Sequence[Column]], other_label: Message | None = None
) -> TablePreview:
    """Return the first rows of `table` with the columns of each role."""
    head = table.sample.limit_rows(_PREVIEW_ROWS)
    cells = ([cell[:_PREVIEW_CELL_CHARS] for cell in head.get_strings(column)] for column in table.columns)
    return TablePreview(
        table.name,
        tuple(column.name for column in table.columns),
        tuple(zip(*cells, strict=True)),
        {role: tuple(column.index for column in columns) for role, columns in assignment.items()},
        other_label or Message("Ignored"),
        tuple(column.index for column in table.columns if column.is_row_index),
        tuple(count_values(table, column) for column in table.columns),
        table.row_count or table.estimated_row_count,
        table.row_count is not None,
    )


def _find_column(table: Table, value: str) -> Column | None:
    value = value.strip()
    for normalize in (str, str.casefold):
        for column in table.columns:
            if value and normalize(column.name) == normalize(value):
                return column
    number = value.removeprefix("#")
    if number.isascii() and number.isdigit() and len(number) < 10 and 1 <= int(number) <= len(table.columns):
        return table.columns[int(number) - 1]
    return None


def resolve_column(table: Table, value: str | int, option: str) -> Column:
    """Return the column that `value` of `option` gives by name or 1-based number; "#3" is always a number."""
    column = _find_column(table, value if isinstance(value, str) else f"#{value}")
    if column is None:
        question = Message("{name} has no column {column}.", name=table.name, column=quote_text(str(value)))
        raise ChoiceError(question, option, [column.label for column in table.columns])
    return column


def resolve_columns(table: Table, value: str, option: str) -> list[Column]:
    """Return the distinct columns of `value`: comma-separated columns and inclusive ranges FIRST:LAST."""
    if column := _find_column(table, value):
        return [column]
    columns: list[Column] = []
    for part in value.split(","):
        first, colon, last = part.partition(":")
        if colon:
            start = resolve_column(table, first or 1, option).index
            stop = resolve_column(table, last or len(table.columns), option).index
            columns += table.columns[min(start, stop) : max(start, stop) + 1]
        else:
            columns.append(resolve_column(table, part, option))
    return list(dict.fromkeys(columns))
