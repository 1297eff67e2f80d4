import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD

from wordscope.core.analysis.counts.spectrum import compute_spectrum
from wordscope.core.errors import InputError


def test_spectrum_matches_scikit_learn():
    table = np.random.default_rng(0).poisson(3, (30, 20)).astype(float)
    reference = TruncatedSVD(4, algorithm="arpack").fit(table)
    spectrum = compute_spectrum(table)
    low_rank = spectrum.compute_approximation(4)
    assert np.allclose(spectrum.singular_values[:4], reference.singular_values_)
    assert np.allclose(low_rank.table, reference.inverse_transform(reference.transform(table)))
    assert low_rank.relative_error == pytest.approx(np.linalg.norm(low_rank.residual) / np.linalg.norm(table))
    assert low_rank.retained_fraction == pytest.approx((low_rank.table**2).sum() / (table**2).sum())
    assert np.allclose(spectrum.compute_approximation(99).table, table)


def test_zero_table_has_zero_relative_error():
    assert compute_spectrum(np.zeros((1, 1))).compute_approximation(1).relative_error == 0


@pytest.mark.parametrize("table", [np.zeros((0, 3)), np.zeros((2001, 1)), np.array([[np.nan]])])
def test_spectrum_rejects_invalid_table(table):
    with pytest.raises(InputError, match="The table"):
        compute_spectrum(table)
