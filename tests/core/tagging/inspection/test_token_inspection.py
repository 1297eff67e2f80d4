import pytest

from tests.core.tagging.taggers import get_tagger
from wordscope.core import InputError
from wordscope.core.tagging.inspection.token_inspection import inspect_token


@pytest.mark.parametrize(("token_index", "expected"), [(None, "Anna"), (4, "met"), (0, "we"), (99, "!")])
def test_inspection_is_limited_to_sentence_range(token_index, expected):
    tagger = get_tagger()
    sentences = tagger.split_text("Mr. Boris.\nwe met Anna Smith in Oslo!\nwe left.")
    inspection = inspect_token(tagger, sentences, token_index, range(1, 2))
    assert (inspection.word, inspection.token_offset) == (expected, 3)
    assert len(inspection.prediction.sentences) == 1


def test_inspection_rejects_empty_text():
    tagger = get_tagger()
    with pytest.raises(InputError, match="no text"):
        inspect_token(tagger, tagger.split_text(""))
