from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.core.synthetic import make_name_embedding
from tests.core.tagging.taggers import EMBEDDING, MODELS, TRAINING_DATA, VALIDATION_DATA, get_tagger
from wordscope.core import (
    Cancelled,
    InputError,
    Progress,
    evaluate_tagger,
    explain,
    read_labelled,
    train_tagger,
)
from wordscope.core.tagging.model.features import Lexicon
from wordscope.core.tagging.model.position_weights import PositionRegularizer
from wordscope.core.tagging.model.trainer import TokenSampler
from wordscope.core.tagging.model.trainer_kernels import update_word_vectors
from wordscope.core.tagging.model.training import sweep_radius


@pytest.mark.parametrize(("model", "target"), list(product(MODELS, [None, "LOC"])))
def test_tagger_disambiguates_by_context(model, target):
    tagger = get_tagger(model, "concatenate", target)
    assert evaluate_tagger(tagger, VALIDATION_DATA, Progress()).f1 == 1
    tags = tagger.tag("Mr. Jordan visited Jordan today.").tags.get_names()
    assert tags[1:4] == ["O" if target else "B-PER", "O", "B-LOC"]


def test_word_order_and_radius_improve_f1():
    assert evaluate_tagger(get_tagger("linear", "sum"), VALIDATION_DATA, Progress()).f1 < 0.95
    scores = dict(sweep_radius(TRAINING_DATA, EMBEDDING, epochs=60))
    assert list(scores) == [0, 1, 2, 3, 4, 5]
    assert scores[0] < scores[2] == 1


@pytest.mark.parametrize(("model", "tune_vectors"), list(product(MODELS, [False, True])))
def test_tune_vectors_modifies_only_lexicon(model, tune_vectors):
    lexicon = get_tagger(model, tune_vectors=tune_vectors).lexicon
    assert (lexicon.vectors != Lexicon.from_embedding(EMBEDDING, []).vectors).any() == tune_vectors
    assert (EMBEDDING.vectors == make_name_embedding().vectors).all()


def test_seed_determines_parameters():
    first, same_seed, other_seed = (
        train_tagger(TRAINING_DATA, EMBEDDING, model="neural", epochs=2, seed=seed) for seed in (1, 1, 2)
    )
    assert (first.network.parameters == same_seed.network.parameters).all()
    assert (first.network.parameters != other_seed.network.parameters).any()


def test_training_reports_epochs_finishes_early_and_cancels():
    epochs = []

    def record_epoch(epoch):
        epochs.append(epoch)
        if epoch.number == 20:
            progress.finish_early()

    progress = Progress(on_preview=record_epoch)
    tagger = train_tagger(TRAINING_DATA, EMBEDDING, validation=VALIDATION_DATA, progress=progress)
    assert len(epochs) == tagger.info["settings"]["epochs"] == 20
    assert epochs[-1].loss < epochs[0].loss
    assert epochs[-1].validation_f1 == evaluate_tagger(tagger, VALIDATION_DATA, Progress()).f1
    progress.cancel()
    with pytest.raises(Cancelled):
        train_tagger(TRAINING_DATA, EMBEDDING, progress=progress)


def test_training_rejects_data_without_target_entities():
    with pytest.raises(InputError, match=r"\(LOC, PER\), got ORG"):
        train_tagger(TRAINING_DATA, EMBEDDING, target="ORG")
    with pytest.raises(InputError, match="no entities"):
        train_tagger(TRAINING_DATA.select_sentences(np.diff(TRAINING_DATA.sentences.offsets) == 3), EMBEDDING)


def test_vector_update_matches_adagrad_on_summed_gradients():
    rng = np.random.default_rng(0)
    word_ids = np.array([3, 1, 3, 0, 3])
    gradients = rng.standard_normal((5, 6), np.float32)
    vectors = rng.standard_normal((5, 4), np.float32)
    accumulators = np.full(5, 0.5, np.float32)
    summed = np.eye(5)[word_ids].T @ gradients[:, :4]
    summed[0] = 0
    expected_accumulators = accumulators + (summed**2).mean(axis=1)
    expected = vectors - 0.1 * summed / np.sqrt(expected_accumulators)[:, None]
    expected[0] = vectors[0]
    word_id_by_row = np.array([3, 0, 1, 2, 4, 3])
    offsets = np.array([0, 1, 2, 3, 5, 6])
    table = np.pad(vectors[word_id_by_row], [(0, 0), (0, 2)])
    sums = np.zeros_like(vectors)
    update_word_vectors(
        word_ids[:, None], gradients, table, offsets, word_id_by_row.argsort(), sums, accumulators, 0.1
    )
    assert_allclose(table, np.pad(expected[word_id_by_row], [(0, 0), (0, 2)]), atol=1e-6)
    assert_allclose(accumulators, expected_accumulators, atol=1e-6)
    assert not sums.any()


@pytest.mark.parametrize("model", MODELS)
def test_contributions_sum_to_zero_over_classes(model):
    tagger = get_tagger(model)
    explanation = explain(tagger, tagger.tag("Mr. Jordan left"), 1)
    assert_allclose(explanation.contributions.sum(axis=1), 0, atol=1e-4)
    assert explanation.logits.max() > 0


def test_gradient_of_one_position_updates_its_side_and_own_part_decays_with_distance():
    weights = np.ones((7, 2, 3), np.float32)
    gradient = np.zeros_like(weights)
    gradient[5] = -1
    PositionRegularizer(weights, 0, 2).apply_gradient(gradient.ravel(), 0.1)
    own = [0.8, 0.9, 1, 1, 1, 0.9, 0.8]
    shared = 0.05 * np.array([0, 0, 0, 1, 1, np.exp(-1 / 6), np.exp(-4 / 6)])
    assert_allclose(weights.reshape(7, -1).T, [own + shared] * 6, atol=1e-5)


def test_tokens_of_longer_entities_have_lower_weights(tmp_path):
    (path := tmp_path / "a.conll").write_text(
        "Ada B-PER\nleft O\nLa B-LOC\nPaz I-LOC\nDel I-LOC\nSur I-LOC\n"
    )
    data = read_labelled(path)
    ((indices, weights),) = TokenSampler(data, data.gold.codes, -1).iter_batches(np.random.default_rng(0))
    assert_allclose(weights[indices.argsort()], np.array([2, 1, 0.5, 0.5, 0.5, 0.5]) / 5)
