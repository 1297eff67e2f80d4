"""User directories. The environment variable WORDSCOPE_HOME overrides all of them."""

import os
from pathlib import Path

import platformdirs


def get_cache_directory() -> Path:
    """Return the directory for downloads and recomputable results; it may not exist yet."""
    return _get_override_directory("cache") or platformdirs.user_cache_path("wordscope", appauthor=False)


def get_config_directory() -> Path:
    """Return the directory for the user's preferences; it may not exist yet."""
    return _get_override_directory("config") or platformdirs.user_config_path("wordscope", appauthor=False)


def _get_override_directory(name: str) -> Path | None:
    home = os.environ.get("WORDSCOPE_HOME")
    return Path(home).expanduser() / name if home else None
