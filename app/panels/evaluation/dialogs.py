"""The question about an ambiguous evaluation file."""

from msgspec import structs
from PySide6.QtWidgets import QWidget

from wordscope.app.i18n import tr
from wordscope.app.model.states.evaluation import DatasetOptions
from wordscope.app.widgets.dialogs import ask_option_index
from wordscope.app.widgets.table_preview import ask_column_roles
from wordscope.core.errors import ChoiceError
from wordscope.core.io.tables.roles import RolesError


def ask_dataset_options(
    parent: QWidget, error: ChoiceError, options: DatasetOptions
) -> DatasetOptions | None:
    """Return `options` with the user's answer to `error`, or None if the user cancels."""
    if isinstance(error, RolesError):
        columns = ask_column_roles(parent, error)
        return None if columns is None else structs.replace(options, **columns)
    index = ask_option_index(parent, tr("Open a file"), tr(error.question), error.choices)
    return None if index is None else structs.replace(options, **{error.option: error.choices[index]})
