"""Fit mixtures over a range of k, and keep artefacts of the table from deciding k.

The criteria assume independent rows of equal weight, and reward a component for every isolated
row. A candidate that exploits a departure from this gets an objection: a `reason` beside its
`params`. It fails only if it would otherwise be selected.

The correction for sampling weights multiplies the penalty by the design effect of Kish (1965), as
Lumley and Scott (2015) do for AIC in "AIC and BIC for modeling with complex survey data".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from partita.algorithms.mixture.candidates import FAILURE_REASONS
from partita.algorithms.mixture.em import SPURIOUS, MixtureFamily
from partita.algorithms.mixture.initialisation import Initialiser
from partita.algorithms.mixture.nesting import repair_likelihood_decreases
from partita.algorithms.mixture.rounds import fit_mixtures
from partita.algorithms.mixture.search import SearchOptions
from partita.algorithms.mixture.spurious import MIN_GROUP_SIZE
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler
from partita.algorithms.sweep import Candidate, sweep_cluster_counts
from partita.algorithms.unique_rows import UniqueRows
from partita.arrays import Floats, Ints, Mask

MAX_ISOLATED_FRACTION = 0.05  # If tiny components hold more of the rows, they are not outliers.
MIN_UNREPEATED_FRACTION = 0.9  # Of the distinct rows. With fewer, duplicates are due to rounding.
MIN_EXCESS_COPY_COUNT = 5

TINY_COMPONENT_REASON = (
    f"a component has fewer than {MIN_GROUP_SIZE} rows; lower k, or request only this k"
)


@dataclass(frozen=True)
class MixtureSweep:
    """Fits `build_family(k)` for each k. `build_family` may raise `DegenerateFit`."""

    build_family: Callable[[int], MixtureFamily]
    initialiser: Initialiser
    options: SearchOptions
    run: RunContext

    def fit_candidates(self, ks: Sequence[int]) -> list[Candidate]:
        """Return a candidate for each k and variant. Spurious ones have an objection."""
        sampler = self.sampler

        def fit_variants(k: int) -> list[Candidate]:
            family = self.build_family(k)
            return fit_mixtures(family, self.initialiser, sampler, self.options, self.run)

        return sweep_cluster_counts(self.run, ks, fit_variants)

    def take_rows(self, indices: Ints, weights: Floats) -> Self:
        """Return the same sweep on a subset of the rows, with new weights."""
        return replace(
            self,
            build_family=lambda k: self.build_family(k).take_rows(indices, weights),
            initialiser=lambda k, subset, weights: self.initialiser(k, indices[subset], weights),
        )

    @cached_property
    def sampler(self) -> PrioritySampler:
        return PrioritySampler(self.row_weights, self.run.make_rng("sample"))

    @cached_property
    def row_weights(self) -> Floats:
        return self.build_family(1).row_weights

    @cached_property
    def observation_count(self) -> float:
        return max(len(self.row_weights), float(self.row_weights.sum()))

    def get_score(self, candidate: Candidate) -> float:
        """Return the candidate's criterion, or -inf if it failed or has an objection."""
        return -np.inf if candidate.reason else candidate.scores[self.options.criterion]

    def find_tiny_components(self, candidate: Candidate) -> Mask:
        """Return which of the k components have too few rows to be a cluster."""
        sizes = candidate.params["weights"][: candidate.k] * self.observation_count
        min_size = np.clip(self.observation_count // 2, 2, MIN_GROUP_SIZE)  # 4 rows allow 2 + 2.
        return np.asarray(sizes < min_size - 0.5)


def fit_mixture_path(
    sweep: MixtureSweep, ks: Sequence[int], *, unique_rows: UniqueRows | None = None,
    design_effect: float = 1.0, has_prior: bool = False,
) -> list[Candidate]:  # fmt: skip
    """Return candidates for several `ks`, of which the best criterion is a defensible choice.

    `unique_rows` groups the duplicate rows, if the table has continuous columns. `design_effect`
    is that of the sampling weights. Without a prior, log L does not decrease as k rises.
    """
    candidates, notes = sweep.fit_candidates(ks), dict[str, object]()
    k_limit, cause = _find_k_limit(sweep, candidates, unique_rows, design_effect)
    if (is_isolated := _find_isolated_rows(sweep, candidates, k_limit + 1)).any():
        notes["excluded_row_count"] = int(is_isolated.sum())
        notes["excluded_rows"] = np.flatnonzero(is_isolated)
        sweep = sweep.take_rows(np.flatnonzero(~is_isolated), sweep.row_weights[~is_isolated])
        candidates = sweep.fit_candidates(ks)
    candidates = _add_objections(sweep, candidates)
    if max(candidates, key=sweep.get_score).k > k_limit:
        notes["k_limit_cause"] = cause

    def apply_k_limit(candidate: Candidate) -> Candidate:
        if candidate.reason or candidate.k <= k_limit:
            return candidate
        reason = f"its advantage is due to {cause}; request only this k"
        return replace(candidate, params=candidate.params | {"is_inflated": True}, reason=reason)

    candidates = _add_objections(sweep, [apply_k_limit(each) for each in candidates])
    if not has_prior:
        listed = resolve_objections(sweep, candidates)
        repairs = repair_likelihood_decreases(
            listed, sweep.build_family, sweep.sampler, sweep.options, sweep.run
        )
        candidates = [repairs.get(index, each) for index, each in enumerate(candidates)]
        candidates = _add_objections(sweep, [apply_k_limit(each) for each in candidates])
    return [
        replace(candidate, params=candidate.params | notes) if candidate.params else candidate
        for candidate in candidates
    ]


def compute_design_effect(weights: Floats) -> float:
    """Return Kish's factor by which unequal sampling weights (n,) inflate a variance."""
    return float(np.mean(weights**2) / weights.mean() ** 2)


def resolve_objections(sweep: MixtureSweep, candidates: list[Candidate]) -> list[Candidate]:
    """Fail each candidate with an objection that outscores all without; accept the others."""
    best_score = max(map(sweep.get_score, candidates))

    def resolve_objection(candidate: Candidate) -> Candidate:
        if not (candidate.reason and candidate.params):
            return candidate
        if best_score == -np.inf or candidate.scores[sweep.options.criterion] < best_score:
            return replace(candidate, reason=None)
        if candidate.params.get("is_inflated"):  # The fit is valid, so the path keeps its scores.
            return replace(candidate, params={})
        return replace(candidate, params={}, scores={"df": candidate.scores["df"]})

    return [resolve_objection(candidate) for candidate in candidates]


def _add_objections(sweep: MixtureSweep, candidates: list[Candidate]) -> list[Candidate]:
    """Object to the best candidate while it has a tiny component or is spurious."""
    candidates = list(candidates)
    while True:
        index = max(range(len(candidates)), key=lambda index: sweep.get_score(candidates[index]))
        best = candidates[index]
        if best.reason:
            return candidates
        if sweep.find_tiny_components(best).any():
            candidates[index] = replace(best, reason=TINY_COMPONENT_REASON)
            continue
        family = sweep.build_family(best.k)
        variants = np.array([family.variant_names.index(best.model)])
        if not family.detect_spurious_fits(variants, best.params["em_state"][None])[0]:
            return candidates
        candidates[index] = replace(best, reason=FAILURE_REASONS[SPURIOUS])


def _find_isolated_rows(sweep: MixtureSweep, candidates: list[Candidate], max_k: int) -> Mask:
    """Return the rows (n,) of the tiny components of the best candidate in which they are rare."""
    for candidate in sorted(candidates, key=sweep.get_score, reverse=True):
        if candidate.reason or candidate.k > max_k:
            continue
        tiny = np.flatnonzero(sweep.find_tiny_components(candidate))
        if not len(tiny):
            break
        if candidate.params["weights"][tiny].sum() <= MAX_ISOLATED_FRACTION:
            family = sweep.build_family(candidate.k)
            posterior = family.compute_posterior(candidate.params, sweep.run)
            return np.isin(posterior.probabilities.argmax(axis=1), tiny)
    return np.zeros(len(sweep.row_weights), bool)


def _find_k_limit(
    sweep: MixtureSweep, candidates: list[Candidate], unique_rows: UniqueRows | None,
    design_effect: float,
) -> tuple[int, str]:  # fmt: skip
    """Return the k selected after correcting for weights or duplicates, and the cause's name."""
    ks = sorted({candidate.k for candidate in candidates})
    if design_effect > 1:
        penalty = 2 if sweep.options.criterion == "aic" else np.log(sweep.observation_count)

        def compute_corrected_score(candidate: Candidate) -> float:
            extra_penalty = (design_effect - 1) * penalty * candidate.scores.get("df", 0)
            return float(sweep.get_score(candidate) - extra_penalty)

        best = max(_add_objections(sweep, candidates), key=compute_corrected_score)
        return best.k, f"unequal sampling weights (design effect {design_effect:.3g})"
    best = max(candidates, key=sweep.get_score)
    if unique_rows is None or best.k == ks[0]:
        return ks[-1], ""
    counts = unique_rows.weights
    # Fewer than about √n copies are within the sampling noise of a cluster's size.
    is_excess = counts >= max(MIN_EXCESS_COPY_COUNT, np.sqrt(counts.sum()) / 4)
    if not is_excess.any() or np.mean(counts == 1) < MIN_UNREPEATED_FRACTION:
        return ks[-1], ""
    # An isolated repeated row keeps enough copies to be a cluster.
    capped = sweep.take_rows(unique_rows.rows, np.where(is_excess, MIN_GROUP_SIZE, counts))
    capped_candidates = capped.fit_candidates([k for k in ks if k <= best.k])
    best = max(_add_objections(capped, capped_candidates), key=capped.get_score)
    return best.k, f"the many copies of {is_excess.sum()} of the rows"
