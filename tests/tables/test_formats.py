import datetime
import gzip
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from partita.errors import OverLimit, TooLarge, UnreadableFile
from partita.schemas.datasets import InlineRecords, InlineRows
from partita.tables.limits import TableLimits
from partita.tables.read import read_inline
from tests.support import DATA
from tests.tables.files import (
    WRITERS,
    format_ods_cell,
    read_content,
    write_ods_rows,
    write_statistical_file,
    write_to_bytes,
    write_workbook,
    write_zip,
)

TABLE = pl.DataFrame(
    {
        "id": ["007", "010", "011"],
        "x": [1.23456789012345e-12, None, -2.5],
        "n": [3, 40, 500],
        "member": [True, False, True],
        "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
    }
)
STORED = TABLE.with_columns(pl.col("member", "day").cast(pl.String))


def write_npy(array):
    return write_to_bytes(lambda stream: np.save(stream, array))


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("file_format", "write"),
    [
        ("csv", TABLE.write_csv),
        ("xlsx", TABLE.write_excel),
        ("parquet", TABLE.write_parquet),
        ("arrow", TABLE.write_ipc),
        ("arrow", TABLE.write_ipc_stream),
        ("json", TABLE.write_json),
        ("jsonl", TABLE.write_ndjson),
    ],
)
def test_every_format_stores_the_same_frame(file_format, write, compress):
    dataset = read_content(compress(write_to_bytes(write)))
    assert (dataset.frame.schema, dataset.frame.rows()) == (STORED.schema, STORED.rows())
    assert dataset.info.read_as.format == file_format
    types = [column.type for column in dataset.info.columns]
    assert types == ["text", "numeric", "numeric", "binary", "date"]


@pytest.mark.parametrize(
    "document",
    [
        {"records": [{"a": 1, "b": "x"}, {"b": "y", "a": 2}], "count": 2},
        {"columns": ["a", "b"], "index": [0, 1], "data": [[1, "x"], [2, "y"]]},
        {"a": [1, 2], "b": ["x", "y"]},
        {"a": {"0": 1, "1": 2}, "b": {"0": "x", "1": "y"}},
        {"0": {"a": 1, "b": "x"}, "1": {"a": 2, "b": "y"}},
        [["a", "b"], ["1", "x"], [2, "y"]],
    ],
)
def test_json_layouts(document):
    frame = read_content(json.dumps(document, indent=1)).frame
    assert frame.to_dict(as_series=False) == {"a": [1, 2], "b": ["x", "y"]}


def test_json_keeps_long_ids_and_flattens_objects():
    text = '{"id": 123456789012345678901234, "at": {"x": NaN}}\n{"id": 5, "at": {"x": 1.5}}'
    columns = read_content(text).frame.to_dict(as_series=False)
    assert columns == {"id": ["123456789012345678901234", "5"], "at.x": [None, 1.5]}


def test_inline_rows_and_records_agree():
    rows = read_inline(InlineRows(rows=[[1, "a"], [2.5, None]], columns=["x", "y"]), TableLimits())
    records = read_inline(InlineRecords(records=[{"x": 1, "y": "a"}, {"x": 2.5}]), TableLimits())
    assert rows.info == records.info
    assert rows.frame.rows() == [(1.0, "a"), (2.5, None)]
    with pytest.raises(UnreadableFile, match="Row 1"):
        read_inline(InlineRows(rows=[[1, 2], [3]]), TableLimits())


def test_a_workbook_with_a_cover_a_title_and_totals():
    rows = {(1, 1): ["Sales"], (3, 1): ["shop", "x"], (7, 1): ["Total", 6.5]}
    rows |= {(4, 1): ["a", 1.5], (5, 1): ["b", "2"], (6, 1): ["c", 3]}
    content = write_workbook(
        About={(0, 0): ["Read me"]}, Data=rows, More={(0, 0): ["y"], (1, 0): [9]}
    )
    dataset = read_content(content)
    assert dataset.frame.to_dict(as_series=False) == {"shop": list("abc"), "x": [1.5, 2, 3]}
    assert dataset.info.read_as.sheet == "Data"
    assert read_content(content, sheet="Data", skip_rows=3).frame.equals(dataset.frame)
    assert read_content(content, sheet="More").frame.rows() == [(9,)]
    with pytest.raises(UnreadableFile, match="Did you mean 'More'"):
        read_content(content, sheet="Mor")


