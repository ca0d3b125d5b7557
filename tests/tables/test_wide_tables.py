"""A wide table is prepared and stored in blocks of columns, with the results of single columns."""

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.analysis.pipeline import fit_plan
from partita.errors import UnsuitableData
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables import prepare
from partita.tables.distance_matrix import is_exact_distance_matrix
from partita.tables.plan import make_plan
from partita.tables.sources import read_table
from partita_workers.store import blobs, datasets

PRECOMPUTED = {"name": "hierarchical", "metric": "precomputed", "k": 2}


def build_wide_frame(row_count, column_count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, column_count)) * 10.0 ** rng.integers(-3, 9, column_count)
    X[:, 1], X[:, 2], X[5, 3] = 7.5, X[:, 2] + 1e12, 1.2345678e14
    return pl.DataFrame(X).with_columns(count=rng.integers(-500, 500, row_count))


@pytest.mark.parametrize("scale", ["none", "standard", "range", "robust"])
@pytest.mark.parametrize("extreme_values", ["keep", "clip"])
@pytest.mark.parametrize("drops_rows", [False, True])
def test_block_preparation_equals_column_preparation(
    monkeypatch, scale, extreme_values, drops_rows
):
    frame, method = build_wide_frame(300, 40), {"name": "kmeans", "k": 2}
    names = frame.columns
    if drops_rows:  # Those without a response. A regression rejects a constant column.
        frame = frame.with_columns(y=pl.Series([None, 1.0, 2.5, 4.0] * 75))
        method = {"name": "regression", "response": "y", "k": 2}
        names.remove("column_1")
    dataset = read_table(frame, ReadOptions())
    options = {"scale": scale, "extreme_values": extreme_values}
    plan = make_plan(Analysis(method=method, columns={"use": names}, prepare=options), dataset.info)
    assert prepare.find_plain_names(dataset.frame, names, plan.spec) == set(names)
    assert prepare.can_fit_in_blocks(dataset.info.rows, names, plan.spec, plan.spec.prepare)
    actual = prepare.fit_preparation(plan, dataset.frame)
    monkeypatch.setattr(prepare, "can_fit_in_blocks", lambda *_: False)
    expected = prepare.fit_preparation(plan, dataset.frame)
    assert np.array_equal(actual.table.X, expected.table.X)
    assert actual.preparation == expected.preparation
    assert actual.warnings == expected.warnings


@pytest.mark.parametrize("row_count", [30, 900, 5000])
def test_block_summaries_equal_column_summaries(row_count):
    rng = np.random.default_rng(0)
    frame = build_wide_frame(row_count, 8).with_columns(
        rating=rng.integers(1, 6, row_count),
        number=np.arange(row_count),
        coded=np.where(rng.random(row_count) < 0.1, -999, rng.normal(size=row_count)),
    )
    actual = read_table(frame, ReadOptions(), with_relations=False).info.columns
    expected = [read_table(column.to_frame(), ReadOptions()).info.columns[0] for column in frame]
    assert actual == expected
    if row_count > 50:
        values, counts = np.unique(frame["coded"], return_counts=True)
        outer = {float(level): count for level, count in actual[-1].extremes.items()}
        assert outer == dict(zip(values[:4], counts[:4], strict=True))


def build_distance_frame(error=0.0):
    points = np.random.default_rng(0).normal(size=(70, 2))
    D = cdist(points, points)
    D[3, 40] += error
    return pl.DataFrame(D, orient="row").insert_column(
        0, pl.Series("name", map("p{}".format, range(70)))
    )


def build_stored_record(monkeypatch, dataset):
    """Return the record, its parts, and a list that holds the names of the parts last read."""
    parts, read_names = dict(datasets.serialize_parts(dataset)), []

    def read_buffers(self, key, blob_id, names):
        read_names[:] = names
        return (parts[name] for name in names)

    monkeypatch.delattr(blobs, "get_redis")  # No part may come from a server.
    monkeypatch.setattr(datasets.DatasetRecord, "read_buffers", read_buffers)
    record = datasets.DatasetRecord.model_construct(
        id="wide",
        info_json=dataset.info.model_dump_json(),
        part_sizes={name: len(content) for name, content in parts.items()},
    )
    return record, parts, read_names


