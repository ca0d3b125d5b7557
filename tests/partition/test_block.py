import itertools

import numpy as np
import pytest

from partita.errors import UnsuitableData
from tests.partition.support import is_same_partition, make_spec
from tests.support import run_job, run_predict


def compute_block_cost(X, rows, columns):
    blocks = (
        X[rows == cluster][:, columns == column_cluster]
        for cluster, column_cluster in itertools.product(set(rows), set(columns))
    )
    return sum(block.var() * block.size for block in blocks)


def test_block_means_match_hand_calculation():
    X = np.array([[1, 9, 2], [2, 9, 1], [1.5, 9, 1.5], [7, 0.5, 7], [7, 1.5, 7]])
    outcome = run_job(X, make_spec("block", k=2, column_k=2))
    model = outcome.result.model
    assert outcome.labels.tolist() == [0, 0, 0, 1, 1]
    assert model.column_labels == [0, 1, 0]
    assert np.array(model.block_means) == pytest.approx(np.array([[1.5, 9], [7, 1]]))
    assert model.cost == pytest.approx(1.5)


@pytest.mark.parametrize("seed", range(5))
def test_small_table_reaches_the_global_optimum(seed):
    X = np.random.default_rng(seed).normal(size=(7, 5))
    rows, columns = (
        [np.array([0, *rest]) for rest in itertools.product((0, 1), repeat=size - 1)]
        for size in X.shape
    )
    best = min(
        compute_block_cost(X, *partitions) for partitions in itertools.product(rows, columns)
    )
    model = run_job(X, make_spec("block", k=2, column_k=2, n_starts=30)).result.model
    assert model.cost == pytest.approx(best)


@pytest.mark.parametrize(("n", "d"), [(120, 60), (9000, 40), (40, 400)])
def test_default_spec_recovers_a_checkerboard(n, d):
    rng = np.random.default_rng(n)
    rows, columns = rng.permutation(n) % 3, rng.permutation(d) % 4
    means = 4.0 * np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 0]])
    X = means[rows][:, columns] + rng.normal(size=(n, d))
    outcome = run_job(X, make_spec("block"))
    assert is_same_partition(outcome.labels, rows)
    assert is_same_partition(outcome.result.model.column_labels, columns)
    assert outcome.result.model.cost == pytest.approx(compute_block_cost(X, rows, columns))
    assert np.array_equal(run_predict(outcome, X)["labels"], outcome.labels)


def test_columns_of_low_counts_are_kept_and_not_rescaled():
    rng = np.random.default_rng(0)
    rows, columns = np.arange(150) % 3, np.repeat([0, 1, 2], [5, 4, 3])
    rates = np.array([[60, 5, 0.2], [8, 50, 0.5], [30, 25, 0.3]])
    outcome = run_job(
        rng.poisson(rates[rows][:, columns]), {"method": {"name": "block", "k": 3, "column_k": 3}}
    )
    assert is_same_partition(outcome.labels, rows)
    assert outcome.result.model.column_labels == columns.tolist()
    assert np.array(outcome.result.model.block_means) == pytest.approx(rates, rel=0.1, abs=0.2)


def test_column_k_above_the_column_count_is_rejected():
    with pytest.raises(UnsuitableData, match="column_k"):
        run_job(np.random.default_rng(0).random((9, 2)), make_spec("block", column_k=3))
