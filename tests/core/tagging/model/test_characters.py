import numpy as np
import pytest

from tests.core.tagging.taggers import EMBEDDING, MODELS, TRAINING_DATA, get_tagger, parse_dataset
from wordscope.core import explain, train_tagger
from wordscope.core.tagging.data.sentences import Sentences
from wordscope.core.tagging.model.augmentation import EntitySwapper
from wordscope.core.tagging.model.characters import find_quoted_titles


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("stems", "suffixes", "feature_name"),
    [
        (["Ka", "Lo", "Mi", "Nu", "Pe", "Ra"], ["burg", "sson"], "suffix “burg”"),
        ("甲乙丙丁戊己", "市氏", "suffix “市”"),
    ],
)
def test_suffix_decides_tag_of_unknown_word(model, stems, suffixes, feature_name):
    location, person = suffixes
    data = parse_dataset("|".join(f"{stem}{location}/B-LOC | {stem}{person}/B-PER" for stem in stems[1:]))
    sentences = parse_dataset(f"{stems[0]}{location} | {stems[0]}{person}").sentences
    tagger = train_tagger(data, EMBEDDING, model=model, radius=0, hidden=16, epochs=60)
    prediction = tagger.tag(sentences)
    assert prediction.tags.get_names() == ["B-LOC", "B-PER"]
    explanation = explain(tagger, prediction, 0)
    margin = explanation.decompose_logit(1, contrast_class=3)
    terms = {explanation.get_feature_name(0, index): term for index, term in enumerate(margin.terms[0])}
    assert terms[feature_name] > 0.1
    assert margin.total == pytest.approx(np.subtract(*prediction.log_probabilities[0, [1, 3]]), abs=1e-4)

    plain_tagger = train_tagger(data, EMBEDDING, model=model, radius=0, characters=False, epochs=5)
    assert len(set(plain_tagger.tag(sentences).tags.get_names())) == 1


def test_quoted_titles_stay_within_sentences():
    texts = ['" Big fish " and " he said " or "', 'Open " 1984 "', "读 《 家 》 了"]
    sentences = Sentences.from_token_lists(map(str.split, texts))
    assert np.compress(find_quoted_titles(sentences), sentences.get_tokens(slice(None))).tolist() == [
        "Big",
        "fish",
        "1984",
        "家",
    ]


def test_swapped_entities_keep_their_labels():
    rows = get_tagger().build_windows(TRAINING_DATA.sentences).rows
    swapped = EntitySwapper(TRAINING_DATA, rows).sample_rows(np.random.default_rng(0))
    codes = TRAINING_DATA.gold.codes
    assert (swapped != rows).any()
    assert sorted(zip(swapped[:, 2], codes, strict=True)) == sorted(zip(rows[:, 2], codes, strict=True))
    assert (swapped[:-1, 3] == swapped[1:, 2] * ~TRAINING_DATA.sentences.is_sentence_start[1:]).all()
