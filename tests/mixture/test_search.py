"""Each rule of the search must save EM work or improve the fit, compared with disabling it."""

from typing import get_args

import numpy as np
import pytest

from partita.algorithms.mixture import em, initialisation, local_search, pruning, rounds, search
from partita.algorithms.mixture.gaussian import GaussianFamily
from partita.algorithms.mixture.variable_selection import compute_peak_score
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import PrioritySampler
from partita.methods import _gaussian, gmm
from partita.schemas.methods.gmm import FullCovarianceModel, GaussianMixture
from partita.schemas.mixture import DiagonalModel
from partita.tables.table import Column, Table
from tests.mixture.tables import fit_method, make_overlapping_groups

ALL_MODELS = [*get_args(DiagonalModel), *get_args(FullCovarianceModel)]
VVV_WITH_TWO_STARTS = {"models": ["VVV"], "n_starts": 2}
OVERFITTED = {"models": ["EEV"], "k": 7, "init": "kmeans", "n_starts": 2}


def make_table(X):
    columns = tuple(Column(f"x{j}", "numeric") for j in range(X.shape[1]))
    return Table(columns, X, np.ones(len(X)), np.arange(len(X)))


def fit_candidates(shape, seed, **options):
    """Search on a table of `shape` = (n, d, k), by default with that k and random starts."""
    spec = GaussianMixture(**{"k": shape[2], "models": ALL_MODELS, "init": "random"} | options)
    table = make_table(make_overlapping_groups(*shape, seed))
    return gmm.search(spec, table, RunContext()).candidates


def compute_bics(shape, seeds, **options):
    candidates = [each for seed in seeds for each in fit_candidates(shape, seed, **options)]
    return np.array([candidate.scores.get("bic", np.nan) for candidate in candidates])


@pytest.fixture
def row_visits(monkeypatch):
    """A list that receives the number of rows times runs of each EM step."""
    visits, compute_step = [], em._compute_checked_step

    def count_step(family, variants, states, run):
        visits.append(len(variants) * len(family.row_weights))
        return compute_step(family, variants, states, run)

    monkeypatch.setattr(em, "_compute_checked_step", count_step)
    return visits


def run_to_convergence(self, em_runs, sampler):
    return self._run_em(em_runs)


@pytest.mark.parametrize(
    ("owner", "name", "disabled_value", "shape", "k"),
    [
        (rounds, "FIRST_SAMPLE_SIZE", 10**9, (10_000, 3, 3), 3),
        (rounds, "MAX_DEFICIT_FACTOR", np.inf, (6000, 3, 6), 6),
        (search, "MIN_SPLIT_MERGE_ROWS", 0, (40, 3, 2), 3),
        (pruning, "HORIZON", 1e9, (600, 3, 4), 4),
        (pruning, "SURVIVAL_FRACTION", 1, (300, 4, 3), 7),
        (search, "FULL_START_K", 99, (300, 3, 4), 5),
        (search, "SAMPLE_GAIN_FACTOR", 1, (5000, 3, 3), 5),
        (local_search, "WARM_START_COUNT", 99, (300, 3, 4), 4),
        (search, "COARSE_TOLERANCE_FACTOR", 1, (5000, 3, 3), 5),
        (search, "NEGLIGIBLE_DEFICIT_FRACTION", 0, (40_000, 3, 4), 4),
        (search.EMSearch, "_run_em_unless_overfitted", run_to_convergence, (30_000, 3, 3), 6),
    ],
)
def test_rule_saves_em_steps(monkeypatch, row_visits, owner, name, disabled_value, shape, k):
    actual = compute_bics(shape, range(2), k=k)
    visit_count = sum(row_visits)
    row_visits.clear()
    monkeypatch.setattr(owner, name, disabled_value)
    expected = compute_bics(shape, range(2), k=k)
    assert visit_count < sum(row_visits)
    assert np.nanmax(actual) == pytest.approx(np.nanmax(expected), rel=2e-3)


