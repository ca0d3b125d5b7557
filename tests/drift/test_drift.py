"""Drift, on tables whose change is known."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact

from benchmarks.drift import Population, run_trial
from partita.algorithms.proportions import bound_log_p_values, compute_effect_sizes
from tests.drift.support import predict_batch, publish_job

KMEANS = {"method": {"name": "kmeans", "k": 3}}


def make_customers(n, seed, shares=(0.5, 0.3, 0.2)):
    rng = np.random.default_rng(seed)
    groups = rng.choice(3, n, p=shares)
    return pl.DataFrame(
        {
            "spend": rng.lognormal(3 + groups, 0.25).round(2),
            "visits": rng.poisson(3 + 6 * (groups == 1)),
            "plan": np.where(rng.random(n) < 0.2 + 0.3 * groups, "plus", "basic"),
        }
    )


@pytest.fixture(scope="module")
def model():
    return publish_job(make_customers(2000, 0), {"method": {"name": "kprototypes", "k": 3}})


def get_drift_message(outcome):
    return "".join(each.message for each in outcome.result.warnings if each.code == "drift")


def list_drifted_columns(outcome):
    return [column.name for column in outcome.result.drift.columns if column.drifted]


@pytest.mark.parametrize("counts", [(2, 0, 0, 500), (30, 20, 100, 400), (900, 100, 60, 40)])
def test_p_value_closely_bounds_that_of_fisher(counts):
    a, b, c, d = map(np.float64, counts)
    expected = fisher_exact([counts[:2], counts[2:]], alternative="greater").pvalue
    actual = np.exp(bound_log_p_values(c / (c + d), c + d, a / (a + b), a + b))
    assert expected * (1 - 1e-9) <= actual <= 1.05 * expected


def test_effect_size_is_the_difference_of_arcsines():
    assert compute_effect_sizes(np.array([0.25]), np.array([0.75])) == pytest.approx(np.pi / 3)


@pytest.mark.parametrize("n", [1, 8, 300, 1_000_000])
def test_fresh_sample_has_no_drift(model, n):
    outcome = predict_batch(model, make_customers(n, 1))
    assert not outcome.result.drift.drifted
    assert outcome.result.warnings == []


@pytest.mark.parametrize("n", [4, 5000])
def test_cents_in_place_of_euros_are_named(model, n):
    outcome = predict_batch(model, make_customers(n, 2).with_columns(pl.col("spend") * 100))
    assert list_drifted_columns(outcome) == ["spend"]
    message = get_drift_message(outcome)
    assert "'spend'" in message
    assert "check its unit" in message
    assert "visits" not in message


def test_unit_ratio_and_medians_are_reported(model):
    fitted = make_customers(2000, 0)
    outcome = predict_batch(model, fitted.with_columns(pl.col("spend") * 100))
    column = outcome.result.drift.columns[0]
    assert column.fitted_median == fitted["spend"].quantile(0.5, "lower")
    assert column.median == pytest.approx(100 * column.fitted_median)
    assert "about 100 times" in get_drift_message(outcome)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (pl.col("plan").replace("plus", "premium"), "'plan'"),
        (pl.when(pl.col("visits") % 3 > 0).then("plan"), "missing or unreadable"),
        (pl.lit("basic").alias("plan"), "values are 'basic'|values are 'plus'"),
    ],
)
def test_changed_category_is_described(model, change, expected):
    outcome = predict_batch(model, make_customers(500, 3).with_columns(change))
    assert list_drifted_columns(outcome) == ["plan"]
    assert any(text in get_drift_message(outcome) for text in expected.split("|"))


def test_other_spelling_or_precision_is_no_drift(model):
    rows = make_customers(5000, 4).with_columns(
        pl.col("plan").str.to_uppercase(), pl.col("spend").cast(pl.Float32)
    )
    assert not predict_batch(model, rows).result.drift.drifted


def test_changed_shares_are_measured(model):
    outcome = predict_batch(model, make_customers(3000, 5, (0.1, 0.2, 0.7)))
    shares, result = outcome.result.drift.shares, outcome.result
    assert shares.drifted
    assert [each.share for each in shares.clusters] == [size / 3000 for size in result.sizes]
    expected = [size / 2000 for size in model[1].sizes]
    assert [each.fitted_share for each in shares.clusters] == pytest.approx(expected)


def test_changed_correlation_shows_only_in_the_outlier_scores():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    table = pl.DataFrame({"x": x, "y": x + 0.3 * noise})
    spec = {"method": {"name": "gmm", "k": 1}, "columns": {"use": ["x", "y"]}}
    outcome = predict_batch(publish_job(table, spec), table.with_columns(-pl.col("y")))
    assert list_drifted_columns(outcome) == []
    assert outcome.result.drift.outlier_scores.outlier_share > 0.5
    assert "outlier score above" in get_drift_message(outcome)


def test_vector_column_is_named_and_an_overfitted_model_raises_no_alarm():
    rng = np.random.default_rng(0)
    population = Population.draw("vector", rng)
    spec = {"method": {"name": "gmm", "k": 3, "models": ["EEE"]}}
    model, rows = publish_job(population.sample(150, rng), spec), population.sample(2000, rng)
    drift = predict_batch(model, rows).result.drift
    assert drift.outlier_scores.mean > 0.8
    assert not drift.drifted
    assert "few rows" in drift.notes[0]
    shifted = pl.DataFrame({"embedding": rows["embedding"].to_numpy() + 1})
    assert "'embedding'" in get_drift_message(predict_batch(model, shifted))


def test_noise_that_the_nearest_row_rule_absorbs_is_no_drift():
    X = np.random.default_rng(0).normal(size=(4000, 48))
    X[::2, 0] += 8
    table = pl.DataFrame({"embedding": X})
    spec = {"method": {"name": "hdbscan", "metric": "euclidean"}}
    model = publish_job(table[:2000], spec)
    drift = predict_batch(model, table[2000:]).result.drift
    noise = drift.shares.clusters[-1]
    assert noise.share < noise.fitted_share / 2
    assert not drift.drifted
    assert predict_batch(model, table[2000::2]).result.drift.shares.drifted


def test_length_of_vectors_does_not_matter_to_a_cosine_model():
    rng = np.random.default_rng(1)
    table = Population.draw("vector", rng).sample(1000, rng)
    model = publish_job(table, {"method": {"name": "kmeans", "k": 3, "metric": "cosine"}})
    scaled = pl.DataFrame({"embedding": 4 * table["embedding"].to_numpy()})
    assert not predict_batch(model, scaled).result.drift.drifted


def test_fit_on_counted_patterns_is_compared_with_the_rows_that_it_counts():
    def make_patterns(seed):
        rows = make_customers(4000, seed)
        return rows.select("plan", high=pl.col("spend") > 40, often=pl.col("visits") > 5)

    counted = make_patterns(0).group_by(pl.all(), maintain_order=True).len("count")
    model = publish_job(
        counted, {"method": {"name": "lca", "k": 2}, "columns": {"weight": "count"}}
    )
    assert not predict_batch(model, make_patterns(1)).result.drift.drifted
    changed = make_patterns(1).with_columns(~pl.col("often"))
    assert list_drifted_columns(predict_batch(model, changed)) == ["often"]


def test_job_whose_dataset_was_deleted_is_compared_by_its_reference_rows():
    spec = KMEANS | {"columns": {"use": ["spend", "visits"]}}
    model = publish_job(make_customers(2000, 0), spec, has_dataset=False)
    rows = make_customers(20_000, 1)
    assert not predict_batch(model, rows).result.drift.drifted
    in_cents = rows.with_columns(pl.col("spend") * 100)
    assert list_drifted_columns(predict_batch(model, in_cents)) == ["spend"]


def test_baseline_does_not_grow_with_the_fitted_rows(model):
    features = model[2]["baseline"]["features"]
    assert [feature["column"] for feature in features] == ["spend", "visits", "plan"]
    assert max(len(feature["cuts"]) for feature in features) == 13


def test_generated_populations_give_no_false_alarm_and_cents_are_detected():
    reports = [each for trial in range(4) for each in run_trial(np.random.default_rng([0, trial]))]
    assert {reported for name, _, reported in reports if name.startswith("none")} == {False}
    assert {reported for name, _, reported in reports if name == "spend in cents"} == {True}
