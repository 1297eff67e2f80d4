"""Rebuild the bundled vectors and tagger.

    python -m scripts.build_demo vectors DATA_DIRECTORY [--checkpoint FULL_MODEL.wsv] [--output OUTPUT.wsv]
    python -m scripts.build_demo chinese DATA_DIRECTORY [--checkpoint FULL_MODEL.wsv] [--output OUTPUT.wsv]
    python -m scripts.build_demo {coals,chinese-coals} DATA_DIRECTORY
    python -m scripts.build_demo tagger DATA_DIRECTORY --labelled MODEL_LABELLED.conll

DATA_DIRECTORY contains corpus/wiki-en-*.txt.xz, corpus/wiki-zh-simplified-*.txt.xz and ner/wikigold.conll.
The full model is saved to FULL_MODEL.wsv; if that file exists, it is packed without retraining. Training uses
several threads, so a new run has similar scores but not identical vectors.
`scripts.label_sentences` writes MODEL_LABELLED.conll.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scripts.label_sentences import find_article_files, iter_article_lines
from scripts.name_augmentation import generate_name_substitutions
from wordscope.core.analysis.counts.examples import (
    CHINESE_RATIO_PAIR,
    CHINESE_RATIO_PROBES,
    CHINESE_TOPIC_WORDS,
)
from wordscope.core.analysis.senses.dictionary import attach_dictionary
from wordscope.core.corpus.corpus import Corpus
from wordscope.core.corpus.phrases import find_phrases, join_phrases
from wordscope.core.corpus.reader import corpus_of, read_corpus
from wordscope.core.corpus.tokenizer import convert_to_lowercase
from wordscope.core.counts.counting import count
from wordscope.core.counts.reweighting import is_function_word_or_number
from wordscope.core.embedding.embedding import Embedding
from wordscope.core.formats import load
from wordscope.core.formats.wsv import write_wsv
from wordscope.core.progress import Progress
from wordscope.core.tagging.data.reader import read_labelled
from wordscope.core.tagging.data.sentences import concatenate_datasets
from wordscope.core.tagging.data.tokenizer import TaggerTokenizer
from wordscope.core.tagging.model.training import train_tagger
from wordscope.core.training import train_vectors
from wordscope.core.vocabulary import Vocabulary
from wordscope.resources import CHINESE_COALS, CHINESE_VECTORS, DEMO_COALS, DEMO_TAGGER, DEMO_VECTORS

WIKIPEDIA_CREDIT = "English Wikipedia, by its contributors, CC BY-SA 3.0"
TAGGER_CREDIT = (
    f"{WIKIPEDIA_CREDIT}, model-labelled by dslim/bert-base-NER; WikiGold, Balasuriya et al. 2009, CC BY 4.0"
)
CORPUS_INFO = {"corpus": "English Wikipedia", "credit": WIKIPEDIA_CREDIT}
CHINESE_CORPUS_INFO = {
    "corpus": "Chinese Wikipedia",
    "credit": "Chinese Wikipedia, by its contributors, CC BY-SA 3.0",
}
CBOW_VOCABULARY_SIZE = 40_000
CHINESE_VOCABULARY_SIZE = 40_000
COUNTED_VOCABULARY_SIZE = 6000
MIN_PHRASE_COUNT = 300
COALS_VOCABULARY_SIZE = 10_000
TAGGER_VOCABULARY_SIZE = 71_000
AUGMENTED_PHRASE_COUNT = 25_000


def train_english_model(corpus: Corpus) -> Embedding:
    """Train CBOW with half the occurrences of each phrase joined, so that angeles also keeps a vector."""
    phrases = find_phrases(corpus, MIN_PHRASE_COUNT, is_function_word_or_number, Progress())
    phrases = phrases.select_occurrences(np.random.default_rng(0).random(len(phrases.positions)) < 0.5)
    corpus = join_phrases(corpus, phrases, Progress())
    return train_vectors(
        corpus,
        "cbow",
        dim=224,
        window=8,
        negatives=11,
        epochs=10,
        min_count=20,
        sample=5e-5,
        keep_counts=False,
    )


def train_chinese_model(corpus: Corpus) -> Embedding:
    return train_vectors(
        corpus, "cbow", dim=128, window=8, negatives=11, epochs=8, min_count=20, keep_counts=False
    )


def _read_chinese_corpus(data_directory: Path) -> Corpus:
    return read_corpus(sorted(data_directory.glob("corpus/wiki-zh-simplified-*.txt.xz")))


def _load_or_train_model(
    corpus: Corpus, train_model: Callable[[Corpus], Embedding], checkpoint: Path | None
) -> Embedding:
    if checkpoint and checkpoint.exists():
        return load(checkpoint)
    model = train_model(corpus)
    if checkpoint:
        write_wsv(model, checkpoint, Progress())
    return model


def _select_words(vocabulary: Vocabulary, word_count: int, required_words: Sequence[str]) -> dict[int, str]:
    """Return the first `word_count` words and `required_words`, in their given spelling, by ascending row."""
    words = dict(enumerate(vocabulary.words[:word_count]))
    words |= {vocabulary.index[convert_to_lowercase(word)]: word for word in required_words}
    return dict(sorted(words.items()))


def _write_demo(
    model: Embedding,
    words: dict[int, str],
    corpus: Corpus,
    counted_words: Sequence[str],
    output: Path,
    keep_context: bool = False,
) -> None:
    """Write the rows `words` of `model`, with its sense dictionary and the counts of `corpus`."""
    assert model.frequencies is not None
    counted_rows = list(_select_words(corpus.vocabulary, COUNTED_VOCABULARY_SIZE, counted_words))
    embedding = Embedding(
        Vocabulary(words.values()),
        # The dictionary's cache key must match the vectors as stored, in float16.
        model.vectors[list(words)].astype(np.float16).astype(np.float32),
        context=model.context[list(words)] if keep_context and model.context is not None else None,
        frequencies=model.frequencies[list(words)],
        counts=count(corpus, corpus.vocabulary.get_words(counted_rows), window=4),
        info={**model.info, "corpus_words": corpus.token_count},
    )
    write_wsv(attach_dictionary(embedding), output, Progress(), compact=True)


def build_english_vectors(corpus: Corpus, checkpoint: Path | None, output: Path) -> None:
    """Write the English demo. It keeps every word and counted word of the bundled one, which scenes use."""
    bundled = load(DEMO_VECTORS)
    assert bundled.counts
    model = _load_or_train_model(corpus, train_english_model, checkpoint)
    model = replace(model, info={**model.info, **CORPUS_INFO})
    words = _select_words(model.vocabulary, CBOW_VOCABULARY_SIZE, bundled.words)
    _write_demo(model, words, corpus, bundled.counts.words, output, keep_context=True)


def build_chinese_vectors(corpus: Corpus, checkpoint: Path | None, output: Path) -> None:
    """Write the Chinese demo, with counts for the example words of the counts panels."""
    examples = f"{CHINESE_TOPIC_WORDS} {CHINESE_RATIO_PAIR} {CHINESE_RATIO_PROBES} 蒸汽 固体 气体".split()
    model = _load_or_train_model(corpus, train_chinese_model, checkpoint)
    model = replace(model, info={**model.info, **CHINESE_CORPUS_INFO})
    _write_demo(
        model, _select_words(model.vocabulary, CHINESE_VOCABULARY_SIZE, examples), corpus, examples, output
    )


def build_coals(corpus: Corpus, corpus_info: dict[str, str], output: Path) -> None:
    """Write a count-based embedding of the same corpus, for comparison with the CBOW one."""
    embedding = train_vectors(corpus, "coals", dim=100, keep_counts=False)
    embedding = replace(
        embedding.limit_vocabulary(COALS_VOCABULARY_SIZE), info={**embedding.info, **corpus_info}
    )
    write_wsv(embedding, output, Progress(), compact=True)


def _train_tagger_vectors(data_directory: Path) -> Embedding:
    """Train cased vectors with punctuation and a narrow window, which captures syntactic similarity."""
    tokenizer = TaggerTokenizer()
    text = "\n".join(" ".join(tokenizer.split_tokens(line)) for line in iter_article_lines(data_directory))
    corpus = corpus_of(text, keep_case=True, split="spaces")
    embedding = train_vectors(
        corpus, "skipgram", dim=64, window=2, negatives=11, epochs=10, keep_counts=False
    )
    return embedding.using("centre").limit_vocabulary(TAGGER_VOCABULARY_SIZE)


def build_tagger(data_directory: Path, labeled_path: Path) -> None:
    """Write the demo tagger, trained on `labeled_path`, WikiGold and augmented phrases."""
    wikigold_path = data_directory / "ner" / "wikigold.conll"
    dataset = concatenate_datasets([read_labelled(labeled_path), read_labelled(wikigold_path)])
    dataset = concatenate_datasets([dataset, generate_name_substitutions(dataset, AUGMENTED_PHRASE_COUNT)])
    embedding = _train_tagger_vectors(data_directory)
    tagger = train_tagger(dataset, embedding, model="neural", radius=3, hidden=384, epochs=5)
    info = {**tagger.info, "data": "Wikipedia sentences", "credit": TAGGER_CREDIT}
    replace(tagger, tokenizer=TaggerTokenizer(), info=info).save(DEMO_TAGGER)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=["vectors", "chinese", "coals", "chinese-coals", "tagger"])
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--labelled", type=Path)
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--output", type=Path)
    arguments = parser.parse_args()
    if arguments.target == "vectors":
        english_corpus = read_corpus(find_article_files(arguments.data_directory))
        build_english_vectors(english_corpus, arguments.checkpoint, arguments.output or DEMO_VECTORS)
    elif arguments.target == "chinese":
        chinese_corpus = _read_chinese_corpus(arguments.data_directory)
        build_chinese_vectors(chinese_corpus, arguments.checkpoint, arguments.output or CHINESE_VECTORS)
    elif arguments.target == "coals":
        build_coals(read_corpus(find_article_files(arguments.data_directory)), CORPUS_INFO, DEMO_COALS)
    elif arguments.target == "chinese-coals":
        build_coals(_read_chinese_corpus(arguments.data_directory), CHINESE_CORPUS_INFO, CHINESE_COALS)
    elif arguments.labelled:
        build_tagger(arguments.data_directory, arguments.labelled)
    else:
        parser.error("the tagger target requires --labelled")
