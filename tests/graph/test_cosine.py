import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.distance import cdist

from partita.algorithms.partition.kmeans import KMeansObjective
from partita.algorithms.partition.search import search_centres
from partita.algorithms.run import RunContext
from partita.arrays import UNCLUSTERED
from partita.errors import UnsuitableData
from tests.graph.support import compute_ari, make_embeddings
from tests.support import run_job, run_predict

every_method = pytest.mark.parametrize("name", ["kmeans", "spectral", "leiden"])


def make_rows(n=240, noise=0.3):
    X, groups = make_embeddings(n, 4, d=8, noise=noise)
    return X * np.random.default_rng(0).lognormal(0, 2, (n, 1)), groups


def run_cosine(X, name, **options):
    return run_job(X, {"method": {"name": name, "k": 4, "metric": "cosine"} | options})


@every_method
def test_row_lengths_change_neither_labels_nor_metrics(name):
    X, groups = make_rows()
    outcome = run_cosine(X, name)
    unit_outcome = run_cosine(X / np.linalg.norm(X, axis=1, keepdims=True), name)
    assert compute_ari(outcome.labels, groups) == 1
    assert outcome.result.metrics.within_ss == pytest.approx(unit_outcome.result.metrics.within_ss)
    assert np.array_equal(run_predict(outcome, 7 * X)["labels"], outcome.labels)


@every_method
def test_zero_row_fails_a_fit_and_gets_no_prediction(name):
    X, _ = make_rows()
    outcome = run_cosine(X, name)
    X[5] = 0
    assert run_predict(outcome, X[4:6])["labels"].tolist() == [outcome.labels[4], UNCLUSTERED]
    with pytest.raises(UnsuitableData, match=r"row 5 \(0-based\) is all zeros"):
        run_cosine(X, name)


@pytest.mark.parametrize("algorithm", ["auto", "lloyd"])
def test_spherical_kmeans_ends_at_a_fixed_point(algorithm):
    X, _ = make_rows(1500, noise=1.5)
    outcome = run_cosine(X, "kmeans", algorithm=algorithm)
    centres = np.array([list(centre.values()) for centre in outcome.result.centres])
    sums = np.eye(4)[outcome.labels].T @ (X / np.linalg.norm(X, axis=1, keepdims=True))
    distances = cdist(X, centres, "cosine")
    assert np.allclose(centres, sums / np.linalg.norm(sums, axis=1, keepdims=True))
    assert np.array_equal(distances.argmin(axis=1), outcome.labels)
    assert np.allclose(run_predict(outcome, X)["distances"], distances)
    assert outcome.search.candidates[0].params["cost"] == pytest.approx(2 * distances.min(1).sum())


def test_rows_that_cancel_keep_a_unit_centre():
    outcome = run_cosine(np.array([[1.0, 2], [-1, -2], [3, 1], [-3, -1]]), "kmeans", k=1)
    assert np.linalg.norm(list(outcome.result.centres[0].values())) == pytest.approx(1)


def test_cosine_is_rejected_for_an_algorithm_that_requires_means():
    with pytest.raises(ValidationError, match="requires algorithm 'auto' or 'lloyd'"):
        run_cosine(make_rows()[0], "kmeans", algorithm="hartigan_wong")


@pytest.mark.parametrize("algorithm", ["auto", "hartigan_wong", "minibatch"])
@pytest.mark.parametrize("n", [200, 5000])
def test_single_precision_rows_give_the_double_precision_solution(n, algorithm):
    X, _ = make_embeddings(n, 4, d=10)
    single, double = (
        search_centres(
            KMeansObjective(rows, np.ones(n), 100, algorithm=algorithm), 4, 2, RunContext()
        )
        for rows in (X, X.astype(float))
    )
    assert single.centres.dtype == np.float64
    assert np.allclose(single.centres, double.centres, rtol=1e-9, atol=1e-12)
