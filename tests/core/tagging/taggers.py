"""Small taggers, each trained once for all tests."""

from functools import cache
from itertools import batched

import numpy as np

from tests.core.synthetic import make_labeled_data, make_name_embedding
from wordscope.core import train_tagger
from wordscope.core.tagging.data.sentences import LabeledDataset, Sentences, Tags
from wordscope.core.tagging.model.transformer import SubwordModel, TransformerPredictor

TRAINING_DATA = make_labeled_data()
VALIDATION_DATA = make_labeled_data(seed=1)
EMBEDDING = make_name_embedding()
MODELS = ("linear", "neural")


@cache
def get_tagger(model="linear", combine="concatenate", target=None, **overrides):
    settings = {"radius": 2, "hidden": 16, "epochs": 60} | overrides
    return train_tagger(TRAINING_DATA, EMBEDDING, model=model, combine=combine, target=target, **settings)


def make_fake_transformer(max_length=12):
    """Return a predictor with one subword per two letters, and a rule in place of a network.

    A subword that starts with a capital is B-LOC after the subword "in", and B-PER otherwise.
    """
    subwords = ["[PAD]", "[CLS]", "[SEP]", "[MASK]", "[UNK]", "in"]

    def encode_words(words):
        pieces = [["".join(pair) for pair in batched(word.strip(), 2, strict=False)] for word in words]
        subwords.extend({piece for word in pieces for piece in word} - set(subwords))
        return [list(map(subwords.index, word)) for word in pieces]

    def compute_logits(ids, attention_mask):
        assert ids.shape[1] <= max_length
        assert ((ids != 0) == attention_mask).all()
        is_capitalized = np.array([subword[0].isupper() for subword in subwords])[ids]
        is_after_in = np.roll(ids, 1, axis=1) == subwords.index("in")
        logits = [~is_capitalized * 4, is_capitalized * 3, (is_capitalized & is_after_in) * 5]
        return np.stack(logits, axis=-1).astype(np.float32)

    labels = "O", "B-PER", "B-LOC"
    model = SubwordModel(labels, encode_words, compute_logits, (1,), (2,), 3, 4, 0, max_length)
    return TransformerPredictor("owner/fake", model)


def parse_dataset(text):
    """Parse sentences that "|" separates, of tokens that are word, word/gold or word/gold/predicted."""
    rows = [[token.split("/") for token in sentence.split()] for sentence in text.split("|")]
    sentences = Sentences.from_token_lists([cells[0] for cells in row] for row in rows)
    tokens = [cells if len(cells) > 1 else [*cells, "O"] for row in rows for cells in row]
    gold, predicted = (
        Tags.from_strings([cells[column] for cells in tokens], sentences.is_sentence_start)
        for column in (1, -1)
    )
    return LabeledDataset(sentences, gold, predicted, "parsed", np.arange(len(tokens)) + 1)
