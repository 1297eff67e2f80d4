import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from wordscope import core
from wordscope.core.corpus.phrases import find_phrases, join_phrases
from wordscope.core.progress import Progress


def generate_lines(seed):
    rng = np.random.default_rng(seed)
    items = [f"w{index}" for index in range(30)] + ["new york", "new", "new york city", "of the", "new_york"]
    return [" ".join(rng.choice(items, rng.integers(1, 12))).split() for _ in range(200)]


@pytest.mark.parametrize("seed", range(3))
def test_phrases_match_reference_npmi_and_preserve_the_text(seed):
    lines = generate_lines(seed)
    corpus = core.corpus_of("\n".join(map(" ".join, lines)))
    words = Counter(word for line in lines for word in line)
    total = words.total()
    expected = {
        (first, second)
        for (first, second), count in Counter(pair for line in lines for pair in pairwise(line)).items()
        if count >= 5
        and math.log(count * total / words[first] / words[second]) >= 0.5 * math.log(total / count)
    }
    phrases = find_phrases(corpus, 1, "of".__eq__, Progress())
    assert {tuple(corpus.vocabulary.get_words(pair)) for pair in phrases.bigrams} == expected - {
        ("of", "the")
    }

    joined = join_phrases(corpus, phrases, Progress())
    texts = [
        " ".join([*value.vocabulary.words, "\n"][index] for index in value.ids) for value in (corpus, joined)
    ]
    assert "new york" not in texts[1]
    assert texts[0].replace("_", " ") == texts[1].replace("_", " ")
    assert joined.frequencies.tolist() == np.bincount(joined.ids[joined.ids >= 0]).tolist()
    assert len(set(joined.vocabulary.words)) == len(joined.vocabulary)
    assert joined.file_ends.tolist() == [len(joined.ids)]


def test_training_joins_phrases_only_on_request():
    corpus = core.corpus_of("\n".join(map(" ".join, generate_lines(0))).replace("new_york", "w0"))
    model = core.train_vectors(corpus, "ppmi", phrases=True)
    assert "new_york" in model.words
    assert "new_york" in model.counts.words
    assert "of_the" not in model.words
    assert "new_york" not in core.train_vectors(corpus, "ppmi").words


@pytest.mark.parametrize("text", ["cat dog\ndog milk", "new york\n" * 9 + "a b"])
def test_tiny_corpus_keeps_its_tokens(text):
    corpus = core.corpus_of(text)
    joined = join_phrases(corpus, find_phrases(corpus, 1, str.isdecimal, Progress()), Progress())
    assert joined.token_count == len(text.replace("new york", "new_york").split())
