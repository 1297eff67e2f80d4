"""The sortable table of the map's selection."""

from PySide6.QtCore import Signal

from wordscope.app.i18n import tr
from wordscope.app.panels.map.view_model import translate_name
from wordscope.app.plots.figure import TableData
from wordscope.app.plots.table import Records, RecordTable
from wordscope.core.analysis.projection.map_table import MapTable
from wordscope.core.embedding.metadata import format_value


class SelectionTable(RecordTable):
    """Shows the word, the metadata, the cluster and the coordinates, and exports in `MapTable`'s order."""

    sort_requested = Signal(str)  # The name of a column.

    def __init__(self) -> None:
        super().__init__()
        self._table: MapTable | None = None
        self._column_names: list[str] = []
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().sectionClicked.connect(self._request_sort)

    def _request_sort(self, column: int) -> None:
        self.sort_requested.emit(self._column_names[column])

    def clear_table(self) -> None:
        self._table = None
        self.show_records(Records.from_rows([], []))

    def show_table(self, table: MapTable, sort_column: str, is_descending: bool) -> None:
        word, x, y, cluster, *metadata_names = table.columns
        self._table = table
        self._column_names = names = [word, *metadata_names, cluster, x, y]
        titles = {word: tr("word"), cluster: tr("cluster")}
        arrows = {sort_column: " ↓" if is_descending else " ↑"}
        header = [titles.get(name, name) + arrows.get(name, "") for name in names]

        def get_row(row: int) -> list[object]:
            index = int(table.indices[row])
            texts = [format_value(table.columns[name], index) for name in names[:-3]]
            coordinates = [float(table.columns[name][index]) for name in (x, y)]
            return [*texts, translate_name(table.columns[cluster][index]), *coordinates]

        scroll_position = self.horizontalScrollBar().value()
        # No column stretches, since a stretching column also shrinks, and labels can be sentences.
        self.show_records(Records(header, len(table.indices), get_row, link_columns=(0,), stretch_column=-1))
        self.horizontalScrollBar().setValue(scroll_position)

    def get_table(self) -> TableData:
        return (list(self._table.columns), self._table.iter_rows()) if self._table else ([], [])
