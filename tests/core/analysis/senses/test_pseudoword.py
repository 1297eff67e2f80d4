import pytest
from numpy.testing import assert_allclose

from tests.core.synthetic import make_topic_text
from wordscope.core import InputError, corpus_of
from wordscope.core.analysis.senses.pseudoword import run_pseudoword_experiment


@pytest.mark.parametrize("method", ["ppmi", "skipgram"])
def test_pseudoword_senses_recover_both_source_words(method):
    corpus = corpus_of(make_topic_text(line_count=1500, words_per_topic=15))
    result = run_pseudoword_experiment(corpus, "sea0", "farm0", method, dim=8, threads=1)
    assert result.senses.word == "sea0+farm0"
    for source_word, topic in zip(result.source_words, ["sea", "farm"], strict=True):
        assert all(word.startswith(topic) for word in result.senses.senses[source_word.sense_index].words)
    fractions = [source_word.frequency_fraction for source_word in result.source_words]
    assert sum(fractions) == pytest.approx(1)
    assert result.cosine > 0.9
    assert_allclose(result.points[2], fractions @ result.points[:2], atol=1e-5)


@pytest.mark.parametrize(
    ("second_word", "message"),
    [("sea0", "two different"), ("once", "too rare"), ("nope", "not in the vocabulary")],
)
def test_pseudoword_experiment_rejects_invalid_word(second_word, message):
    with pytest.raises(InputError, match=message):
        run_pseudoword_experiment(corpus_of(make_topic_text() + "once"), "sea0", second_word)
