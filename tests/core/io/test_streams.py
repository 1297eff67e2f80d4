import gzip

import pytest

from wordscope.core.errors import EncodingError, InputError
from wordscope.core.io.streams import open_source, read_text


@pytest.mark.parametrize(
    ("content", "encoding", "error", "message"),
    [
        (b"caf\xe9!", "utf-8", EncodingError, "Name its encoding"),
        (b"text", "klingon", InputError, "not an encoding"),
        (gzip.compress(b"text " * 100)[:-9], "utf-8", InputError, "damaged or truncated"),
        (b"%PDF-1.4", "utf-8", InputError, "a PDF"),
    ],
)
def test_undecodable_content_is_rejected(tmp_path, content, encoding, error, message):
    (path := tmp_path / "input").write_bytes(content)
    with pytest.raises(error, match=message):
        read_text(path, encoding)


def test_missing_file_is_named_in_error(tmp_path):
    with pytest.raises(InputError, match=r"There is no file .*absent"):
        read_text(tmp_path / "absent")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", range(1, 8))
def test_blocks_contain_complete_utf8_lines(tmp_path, size, encoding):
    (path := tmp_path / "input").write_bytes("é\r\n词 b\r\r\nc".encode(encoding))
    with open_source(path) as source:
        blocks = [block.data.decode() for block in source.iter_blocks(encoding, size)]
    assert "".join(blocks) == "é\n词 b\n\nc"
    assert all(block.endswith("\n") for block in blocks[:-1])
