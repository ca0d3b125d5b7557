import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.distance import pdist, squareform

from partita.algorithms.additive.clusters import fit_additive_clusters
from partita.algorithms.additive.joining import build_neighbour_joining_tree
from partita.algorithms.additive.tree import fit_additive_tree
from partita.algorithms.distances import MetricSpace
from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from tests.distance.support import load_saved

RUN = RunContext()


def build_leaf_masks(tree):
    """(2n - 1, n): whether each leaf is under each node."""
    offsets = tree.leaf_offsets[: tree.n] - tree.leaf_offsets[:, None]
    return (offsets >= 0) & (offsets < tree.sizes[:, None])


def build_path_matrix(tree):
    """(pairs, 2n - 1): whether the path between a pair uses the branch above each node."""
    first, second = np.triu_indices(tree.n, 1)
    leaf_masks = build_leaf_masks(tree).T
    return (leaf_masks[first] != leaf_masks[second]).astype(float)


def get_splits(leaf_masks):
    return {tuple(side != side[0]) for side in leaf_masks if not side.all()}


def fit_tree(space, weights=None):
    return fit_additive_tree(space, np.ones(space.n) if weights is None else weights, RUN)


def test_additive_tree_matches_manual_calculation():
    # Leaf branches of length 1, 2, 3 and 4, and an internal branch of length 5.
    D = squareform([3.0, 9, 10, 10, 11, 7])
    fitted = fit_tree(MetricSpace.from_matrix(D))
    assert fitted.tree.heights == pytest.approx([3, 7, 11])
    assert fitted.lengths == pytest.approx([1, 2, 3, 4, 3.5, 1.5, 0])


@pytest.mark.parametrize("seed", range(3))
def test_path_lengths_of_a_random_tree_are_recovered(seed):
    rng, n = np.random.default_rng(seed), 90
    parents, order = rng.integers(np.arange(1, n)), rng.permutation(n - 1)
    planted = Tree.from_edges(parents[order], order + 1, np.zeros(n - 1), n)
    distances = build_path_matrix(planted) @ rng.exponential(size=2 * n - 1)
    fitted = fit_tree(MetricSpace.from_matrix(squareform(distances)))
    assert np.allclose(build_path_matrix(fitted.tree) @ fitted.lengths, distances)
    assert get_splits(build_leaf_masks(fitted.tree)) == get_splits(build_leaf_masks(planted))
    assert fitted.variance_explained == pytest.approx(1)


def test_neighbour_joining_matches_ape():
    leaf_masks = np.eye(158, 80, dtype=bool)
    for parent, child in load_saved("nj-edges").astype(int)[::-1] - 1:
        leaf_masks[parent] |= leaf_masks[child]
    tree = build_neighbour_joining_tree(
        MetricSpace(load_saved("points"), "manhattan").compute_square_matrix(RUN), RUN
    )
    assert get_splits(build_leaf_masks(tree)) == get_splits(leaf_masks)


@pytest.mark.parametrize("seed", range(3))
def test_branch_lengths_match_scipy_nnls(seed):
    X = np.random.default_rng(seed).normal(size=(50, 2))
    fitted, distances = fit_tree(MetricSpace(X, "sqeuclidean")), pdist(X, "sqeuclidean")
    design = build_path_matrix(fitted.tree)
    best, error = nnls(design, distances)
    assert (best[:-1] == 0).sum() > 3
    assert fitted.lengths.min() >= 0
    assert np.allclose(design @ fitted.lengths, design @ best)
    assert fitted.variance_explained == pytest.approx(
        1 - error**2 / distances.var() / len(distances)
    )


def test_additive_tree_weight_is_equivalent_to_duplicate_rows():
    X, weights = load_saved("points")[:20], 1 + np.arange(20) % 3
    weighted, repeated = (
        fit_tree(MetricSpace(X), 1.0 * weights),
        fit_tree(MetricSpace(X.repeat(weights, axis=0))),
    )
    assert repeated.tree.heights == pytest.approx([0] * 19 + list(weighted.tree.heights))
    assert repeated.variance_explained == pytest.approx(weighted.variance_explained)


def test_additive_clusters_recover_an_exact_model():
    members = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 0]])
    D = 10 - (members.T * [4.0, 2]) @ members
    np.fill_diagonal(D, 0)
    model = fit_additive_clusters(MetricSpace.from_matrix(D), 2, 2, RUN)[1]
    assert np.array_equal(model.members, members)
    assert [*model.weights, model.constant, model.explained] == pytest.approx(
        [4, 2, 0, 1], abs=1e-8
    )


def test_variance_explained_increases_with_k_and_matches_the_residuals():
    X = load_saved("points")
    similarities = pdist(X).max() - pdist(X)
    models = fit_additive_clusters(MetricSpace(X), 5, 1, RUN)
    assert (np.diff([model.explained for model in models]) > 0).all()
    for model in models:
        fitted = squareform((model.members.T * model.weights) @ model.members, checks=False)
        error = np.mean((similarities - model.constant - fitted) ** 2)
        assert model.explained == pytest.approx(1 - error / similarities.var())