@pytest.mark.parametrize(
    ("owner", "name", "disabled_value", "shape", "options"),
    [
        (local_search, "WARM_START_COUNT", 0, (300, 3, 6), {}),
        (local_search, "WARM_START_COUNT", 1, (300, 3, 4), {"k": 8}),
        (pruning, "HORIZON", 0, (300, 3, 4), {"k": 7}),
        (rounds, "SAMPLE_SURVIVOR_COUNT", 1, (6000, 3, 6), {}),
        (rounds, "MIN_ROWS_PER_VARIABLE", 0, (10_000, 25, 8), {"models": ["VVV"], "n_starts": 3}),
        (search, "MIN_SPLIT_MERGE_ROWS", np.inf, (600, 2, 10), VVV_WITH_TWO_STARTS),
        (search, "MAX_SPLIT_MERGE_FAILURES", 1, (500, 5, 3), OVERFITTED),
        (search, "MAX_PROPOSAL_FACTOR", 1, (500, 5, 3), OVERFITTED),
        (search, "MIN_SPLIT_MERGE_STARTS", 99, (1200, 2, 7), {}),
        (search, "POLISH_IMPROVEMENT", np.inf, (8000, 3, 3), {"k": 4, "n_starts": 2}),
        (initialisation, "VIEW_COUNT", 1, (300, 3, 6), {"init": "ward", "n_starts": 3}),
    ],
)
def test_rule_improves_the_fit(monkeypatch, owner, name, disabled_value, shape, options):
    actual = compute_bics(shape, range(4), **options)
    monkeypatch.setattr(owner, name, disabled_value)
    assert np.nansum(actual - compute_bics(shape, range(4), **options)) > 2


def test_an_intermediate_sample_is_skipped_if_it_is_nearly_the_whole_table(monkeypatch, row_visits):
    fit_candidates((260_000, 3, 3), 0, models=["VVV"], n_starts=1)
    visit_count = sum(row_visits)
    row_visits.clear()
    monkeypatch.setattr(rounds, "MIN_LAST_GROWTH_FACTOR", 2)
    fit_candidates((260_000, 3, 3), 0, models=["VVV"], n_starts=1)
    assert visit_count < 0.9 * sum(row_visits)


@pytest.mark.parametrize(("shape", "seed"), [((10_000, 4, 12), seed) for seed in range(10, 16)])
def test_a_sampled_fit_reaches_the_optimum_of_the_planted_groups(shape, seed):
    n, _, k = shape
    groups = (rng := np.random.default_rng(seed)).choice(k, n, p=rng.dirichlet(np.full(k, 2.0)))
    (planted,) = fit_candidates(shape, seed, models=["VVV"], init={"labels": groups.tolist()})
    (actual,) = fit_candidates(shape, seed, models=["VVV"], init="auto")
    assert actual.scores["log_likelihood"] > planted.scores["log_likelihood"] - 2


def test_anderson_acceleration_saves_passes_over_a_large_table(monkeypatch, row_visits):
    actual = compute_bics((50_000, 6, 6), range(3), models=["VVV"], init="auto")
    pass_count = row_visits.count(50_000)
    row_visits.clear()
    monkeypatch.setattr(search, "MIN_LARGE_ROWS", np.inf)
    expected = compute_bics((50_000, 6, 6), range(3), models=["VVV"], init="auto")
    assert pass_count < row_visits.count(50_000)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=0.1)


def test_a_model_far_below_the_best_is_only_scored_on_all_rows():
    spherical, *_, full = fit_candidates((40_000, 3, 4), 0)
    assert spherical.params["iterations"] == 1 < full.params["iterations"]


def test_with_many_models_only_the_best_runs_are_tested_as_spurious(monkeypatch):
    tested, detect = set(), GaussianFamily.detect_spurious_fits

    def record_variants(self, variants, states):
        tested.update(variants.tolist())
        return detect(self, variants, states)

    monkeypatch.setattr(GaussianFamily, "detect_spurious_fits", record_variants)
    fit_candidates((600, 3, 4), 0)
    assert 0 < len(tested) < len(ALL_MODELS) / 2


def make_search(X, k, survivor_count):
    table = make_table(X)
    encoding = _gaussian.build_encoding(table, has_full_covariance=False)
    family = GaussianFamily(encoding, *encoding.encode_rows(X, table.weights), ("VVI",), k)
    options = search.SearchOptions("bic", 1e-8, 1000, survivor_count)
    return search.EMSearch(family, options, RunContext())


def build_states(em_search, partitions):
    k = em_search.family.k
    return [
        em_search.family.build_state(initialisation.encode_one_hot(labels.astype(int), k))
        for labels in partitions
    ]


