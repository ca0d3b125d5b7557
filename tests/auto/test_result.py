"""What a job of `auto` reports, and that it can be reproduced."""

import numpy as np
import pytest

from partita.analysis.auto.ranking import compute_utilities
from tests.auto.support import make_blobs, run_auto
from tests.support import CUSTOMERS, run_job, run_predict


@pytest.fixture(scope="module")
def customers():
    return run_auto(CUSTOMERS, stability={"draws": 3})


def test_the_spec_is_the_winners_and_gives_the_same_labels(customers):
    result = customers.result
    assert customers.spec.method.name == result.model.name == result.model.auto.tried[0].method
    assert "found 3 clusters" in result.model.auto.reason
    assert [each.verdict for each in result.stability.clusters] == ["very stable"] * 3
    assert (run_job(CUSTOMERS, customers.spec.model_dump()).labels == customers.labels).all()
    assert (run_predict(customers, CUSTOMERS)["labels"] == customers.labels).all()
    assert run_auto(CUSTOMERS, threads=2).result.model == result.model


def test_alternatives_are_coarser_and_finer_and_their_specs_give_their_sizes(customers):
    alternatives = customers.result.model.auto.alternatives
    ks = [each.k for each in alternatives]
    assert min(ks) < customers.result.k < max(ks)
    assert len(set(ks)) == len(ks) == 3
    for alternative in alternatives:
        result = run_job(CUSTOMERS, alternative.spec).result
        assert (result.model.name, result.sizes) == (alternative.method, alternative.sizes)


def test_the_winners_path_has_its_other_values_of_k(rng):
    path = run_auto(make_blobs(rng, 200)[0]).result.path
    assert {each.k for each in path.candidates} >= {2, 3, 4}
    assert [each.k for each in path.candidates if each.selected] == [3]


def test_the_ranking_depends_on_neither_seed_nor_row_order(rng):
    X = rng.normal(2.5 * rng.normal(size=(7, 4))[rng.integers(7, size=300)])
    first = run_auto(X).result
    second = run_auto(rng.permutation(X), seed=5).result
    assert first.k == second.k > 1
    assert {(each.method, each.k) for each in first.model.auto.tried} == {
        (each.method, each.k) for each in second.model.auto.tried
    }


def test_agreeing_proposals_beat_one_with_a_slightly_higher_score():
    agreements = np.array([[1, 0.2, 0.2], [0.2, 1, 0.9], [0.2, 0.9, 1]])
    scores = np.array([1.0, 0.9, 0.8])
    assert compute_utilities(scores, agreements, np.ones(3, bool)).argmax() == 1
    assert compute_utilities(scores, agreements, np.array([True, False, True])).argmax() == 0
