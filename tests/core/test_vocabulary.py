import pytest

from wordscope.core import InputError
from wordscope.core.vocabulary import Vocabulary


def test_search_orders_exact_then_prefix_then_substring_matches():
    vocabulary = Vocabulary(["walking", "Kingdom", "king", "queen"])
    assert vocabulary.search_words("king") == ["king", "Kingdom", "walking"]
    assert vocabulary.search_words("/^q.*n$/") == ["queen"]
    with pytest.raises(InputError):
        vocabulary.search_words("/(/")


def test_suggestions_and_search_span_blocks():
    words = [f"filler{number}" for number in range(120_000)]
    words[5], words[15_000], words[110_000] = "plannets", "planer", "Exoplanet"
    vocabulary = Vocabulary(words)
    assert vocabulary.suggest_spellings("planet") == ["planer", "plannets"]
    assert vocabulary.search_words("plane") == ["planer", "Exoplanet"]
    assert vocabulary.search_words("rexo") == vocabulary.search_words("9exo") == []


def test_lookup_falls_back_to_case_and_underscore_variants():
    vocabulary = Vocabulary(["paris", "new_york", "Bath", "bath"])
    assert [vocabulary.get_row(word) for word in ("Paris", "New York", "Bath", "bath")] == [0, 1, 2, 3]


def test_lookup_matches_unicode_forms_and_mixed_case():
    vocabulary = Vocabulary(["scho\u0308n", "café", "iPhone", "New_York", "kir", "kır", "KIRMIZI"])
    words = ("schön", "Schön", "cafe\u0301", "iphone", "new york", "kir", "kır", "Kır", "kırmızı")
    assert list(map(vocabulary.find_row, words)) == [0, 0, 1, 2, 3, 4, 5, 5, None]
    assert vocabulary.describe_lookups(["schön", "kır", "iphone"]) == ["Using “iPhone” for “iphone”."]


@pytest.mark.parametrize("key", ["cat_NOUN", "/c/en/cat", "/c/en/cat/n", "cat|NN", "cat.n.01", "en:cat"])
def test_decorated_keys_are_suggested(key):
    error = Vocabulary(["cats", "cat_food", "bobcat_NOUN", key]).create_unknown_word_error("cat")
    assert error.suggestions == (key,)


def test_unknown_word_gets_suggestions_if_an_entry_has_a_lone_surrogate():
    with pytest.raises(InputError, match="Did you mean cat_NOUN"):
        Vocabulary(["dog\udc80", "cat_NOUN"]).get_row("cat")


def test_missing_phrase_suggests_sum_that_resolves():
    vocabulary = Vocabulary(["york", "new"])
    (suggestion,) = vocabulary.create_unknown_word_error("New York").suggestions
    assert (suggestion, vocabulary.get_rows(suggestion)) == ("new + york", (1, 0))


def test_missing_script_is_explained_without_suggestions():
    vocabulary = Vocabulary(["a", "in", "北", *(f"word{index}" for index in range(1000))])
    error = vocabulary.create_unknown_word_error("北京")
    assert (error.script, error.suggestions) == ("CJK", ())
    assert vocabulary.check_text_script("Zoë visited São Paulo in 1990.") is None
    assert vocabulary.check_text_script("Anna visited Москва last week.").word == "Москва"
    with pytest.raises(InputError, match=r"Chinese characters.*tagger"):
        vocabulary.check_text_script("我在 Apple 公司工作。")
