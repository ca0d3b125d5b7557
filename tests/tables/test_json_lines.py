"""The direct JSON Lines reader gives exactly the general reader's table, or declines."""

import json

import pytest

from partita.errors import UnreadableFile
from partita.schemas.datasets import ReadOptions
from partita.tables.formats import json_lines
from partita.tables.limits import TableLimits
from partita.tables.read import read_file


def make_lines(last_line=None, **first_fields):
    records = [
        {"id": row, "x": row / 8, "day": "2020-01-01", "ok": row % 3 == 0, "v": [0.5, row, -1.0]}
        for row in range(300)
    ]
    records[0] |= first_fields
    records[7]["x"] = None
    del records[250]["day"]
    return "\n".join([*map(json.dumps, records), last_line or ""]).encode()


@pytest.mark.parametrize(
    ("content", "is_direct"),
    [
        (make_lines(), True),
        (make_lines().replace(b"\n", b"\r\n"), True),
        (make_lines('{"x": 9007199254740993, "day": "caf\\u00e9"}'), True),
        (make_lines('{"v": [1.0, null, 2.0]}'), True),
        (make_lines('{"v": [1.0]}'), True),
        (make_lines("{}"), True),
        (make_lines('{"id": 12345678901234567890}'), False),
        (make_lines('{"id": 1.5}'), False),
        (make_lines('{"id": "007"}'), False),
        (make_lines('{"x": "1.50"}'), False),
        (make_lines('{"x": NaN}'), False),
        (make_lines('{"day": 3}'), False),
        (make_lines('{"ok": 1}'), False),
        (make_lines('{"v": [true, false, true]}'), False),
        (make_lines('{"late": 1}'), False),
        (make_lines('{"x": 1, "x": 2}'), False),
        (make_lines(id=2**70), False),
        (make_lines(id=2**63), False),
        (make_lines(inner={"a": 1}), False),
        (make_lines(empty=None), False),
    ],
    ids=range(20),
)
def test_table_equals_that_of_the_general_reader(monkeypatch, content, is_direct):
    expected = read_file(content, ReadOptions(), TableLimits())
    monkeypatch.setattr(json_lines, "MIN_BYTES", 0)
    assert (json_lines.read_uniform_records(content, TableLimits()) is not None) == is_direct
    dataset = read_file(content, ReadOptions(), TableLimits())
    assert dataset.frame.equals(expected.frame)
    assert dataset.info == expected.info


@pytest.mark.parametrize("last_line", ['{"id": 1', "[1, 2]", "null"])
def test_invalid_line_is_reported(monkeypatch, last_line):
    monkeypatch.setattr(json_lines, "MIN_BYTES", 0)
    with pytest.raises(UnreadableFile, match=r"line 301|Row 300"):
        read_file(make_lines(last_line), ReadOptions(), TableLimits())
