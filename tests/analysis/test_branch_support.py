"""Bootstrap support for branches, and k selected by stability."""

import numpy as np
import pytest
from scipy.cluster import hierarchy

import partita
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.analysis.pipeline import select_candidate
from partita.schemas.methods import SPECS
from partita.schemas.queries import Selection
from partita.schemas.spec import Analysis
from partita.tables.plan import make_plan
from tests.support import CUSTOMERS, read_dataset, run_job

DRAW_COUNT = 20
STABILITY = {"draws": DRAW_COUNT, "branch_support": True}
RNG = np.random.default_rng(0)
TALL = RNG.normal(size=(60, 6)) + 8 * (np.arange(60)[:, None] % 3 == np.arange(6) // 2)


def list_branches(linkage, leaves):
    branches = [frozenset([leaf]) for leaf in leaves]
    for left, right in linkage[:, :2].astype(int):
        branches.append(branches[left] | branches[right])
    return branches[len(leaves) :]


def compute_expected_support(X, resamples_leaves):
    """Count the branches as sets, with SciPy's trees of the same draws."""
    branches = list_branches(hierarchy.linkage(X, "average"), range(len(X)))
    counts = np.zeros(len(branches))
    for draw in range(DRAW_COUNT):
        size = X.shape[0 if resamples_leaves else 1]
        drawn = RunContext().make_rng("draw", draw).integers(size, size=size)
        leaves = np.unique(drawn) if resamples_leaves else np.arange(len(X))
        sample = X[leaves] if resamples_leaves else X[:, drawn]
        sample_branches = list_branches(hierarchy.linkage(sample, "average"), leaves)
        counts += [branch & set(leaves) in sample_branches for branch in branches]
    return (counts / DRAW_COUNT).tolist()


def run_with_support(X, axis, threads=1):
    method = {"name": "hierarchical", "linkage": "average", "metric": "euclidean", "k": 3}
    spec = {"method": method | {"axis": axis}, "prepare": {"scale": "none"}, "stability": STABILITY}
    return run_job(X, spec, threads)


@pytest.mark.parametrize(
    ("X", "axis", "key", "leaf_table", "resamples_leaves"),
    [
        (TALL, "rows", "branch_support", TALL, True),
        (TALL.T, "rows", "branch_support", TALL.T, False),
        (TALL, "columns", "branch_support", TALL.T, False),
        (TALL, "both", "branch_support", TALL, True),
        (TALL, "both", "column_branch_support", TALL.T, False),
    ],
)
def test_support_matches_direct_count(X, axis, key, leaf_table, resamples_leaves):
    actual = run_with_support(X, axis, threads=2).search.shared[key].tolist()
    assert actual == compute_expected_support(leaf_table, resamples_leaves)


def test_planted_groups_have_full_support_and_their_subtrees_do_not():
    outcome = run_with_support(TALL, "rows")
    sizes, support = outcome.linkage[:, 3], outcome.search.shared["branch_support"]
    assert support[sizes == 20].tolist() == [1, 1, 1]
    assert support[sizes < 20].mean() < 0.6


def test_newick_labels_internal_nodes_in_percent():
    tree = Tree(np.array([[0, 1, 1.0, 2], [2, 3, 3.0, 3]]))
    assert tree.to_newick("abc", None, np.array([0.955, 1])) == "(c:3,(a:1,b:1)95.5:2);"


@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if spec.builds_tree])
def test_every_tree_method_has_support(name):
    outcome = run_job(CUSTOMERS, SPECS[name].example | {"stability": STABILITY | {"draws": 2}})
    support = outcome.search.shared["branch_support"]
    assert len(support) == len(outcome.linkage)
    assert 0 < support.mean() < 1


def test_support_without_a_tree_is_rejected():
    with pytest.raises(partita.PartitaError, match=r"builds a tree .*hierarchical.* not kmeans"):
        partita.cluster(TALL, "kmeans", k=2, stability=STABILITY)


@pytest.mark.parametrize("name", ["kmeans", "hierarchical", "kmedoids"])
def test_stability_selects_the_finest_stable_partition(name):
    """Two distant pairs of groups: k = 2 is stable too, and has the highest silhouette."""
    centres = np.array([[0, 0], [0, 9], [60, 0], [60, 9]])
    X = centres[np.arange(120) % 4] + np.random.default_rng(1).normal(size=(120, 2))
    method = {"name": name, "k": {"min": 1, "max": 7}, "criterion": "stability"}
    spec = {"method": method, "prepare": {"scale": "none"}, "stability": {"draws": DRAW_COUNT}}
    result = run_job(X, spec).result
    scores = {candidate.k: candidate.stability for candidate in result.path.candidates}
    assert (result.k, result.path.criterion) == (4, "stability")
    assert (scores[1], scores[2]) == (None, 1)
    assert scores[4] == min(cluster.jaccard for cluster in result.stability.clusters)
    assert scores[7] < 0.85


def run_mixture_by_stability(X, name, k):
    method = {"name": name, "k": k, "criterion": "stability", "n_starts": 4}
    method |= {"models": ["VVI", "EII"]}
    spec = {"method": method, "stability": {"draws": 8}}
    return run_job(X, spec), spec


@pytest.mark.parametrize("name", ["gmm", "mixed"])
def test_stability_selects_k_of_a_mixture_and_bic_selects_its_model(name):
    X = np.array([[0, 0], [0, 9], [9, 0]])[np.arange(150) % 3]
    X = X + np.random.default_rng(1).normal(size=X.shape)
    outcome, spec = run_mixture_by_stability(X, name, {"min": 1, "max": 5})
    result = outcome.result
    scored = [each for each in result.path.candidates if each.stability is not None]
    assert (result.k, result.path.criterion) == (3, "stability")
    assert [each.k for each in scored] == [2, 3, 4, 5]
    for each in scored:
        assert each.bic == max(c.bic for c in result.path.candidates if c.k == each.k and c.bic)
    assert scored[1].stability == min(cluster.jaccard for cluster in result.stability.clusters)
    assert "no_structure" not in [warning.code for warning in result.warnings]

    dataset = read_dataset(X)
    plan = make_plan(Analysis.model_validate(spec), dataset.info)
    selected = select_candidate(plan, dataset.frame, outcome.search, Selection(k=1), RunContext())
    assert selected.result.model.bic == max(c.bic for c in result.path.candidates if c.k == 1)


def test_stability_of_a_mixture_warns_if_bic_prefers_one_cluster():
    X = np.random.default_rng(0).normal(size=(150, 2))
    result = run_mixture_by_stability(X, "gmm", [1, 2, 3])[0].result
    assert "no_structure" in [warning.code for warning in result.warnings]
    assert run_mixture_by_stability(X, "gmm", 2)[0].result.path.criterion == "bic"
