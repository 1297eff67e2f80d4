from pathlib import Path
from shlex import quote

import pytest

from tests.core.tagging.taggers import make_fake_transformer
from wordscope.core.tagging.model import loading
from wordscope.resources import DEMO_TAGGER


@pytest.mark.parametrize("options", ["--model linear", "--model neural --epochs 40", "--target LOC"])
def test_trained_tagger_needs_no_vector_file(cli, options):
    command = f"ner train names.conll -o new.wst --vectors names.wsv --radius 1 --seed 1 {options}"
    assert cli.run_command(command)[0] == 0
    Path("names.wsv").unlink()
    scores = cli.get_json("ner evaluate names.conll --tagger new.wst")
    assert all(0.9 < scores[name] <= 1 for name in ("precision", "recall", "f1"))
    tokens = cli.get_json("ner tag 'we met Anna Smith in Oslo.' --tagger new.wst")["tokens"]
    assert [token["text"] for token in tokens] == ["we", "met", "Anna", "Smith", "in", "Oslo", "."]
    assert [token["tag"][-3:] for token in tokens[4:]] == ["O", "LOC", "O"]
    for token in tokens:
        assert len(token["contributions"]) == 3
        assert token["baseline"] + sum(token["contributions"]) == pytest.approx(token["logit"], abs=1e-3)
        assert 0 < token["probability"] <= 1


def test_evaluate_scores_stored_predictions(cli):
    Path("predicted.conll").write_text("token gold predicted\nAnna B-PER B-PER\nin O O\nOslo B-LOC O\n")
    scores = cli.get_json("ner evaluate predicted.conll --predictions")
    assert (scores["precision"], scores["recall"]) == (1, 0.5)


def test_compare_counts_entities_against_stored_predictions(cli):
    rows = "in O O\nParis B-LOC O\n\nin O O\nit B-LOC B-LOC\n\nin O O\nLondon B-LOC O\n"
    Path("predicted.conll").write_text(f"token gold predicted\n{rows}")
    result = cli.get_json(f"ner compare predicted.conll --predictions --baseline {quote(str(DEMO_TAGGER))}")
    assert [result[key] for key in ("baseline_f1", "f1", "fixed", "broken")] == [0.8, 0.5, 1, 2]
    assert 0.05 < result["p_value"] <= 1


def test_audit_names_line_of_wrong_label(cli):
    lines = Path("names.conll").read_text().splitlines()
    index = next(index for index, line in enumerate(lines) if line.split() == ["Oslo", "B-LOC"])
    lines[index] = lines[index].replace("LOC", "PER")
    Path("names.conll").write_text("\n".join(lines))
    (issue,) = cli.get_json("ner audit names.conll --vectors names.wsv --top 1")["issues"]
    assert [issue[key] for key in ("line", "text", "label", "suggested")] == [index + 1, "Oslo", "PER", "LOC"]


def test_report_keeps_users_text_as_text(cli):
    rows = "<script>alert(1)</script> B-<i> O\n\u202eevil O O\nOslo B-LOC B-LOC\n"
    Path("a&b.conll").write_text(f"token gold predicted\n{rows}", "utf-8")
    assert cli.get_json("ner report 'a&b.conll' --predictions -o out.html")["errors"] == 1
    html = Path("out.html").read_text("utf-8")
    for text in ("&lt;script&gt;alert(1)&lt;/script&gt;", "&lt;i&gt;", "a&amp;b.conll", "\\u202eevil Oslo"):
        assert text in html
    assert not any(text in html for text in ("<script", "<i>", "src=", "://"))
    assert cli.run_command("ner report 'a&b.conll' --predictions -o 'a&b.conll'")[0] == 1


def test_hub_model_is_explained_by_occlusion(cli, monkeypatch):
    monkeypatch.setattr(loading, "load_transformer", lambda *_: make_fake_transformer())
    result = cli.get_json("ner tag 'we are in Oslo' --tagger owner/fake")
    contributions = result["tokens"][3]["contributions"]
    assert (result["method"], result["tokens"][3]["tag"]) == ("occlusion", "B-LOC")
    assert [index - 5 for index, value in enumerate(contributions) if value] == [-1, 0]