def test_duplicate_runs_do_not_use_up_the_survivors():
    corners = np.array([[0, 0], [0, 9], [12, 0], [12, 9]]).repeat(50, axis=0)
    X = corners + np.random.default_rng(0).normal(size=(200, 2))
    em_search = make_search(X, k=2, survivor_count=2)
    states = build_states(em_search, [*[corners[:, 0] > 0] * 3, corners[:, 1] > 0])
    em_runs = em_search.optimise_starts(states, has_local_search=False)
    assert [em_run.start_count for em_run in em_runs] == [3, 1]


def test_the_next_start_continues_when_the_best_is_spurious():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(100, 2)), rng.normal(0.5, 1e-4, size=(7, 2))])
    X[:50, 0] -= 3
    em_search = make_search(X, k=2, survivor_count=1)
    states = build_states(em_search, [np.arange(107) >= 100, np.arange(107) >= 50])
    em_runs = em_search.optimise_starts(states, has_local_search=False)
    assert [em_run.status for em_run in em_runs] == [em.SPURIOUS, em.OK]


def test_levels_that_the_sample_lacks_get_a_probability_in_every_model(monkeypatch):
    X = make_overlapping_groups(20_000, 3, 3, seed=0)
    levels = np.arange(20_000) % 2
    levels[np.arange(20) * 1000] = np.arange(2, 22)
    data = {"a": X[:, 0], "b": 20 * X[:, 1], "c": X[:, 2], "code": [f"l{j}" for j in levels]}

    def compute_lowest_bic():
        result = fit_method("mixed", data, {"use": list(data)}, k=3).result
        return min(candidate.bic for candidate in result.path.candidates)

    actual = compute_lowest_bic()
    monkeypatch.setattr(GaussianFamily, "smooth_probabilities", lambda self, state, _: state)
    assert actual > compute_lowest_bic() + 100


def test_pruning_stops_the_runs_that_cannot_reach_the_best_of_their_variant():
    pruner = pruning.Pruner(np.array([-np.inf, 50.0]), max_count=10, min_count=1, min_improvement=0)
    variants, objectives = np.array([0, 0, 0, 1, 1]), np.array([10.0, 5, 5, 40, 40])
    gains = np.array([0.0, 0.1, 2, 0.1, 2])
    actual = pruner.select_pruned_runs(variants, objectives, gains, np.zeros(5, bool))
    assert actual.tolist() == [False, True, False, True, False]


def test_a_run_that_leads_and_then_degenerates_does_not_set_the_target():
    pruner = pruning.Pruner(np.array([-np.inf]), max_count=10, min_count=1, min_improvement=0)
    variants, gains = np.zeros(2, int), np.array([9.0, 0.1])
    pruner.select_pruned_runs(variants, np.array([99.0, 0]), gains, np.zeros(2, bool))
    actual = pruner.select_pruned_runs(
        variants, np.array([-np.inf, 0]), gains, np.array([True, False])
    )
    assert not actual[1]


def test_a_pair_is_merged_although_the_sample_lacks_the_rows_of_rare_components():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    X[:20] += 30
    X[20:40] -= 30
    labels = np.concatenate([np.repeat([0, 1], 20), 2 + (X[40:, 0] > 0)])
    em_search = make_search(X, k=4, survivor_count=1)
    (state,) = build_states(em_search, [labels])
    sampler = PrioritySampler(np.ones(len(X)), np.random.default_rng(0))
    family, merged_state = em_search._merge_best_pair(em_search.family, 0, state, sampler)
    assert family.build_params(0, merged_state)["weights"].shape == (3,)


@pytest.mark.parametrize("prior", [False, True])
def test_the_peak_score_equals_that_of_a_full_sweep_in_fewer_steps(row_visits, prior):
    ks, table = [2, 3, 4, 5], make_table(make_overlapping_groups(600, 3, 3, seed=0))
    spec = GaussianMixture(k=ks, models=ALL_MODELS, n_starts=4, prior=prior)
    sweep, _ = gmm._build_sweep(spec, table, [0, 1, 2], None, RunContext())
    actual, visit_count = compute_peak_score(sweep, ks), sum(row_visits)
    row_visits.clear()
    assert actual == pytest.approx(max(map(sweep.get_score, sweep.fit_candidates(ks))), abs=0.5)
    assert visit_count < sum(row_visits) / 2
