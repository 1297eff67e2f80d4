"""The label audit on planted errors, with cleanlab's ranking of the same probabilities if it is installed."""

from dataclasses import replace

import numpy as np

from tests.benchmarks.measure import Row, time_call
from tests.benchmarks.peers import call_peer
from wordscope import core
from wordscope.core.tagging.diagnosis.audit import predict_out_of_fold, rank_label_issues

TOKEN_COUNT = 200_000
ERROR_COUNT = 300


def plant_errors(dataset):
    """Return `dataset` with other types for `ERROR_COUNT` random entities, and their first tokens."""
    rng = np.random.default_rng(1)
    entities = dataset.gold.entities[rng.choice(len(dataset.gold.entities), ERROR_COUNT, replace=False)]
    type_count = len(dataset.gold.types)
    codes = dataset.gold.codes.copy()
    for start, stop, type_index in entities:
        codes[start:stop] += 2 * ((type_index + rng.integers(1, type_count)) % type_count - type_index)
    return replace(dataset, gold=replace(dataset.gold, codes=codes)), entities[:, 0]


def rank_with_cleanlab(dataset, log_probabilities, work_directory):
    """Return the first token of each entity, or the O token, that cleanlab flags, worst first."""
    path = work_directory / "audit.npz"
    arrays = {"labels": dataset.gold.codes, "probabilities": np.exp(log_probabilities)}
    np.savez(path, offsets=dataset.sentences.offsets, **arrays)
    token_indices = call_peer("rank_label_issues", path)
    return list(dict.fromkeys((dataset.gold.find_entity(index) or [index])[0] for index in token_indices))


def format_hits(ranking, planted_starts):
    return " / ".join(str(np.isin(ranking[:count], planted_starts).sum()) for count in (100, 300, 600))


def run_benchmarks(inputs):
    glove = core.load(inputs.convert_glove(".wsv"))
    dataset = core.read_labelled(inputs.get_ner_path("val"))
    dataset, planted_starts = plant_errors(
        dataset.select_sentences(dataset.sentences.offsets[1:] <= TOKEN_COUNT)
    )
    core.train_tagger(dataset, glove, epochs=1)  # Compile the kernels.
    training_seconds, log_probabilities = time_call(predict_out_of_fold, dataset, glove)
    ranking_seconds, issues = time_call(rank_label_issues, dataset, log_probabilities)
    hits = format_hits([issue.span.start for issue in issues], planted_starts)
    notes = f"planted errors in the top 100 / 300 / 600: {hits}"
    if call_peer("has_module", "cleanlab"):
        ranking = rank_with_cleanlab(dataset, log_probabilities, inputs.work_directory)
        notes += f"; cleanlab {format_hits(ranking, planted_starts)}"
    yield Row(f"audit {TOKEN_COUNT:,} tokens", "Python", training_seconds + ranking_seconds, notes=notes)
