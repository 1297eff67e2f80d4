"""The window's command that saves an NER report."""

from functools import partial

from PySide6.QtWidgets import QWidget

from wordscope.app.i18n import get_gettext, get_language, tr
from wordscope.app.jobs.runner import JobRunner
from wordscope.app.model.intents import SaveReport
from wordscope.app.model.workspace import Workspace
from wordscope.app.widgets.file_dialogs import ask_save_path
from wordscope.core.messages import Message


def ask_and_save_report(window: QWidget, workspace: Workspace, intent: SaveReport) -> None:
    from wordscope.app.export.ner_report import save_report

    if path := ask_save_path(window, tr("Save the report"), tr("NER report"), "HTML (*.html)"):
        JobRunner(workspace.jobs).start(
            Message("Saving {name}", name=path.name),
            partial(
                save_report,
                path,
                intent.analysis,
                intent.model_name,
                gettext=get_gettext(),
                language=get_language(),
            ),
            lambda _: workspace.show_status(Message("Saved {name}.", name=path.name)),
        )