def test_a_distance_matrix_is_stored_and_prepared_as_one_block(monkeypatch):
    frame = build_distance_frame()
    dataset = read_table(frame.write_csv().encode(), ReadOptions())
    record, parts, _ = build_stored_record(monkeypatch, dataset)
    assert [name for name in parts if not name.endswith(".text")] == ["distances", "0"]
    assert record.load().frame.equals(frame)
    assert record.load(["column_9", "name"]).frame.equals(frame["column_9", "name"])

    plan = make_plan(Analysis(method=PRECOMPUTED), dataset.info)
    loaded = record.load_for_fit(plan.spec, frame.columns)
    assert loaded.frame.columns == ["name"]
    actual = prepare.prepare_distance_matrix(plan, loaded.distances)
    expected = prepare.fit_preparation(plan, frame)
    assert np.array_equal(actual.table.X, expected.table.X)
    assert actual.preparation == expected.preparation
    assert (
        run_analysis(plan, loaded, RunContext()).result
        == fit_plan(plan, frame, RunContext()).result
    )


def test_an_inexact_or_reordered_matrix_is_not_taken_as_one_block():
    inexact = read_table(build_distance_frame(1e-9), ReadOptions())
    assert inexact.info.distance_matrix
    assert inexact.distances is None
    dataset = read_table(build_distance_frame(), ReadOptions())
    spec = Analysis(method=PRECOMPUTED, columns={"use": dataset.frame.columns[:0:-1]})
    with pytest.raises(UnsuitableData, match="diagonal must be 0"):
        run_analysis(make_plan(spec, dataset.info), dataset, RunContext())


def test_grouped_columns_are_loaded_unchanged_and_only_their_parts_are_read(monkeypatch):
    frame = build_wide_frame(100, 70).with_columns(
        level=pl.Series(["a", "b", None, "c"] * 25), code=pl.Series(["01", "002"] * 50)
    )
    dataset = read_table(frame.write_csv().encode(), ReadOptions())
    monkeypatch.setattr(datasets, "MAX_GROUP_CELLS", 3000)
    record, parts, read_names = build_stored_record(monkeypatch, dataset)
    assert [name for name in parts if not name.endswith(".text")] == ["0-29", "30-59", "60-72"]
    loaded = record.load()
    assert loaded.frame.equals(dataset.frame)
    assert loaded.frame.schema == dataset.frame.schema
    assert loaded.get_source_values("code").equals(dataset.get_source_values("code"))
    names = ["level", "column_3", "count"]
    assert record.load(names).frame.equals(dataset.frame[names])
    assert "30-59" not in read_names


@pytest.mark.parametrize(("row", "column"), [(0, 1), (69, 3), (40, 33), (68, 69), (50, 50)])
@pytest.mark.parametrize("value", [-1.0, 100.0, np.nan])
def test_one_invalid_entry_makes_a_distance_matrix_inexact(row, column, value):
    points = np.random.default_rng(0).normal(size=(70, 2))
    D = cdist(points, points)
    assert is_exact_distance_matrix(D)
    D[row, column] = value
    assert not is_exact_distance_matrix(D)


@pytest.mark.parametrize("missing_codes", [{}, {"a": ["b"]}])
def test_stored_levels_are_prepared_without_conversion_to_strings(monkeypatch, missing_codes):
    frame = pl.DataFrame({"a": ["c", "a", None, "b", "B"] * 8, "b": ["007", "10", "9", "9"] * 10})
    dataset = read_table(frame, ReadOptions())
    columns = {"use": ["a", "b"], "missing_codes": missing_codes}
    plan = make_plan(Analysis(method={"name": "lca", "k": 2}, columns=columns), dataset.info)
    loaded = build_stored_record(monkeypatch, dataset)[0].load_for_fit(plan.spec, plan.needed)
    assert loaded.frame.dtypes == [pl.Enum, pl.Enum]
    actual, expected = (prepare.fit_preparation(plan, each.frame) for each in (loaded, dataset))
    assert np.array_equal(actual.table.X, expected.table.X, equal_nan=True)
    assert actual.preparation == expected.preparation


def test_only_complete_float_columns_are_stored_raw(monkeypatch):
    frame = pl.DataFrame({"a": [0.5, -1e300, 2.0], "b": [0.5, None, 1.0], "c": [1, 2, 3]})
    record, parts, _ = build_stored_record(monkeypatch, read_table(frame, ReadOptions()))
    assert list(parts) == ["0.f8", "1", "2"]
    parts["0.f8"] = memoryview(b"x" + parts["0.f8"])[1:]  # A range of an object may be unaligned.
    assert record.load().frame.equals(frame)
