from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from partita.errors import UnsuitableData
from tests.mixture.tables import (
    SAVED_DIRECTORY,
    fit_method,
    get_warning_codes,
    is_same_partition,
    make_blobs,
)
from tests.support import DATA, run_job, run_predict

ARRESTS = pl.read_csv(DATA / "usarrests.csv").select("Murder", "Assault", "UrbanPop", "Rape")


fit_gmm = partial(fit_method, "gmm")


def fit_from_saved_start(model, **options):
    labels = (ARRESTS["Assault"] > 170).cast(int).to_list()
    options |= {"models": [model], "init": {"labels": labels}, "tol": 1e-13, "max_iter": 10_000}
    return fit_gmm(ARRESTS.to_numpy(), {"use": ["x0", "x1", "x2", "x3"]}, **options).result.model


def compute_observed_log_likelihood(X, weights, means, covariances):
    total, is_missing = 0.0, np.isnan(X)
    for pattern in np.unique(~is_missing, axis=0):
        rows = X[(~is_missing == pattern).all(axis=1)][:, pattern]
        joint = [
            np.log(w) + multivariate_normal(m[pattern], c[np.ix_(pattern, pattern)]).logpdf(rows)
            for w, m, c in zip(weights, means, covariances, strict=True)
        ]
        total += logsumexp(joint, axis=0).sum()
    return total


def test_one_component_is_the_mean_and_variance():
    model = fit_gmm(np.array([1.5, 2.5, 3.5, 6.5]), k=1).result.model
    assert model.means[0] == pytest.approx([3.5])
    assert model.covariances[0][0] == pytest.approx([3.5])
    assert model.log_likelihood == pytest.approx(-2 * (np.log(2 * np.pi * 3.5) + 1))


@pytest.mark.parametrize(
    ("model", "expected", "df"), pl.read_csv(SAVED_DIRECTORY / "mclust.csv").rows()
)
def test_each_covariance_model_matches_mclust(model, expected, df):
    fitted = fit_from_saved_start(model)
    assert fitted.df == df
    assert fitted.log_likelihood > expected - 1e-3
    assert fitted.log_likelihood < expected + 1e-3 or model in ("EVE", "VVE")


@pytest.mark.parametrize(
    ("model", "expected"), pl.read_csv(SAVED_DIRECTORY / "mclust-prior.csv").rows()
)
def test_prior_matches_mclust(model, expected):
    assert fit_from_saved_start(model, prior=True).log_likelihood == pytest.approx(
        expected, abs=1e-3
    )


def test_defaults_find_planted_groups_and_predict_reproduces_the_labels():
    X, groups = make_blobs()
    outcome = fit_gmm(X)
    assert is_same_partition(outcome.labels, groups)
    assert (run_predict(outcome, X)["labels"] == outcome.labels).all()


def test_fit_for_one_k_is_independent_of_the_range_and_the_thread_count():
    X, _ = make_blobs(5000)
    single_k = fit_gmm(X, k=4, n_starts=3).result.path.candidates
    sweep = fit_gmm(X, k=[2, 4], n_starts=3, threads=2).result.path.candidates
    assert [c.bic for c in single_k] == [c.bic for c in sweep if c.k == 4]


@pytest.mark.parametrize(
    "transform", [lambda X: X[:, ::-1], lambda X: X + 1.7e12, lambda X: X / 1e12]
)
def test_partition_is_invariant_to_column_order_offset_and_scale(transform):
    X, _ = make_blobs(seed=1)
    assert is_same_partition(fit_gmm(X, k=[2, 3]).labels, fit_gmm(transform(X), k=[2, 3]).labels)


@pytest.mark.parametrize("prior", [False, True])
def test_weights_are_equivalent_to_repeated_rows(prior):
    X, _ = make_blobs(60)
    counts = np.arange(60) % 3 + 1
    options = {"k": 3, "models": ["VVV"], "prior": prior}
    weighted = fit_gmm(np.column_stack([X, counts]), {"weight": "x3"}, **options)
    repeated = fit_gmm(X.repeat(counts, axis=0), **options)
    assert weighted.result.model.bic == pytest.approx(repeated.result.model.bic)


@pytest.mark.parametrize("name", ["VVI", "VVV"])
def test_fit_with_missing_values_maximises_the_observed_likelihood(name):
    X, _ = make_blobs(200, 4)
    rng = np.random.default_rng(0)
    X[:, 1:][rng.random((200, 3)) < 0.3] = np.nan
    outcome = fit_gmm(X, k=3, models=[name], tol=1e-12)
    model = outcome.result.model
    means, covariances = np.array(model.means), np.array(model.covariances)
    best = compute_observed_log_likelihood(X, model.weights, means, covariances)
    assert model.log_likelihood == pytest.approx(best)
    shift, perturbation = rng.normal(0, 1e-3, means.shape), rng.normal(0, 1e-3, (3, 4, 4))
    for sign in (1, -1):
        perturbed = covariances * (1 + sign * (perturbation + perturbation.swapaxes(1, 2)))
        assert (
            compute_observed_log_likelihood(X, model.weights, means + sign * shift, perturbed)
            < best
        )
    assert (run_predict(outcome, X)["labels"] == outcome.labels).all()


