import numpy as np
import polars as pl
import pytest

import partita
from partita.algorithms.pca import fit_pca, transform_pca
from partita.algorithms.run import RunContext
from partita.errors import InvalidRequest, UnsuitableData
from tests.vectors.support import generate_embeddings, is_same_partition

X, GROUPS = generate_embeddings(150)


@pytest.mark.parametrize("shape", [(9000, 6), (5, 40)])
def test_pca_scores_equal_those_of_the_svd(shape):
    rows = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1) + 1e6
    scores = transform_pca(fit_pca(rows, np.ones(len(rows)), 3, RunContext()), rows, RunContext())
    left, singular_values, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(scores), np.abs(left * singular_values)[:, :3], atol=1e-6)


def test_pca_weight_equals_repeating_the_row():
    counts = np.arange(len(X)) % 4 + 1
    weighted = fit_pca(X, counts.astype(float), 2, RunContext())
    repeated = fit_pca(X.repeat(counts, axis=0), np.ones(counts.sum()), 2, RunContext())
    np.testing.assert_allclose(weighted["axes"], repeated["axes"], atol=1e-9)


def test_pca_axes_beyond_the_rank_are_zero():
    model = fit_pca(np.outer(np.arange(5.0), [3, 4]), np.ones(5), 2, RunContext())
    np.testing.assert_allclose(model["axes"], [[0.6, 0], [0.8, 0]])


@pytest.mark.parametrize("table", [X[:120], X[:120, 2:22]], ids=["vector", "columns"])
@pytest.mark.parametrize("method", ["pca", "umap"])
def test_saved_model_replays_the_reduction(method, table, tmp_path):
    prepare = {"reduction": {"method": method, "n_components": 3}}
    fit = partita.cluster(table, "kmeans", k=3, prepare=prepare)
    fit.save(tmp_path / "model")
    labels = (
        partita.load_model(tmp_path / "model")
        .predict(X if table.shape[1] == 64 else X[:, 2:22])
        .labels
    )
    assert labels[:120].tolist() == fit.labels.tolist()
    assert is_same_partition(labels, GROUPS)
    centre = np.ravel(list(fit.result.centres[0].values()))
    np.testing.assert_allclose(centre, table[fit.labels == 0].mean(axis=0), atol=1e-6)
    assert partita.cluster(table, **fit.spec.model_dump()).result == fit.result


def test_new_row_with_a_missing_value_is_imputed_before_the_reduction():
    fit = partita.cluster(
        X[:, 2:22], "gmm", k=3, prepare={"reduction": {"method": "pca", "n_components": 2}}
    )
    rows = X[:3, 2:22].copy()
    rows[:, 0] = np.nan
    assert fit.predict(rows).labels.tolist() == fit.labels[:3].tolist()


def test_default_component_count_is_resolved_and_an_excessive_one_rejected():
    fit = partita.cluster(X, "kmeans", k=3, prepare={"reduction": {"method": "pca"}})
    assert fit.spec.prepare.reduction.n_components == 50
    with pytest.raises(UnsuitableData, match="at most 64"):
        partita.cluster(
            X, "kmeans", k=3, prepare={"reduction": {"method": "pca", "n_components": 65}}
        )


def test_reduction_of_columns_requires_a_named_method():
    with pytest.raises(InvalidRequest, match="named method"):
        partita.cluster(X[:, 2:12], prepare={"reduction": {"method": "pca"}})


def test_reduction_rejects_categories():
    frame = pl.DataFrame({"x": X[:, 0], "kind": ["a", "b", "c"] * 50})
    with pytest.raises(UnsuitableData, match="'kind'"):
        partita.cluster(frame, "kmedoids", k=3, prepare={"reduction": {"method": "pca"}})
