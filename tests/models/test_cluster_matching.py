"""Which clusters keep their numbers from one version to the next."""

import numpy as np
import polars as pl
import pytest

from partita.algorithms.run import RunContext
from partita.analysis.publishing import FittedSample, build_version
from partita.schemas.methods import SPECS
from partita.serialization import extract_arrays
from tests.models.support import make_groups
from tests.support import CUSTOMERS, read_dataset, run_job

THREE_GROUPS = {"a": 300, "b": 200, "c": 100}
METHODS = {
    "kmeans": lambda k: {"name": "kmeans", "k": k},
    "gmm": lambda k: {"name": "gmm", "k": k, "models": ["VVV"]},
    "hdbscan": lambda _: {"name": "hdbscan", "min_cluster_size": 30},
    "ward": lambda k: {"name": "hierarchical", "k": k},
}


def sample_rows(outcome, data):
    if data is None:
        return FittedSample.from_job(
            (outcome.spec, outcome.result, outcome.predictor), RunContext()
        )
    return FittedSample.from_dataset(read_dataset(data), outcome.labels, RunContext())


class Model:
    """Publishes in this process."""

    def __init__(self):
        self.current, self.next_label = None, 0

    def publish(self, table, method, has_dataset=True, use=("x", "y"), **fields):
        """Return the changes as tuples, and set `labels`: each group's commonest label."""
        data = table.to_dict()
        outcome = run_job(data, {"columns": {"use": list(use)}, "method": method} | fields)
        job, run = (outcome.spec, outcome.result, outcome.predictor), RunContext()
        sample = sample_rows(outcome, data if has_dataset else None)
        predictor, self.description = build_version(
            job, {}, sample, self.current, self.next_label, run
        )
        self.current = outcome.spec, outcome.result, predictor
        self.next_label = max(self.next_label, max(predictor["cluster_labels"]) + 1)
        by_job_label = {each.job_label: each.label for each in self.description.clusters}
        rows = table.with_columns(label=outcome.labels).filter(pl.col("label") >= 0)
        modes = rows.group_by("group").agg(pl.col("label").mode().first())
        self.labels = {group: by_job_label[label] for group, label in modes.iter_rows()}
        return [tuple(dict(change).values()) for change in self.description.cluster_changes]

    @property
    def warning_codes(self):
        return [warning.code for warning in self.description.warnings]


@pytest.mark.parametrize("second", METHODS)
@pytest.mark.parametrize("first", METHODS)
def test_shared_clusters_keep_their_numbers_when_sizes_k_and_method_change(first, second):
    model = Model()
    model.publish(make_groups(THREE_GROUPS), METHODS[first](3))
    changes = model.publish(
        make_groups({"far": 400, "d": 300, "c": 200, "a": 60}, 1), METHODS[second](4)
    )
    assert model.labels == {"a": 0, "c": 2, "far": 3, "d": 4}
    assert [change for change, _, _ in changes] == [
        *["stayed"] * 2,
        *["appeared"] * 2,
        "disappeared",
    ]


@pytest.mark.parametrize("has_dataset", [True, False])
@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if spec.assignment_rule])
def test_every_method_recognises_its_own_clusters(name, has_dataset):
    outcome, run = run_job(CUSTOMERS, SPECS[name].example), RunContext()
    job = outcome.spec, outcome.result, outcome.predictor
    sample = sample_rows(outcome, CUSTOMERS if has_dataset else None)
    predictor, _ = build_version(job, {}, sample, None, 0, run)
    # An equal result would be matched without looking at the rows.
    previous = outcome.spec, outcome.result.model_copy(update={"noise": -1}), predictor
    clusters = build_version(job, {}, sample, previous, 100, run)[1].clusters
    assert all(cluster.label == cluster.job_label for cluster in clusters if cluster.size)


def test_larger_part_of_a_split_or_merge_keeps_the_number():
    table = make_groups({"a": 300, "b": 100, "far": 200})
    model = Model()
    model.publish(table, METHODS["kmeans"](2))
    assert model.publish(table, METHODS["kmeans"](3)) == [
        ("stayed", [1], [1]),
        ("split", [0], [0, 2]),
    ]
    assert model.labels == {"a": 0, "far": 1, "b": 2}
    assert model.publish(table, METHODS["kmeans"](2))[1] == ("merged", [0, 2], [0])
    assert model.publish(table, METHODS["kmeans"](3))[1] == ("split", [0], [0, 3])


