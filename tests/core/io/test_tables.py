import csv

import pytest

from wordscope.core.io.tables import escape_formula, is_number, parse_number, save_csv, unescape_formula


def test_save_csv_escapes_only_formulas(tmp_path):
    formulas = ["=1+1", "@SUM(A1)", "+A1", "-A1", " =1"]
    literals = ["<b>", "é,\n", "-1.5", "-", "="]
    save_csv(path := tmp_path / "a.csv", ["word", "n"], [(text, -0.5) for text in formulas + literals])
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["word", "n"]
    assert rows == [[text, "-0.5"] for text in [f"'{formula}" for formula in formulas] + literals]


@pytest.mark.parametrize("text", ["=1+1", "'=1+1", "''=1", "'s", "'"])
def test_formula_escaping_is_reversible(text):
    assert unescape_formula(escape_formula(text)) == text


@pytest.mark.parametrize(("text", "expected"), [("1,5", 1.5), ("−.5", -0.5), (" 1E3 ", 1000)])
def test_parse_number_accepts_spreadsheet_formats(text, expected):
    assert is_number(text)
    assert parse_number(text) == expected


@pytest.mark.parametrize("text", ["", "1,234.5", "1_000", "１", "n/a", "-"])
def test_is_number_rejects_other_text(text):
    assert not is_number(text)
