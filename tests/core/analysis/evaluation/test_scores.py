import numpy as np
import pytest

from tests.references import GENSIM_RESULTS, load_embedding
from wordscope.core import (
    Embedding,
    analogy,
    evaluate_analogies,
    evaluate_similarity,
    read_pairs,
    read_questions,
)
from wordscope.core.analysis.evaluation.datasets import Pair, Question

REFERENCE = GENSIM_RESULTS["offset_evaluation"]


@pytest.fixture(scope="module")
def embedding():
    """Each odd row is the previous row plus a fixed offset and noise. No word has a case variant."""
    return load_embedding("offset").limit_vocabulary(200)


def test_uncased_analogy_scores_match_gensim(embedding, tmp_path, monkeypatch):
    limit = 120
    monkeypatch.setattr("wordscope.core.analysis.evaluation.scores._MAX_BLOCK_ROWS", 64)
    expected = REFERENCE["scores_by_limit"][str(limit)]
    path = tmp_path / "questions.txt"
    path.write_text(REFERENCE["questions"])
    scores = evaluate_analogies(embedding, read_questions(path), limit)
    assert 0.1 < scores.accuracy == expected["accuracy"] < 0.9
    assert scores.count_by_category() == {
        category: tuple(counts) for category, counts in expected["correct_and_answered_counts"].items()
    }
    assert scores.skip_report.unknown_count == REFERENCE["unknown_question_count"]
    assert scores.answered_count + scores.skipped_count == 400


def test_cased_answers_match_typed_analogies(tmp_path):
    embedding = load_embedding("offset")
    path = tmp_path / "questions.txt"
    path.write_text(REFERENCE["questions"])
    scores = evaluate_analogies(embedding, read_questions(path))
    assert 0.1 < scores.accuracy < 0.9
    for question, answer, is_correct in zip(scores.questions, scores.answers, scores.correct, strict=True):
        assert answer == analogy(embedding, *question.words[:3], top=1).matches[0].word
        assert is_correct == (answer == embedding.vocabulary.get_label(question.words[3]))


def test_dotless_i_is_not_folded():
    embedding = Embedding.of(["kir", "kır", "çayır"], [[1, 0], [0, 1], [0, 1]])
    assert evaluate_similarity(embedding, [Pair(("kır", "çayır"), 1)]).cosines.tolist() == [1]


@pytest.mark.parametrize("limit", [120, 1000])
def test_uncased_similarity_scores_match_gensim(embedding, limit, tmp_path):
    expected = REFERENCE["scores_by_limit"][str(limit)]
    path = tmp_path / "pairs.tsv"
    path.write_text(REFERENCE["pairs"])
    scores = evaluate_similarity(embedding, read_pairs(path), limit)
    assert scores.spearman == pytest.approx(expected["spearman"])
    skipped_percent = 100 * scores.skipped_count / (scores.skipped_count + scores.answered_count)
    assert skipped_percent == pytest.approx(expected["skipped_pair_percent"])


@pytest.mark.parametrize("item_count", [0, 1])
def test_scores_are_none_without_answerable_items(embedding, item_count):
    assert evaluate_analogies(embedding, [Question("", ("a", "b", "c", "d"))] * item_count).accuracy is None
    assert evaluate_similarity(embedding, [Pair(("a", "b"), 1)] * item_count).spearman is None


def test_analogy_answer_excludes_inputs_without_other_candidates():
    scores = evaluate_analogies(Embedding.of("abc", np.eye(3)), [Question("", ("a", "b", "c", "a"))])
    assert scores.correct == [False]
