import re

import pytest

from wordscope import core
from wordscope.core.analysis.senses.dictionary import get_dictionary
from wordscope.resources import DEMO_TAGGER, DEMO_VECTORS

ANNOTATED_SENTENCES = [
    "President [PER Washington] visited",
    "[LOC Washington D.C.] is a busy city.",
    "We flew to [LOC Washington] last week",
    "[PER Paris Hilton] arrived late.",
    "The museums in [LOC Paris] are amazing.",
    "Mr. [PER Jordan] said that he was tired.",
    "She travelled to [LOC Jordan] in May.",
    "My sister [PER Georgia] loves to sing.",
    "He grew up in [LOC Georgia]",
    "[ORG Apple] released a new phone.",
    "Dr. [PER Zorblatt] examined the patient.",
    "She lives in [LOC Trandleton]",
]


@pytest.fixture(scope="module")
def tagger():
    return core.load_tagger(DEMO_TAGGER)


@pytest.mark.parametrize("annotated_sentence", ANNOTATED_SENTENCES)
def test_demo_tagger_disambiguates_names_by_context(tagger, annotated_sentence):
    prediction = tagger.tag(re.sub(r"\[\w+ |\]", "", annotated_sentence))
    entities = [
        (tagger.types[type_index], " ".join(prediction.sentences.get_tokens(slice(start, stop))))
        for start, stop, type_index in prediction.tags.entities
    ]
    assert entities == re.findall(r"\[(\w+) (.*?)\]", annotated_sentence)


def test_bundled_dictionary_applies_only_to_full_vocabulary(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDSCOPE_HOME", str(tmp_path))
    embedding = core.load(DEMO_VECTORS)
    assert "sumatra" in core.senses(embedding, "java").senses[0].words
    assert not list(tmp_path.rglob("*.wsd"))
    assert len(get_dictionary(embedding.limit_vocabulary(2000)).atoms) == 200


def test_demo_embedding_has_counts_and_solves_king_analogy():
    embedding = core.load(DEMO_VECTORS)
    assert len(embedding) >= 40_000
    assert embedding.context.shape == embedding.vectors.shape
    assert {"new_york", "los_angeles"} <= set(embedding.words)
    assert len(embedding.counts.vocabulary) >= 8000
    assert "queen" in [match.word for match in core.analogy(embedding, "man", "woman", "king", top=3).matches]
