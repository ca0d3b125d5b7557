"""The SDK and the library read a Python object as the same table."""

import datetime
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from partita_client.encoding import encode_json, encode_table

from partita.schemas.datasets import ReadOptions
from partita.tables.sources import read_table
from tests.tables.files import read_content

SIZES = pd.Categorical(["S", "XL", "M"], ["S", "M", "XL"], ordered=True)
PYTHON_TABLES = {
    "masked floats": (np.ma.masked_equal([[1.5, -9999], [2.5, 3]], -9999), [(1.5, None), (2.5, 3)]),
    "masked integers": (np.ma.masked_equal([[1, -9999], [2, 3]], -9999), [(1, None), (2, 3)]),
    "objects": (
        np.array([["a", Decimal("1.5")], [None, np.int8(2)]], object),
        [("a", 1.5), (None, 2)],
    ),
    "duplicate names": (
        pd.DataFrame([[1, "a"], [2, "b"]], columns=["x", "x"]),
        [(1, "a"), (2, "b")],
    ),
    "ordered": (pd.DataFrame({"size": SIZES}), [("S",), ("XL",), ("M",)]),
    "ordered numbers": (
        pd.DataFrame({"rank": pd.Categorical([1, 3, 2], [3, 2, 1], ordered=True)}),
        [(1,), (3,), (2,)],
    ),
    "bins": (pd.DataFrame({"bin": pd.cut([1, 5], [0, 2, 10])}), [("(0, 2]",), ("(2, 10]",)]),
    "decimals, dates and durations": (
        pd.DataFrame(
            {
                "price": [Decimal("1.25"), None],
                "day": [datetime.date(2024, 1, 2), None],
                "wait": pd.to_timedelta([90, 30], unit="s"),
                "count": pd.array([None, 3], dtype="Int64"),
            }
        ),
        [(1.25, "2024-01-02", 90, None), (None, None, 30, 3)],
    ),
    "mixed objects": (pd.DataFrame({"x": [1, "2.5", None]}), [(1,), (2.5,), (None,)]),
}


@pytest.mark.parametrize("has_pyarrow", [True, False])
@pytest.mark.parametrize(("table", "expected_rows"), PYTHON_TABLES.values(), ids=PYTHON_TABLES)
def test_library_and_sdk_read_the_same_table(table, expected_rows, has_pyarrow, monkeypatch):
    with monkeypatch.context() as patch:
        if not has_pyarrow:
            patch.setitem(sys.modules, "pyarrow", None)
        file, options = encode_table(table)
    uploaded, local = read_content(file.getvalue(), **options), read_table(table, ReadOptions())
    assert uploaded.frame.rows() == local.frame.rows() == expected_rows
    assert uploaded.info.columns == local.info.columns


def test_library_and_sdk_read_the_same_records():
    day, wait = datetime.date(2024, 1, 2), datetime.timedelta(minutes=2)
    records = [{"x": Decimal("1.5"), "day": day, "wait": wait}, {"x": pd.NA, "day": pd.NaT}]
    expected_rows = [(1.5, "2024-01-02", 120), (None, None, None)]
    assert read_content(encode_json(records)).frame.rows() == expected_rows
    assert read_table(records, ReadOptions()).frame.rows() == expected_rows
