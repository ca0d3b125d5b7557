import io

import numpy as np
import polars as pl
import pytest

from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.analysis.predict import predict_rows
from partita.errors import UnsuitableData
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables.limits import TableLimits
from partita.tables.plan import make_plan
from partita.tables.read import read_file
from tests.graph.support import compute_ari, make_embeddings


def read_vectors(X, **columns):
    file = io.BytesIO()
    pl.DataFrame({"embedding": np.asarray(X, np.float32), **columns}).write_parquet(file)
    return read_file(file.getvalue(), ReadOptions(), TableLimits())


def run_spec(dataset, spec=None, threads=1, on_progress=None):
    analysis = Analysis.model_validate(spec or {})
    with RunContext(analysis.seed, threads, on_progress) as run:
        return run_analysis(make_plan(analysis, dataset.info), dataset, run)


def make_nested_embeddings():
    """Four topics of four subtopics each."""
    X, subtopics = make_embeddings(800, 16, noise=0.4)
    return X + 2 * make_embeddings(800, 4, noise=0, seed=1)[0], subtopics


@pytest.mark.parametrize("k", [2, 5, 40])
def test_auto_finds_the_groups_on_the_vector_alone(k):
    X, groups = make_embeddings(800, k)
    outcome = run_spec(read_vectors(X, price=np.random.default_rng(0).normal(size=800)))
    assert compute_ari(outcome.labels, groups) == 1
    assert outcome.spec.columns.use == ["embedding"]
    assert (outcome.spec.method.name, outcome.spec.method.metric) == ("leiden", "cosine")
    assert outcome.result.model.auto.cluster_structure == "distinct"


def test_small_distant_group_is_found():
    X, groups = make_embeddings(1000, 25)
    X[groups > 0] = make_embeddings(960, 1, seed=1)[0]
    assert compute_ari(run_spec(read_vectors(X)).labels, groups > 0) == 1


def test_resolved_spec_and_alternatives_reproduce_their_clusters():
    dataset = read_vectors(make_nested_embeddings()[0])
    outcome = run_spec(dataset, threads=3)
    assert np.array_equal(run_spec(dataset, outcome.spec.model_dump()).labels, outcome.labels)
    assert np.array_equal(run_spec(dataset).labels, outcome.labels)
    alternatives = outcome.result.model.auto.alternatives
    assert outcome.result.k == 16
    assert [200] * 4 in [each.sizes for each in alternatives]
    assert max(each.k for each in alternatives) > 16
    for alternative in alternatives:
        assert run_spec(dataset, alternative.spec).result.sizes == alternative.sizes


@pytest.mark.parametrize(("k", "expected_k"), [(4, 4), (23, 23), ([3, 14, 60], 14), (1, 1)])
def test_given_k_is_respected_and_reproduced(k, expected_k):
    dataset = read_vectors(make_nested_embeddings()[0])
    outcome = run_spec(dataset, {"method": {"name": "auto", "k": k}})
    assert outcome.result.k == expected_k
    assert np.array_equal(run_spec(dataset, outcome.spec.model_dump()).labels, outcome.labels)
    if k == 4:
        assert compute_ari(outcome.labels, np.arange(800) % 4) == 1


@pytest.mark.parametrize("n", [60, 600])
@pytest.mark.parametrize("decay", [0, 0.5, 1])
def test_one_cloud_has_no_structure(n, decay):
    X = np.random.default_rng(n).normal(size=(n, 96)) / np.arange(1, 97) ** decay + 0.2
    result = run_spec(read_vectors(X)).result
    assert (result.k, result.model.auto.cluster_structure) == (1, "none")
    assert "no_structure" in [warning.code for warning in result.warnings]


def test_one_cloud_is_segmented_for_a_given_k():
    dataset = read_vectors(make_embeddings(300, 1)[0])
    result = run_spec(dataset, {"method": {"name": "auto", "k": 3}}).result
    assert (result.k, result.model.auto.cluster_structure) == (3, "none")


def test_umap_reduction_does_not_create_structure():
    dataset = read_vectors(make_embeddings(300, 1)[0])
    result = run_spec(dataset, {"prepare": {"reduction": {"method": "umap"}}}).result
    assert result.model.auto.cluster_structure == "none"


def test_row_weights_give_a_kmeans_job():
    X, groups = make_embeddings(300, 5)
    dataset = read_vectors(X, count=np.arange(300) % 3 + 1)
    outcome = run_spec(dataset, {"columns": {"weight": "count"}})
    assert outcome.spec.method.name == "kmeans"
    assert sum(outcome.result.weighted_sizes) == 600
    assert compute_ari(outcome.labels, groups) == 1


def test_few_distinct_vectors_are_their_own_clusters():
    X, _ = make_embeddings(3, 3)
    dataset = read_vectors(np.tile(X, (40, 1)))
    assert compute_ari(run_spec(dataset).labels, np.arange(120) % 3) == 1
    with pytest.raises(UnsuitableData, match="3 distinct vectors"):
        run_spec(dataset, {"method": {"name": "auto", "k": 4}})


@pytest.mark.parametrize("n", [2, 3, 7])
def test_tiny_table_is_one_cluster(n):
    assert run_spec(read_vectors(make_embeddings(n, 1)[0])).result.k == 1


def test_large_table_is_sampled_with_progress_and_predicts_its_labels():
    X, groups = make_embeddings(22_000, 12, d=16, noise=0.3)
    dataset, stages = read_vectors(X), set()
    outcome = run_spec(dataset, on_progress=lambda stage, *_: stages.add(stage))
    assert outcome.result.model.graph_rows == 20_000
    assert compute_ari(outcome.labels, groups) > 0.999
    assert {"finding neighbours", "fitting"} <= stages
    predictions = predict_rows(outcome.spec.method, outcome.predictor, dataset, RunContext())
    assert np.array_equal(predictions["labels"], outcome.labels)
