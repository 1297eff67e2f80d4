"""Small seeded inputs with a known structure."""

import numpy as np

from wordscope.core.embedding.embedding import Embedding
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags

TOPICS = ("sea", "farm", "city", "sky")
NAMES = {"PER": ["Anna", "Boris", "Carla", "Jordan"], "LOC": ["Paris", "Oslo", "Lima", "Jordan"]}
TEMPLATES = [
    "Mr. PER visited LOC today .",
    "we met PER Smith in LOC .",
    "in LOC nobody met PER .",
    "we left .",
]


def make_random_embedding(word_count=300, dimensions=12, seed=0):
    """Return Gaussian vectors of varied norms for the words w0, w1 and so on."""
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(word_count, dimensions)) * rng.uniform(0.5, 3, (word_count, 1))
    return Embedding.of([f"w{row}" for row in range(word_count)], vectors)


def make_topic_text(line_count=600, words_per_topic=10, seed=0):
    """Return lines that each sample the words of one topic, such as sea0, sea1 and so on."""
    rng = np.random.default_rng(seed)
    return "".join(
        " ".join(f"{topic}{number}" for number in rng.integers(words_per_topic, size=12)) + "\n"
        for topic in rng.choice(TOPICS, line_count)
    )


def make_tagged_rows(count=120, seed=0):
    """Return `count` sentences of (token, tag), in which only the context determines the type of Jordan."""
    rng = np.random.default_rng(seed)

    def fill_slot(slot):
        if slot in NAMES:
            return str(rng.choice(NAMES[slot])), f"B-{slot}"
        return slot, "I-PER" if slot == "Smith" else "O"

    return [[fill_slot(slot) for slot in template.split()] for template in rng.choice(TEMPLATES, count)]


def make_tagged_text():
    """Return the sentences of `make_tagged_rows` in CoNLL format."""
    return "\n".join("".join(f"{token} {tag}\n" for token, tag in row) for row in make_tagged_rows())


def make_labeled_data(count=120, seed=0):
    """Return the sentences of `make_tagged_rows` as a dataset."""
    rows = make_tagged_rows(count, seed)
    sentences = Sentences.from_token_lists([token for token, _ in row] for row in rows)
    tags = Tags.from_strings([tag for row in rows for _, tag in row], sentences.is_sentence_start)
    return LabeledDataset(sentences, tags)


def make_name_embedding():
    """Return random vectors for the lowercase tokens of `make_tagged_rows`."""
    words = sorted({token.lower() for row in make_tagged_rows() for token, _ in row})
    return Embedding.of(words, make_random_embedding(len(words)).vectors)


def compute_numeric_gradient(loss, values, step=1e-6):
    """Return the central-difference gradient of `loss()` with respect to the array `values` that it reads."""
    gradient = np.zeros(values.shape)
    for index in np.ndindex(values.shape):
        original = values[index]
        values[index] = original + step
        forward_loss = loss()
        values[index] = original - step
        gradient[index] = (forward_loss - loss()) / (2 * step)
        values[index] = original
    return gradient
