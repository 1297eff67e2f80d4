from itertools import product

import pytest

from tests.core.tagging.taggers import EMBEDDING, MODELS, get_tagger
from wordscope.core import InputError, load_tagger, read_labelled, train_tagger
from wordscope.core.io.container import write_container
from wordscope.core.tagging.data.sentences import split_train_validation
from wordscope.core.tagging.model.schema import TAGGER_FILE
from wordscope.core.tagging.model.tagger import pack_tagger
from wordscope.resources import RESOURCE_DIRECTORY


@pytest.mark.parametrize("target", [None, "LOC"])
def test_empty_text_yields_no_tags(target):
    assert get_tagger("linear", "concatenate", target).tag(" \n").tags.get_names() == []


def test_unknown_words_fall_back_to_their_parts():
    lexicon = get_tagger().lexicon
    sources = [lexicon.find_vector_rows(token).source for token in ("PARIS", "Oslo-Lima", "#paris", "zzz")]
    assert sources == ["word", "parts", "parts", "none"]


@pytest.mark.parametrize(("model", "target"), list(product(MODELS, [None, "LOC"])))
def test_saved_tagger_makes_identical_predictions(model, target, tmp_path):
    tagger = get_tagger(model, "concatenate", target)
    text = "Mr. Unheard-of met Anna in Lima."
    tagger.save(tmp_path / "tagger.wst")
    loaded = load_tagger(tmp_path / "tagger.wst")
    assert (loaded.tag(text).log_probabilities == tagger.tag(text).log_probabilities).all()
    assert (loaded.tokenizer, loaded.classes, loaded.info) == (tagger.tokenizer, tagger.classes, tagger.info)


def test_saved_tagger_recognizes_training_sentences(tmp_path):
    data = read_labelled(RESOURCE_DIRECTORY / "demo" / "sentences.conll")
    training, validation = split_train_validation(data, 0, 0.5)
    train_tagger(training, EMBEDDING, epochs=1).save(tmp_path / "tagger.wst")
    tagger = load_tagger(tmp_path / "tagger.wst")
    assert tagger.find_training_sentences(training.sentences).all()
    assert not tagger.find_training_sentences(validation.sentences).any()
    assert tagger.find_training_sentences(data.sentences).sum() == len(training.sentences)


def test_stored_keys_match_format_version_2():
    metadata, arrays = pack_tagger(get_tagger())
    assert set(metadata) == {
        "types",
        "radius",
        "combine",
        "features",
        "sizes",
        "style",
        "info",
        "adjacency_penalty",
        "span_threshold",
    }
    assert set(metadata["style"]) == {"abbreviations", "split_hyphens", "split_clitics", "split_han"}
    assert set(arrays) == {
        "words",
        "vectors",
        "parameters",
        "taught",
        "entity_hashes",
        "character_keys",
        "character_vectors",
    }


@pytest.mark.parametrize(
    ("key", "value"), [("radius", "2"), ("combine", "max"), ("sizes", [3]), ("depth", 1)]
)
def test_invalid_metadata_raises_error_naming_key(key, value, tmp_path):
    metadata, arrays = pack_tagger(get_tagger())
    write_container(tmp_path / "invalid.wst", TAGGER_FILE, metadata | {key: value}, arrays)
    with pytest.raises(InputError, match=rf"invalid\.wst.*{key}"):
        load_tagger(tmp_path / "invalid.wst")
