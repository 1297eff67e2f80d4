import csv
import gzip
import re

import numpy as np
import pytest

from wordscope.core.errors import EncodingError
from wordscope.core.io.tables import delimited
from wordscope.core.io.tables.dialect import TableHints
from wordscope.core.io.tables.reader import open_table
from wordscope.core.io.tables.table import RowError
from wordscope.core.progress import Progress

HINTS = TableHints(re.compile("text|word", re.I), comment_prefixes=("#",))


def read_rows(path, warnings=None, **options):
    """Return the column names, and the line number and cells of each row."""
    progress = Progress(on_note=None if warnings is None else warnings.append)
    with open_table(path, HINTS, progress=progress, **options) as table:
        rows = [
            row
            for batch in table.iter_batches()
            for row in zip(batch.line_numbers.tolist(), *map(batch.get_strings, table.columns), strict=True)
        ]
    return [column.name for column in table.columns], rows


@pytest.mark.parametrize("separator", ",;\t")
def test_rows_and_line_numbers_match_csv_module(tmp_path, monkeypatch, separator):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 512)
    rng = np.random.default_rng(0)
    parts = ["a", "词", " b", ",", ";", '"', "\n", "\t", "NA"]
    path = tmp_path / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([index, "x" + "".join(rng.choice(parts, rng.integers(5)))] for index in range(400))
        csv.writer(file, delimiter=separator).writerows([["id", "text"], *rows])
    with path.open(encoding="utf-8", newline="") as file:
        reader = csv.reader(file, delimiter=separator)
        names, *expected = [(reader.line_num - row[1].count("\n"), *row) for row in reader]
    assert read_rows(path) == (list(names[1:]), expected)


def test_title_is_skipped_with_warning(tmp_path):
    (path := tmp_path / "a.csv").write_text("My list,\n\nword,n\ncat,1\n,\n# note\n#tag,2\n")
    warnings = []
    assert read_rows(path, warnings) == (["word", "n"], [(4, "cat", "1"), (7, "#tag", "2")])
    assert warnings == ["Skipped a line above the data: “My list,”"]


@pytest.mark.parametrize("first_row", ["cat,dog,n/a", "cat,dog,"])
def test_bad_first_row_is_not_a_header(tmp_path, first_row):
    (path := tmp_path / "a.csv").write_text(f"{first_row}\ncar,bus,7.5\nsun,sky,3.5\n")
    with open_table(path) as table, pytest.raises(RowError, match=r"line 1: “cat” has .* where a number"):
        [batch.get_numbers(table.columns[2]) for batch in table.iter_batches()]


def test_ragged_row_error_names_line(tmp_path):
    (path := tmp_path / "a.csv").write_text("word,n\na,1\n\nb,2,3\nc,4\nd,5\ne,6\n")
    with pytest.raises(RowError, match="line 4: the row of “b” has 3 columns where the others have 2"):
        read_rows(path)


@pytest.mark.parametrize("row", ["a,1\r\n", '{"a": 1}\n'])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_encoding_error_names_line(tmp_path, row, encoding):
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(row.encode() * 30_000 + b"\xff\xff,2\n"))
    with pytest.raises(EncodingError, match=f"line 30,001: the text is not {encoding}"):
        read_rows(path, encoding=encoding)
