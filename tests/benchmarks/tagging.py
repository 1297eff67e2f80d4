"""Training and running taggers, against scikit-learn's classifiers."""

import json
import warnings
from functools import partial

import numpy as np
from seqeval.metrics import f1_score
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from tests.benchmarks.measure import Row, measure_command, measure_seconds, time_call
from wordscope import core
from wordscope.core.tagging.data.sentences import Tags
from wordscope.core.tagging.model.decoding import decode_tags

PEER_FACTORIES = {
    "linear": partial(LogisticRegression, max_iter=300),
    "neural": partial(MLPClassifier, (300,), early_stopping=True, n_iter_no_change=2, random_state=0),
}


def build_window_features(dataset, embedding):
    """Return, for each token, the vectors of five lowercased words, each with its capitalization flags."""
    sentences = dataset.sentences
    # The last row is the padding.
    word_features = np.zeros((len(sentences.words) + 1, embedding.dimensions + 3), np.float32)
    for word_id, word in enumerate(sentences.words):
        row = embedding.vocabulary.index.get(word.lower())
        vector = np.zeros(embedding.dimensions) if row is None else embedding.vectors[row]
        word_features[word_id] = [*vector, word[0].isupper(), word.isupper(), row is None]
    sentence_ids = np.cumsum(sentences.is_sentence_start)
    shifted_ids = [
        np.where(np.roll(sentence_ids, shift) == sentence_ids, np.roll(sentences.token_ids, shift), -1)
        for shift in range(2, -3, -1)
    ]
    return np.hstack([word_features[token_ids] for token_ids in shifted_ids])


def compute_seqeval_f1(dataset, tags):
    spans = [dataset.sentences.get_span(index) for index in range(len(dataset.sentences))]
    return f1_score([*map(dataset.gold.get_names, spans)], [*map(tags.get_names, spans)])


def benchmark_tagger(inputs, model, glove, training_set, test_set):
    classifier = PEER_FACTORIES[model]()
    with warnings.catch_warnings(action="ignore"):
        peer_seconds = measure_seconds(
            lambda: classifier.fit(build_window_features(training_set, glove), training_set.gold.codes)
        )
    peer_probabilities = classifier.predict_proba(build_window_features(test_set, glove))
    peer_codes = decode_tags(
        np.log(peer_probabilities + 1e-30).astype(np.float32), test_set.sentences.offsets
    )
    peer_f1 = compute_seqeval_f1(test_set, Tags(training_set.gold.types, peer_codes))

    core.train_tagger(training_set, glove, model=model, epochs=1)  # Compile the kernels.
    seconds, tagger = time_call(core.train_tagger, training_set, glove, model=model)
    f1 = core.evaluate_tagger(tagger, test_set).f1
    assert abs(f1 - compute_seqeval_f1(test_set, tagger.tag(test_set.sentences).tags)) < 1e-9
    job = f"train a {model} tagger"
    peer = "scikit-learn", peer_seconds
    yield Row(job, "Python", seconds, peer, notes=f"F1 {f1:.4f}; scikit-learn {peer_f1:.4f}")
    options = "-o", inputs.work_directory / "out.wst", "--vectors", inputs.convert_glove(".wsv")
    yield measure_command("ner", "train", inputs.get_ner_path("val"), *options, "--model", model).to_row(
        job, peer
    )

    seconds = measure_seconds(tagger.tag, test_set.sentences, repeat_count=3)
    peer_seconds = measure_seconds(lambda: classifier.predict(build_window_features(test_set, glove)))
    notes = f"{len(test_set.sentences.token_ids) / seconds:,.0f} tokens a second"
    yield Row(f"tag the test file, {model}", "Python", seconds, ("scikit-learn", peer_seconds), notes=notes)


def run_benchmarks(inputs):
    glove = core.load(inputs.convert_glove(".wsv"))
    training_set = core.read_labelled(inputs.get_ner_path("val"))
    test_set = core.read_labelled(inputs.get_ner_path("test"))
    for model in PEER_FACTORIES:
        yield from benchmark_tagger(inputs, model, glove, training_set, test_set)
    measurement = measure_command("ner", "evaluate", inputs.get_ner_path("test"), "--json")
    yield measurement.to_row("score the demo tagger", notes=f"F1 {json.loads(measurement.stdout)['f1']:.3f}")
