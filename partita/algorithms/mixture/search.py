"""The steps of the search over EM starts for one k, which `rounds.py` applies to growing samples.

Many short runs followed by a few long ones is the em-EM strategy of Biernacki, Celeux and Govaert
(2003), "Choosing starting values for the EM algorithm". Here `pruning.py` decides which are short.

Each rule here saves EM steps or improves the fit, as `tests/mixture/test_search.py` checks.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from partita.algorithms.mixture.anderson import converge_run
from partita.algorithms.mixture.candidates import (
    compute_criteria,
    exclude_runs,
    filter_valid_runs,
    get_variant,
    merge_duplicate_runs,
    select_best_runs,
)
from partita.algorithms.mixture.em import OK, SPURIOUS, EMRun, MixtureFamily, run_em
from partita.algorithms.mixture.local_search import Budget, improve_locally
from partita.algorithms.mixture.outlying_groups import RARE_COMPONENT_WEIGHT
from partita.algorithms.mixture.pruning import Pruner
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler, WeightedSample
from partita.arrays import Floats

FIRST_SAMPLE_SIZE = 2000
MIN_LARGE_ROWS = 16_000  # Above this, passes over the rows dominate the time of a fit.
SCREENING_STEP_COUNT = 4  # EM steps after which the survivors of a sample are compared.
SHORT_RUN_STEP_COUNT = 10
FULL_START_K = 3  # With many variants, each gets a fraction FULL_START_K / k of the starts.
MIN_GAIN = 0.3  # In log L. A trial must exceed its variant's best run by this to replace it.
SAMPLE_GAIN_FACTOR = 10  # Multiplies MIN_GAIN on a sample, where a small gain is sampling error.
COARSE_TOLERANCE_FACTOR = 1000  # For runs that cannot be the best at their k.
CRITERION_MARGIN = 10.0  # A run within this of the best criterion could still become the best.
NEGLIGIBLE_DEFICIT_FRACTION = 0.01  # A run stops when a step recovers less of its deficit.
BEST_VARIANT_COUNT = 3  # The variants that are given components for outlying groups.
MAX_VARIANTS_FOR_FULL_SEARCH = 3  # With more, there is early stopping and less split and merge.
MIN_SPLIT_MERGE_STARTS = 5  # With fewer starts, only few variants on a small table get proposals.
MIN_SPLIT_MERGE_ROWS = 4  # For each component and each of its d + 1 coefficients.
MIN_PROPOSAL_COUNT = 6  # Per round. At k = 3, that is every move.
MANY_VARIANT_PROPOSAL_COUNT = 4  # Per round. The variants also exchange their fits.
MAX_PROPOSAL_FACTOR = 3  # With few variants on a small table, the most proposals per start.
MAX_SPLIT_MERGE_FAILURES = 2  # Consecutive rounds without improvement.
POLISH_IMPROVEMENT = 0.03  # In log L. Each variant's best run continues until a step gains less.

type _FinishedAndPruned = tuple[list[EMRun], list[EMRun]]


@dataclass(frozen=True)
class SearchOptions:
    criterion: str
    tol: float
    max_iter: int
    survivor_count: int  # Per variant, the most starts that continue to convergence.
    has_given_start: bool = False  # If so, each variant gets one run on all rows.
    start_count: int = 0  # Sets the budget for split and merge.


def draw_rescaled_sample(sampler: PrioritySampler, size: int) -> WeightedSample:
    """Draw `size` rows with a mean weight of 1, so that a component's weight counts its rows."""
    indices, weights = sampler.draw_sample(size)
    return WeightedSample(indices, weights / weights.mean())


def _optimise_until_valid(
    em_runs: list[EMRun], optimise: Callable[[list[EMRun]], _FinishedAndPruned]
) -> list[EMRun]:
    """Return the finished runs. A variant's pruned runs resume while none of those is valid."""
    results: list[EMRun] = []
    while em_runs:
        finished, pruned = optimise(em_runs)
        results += finished
        solved_variants = set(map(get_variant, filter_valid_runs(results)))
        em_runs = [em_run for em_run in pruned if em_run.variant not in solved_variants]
    return results


