"""Rank and deduplicate EM runs, and convert the best into scored candidates.

The criteria are BIC (Schwarz, 1978), AIC (Akaike, 1974), ICL (Biernacki, Celeux and Govaert,
2000), SABIC (Sclove, 1987) and CAIC (Bozdogan, 1987), with the sign for which higher is better.
"""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NotRequired, TypedDict

import numpy as np

from partita.algorithms.mixture.em import OK, SINGULAR, SPURIOUS, TOO_SMALL, EMRun, MixtureFamily
from partita.algorithms.multistart import select_best
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.arrays import Floats, Ints

FAILURE_REASONS = {
    TOO_SMALL: "a component has too few rows to estimate its parameters; lower k",
    SINGULAR: "a component's covariance is singular, as on tied values; lower k, ignore the "
    "columns with ties or choose a simpler model",
    SPURIOUS: "a small component may fit a chance alignment of rows; lower k, or request only "
    "this k and model",
}

get_variant = attrgetter("variant")


class RunSummary(TypedDict):
    """The keys that the search adds to a candidate's `params`."""

    iterations: int
    converged: bool
    starts_at_best: int
    em_state: NotRequired[Floats]  # For model selection, which removes it before storage.
    excluded_row_count: NotRequired[int]  # Isolated rows that the likelihood omits.
    excluded_rows: NotRequired[Ints]  # Their indices.
    k_limit_cause: NotRequired[str]  # Why a larger k with a better criterion was rejected.
    is_inflated: NotRequired[bool]  # Whether this is such a k.


def filter_valid_runs(em_runs: Sequence[EMRun]) -> list[EMRun]:
    return [em_run for em_run in em_runs if em_run.status == OK]


def select_best_runs(em_runs: Sequence[EMRun], count: int) -> list[EMRun]:
    """Return the `count` runs of each variant that have the highest objectives."""
    return select_best(em_runs, count, get_variant)


def exclude_runs(em_runs: Sequence[EMRun], excluded: Sequence[EMRun]) -> list[EMRun]:
    excluded_ids = set(map(id, excluded))
    return [em_run for em_run in em_runs if id(em_run) not in excluded_ids]


def merge_duplicate_runs(em_runs: Sequence[EMRun], relative_tolerance: float) -> list[EMRun]:
    """Keep the best of each set of runs with equal objectives, and sum their start counts."""
    merged: list[EMRun] = []
    for em_run in sorted(em_runs, key=attrgetter("variant", "cost")):
        tolerance = min(relative_tolerance, 1e-6) * abs(merged[-1].objective) if merged else 0.0
        if merged and _is_same_optimum(merged[-1], em_run, tolerance):
            start_count = merged[-1].start_count + em_run.start_count
            merged[-1] = replace(merged[-1], start_count=start_count)
        else:
            merged.append(em_run)
    return merged


def _is_same_optimum(better: EMRun, other: EMRun, tolerance: float) -> bool:
    return (
        better.variant == other.variant
        and better.status == other.status in (OK, SPURIOUS)
        and better.objective - other.objective <= tolerance
    )


def compute_criteria(family: MixtureFamily, em_run: EMRun) -> dict[str, float]:
    log_likelihood = em_run.log_likelihood + family.log_jacobian
    df = family.count_parameters(em_run.variant)
    bic = 2 * log_likelihood - df * float(np.log(family.total_weight))
    return {
        "log_likelihood": log_likelihood,
        "df": df,
        "bic": bic,
        "aic": 2 * log_likelihood - 2 * df,
        "icl": bic + 2 * em_run.log_max_responsibility,
    }


def compute_relative_entropy(entropy: float, total_weight: float, component_count: int) -> float:
    """Rescale the rows' summed entropy to 1 for certain components and 0 for equiprobable ones."""
    return float(np.clip(1 - entropy / (total_weight * np.log(component_count)), 0, 1))


def _compute_scores(family: MixtureFamily, em_run: EMRun, weights: Floats) -> dict[str, float]:
    """Return the criteria, and the other columns of the path, for the mixing `weights`."""
    scores, n = compute_criteria(family, em_run), family.total_weight
    scores["sabic"] = 2 * scores["log_likelihood"] - scores["df"] * float(np.log((n + 2) / 24))
    scores["caic"] = scores["bic"] - scores["df"]
    scores["min_class_proportion"] = float(weights[: family.k].min())
    if len(weights) > 1:
        scores["relative_entropy"] = compute_relative_entropy(em_run.entropy, n, len(weights))
    return scores


def build_candidate(family: MixtureFamily, variant: int, em_runs: Sequence[EMRun]) -> Candidate:
    """Return the variant's best valid run, or else its best spurious run, or else a failure.

    A spurious run gives a candidate that has both `params` and a `reason`.
    """
    name = family.variant_names[variant]
    ranked = select_best([em_run for em_run in em_runs if em_run.variant == variant], None)
    reason = FAILURE_REASONS[ranked[0].status if ranked and ranked[0].status != OK else SINGULAR]
    usable = (em_run for status in (OK, SPURIOUS) for em_run in ranked if em_run.status == status)
    for best in usable:
        try:
            params = family.build_params(variant, best.state)
        except DegenerateFit as error:
            reason = str(error)
            continue
        tolerance = 0.01 + 1e-7 * abs(best.objective)
        equal_runs = [em_run for em_run in ranked if _is_same_optimum(best, em_run, tolerance)]
        summary: RunSummary = {
            "iterations": best.iteration_count,
            "converged": best.achieved_tol < np.inf,
            "starts_at_best": sum(em_run.start_count for em_run in equal_runs),
            "em_state": best.state,
        }
        scores = _compute_scores(family, best, params["weights"])
        objection = FAILURE_REASONS.get(best.status)
        return Candidate(family.k, name, {**params, **summary}, scores, objection)
    return Candidate(family.k, name, scores={"df": family.count_parameters(variant)}, reason=reason)
