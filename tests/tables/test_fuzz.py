"""Seeded fuzzing. For a longer run, set PARTITA_FUZZ_EXAMPLES."""

import csv
import gzip
import io
import json
import os

import numpy as np
import polars as pl
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from partita.errors import OverLimit, PartitaError, TooLarge, UnreadableFile
from partita.schemas.datasets import InlineRows, ReadOptions, TableInfo
from partita.schemas.spec import Analysis
from partita.serialization import extract_arrays
from partita.tables.limits import TableLimits
from partita.tables.plan import make_plan
from partita.tables.prepare import fit_preparation
from partita.tables.read import read_file, read_inline
from tests.support import DATA
from tests.tables.files import WRITERS, write_to_bytes

seeded = settings(
    max_examples=int(os.environ.get("PARTITA_FUZZ_EXAMPLES", "100")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
LIMITS = TableLimits(unpacked_bytes=10**7)
EDGE_CASE_VALUES = [
    *["", " ", "0", "1", "2", "007", "-3", "1.5", "1,5", "1.234", "1,234", "1e308", "-1e308"],
    *["1e-320", "1e999", "9" * 19, "9" * 400, "$5", "5%", "(5)", "NA", "None", "nan", "true"],
    *["a", "id", "é", "²", "*", "^a$", "Total", "# x", "a: b c", "2024-01-01", '"', '"a,b"', "\0"],
]
options = st.fixed_dictionaries(
    {},
    optional={
        "decimal": st.sampled_from(".,"),
        "header": st.booleans(),
        "skip_rows": st.integers(0, 3),
        "skip_footer": st.integers(0, 3),
        "missing": st.sampled_from(["a|1", "|", "1.5"]),
    },
).map(lambda given: ReadOptions(**given))


def draw_grids(cells):
    """Each column draws on a few cells, so that it has a type."""
    column = st.lists(cells, min_size=1, max_size=4).map(st.sampled_from)
    rows = st.lists(column, min_size=1, max_size=4).map(lambda columns: st.tuples(*columns))
    return rows.flatmap(lambda row: st.lists(row.map(list), min_size=1, max_size=14))


def check_dataset(read):
    """Assert that `read` returns a storable dataset or raises a documented error."""
    try:
        dataset = read()
    except (UnreadableFile, TooLarge, OverLimit) as error:
        error.detail.encode()
        return None
    frame, info = dataset.frame, dataset.info
    assert set(frame.dtypes) <= {pl.Int64(), pl.Float64(), pl.String()}
    assert (info.rows, [column.name for column in info.columns]) == (frame.height, frame.columns)
    json.dumps(info.model_dump(), allow_nan=False)
    assert TableInfo.model_validate_json(info.model_dump_json()) == info
    return dataset


@seeded
@given(draw_grids(st.sampled_from(EDGE_CASE_VALUES)), st.sampled_from(",;\t "), options, st.data())
def test_any_grid_of_edge_case_values(grid, delimiter, options, data):
    lines = [
        delimiter.join(row) + data.draw(st.sampled_from(["\n"] * 9 + ["\r", "\n\n", ",\n"]))
        for row in grid
    ]
    check_dataset(lambda: read_file("".join(lines).encode(), options, LIMITS))


def build_samples():
    frame = pl.DataFrame({"id": ["007", "é", "c"], "x": [1.5, None, 3.0], "n": [1, 2, 3]})
    yield from (write(frame) for write in WRITERS.values())
    yield write_to_bytes(lambda stream: np.save(stream, np.eye(3)))
    yield (DATA / "files" / "table.xls").read_bytes()
    yield gzip.compress(frame.write_csv().encode(), mtime=0)
    yield frame.write_csv().encode("utf-16")


SAMPLES = list(build_samples())
edits = st.tuples(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4))


@seeded
@given(st.integers(0, len(SAMPLES) - 1), st.lists(edits, min_size=1, max_size=3))
def test_a_damaged_file_of_any_format(sample, edits):
    content = bytearray(SAMPLES[sample])
    for where, length, new in edits:
        start = int(where * len(content))
        content[start : start + length] = new
    check_dataset(lambda: read_file(bytes(content), ReadOptions(), LIMITS))


scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(EDGE_CASE_VALUES)
)
keys = st.sampled_from(["a", "b", "0", "", "columns", "\ud800"])
documents = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner), max_leaves=15
)


@seeded
@given(documents)
def test_any_json(document):
    check_dataset(
        lambda: read_file(json.dumps(document).encode(), ReadOptions(format="json"), LIMITS)
    )


strings = st.text('abé ,;"\n', min_size=1, max_size=6).map(lambda text: f"w{text}w")
amounts = st.floats(-1e9, 1e9).map(lambda value: round(value, 2))


@seeded
@given(
    st.lists(st.tuples(strings, amounts, st.integers(-(2**63), 2**63 - 1)), min_size=2, max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_was_written_is_what_is_read(rows, separators, quoting, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separators[0], quoting=quoting)
    writer.writerow(["name", "amount", "count"])
    writer.writerows((name, str(x).replace(".", separators[1]), count) for name, x, count in rows)
    assert read_file(text.getvalue().encode(encoding), ReadOptions(), LIMITS).frame.rows() == rows


preparations = st.fixed_dictionaries(
    {
        "scale": st.sampled_from(["auto", "none", "standard", "range", "robust"]),
        "transform": st.sampled_from(["none", "none", "log", "box_cox", "yeo_johnson"]),
        "missing": st.sampled_from(["auto", "impute"]),
    }
)
roles = st.fixed_dictionaries(
    {},
    optional={
        "use": st.just(["column_1"]),
        "weight": st.just("column_2"),
        "missing_codes": st.just({"*": [1, "a"]}),
        "types": st.sampled_from(["numeric", "ordinal"]).map(lambda kind: {"column_1": kind}),
    },
)


@seeded
@given(
    draw_grids(scalars), roles, preparations, st.sampled_from(["kmeans", "kmedoids", "condorcet"])
)
def test_any_table_is_prepared_or_rejected(grid, columns, prepare, method):
    dataset = check_dataset(lambda: read_inline(InlineRows(rows=grid), LIMITS))
    spec = Analysis(columns=columns, prepare=prepare, method={"name": method})
    try:
        plan = make_plan(spec, dataset.info)
        prepared = fit_preparation(plan, dataset.apply_roles(plan.spec.columns).frame)
    except PartitaError:
        reject()  # Hypothesis then draws another, so the assertions run for every counted example.
    assert make_plan(plan.spec, dataset.info) == plan
    X = prepared.table.X
    assert not np.isinf(X).any()
    assert plan.spec.prepare.missing == "keep" or not np.isnan(X).any()
    assert len(X) + sum(map(len, prepared.dropped.values())) == len(grid)
    json.dumps(extract_arrays(prepared.preparation.to_dict())[0], allow_nan=False)
    assert not np.isinf(
        prepared.preparation.apply(prepared.preparation.convert(dataset)).table.X
    ).any()
