import pytest

from wordscope.core.formats import load
from wordscope.core.progress import Progress


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def load_content(tmp_path, warnings):
    """A function that writes `content` to a file and loads it, appending any warnings to `warnings`."""

    def write_and_load_file(content, name="vectors.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name, progress=Progress(on_note=warnings.append), **options)

    return write_and_load_file
