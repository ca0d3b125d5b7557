"""A sheet of an xlsx, ods or xls workbook."""

import io
import re
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import fastexcel
import polars as pl

from partita.errors import UnreadableFile
from partita.schemas.base import Notice, suggest_name
from partita.schemas.datasets import ReadOptions
from partita.tables.formats import RawTable, build_indexed_frame
from partita.tables.formats.header_detection import HEAD_ROWS, detect_layout
from partita.tables.formats.sheet_size import check_workbook_size
from partita.tables.limits import TableLimits
from partita.tables.values import format_level, format_names

_DATETIME = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d"
# As text, a duration or a time of day is a date soon after one of Excel's two epochs.
_NEAR_EPOCH = r"^(1899-12-3\d|190[04]-\d\d-\d\d) \d\d:"
_ODS_DURATION = re.compile(rb'time-value="(-?)PT(\d{1,12})H(\d\d?)M(\d\d?(?:\.\d+)?)S"')


def read_workbook(
    content: bytes, file_format: Literal["xlsx", "ods"], options: ReadOptions, limits: TableLimits
) -> RawTable:
    check_workbook_size(content, limits)
    if file_format == "ods":
        content = _convert_ods_durations(content)
    book = fastexcel.read_excel(content)

    def load_sheet(
        name: str, dtype: fastexcel.DType, reader: fastexcel.ExcelReader = book
    ) -> fastexcel.ExcelSheet:
        skip_rows = None if options.skip_rows is None else 0  # None skips the leading empty rows.
        return reader.load_sheet(name, header_row=None, skip_rows=skip_rows, dtypes=dtype)

    def load_text(name: str) -> tuple[pl.DataFrame, bool]:
        sheet = load_sheet(name, "string")
        return sheet.to_polars(), sheet.visible == "visible"

    def load_numbers(name: str) -> pl.DataFrame:
        """A reader serves one thread at a time, so this opens another."""
        return load_sheet(name, "float", fastexcel.read_excel(content)).to_polars()

    # The sheet that is usually selected is parsed as numbers while it is parsed as text.
    expected_name = options.sheet or next(iter(book.sheet_names), "")
    with ThreadPoolExecutor(1) as executor:
        expected_numbers = executor.submit(load_numbers, expected_name)
        name, grid, warnings = _select_sheet(book.sheet_names, load_text, options, limits)
        numbers = expected_numbers.result() if name == expected_name else load_numbers(name)
    columns = list(map(_restore_digits, grid, numbers, strict=True))
    if indices := [index for index, column in enumerate(columns) if _holds_durations(column)]:
        durations = load_sheet(name, "duration").to_polars()
        for index in indices:
            seconds = durations.to_series(index).dt.total_seconds(fractional=True).cast(pl.String)
            columns[index] = seconds.str.strip_suffix(".0").fill_null(columns[index])
    return _build_table(columns, {"format": file_format, "sheet": name}, warnings, options)


