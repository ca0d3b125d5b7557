"""Squared extrapolation (SQUAREM), which accelerates a slowly converging fixed-point iteration.

This is scheme S3 of Varadhan and Roland (2008), "Simple and globally convergent methods for
accelerating the convergence of any EM algorithm". The caller evaluates the extrapolated state,
and accepts it only if its objective is no worse than that of the plain iteration.

Leading axes index independent iterations, and the last axis holds a state of size s.
"""

import numpy as np

from partita.arrays import Floats, Mask

INITIAL_MAX_STEP_LENGTH = 4.0


def extrapolate_states(
    start: Floats, first: Floats, second: Floats, max_step_lengths: Floats | float
) -> tuple[Floats, Floats]:
    """Extrapolate from `start`, `first` = F(start) and `second` = F(first), each (..., s).

    Returns the extrapolated states (..., s) and the step lengths (...), which lie between 1 and
    `max_step_lengths`. A step length of 1 gives `second`.
    """
    difference = first - start
    second_difference = second - first - difference
    with np.errstate(divide="ignore", invalid="ignore"):  # fmax replaces 0 / 0 at a fixed point.
        ratios = np.vecdot(difference, difference) / np.vecdot(second_difference, second_difference)
    step_lengths = np.fmin(np.fmax(np.sqrt(ratios), 1.0), max_step_lengths)
    lengths = step_lengths[..., None]
    return start + lengths * (2 * difference + lengths * second_difference), step_lengths


def update_max_step_lengths(
    max_step_lengths: Floats | float, step_lengths: Floats, is_accepted: Mask | bool
) -> Floats:
    """Return the next bounds (...): raised after an accepted step, lowered after a rejected one."""
    raised = np.maximum(max_step_lengths, 3 * step_lengths)
    return np.where(is_accepted, raised, np.maximum(step_lengths / 4, 1.0))