def test_parquet_types_are_stored_without_loss():
    frame = pl.DataFrame(
        {
            "big": pl.Series([2**64 - 1, 1], dtype=pl.UInt64),
            "price": [Decimal("1.250"), Decimal("2.500")],
            "kind": pl.Series(["a", "b"], dtype=pl.Categorical),
            "vector": [[1.0, 2.0], [3.0, float("nan")]],
            "tags": [["a"], ["a", "b"]],
        }
    )
    dataset = read_content(write_to_bytes(frame.write_parquet))
    assert dataset.frame.columns == ["big", "price", "kind", "vector"]
    rows = dataset.expand_vectors(["vector.0"]).frame.rows()
    assert rows == [(str(2**64 - 1), 1.25, "a", 1, 2), ("1", 2.5, "b", 3, None)]
    assert "'tags'" in dataset.info.warnings[0].message


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "f2", "u1", ">i8"])
@pytest.mark.parametrize("order", "CF")
def test_npy_in_any_layout(dtype, order):
    array = np.array([[1, 2, 3], [4, 5, 6]], dtype, order=order)
    assert read_content(write_npy(array)).frame.rows() == [(1, 2, 3), (4, 5, 6)]


@pytest.mark.filterwarnings("ignore:Stored array in format")
def test_npy_with_many_names_in_any_script():
    names = [f"колонка {index}" for index in range(1000)]
    assert (
        read_content(write_npy(np.ones(2, [(name, "f8") for name in names]))).frame.columns == names
    )


def test_npy_with_named_fields():
    array = np.array([(1.5, "a"), (2.5, "b")], [("x", "f8"), ("kind", "U3")])
    assert read_content(write_npy(array)).frame.to_dicts()[1] == {"x": 2.5, "kind": "b"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no table"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0", "not a table"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel"),
        (b'[{"a": 1},\n{"a": 2,}]', "line 2"),
        (b'// saved\n[{"a": 1}]', "JSON"),
        (gzip.compress(b"a,b\n1,2\n")[:-9], "truncated"),
        (write_npy(np.array([{}], object)), "never unpickled"),
        (write_npy(np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
        (write_npy(np.zeros((9, 9)))[:-8], "truncated"),
        (write_zip({"a.csv": "x\n1", "b.csv": "x\n2"}), "'a.csv', 'b.csv'. Zip exactly one"),
        (b"@relation r\n@attribute x real\n@data\n1\n1,2\n", "Line 5 has 2 values"),
    ],
    ids=range(12),
)
def test_unreadable_content_is_rejected_with_the_cause(content, message):
    with pytest.raises(UnreadableFile, match=message):
        read_content(content)


TALL = pl.DataFrame({"a": np.zeros(200_000), "b": np.zeros(200_000)})
XLS = (DATA / "files" / "table.xls").read_bytes()
LONG_STRINGS = pl.DataFrame({"a": ["x" * 10_000] * 200})
RAGGED_LISTS = pl.DataFrame({"a": [[0] * 100_000, [0] * 100_001], "b": [1, 2]})
REPEATED_CELL = format_ods_cell("x" * 10_000, 'table:number-columns-repeated="200"')
WIDE = pl.DataFrame(np.arange(40.0).reshape(2, 20))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"a\n" + b"1\n" * 10**6),
        write_to_bytes(TALL.write_parquet),
        write_to_bytes(LONG_STRINGS.write_parquet),
        write_workbook(Sheet={(row, 0): [1.5] * 10 for row in range(4000)}),
        write_to_bytes(LONG_STRINGS.write_excel),
        write_to_bytes(RAGGED_LISTS.write_parquet),
        write_to_bytes(lambda stream: RAGGED_LISTS.write_ipc(stream, compression="zstd")),
        write_to_bytes(lambda stream: RAGGED_LISTS.write_ipc(stream, compression="lz4")),
        write_ods_rows(f"<table:table-row>{REPEATED_CELL}</table:table-row>"),
        write_zip({"a.csv": b"a\n" + b"1\n" * 10**6}),
        write_statistical_file(TALL, "sav", compress=True),
        write_to_bytes(lambda stream: LONG_STRINGS.to_pandas().to_stata(stream, version=118)),
    ],
    ids=[
        *("gzip", "parquet rows", "parquet text", "xlsx", "xlsx shared string", "parquet lists"),
        *("arrow zstd", "arrow lz4", "ods repeats", "zip", "zsav", "dta shared string"),
    ],
)
def test_a_small_file_may_not_expand_beyond_the_limit(content):
    with pytest.raises(TooLarge, match="1,000,000 bytes"):
        read_content(content, TableLimits(unpacked_bytes=10**6))


def test_xls_shared_string_may_not_expand_beyond_the_limit():
    with pytest.raises(TooLarge, match="1,000,000 bytes"):
        read_content(XLS, TableLimits(unpacked_bytes=10**6), sheet="Long")


@pytest.mark.parametrize("file_format", WRITERS)
def test_the_limit_on_columns(file_format):
    with pytest.raises(OverLimit, match="limit is 10"):
        read_content(WRITERS[file_format](WIDE), TableLimits(columns=10))


