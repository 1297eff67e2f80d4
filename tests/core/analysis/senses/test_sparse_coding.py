import numpy as np
import pytest
from numpy.testing import assert_allclose

from wordscope.core.analysis.senses.sparse_coding import UNUSED, encode_vectors
from wordscope.core.utils.arrays import normalize_rows


@pytest.mark.parametrize("seed", range(3))
def test_matching_pursuit_returns_least_squares_weights(seed):
    rng = np.random.default_rng(seed)
    atoms = normalize_rows(rng.standard_normal((300, 16), np.float32))
    vectors = normalize_rows(rng.standard_normal((40, 16), np.float32))
    for vector, atom_indices, weights in zip(vectors, *encode_vectors(vectors, atoms, 5), strict=True):
        is_used = atom_indices != UNUSED
        assert atom_indices[0] == (atoms @ vector).argmax()
        assert (weights[is_used] > 0).all()
        assert_allclose(
            weights[is_used], np.linalg.lstsq(atoms[atom_indices[is_used]].T, vector)[0], atol=1e-4
        )
