import configparser
import plistlib
import shlex
import subprocess
import sys
from pathlib import Path, PurePosixPath
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QFileInfo, QStandardPaths
from PySide6.QtGui import QImage

from wordscope.app.shell import launcher

TIMEOUT_SECONDS = 30


def test_menu_command_writes_a_desktop_entry(user, tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "sys", SimpleNamespace(platform="linux"))
    paths = SimpleNamespace(
        StandardLocation=QStandardPaths.StandardLocation,
        writableLocation={
            QStandardPaths.StandardLocation.ApplicationsLocation: tmp_path / "applications"
        }.get,
    )
    monkeypatch.setattr(launcher, "QStandardPaths", paths)
    monkeypatch.setattr(launcher, "_find_executable", lambda: PurePosixPath("/my $apps/100%/wordscope-gui"))
    user.run_command("add_to_launcher")
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(tmp_path / "applications" / "wordscope.desktop", encoding="utf-8")
    assert parser["Desktop Entry"]["Exec"] == r'"/my \\$apps/100%%/wordscope-gui" %F'
    assert Path(parser["Desktop Entry"]["Icon"]).is_file()


def test_macos_bundle_starts_the_executable(qapp, tmp_path):
    executable = tmp_path / "it's a program"
    executable.write_text('#!/bin/sh\necho "$1"\n')
    executable.chmod(0o755)
    contents = launcher.write_macos_bundle(tmp_path / "Applications", executable) / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    script_path = contents / "MacOS" / properties["CFBundleExecutable"]
    assert shlex.split(script_path.read_text("utf-8"), comments=True) == ["exec", str(executable), "$@"]
    if sys.platform != "win32":  # Windows has no /bin/sh.
        assert subprocess.check_output([script_path, "a b"], timeout=TIMEOUT_SECONDS) == b"a b\n"
    icon = (contents / "Resources" / properties["CFBundleIconFile"]).read_bytes()
    assert int.from_bytes(icon[4:8]) == len(icon)
    assert QImage.fromData(icon[16:]).width() == 512


@pytest.mark.skipif(sys.platform != "win32", reason="Needs the Windows shell.")
def test_windows_shortcut_is_replaced_and_targets_the_executable(qapp, tmp_path):
    for _ in range(2):
        path = launcher.write_windows_shortcut(tmp_path / "Programs", Path(sys.executable))
    assert Path(QFileInfo(str(path)).symLinkTarget()).samefile(sys.executable)