def read_xls(content: bytes, options: ReadOptions, limits: TableLimits) -> RawTable:
    """Use xlrd, whose cells share their strings, so that sizes can be checked after loading."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), on_demand=True, ragged_rows=True
        )
    except xlrd.XLRDError as error:
        raise UnreadableFile(
            f"The file is password-protected, or is not an Excel workbook ({error}). "
            "Save it as xlsx or CSV, without a password."
        ) from None

    def format_cell(kind: int, value: Any) -> str | None:
        if kind == xlrd.XL_CELL_DATE:
            if value < 366:  # In the year of the epoch, so a duration.
                return format_level(round(value * 86400, 3))
            return str(xlrd.xldate_as_datetime(value, book.datemode))
        if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK, xlrd.XL_CELL_ERROR):
            return None
        return format_level(bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value)

    def load_text(name: str) -> tuple[pl.DataFrame, bool]:
        sheet = book.sheet_by_name(name)
        limits.check_shape(sheet.nrows, sheet.ncols)
        rows = [
            list(map(format_cell, sheet.row_types(index), sheet.row_values(index), strict=True))
            for index in range(sheet.nrows)
        ]
        book.unload_sheet(name)
        limits.check_bytes(sum(len(cell) for row in rows for cell in row if cell))
        cells = ([r[i] if i < len(r) else None for r in rows] for i in range(sheet.ncols))
        columns = [pl.Series(column, dtype=pl.String) for column in cells]
        return build_indexed_frame(columns), not sheet.visibility

    name, grid, warnings = _select_sheet(book.sheet_names(), load_text, options, limits)
    return _build_table(grid.get_columns(), {"format": "xls", "sheet": name}, warnings, options)


def _select_sheet(
    names: list[str],
    load_text: Callable[[str], tuple[pl.DataFrame, bool]],
    options: ReadOptions,
    limits: TableLimits,
) -> tuple[str, pl.DataFrame, list[Notice]]:
    """Return the first visible sheet that holds a table, not a few lines of notes.

    `load_text` returns a sheet's cells as strings, and whether the sheet is visible.
    """
    if options.sheet is not None and options.sheet not in names:
        raise UnreadableFile(f"No sheet is {options.sheet!r}. {suggest_name(options.sheet, names)}")
    best_name, best_grid, best_count = None, pl.DataFrame(), 0
    for name in names if options.sheet is None else [options.sheet]:
        grid, is_visible = load_text(name)
        if not is_visible and options.sheet is None:
            continue
        limits.check_shape(*grid.shape)
        if (cell_count := sum(column.count() for column in grid)) > best_count:
            best_name, best_grid, best_count = name, grid, cell_count
        if grid.width > 1 and grid.height > 10:
            break
    if best_name is None:
        raise UnreadableFile(
            f"Sheet {options.sheet!r} is empty."
            if options.sheet
            else "No visible sheet holds a table. Name a hidden one in the read option sheet."
        )
    others = [name for name in names if name != best_name and options.sheet is None]
    message = (
        f"Sheet {best_name!r} was read, and not {format_names(others)}. "
        "Set the read option sheet to choose."
    )
    return best_name, best_grid, [Notice(code="other_sheets", message=message)] if others else []


def _build_table(
    columns: list[pl.Series], detected: dict[str, Any], warnings: list[Notice], options: ReadOptions
) -> RawTable:
    grid = build_indexed_frame(columns)[options.skip_rows or 0 :]
    head = [[(cell or "").strip() for cell in row] for row in grid.head(HEAD_ROWS).iter_rows()]
    layout = detect_layout(head, options)
    return RawTable(
        build_indexed_frame(list(map(_strip_midnight, grid[layout.data_index :]))),
        layout.names or [""] * grid.width,
        detected | {"header": layout.names is not None},
        warnings + layout.warnings,
        layout.metadata,
        may_have_non_data_rows=True,
        subheader_count=layout.subheader_count,
    )


def _restore_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text the library rounds a number to nine decimals, and as a number it reads 007 as 7."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(is_rounded, text) if is_rounded.any() else text


def _convert_ods_durations(content: bytes) -> bytes:
    """Rewrite durations as seconds, because the library reads one of 24 hours or more as null."""

    def convert_match(match: re.Match[bytes]) -> bytes:
        seconds = 3600 * int(match[2]) + 60 * int(match[3]) + float(match[4])
        return b'value="%s%r"' % (match[1], seconds)

    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output, "w") as target:
        for name in ("mimetype", "META-INF/manifest.xml", "content.xml"):
            target.writestr(name, _ODS_DURATION.sub(convert_match, source.read(name)))
    return output.getvalue()


def _holds_durations(text: pl.Series) -> bool:
    if not text.str.contains(_NEAR_EPOCH).any():
        return False
    return text.filter(text.str.contains(_DATETIME)).str.contains(_NEAR_EPOCH).all()


def _strip_midnight(text: pl.Series) -> pl.Series:
    midnight = " 00:00:00"
    has_only_days = text.count() and text.str.ends_with(midnight).all()
    return text.str.strip_suffix(midnight) if has_only_days else text