def test_no_part_of_an_even_three_way_split_keeps_the_number():
    table = make_groups({"a": 100, "b": 100, "c": 100, "far": 50})
    model = Model()
    model.publish(table, METHODS["kmeans"](2))
    assert model.publish(table, METHODS["kmeans"](4))[1] == ("split", [0], [2, 3, 4])


@pytest.mark.parametrize("method", METHODS)
def test_clusters_that_all_moved_a_little_keep_their_numbers(method):
    model = Model()
    model.publish(make_groups(THREE_GROUPS), METHODS[method](3))
    moved = make_groups({"a": 100, "b": 200, "c": 300}, 1).with_columns(pl.col("x") + 6)
    model.publish(moved, METHODS[method](3))
    assert model.labels == {"a": 0, "b": 1, "c": 2}


def test_rare_class_of_categories_keeps_its_number():
    def make_answers(seed):
        rng = np.random.default_rng(seed)
        groups = np.repeat(["a", "b", "rare"], [3000, 2000, 30])
        is_typical = rng.random((8, len(groups))) < 0.95
        answers = np.where(is_typical, groups, rng.choice(["a", "b"], is_typical.shape))
        return pl.DataFrame(dict(zip("stuvwxyz", answers, strict=True)) | {"group": groups})

    model = Model()
    for seed in range(2):
        model.publish(make_answers(seed), {"name": "lca", "k": 3}, use="stuvwxyz")
        assert model.labels == {"a": 0, "b": 1, "rare": 2}


@pytest.mark.parametrize(
    "prepare",
    [{}, {"transform": "yeo_johnson"}, {"reduction": {"method": "pca", "n_components": 2}}],
)
def test_clusters_are_matched_after_the_dataset_is_deleted(prepare):
    model = Model()
    model.publish(make_groups(THREE_GROUPS), METHODS["kmeans"](3))
    table = make_groups({"a": 100, "b": 200, "c": 300}, 1)
    model.publish(table, METHODS["kmeans"](3), has_dataset=False, prepare=prepare)
    assert model.labels == {"a": 0, "b": 1, "c": 2}


def test_changed_columns_or_units_give_a_warning():
    def add_copy(table):
        return table.with_columns(z=pl.col("x") + np.random.default_rng(9).normal(size=len(table)))

    model, method = Model(), METHODS["kmeans"](3)
    model.publish(add_copy(make_groups(THREE_GROUPS)), method, use="xyz")
    table = make_groups({"a": 100, "b": 200, "c": 300}, 1)
    model.publish(table, method)
    assert (model.labels, model.warning_codes) == ({"a": 0, "b": 1, "c": 2}, ["columns_changed"])
    model.publish(table.with_columns((pl.col("x", "y") + 10) * 100), method)
    assert (model.labels, model.warning_codes) == ({"c": 3, "b": 4, "a": 5}, ["no_shared_clusters"])
    model.publish(table.rename({"x": "u", "y": "v"}), method, use="uv")
    assert (model.labels, model.warning_codes) == ({"c": 6, "b": 7, "a": 8}, ["no_shared_clusters"])


@pytest.mark.parametrize(
    ("method", "prepare", "has_missing_value", "expected_count"),
    [
        ("kmeans", {"missing": "impute"}, True, 0),
        ("gmm", {}, True, 0),
        ("kmeans", {}, False, 0),
        ("kmeans", {}, True, 1000),
        ("ward", {}, False, 3000),
    ],
)
def test_model_holds_only_the_rows_that_its_rule_needs(
    method, prepare, has_missing_value, expected_count
):
    model, table = Model(), make_groups({"a": 2000, "b": 1000})
    fitted_values = table["y"].to_numpy()
    if has_missing_value:
        table[0, "x"] = None
    model.publish(table, METHODS[method](2), prepare=prepare | {"scale": "none"})
    arrays = [array for _, array in extract_arrays(model.current[2])[1]]
    actual_count = sum(np.isin(array, fitted_values).sum() for array in arrays)
    assert model.description.stored_row_count == actual_count == expected_count
