from dataclasses import replace

import numpy as np
import pytest

from tests.core.tagging.taggers import EMBEDDING, get_tagger, parse_dataset
from wordscope.core import train_tagger
from wordscope.core.tagging.data.scores import Score
from wordscope.core.tagging.diagnosis.cases import group_rows, search_rows, sort_rows
from wordscope.core.tagging.diagnosis.report import build_report
from wordscope.core.tagging.diagnosis.slices import compute_reliability, compute_slice_scores
from wordscope.core.tagging.diagnosis.training_examples import TrainingIndex, find_training_dataset
from wordscope.core.tagging.model.evaluation import analyze_errors

DATA = parse_dataset(
    "Jordan/B-PER/B-LOC won | we met Jordan/B-PER/B-LOC in New/B-LOC York/I-LOC | "
    "IBM/B-ORG/O left oslo/B-LOC today/O/B-PER"
)
ANALYSIS = analyze_errors(replace(DATA, confidence=np.array([1, 1, 1, 1, 0.9, 1, 0.9, 1, 1, 1, 0.55, 0.25])))


@pytest.mark.parametrize(
    ("grouping", "expected"),
    [
        ("text", [(("Jordan",), 2), (("IBM",), 1), (("today",), 1)]),
        ("confusion", [(("PER", "LOC"), 2), (("", "PER"), 1), (("ORG", ""), 1)]),
        ("outcome", [(("wrong type",), 2), (("missed",), 1), (("spurious",), 1)]),
    ],
)
def test_errors_are_grouped_largest_first(grouping, expected):
    groups = group_rows(ANALYSIS, ANALYSIS.select_rows(), grouping)
    assert [(group.key, len(group.rows)) for group in groups] == expected


def test_report_counts_an_entity_predicted_in_pieces_once():
    report = build_report(analyze_errors(parse_dataset("Dutch/B-LOC/B-MISC East/I-LOC/O Indies/I-LOC/B-LOC")))
    assert len(report.errors) == 2
    assert [(group.key, len(group.rows)) for group in report.text_groups] == [(("Dutch East Indies",), 1)]


def test_rows_are_searched_and_sorted():
    rows = ANALYSIS.select_rows()
    assert search_rows(ANALYSIS, rows, "new YORK").tolist() == [1]
    assert sort_rows(ANALYSIS, rows, "text", descending=True).tolist() == [5, 0, 1, 3]
    assert sort_rows(ANALYSIS, search_rows(ANALYSIS, rows, "absent"), "line").tolist() == []


def test_slices_match_counts_by_hand():
    assert {item.key: item.score for item in compute_slice_scores(ANALYSIS)} == {
        "length_1": Score(1, 4, 4),
        "length_2": Score(1, 1, 1),
        "capitalized": Score(1, 3, 3),
        "uppercase": Score(0, 0, 1),
        "lowercase": Score(1, 2, 1),
        "sentence_start": Score(0, 1, 2),
        "sentence_rest": Score(2, 4, 3),
    }


def test_tagger_slices_use_training_entities_and_vocabulary():
    analysis = analyze_errors(parse_dataset("in Oslo/B-LOC | in Zzz/B-LOC | in met/B-LOC"), get_tagger())
    counts = {item.key: item.score.gold_count for item in compute_slice_scores(analysis)}
    assert [counts[key] for key in ("seen", "unseen", "in_vocabulary", "out_of_vocabulary")] == [1, 2, 2, 1]


def test_reliability_matches_bins_by_hand():
    reliability = compute_reliability(ANALYSIS)
    bins = [(item.lower, item.count, item.precision) for item in reliability.bins]
    assert bins == [(0.2, 1, 0), (0.5, 1, 1), (0.9, 3, 1 / 3)]
    assert reliability.calibration_error == pytest.approx((0.25 + 0.45 + 3 * (0.95 - 1 / 3)) / 5)
    assert compute_reliability(analyze_errors(DATA)) is None


def test_training_index_uses_only_training_sentences():
    data = parse_dataset(
        "in Jordan/B-LOC | in Jordan/B-LOC | Mr. Jordan/B-PER | Jordan/B-ORG Bank/I-ORG | we Jordan"
    )
    tagger = train_tagger(data.select_sentences(np.arange(5) < 4), EMBEDDING, epochs=1)
    assert find_training_dataset(tagger, [DATA, data]) is data
    assert find_training_dataset(tagger, [DATA]) is None
    index = TrainingIndex(data, tagger)
    counts = [(item.label, item.is_exact, item.token_indices) for item in index.count_labels(["Jordan"])]
    assert counts == [("LOC", True, (1, 3)), ("PER", True, (5,)), ("ORG", False, (6,))]
    assert index.count_labels(["Jordan", "in"]) == []
    first, second = index.find_similar_windows(tagger.split_text("Hi.\nin Jordan"), 3, count=2)
    assert (first.tag, first.count, first.line_number) == ("B-LOC", 2, 2)
    assert second.similarity < first.similarity == pytest.approx(1, abs=1e-5)
