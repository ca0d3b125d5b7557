import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import partita
from partita.algorithms.graph.leiden import Graph, compute_modularity, find_communities
from partita.algorithms.run import RunContext
from partita.errors import UnsuitableData
from tests.graph.support import compute_ari, make_embeddings
from tests.support import run_job, run_predict

RUN = RunContext()


def make_clique_ring(clique_count, size=5):
    matrix = np.kron(np.eye(clique_count), 1 - np.eye(size))
    first_nodes = np.arange(clique_count) * size
    matrix[first_nodes, first_nodes - 1] = matrix[first_nodes - 1, first_nodes] = 1
    return Graph.from_matrix(sparse.csr_array(matrix)), np.arange(len(matrix)) // size


def run_leiden(X, threads=1, **options):
    spec = {"method": {"name": "leiden"} | options, "prepare": {"scale": "none"}}
    return run_job(X, spec, threads)


def test_ring_of_cliques_has_its_analytic_modularity():
    graph, cliques = make_clique_ring(8)
    labels = find_communities(graph, 1.0, RUN)
    assert compute_ari(labels, cliques) == 1
    assert compute_modularity(graph, labels) == pytest.approx(10 / 11 - 1 / 8)


def test_higher_resolution_overcomes_the_resolution_limit():
    graph, cliques = make_clique_ring(40)
    assert find_communities(graph, 1.0, RUN).max() + 1 < 30
    assert compute_ari(find_communities(graph, 3.0, RUN), cliques) == 1


@pytest.mark.parametrize("resolution", [0.3, 1.0, 5.0])
def test_every_community_is_connected(resolution):
    matrix = sparse.triu(sparse.random_array((400, 400), density=0.01, rng=0), 1).tocsr()
    matrix = matrix + matrix.T
    labels = find_communities(Graph.from_matrix(matrix), resolution, RUN)
    internal_edges = matrix * (labels[:, None] == labels)
    assert connected_components(internal_edges > 0)[0] == labels.max() + 1


def test_job_finds_groups_without_k():
    X, groups = make_embeddings(300, 6)
    outcome = run_leiden(X)
    assert compute_ari(outcome.labels, groups) == 1
    assert outcome.result.model.modularity == pytest.approx(5 / 6, abs=0.01)
    assert outcome.spec.method.metric == "euclidean"


@pytest.mark.parametrize("noise", [0.3, 3.0])
@pytest.mark.parametrize("k", [1, 2, 5, 11, 120])
def test_job_gives_exactly_k_clusters(k, noise):
    assert run_leiden(make_embeddings(120, 6, noise=noise)[0], k=k).result.k == k


def test_disconnected_groups_are_merged_with_the_nearest():
    centres = np.repeat([0, 20, 40, 1000, 1020], 30)
    X = np.random.default_rng(0).normal(size=(150, 2)) + centres[:, None]
    assert compute_ari(run_leiden(X, k=2).labels, centres > 500) == 1


def test_range_of_k_selects_the_planted_number():
    assert run_leiden(make_embeddings(200, 4)[0], k={"min": 2, "max": 6}).result.k == 4


def test_k_above_the_distinct_row_count_is_rejected():
    with pytest.raises(UnsuitableData, match="3 distinct rows, too few for 4"):
        run_leiden(np.tile(make_embeddings(3, 3)[0], (9, 1)), k=4)


def test_rows_outside_the_graph_are_labelled_as_by_predict_on_any_thread_count():
    X, groups = make_embeddings(2500, 4, d=8, noise=0.6)
    outcome = run_leiden(X, k=4, graph_rows=300)
    assert outcome.result.model.graph_rows == 300
    assert compute_ari(outcome.labels, groups) > 0.85
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)
    assert np.array_equal(run_leiden(X, threads=3, k=4, graph_rows=300).labels, outcome.labels)


def test_distant_new_row_has_the_highest_outlier_score():
    X, _ = make_embeddings(200, 4)
    scores = run_predict(run_leiden(X), np.vstack([X[0] + 0.01, X[0] + 50]))["outlier_scores"]
    assert scores.tolist() == [0, 1]


def test_adapted_metric_ignores_variation_that_all_groups_share():
    X, groups = make_embeddings(1500, 10, d=64, noise=1.0)
    rng = np.random.default_rng(1)
    X += rng.normal(size=(1500, 12)) @ rng.normal(size=(12, 64)) * 0.65
    plain, adapted = (
        partita.cluster(X, "leiden", k=10, adapt_metric=adapt).labels for adapt in (False, True)
    )
    assert compute_ari(adapted, groups) > compute_ari(plain, groups) + 0.05


def test_adapted_metric_accepts_one_cluster_for_each_row():
    X = make_embeddings(6, 2, d=64)[0]
    assert len(set(partita.cluster(X, "leiden", k=6, adapt_metric=True).labels)) == 6
