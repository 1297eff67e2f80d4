"""Builds the wheel as an installer does, from every file of the project, and runs it."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("app", "core", "resources")
TIMEOUT_SECONDS = 150


def normalize_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def iter_imported_modules():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_declared_dependencies_are_exactly_those_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    distributions = packages_distributions()
    modules = set(iter_imported_modules()) - sys.stdlib_module_names - {"wordscope"}
    imported = {normalize_name(distributions.get(module, [module])[0]) for module in modules}
    requirements = project["dependencies"] + project["optional-dependencies"]["transformers"]
    assert imported == set(map(normalize_name, requirements))


def test_wheel_holds_every_package_file_and_runs_from_any_directory(tmp_path):
    source = tmp_path / "source"
    untracked_patterns = [line.strip("/") for line in (ROOT / ".gitignore").read_text().split()]
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", *untracked_patterns))
    expected_names = {
        f"wordscope/{path.relative_to(source).as_posix()}"
        for package in PACKAGES
        for path in (source / package).rglob("*")
        if path.is_file()
    }
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(command, check=True, capture_output=True, timeout=TIMEOUT_SECONDS)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 95_000_000
    site_directory = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected_names
        archive.extractall(site_directory)

    # -S skips the editable install's finder, so that only the wheel's files can be imported.
    library_paths = [path for path in sys.path if path.endswith("site-packages")]
    program = "from wordscope.app.cli import main; main(['analogy', 'man', 'woman', 'king', '--top', '3'])"
    process = subprocess.run(
        [sys.executable, "-S", "-c", program],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(site_directory), *library_paths])},
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )
    assert "queen" in process.stdout, process.stderr
