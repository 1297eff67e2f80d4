"""The controls that filter the map by text, category and range."""

from collections.abc import Mapping, Sequence

from wordscope.app.binding import Binding
from wordscope.app.i18n import tr
from wordscope.app.model.record import get_field_name, replace_fields
from wordscope.app.model.states.map import ColumnFilter, MapState
from wordscope.app.panels.base.panel import Panel
from wordscope.app.panels.map.coloring import MISSING_NAME
from wordscope.core.embedding.metadata import MetadataColumn, is_numeric


class FilterControls:
    """A popover that edits the filter of one column at a time. The filters of all columns apply."""

    def __init__(self, panel: Panel[MapState]) -> None:
        self._panel = panel
        self.categories: Sequence[str] = ()  # Of `column_name`; the panel sets them.
        popover = panel.controls.add_popover(tr("Filter"))
        panel.controls.widgets["filter"] = panel.controls.widgets.pop("more")
        text_hint = tr("text, or a /pattern/")
        label_edit = popover.add_text(
            panel.bind_state(MapState.filter_text), tr("Label contains"), placeholder=text_hint, char_width=20
        )
        label_edit.setFocus()  # Within the popover, whenever it opens.
        column_binding = panel.bind_state(MapState.filter_column)
        popover.add_choice(
            Binding(column_binding.name, lambda: self.column_name, column_binding.set),
            tr("Column"),
            lambda: {name: name for name in self._columns},
            tr("Each column keeps its own filter, and a word must pass all of them."),
            visible_when=lambda: self._columns,
        )
        popover.add_choice(
            self._bind_filter(ColumnFilter.categories),
            tr("Value"),
            self._get_category_options,
            visible_when=lambda: self.is_categorical,
        )
        popover.add_text(
            self._bind_filter(ColumnFilter.text),
            tr("Value contains"),
            placeholder=text_hint,
            visible_when=lambda: self.is_categorical,
        )
        for field, title in ((ColumnFilter.minimum, tr("Minimum")), (ColumnFilter.maximum, tr("Maximum"))):
            popover.add_text(
                self._bind_filter(field),
                title,
                visible_when=lambda: self._columns and not self.is_categorical,
            )

    @property
    def _columns(self) -> Mapping[str, MetadataColumn]:
        asset = self._panel.workspace.find_active_asset("vectors")
        return asset.value.columns if asset else {}

    @property
    def column_name(self) -> str:
        name = self._panel.state.filter_column
        return name if name in self._columns else next(iter(self._columns), "")

    @property
    def is_categorical(self) -> bool:
        return bool(self._columns) and not is_numeric(self._columns[self.column_name])

    @property
    def active_filters(self) -> tuple[ColumnFilter, ...]:
        """The filters of the columns that the active vectors have."""
        return tuple(item for item in self._panel.state.filters if item.column in self._columns)

    def get_filter(self, column_name: str) -> ColumnFilter:
        filters = self._panel.state.filters
        return next((item for item in filters if item.column == column_name), ColumnFilter(column_name))

    def set_filter(self, column_filter: ColumnFilter) -> None:
        """Replace the filter of `column_filter.column`, and show that column in the popover."""
        filters = [item for item in self._panel.state.filters if item.column != column_filter.column]
        if column_filter != ColumnFilter(column_filter.column):
            filters.append(column_filter)
        self._panel.update_state(filters=tuple(filters), filter_column=column_filter.column)

    def _bind_filter[Value](self, field: Value) -> Binding[Value]:
        name = get_field_name(field)

        def set_value(value: Value) -> None:
            self.set_filter(replace_fields(self.get_filter(self.column_name), **{name: value}))  # type: ignore[arg-type]

        return Binding(f"column_{name}", lambda: getattr(self.get_filter(self.column_name), name), set_value)

    def _get_category_options(self) -> dict[tuple[str, ...], str]:
        values = [self.get_filter(self.column_name).categories, *((name,) for name in self.categories)]
        options = {names: ", ".join(name or tr(MISSING_NAME) for name in names) for names in values if names}
        return {(): tr("Any"), **options}
