import numpy as np
import pytest

from benchmarks.calibration import SCENARIOS, collect_blrt_p_values, draw_items, draw_mixed_columns
from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.analysis.pipeline import get_prepared_table, select_candidate
from partita.methods import get_method
from partita.schemas.queries import Selection
from partita.tables.plan import make_plan
from partita_workers.store.codec import deserialize_value, serialize_value
from tests.inference.support import R_ANSWERS, list_errors, run_inference
from tests.mixture.tables import make_blobs
from tests.support import read_dataset

DRAWS = {"blrt_draws": 39}


def list_p_values(outcome):
    return [candidate.blrt_p_value for candidate in outcome.result.path.candidates]


def test_conclusions_agree_with_mclust():
    outcome = run_inference("gmm", "acidity.csv", None, {"blrt_draws": 199}, k=[1, 2], models=["E"])
    assert R_ANSWERS["mclust_blrt"]["p_values"][0] == 1 / 1000
    assert list_p_values(outcome) == [None, 1 / 200]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_a_real_class_gets_the_smallest_p_value(scenario):
    assert collect_blrt_p_values(scenario, n=400, sample_count=1, k=2) == [1 / 40]


def test_p_values_are_uniform_if_there_is_no_other_class():
    p_values = collect_blrt_p_values(SCENARIOS[0], n=200, sample_count=30)
    assert np.mean(p_values <= 0.05) < 0.17
    assert p_values.mean() == pytest.approx(0.5, abs=0.16)  # Three standard errors.


def test_only_the_selected_model_is_tested_whatever_the_thread_count():
    options = {"k": [1, 2, 3, 4], "models": ["EII", "EEE"]}
    one, three = (
        run_inference("gmm", make_blobs()[0], None, {"blrt_draws": 60}, threads=count, **options)
        for count in (1, 3)
    )
    assert one.result == three.result
    tested = {(c.k, c.model): c.blrt_p_value for c in one.result.path.candidates if c.blrt_p_value}
    assert list(tested) == [(2, "EEE"), (3, "EEE"), (4, "EEE")]
    assert tested[2, "EEE"] == tested[3, "EEE"] == 1 / 61 < 0.05 < tested[4, "EEE"]


def test_draws_are_work_items_that_any_worker_can_compute():
    item_counts = []

    class ReversingDistributor:
        def distribute_items(self, run, count, compute):
            item_counts.append(count)
            values = [serialize_value(compute(index)) for index in reversed(range(count))]
            return [deserialize_value(value) for value in reversed(values)]

    X = make_blobs()[0]
    expected = run_inference("gmm", X, None, {"blrt_draws": 120}, k=4, models=["EEE"])
    dataset, run = read_dataset(X), RunContext(distributor=ReversingDistributor())
    actual = run_analysis(make_plan(expected.spec, dataset.info), dataset, run)
    assert item_counts == [3]
    assert list_p_values(actual) == list_p_values(expected)


def test_given_labels_are_tested_against_a_searched_smaller_model():
    X, groups = make_blobs()
    outcome = run_inference("gmm", X, None, DRAWS, init={"labels": groups.tolist()}, models=["VVV"])
    assert list_p_values(outcome) == [1 / 40]


def test_frequency_weights_give_the_test_of_repeated_rows():
    rng = np.random.default_rng(0)
    answers = np.column_stack(list(draw_items(rng.random(5000) < 0.4, rng).values()))
    patterns, counts = np.unique(answers, axis=0, return_counts=True)
    data = {f"q{j}": patterns[:, j] for j in range(6)} | {"count": counts}
    inference = {"blrt_draws": 99}
    weighted = run_inference("lca", data, {"weight": "count"}, inference, k=[2, 3])
    repeated = run_inference("lca", answers, None, inference, k=[2, 3])
    assert list_p_values(weighted) == pytest.approx(list_p_values(repeated), abs=0.2)
    assert list_p_values(weighted)[0] == 0.01


def test_a_k_that_sampling_weights_inflate_keeps_its_row_of_the_fit_table():
    rng = np.random.default_rng(0)
    data = draw_items(rng.random(600) < 0.4, rng, 8) | {"w": rng.lognormal(0, 1.4, 600)}
    outcome = run_inference("lca", data, {"weight": "w"}, DRAWS, k=[1, 2, 3, 4])
    candidates = outcome.result.path.candidates
    assert [each.status for each in candidates] == ["ok", "ok", "failed", "failed"]
    assert outcome.result.k == 2
    for candidate in candidates[2:]:
        assert candidate.bic > candidates[1].bic
        assert candidate.blrt_p_value > 0.05


def test_simulated_rows_follow_the_model_and_keep_missing_values():
    rng = np.random.default_rng(0)
    data = draw_mixed_columns(rng.random(3000) < 0.3, rng)
    for values in list(data.values())[1:]:
        values[rng.random(3000) < 0.2] = np.nan
    outcome, dataset, run = (
        run_inference("mixed", data, k=2, models=["VVI"]),
        read_dataset(data),
        RunContext(),
    )
    spec, params = outcome.spec.method, outcome.search.candidates[0].params
    table = get_prepared_table(make_plan(outcome.spec, dataset.info), dataset.frame)
    family = (
        get_method(spec).build_row_sweep(spec, outcome.search.shared, table, run).build_family(2)
    )
    drawn = family.draw_rows(params, rng.choice(2, 3000, p=params["weights"]), rng)
    np.testing.assert_array_equal(drawn.rows.codes < 0, family.rows.codes < 0)
    actual, expected = (
        each.rows.sum_features(np.full((1, 3000), 1 / 3000), 0) for each in (drawn, family)
    )
    np.testing.assert_allclose(actual, expected, atol=0.08)


def test_select_keeps_the_p_values_and_computes_its_own_errors():
    X = make_blobs()[0]
    parent, dataset = (
        run_inference("gmm", X, None, DRAWS, k=[2, 3], models=["EEE"]),
        read_dataset(X),
    )
    plan = make_plan(parent.spec, dataset.info)
    selected = select_candidate(plan, dataset.frame, parent.search, Selection(k=2), RunContext())
    assert list_p_values(selected) == list_p_values(parent)
    direct = run_inference("gmm", X, k=2, models=["EEE"])
    np.testing.assert_allclose(list_errors(selected.result), list_errors(direct.result))
