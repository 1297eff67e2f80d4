import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wordscope.core.utils.arrays import find_top_indices


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 3000), st.integers(0, 40), st.integers(1, 1000))
def test_top_indices_match_stable_sort(size, count, distinct_count):
    scores = np.random.default_rng(size).integers(distinct_count, size=size).astype(float)
    assert find_top_indices(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()
