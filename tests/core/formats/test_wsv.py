"""The stored schema of .wsv files."""

import pytest

from tests.core.synthetic import make_random_embedding
from wordscope.core import InputError, load
from wordscope.core.formats.wsv import VECTORS_FILE, pack_embedding
from wordscope.core.io.container import write_container


def test_metadata_omits_missing_counts():
    meta, _ = pack_embedding(make_random_embedding(3))
    assert meta == {"info": {}}


@pytest.mark.parametrize(
    ("meta", "key"),
    [
        ({}, "info"),
        ({"info": {}, "extra": 1}, "extra"),
        ({"info": {}, "counts": {"window": "4", "weighting": "flat"}}, "counts.window"),
    ],
)
def test_invalid_metadata_error_names_file_and_key(tmp_path, meta, key):
    _, arrays = pack_embedding(make_random_embedding(3))
    write_container(tmp_path / "model.wsv", VECTORS_FILE, meta, arrays)
    with pytest.raises(InputError, match=rf"model\.wsv.*{key}"):
        load(tmp_path / "model.wsv")
