import random

import pytest

from wordscope import core
from wordscope.core.corpus import segmentation
from wordscope.core.corpus.corpus import LINE_END

FRAGMENTS = [
    "北京",
    "是",
    "中国的首都",
    "南京市长江大桥",
    "，",
    "。",
    " ",
    "\n",
    "IBM",
    "3.14",
    "king's",
    "é",
    "\uf900",
]


@pytest.mark.parametrize("keep_case", [False, True])
def test_corpus_has_the_tokens_of_tokenize(keep_case, monkeypatch):
    monkeypatch.setattr(segmentation, "_RUNS_PER_CALL", 7)
    text = "".join(random.Random(0).choices(FRAGMENTS, k=3000))
    corpus = core.corpus_of(text, keep_case=keep_case)
    tokens = corpus.vocabulary.get_words(corpus.ids[corpus.ids != LINE_END].tolist())
    assert tokens == core.tokenize(text, lower=not keep_case)
