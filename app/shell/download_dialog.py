"""The "Get vectors" dialog, the only part of the window that uses the network."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from wordscope.app.i18n import tr
from wordscope.app.jobs.runner import JobPool, JobRunner
from wordscope.app.plots.table import Records, RecordTable
from wordscope.app.shell.opener import Opener
from wordscope.app.widgets.basics import create_label
from wordscope.app.widgets.dialogs import Dialog
from wordscope.core.messages import Message


def show_download_dialog(parent: QWidget, jobs: JobPool, opener: Opener) -> None:
    from wordscope.core.formats.downloads import CATALOG, fetch_resource, get_download_path

    rows = [
        (
            entry.name,
            tr("downloaded")
            if get_download_path(entry.name).exists()
            else f"{entry.size_bytes / 1e6:,.0f} MB",
            tr(entry.source),
            tr(entry.license),
        )
        for entry in CATALOG
    ]
    title = tr("Get vectors")
    description_label = create_label(role="muted", wrap=True)
    table = RecordTable()
    header = [tr("Name"), tr("Size"), tr("Source"), tr("Licence")]
    table.show_records(Records.from_rows(header, rows, stretch_column=2))
    table.setAccessibleName(title)
    table.setMinimumSize(800, 30 + 25 * len(rows))
    table.selectionModel().currentRowChanged.connect(
        lambda index: description_label.setText(tr(CATALOG[index.row()].description))
    )
    table.selectRow(0)
    prompt = tr("Or the token embeddings of a Hugging Face model, by name:")
    model_edit = QLineEdit()
    model_edit.setPlaceholderText("distilbert/distilgpt2")
    model_edit.setAccessibleName(prompt)
    table.item_clicked.connect(model_edit.clear)
    message = tr("Each is downloaded once, checked, and kept in your cache folder.")
    widgets = [table, description_label, create_label(prompt), model_edit]
    if Dialog(parent, title, message, widgets, [tr("Get"), tr("Cancel")]).ask_confirmation():
        entry = CATALOG[table.currentIndex().row()]
        model_name = model_edit.text().strip()
        name = model_name or entry.name
        JobRunner(jobs).start(
            Message("Downloading {name}", name=name),
            partial(fetch_resource, name),
            lambda path: opener.open_paths([path], "vectors" if model_name else entry.kind),
        )
