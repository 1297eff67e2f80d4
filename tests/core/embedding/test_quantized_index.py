"""The quantized index must never change a result."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.synthetic import make_random_embedding
from wordscope.core import Cancelled, Embedding, Progress, neighbors
from wordscope.core.embedding import quantized_index, ranking
from wordscope.core.embedding.expressions import build_analogy_terms
from wordscope.core.embedding.queries import Query
from wordscope.core.utils.arrays import normalize_rows

WORD_COUNT = 1500
DISTRIBUTIONS = {
    "isotropic": lambda vectors, rng: vectors,
    "shifted": lambda vectors, rng: vectors + 4,
    "dominant column": lambda vectors, rng: vectors * np.r_[60, np.ones(vectors.shape[1] - 1)],
    "near duplicates": lambda vectors, rng: vectors[rng.integers(100, size=WORD_COUNT)] + 0.01 * vectors,
    "integers": lambda vectors, rng: np.rint(vectors),
    "zero rows": lambda vectors, rng: vectors * (np.arange(WORD_COUNT) % 7 < 5)[:, None],
    "extreme norms": lambda vectors, rng: (
        vectors * np.r_[1, 1, 1, 10 ** rng.uniform(-25, 15, WORD_COUNT - 3)][:, None]
    ),
}
model_parameters = st.tuples(
    st.sampled_from(list(DISTRIBUTIONS)), st.integers(32, 130), st.integers(0, 10**6)
)
hypothesis_settings = settings(max_examples=80, derandomize=True, deadline=None, database=None)


@pytest.fixture
def zero_size_threshold(monkeypatch):
    monkeypatch.setattr(quantized_index, "MIN_VALUE_COUNT", 0)
    monkeypatch.setattr(quantized_index, "KERNEL_LOAD_COST_VALUES", 0)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quantized_index, "_QUANTIZE_BLOCK_VALUES", 40_000)
        patch.setattr(quantized_index, "_SCAN_BLOCK_VALUES", 40_000)
        patch.setattr(ranking, "_GATHER_BLOCK_VALUES", 4000)
        yield


def make_model_pair(distribution, dimensions, seed):
    """Return two equal embeddings, the second with a quantized index."""
    rng = np.random.default_rng(seed)
    vectors = DISTRIBUTIONS[distribution](rng.normal(size=(WORD_COUNT, dimensions)), rng)
    unindexed, indexed = (Embedding.of(map(str, range(WORD_COUNT)), vectors) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(quantized_index, "MIN_VALUE_COUNT", 0)
        indexed.quantized_index.build_codes()
    return unindexed, indexed


def has_index(model):
    return model.quantized_index._quantized is not None


@hypothesis_settings
@given(model_parameters)
def test_bounds_hold_even_along_a_residual(parameters):
    unindexed, indexed = make_model_pair(*parameters)
    quantized = indexed.quantized_index._quantized
    unit_vectors = unindexed.get_unit_vectors(slice(None))
    residual = unit_vectors[0] - quantized.scales[0] * quantized.codes[0, : unindexed.dimensions]
    for direction in (normalize_rows(residual), -normalize_rows(residual), unit_vectors[1]):
        lower, upper = indexed.quantized_index.compute_bounds(direction)
        exact = unindexed.vectors @ direction * unindexed.inverse_norms
        assert ((lower <= exact) & (exact <= upper)).all()
    assert np.median(upper - lower) < 0.06


@hypothesis_settings
@given(
    model_parameters,
    st.sampled_from([1, 10, 200, WORD_COUNT + 1]),
    st.booleans(),
    st.integers(0, WORD_COUNT - 1),
)
def test_answers_match_full_scan(parameters, top, keep_inputs, expected_row):
    unindexed, indexed = make_model_pair(*parameters)
    terms = build_analogy_terms([("0", "1")], "2")
    expected, actual = (
        Query.from_terms(model, terms).compute_answer(top, keep_inputs, str(expected_row))
        for model in (unindexed, indexed)
    )
    scores = ranking.compute_cosines(unindexed, normalize_rows(expected.query.vector), top)
    match_lists = ([*answer.matches, *answer.left_out, answer.expected] for answer in (actual, expected))
    for match, expected_match in zip(*match_lists, strict=True):
        assert match.score == pytest.approx(expected_match.score, abs=1e-6)
        # BLAS rounding depends on a row's position, so words with scores this close may swap ranks.
        ties = np.flatnonzero(np.abs(scores - expected_match.score) < 1e-6)
        assert int(match.word) in ties
        assert abs(match.rank - expected_match.rank) < len(ties)


def test_few_words_are_scored_exactly():
    unindexed, indexed = make_model_pair("isotropic", 100, 0)
    direction = unindexed.get_unit_vectors(0)
    exact, bounded = (ranking.compute_cosines(model, direction, 10) for model in (unindexed, indexed))
    assert 10 <= np.count_nonzero(np.abs(exact - bounded) < 1e-6) < 40


@pytest.mark.parametrize(("word_count", "dimensions"), [(300, 40), (9_999, 1000), (330_000, 31)])
def test_model_below_size_thresholds_is_never_indexed(word_count, dimensions):
    model = make_random_embedding(word_count, dimensions)
    model.prepare()
    assert all(model.quantized_index.compute_bounds(model.get_unit_vectors(0)) is None for _ in range(300))


@pytest.mark.parametrize(("word_count", "search_number"), [(10_000, 205), (20_000, 105)])
def test_large_model_is_indexed_at_search_5_plus_2_billion_over_value_count(word_count, search_number):
    model = make_random_embedding(word_count, dimensions=1000)
    for _ in range(search_number - 1):
        neighbors(model, "w0")
    assert not has_index(model)
    neighbors(model, "w0")
    assert has_index(model)


@pytest.mark.usefixtures("zero_size_threshold")
def test_index_build_is_cancellable_and_does_not_block_searches():
    model = make_random_embedding(dimensions=40)
    results_during_build = []

    def search_then_cancel(*_):
        results_during_build.extend(neighbors(model, "w0", 1)[0].word for _ in range(10))
        progress.cancel()

    progress = Progress(search_then_cancel)
    with pytest.raises(Cancelled):
        model.prepare(progress)
    assert not has_index(model)
    model.prepare()
    assert has_index(model)
    assert results_during_build == [neighbors(model, "w0", 1)[0].word] * 10


@pytest.mark.usefixtures("zero_size_threshold")
def test_low_memory_falls_back_to_full_scans(monkeypatch):
    monkeypatch.setattr(quantized_index, "has_free_memory", lambda _: False)
    model = make_random_embedding(dimensions=40)
    model.prepare()
    assert not has_index(model)
    assert len(neighbors(model, "w0")) == 10
