"""Step 2: run the methods that suit the columns on the sample, with few starts and many k."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from partita.algorithms.hierarchy.geometric import build_geometric_linkage
from partita.algorithms.spatial.neighbours import find_nearest_neighbours
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.analysis.auto.geometry import Geometry
from partita.analysis.auto.normality import compute_non_normality
from partita.analysis.auto.sample import Sample
from partita.analysis.auto.views import MAX_SPATIAL_COLUMNS, View
from partita.arrays import Ints, Labels
from partita.errors import InvalidRequest, UnsuitableData
from partita.methods import Search, get_method
from partita.schemas.method import MAX_KS, MethodSpec
from partita.schemas.spec import Analysis
from partita.tables.plan import Plan
from partita.tables.table import Table

MAX_SMALL_K = 10  # Every k up to this is tried. Larger ones are tried where the data suggest them.
MIN_MEAN_CLUSTER_SIZE = 3
MIXTURE_METHODS = ("gmm", "mixed", "lca")
FIRST_STAGE_MAX_K = 6
MIXTURE_ROWS = 1000  # A mixture is fitted to this many rows, and labels the rest.
MAX_MIXTURE_COLUMNS = 100
DIAGONAL_MODELS = ["EII", "VII", "EEI", "VVI"]
MIXTURE_OPTIONS = {"n_starts": 3, "tol": 1e-4, "max_iter": 16}


@dataclass(frozen=True)
class Trial:
    """One method with one set of options, columns and preparation, run for several k."""

    plan: Plan[Analysis]
    view: View
    search: Search | None = None
    error: UnsuitableData | None = None

    @property
    def method_name(self) -> str:
        return self.plan.spec.method.name


@dataclass(frozen=True)
class Proposal:
    """One partition of the sample."""

    trial: Trial
    candidate: Candidate
    labels: Labels  # (n,), from 0 to k - 1. Noise has the label of its nearest neighbour.
    non_normality: float | None = None  # For a trial's best Gaussian mixture at each k.

    @property
    def k(self) -> int:
        return self.candidate.k


def propose_partitions(sample: Sample, geometry: Geometry) -> tuple[list[Trial], list[Proposal]]:
    """Return every trial, including those that failed, and the partitions that they found."""
    trials, errors = [], []
    for use, view, method in _list_jobs(sample, geometry):
        try:
            plan = sample.plan_job(use, view.prepare, method)
            sample.prepare_rows(plan)
        except (InvalidRequest, UnsuitableData) as error:  # Such as weights that it cannot take.
            errors.append(error)
        else:
            trials.append(Trial(plan, view))
    if not trials:
        raise errors[0]
    results: dict[int, tuple[Trial, list[Proposal]]] = {}

    def run_trials(indices: list[int], is_k_limited: bool) -> None:
        found = sample.run.map(
            lambda index: _run_trial(trials[index], sample, geometry, is_k_limited), indices
        )
        results.update(zip(indices, found, strict=True))

    # k-means runs last, since it skips the larger k if the main Gaussian mixture has done so.
    sample.run.report_progress("fitting", 0, 1)
    is_kmeans = np.array([trial.method_name == "kmeans" for trial in trials])
    run_trials(np.flatnonzero(~is_kmeans).tolist(), is_k_limited=False)
    search = next((each.search for each, _ in results.values() if each.method_name == "gmm"), None)
    run_trials(np.flatnonzero(is_kmeans).tolist(), search is not None and _has_bic_peaked(search))
    ordered = [results[index] for index in range(len(trials))]
    return [trial for trial, _ in ordered], [each for _, found in ordered for each in found]


def _run_trial(
    trial: Trial, sample: Sample, geometry: Geometry, is_k_limited: bool
) -> tuple[Trial, list[Proposal]]:
    """Return `trial` with its search or error, and its proposals."""
    spec, (table, kept) = trial.plan.spec.method, sample.get_table(trial.plan)
    try:
        search = _search_in_stages(spec, table, sample, is_k_limited)
    except UnsuitableData as error:
        return replace(trial, error=error), []
    trial, proposals = replace(trial, search=search), list[Proposal]()
    for candidate in _shortlist_candidates(search.candidates):
        try:
            fit = get_method(spec).finish(spec, table, search, candidate, sample.run)
        except DegenerateFit:
            continue
        if not np.bincount(fit.labels + 1, minlength=candidate.k + 1)[1:].all():
            continue
        labels, non_normality = _fill_labels(fit.labels, kept, geometry, sample), None
        if spec.name == "gmm" and not (proposals and proposals[-1].k == candidate.k):
            assert fit.probabilities is not None
            non_normality = compute_non_normality(table.X, fit.probabilities)
        proposals.append(Proposal(trial, candidate, labels, non_normality))
    return trial, proposals


def _search_in_stages(spec: MethodSpec, table: Table, sample: Sample, is_k_limited: bool) -> Search:
    """Run the method. It skips its larger k if `is_k_limited`, or if its BIC peaks below them."""
    ks, head = spec.get_cluster_counts(), table
    if spec.name in ("gmm", "mixed"):
        head = table.take(np.arange(min(table.n, max(MIXTURE_ROWS, 30 * ks[-1]))))

    def search_ks(ks: list[int]) -> Search:
        if not ks:
            return Search([])
        search = get_method(spec).search(spec.model_copy(update={"k": ks}), head, sample.run)
        if head.n == table.n:
            return search
        candidates = [extrapolate_bic(each, head.n, table.n) for each in search.candidates]
        return replace(search, candidates=candidates)

    if spec.name not in MIXTURE_METHODS and not is_k_limited:
        return search_ks(ks)
    given_ks = sample.spec.method.get_cluster_counts()
    search = search_ks(first_ks := [k for k in ks if k <= FIRST_STAGE_MAX_K or k in given_ks])
    if is_k_limited or _has_bic_peaked(search):
        return search
    candidates = search.candidates + search_ks([k for k in ks if k not in first_ks]).candidates
    return replace(search, candidates=sorted(candidates, key=lambda each: each.k))


def _has_bic_peaked(search: Search) -> bool:
    """Whether BIC is best at a k above 1, and at least 2 below FIRST_STAGE_MAX_K."""
    fitted = [each for each in search.candidates if not each.reason]
    best_k = max(fitted, key=lambda each: each.scores["bic"]).k if fitted else 1
    return 1 < best_k <= FIRST_STAGE_MAX_K - 2


def extrapolate_bic(candidate: Candidate, fitted_count: int, row_count: int) -> Candidate:
    """Give a mixture of `fitted_count` rows the BIC that it is expected to have on `row_count`.

    A maximised log likelihood exceeds that of the true parameters by about df / 2. The rest of it
    is proportional to the rows.
    """
    if candidate.reason:
        return candidate
    scores, df = candidate.scores, candidate.scores["df"]
    log_likelihood = (scores["log_likelihood"] - df / 2) * row_count / fitted_count + df / 2
    bic = 2 * log_likelihood - df * float(np.log(row_count))
    return replace(candidate, scores=scores | {"log_likelihood": log_likelihood, "bic": bic})


def _list_jobs(sample: Sample, geometry: Geometry) -> Iterator[tuple[list[str], View, Any]]:
    """Yield each trial's columns, view and method, in order of preference among equal answers."""
    numbers, categories, main_view = (
        sample.columns.numbers,
        sample.columns.categories,
        sample.views[0],
    )
    given_ks, d = sample.spec.method.get_cluster_counts(), len(numbers)
    max_k = max(min(MAX_SMALL_K, sample.n // MIN_MEAN_CLUSTER_SIZE), 1)
    large_ks = _suggest_large_ks(sample, geometry)

    def make_method(name: str, extra_ks: list[int], **options: Any) -> dict[str, Any]:
        is_mixture = name in MIXTURE_METHODS
        ks = list(dict.fromkeys([*given_ks, *range(2 - is_mixture, max_k + 1), *extra_ks]))[:MAX_KS]
        return {"name": name, "k": ks or [1], **(MIXTURE_OPTIONS if is_mixture else {}), **options}

    if categories:
        all_columns = numbers + categories
        for view in sample.views if numbers else []:
            yield all_columns, view, make_method("mixed", [], models=DIAGONAL_MODELS)
        if len(categories) > 1 or not numbers:
            yield categories, main_view, make_method("lca", large_ks[:1])
        ward = make_method("hierarchical", large_ks, linkage="ward", metric="hennig_liao")
        yield all_columns, main_view, ward
    if not numbers:
        return
    models = _list_covariance_models(sample.n, d)
    transforms = [view.prepare.transform for view in sample.views]
    for index, view in enumerate(sample.views):
        # One view for each transform suffices, as most covariance models are invariant to scale.
        if d <= MAX_MIXTURE_COLUMNS and transforms[index] not in transforms[:index]:
            yield numbers, view, make_method("gmm", large_ks[: d <= 20], models=models)
    if sample.has_outliers and d <= MAX_MIXTURE_COLUMNS:
        yield numbers, main_view, make_method("gmm", [], models=models, noise=True)
    for view in sample.views:
        yield numbers, view, make_method("kmeans", [], algorithm="lloyd", n_starts=4)
    if large_ks:  # Lloyd's algorithm alone seldom finds the optimum for a large k.
        yield numbers, main_view, {"name": "kmeans", "k": large_ks, "n_starts": 1}
    is_spatial = d <= MAX_SPATIAL_COLUMNS
    for view in sample.views if is_spatial else [main_view]:
        yield numbers, view, make_method("lumbermark", large_ks)
        yield numbers, view, make_method("genie", large_ks)
    yield numbers, main_view, make_method("spectral", [], n_starts=1)
    yield numbers, main_view, make_method("hierarchical", large_ks, linkage="ward")
    if is_spatial:
        options = {"min_cluster_factor": 0.02, "min_cluster_size": 4}
        yield numbers, main_view, make_method("lumbermark", large_ks, **options)
        yield numbers, main_view, make_method("genie", large_ks, gini_threshold=0.1)
        yield numbers, main_view, make_method("genie", large_ks, gini_threshold=0.5)
        yield numbers, main_view, make_method("density_linkage", large_ks)


def _list_covariance_models(n: int, d: int) -> list[str]:
    """Return models from spherical to general, as far as the rows can estimate them in time."""
    if d == 1:
        return ["E", "V"]
    if d > 20:
        return DIAGONAL_MODELS
    return ["VII", "VVI", "EEE", "VVV", *(["EEV"] if n <= 500 and 3 < d <= 8 else [])]


def _suggest_large_ks(sample: Sample, geometry: Geometry) -> list[int]:
    """Return the k above MAX_SMALL_K at which Ward's tree or the valleys break, likeliest first."""
    n = sample.n
    ks = np.arange(MAX_SMALL_K + 1, n // 10 + 1)
    if not len(ks):
        return []
    linkage = build_geometric_linkage(geometry.points, np.ones(n), "ward", sample.run)
    # Undoing the merge at index k - 2 makes k clusters, and lowers the sum of squares by its gain.
    gains = np.sort(linkage[:, 2] ** 2)[::-1] + 1e-12
    within = np.cumsum(gains[::-1])[::-1][ks - 1]
    calinski_harabasz = (gains.sum() / within - 1) * (n - ks) / (ks - 1)
    peak = int(ks[calinski_harabasz.argmax()])
    suggestions = [int(ks[(gains[ks - 2] / gains[ks - 1]).argmax()])]
    if peak < ks[-1]:  # Without clusters, the index keeps rising in few dimensions.
        suggestions += [peak, peak + 1, peak - 1]
    scores = geometry.valley_scores + 1
    if len(valley_ks := ks[ks < len(scores)]):
        drops = scores[valley_ks - 2] / scores[valley_ks - 1]
        suggestions += valley_ks[np.argsort(-drops)[:2]].tolist()
    return [k for k in dict.fromkeys([*suggestions, 11, 12]) if k in ks]


def _shortlist_candidates(candidates: list[Candidate]) -> Iterator[Candidate]:
    """Yield the fitted candidates with k above 1. Above k = 4, only the two best models by BIC."""
    fitted = [each for each in candidates if each.k > 1 and not each.reason]
    fitted.sort(key=lambda each: (each.k, -each.scores.get("bic", 0)))
    for k, group in groupby(fitted, key=lambda each: each.k):
        yield from list(group)[: None if k <= 4 else 2]


def _fill_labels(labels: Labels, kept: Ints, geometry: Geometry, sample: Sample) -> Labels:
    """Give noise, and the sample's rows outside `kept`, the label of the nearest labelled row."""
    filled = np.full(sample.n, -1, np.int32)
    filled[kept] = labels
    if (is_unlabelled := filled < 0).any():
        points = geometry.points
        nearest = find_nearest_neighbours(
            points[~is_unlabelled], points[is_unlabelled], 1, sample.run
        )
        filled[is_unlabelled] = filled[~is_unlabelled][nearest[1][:, 0]]
    return filled
