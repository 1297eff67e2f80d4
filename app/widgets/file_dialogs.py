"""File dialogs. `filters` has Qt's syntax: "Tables (*.csv);;All files (*)"."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget


def ask_open_paths(
    parent: QWidget, title: str, filters: str = "", allow_multiple: bool = False
) -> list[Path]:
    """Return the selected existing files, or [] if the user cancels."""
    dialog = QFileDialog(parent, title, "", filters)
    Mode = QFileDialog.FileMode
    dialog.setFileMode(Mode.ExistingFiles if allow_multiple else Mode.ExistingFile)
    return _run_dialog(dialog)


def ask_directory(parent: QWidget, title: str) -> list[Path]:
    """Return a list of the one selected directory, or [] if the user cancels."""
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _run_dialog(dialog)


def ask_save_path(parent: QWidget, title: str, name: str, filters: str) -> Path | None:
    """Return the output path, or None if the user cancels. The selected filter sets the default suffix."""
    dialog = QFileDialog(parent, title, "", filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def set_default_suffix(name_filter: str) -> None:
        dialog.setDefaultSuffix(next(iter(re.findall(r"\*\.(\w+)", name_filter)), ""))

    set_default_suffix(filters)
    dialog.filterSelected.connect(set_default_suffix)
    dialog.selectFile(re.sub(r'[\\/:*?"<>|]', "-", name))
    return next(iter(_run_dialog(dialog)), None)


def _run_dialog(dialog: QFileDialog) -> list[Path]:
    paths = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    dialog.deleteLater()
    return paths
