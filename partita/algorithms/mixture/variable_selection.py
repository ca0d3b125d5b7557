"""Select the clustering variables by a stepwise search on BIC.

From Raftery and Dean (2006), "Variable selection for model-based clustering", with the regression
on a subset of Maugis, Celeux and Martin-Magniette (2009). A column is selected if clustering with
it has a higher BIC than clustering without it and regressing it on the selected columns.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from partita.algorithms.mixture.candidates import filter_valid_runs
from partita.algorithms.mixture.em import OK, EMRun
from partita.algorithms.mixture.model_selection import MixtureSweep
from partita.algorithms.mixture.pruning import Pruner
from partita.algorithms.mixture.search import EMSearch
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.arrays import Floats

MAX_DECLINE_COUNT = 2  # Consecutive values of k below the best score, after which none is fitted.

type ColumnSet = frozenset[int]


def compute_peak_score(sweep: MixtureSweep, ks: Sequence[int]) -> float:
    """Return the best score over ascending `ks`, omitting those well past its peak.

    Those have redundant components, so they would take most of the time.
    """
    best_score, decline_count = -np.inf, 0
    for k in sorted(ks):
        try:
            score = _compute_best_score(sweep, k, best_score)
        except DegenerateFit:
            score = -np.inf
        decline_count = decline_count + 1 if score < best_score else 0
        best_score = max(best_score, score)
        if decline_count == MAX_DECLINE_COUNT:
            break
    return best_score


def _compute_best_score(sweep: MixtureSweep, k: int, min_score: float) -> float:
    """Return the best score of any variant at k. If that is below `min_score`, it may be -inf."""
    family = sweep.build_family(k)
    search = EMSearch(family, sweep.options, sweep.run)
    starts = sweep.initialiser(k, np.arange(family.rows.n), family.row_weights)
    em_runs = search.assign_starts([family.build_state(start) for start in starts])
    finished = _converge_best_variants(search, em_runs, min_score)
    if best := max(finished, key=search.compute_score, default=None):
        variants = (v for v in range(len(family.variant_names)) if v != best.variant)
        warm_runs = [EMRun(variant, best.state) for variant in variants]
        finished += _converge_best_variants(
            search, warm_runs, max(min_score, search.compute_score(best))
        )
    return max(map(search.compute_score, finished), default=-np.inf)


def _converge_best_variants(
    search: EMSearch, em_runs: list[EMRun], min_score: float
) -> list[EMRun]:
    """Return the valid, converged runs, pruning across all variants by their score."""
    em_runs, results = filter_valid_runs(search.run_coarse_em(em_runs, 1)), list[EMRun]()
    penalties = np.zeros(len(search.family.variant_names))
    for em_run in em_runs:
        penalties[em_run.variant] = em_run.objective - search.compute_score(em_run) / 2
    while em_runs:
        pruner = Pruner(np.array([min_score / 2]), len(em_runs), 2, search.min_gain / 10, penalties)
        finished, em_runs = search.run_pruned_em(em_runs, pruner)
        finished = search.mark_spurious(finished)
        results += filter_valid_runs(finished)
        if all(
            em_run.status == OK for em_run in finished
        ):  # Else an invalid run pruned valid ones.
            break
        min_score = max([min_score, *map(search.compute_score, results)])
    return results


def select_columns(
    X: Floats, weights: Floats, compute_clustering_bic: Callable[[list[int]], float],
    run: RunContext,
) -> list[int]:  # fmt: skip
    """Return the indices of the selected columns of X (n, d), or of all if none is selected.

    `compute_clustering_bic` gives the best BIC on some columns, or -inf if no mixture fits them.
    """
    all_columns = frozenset(range(X.shape[1]))
    covariance = np.atleast_2d(np.cov(X, rowvar=False, aweights=weights, bias=True))
    clustering_bics: dict[ColumnSet, float] = {frozenset(): 0.0}

    def compute_bic_differences(columns: ColumnSet, selected: ColumnSet) -> dict[int, float]:
        """Return the evidence for clustering on each of `columns`, given the other `selected`."""
        subsets = {subset for j in columns for subset in (selected | {j}, selected - {j})}
        new_subsets = sorted(subsets - clustering_bics.keys(), key=sorted)
        new_bics = run.map_distributed(
            "selecting columns", lambda subset: compute_clustering_bic(sorted(subset)), new_subsets
        )
        clustering_bics.update(zip(new_subsets, new_bics, strict=True))
        return {
            j: clustering_bics[selected | {j}]
            - max(clustering_bics[selected - {j}], -1e300)
            - _compute_regression_bic(covariance, float(weights.sum()), j, selected - {j})
            for j in sorted(columns)
        }

    selected, visited = frozenset[int](), set[ColumnSet]()
    while selected not in visited:
        is_forced = len(visited) < 2  # The first two columns are added whatever their evidence.
        visited.add(selected)
        if differences := compute_bic_differences(all_columns - selected, selected):
            best_column = max(differences, key=differences.__getitem__)
            if differences[best_column] > (-np.inf if is_forced else 0):
                selected |= {best_column}
        if not is_forced and len(selected) > 1:
            differences = compute_bic_differences(selected, selected)
            worst_column = min(differences, key=differences.__getitem__)
            if differences[worst_column] < 0:
                selected -= {worst_column}
    return sorted(selected or all_columns)


def _compute_regression_bic(
    covariance: Floats, n: float, column: int, candidates: ColumnSet
) -> float:
    """Return the best BIC of regressing `column` on a subset of `candidates`.

    The subsets are searched stepwise, from the empty set and from the full set.
    """
    sd = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    correlation = covariance / sd / sd[:, None]

    @cache
    def compute_bic(predictors: ColumnSet) -> float:
        indices = sorted(predictors)
        cross, gram = correlation[indices, column], correlation[np.ix_(indices, indices)]
        r_squared = cross @ np.linalg.lstsq(gram, cross)[0] if indices else 0
        log_variance = np.log(max(1 - r_squared, 1e-12)) + 2 * np.log(sd[column])
        return float(-n * (np.log(2 * np.pi) + log_variance + 1) - (len(indices) + 2) * np.log(n))

    def search_stepwise(predictors: ColumnSet) -> float:
        while True:
            best = max([predictors, *(predictors ^ {j} for j in candidates)], key=compute_bic)
            if best == predictors:
                return compute_bic(predictors)
            predictors = best

    return max(search_stepwise(frozenset()), search_stepwise(candidates))
