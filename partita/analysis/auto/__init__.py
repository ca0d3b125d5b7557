"""`auto`: screen the columns, propose partitions, rank them, and test for structure.

The decision is made on a sample. The result is an ordinary job of the winning method, on all rows.
"""

from dataclasses import replace

import numpy as np

from partita.algorithms.run import RunContext
from partita.analysis.auto.explanation import (
    STRUCTURE_SENTENCES,
    explain_choice,
    list_tried_methods,
)
from partita.analysis.auto.null_model import compare_with_null
from partita.analysis.auto.proposals import MAX_SMALL_K, MIXTURE_ROWS, Trial
from partita.analysis.auto.ranking import score_proposals
from partita.analysis.auto.sample import Sample
from partita.analysis.auto.search import AutoSearch, search_partitions
from partita.analysis.auto.selection import Selector, plan_final_job
from partita.analysis.auto.structure import (
    collect_null_evidence,
    collect_valley_evidence,
    has_distinct_clusters,
    has_structure,
)
from partita.analysis.auto.vectors import run_vector_auto
from partita.analysis.outcome import Outcome
from partita.analysis.pipeline import Pipeline, fit_plan
from partita.errors import UnsuitableData
from partita.methods import Search
from partita.schemas.auto import AutoChoice, ClusterStructure, Tried
from partita.schemas.base import Notice
from partita.schemas.methods import SPECS
from partita.schemas.queries import Selection
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.plan import Plan, make_plan
from partita.tables.summary import get_distance_columns

PATH_RULE = "The candidate that auto ranked best among all methods."


def run_auto(spec: Analysis, dataset: Dataset, run: RunContext) -> Outcome:
    """`spec` is as planned, with its roles and types resolved."""
    if dataset.info.distance_matrix and 2 * len(spec.columns.use or ()) > dataset.info.rows:
        return _cluster_distance_matrix(spec, dataset, run)
    if any(spec.columns.types.get(name) == "vector" for name in spec.columns.use or ()):
        return _attach_choice(*run_vector_auto(spec, dataset, run))
    search = search_partitions(spec, dataset, run)
    sample, comparison, ks = search.sample, search.comparison, spec.method.get_cluster_counts()
    structure: ClusterStructure = "none"
    scores, job, alternatives = np.zeros(0), None, []
    if comparison:
        scores = score_proposals(comparison)
        selector = Selector(sample, search.proposals, comparison, scores, run)
        best = int(scores.argmax())
        names = [proposal.trial.method_name for proposal in search.proposals]
        valleys = collect_valley_evidence(comparison.features, scores, names)
        if has_structure(valleys) or has_structure(
            collect_null_evidence(compare_with_null(sample), comparison.features) | valleys
        ):
            structure = "overlapping"
        if structure != "none" or (ks and 1 not in ks):
            job = selector.select_job(np.isin(selector.ks, ks or selector.ks))
        if structure != "none" and has_distinct_clusters(
            comparison.features, job.index if job else best
        ):
            structure = "distinct"
        alternatives = selector.list_alternatives(job)

    if job:
        outcome = _fit_job(sample, search.proposals[job.index].trial, job.plan, run, job.search)
    else:
        outcome = _fit_without_proposal(search, [1] if 1 in ks else ks or [1], run)
    index, result = job.index if job else None, outcome.result
    choice = AutoChoice(
        tried=list_tried_methods(search, scores, index),
        reason=explain_choice(search, index, structure, result.k, result.noise),
        cluster_structure=structure,
        alternatives=alternatives,
    )
    return _attach_choice(outcome, choice)


def _fit_without_proposal(search: AutoSearch, ks: list[int], run: RunContext) -> Outcome:
    """Fit the first method that can: for one cluster, or for a given k that no trial reached."""
    errors = []
    for trial in search.trials:
        models = getattr(trial.plan.spec.method, "models", None)
        fitted = [c for c in (trial.search.candidates if trial.search else []) if not c.reason]
        best = max(
            (c for c in fitted if c.k in ks), key=lambda c: c.scores.get("bic", 0), default=None
        )
        model = best.model if best else models and models[0]
        try:
            plan = plan_final_job(search.sample, trial, ks if len(ks) > 1 else ks[0], model, {})
            return _fit_job(search.sample, trial, plan, run)
        except UnsuitableData as error:
            errors.append(error)
    raise errors[0]


def _fit_job(
    sample: Sample, trial: Trial, plan: Plan[Analysis], run: RunContext, refit: Search | None = None
) -> Outcome:
    """Fit `plan` to all rows. If `trial` gives the same labels, its path is kept for `select`.

    `refit` is the search of `plan` on the prepared rows, which is reused if they are the table.
    """
    frame = sample.dataset.frame
    spec = plan.spec.model_copy(update={"stability": sample.spec.stability})
    is_reusable = sample.is_prepared_whole and not spec.prepare.reduction
    outcome = Pipeline(replace(plan, spec=spec), frame, run).fit(refit if is_reusable else None)
    result, search = outcome.result, trial.search
    has_parameters = not trial.plan.spec.method.stores_rows
    if not (search and has_parameters and sample.equals_table and sample.n <= MIXTURE_ROWS):
        return outcome
    selection = Selection(k=result.k, model=outcome.search.candidates[0].model)
    try:
        pipeline = Pipeline(trial.plan, frame, run)
        search = replace(search, candidates=pipeline.score_candidates(search))
        selected = pipeline.select(search, selection)
    except UnsuitableData:
        return outcome
    if not (selected.result.path and np.array_equal(selected.labels, outcome.labels)):
        return outcome
    path = selected.result.path.model_copy(update={"rule": PATH_RULE})
    return replace(outcome, result=result.model_copy(update={"path": path}), search=selected.search)


def _cluster_distance_matrix(spec: Analysis, dataset: Dataset, run: RunContext) -> Outcome:
    use, n = get_distance_columns(dataset.frame), dataset.info.rows
    ks = spec.method.get_cluster_counts() or list(range(2, min(MAX_SMALL_K, n - 1) + 1))
    columns = spec.columns.model_copy(update={"use": use, "types": dict.fromkeys(use, "numeric")})
    method = SPECS["kmedoids"].model_validate({"k": ks, "metric": "precomputed"})
    job = spec.model_copy(update={"columns": columns, "method": method})
    outcome = fit_plan(make_plan(job, dataset.info), dataset.frame, run)
    verdict = f"It found {outcome.result.k} clusters."
    tried = Tried(method="kmedoids", columns=use, k=outcome.result.k, verdict=verdict)
    reason = "The table is a matrix of distances, which k-medoids takes as it is."
    reason += " The silhouette chose k." * (len(ks) > 1)
    return _attach_choice(outcome, AutoChoice(tried=[tried], reason=reason))


def _attach_choice(outcome: Outcome, choice: AutoChoice) -> Outcome:
    result, warnings = outcome.result, outcome.result.warnings
    if choice.cluster_structure:
        # The method's own test is superseded: it compares with a simpler null model.
        warnings = [notice for notice in warnings if notice.code != "no_structure"]
    if choice.cluster_structure == "none":
        warnings.append(Notice(code="no_structure", message=STRUCTURE_SENTENCES["none"]))
    model = result.model.model_copy(update={"auto": choice})
    return replace(outcome, result=result.model_copy(update={"model": model, "warnings": warnings}))