@pytest.mark.parametrize("depth", [20, 100_000])
def test_the_limit_on_nesting(depth):
    with pytest.raises(OverLimit, match="nest"):
        read_content("[" + '{"a":' * depth + "1" + "}" * depth + "]")


def test_a_cell_in_the_far_corner_of_a_sheet_is_rejected_before_it_is_loaded():
    with pytest.raises(TooLarge, match="far outside"):
        read_content(write_workbook(Sheet={(0, 0): ["a"], (1_000_000, 16_000): [1]}))


def test_formatting_on_the_last_row_of_a_sheet_is_ignored():
    rows = {(0, 0): list("abcdef"), (1, 0): range(6), (1_048_575, 0): [None] * 6}
    assert read_content(write_workbook("0.00", Sheet=rows)).frame.rows() == [tuple(range(6))]


def test_skip_rows_beyond_the_end_of_a_sheet_names_the_option():
    with pytest.raises(UnreadableFile, match="no table below skip_rows=50"):
        read_content(write_workbook(Sheet={(0, 0): ["a"], (1, 0): [1]}), skip_rows=50)


@pytest.mark.parametrize("number_format", ["h:mm", "[h]:mm:ss"])
def test_excel_duration_is_read_in_seconds(number_format):
    rows = {(0, 0): ["wait"], (1, 0): [(20 + 5 / 60) / 24], (2, 0): [1.5], (3, 0): [0]}
    dataset = read_content(write_workbook(number_format, Sheet=rows))
    assert dataset.frame["wait"].to_list() == [72_300, 129_600, 0]


def test_ods_duration_is_read_in_seconds():
    cells = [format_ods_cell("wait")] + [
        f'<table:table-cell office:value-type="time" office:time-value="PT{hours}H05M00S"/>'
        for hours in (20, 30)
    ]
    content = write_ods_rows("".join(f"<table:table-row>{c}</table:table-row>" for c in cells))
    assert read_content(content).frame["wait"].to_list() == [72_300, 108_300]


def test_percentage_is_the_same_in_xlsx_and_csv():
    workbook = write_workbook("0%", Sheet={(0, 0): ["rate"], (1, 0): [0.01], (2, 0): [0.575]})
    assert read_content(workbook).frame.equals(read_content("rate\n1%\n57.5%\n").frame)


def test_xls():
    assert read_content(XLS, sheet="Data").frame.rows() == [
        ("007", 1.5, "2024-01-01", 72_300, "true"),
        ("010", None, "2024-01-02", 72_600, "false"),
        ("011", -2.25, "2024-01-03", 72_900, "true"),
    ]


def test_arff_declares_nominal_attributes():
    dataset = read_content(
        "@RELATION r\n@ATTRIBUTE 'full name' STRING\n@attribute kind{1,2,3}\n@attribute x REAL\n"
        "@DATA\n'O\\'Neil, É',1,0.5\n% A comment\n\"b, c\", 2, ?\nd,3,2\n"
    )
    assert dataset.frame.rows() == [("O'Neil, É", 1, 0.5), ("b, c", 2, None), ("d", 3, 2)]
    assert [column.type for column in dataset.info.columns] == ["text", "nominal", "numeric"]


@pytest.mark.parametrize("method", ["to_parquet", "to_feather"])
def test_pandas_extension_types(method):
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2020-11", periods=3, freq="M"),
            "quarter": pd.period_range("2020Q4", periods=3, freq="Q"),
            "bin": pd.interval_range(0, 3),
            "seen": pd.date_range("2020-01-01 12:00", periods=3, tz="+05:30"),
            "size": pd.Categorical(["S", "XL", None], ["S", "M", "XL"], ordered=True),
            "town": pd.Categorical(["b", "a", "b"]),
        }
    )
    dataset = read_content(write_to_bytes(getattr(frame, method)))
    seen = "2020-01-02 06:30:00.000000+00:00"
    assert dataset.frame.row(1) == ("2020-12", "2021Q1", "(1, 2]", seen, "XL", "a")
    size, town = dataset.info.columns[-2:]
    assert (size.type, size.level_order, town.level_order) == ("ordinal", ["S", "M", "XL"], None)


def test_inline_value_beyond_the_nesting_limit_is_rejected():
    with pytest.raises(OverLimit, match="nested"):
        read_inline(InlineRows(rows=[[json.loads("[" * 300 + "]" * 300)]]), TableLimits())


def test_spss_file_that_crashes_the_parser_is_rejected():
    with pytest.raises(UnreadableFile, match="damaged"):
        read_content((DATA / "files" / "damaged.sav").read_bytes())
