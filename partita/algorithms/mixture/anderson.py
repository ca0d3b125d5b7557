"""Converge one EM run from near its optimum, by Anderson acceleration.

See Fang and Saad (2009), "Two classes of multisecant methods for nonlinear acceleration"; this is
their type I. Each iteration is one EM step, where SQUAREM takes three, and it extrapolates along
several directions at once. That saves passes over a large table.

A secant method converges to any fixed point, so on a ridge of the likelihood it heads downhill to a
saddle. The step is therefore reversed along the directions in which EM diverges, as in the
saddle-free Newton method of Dauphin and others (2014), and it is bounded by a trust region.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from partita.algorithms.mixture.em import OK, EMMapping, EMRun, run_em
from partita.algorithms.run import RunContext
from partita.arrays import Floats

HISTORY_LENGTH = 14
MIN_CONVERGENCE_HISTORY = 3  # A small gain from a shorter history does not indicate convergence.
INITIAL_MAX_STEP_LENGTH = 30.0  # In EM steps, along any one direction.
RANK_TOLERANCE = 1e-6  # Of the normalised differences of states.


def converge_run(
    family: EMMapping, em_run: EMRun, tol: float, max_iter: int, run: RunContext
) -> EMRun:
    """Continue `em_run` until an extrapolated step improves it by at most tol·(1 + |objective|)."""
    if em_run.achieved_tol <= tol:
        return em_run
    if em_run.next_state is None:
        (em_run,) = run_em(family, [em_run], tol, 1, run)
    history = deque[EMRun](maxlen=HISTORY_LENGTH)  # The other states that have had an EM step.
    em_run, max_length = replace(em_run, achieved_tol=np.inf), INITIAL_MAX_STEP_LENGTH
    was_gain_small = False
    while em_run.status == OK and em_run.iteration_count < max_iter:
        state, length = _extrapolate_history(em_run, list(history), max_length)
        (trial,) = run_em(family, [replace(em_run, state=state, next_state=None)], tol, 1, run)
        trial = replace(trial, iteration_count=em_run.iteration_count + 1)
        gain = trial.objective - em_run.objective
        threshold = max(tol * (1 + abs(em_run.objective)), em_run.min_improvement)
        is_conclusive = len(history) >= MIN_CONVERGENCE_HISTORY and length < max_length
        if gain >= 0 or not history:
            history.append(em_run)
            em_run, max_length = trial, max(max_length, 2 * length)
        else:
            em_run = replace(em_run, iteration_count=trial.iteration_count)
            max_length = max(length / 4, 1.0)
            if length <= 1:  # A plain EM step follows, which cannot lower the objective.
                history.clear()
            elif trial.status == OK:
                history.append(trial)
        is_gain_small = abs(gain) <= threshold
        if is_gain_small and (is_conclusive or was_gain_small):
            return replace(em_run, achieved_tol=tol)
        was_gain_small = is_gain_small
    return em_run


@np.errstate(all="ignore")  # Overflow in an extrapolated state shows in its status.
def _extrapolate_history(
    em_run: EMRun, history: list[EMRun], max_length: float
) -> tuple[Floats, float]:
    """Return the next state, and its longest step in units of an EM step, at most `max_length`."""
    assert em_run.next_state is not None
    if not history:
        return em_run.next_state, 1.0
    differences = np.array([other.state for other in history]) - em_run.state
    next_differences = np.array([other.next_state for other in history]) - em_run.next_state
    norms = np.linalg.norm(differences, axis=1, keepdims=True) + 1e-300
    differences, next_differences = differences / norms, next_differences / norms
    targets = np.vstack([differences - next_differences, em_run.next_state - em_run.state])
    if not np.isfinite(targets).all():  # A run that is about to degenerate.
        return em_run.next_state, 1.0
    solution = np.linalg.lstsq(differences.T, targets.T, RANK_TOLERANCE)[0]
    # The eigenvalues are 1 - EM's rates of convergence, in the span of the differences.
    eigenvalues, directions = np.linalg.eig(solution[:, :-1])
    lengths = np.minimum(1 / np.abs(eigenvalues), max_length)
    phases = np.exp(-1j * np.angle(np.where(eigenvalues.real < 0, -eigenvalues, eigenvalues)))
    residuals = np.linalg.lstsq(directions, solution[:, -1])[0]
    weights = (directions @ (lengths * phases * residuals)).real
    return em_run.next_state + weights @ next_differences, float(lengths.max())
