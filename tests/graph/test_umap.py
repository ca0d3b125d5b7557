import numpy as np
import pytest
from scipy.spatial import KDTree

from partita.algorithms.graph.umap import _fit_similarity_curve, fit_umap, transform_umap
from partita.algorithms.run import RunContext
from tests.graph.support import make_embeddings

RUN = RunContext()


def test_similarity_curve_has_the_published_parameters():
    assert _fit_similarity_curve(0.1) == pytest.approx((1.577, 0.895), abs=2e-3)


def test_layout_separates_groups_and_assigns_new_rows_to_them():
    X, groups = make_embeddings(700, 7, noise=0.8)
    model = fit_umap(X[:600], 2, RUN, is_cosine=True)
    positions = transform_umap(model, X, RUN)
    assert np.array_equal(positions[:600], model["positions"])
    nearest = KDTree(positions[:600]).query(positions, 10)[1]
    assert (groups[nearest] == groups[:, None]).mean() > 0.99
    assert np.allclose(transform_umap(model, X[-1:], RUN), positions[-1:])


def test_layout_of_a_curve_keeps_its_order():
    angles = np.linspace(0, 3 * np.pi, 300)
    X = np.column_stack([np.cos(angles), np.sin(angles), angles / 3]).astype(np.float32)
    positions = transform_umap(fit_umap(X, 2, RUN), X, RUN)
    nearest = KDTree(positions).query(positions, 5)[1]
    assert (np.abs(nearest - np.arange(300)[:, None]) <= 10).mean() > 0.95


def test_layout_does_not_depend_on_the_thread_count():
    X, _ = make_embeddings(1100, 4)
    with RunContext(threads=3) as run:
        assert np.array_equal(fit_umap(X, 2, run)["positions"], fit_umap(X, 2, RUN)["positions"])


@pytest.mark.parametrize("X", [np.ones((1, 3)), np.ones((9, 3)), np.eye(2), np.eye(3)[:, :1]])
def test_degenerate_table_has_a_finite_layout(X):
    positions = transform_umap(fit_umap(X, 3, RUN), X, RUN)
    assert positions.shape == (len(X), 3)
    assert np.isfinite(positions).all()
