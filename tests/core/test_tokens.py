"""Token tables, built from tokenizers of each convention."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from wordscope import core
from wordscope.core.analysis.analogy.offsets import rank_at_offset_fraction
from wordscope.core.analysis.comparison import align
from wordscope.core.analysis.evaluation.datasets import Pair, Question
from wordscope.core.errors import MissingScriptError
from wordscope.core.tokens import decode_vocabulary
from wordscope.core.vocabulary import Vocabulary

WHOLE_WORDS = ["man", "woman", "king", "queen", "s"]
FRAGMENTS = ["king", "ed"]
LABELS = ["<unk>", *WHOLE_WORDS, "##king", "##ed"]
VECTORS = np.random.default_rng(0).normal(size=(len(LABELS), 6)).astype(np.float32)
VECTORS[4] = VECTORS[3] + VECTORS[2] - VECTORS[1]


def list_tokens(marker):
    return ["<unk>", *(marker + word for word in WHOLE_WORDS), *FRAGMENTS]


def write_model(directory, marker="▁", tensors=None):
    directory.mkdir(exist_ok=True)
    tokens = list_tokens(marker)
    if marker == "▁":
        model = {"type": "Unigram", "unk_id": 0, "vocab": [[token, -1.0] for token in tokens]}
        pre_tokenizer = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
        tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": pre_tokenizer, "model": model}
        (directory / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")
    else:
        (directory / "vocab.json").write_text(json.dumps({token: row for row, token in enumerate(tokens)}))
    save_file(tensors or {"wte.weight": VECTORS}, directory / "model.safetensors")
    return directory


@pytest.mark.parametrize("marker", ["Ġ", "▁"])
def test_typed_word_is_whole_word_token_or_mean_of_tokens(tmp_path, marker):
    embedding = core.load(write_model(tmp_path, marker))
    assert embedding.words == LABELS
    assert embedding["king"].tolist() == embedding[f"{marker}king"].tolist() == VECTORS[3].tolist()
    assert embedding["##king"].tolist() == VECTORS[6].tolist()
    assert np.allclose(embedding["maned"], VECTORS[[1, 7]].mean(axis=0))
    assert embedding.vocabulary.describe_lookups(["maned"]) == ["“maned” is the mean of man, ##ed."]
    assert core.analogy(embedding, "man", "woman", "king").matches[0].word == "queen"
    assert {match.word for match in core.ask(embedding, "maned").left_out} == {"man", "##ed"}
    assert core.project(embedding, ["maned", "king"]).words == ["maned", "king"]
    assert embedding.append_split_words(["maned", "king"]).words == [*LABELS, "maned"]
    assert embedding.vocabulary.search_words("sking") == ["sking"]
    with pytest.raises(core.UnknownWordError):
        embedding["xyz"]
    with pytest.raises(MissingScriptError, match="Chinese"):
        embedding["北京"]


@pytest.mark.parametrize("suffix", [".wsv", ".vec", ".npz"])
def test_files_store_raw_tokens_and_load_as_labels(tmp_path, suffix):
    original = core.load(write_model(tmp_path / "model"))
    core.save(original, path := tmp_path / f"saved{suffix}")
    embedding = core.load(path)
    assert (embedding.words, embedding.vocabulary.stored_words) == (LABELS, list_tokens("▁"))
    assert bool(embedding.vocabulary.tokenizer_json) == (suffix == ".wsv")
    assert embedding.limit_vocabulary(4).vocabulary.get_row("▁king") == 3


def test_wsv_without_tokenizer_answers_raw_and_readable_queries(tmp_path):
    core.save(core.Embedding.of(list_tokens("Ġ"), VECTORS), tmp_path / "raw.wsv")
    embedding = core.load(tmp_path / "raw.wsv")
    for query in ("Ġman : Ġwoman :: Ġking", "man : woman :: king"):
        assert core.ask(embedding, query).matches[0].word == "queen"


def test_labels_are_distinct_and_printable():
    tokens = ["Ġthe", "the", "ĠcafÃ©", "Ã", "Ċ", "Ġ", "ĠĠ", ",", "Ġ,", "Ġ(", "Ġ##s", "s", "åĮĹ"]
    labels = ["the", "##the", "café", "<0xC3>", "↵", "␣", "␣␣", ",", "␣,", "(", "##s", "##s<11>", "北"]
    assert decode_vocabulary(Vocabulary(tokens)).words == labels


def test_ordinary_words_are_not_decoded():
    vocabulary = Vocabulary(["Ġgantija", "Ġenna", "Ġebel", *(f"kelma{index}" for index in range(100))])
    assert decode_vocabulary(vocabulary) is vocabulary


def test_evaluation_and_alignment_use_whole_words(tmp_path):
    embedding = core.load(write_model(tmp_path))
    items = [
        ("man", "woman", "king", "queen"),
        ("maned", "s", "king", "queen"),
        ("s", "man", "king", "maned"),
    ]
    scores = core.evaluate_analogies(embedding, [Question("", words) for words in items])
    assert scores.answers == [core.analogy(embedding, *words[:3]).matches[0].word for words in items[:2]]
    assert [item.token_count for item in scores.skip_report.items] == [2]
    (cosine,) = core.evaluate_similarity(embedding, [Pair(("maned", "king"), 1)]).cosines
    assert cosine == pytest.approx(core.similarity(embedding, "maned", "king"), abs=1e-6)
    assert align(embedding, core.Embedding.of(WHOLE_WORDS, VECTORS[1:6])).agreement == pytest.approx(1)


def test_table_with_fewer_rows_than_tokens_opens_with_warning(tmp_path):
    warnings = []
    write_model(tmp_path, tensors={"shared.weight": VECTORS[:-1]})
    assert core.load(tmp_path, progress=core.Progress(on_note=warnings.append)).words == LABELS[:-1]
    assert "7 rows" in warnings[0]
    with pytest.raises(core.InputError, match="2 rows"):
        core.load(write_model(tmp_path, tensors={"shared.weight": VECTORS[:2]}))


def test_static_embedding_directory_opens(tmp_path):
    write_model(tmp_path / "0_StaticEmbedding", tensors={"embedding.weight": VECTORS})
    assert np.array_equal(core.load(tmp_path).vectors, VECTORS)


def test_model2vec_mapping_and_weights_are_applied(tmp_path):
    mapping = np.arange(len(LABELS)) % 3
    weights = np.arange(1.0, len(LABELS) + 1)
    write_model(tmp_path, tensors={"embeddings": VECTORS[:3], "mapping": mapping, "weights": weights})
    assert np.allclose(core.load(tmp_path).vectors, VECTORS[mapping] * weights[:, None])


@pytest.mark.parametrize(("typed_word", "expected_match"), [("king", ("Queen", 1)), ("King", ("queen", 2))])
def test_answer_may_have_letter_case_that_lookup_gave_an_input(typed_word, expected_match):
    vectors = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 1, 1], [-1, 1, 0.5]]
    embedding = core.Embedding.of(["man", "woman", "King", "Queen", "queen"], np.array(vectors))
    query = core.analogy(embedding, "man", "woman", typed_word).query
    match = rank_at_offset_fraction(query, 1, expected="queen").expected
    assert (match.word, match.rank) == expected_match
    scores = core.evaluate_analogies(embedding, [Question("", ("man", "woman", typed_word, "queen"))])
    assert (scores.answers, scores.correct) == (["Queen"], [match.rank == 1])
