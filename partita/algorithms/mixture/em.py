"""The EM algorithm (Dempster, Laird and Rubin, 1977), for a batch of runs of any mixture family.

Each pair of EM steps is extrapolated by SQUAREM (Varadhan and Roland, 2008). An extrapolation is
accepted only if it does not lower the objective.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self, TypedDict

import numpy as np

from partita.algorithms.mixture.class_logit import ClassLogit
from partita.algorithms.mixture.features import FeatureRows, Posterior
from partita.algorithms.mixture.pruning import Pruner
from partita.algorithms.run import RunContext
from partita.algorithms.squarem import (
    INITIAL_MAX_STEP_LENGTH,
    extrapolate_states,
    update_max_step_lengths,
)
from partita.arrays import Floats, Ints, Mask

# The status of a run. Plain integers, because kernels write them into arrays.
OK, TOO_SMALL, SINGULAR, SPURIOUS = range(4)

EMPTY_COMPONENT_SIZE = 1e-6  # In rows; a component below this size is empty.


class MixtureParams(TypedDict):
    """The stored parameters that every family has."""

    weights: Floats  # (k,), or (k + 1,) with a noise component: the mixing proportions.


class EMStep(NamedTuple):
    """One EM step from each of m states. All fields but the first describe those input states."""

    next_states: Floats  # (m, s)
    objectives: Floats  # (m,): the log-likelihood, plus the log prior density if there is a prior.
    log_totals: Floats  # (m, 3), as in `SufficientStatistics`.
    statuses: Ints  # (m,)


class EMMapping(Protocol):
    """What `run_em` iterates."""

    def compute_em_step(self, variants: Ints, states: Floats, run: RunContext) -> EMStep:
        """Perform one EM step from each of states (m, s), whose variants are (m,)."""


class MixtureFamily(EMMapping, Protocol):
    """Mixtures of k components on fixed rows, in one or more variants such as covariance models.

    A state is a vector (s,) that parameterises one mixture independently of the rows. Every
    vector is either a valid mixture of the variant or gets a status other than OK, so states can
    be extrapolated freely. A `variant` argument is an index into `variant_names`.
    """

    @property
    def k(self) -> int: ...

    @property
    def variant_names(self) -> Sequence[str | None]: ...

    @property
    def rows(self) -> FeatureRows: ...

    @property
    def has_linear_log_density(self) -> bool:
        """Whether `rows.compute_e_step` is its whole E-step, so that `rows` holds all its data."""

    @property
    def class_logit(self) -> ClassLogit | None:
        """The model of the mixing weights, if there are covariates. `params` then has `logits`."""

    @property
    def row_weights(self) -> Floats: ...

    @property
    def total_weight(self) -> float: ...

    @property
    def effective_dimension(self) -> int:
        """The approximate number of variables that one component models."""

    @property
    def log_jacobian(self) -> float:
        """The term that converts a log-likelihood from standardised units to the input's units."""

    def take_rows(self, indices: Ints, row_weights: Floats) -> Self:
        """Return the same family on a subset of the rows, with new weights."""

    def allow_rounding_error(self, max_error: float) -> Self:
        """Return the same family, whose log L may be off by about `max_error` per row."""

    def count_parameters(self, variant: int) -> int:
        """Return the number of free parameters."""

    def build_state(self, responsibilities: Floats) -> Floats:
        """Return the state that an M-step gives for responsibilities (k, n)."""

    def smooth_probabilities(self, state: Floats, pseudo_count: float) -> Floats:
        """Add `pseudo_count`, a fraction of the total weight, to the count of every level.

        EM cannot raise a probability that is 0 because a sample lacked the level.
        """

    def propose_split_merge_states(
        self, variants: Ints, states: Floats, indices: Ints, run: RunContext
    ) -> Floats:
        """Return states (m, count, s) that differ from states (m, s) in up to three components.

        indices (m, count) number the proposals, of which the first are the most promising. A
        family that has none returns (m, 0, s).
        """

    def merge_component_pairs(self, state: Floats) -> tuple[Self, list[Floats]]:
        """Return the family with k - 1 components, and its state for each merged pair, if any."""

    def duplicate_largest_component(self, state: Floats) -> Floats:
        """Return a state with k + 1 components and the same density."""

    def find_outlying_groups(self, variant: int, state: Floats, run: RunContext) -> list[Ints]:
        """Return the row indices of each small, distant group that `state` does not explain."""

    def append_components(self, state: Floats, groups: list[Ints]) -> Floats:
        """Return `state` with a new component for each group from `find_outlying_groups`."""

    def detect_spurious_fits(self, variants: Ints, states: Floats) -> Mask:
        """Return which of states (m, s) have a small component that may be a chance artefact."""

    def build_params(self, variant: int, state: Floats) -> MixtureParams:
        """Return the parameters to store. May raise `DegenerateFit`."""

    def compute_posterior(self, params: Any, run: RunContext) -> Posterior:
        """Return the per-row results, for `params` from `build_params`."""

    def draw_rows(self, params: Any, labels: Ints, rng: np.random.Generator) -> Self:
        """Return the family on simulated rows, each from the component in labels (n,).

        Weights, predictors, covariates and the positions of missing values are kept.
        """


