"""Improve each variant's best EM run, by rounds of trials that start near good fits.

A trial starts from a split and merge of the variant's own best run, or from the best run of another
variant. The variants have different local optima, so such a warm start often escapes one.
"""

from typing import NamedTuple, Protocol

import numpy as np

from partita.algorithms.mixture.candidates import filter_valid_runs, get_variant, select_best_runs
from partita.algorithms.mixture.em import EMRun, MixtureFamily
from partita.algorithms.run import RunContext
from partita.arrays import Ints

MIN_ROUND_LIMIT = 6  # The limit on rounds is k, but at least this.
WARM_START_COUNT = 4  # Per variant and round, the warm starts that continue after one EM step.


class Budget(NamedTuple):
    """The split and merge proposals of each variant. Without any, there is one round."""

    proposal_count: int  # Per round.
    max_failure_count: int  # Consecutive rounds without improvement that end its proposals.


class Optimiser(Protocol):
    """The part of `EMSearch` that runs the trials."""

    @property
    def family(self) -> MixtureFamily: ...

    @property
    def run(self) -> RunContext: ...

    @property
    def min_gain(self) -> float: ...

    def run_coarse_em(self, em_runs: list[EMRun], step_count: int | None = None) -> list[EMRun]: ...

    def converge_with_pruning(
        self, em_runs: list[EMRun], incumbents: list[EMRun]
    ) -> tuple[list[EMRun], list[EMRun]]: ...


def improve_locally(optimiser: Optimiser, em_runs: list[EMRun], budget: Budget) -> list[EMRun]:
    """Return the further optima that trials reach from each variant's best of `em_runs`."""
    family, best_runs, results = optimiser.family, select_best_runs(em_runs, 1), list[EMRun]()
    variant_count, improved = len(family.variant_names), best_runs
    failure_counts = np.zeros(variant_count, np.int64)
    for round_index in range(max(family.k, MIN_ROUND_LIMIT) if budget.proposal_count else 1):
        warm_runs = [
            EMRun(variant, source.state, start_count=0)
            for variant in range(variant_count)
            for source in improved
            if source.variant != variant
        ]
        active = [r for r in best_runs if failure_counts[r.variant] < budget.max_failure_count]
        if not (warm_runs or active):
            break
        run = optimiser.run.branch("regroup", family.k, round_index)
        proposals = _propose_runs(family, active, failure_counts, budget.proposal_count, run)
        trials = optimiser.run_coarse_em(warm_runs + proposals, 1)
        warm_count = len(warm_runs)
        trials = select_best_runs(trials[:warm_count], WARM_START_COUNT) + trials[warm_count:]
        if trials := filter_valid_runs(trials):
            trials, _ = optimiser.converge_with_pruning(trials, best_runs)
        trials = select_best_runs(filter_valid_runs(trials), 1)
        results += trials
        targets = {best.variant: best.objective + optimiser.min_gain for best in best_runs}
        improved = [each for each in trials if each.objective > targets.get(each.variant, -np.inf)]
        failure_counts += 1
        failure_counts[list(map(get_variant, improved))] = 0
        best_runs = select_best_runs(best_runs + improved, 1)
    return results


def _propose_runs(
    family: MixtureFamily, em_runs: list[EMRun], failure_counts: Ints, count: int, run: RunContext
) -> list[EMRun]:
    """Return `count` proposals from each run, which follow those of its variant's failed rounds."""
    if not (em_runs and count):
        return []
    variants = np.array([em_run.variant for em_run in em_runs])
    states = np.array([em_run.state for em_run in em_runs])
    indices = count * failure_counts[variants, None] + np.arange(count)
    with np.errstate(all="ignore"):  # An invalid proposal fails in its first EM step.
        proposals = family.propose_split_merge_states(variants, states, indices, run)
    return [
        EMRun(em_run.variant, state, start_count=0)
        for em_run, run_proposals in zip(em_runs, proposals, strict=True)
        for state in run_proposals
    ]
