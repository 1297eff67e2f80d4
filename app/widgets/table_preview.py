"""The import preview: the first rows of a table, with a role to choose for each column."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from wordscope.app.i18n import tr
from wordscope.app.style.theme import theme
from wordscope.app.widgets.basics import create_column, create_label, format_tooltip
from wordscope.app.widgets.choosers import ChoiceBox
from wordscope.app.widgets.dialogs import Dialog
from wordscope.core.io.tables.roles import Role, RolesError, TablePreview

type ColumnOptions = dict[str, str | None]  # The value of each role's option.

_VISIBLE_ROWS = 6
_MAX_RUN_COLUMNS = 7  # A longer run of numeric columns with one role is folded into one column.
_RUN_END_COLUMNS = 2  # The number of columns that stay unfolded at each end of a run.
_MAX_COLUMN_PIXELS = 220


def _group_columns(preview: TablePreview, roles: Sequence[Role | None]) -> list[list[int]]:
    """Return the indices of the table's columns that each displayed column stands for."""
    groups = []
    for (_, is_numeric), indices in groupby(
        range(len(roles)), lambda index: (roles[index], preview.value_counts[index] == 1)
    ):
        run = list(indices)
        if is_numeric and len(run) > _MAX_RUN_COLUMNS:
            groups += [[index] for index in run[:_RUN_END_COLUMNS]]
            groups.append(run[_RUN_END_COLUMNS:-_RUN_END_COLUMNS])
            run = run[-_RUN_END_COLUMNS:]
        groups += [[index] for index in run]
    return groups


