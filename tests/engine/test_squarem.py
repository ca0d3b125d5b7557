import numpy as np
import pytest

from partita.algorithms.squarem import extrapolate_states, update_max_step_lengths


def test_extrapolation_reaches_the_fixed_point_of_a_linear_contraction():
    fixed_point, start = np.array([3.0, -1.0]), np.array([10.0, 4.0])
    first, second = (fixed_point + 0.9**power * (start - fixed_point) for power in (1, 2))
    actual, step_length = extrapolate_states(start, first, second, 100.0)
    assert step_length == pytest.approx(10)
    assert actual == pytest.approx(fixed_point)


def test_step_lengths_are_bounded_per_iteration_and_finite_at_a_fixed_point():
    start = np.array([[1.0], [1.0], [0.0]])
    states, step_lengths = extrapolate_states(
        start, 0.9 * start, 0.81 * start, np.array([4.0, 1.0, 4.0])
    )
    assert step_lengths.tolist() == [4, 1, 1]
    assert states.ravel() == pytest.approx([0.36, 0.81, 0])


def test_the_bound_rises_after_an_accepted_step_and_falls_after_a_rejected_one():
    bounds = np.full(2, 4.0)
    assert update_max_step_lengths(bounds, bounds, np.array([True, False])).tolist() == [12, 1]
