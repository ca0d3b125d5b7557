"""Test each k of a mixture's path against k - 1 by the parametric bootstrap."""

from dataclasses import replace

import numpy as np

from partita.algorithms.mixture.em import OK, EMRun, run_em
from partita.algorithms.mixture.inference.bootstrap import BootstrapTest
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.analysis.inference import find_fitted_rows
from partita.analysis.refit import pin_spec
from partita.methods import Search
from partita.methods._inference import get_mixture_method
from partita.schemas.inference import MAX_EXPANDED_ROWS
from partita.schemas.method import MethodSpec
from partita.tables.table import Table


def add_bootstrap_p_values(
    spec: MethodSpec, table: Table, search: Search, winner: Candidate, draw_count: int,
    run: RunContext,
) -> Search:  # fmt: skip
    """Return `search` with the score `blrt_p_value` in the candidates of the winner's model."""
    if winner.reason:
        return search
    method, run = get_mixture_method(spec), run.branch("blrt")
    spec = pin_spec(spec, replace(winner, k=max(spec.get_cluster_counts())))
    sweep = method.build_row_sweep(spec, search.shared, table, run)
    if (fitted_rows := find_fitted_rows(winner, table)) is not None:
        table = table.take(fitted_rows)
        sweep = sweep.take_rows(fitted_rows, table.weights)
    candidates = {each.k: each for each in search.candidates if each.model == winner.model}

    def prepare_test(k: int) -> BootstrapTest | None:
        family = sweep.build_family(k - 1)
        null = candidates.get(k - 1)
        if null is None or (null.reason and _has_likelihood(null)):  # The path has no `params`.
            null = sweep.fit_candidates([k - 1])[0]
        if not null.params:
            return None
        if (start := null.params.get("em_state")) is None:  # A path does not keep its states.
            state = search.shared | {"params": null.params}
            probabilities = method.compute_posterior(spec, state, table, run).probabilities
            start = family.build_state(probabilities.T)
        options = sweep.options
        (null_run,) = run_em(family, [EMRun(0, start)], options.tol, options.max_iter, run)
        if null_run.status != OK:
            return None
        test = BootstrapTest(
            family, sweep.build_family(k), null_run.state, table.has_sampling_weights,
            MAX_EXPANDED_ROWS, run.branch(k),
        )  # fmt: skip
        gain = candidates[k].scores["log_likelihood"] - null.scores["log_likelihood"]
        try:
            return test.prepare(gain)
        except DegenerateFit:
            return None

    ks = [k for k in sorted(candidates, reverse=True) if k > 1 and _has_likelihood(candidates[k])]
    tests = {k: test for k, test in zip(ks, run.map(prepare_test, ks), strict=True) if test}
    items = [(k, draws) for k, test in tests.items() for draws in test.split_draws(draw_count)]
    counts = run.map_distributed(
        "bootstrap test", lambda item: list(tests[item[0]].count_exceedances(item[1])), items
    )
    totals = {k: np.zeros(2, np.int64) for k in tests}
    for (k, _), batch_counts in zip(items, counts, strict=True):
        totals[k] += batch_counts

    def add_p_value(candidate: Candidate) -> Candidate:
        if candidate.model != winner.model or candidate.k not in totals:
            return candidate
        exceedance_count, fitted_count = totals[candidate.k].tolist()
        p_value = (exceedance_count + 1) / (fitted_count + 1)
        return replace(candidate, scores=candidate.scores | {"blrt_p_value": p_value})

    return replace(search, candidates=list(map(add_p_value, search.candidates)))


def _has_likelihood(candidate: Candidate) -> bool:
    """A candidate that is rejected for an inflated criterion has one; a failed fit does not."""
    return "log_likelihood" in candidate.scores