class TablePreviewWidget(QWidget):
    """Shows a `TablePreview`, whose roles the user can change, above the shape that they result in."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.role_boxes: list[ChoiceBox] = []
        self._preview: TablePreview | None = None
        self._roles: list[Role | None] = []
        self._groups: list[list[int]] = []
        self.table = QTableWidget()
        self.table.setAccessibleName(tr("First rows"))
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.verticalHeader().setDefaultSectionSize(theme.scale_pixels(24))
        self.table.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self.table.setMinimumSize(theme.scale_pixels(880), theme.scale_pixels(24 * _VISIBLE_ROWS + 84))
        self.summary_label = create_label(role="title", wrap=True)
        self.setLayout(create_column(self.table, self.summary_label, spacing=8))

    def show_message(self, text: str) -> None:
        """Show `text` instead of a table."""
        self._preview = None
        self.table.hide()
        self.summary_label.setText(text)
        self.changed.emit()

    def show_preview(self, preview: TablePreview) -> None:
        self._preview = preview
        role_by_column = {index: role for role, indices in preview.assignment.items() for index in indices}
        self._roles = [role_by_column.get(index) for index in range(len(preview.headings))]
        self._groups = _group_columns(preview, self._roles)
        rows = preview.rows[:_VISIBLE_ROWS]
        self.table.clear()
        self.table.setColumnCount(len(self._groups))
        self.table.setRowCount(len(rows) + 1)
        self.table.setRowHeight(0, theme.scale_pixels(34))
        self.role_boxes = [self._add_column(preview, column, rows) for column in range(len(self._groups))]
        self.table.show()
        self._update_roles()

    def _add_column(self, preview: TablePreview, column: int, rows: Sequence[Sequence[str]]) -> ChoiceBox:
        """Fill the displayed `column`, and return the chooser of its role."""
        index, *folded = group = self._groups[column]
        heading = preview.headings[index] or tr("Column {number}", number=index + 1)
        if folded:
            heading = tr("{count:,} more", count=len(group))
        self.table.setHorizontalHeaderItem(column, QTableWidgetItem(heading))
        for row, cells in enumerate(rows, 1):
            item = QTableWidgetItem("…" if folded else " ".join(cells[index].split()))
            item.setToolTip("" if folded else format_tooltip(cells[index]))
            self.table.setItem(row, column, item)
        other_label = tr("Row index") if index in preview.row_index_columns else tr(preview.other_label)
        box = ChoiceBox({role: tr(role.label) for role in preview.assignment} | {None: other_label})
        box.setAccessibleName(tr("Role of {column}", column=heading))
        box.value_selected.connect(partial(self._set_role, group))
        self.table.setCellWidget(0, column, box)
        self.table.resizeColumnToContents(column)
        text_width = min(self.table.columnWidth(column), theme.scale_pixels(_MAX_COLUMN_PIXELS))
        self.table.setColumnWidth(column, max(text_width, box.sizeHint().width() + theme.scale_pixels(14)))
        return box

    def _set_role(self, indices: Sequence[int], role: Role | None) -> None:
        """Give `role` to the columns `indices`, and take it from the columns that cannot share it."""
        assert self._preview is not None
        value_counts = self._preview.value_counts
        for index, old_role in enumerate(self._roles):
            has_list = max(value_counts[index], value_counts[indices[0]]) > 1
            if role and old_role == role and (has_list or not role.is_multiple):
                self._roles[index] = None
        for index in indices if role is None or role.is_multiple else indices[:1]:
            self._roles[index] = role
        self._update_roles()

    def _update_roles(self) -> None:
        for column, (box, (index, *_)) in enumerate(zip(self.role_boxes, self._groups, strict=True)):
            role = self._roles[index]
            box.set_value(role)
            for row in range(1, self.table.rowCount()):
                if item := self.table.item(row, column):
                    item.setForeground(theme.get_color("text" if role else "muted"))
                    item.setFont(theme.get_font(is_bold=bool(role and not role.is_multiple)))
                    item.setBackground(theme.get_color("accent_soft" if role else "card"))
        self.summary_label.setText(self.find_problem() or self._describe_shape())
        self.changed.emit()

    def _list_columns(self, role: Role) -> list[int]:
        """Return the columns of `role`, in the proposed order unless the user has changed them."""
        indices = [index for index, other in enumerate(self._roles) if other == role]
        proposed = list(self._preview.assignment[role]) if self._preview else []
        return proposed if sorted(proposed) == indices else indices

    def find_problem(self) -> str:
        """Return why the chosen roles cannot be read, or "" if they can or there is no table."""
        if self._preview is None:
            return ""
        for role in self._preview.assignment:
            indices = self._list_columns(role)
            if role.is_required and not indices:
                return tr("Give a column the role “{role}”.", role=tr(role.label))
            if role.is_numeric and not all(self._preview.value_counts[index] for index in indices):
                return tr("Only columns of numbers can have the role “{role}”.", role=tr(role.label))
        return ""

    def _describe_shape(self) -> str:
        preview = self._preview
        if preview is None or preview.row_count is None:
            return ""
        rows = tr("Rows: {count:,}", count=preview.row_count)
        if not preview.is_row_count_exact:
            rows = tr("Rows: about {count:,}", count=int(float(f"{preview.row_count:.2g}")))
        vector_role = next(
            (role for role in preview.assignment if role.is_numeric and role.is_multiple), None
        )
        if vector_role is None:
            return rows
        dimensions = sum(preview.value_counts[index] for index in self._list_columns(vector_role))
        unassigned = {index for index, role in enumerate(self._roles) if role is None}
        return tr(
            "{rows} · Dimensions: {dimensions:,} · Metadata columns: {count:,}",
            rows=rows,
            dimensions=dimensions,
            count=len(unassigned - set(preview.row_index_columns)),
        )

    def get_column_options(self) -> ColumnOptions:
        """Return the reader options that select the chosen columns."""
        if (preview := self._preview) is None:
            return {}
        return {
            role.option: preview.format_columns(self._list_columns(role)) or role.absent_value
            for role in preview.assignment
        }


def ask_column_roles(parent: QWidget, error: RolesError) -> ColumnOptions | None:
    """Return the reader options that answer `error`, or None if the user cancels."""
    widget = TablePreviewWidget()
    title = tr("Open {name}", name=error.preview.name)
    dialog = Dialog(parent, title, tr(error.question), [widget], [tr("Open"), tr("Cancel")])
    widget.changed.connect(lambda: dialog.buttons[0].setEnabled(not widget.find_problem()))
    widget.show_preview(error.preview)
    return widget.get_column_options() if dialog.ask_confirmation() else None
