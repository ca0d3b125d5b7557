"""The parametric bootstrap likelihood-ratio test of k - 1 against k components (McLachlan, 1987).

The gain in log L depends on how thoroughly the larger model is searched. So the observed rows and
every replicate get the same search, from the same starts, and the test keeps its level.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from partita.algorithms.mixture.candidates import (
    exclude_runs,
    filter_valid_runs,
    get_variant,
    select_best_runs,
)
from partita.algorithms.mixture.em import OK, EMRun, EMStep, MixtureFamily, run_em
from partita.algorithms.mixture.features import (
    CHUNK_ROW_COUNT,
    LOG_TOTAL_COUNT,
    NO_ARRAY,
    FeatureRows,
    SufficientStatistics,
)
from partita.algorithms.mixture.model_selection import compute_design_effect
from partita.algorithms.mixture.search import CRITERION_MARGIN, NEGLIGIBLE_DEFICIT_FRACTION
from partita.algorithms.mixture.simulation import draw_categories
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Ints

MIN_START_COUNT = 6
SEED_ROW_COUNT = 3  # The random rows that distinguish a new component from the one that is split.
SEED_WEIGHT = 0.7  # Their fraction of its weight.
# Successive halving: the runs that each round continues, and the EM steps that they then have had.
ROUNDS = ((None, 9), (2, 21), (1, 61))
MIN_IMPROVEMENT = 0.005  # In log L; a run stops when an extrapolated step gains less.
MAX_BATCH_DRAWS = 50
MAX_BATCH_VALUES = 2**20  # Limits the memory of the replicates that are fitted together.


@dataclass(frozen=True)
class _StackedRows(FeatureRows):
    """Replicates of the rows. Each gets its own slice of the mixtures in a batch."""

    replicates: Sequence[tuple[FeatureRows, slice]]

    def compute_e_step(
        self, coefficients: Floats, run: RunContext, posterior_out: Floats | None = None
    ) -> SufficientStatistics:
        sums, is_selected = np.zeros(coefficients.shape), np.ones(len(coefficients), bool)
        log_totals = np.zeros((len(coefficients), LOG_TOTAL_COUNT))
        for rows, part in self.replicates:
            statistics = SufficientStatistics(sums[part], log_totals[part])
            for start in range(0, rows.n, CHUNK_ROW_COUNT):
                run.raise_if_cancelled()
                stop = min(start + CHUNK_ROW_COUNT, rows.n)
                rows._accumulate_chunk(
                    coefficients[part], is_selected[part], start, stop, statistics, NO_ARRAY
                )
        return SufficientStatistics(sums, log_totals)


@dataclass(frozen=True)
class _Replicates:
    """An `EMMapping` whose variants, in ascending order, index one family on different rows."""

    family: MixtureFamily  # Supplies k and all else but the data.
    replicates: Sequence[MixtureFamily]

    def compute_em_step(self, variants: Ints, states: Floats, run: RunContext) -> EMStep:
        parts, zeros = list(self._split_batch(variants)), np.zeros_like(variants)
        if self.family.has_linear_log_density:  # Then all replicates share one M-step.
            rows = self.family.rows
            stacked = _StackedRows(
                rows.values, rows.pairs, rows.codes, rows.indicator_count, rows.weights,
                [(replicate.rows, part) for replicate, part in parts], covariates=rows.covariates,
            )  # fmt: skip
            return _replace_fields(self.family, rows=stacked).compute_em_step(zeros, states, run)
        steps = [each.compute_em_step(zeros[part], states[part], run) for each, part in parts]
        return EMStep(*map(np.concatenate, zip(*steps, strict=True)))

    def _split_batch(self, variants: Ints) -> Iterator[tuple[MixtureFamily, slice]]:
        stop = 0
        for index, group in groupby(variants.tolist()):
            start, stop = stop, stop + len(list(group))
            yield self.replicates[index], slice(start, stop)


@dataclass(frozen=True)
class BootstrapTest:
    """One test. Its families have a single variant, and one row for each row of the table."""

    null_family: MixtureFamily  # With k - 1 components.
    family: MixtureFamily
    null_state: Floats
    has_sampling_weights: bool
    max_expanded_rows: int  # Frequency weights expand to this many rows, or the row count.
    run: RunContext
    starts: Sequence[Floats] = ()
    observed_gain: float = 0.0  # In log L.

    def prepare(self, fitted_gain: float) -> Self:
        """Return the test with its starts and its observed gain. May raise `DegenerateFit`.

        `fitted_gain` is that of the job's own, longer search. It replaces the observed gain only
        if BIC clearly prefers k, which is rare under the null hypothesis.
        """
        test = replace(self, starts=self._build_starts())
        gain = test._compute_gains(self.null_family, [self.null_family], MIN_IMPROVEMENT)[0]
        if fitted_gain > self._decisive_gain:
            gain = np.fmax(gain, fitted_gain)
        return replace(test, observed_gain=float(gain))

    def split_draws(self, draw_count: int) -> list[range]:
        """Divide the draws into batches, whatever the number of threads or workers."""
        rows = self.null_family.rows
        value_count = self._replicate_row_count * (1 + len(rows.values) + len(rows.codes))
        size = int(np.clip(MAX_BATCH_VALUES // value_count, 1, MAX_BATCH_DRAWS))
        return [range(draw_count)[start : start + size] for start in range(0, draw_count, size)]

    def count_exceedances(self, draws: range) -> tuple[int, int]:
        """Count the replicates that gain as much as the observed rows, and those fitted."""
        template, replicates = self._draw_replicates(draws)
        # A gain far beyond the decisive one is out of the reach of a run that improves slowly.
        deficit = self.observed_gain - self._decisive_gain
        min_improvement = max(MIN_IMPROVEMENT, NEGLIGIBLE_DEFICIT_FRACTION * deficit)
        gains = self._compute_gains(template, replicates, min_improvement)
        return int((gains >= self.observed_gain).sum()), int(np.isfinite(gains).sum())

    def _draw_replicates(self, draws: Sequence[int]) -> tuple[MixtureFamily, list[MixtureFamily]]:
        """Return the null family with one row per observation, and a replicate of it per draw."""
        template, weights = self.null_family, self.null_family.row_weights
        params: Any = template.build_params(0, self.null_state)
        if not self.has_sampling_weights and (weights != 1).any():
            n = self._replicate_row_count
            indices = weights.cumsum().searchsorted((np.arange(n) + 0.5) * weights.sum() / n)
            template = template.take_rows(indices, np.ones(n))
        if self.has_sampling_weights:  # This keeps any association of weights with components.
            probabilities = template.compute_posterior(params, self.run).probabilities
        elif template.class_logit:
            prior = template.class_logit.compute_prior(params["logits"], self.run)
            probabilities = prior.probabilities
        else:
            probabilities = params["weights"][None]
        shape = (len(params["weights"]), template.rows.n)
        cumulative = np.broadcast_to(probabilities.cumsum(axis=1).T, shape)
        rngs = (self.run.make_rng("draw", draw) for draw in draws)
        return template, [
            template.draw_rows(params, draw_categories(cumulative, rng), rng) for rng in rngs
        ]

    def _build_starts(self) -> list[Floats]:
        """Return states with k components, each of which halves one of a pilot replicate's."""
        (pilot,), rng = self._draw_replicates([-1])[1], self.run.make_rng("starts")
        params = self.null_family.build_params(0, self.null_state)
        responsibilities = pilot.compute_posterior(params, self.run).probabilities.T
        family, weights = _replace_fields(pilot, k=self.family.k), pilot.row_weights
        starts, null_k = [], pilot.k
        for index in range(max(MIN_START_COUNT, null_k)):
            component = index % null_k
            masses = responsibilities[component] * weights + 1e-300
            seed_counts = rng.multinomial(SEED_ROW_COUNT, masses / masses.sum())
            seeds = seed_counts * masses.sum() / (SEED_ROW_COUNT * weights)
            added = SEED_WEIGHT * seeds + (1 - SEED_WEIGHT) * responsibilities[component]
            start = np.insert(responsibilities, null_k, added / 2, axis=0)
            start[component] /= 2
            starts.append(family.smooth_probabilities(family.build_state(start), 1 / weights.sum()))
        return starts

    def _compute_gains(
        self, template: MixtureFamily, replicates: list[MixtureFamily], min_improvement: float
    ) -> Floats:
        """Return each replicate's gain in log L; NaN if its null model cannot be fitted."""
        null_runs = [
            EMRun(index, self.null_state, min_improvement=MIN_IMPROVEMENT)
            for index in range(len(replicates))
        ]
        null_runs = run_em(_Replicates(template, replicates), null_runs, 0, ROUNDS[-1][1], self.run)
        baselines = np.array([r.log_likelihood if r.status == OK else np.nan for r in null_runs])
        mapping = _Replicates(
            _replace_fields(self.family, rows=template.rows),
            [_replace_fields(replicate, k=self.family.k) for replicate in replicates],
        )
        em_runs = [
            EMRun(null_run.variant, start, min_improvement=min_improvement)
            for null_run in filter_valid_runs(null_runs)
            for start in self.starts
        ]
        for survivor_count, step_count in ROUNDS:
            survivors = select_best_runs(em_runs, survivor_count) if survivor_count else em_runs
            continued = [em_run for em_run in survivors if em_run.achieved_tol == np.inf]
            em_runs = exclude_runs(em_runs, continued)
            continued = run_em(mapping, sorted(continued, key=get_variant), 0, step_count, self.run)
            em_runs += filter_valid_runs(continued)
        gains = np.where(np.isnan(baselines), np.nan, 0.0)
        for best in select_best_runs(em_runs, 1):
            gains[best.variant] = max(best.log_likelihood - baselines[best.variant], 0)
        return gains

    @cached_property
    def _decisive_gain(self) -> float:
        """The gain in log L at which BIC, corrected for sampling weights, clearly prefers k."""
        weights = self.family.row_weights
        design_effect = compute_design_effect(weights) if self.has_sampling_weights else 1.0
        added_count = self.family.count_parameters(0) - self.null_family.count_parameters(0)
        return float(design_effect * (added_count * np.log(weights.sum()) + CRITERION_MARGIN) / 2)

    @cached_property
    def _replicate_row_count(self) -> int:
        n = self.null_family.rows.n
        return min(round(self.null_family.total_weight), max(n, self.max_expanded_rows))


def _replace_fields(family: Any, **fields: object) -> MixtureFamily:
    """As `dataclasses.replace`: every family is a dataclass with the fields `rows` and `k`."""
    replaced: MixtureFamily = replace(family, **fields)
    return replaced
