"""Check how much memory a zipped workbook needs before it is loaded.

The library allocates a sheet's whole rectangle and a copy of a string for each cell that uses it,
and it aborts the process if it cannot.
"""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from xml.parsers import expat

import polars as pl

from partita.errors import TooLarge
from partita.tables.limits import TableLimits

_MAX_SPARSE_CELLS = 5_000_000
_DECLARED_COUNT = re.compile(rb"""[cC]ount\s*=\s*["'](\d{8,})""")


@dataclass
class _SheetSize:
    """The extent from A1 of the cells that have a value, and the size of their strings."""

    height: int = 0
    width: int = 0
    string_bytes: int = 0

    def add_cell(self, row_number: int, column_number: int) -> None:
        self.height, self.width = max(self.height, row_number), max(self.width, column_number)

    def check_limits(self, xml: bytes, limits: TableLimits) -> None:
        _check_cell_count(self.height * self.width, xml)
        limits.check_bytes(self.string_bytes)


def check_workbook_size(content: bytes, limits: TableLimits) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        limits.check_bytes(sum(member.file_size for member in members))

        def read_member(member: zipfile.ZipInfo) -> bytes:
            with archive.open(member) as file:
                return file.read(member.file_size)

        shared = b"".join(
            read_member(each) for each in members if each.filename.lower().endswith("strings.xml")
        )
        max_string_bytes = max(map(len, shared.split(b"</si>")))
        string_sizes = None
        for member in members:
            xml = read_member(member)
            _check_cell_count(max(map(int, _DECLARED_COUNT.findall(xml, 0, 2000)), default=0), xml)
            if member.filename == "content.xml":
                _measure_ods(xml).check_limits(xml, limits)
            elif b"sheetData" in xml:
                # Parsing the XML here is slow, so it is done only if a cheap bound is exceeded.
                cell_count = _bound_cell_count(xml)
                if (
                    cell_count > max(_MAX_SPARSE_CELLS, len(xml))
                    or cell_count * max_string_bytes > limits.unpacked_bytes
                ):
                    string_sizes = string_sizes or _measure_shared_strings(shared)
                    _measure_xlsx(xml, string_sizes).check_limits(xml, limits)


def _check_cell_count(cell_count: int, xml: bytes) -> None:
    if cell_count > max(_MAX_SPARSE_CELLS, len(xml)):
        raise TooLarge(
            f"A sheet spans {cell_count:,} cells, nearly all empty or repeated, and the limit for "
            f"such a sheet is {_MAX_SPARSE_CELLS:,}. Delete the cells far outside the table."
        )


def _parse_column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:8][::-1]))


def _bound_cell_count(xml: bytes) -> int:
    """Return at least half the cell count from A1 to the last cell, even one with no value."""
    rows = pl.Series(xml.decode(errors="replace").split("row>"))
    # Extracting every reference is slow, so only those beyond column Z or the row count match.
    first_digit, *other_digits = list(str(len(rows)))
    large_number = rf"[0-9]{{{len(other_digits) + 2},}}"
    if first_digit != "9":
        large_number += rf"|[{int(first_digit) + 1}-9][0-9]{{{len(other_digits)}}}"
    pattern = rf"""r\s*=\s*["']([A-Za-z]{{2,}}[0-9]+|[A-Za-z]?({large_number}))["']"""
    references = rows.str.extract_all(pattern).explode().drop_nulls().str.to_uppercase()
    letters = references.str.extract("([A-Z]*)[0-9]+.$").unique()
    width = _parse_column_number(max(["Z", *letters], key=lambda each: (len(each), each)))
    row_numbers = references.str.extract("([0-9]{1,12}).$").cast(pl.Int64).to_numpy()
    max_tag_count = rows.str.count_matches(r"[<:]c[\s/>]").to_numpy().max()
    return max(width, int(max_tag_count)) * max(int(row_numbers.max(initial=0)), len(rows))


def _parse_xml(
    xml: bytes, on_start: Callable[[str, dict[str, str]], None], on_text: Callable[[str], None]
) -> None:
    """Call `on_start` with each element's name and attributes, without namespace prefixes."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda name, attributes: on_start(
        name.rpartition(":")[2], {key.rpartition(":")[2]: each for key, each in attributes.items()}
    )
    parser.CharacterDataHandler = on_text
    parser.Parse(xml, True)


def _measure_shared_strings(xml: bytes) -> list[int]:
    sizes: list[int] = []

    def on_text(text: str) -> None:
        if sizes:
            sizes[-1] += len(text.encode())

    if xml:
        _parse_xml(xml, lambda name, _: sizes.append(0) if name == "si" else None, on_text)
    return sizes


def _measure_xlsx(xml: bytes, string_sizes: list[int]) -> _SheetSize:
    size, row, column, is_shared_string = _SheetSize(), 0, 0, False

    def on_start(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, is_shared_string
        if name == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif name == "c":
            column, is_shared_string = column + 1, attributes.get("t") == "s"
            if match := re.fullmatch(r"([A-Z]+)(\d+)", attributes.get("r", "").upper()):
                column, row = _parse_column_number(match[1]), int(match[2])
        elif name in ("v", "is"):
            size.add_cell(row, column)

    def on_text(text: str) -> None:
        if is_shared_string and text.strip().isdigit() and int(text) < len(string_sizes):
            size.string_bytes += string_sizes[int(text)]

    _parse_xml(xml, on_start, on_text)
    return size


def _measure_ods(xml: bytes) -> _SheetSize:
    """Measure all sheets as if stacked, since all are loaded. A row or a cell may be repeated."""
    size = _SheetSize()
    row = column = row_repeats = cell_repeats = 0

    def on_start(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, row_repeats, cell_repeats
        if name == "table":
            row = size.height
        elif name == "table-row":
            row_repeats = abs(int(attributes.get("number-rows-repeated", 1)))
            row, column = row + row_repeats, 0
        elif name in ("table-cell", "covered-table-cell"):
            column_repeats = abs(int(attributes.get("number-columns-repeated", 1)))
            column, cell_repeats = column + column_repeats, row_repeats * column_repeats
            if any("value" in key for key in attributes):
                size.add_cell(row, column)
                on_text(attributes.get("string-value", ""))
        elif name == "s":  # A run of spaces.
            size.string_bytes += cell_repeats * abs(int(attributes.get("c", 1)))

    def on_text(text: str) -> None:
        size.string_bytes += cell_repeats * len(text.strip("\n").encode())

    _parse_xml(xml, on_start, on_text)
    return size
