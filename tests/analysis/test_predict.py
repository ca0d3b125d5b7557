import numpy as np
import pytest

import partita
from partita.algorithms.run import RunContext
from tests.support import run_job, run_predict


def test_missing_response_is_not_imputed():
    method = {"name": "regression", "k": 2, "response": "yn"}
    outcome = run_job("npreg.csv", {"columns": {"use": ["x"]}, "method": method})
    prediction = run_predict(outcome, {"x": [1.5, 1.5], "yn": [7.5, None]})
    assert np.allclose(prediction["probabilities"][1], outcome.result.model.weights)
    assert prediction["probabilities"][0].max() > 0.9


def test_outlier_scores_of_new_rows_are_calibrated():
    old, new = np.random.default_rng(0).normal(size=(2, 3000, 3))
    outcome = run_job(old, {"method": {"name": "kmeans", "k": 4}})
    assert 0.07 < (run_predict(outcome, new)["outlier_scores"] > 0.9).mean() < 0.13


@pytest.mark.parametrize(
    "method", [{"name": "hierarchical", "k": 30}, {"name": "hdbscan", "min_cluster_size": 5}]
)
def test_row_between_equally_near_rows_gets_the_same_label_alone_and_in_a_batch(method):
    rng = np.random.default_rng(0)
    clustering = partita.cluster(
        2 * rng.integers(0, 30, (600, 2)), method, prepare={"scale": "none"}
    )
    rows, loaded = rng.integers(0, 60, (400, 2)).astype(float), clustering._loaded_predictor

    def predict_labels(X):
        prepared = loaded.preparation.apply_to_columns(X, None, [])
        return loaded.assign(prepared, RunContext())["labels"].tolist()

    assert predict_labels(rows) == [predict_labels(row[None])[0] for row in rows]
