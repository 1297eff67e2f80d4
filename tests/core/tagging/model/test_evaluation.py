from dataclasses import replace

import numpy as np
import pytest

from tests.core.tagging.taggers import EMBEDDING, TRAINING_DATA, VALIDATION_DATA, get_tagger, parse_dataset
from wordscope.core import InputError, Progress, evaluate_tagger
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags, concatenate_datasets
from wordscope.core.tagging.model.evaluation import Entity, EntityCase, analyze_errors, update_gold_tags
from wordscope.core.tagging.model.training import run_tagger_training


def test_analysis_lists_errors_of_stored_predictions():
    sentences = Sentences.from_token_lists([["in", "New", "York", "today"], ["Anna", "left"]])
    gold, predicted = (
        Tags.from_strings(tags.split(), sentences.is_sentence_start)
        for tags in ("O B-LOC I-LOC O B-PER O", "O B-LOC O O B-PER B-ORG")
    )
    data = LabeledDataset(sentences, gold, predicted)
    analysis = analyze_errors(data)
    assert list(map(analysis.get_case, analysis.select_rows(descending_confidence=True))) == [
        EntityCase(
            "wrong boundary", Entity("New York", "LOC"), Entity("New", "LOC"), None, 0, 2, slice(1, 3)
        ),
        EntityCase("spurious", None, Entity("left", "ORG"), None, 1, 5, slice(5, 6)),
    ]
    correct_rows = analysis.select_rows(["correct"], cell=(2, 2))
    assert [analysis.get_case(row).gold for row in correct_rows] == [Entity("Anna", "PER")]
    with pytest.raises(InputError, match="no predictions"):
        analyze_errors(replace(data, predicted=None))


@pytest.mark.parametrize("descending", [False, True])
def test_errors_sort_by_confidence(descending):
    analysis = analyze_errors(VALIDATION_DATA, get_tagger("linear", "sum"))
    rows = analysis.select_rows(descending_confidence=descending)
    confidences = [analysis.get_case(row).confidence for row in rows]
    assert len(set(confidences)) > 1
    assert confidences == sorted(confidences, reverse=descending)


def test_boundary_error_has_confidence_of_wrong_token():
    data = parse_dataset("New/B-LOC York/I-LOC/O | Anna/B-PER/B-ORG Li/I-PER/I-ORG")
    analysis = analyze_errors(replace(data, confidence=np.array([1, 0.697, 0.5, 0.7])))
    cases = list(map(analysis.get_case, analysis.select_rows()))
    assert [(case.confidence, case.line_number) for case in cases] == [(0.697, 1), (pytest.approx(0.6), 3)]


def test_one_training_sentence_is_reported():
    seen = TRAINING_DATA.select_sentences(np.arange(len(TRAINING_DATA.sentences)) == 0)
    unseen = parse_dataset("|".join(f"{number} in Oslo/B-LOC" for number in range(99)))
    with pytest.warns(UserWarning, match="1 of 100 sentences were used in training"):
        assert (
            evaluate_tagger(get_tagger(), concatenate_datasets([seen, unseen])).training_sentence_count == 1
        )
    analysis = analyze_errors(concatenate_datasets([seen, unseen]), get_tagger())
    assert analysis.exclude_training_sentences().score == evaluate_tagger(get_tagger(), unseen)


def test_validation_leaves_out_training_sentences():
    wrong = parse_dataset("today/B-LOC we left/B-PER")
    warnings = []
    options = {"progress": Progress(on_note=warnings.append), "epochs": 30}
    validation = concatenate_datasets([TRAINING_DATA, wrong])
    mixed = run_tagger_training(TRAINING_DATA, EMBEDDING, validation=validation, **options).epochs[-1]
    assert (mixed.validation_f1, mixed.is_held_out) == (0, True)
    same = run_tagger_training(TRAINING_DATA, EMBEDDING, validation=TRAINING_DATA, **options).epochs[-1]
    assert not same.is_held_out
    assert [warning.split()[0] for warning in warnings] == ["120", "Every"]


def test_edited_gold_tags_update_analysis():
    data = parse_dataset("Anna/B-PER in Oslo/B-PER/B-LOC")
    assert update_gold_tags(analyze_errors(data), data.retype_entity(2, "LOC")).score.f1 == 1