@dataclass(slots=True)  # Not frozen, which is several times slower to construct.
class EMRun:
    """The progress of EM from one start. It is never modified."""

    variant: int
    state: Floats  # (s,)
    objective: float = -np.inf
    log_likelihood: float = -np.inf
    log_max_responsibility: float = 0.0  # Summed over the rows; ICL is BIC plus twice this.
    entropy: float = 0.0  # Of the responsibilities, summed over the rows.
    status: int = OK
    iteration_count: int = 0  # EM steps on the current rows.
    achieved_tol: float = np.inf  # The tolerance that it met on those rows; inf if not converged.
    start_count: int = 1  # The number of starts that converged to this run.
    next_state: Floats | None = None  # The result of the last EM step, to resume from.
    min_improvement: float = 0.0  # A smaller improvement ends the run, whatever the tolerance.

    @property
    def cost(self) -> float:
        return -self.objective


def run_em(
    family: EMMapping, em_runs: Sequence[EMRun], tol: float, max_iter: int, run: RunContext,
    pruner: Pruner | None = None,
) -> list[EMRun]:  # fmt: skip
    """Continue each run until it converges, degenerates, is pruned or has `max_iter` EM steps.

    A run has converged when an extrapolated step improves it by at most tol·(1 + |objective|).
    """
    if not em_runs:
        return []
    results = list(em_runs)
    # The indices in `results` of the unfinished runs. Similar variants share tiles of the E-step.
    active = np.argsort([em_run.variant for em_run in em_runs], kind="stable")
    em_runs = [em_runs[index] for index in active.tolist()]
    variants = np.array([em_run.variant for em_run in em_runs])
    states = np.array([em_run.state for em_run in em_runs])
    iteration_counts = np.array([em_run.iteration_count or 1 for em_run in em_runs])
    min_improvements = np.array([em_run.min_improvement for em_run in em_runs])
    min_improvements = np.maximum(min_improvements, pruner.min_improvement if pruner else 0.0)
    max_step_lengths = np.full(len(em_runs), INITIAL_MAX_STEP_LENGTH)
    is_converged, gains = np.zeros(len(em_runs), bool), None
    with np.errstate(all="ignore"):  # Overflow in an extrapolated state shows in its status.
        step = _restore_last_step(em_runs) or _compute_checked_step(family, variants, states, run)
        while True:
            is_finished = is_converged | (step.statuses != OK) | (iteration_counts >= max_iter)
            if pruner and gains is not None:
                is_finished |= pruner.select_pruned_runs(
                    variants, step.objectives, gains, is_finished
                )
            if len(finished := is_finished.nonzero()[0]):
                stopped_runs = zip(
                    states.take(finished, axis=0), step.next_states.take(finished, axis=0),
                    *(array[finished].tolist() for array in (active, iteration_counts, *step[1:])),
                    np.where(is_converged[finished], tol, np.inf).tolist(), strict=True,
                )  # fmt: skip
                for state, next_state, index, count, value, totals, status, met_tol in stopped_runs:
                    start = results[index]
                    results[index] = EMRun(
                        start.variant, state, value, totals[0], totals[1], totals[2], status, count,
                        met_tol, start.start_count, next_state, start.min_improvement,
                    )  # fmt: skip
                if len(finished) == len(active):
                    return results
                kept = (~is_finished).nonzero()[0]
                active, variants = active[kept], variants[kept]
                iteration_counts, min_improvements = iteration_counts[kept], min_improvements[kept]
                max_step_lengths = max_step_lengths[kept]
                states = states.take(kept, axis=0)
                step = EMStep(*[array.take(kept, axis=0) for array in step])
            first_step, previous_states, states = step, states, step.next_states
            step = _compute_checked_step(family, variants, states, run)
            iteration_counts += 1
            gains = improvements = step.objectives - first_step.objectives
            if iteration_counts.max() + 2 <= max_iter:
                previous_objectives = step.objectives
                states, step, is_rejected = _apply_squarem_step(
                    family, variants, previous_states, states, step, max_step_lengths, run
                )
                improvements = step.objectives - previous_objectives
                gains = improvements + gains * is_rejected
                improvements[is_rejected] = np.inf
                iteration_counts += 2
            thresholds = np.maximum(tol * (1 + np.abs(step.objectives)), min_improvements)
            is_converged = improvements <= thresholds


