import json

from tests.core.analysis.synthetic import make_polysemous_embedding
from wordscope.app.cli import main
from wordscope.core import save, senses


def test_senses_command_matches_python_api(tmp_path, capsys):
    embedding = make_polysemous_embedding()
    path = tmp_path / "polysemous.wsv"
    save(embedding, path)
    arguments = ["senses", "tie", "--vectors", str(path)]
    assert main([*arguments, "--json"]) == 0
    expected = [
        {"weight": sense.weight, "words": sense.words, "noise": sense.is_noise}
        for sense in senses(embedding, "tie").senses
    ]
    assert json.loads(capsys.readouterr().out)["senses"] == expected
    assert main(arguments) == 0
    assert "explain 9" in capsys.readouterr().out
