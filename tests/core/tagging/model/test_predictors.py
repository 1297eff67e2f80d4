from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.core.tagging.taggers import get_tagger, make_fake_transformer, parse_dataset
from wordscope.core import Cancelled, InputError, Progress, compute_occlusion, explain, load_predictor
from wordscope.core.tagging.inspection.occlusion import compute_all_occlusions
from wordscope.core.tagging.model import hugging_face
from wordscope.core.tagging.model.loading import is_hub_name
from wordscope.core.tagging.model.predictor import FilePredictor, PredictedSpan


@pytest.mark.parametrize("max_length", [8, 13, 512])
def test_words_take_first_subword_label_across_chunks(max_length):
    output = make_fake_transformer(max_length).tag("Anna lives in Oslo and " * 9 + "eBay\nin Lima")
    assert output.tags.get_names() == ["B-PER", "O", "O", "B-LOC", "O"] * 9 + ["O", "O", "B-LOC"]
    assert output.list_spans()[0] == PredictedSpan(0, 1, "PER", pytest.approx(np.e**3 / (np.e**3 + 2)))


def test_transformer_accepts_empty_text_and_is_cancellable():
    predictor = make_fake_transformer()
    assert predictor.tag(" ").list_spans() == []
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        predictor.tag(predictor.split_text("Anna"), progress)


def test_occlusion_finds_deciding_word():
    predictor = make_fake_transformer()
    sentences = predictor.split_text("Hello.\nwe are in Oslo now")
    occlusion = compute_occlusion(predictor, sentences, 5, radius=2)
    assert occlusion.window == ["are", "in", "Oslo", "now", None]
    assert occlusion.classes[occlusion.chosen] == "B-LOC"
    assert_allclose(occlusion.compute_contributions(2, contrast_class=1), [0, 5, 2, 0, 0], atol=1e-5)


def test_occlusion_of_linear_tagger_equals_exact_contributions():
    tagger = get_tagger()
    prediction = tagger.tag("we met Anna Smith in Oslo and " * 10)
    occlusions = compute_all_occlusions(tagger, prediction.sentences)
    for index in range(2, 68):
        expected = explain(tagger, prediction, index).decompose_logit(1, 0).contributions
        assert_allclose(occlusions[index].compute_contributions(1, 0), np.pad(expected, 3), atol=1e-4)


def test_file_predictor_covers_only_its_sentences():
    data = parse_dataset("Anna/B-PER left | in New/B-LOC/B-ORG York/I-LOC/I-ORG")
    predictor = FilePredictor(replace(data, confidence=np.array([np.nan, 1, 1, 0.5, 1])))
    assert predictor.tag_range(data.sentences, range(1, 2)).list_spans() == [PredictedSpan(1, 3, "ORG", 0.75)]
    assert predictor.tag(data.sentences).list_spans()[0].confidence is None
    with pytest.raises(InputError, match="only its own sentences"):
        predictor.tag(parse_dataset("Boris left").sentences)


def test_only_hub_names_can_download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hugging_face, "is_transformers_installed", lambda: False)
    Path("models").mkdir()
    sources = ["owner/name", "models/typo", "owner/name.wst", "name", "./a/b", Path("owner/name")]
    assert list(filter(is_hub_name, sources)) == ["owner/name"]
    with pytest.raises(InputError, match=r"pip install .wordscope\[transformers\]"):
        load_predictor("owner/name")
    with pytest.raises(InputError, match=r"config\.json"):
        load_predictor("models")
