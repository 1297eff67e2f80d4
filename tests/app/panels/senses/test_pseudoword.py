import pytest

from tests.core.synthetic import make_random_embedding, make_topic_text
from wordscope import core
from wordscope.core.analysis.senses.pseudoword import run_pseudoword_experiment

CORPUS = core.corpus_of(make_topic_text(line_count=1500, words_per_topic=15))


@pytest.fixture
def panel(user):
    user.add_asset("vectors", "small", make_random_embedding())  # The rail opens the senses panel first.
    user.add_asset("corpus", "topics", CORPUS)
    return user.open_panel("merging")


def test_default_words_have_different_topics(panel):
    first_topic, second_topic, _ = (metric.name.rstrip("0123456789") for metric in panel.metric_row.metrics)
    assert first_topic != second_topic


def test_both_typed_words_are_recovered(user, panel):
    user.type_text(panel.controls.widgets["first_word"], "sea0")
    user.type_text(panel.controls.widgets["second_word"], "farm0")
    expected = run_pseudoword_experiment(CORPUS, "sea0", "farm0")
    for word in ("sea0", "farm0"):
        group = next(group for group in panel.sense_list.groups if group.heading.endswith(f"matches {word}"))
        assert all(label.startswith(word[:-1]) for label in group.labels)
    assert panel.metric_row.metrics[-1].text == f"{expected.cosine:.3f}"
    assert (panel.strip_chart.strips[-1].values == expected.merged_vector).all()


def test_large_corpus_requires_the_run_button(user, panel, monkeypatch):
    monkeypatch.setattr("wordscope.app.panels.senses.pseudoword.SMALL_CORPUS_TOKEN_COUNT", 100)
    user.add_asset("corpus", "large", CORPUS)
    assert not panel.sense_list.isVisible()
    user.click_widget(panel.controls.widgets["run"])
    assert panel.sense_list.isVisible()
    user.type_text(panel.controls.widgets["first_word"], "sky3")
    assert not panel.sense_list.isVisible()
    assert panel.controls.widgets["run"].isVisible()


@pytest.mark.parametrize(
    ("text", "first_word", "expected_message"),
    [
        ("hello", "", "needs 2 distinct content words"),
        ("one two three", "", "Senses need"),
        (make_topic_text(), "nope", "not in the"),
    ],
    ids=["one word", "three words", "unknown word"],
)
def test_invalid_input_shows_an_error(user, panel, text, first_word, expected_message):
    user.add_asset("corpus", "other", core.corpus_of(text))
    user.type_text(panel.controls.widgets["first_word"], first_word)
    assert expected_message in panel.notice.message_label.text()
