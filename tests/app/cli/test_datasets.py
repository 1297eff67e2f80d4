import zipfile
from pathlib import Path

import pytest


def test_member_selects_a_file_of_each_archive(cli):
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name in ("questions.txt", "pairs.tsv", "model.vec", "names.conll", "ice.txt"):
            archive.write(name)
    command = "evaluate --vectors all.zip --analogies all.zip --similarity all.zip"
    output = cli.get_json(f"{command} --member questions.txt,pairs.tsv,model.vec")
    assert output["analogy"]["accuracy"] == 0.5
    assert output["similarity"]["spearman"] == pytest.approx(1)
    expected = cli.get_json("ner evaluate names.conll --tagger names.wst")
    assert cli.get_json("ner evaluate all.zip --member names.conll --tagger names.wst") == expected
    assert cli.get_json("count all.zip --member ice.txt --words cold,water --window 1")["counts"][0][1] == 1


@pytest.mark.parametrize(
    ("text", "command", "option"),
    [
        ("w0 w1 3 7\nw0 w2 1 2\n", "evaluate --vectors model.wsv --similarity data", "--score-column 4"),
        (
            "w1 w2 w3 w5 w7\nw2 w3 w5 w7 w9\n",
            "evaluate --vectors model.wsv --analogies data",
            "--question-columns 1:4",
        ),
        ("Bank B-ORG O\nLima I-ORG B-LOC\n", "ner evaluate data --predictions", "--prediction-column 3"),
        ("Ada B-X1 B-Y1\nleft O O\n", "ner evaluate data --tagger names.wst", "--tag-column"),
        ("token gold pred\nAda 1 1\nleft 0 0\n", "ner evaluate data --predictions", "--label-names O,B-PER"),
    ],
)
def test_ambiguous_file_names_the_option_that_settles_it(cli, text, command, option):
    Path("data").write_text(text, "utf-8")
    status, _, stderr = cli.run_command(command)
    assert status != 0
    assert option.split()[0] in stderr
    if " " in option:
        assert cli.get_json(f"{command} {option}")
