import csv

import pytest

from tests.core.tagging.taggers import TRAINING_DATA, VALIDATION_DATA, get_tagger
from wordscope.core import Cancelled, Progress, read_labelled
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.inspection.export import save_predictions
from wordscope.core.tagging.model.evaluation import analyze_errors


@pytest.mark.parametrize("name", ["out.conll", "out.csv"])
def test_export_round_trip_preserves_scores(name, tmp_path):
    analysis = analyze_errors(VALIDATION_DATA, get_tagger("linear", "sum"))
    save_predictions(tmp_path / name, analysis)
    loaded = read_labelled(tmp_path / name)
    assert loaded.sentences.get_tokens(slice(None)) == VALIDATION_DATA.sentences.get_tokens(slice(None))
    assert (loaded.sentences.offsets == VALIDATION_DATA.sentences.offsets).all()
    assert analyze_errors(loaded).comparison.scores_by_type == analysis.comparison.scores_by_type


def test_export_escapes_formulas_and_separators(tmp_path):
    prediction = get_tagger().tag(Sentences.from_token_lists([["=1+1", 'a,"b', "c\td"], ["Paris"]]))
    for name in ("out.csv", "out.conll"):
        save_predictions(tmp_path / name, prediction)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["token"] for row in csv.DictReader(file)] == ["'=1+1", 'a,"b', "c\td", "Paris"]
    lines = (tmp_path / "out.conll").read_text().splitlines()
    assert [line.split("\t")[0] for line in lines] == ["=1+1", 'a,"b', "c d", "", "Paris", ""]


def test_cancelled_export_writes_no_file(tmp_path):
    analysis = analyze_errors(TRAINING_DATA, get_tagger())
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        save_predictions(tmp_path / "out.csv", analysis, progress)
    assert not list(tmp_path.iterdir())
