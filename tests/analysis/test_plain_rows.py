"""The reader of plain records gives exactly what the general reader gives, or declines."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import partita
from partita.algorithms.run import RunContext
from partita.schemas.datasets import InlineRecords
from partita.tables.limits import TableLimits
from partita.tables.plain_rows import PlainRowReader
from partita.tables.read import read_inline

RNG = np.random.default_rng(0)
TABLE = pl.DataFrame(
    {
        "x": np.append(RNG.lognormal(size=59), 1e9),
        "y": RNG.integers(1, 40, 60),
        "town": RNG.choice(["North", "South", "007"], 60),
        "grade": RNG.integers(1, 4, 60),
        "member": RNG.random(60) < 0.5,
        "vector": RNG.normal(size=(60, 3)),
    }
)
MIXED = {"use": TABLE.columns[:5], "types": {"grade": "ordinal"}, "missing_codes": {"y": [99]}}
SPECS = {
    "mixed": {"method": "kprototypes", "columns": MIXED, "read": {"missing": "-999"}},
    "kept missing values": {"method": "kmedoids", "columns": MIXED},
    "power": {"columns": {"use": ["x", "y"]}, "prepare": {"transform": "log"}},
    "mean": {"columns": {"use": ["x", "y"]}, "prepare": {"missing": "impute"}},
    "reduction": {
        "columns": {"use": ["x", "y"]},
        "prepare": {"reduction": {"method": "pca", "n_components": 1}},
    },
    "vector": {"columns": {"use": ["vector"]}},
    "cosine": {"columns": {"use": ["vector"]}, "metric": "cosine"},
}
ODD_VALUES = st.sampled_from(
    [0, -1, 99, -999, 1e300, 2**63, 1.0, True, "1", "1,5", "", "NA", "north", [], [1], {"a": 1}]
)
NUMBERS = st.floats(0.01, 50) | st.integers(1, 50)


def draw_mostly(values):
    return st.integers(0, 19).flatmap(lambda i: {0: ODD_VALUES, 1: st.none()}.get(i, values))


RECORD = st.fixed_dictionaries(
    {
        "x": draw_mostly(NUMBERS),
        "y": draw_mostly(NUMBERS),
        "town": draw_mostly(st.sampled_from(["North", "South", "007"])),
        "grade": draw_mostly(st.sampled_from([1, 2.0, "3"])),
        "member": draw_mostly(st.booleans()),
        "vector": draw_mostly(st.lists(draw_mostly(NUMBERS), min_size=3, max_size=3)),
    }
)


@pytest.mark.parametrize("name", SPECS)
def test_plain_records_are_prepared_as_a_table_is(name):
    loaded = partita.cluster(TABLE, **{"method": "kmeans"} | SPECS[name], k=2)._loaded_predictor
    reader = PlainRowReader(loaded.preparation)
    accepted = []

    @settings(max_examples=60, deadline=None, derandomize=True, database=None)
    @given(st.lists(RECORD, min_size=1, max_size=3))
    def compare_readers(records):
        if actual := reader.prepare_records(records):
            expected = loaded.prepare(
                read_inline(InlineRecords(records=records), TableLimits()), RunContext()
            )
            np.testing.assert_array_equal(actual.table.X, expected.table.X, strict=True)
            np.testing.assert_array_equal(actual.table.rows, expected.table.rows)
            assert actual.row_warnings == expected.row_warnings
        accepted.append(actual is not None)

    compare_readers()
    assert 10 < sum(accepted) < len(accepted)
