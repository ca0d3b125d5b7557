"""Appended rows read back as those that xlsxwriter writes."""

import io
import zipfile
from xml.etree import ElementTree

import polars as pl
from xlsxwriter import Workbook

from partita.algorithms.run import RunContext
from partita.views import sheet_rows
from partita.views.workbook import _write_value

TEXTS = ["=1+1", "<r>&</r>", " a\n\tb ", "\x00\x1f\r\uffff", "_x0041_", "é" * 40_000, None, "${1}"]
FRAME = pl.DataFrame(
    {
        "text": TEXTS,
        "integer": [0, -1, None, 10**15, -(2**63), 10**15 - 1, 7, 8],
        "float": [0.5, 1e-300, float("nan"), float("inf"), None, -2.0, 1e22, 0.1],
    }
)


def write_workbook(rows):
    file = io.BytesIO()
    with Workbook(file, {"constant_memory": True}) as workbook:
        workbook.add_worksheet()
        sheet = workbook.add_worksheet()
        for row_index, row in enumerate([FRAME.columns, *rows]):
            for column_index, value in enumerate(row):
                _write_value(sheet, row_index, column_index, value, None)
    return file.getvalue()


def read_cells(workbook):
    """Return the second sheet's dimension, and its values by reference."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        root = ElementTree.fromstring(archive.read("xl/worksheets/sheet2.xml"))
    cells = {
        cell.get("r"): (str if cell.get("t") == "inlineStr" else float)("".join(cell.itertext()))
        for cell in root.iterfind(".//{*}c")
    }
    return root.find("{*}dimension").get("ref"), cells


def test_appended_rows_equal_written_rows(monkeypatch):
    monkeypatch.setattr(sheet_rows, "_BLOCK_ROWS", 3)
    dimension, actual = read_cells(
        sheet_rows.append_rows(write_workbook([]), 1, FRAME, RunContext())
    )
    expected_dimension, expected = read_cells(write_workbook(FRAME.rows()))
    assert dimension == expected_dimension == "A1:C9"
    assert actual.pop("A7") == "é" * 32_767 == expected.pop("A7")[:32_767]
    assert actual == expected