def test_a_component_on_tied_values_is_not_selected():
    X = np.append(np.random.default_rng(0).normal(size=100), np.full(30, 8.5))
    result = fit_gmm(X, k=[1, 2]).result
    assert result.model.model == "E"
    assert [c.status for c in result.path.candidates] == ["ok", "ok", "ok", "failed"]


def test_a_small_tight_component_is_flagged():
    rng = np.random.default_rng(0)
    X = np.append(rng.normal(size=100), rng.normal(6, 1e-3, 4))
    assert "tight_component" in get_warning_codes(fit_gmm(X, k=2).result)


@pytest.mark.parametrize("name", ["gmm", "mixed"])
@pytest.mark.parametrize("seed", range(2))
def test_no_component_collapses_onto_one_value_of_a_count(name, seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.poisson(1.2, 200), rng.normal(size=200)]).astype(float)
    spec = {"columns": {"types": {"x0": "numeric"}}, "method": {"name": name, "k": [1, 3, 5]}}
    model = run_job(X, spec).result.model
    variances = model.variances["x0"] if name == "mixed" else [c[0][0] for c in model.covariances]
    assert min(variances) >= 1 / 12


@pytest.mark.parametrize("seed", range(3))
def test_chance_alignments_in_a_small_table_are_not_selected(seed):
    X = np.random.default_rng(seed).normal(size=(30, 3))
    assert fit_gmm(X, k=[1, 2, 3, 4], models=["VEV", "VVV"]).result.k == 1


def test_a_spurious_fit_that_is_the_only_candidate_is_returned_with_a_warning():
    result = fit_gmm(np.random.default_rng(0).normal(size=(28, 3)), k=4, models=["VVV"]).result
    assert "tight_component" in get_warning_codes(result)


def test_small_tight_well_separated_clusters_are_found():
    groups = np.repeat([0, 1, 2], [80, 12, 6])
    noise = np.random.default_rng(0).normal(size=(98, 2)) * np.array([1, 1e-3, 1e-2])[groups, None]
    outcome = fit_gmm(noise + np.array([[0, 0], [8, 0], [0, 8]])[groups], k=[1, 2, 3, 4])
    assert is_same_partition(outcome.labels, groups)


@pytest.mark.parametrize("seed", range(3))
def test_split_and_merge_recovers_from_poor_starts(seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(9), [150, 150, 150, 15, 15, 15, 15, 15, 15])
    X = 7.0 * np.column_stack(np.divmod(groups, 3)) + rng.normal(size=(540, 2))
    options = {"k": 9, "models": ["EII"]}
    planted = fit_gmm(X, init={"labels": groups.tolist()}, **options).result.model.bic
    assert fit_gmm(X, init="random", n_starts=3, **options).result.model.bic > planted - 0.1


def test_more_components_than_distinct_rows_are_rejected():
    with pytest.raises(UnsuitableData, match="distinct"):
        fit_gmm(np.tile([0.5, 1.5], 10), k=3)


def test_given_centres_set_k():
    X, groups = make_blobs()
    assert is_same_partition(fit_gmm(X, init={"centres": (12 * np.eye(3)).tolist()}).labels, groups)


@pytest.mark.parametrize("has_missing_values", [False, True])
def test_outliers_are_labelled_as_noise(has_missing_values):
    X, groups = make_blobs()
    X = np.vstack([X, np.random.default_rng(1).uniform(-60, 60, (30, 3))])
    if has_missing_values:
        X[-1, 0] = X[0, 1] = np.nan
    outcome = fit_gmm(X, k=[2, 3, 4], noise=True)
    assert is_same_partition(outcome.labels[1:300], groups[1:])
    assert (outcome.labels[300:] == -1).sum() >= 28
    assert (run_predict(outcome, X)["labels"] == outcome.labels).all()


def test_combine_merges_the_arms_of_crosses():
    outcome = fit_gmm("crosses600.csv", {"use": ["x", "y"]}, k=6, models=["VVI"], combine=True)
    assert outcome.result.k == 3
    assert outcome.component_linkage.shape == (5, 4)
    assert sorted(outcome.result.model.combined.component_labels) == [0, 0, 1, 1, 2, 2]
    assert (run_predict(outcome, "crosses600.csv")["labels"] == outcome.labels).all()


def test_selection_drops_irrelevant_and_redundant_columns():
    X, _ = make_blobs(d=2)
    rng = np.random.default_rng(2)
    X = np.column_stack([rng.normal(size=300), X, X[:, 0] + rng.normal(0, 4, 300)])
    outcome = fit_gmm(X, k=[2, 3], select_variables=True)
    assert outcome.result.model.selected_columns == ["x1", "x2"]
    assert (run_predict(outcome, X)["labels"] == outcome.labels).all()


def test_early_stopping_keeps_the_best_fit_and_the_independence_of_each_k():
    X, options = make_blobs(6000)[0], {"models": ["EII", "VVI", "EEE", "VVV"]}
    sweep = fit_gmm(X, threads=2, k=[2, 3, 4, 5], **options).result
    single_k = fit_gmm(X, k=5, **options).result
    assert [candidate.bic for candidate in sweep.path.candidates if candidate.k == 5] == [
        candidate.bic for candidate in single_k.path.candidates
    ]
    assert (sweep.k, sweep.model.model) == (3, "EEE")
    assert sweep.model.bic == pytest.approx(
        fit_gmm(X, k=3, models=["EEE"]).result.model.bic, abs=0.01
    )
