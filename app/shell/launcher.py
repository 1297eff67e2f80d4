"""Adds wordscope to the desktop's application launcher, for the current user."""

import plistlib
import re
import shlex
import shutil
import struct
import sys
import sysconfig
from pathlib import Path

from PySide6.QtCore import QBuffer, QFile, QSize, QStandardPaths
from PySide6.QtGui import QIcon

from wordscope.core.errors import InputError
from wordscope.core.io.atomic import open_atomic
from wordscope.resources import RESOURCE_DIRECTORY

_ICON_PATH = RESOURCE_DIRECTORY / "icons" / "wordscope.svg"
_ICNS_TYPE = b"ic09"  # A PNG of `_ICNS_PIXELS` on each side.
_ICNS_PIXELS = 512


def _find_executable() -> Path:
    """Return the `wordscope-gui` script of this installation."""
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        if executable := shutil.which(Path(sysconfig.get_path("scripts", scheme), "wordscope-gui")):
            return Path(executable)
    raise InputError("The program wordscope-gui is missing. Install wordscope again.")


def _write_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(path) as file:
        file.write(data)


def _escape_desktop_value(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n")


def write_desktop_entry(directory: Path, executable: Path) -> Path:
    """Write a freedesktop.org entry in `directory`, and return its path."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(executable)).replace("%", "%%")
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=wordscope",
        "Comment=A desktop explorer for word vectors",
        f'Exec="{_escape_desktop_value(quoted)}" %F',
        f"Icon={_escape_desktop_value(str(_ICON_PATH))}",
        "Terminal=false",
        "Categories=Education;ComputerScience;",
        "StartupWMClass=wordscope",
    ]
    path = directory / "wordscope.desktop"
    _write_file(path, "\n".join([*lines, ""]).encode())
    return path


def write_windows_shortcut(directory: Path, executable: Path) -> Path:
    """Write a shell link in `directory`, and return its path."""
    path = directory / "wordscope.lnk"
    directory.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    target = QFile(str(executable))
    if not target.link(str(path)):
        raise OSError(target.errorString())
    return path


def _create_icns() -> bytes:
    buffer = QBuffer()
    QIcon(str(_ICON_PATH)).pixmap(QSize(_ICNS_PIXELS, _ICNS_PIXELS), 1.0).save(buffer, "PNG")
    png = bytes(buffer.data().data())
    return struct.pack(">4sI4sI", b"icns", len(png) + 16, _ICNS_TYPE, len(png) + 8) + png


def write_macos_bundle(directory: Path, executable: Path) -> Path:
    """Write an application bundle in `directory`, and return its path."""
    contents = directory / "wordscope.app" / "Contents"
    properties = {
        "CFBundleName": "wordscope",
        "CFBundleIdentifier": "local.wordscope",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "wordscope",
        "CFBundleIconFile": "wordscope.icns",
        "LSArchitecturePriority": ["arm64"],  # A script would otherwise be started under Rosetta.
        "NSHighResolutionCapable": True,
    }
    _write_file(contents / "Info.plist", plistlib.dumps(properties))
    _write_file(contents / "Resources" / "wordscope.icns", _create_icns())
    script_path = contents / "MacOS" / "wordscope"
    _write_file(script_path, f'#!/bin/sh\nexec {shlex.quote(str(executable))} "$@"\n'.encode())
    script_path.chmod(0o755)
    return contents.parent


def add_launcher_entry() -> Path:
    """Create or update this platform's launcher entry, and return its path."""
    directory = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation))
    writers = {"win32": write_windows_shortcut, "darwin": write_macos_bundle}
    if sys.platform == "darwin":  # Qt may name /Applications, which only administrators can write.
        directory = Path.home() / "Applications"
    try:
        return writers.get(sys.platform, write_desktop_entry)(directory, _find_executable())
    except OSError as error:
        reason = error.strerror or str(error)
        raise InputError("Cannot save {name}: {reason}.", name=directory, reason=reason) from error
