import pytest

from wordscope.core import corpus_of


@pytest.fixture
def corpus():
    return corpus_of("the cat sat on the mat\n\nthe dog sat on the log\nalone\na cat saw a dog")
