import numpy as np
import pytest

from partita.algorithms.ranks import compute_fractions_below


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_fractions_equal_those_of_searchsorted(size):
    rng = np.random.default_rng(0)
    reference = np.sort(rng.normal(size=size).round(1))
    values = np.append(rng.normal(size=1001).round(1), [np.nan, np.inf, -np.inf])
    expected = reference.searchsorted(values) / size
    np.testing.assert_array_equal(compute_fractions_below(reference, values), expected)
