"""Keep the log-likelihood from decreasing as k rises.

Mixtures are nested: duplicating a component and halving its weight leaves the density unchanged
(McLachlan and Peel, 2000). So a fit below one with fewer components is only a local maximum, and
EM can restart from the smaller fit.
"""

from collections.abc import Callable
from dataclasses import replace

from partita.algorithms.mixture.candidates import build_candidate
from partita.algorithms.mixture.em import EMRun, MixtureFamily
from partita.algorithms.mixture.search import EMSearch, SearchOptions
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler
from partita.algorithms.sweep import Candidate

# The fraction of another fit that is mixed into a start, so that EM can separate the duplicates.
PERTURBATION = 0.05
ROUNDING_ERROR = 1e-5  # A bound on the relative error of log L in single precision.


def repair_likelihood_decreases(
    candidates: list[Candidate], build_family: Callable[[int], MixtureFamily],
    sampler: PrioritySampler, options: SearchOptions, run: RunContext,
) -> dict[int, Candidate]:  # fmt: skip
    """Return, by index, a replacement for each candidate below a smaller one of its variant.

    `candidates` are sorted by k. A replacement is a failed candidate if no valid fit is as good.
    """
    fitted = {index: each for index, each in enumerate(candidates) if not each.reason}
    repairs: dict[int, Candidate] = {}
    previous_by_model: dict[str | None, Candidate] = {}
    for index, candidate in fitted.items():
        previous = previous_by_model.get(candidate.model)
        if previous and _is_below(candidate, previous):
            scores = [
                each.scores[options.criterion] for each in fitted.values() if each.k == candidate.k
            ]
            is_best_at_k = candidate.scores[options.criterion] == max(scores)
            search = EMSearch(build_family(candidate.k), options, run)
            candidate = repairs[index] = _refit_from_smaller(
                search, build_family, sampler, candidate, previous, is_best_at_k
            )
        if candidate.params:
            previous_by_model[candidate.model] = candidate
    return repairs


def _is_below(candidate: Candidate, previous: Candidate) -> bool:
    """Return whether `candidate` failed, or has a lower log L by more than rounding error."""
    target = previous.scores["log_likelihood"]
    return not candidate.params or candidate.scores["log_likelihood"] < target - 1e-10 * abs(target)


def _refit_from_smaller(
    search: EMSearch, build_family: Callable[[int], MixtureFamily], sampler: PrioritySampler,
    candidate: Candidate, previous: Candidate, is_best_at_k: bool,
) -> Candidate:  # fmt: skip
    """Return `previous` with duplicated components, which EM first separates if `is_best_at_k`."""
    family, state = search.family, previous.params["em_state"]
    variant = family.variant_names.index(candidate.model)
    for k in range(previous.k, candidate.k):
        state = build_family(k).duplicate_largest_component(state)
    if is_best_at_k:
        start = state + PERTURBATION * (candidate.params["em_state"] - state)
        em_runs = search.refine_best(search.run_coarse_em([EMRun(variant, start)]), sampler)
        if not _is_below(refitted := build_candidate(family, variant, em_runs), previous):
            return refitted
    (em_run,) = search.run_coarse_em([EMRun(variant, state)], 1)
    target = previous.scores["log_likelihood"] - family.log_jacobian
    if 0 < target - em_run.log_likelihood < ROUNDING_ERROR * (family.total_weight + abs(target)):
        em_run = replace(em_run, log_likelihood=target)  # The two densities are equal.
    duplicated = build_candidate(family, variant, [em_run])
    if _is_below(duplicated, previous):
        reason = f"no valid fit has a higher likelihood than that with k = {previous.k}; lower k"
        return replace(candidate, params={}, scores={"df": candidate.scores["df"]}, reason=reason)
    return replace(
        duplicated, params=duplicated.params | {"converged": previous.params["converged"]}
    )