def _restore_last_step(em_runs: Sequence[EMRun]) -> EMStep | None:
    """Return the step at which the runs stopped, or None if one has not taken a step."""
    if any(em_run.next_state is None for em_run in em_runs):
        return None
    return EMStep(
        np.array([em_run.next_state for em_run in em_runs]),
        np.array([em_run.objective for em_run in em_runs]),
        np.array([(r.log_likelihood, r.log_max_responsibility, r.entropy) for r in em_runs]),
        np.array([em_run.status for em_run in em_runs]),
    )


def _compute_checked_step(
    family: EMMapping, variants: Ints, states: Floats, run: RunContext
) -> EMStep:
    """Perform one EM step. An objective is -inf if and only if its status is not OK."""
    run.raise_if_cancelled()
    step = family.compute_em_step(variants, states, run)
    if np.count_nonzero(step.statuses) or not math.isfinite(sum(step.objectives.tolist())):
        step.statuses[~np.isfinite(step.objectives) & (step.statuses == OK)] = SINGULAR
        step.objectives[step.statuses != OK] = -np.inf
    return step


def _apply_squarem_step(
    family: EMMapping, variants: Ints, previous_states: Floats, states: Floats, step: EMStep,
    max_step_lengths: Floats, run: RunContext,
) -> tuple[Floats, EMStep, Mask]:  # fmt: skip
    """Extrapolate the last two EM steps, then stabilise the result with one more.

    Returns the new states (m, s), their step, and which runs overshot or are about to degenerate,
    whose small improvement does not indicate convergence. Updates `max_step_lengths` (m,) in place.
    """
    extrapolated, step_lengths = extrapolate_states(
        previous_states, states, step.next_states, max_step_lengths
    )
    trial_states, _, _, statuses = _compute_checked_step(family, variants, extrapolated, run)
    if len(invalid := statuses.nonzero()[0]):
        trial_states[invalid] = step.next_states[invalid]
    trial_step = _compute_checked_step(family, variants, trial_states, run)
    is_degenerate = trial_step.statuses != OK
    is_accepted = (trial_step.objectives >= step.objectives) & (step.statuses == OK)
    if len(worse := (~is_accepted).nonzero()[0]):
        for target, source in zip((trial_states, *trial_step), (states, *step), strict=True):
            target[worse] = source[worse]
    is_accepted[invalid] = False
    max_step_lengths[:] = update_max_step_lengths(max_step_lengths, step_lengths, is_accepted)
    return trial_states, trial_step, (~is_accepted & (step_lengths > 1)) | is_degenerate
