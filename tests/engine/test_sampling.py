"""Row samples."""

import numpy as np
import pytest

from partita.algorithms.sampling import PrioritySampler, sample_uniform_rows, sample_weighted_rows


@pytest.mark.parametrize("has_importance", [False, True])
def test_weighted_sum_over_a_sample_is_unbiased(has_importance):
    rng = np.random.default_rng(0)
    weights, values = rng.lognormal(size=500), rng.random(500)
    importance = rng.uniform(0.2, 5, 500) if has_importance else None
    samples = [PrioritySampler(weights, rng, importance).draw_sample(20) for _ in range(3000)]
    estimates = [sample.weights @ values[sample.indices] for sample in samples]
    assert np.mean(estimates) == pytest.approx(weights @ values, rel=0.03)


def test_samples_are_nested_and_have_the_requested_size():
    sampler = PrioritySampler(np.ones(5000), np.random.default_rng(0))
    small, large = sampler.draw_sample(100).indices, sampler.draw_sample(1000).indices
    assert (len(small), len(large)) == (100, 1000)
    assert set(small) < set(large)


def test_dominant_row_is_always_sampled_with_its_own_weight():
    weights = np.r_[1e9, np.ones(999)]
    sample = sample_weighted_rows(weights, 10, np.random.default_rng(0))
    assert (len(sample.indices), sample.indices[0], sample.weights[0]) == (10, 0, 1e9)


def test_sample_larger_than_the_table_is_the_table():
    weights, rng = np.array([1.0, 2.0, 3.0]), np.random.default_rng(0)
    indices, sample_weights = sample_weighted_rows(weights, 5, rng)
    assert indices.tolist() == sample_uniform_rows(3, 5, rng).tolist() == [0, 1, 2]
    assert sample_weights.tolist() == [1, 2, 3]


def test_uniform_sample_is_distinct_and_ascending():
    indices = sample_uniform_rows(100, 60, np.random.default_rng(0))
    assert len(indices) == 60
    assert (np.diff(indices) > 0).all()