@dataclass(frozen=True)
class EMSearch:
    """The steps of the search, on the rows of `family`: a sample or the whole table."""

    family: MixtureFamily
    options: SearchOptions
    run: RunContext
    has_all_rows: bool = True

    def optimise_starts(self, states: list[Floats], has_local_search: bool) -> list[EMRun]:
        """Run each variant from `states`, then try to improve on the best runs."""
        em_runs = self.assign_starts(states)
        if len(em_runs) > self.options.survivor_count * len(self.family.variant_names):
            em_runs = merge_duplicate_runs(self.run_coarse_em(em_runs, 1), 1e-9)
            em_runs = _optimise_until_valid(
                em_runs, partial(self.converge_with_pruning, incumbents=[])
            )
        else:
            em_runs = self._converge_coarsely(em_runs)
        if has_local_search:
            em_runs += improve_locally(self, filter_valid_runs(em_runs), self._choose_budget())
        return self._merge_converged_runs(em_runs)

    def assign_starts(self, states: list[Floats]) -> list[EMRun]:
        """Many variants divide `states` among them, since they exchange their fits afterwards."""
        variant_count, count = len(self.family.variant_names), len(states)
        if self._has_many_variants:
            fraction = max(FULL_START_K / self.family.k, 1 / variant_count)
            count = min(count, max(math.ceil(fraction * count), 2))
        return [
            EMRun(variant, states[(variant * count + index) % len(states)])
            for variant in range(variant_count)
            for index in range(count)
        ]

    def converge_with_pruning(
        self, em_runs: list[EMRun], incumbents: list[EMRun]
    ) -> _FinishedAndPruned:
        """Converge the runs that may beat the others and the incumbent of their variant."""
        targets = np.full(len(self.family.variant_names), -np.inf)
        for best in incumbents:
            targets[best.variant] = best.objective + self.min_gain
        mean_count = len(em_runs) / len(set(map(get_variant, em_runs)))
        min_count = 1 if incumbents else self.options.survivor_count
        finished, pruned = self.run_pruned_em(
            em_runs, Pruner(targets, mean_count, min_count, self.min_gain / 10)
        )
        return finished if self._has_many_variants else self.mark_spurious(finished), pruned

    def run_pruned_em(self, em_runs: list[EMRun], pruner: Pruner) -> _FinishedAndPruned:
        max_iter = self.options.max_iter
        em_runs = run_em(self._coarse_family, em_runs, self._coarse_tol, max_iter, self.run, pruner)
        pruned = [
            em_run
            for em_run in filter_valid_runs(em_runs)
            if em_run.achieved_tol == np.inf and em_run.iteration_count < max_iter
        ]
        return exclude_runs(em_runs, pruned), pruned

    @property
    def min_gain(self) -> float:
        return MIN_GAIN * (1 if self.has_all_rows else SAMPLE_GAIN_FACTOR)

    def add_outlying_groups(self, em_runs: list[EMRun], sampler: PrioritySampler) -> list[EMRun]:
        """Add runs that give a component to each small, distant group that the samples missed.

        Each such component replaces the merged pair. Only the best variants are tried.
        """
        em_runs = self.run_coarse_em(em_runs, 1)
        best_runs = self._select_best_variants(em_runs)
        if not best_runs:
            return em_runs
        merged_family, variant, merged_state = self.family, best_runs[0].variant, best_runs[0].state
        groups = self._coarse_family.find_outlying_groups(variant, merged_state, self.run)
        rare_count = self._count_rare_components(best_runs[0]) if groups else 0
        for count in range(1, min(len(groups) + 1, self.family.k)):
            merge = self._merge_best_pair(merged_family, variant, merged_state, sampler)
            if merge is None:
                break
            merged_family, merged_state = merge
            state = merged_family.append_components(merged_state, groups[:count])
            # The second step removes the groups' rows from the merged components.
            trials = self.run_coarse_em([EMRun(best.variant, state) for best in best_runs], 2)
            improved = exclude_runs(select_best_runs(best_runs + trials, 1), best_runs)
            if not improved and count > rare_count:
                break
            em_runs += improved
            best_runs = select_best_runs(best_runs + improved, 1)
        return em_runs

    def propagate_rare_components(self, em_runs: list[EMRun]) -> list[EMRun]:
        """Start each variant from the best run, if a component is too rare for the first sample."""
        best_runs, variant_count = (
            self._select_best_variants(em_runs),
            len(self.family.variant_names),
        )
        if not best_runs or variant_count == 1:
            return em_runs
        best = best_runs[0]
        if not self._count_rare_components(best):
            return em_runs
        variants = [variant for variant in range(variant_count) if variant != best.variant]
        return em_runs + self.run_coarse_em([EMRun(variant, best.state) for variant in variants], 1)

    def continue_survivors(self, em_runs: list[EMRun], growth_factor: float) -> list[EMRun]:
        """Continue runs from a sample `growth_factor` times smaller. Poor variants stop early."""
        em_runs = self.run_coarse_em(em_runs, 1)
        best_score, continued, stopped = max(map(self.compute_score, em_runs)), [], []
        can_stop_early = self._has_many_variants and (self._is_large or not self.has_all_rows)
        for best in select_best_runs(em_runs, 1):
            min_improvement = self._compute_min_improvement(best, best_score) * can_stop_early
            # The expected gain in log L from refitting the smaller sample's estimates.
            expected_gain = self.family.count_parameters(best.variant) * (growth_factor - 1) / 2
            if min_improvement > expected_gain:
                stopped.append(replace(best, achieved_tol=self._coarse_tol))
            else:
                continued += [
                    replace(em_run, min_improvement=min_improvement)
                    for em_run in em_runs
                    if em_run.variant == best.variant
                ]
        if len(continued) > len(set(map(get_variant, continued))):
            continued = self.run_coarse_em(continued, SCREENING_STEP_COUNT)
            continued = merge_duplicate_runs(continued, 1e-9)
        continued = _optimise_until_valid(continued, self._converge_best)
        return [replace(em_run, min_improvement=0.0) for em_run in continued] + stopped

    def polish_variants(self, em_runs: list[EMRun]) -> list[EMRun]:
        """Give each variant's best run a short run more, if the coarse tolerance is loose in log L.

        That tolerance is relative, so on thousands of rows it can leave a unit of BIC.
        """
        if self._is_large or self.options.tol == self._coarse_tol:
            return em_runs
        selected = [
            best
            for best in select_best_runs(filter_valid_runs(em_runs), 1)
            if self._coarse_tol * abs(best.objective) > POLISH_IMPROVEMENT
            and best.iteration_count + SHORT_RUN_STEP_COUNT <= self.options.max_iter
        ]
        starts = [
            replace(r, iteration_count=0, min_improvement=POLISH_IMPROVEMENT) for r in selected
        ]
        results = run_em(self._coarse_family, starts, 0, SHORT_RUN_STEP_COUNT, self.run)
        return exclude_runs(em_runs, selected) + [
            replace(
                result,
                iteration_count=best.iteration_count + result.iteration_count - 1,
                achieved_tol=best.achieved_tol,
                min_improvement=0.0,
            )
            for best, result in zip(selected, results, strict=True)
        ]

    def refine_best(self, em_runs: list[EMRun], sampler: PrioritySampler | None) -> list[EMRun]:
        """Converge to the full tolerance the runs within CRITERION_MARGIN of the best.

        With a `sampler`, many variants and many rows, runs with a redundant component stop early.
        """
        if not filter_valid_runs(em_runs):
            spurious = select_best_runs([each for each in em_runs if each.status == SPURIOUS], 1)
            return exclude_runs(em_runs, spurious) + self.mark_spurious(self._run_em(spurious))
        refined: list[EMRun] = []
        margin = np.inf if self.options.has_given_start else CRITERION_MARGIN
        while True:  # The best score falls if a refined run is spurious or degenerates.
            min_score = max(map(self.compute_score, em_runs + refined)) - margin
            selected = [
                em_run
                for em_run in filter_valid_runs(em_runs)
                if self.compute_score(em_run) >= min_score
            ]
            if not selected:
                return em_runs + refined
            em_runs = exclude_runs(em_runs, selected)
            if sampler and self._has_many_variants and self.family.rows.n > 2 * FIRST_SAMPLE_SIZE:
                refined += self.mark_spurious(self._run_em_unless_overfitted(selected, sampler))
            else:
                refined += self.mark_spurious(self._run_em(selected))

    def run_coarse_em(self, em_runs: list[EMRun], step_count: int | None = None) -> list[EMRun]:
        """Run EM to the coarse tolerance, or until each run has taken `step_count` steps."""
        return self._run_em(em_runs, step_count, self._coarse_tol)

    def _converge_coarsely(self, em_runs: list[EMRun]) -> list[EMRun]:
        """Run EM to the coarse tolerance. With many variants, `refine_best` marks spurious runs."""
        if (
            self._is_large
            and self.has_all_rows
            and len(self.family.variant_names) == len(em_runs) == 1
        ):
            return self.mark_spurious(self._run_em(em_runs))  # A pause would lose its history.
        em_runs = self.run_coarse_em(em_runs)
        return em_runs if self._has_many_variants else self.mark_spurious(em_runs)

    def _converge_best(self, em_runs: list[EMRun]) -> _FinishedAndPruned:
        best_runs = select_best_runs(em_runs, 1)
        return self._converge_coarsely(best_runs), exclude_runs(em_runs, best_runs)

    def _choose_budget(self) -> Budget:
        """A round of k - 1 proposals splits each component once."""
        family, start_count = self.family, self.options.start_count
        n, k = len(family.row_weights), family.k
        if max(n, family.total_weight) < MIN_SPLIT_MERGE_ROWS * k * (
            family.effective_dimension + 1
        ):
            return Budget(0, 1)
        if self.has_all_rows and n <= FIRST_SAMPLE_SIZE and not self._has_many_variants:
            return Budget(start_count * min(k // 2, MAX_PROPOSAL_FACTOR), MAX_SPLIT_MERGE_FAILURES)
        if start_count < MIN_SPLIT_MERGE_STARTS:
            return Budget(0, 1)
        if self._has_many_variants:
            return Budget(MANY_VARIANT_PROPOSAL_COUNT, 1)
        return Budget(max(k - 1, MIN_PROPOSAL_COUNT), MAX_SPLIT_MERGE_FAILURES)

    def _run_em_unless_overfitted(
        self, em_runs: list[EMRun], sampler: PrioritySampler
    ) -> list[EMRun]:
        """Converge the runs, but stop early those that score far below a fit with k - 1 components.

        With a redundant component, EM takes hundreds of steps to reach a fit that is not selected.
        """
        em_runs = self._run_em(em_runs, 2 * SHORT_RUN_STEP_COUNT)
        slow_runs = [each for each in filter_valid_runs(em_runs) if each.achieved_tol == np.inf]
        if not slow_runs:
            return em_runs
        best, merged_score = max(slow_runs, key=self.compute_score), -np.inf
        if merge := self._merge_best_pair(self.family, best.variant, best.state, sampler):
            search = replace(self, family=merge[0])
            (merged,) = search.run_coarse_em([EMRun(best.variant, merge[1])], SHORT_RUN_STEP_COUNT)
            merged_score = search.compute_score(merged)
        continued = [
            replace(em_run, min_improvement=self._compute_min_improvement(em_run, merged_score))
            for em_run in slow_runs
        ]
        return exclude_runs(em_runs, slow_runs) + self._run_em(continued)

    def _merge_best_pair(
        self, family: MixtureFamily, variant: int, state: Floats, sampler: PrioritySampler
    ) -> tuple[MixtureFamily, Floats] | None:
        """Return the family with k - 1 components and its state that fits a sample best, if any."""
        family, states = family.merge_component_pairs(state)
        # With the table's total weight, so that a rare component is not too small in the sample.
        sample = family.take_rows(*sampler.draw_sample(FIRST_SAMPLE_SIZE))
        merges = run_em(sample, [EMRun(variant, state) for state in states], 0, 1, self.run)
        merges = select_best_runs(filter_valid_runs(merges), 1)
        return (family, merges[0].state) if merges else None

    def _select_best_variants(self, em_runs: list[EMRun]) -> list[EMRun]:
        """Return the best valid run of each of the BEST_VARIANT_COUNT best variants, best first."""
        best_runs = select_best_runs(filter_valid_runs(em_runs), 1)
        return sorted(best_runs, key=self.compute_score, reverse=True)[:BEST_VARIANT_COUNT]

    def _count_rare_components(self, em_run: EMRun) -> int:
        weights = self.family.build_params(em_run.variant, em_run.state)["weights"]
        return int((weights[: self.family.k] < RARE_COMPONENT_WEIGHT).sum())

    def _compute_min_improvement(self, em_run: EMRun, target_score: float) -> float:
        """Return a gain in log L that is negligible beside the deficit to `target_score`."""
        deficit = target_score - self.compute_score(em_run) if em_run.status == OK else 0.0
        return NEGLIGIBLE_DEFICIT_FRACTION * deficit / 2 if deficit > CRITERION_MARGIN else 0.0

    def compute_score(self, em_run: EMRun) -> float:
        if em_run.status != OK:
            return -np.inf
        return compute_criteria(self.family, em_run)[self.options.criterion]

    def _merge_converged_runs(self, em_runs: list[EMRun]) -> list[EMRun]:
        return merge_duplicate_runs(em_runs, COARSE_TOLERANCE_FACTOR * self.options.tol / 10)

    def mark_spurious(self, em_runs: list[EMRun]) -> list[EMRun]:
        """Set the status of the converged runs that are spurious. The test needs all rows."""
        valid = [index for index, em_run in enumerate(em_runs) if em_run.status == OK]
        if valid and self.has_all_rows and not self.options.has_given_start:
            variants = np.array([em_runs[index].variant for index in valid])
            states = np.array([em_runs[index].state for index in valid])
            for index in np.array(valid)[self.family.detect_spurious_fits(variants, states)]:
                em_runs[index] = replace(em_runs[index], status=SPURIOUS)
        return em_runs

    def _run_em(
        self, em_runs: list[EMRun], step_count: int | None = None, tol: float | None = None
    ) -> list[EMRun]:
        """Call `run_em`, by default with the options' `max_iter` and `tol`."""
        max_iter = min(step_count or self.options.max_iter, self.options.max_iter)
        if tol:
            return run_em(self._coarse_family, em_runs, tol, max_iter, self.run)
        family, tol = self._fine_family, self.options.tol
        if step_count or not self._is_large or self.options.has_given_start:
            return run_em(family, em_runs, tol, max_iter, self.run)
        return [converge_run(family, em_run, tol, max_iter, self.run) for em_run in em_runs]

    @cached_property
    def _fine_family(self) -> MixtureFamily:
        """On a small table, single precision would save little time."""
        return self.family.allow_rounding_error(self.options.tol if self._is_large else 0.0)

    @cached_property
    def _coarse_family(self) -> MixtureFamily:
        return self.family.allow_rounding_error(self._coarse_tol)

    @property
    def _is_large(self) -> bool:
        return len(self.family.row_weights) > MIN_LARGE_ROWS

    @property
    def _coarse_tol(self) -> float:
        return max(self.options.tol, min(COARSE_TOLERANCE_FACTOR * self.options.tol, 1e-5))

    @property
    def _has_many_variants(self) -> bool:
        return len(self.family.variant_names) > MAX_VARIANTS_FOR_FULL_SEARCH
