"""Installs wordscope in .venv, unless it is up to date, and runs it: python start.py [ARGUMENT ...]

This runs on whichever Python the user has, so it uses only the standard library and conservative syntax.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT_DIRECTORY = Path(__file__).resolve().parent
VENV = PROJECT_DIRECTORY / ".venv"
PYTHON_VERSION = (PROJECT_DIRECTORY / ".python-version").read_text("utf-8").strip()
PIP_INSTALL = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]


def get_executable(venv, name):
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def is_usable(python, module):
    """Return whether the command `python` runs `PYTHON_VERSION` and can import `module`."""
    if not shutil.which(python[0]):
        return False
    code = f"import sys, {module}; print('%d.%d' % sys.version_info[:2])"
    # pyenv reads .python-version from the working directory.
    process = subprocess.run([*python, "-c", code], cwd=PROJECT_DIRECTORY, capture_output=True, text=True)
    return process.stdout.strip() == PYTHON_VERSION


def run_step(description, *command):
    print(f"{description}...", file=sys.stderr, flush=True)
    if subprocess.run(command, cwd=PROJECT_DIRECTORY, stdout=sys.stderr).returncode:
        sys.exit(f"wordscope: {description} failed; the reason is above.")


def create_venv():
    """Create `VENV` with an installed Python of `PYTHON_VERSION`, or else with one that uv downloads."""
    for python in ([sys.executable], [f"python{PYTHON_VERSION}"], ["py", f"-{PYTHON_VERSION}"]):
        if is_usable(python, "ensurepip"):
            run_step(f"Creating {VENV}", *python, "-m", "venv", "--clear", VENV)
            return
    with tempfile.TemporaryDirectory() as directory:
        uv = shutil.which("uv")
        if not uv:
            uv_venv = Path(directory)
            run_step("Creating a temporary environment", sys.executable, "-m", "venv", uv_venv)
            run_step("Installing uv", get_executable(uv_venv, "python"), *PIP_INSTALL, "uv")
            uv = get_executable(uv_venv, "uv")
        options = ["--seed", "--clear", "--python", PYTHON_VERSION]
        run_step(f"Getting Python {PYTHON_VERSION} with uv", uv, "venv", *options, VENV)


def install_project(extras=""):
    """Install the project with `extras`, such as "[test]", unless pyproject.toml is unchanged."""
    stamp_path = VENV / f"installed{extras}"
    requirements = (PROJECT_DIRECTORY / "pyproject.toml").read_bytes()
    python = get_executable(VENV, "python")
    if python.exists() and stamp_path.exists() and stamp_path.read_bytes() == requirements:
        return
    if not is_usable([str(python)], "pip"):
        create_venv()
    run_step("Installing the Python packages", python, *PIP_INSTALL, "--editable", f".{extras}")
    stamp_path.write_bytes(requirements)


def main():
    install_project()
    command = [str(get_executable(VENV, "wordscope")), *sys.argv[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    # On Windows, exec would return to the shell at once. The child process handles Ctrl-C.
    process = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return process.wait()


if __name__ == "__main__":
    sys.exit(main())
