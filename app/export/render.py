"""Renders a panel, or all scenes of a workspace, to a file without a display."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSize, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from wordscope.app.export.figures import MARGIN_SIZE, record_widget, save_recordings, validate_suffix
from wordscope.app.export.handout import PAGE_SIZE, Handout
from wordscope.app.export.offscreen import OffscreenRenderer
from wordscope.app.model.assets import load_asset
from wordscope.app.model.library import AssetSource
from wordscope.app.model.view import AssetKind, Scene
from wordscope.app.model.workspace import Workspace
from wordscope.app.model.workspace_file import read_workspace
from wordscope.app.panels.registry import PANELS
from wordscope.app.style.theme import theme
from wordscope.core.errors import InputError
from wordscope.core.messages import Message
from wordscope.core.progress import Progress


def _log_qt_message(message_type: object, context: object, message: str) -> None:
    if not message.startswith("This plugin does not support"):  # The offscreen platform lacks size hints.
        sys.stderr.write(f"{message}\n")


@contextmanager
def _open_renderer(size: QSize, is_dark: bool, is_handout: bool) -> Iterator[OffscreenRenderer]:
    if not QApplication.instance():
        # On Windows and macOS the offscreen platform has no fonts, and the native one needs no display.
        platform_arguments = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        QApplication(["wordscope", *platform_arguments])
        qInstallMessageHandler(_log_qt_message)
    theme.apply_style(is_dark)
    job_errors: list[Exception] = []
    renderer = OffscreenRenderer(Workspace(), size - MARGIN_SIZE, is_handout)
    renderer.workspace.jobs.failed.connect(job_errors.append)
    was_gc_enabled = gc.isenabled()
    gc.disable()  # A collection on a worker thread would delete widgets there.
    try:
        yield renderer
    finally:
        renderer.dispose_resources()
        if was_gc_enabled:
            gc.enable()
    if job_errors:
        raise job_errors[0]


def render_panel(
    panel_key: str,
    output_path: Path,
    progress: Progress,
    *,
    vectors_path: str | None,
    tagger_path: str | None,
    input_text: str | None,
    size: tuple[int, int],
    is_dark: bool,
) -> None:
    """Save one panel of `size` pixels, with `input_text` in its main field. None selects the default."""
    key = next((key for key in PANELS if key == panel_key), None)
    if key is None:
        raise InputError(
            "There is no panel “{key}”. The panels are {keys}.", key=panel_key, keys=", ".join(PANELS)
        )
    validate_suffix(output_path)
    with _open_renderer(QSize(*size), is_dark, is_handout=False) as renderer:
        workspace = renderer.workspace
        workspace.update_view(panes=(key,))
        paths: dict[AssetKind, str | None] = {"vectors": vectors_path, "tagger": tagger_path}
        for kind, path in paths.items():
            if path:
                workspace.add_asset(load_asset(AssetSource(kind, Path(path).name, (Path(path),)), progress))
        panel = renderer.panel_area.get_panel(key)
        if input_text is not None:
            if panel.input_binding is None:
                raise InputError("The {key} panel has no text field, so it takes no --input.", key=key)
            panel.input_binding.set(input_text)
        renderer.show_scene([Scene("", "", workspace.view)], 0, (), lambda: None)
        workspace.jobs.wait_until_idle()
        if panel.error:
            raise panel.error
        page = record_widget(renderer)
        if warning := panel.warning_label.text():
            progress.report_warning(Message("{warning}", warning=warning))
    save_recordings([page], output_path, progress)


def render_handout(workspace_path: Path, output_path: Path, progress: Progress) -> None:
    """Save a PDF with a page for each scene. Raise `InputError` if a scene shows an error."""
    validate_suffix(output_path, [".pdf"])
    contents = read_workspace(workspace_path, progress)
    if not contents.scenes:
        raise InputError("{name} has no scenes. Capture some in the window first.", name=workspace_path.name)
    with _open_renderer(PAGE_SIZE, is_dark=False, is_handout=True) as renderer:
        library = renderer.workspace.library
        for asset in contents.packed_assets:
            library.add_asset(asset)
        for source in contents.sources:
            try:
                library.add_asset(load_asset(source, progress))
            except InputError as error:  # A missing asset is an error only if a scene uses it.
                progress.report_warning(error.message)
        handout = Handout(renderer, contents.scenes, contents.word_sets)
        while renderer.is_rendering and not handout.errors:
            handout.report_progress(progress)
            renderer.workspace.jobs.wait_until_idle()
        if handout.errors:
            raise handout.errors[0]
        assert handout.is_complete
    handout.save_pdf(output_path, progress)
