"""Append a frame's rows to a sheet of a finished workbook, as XML that polars formats.

xlsxwriter takes 5 us for each cell. The values and their escapes are those that it would write.
"""

import io
import re
import zipfile

import polars as pl
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from partita.algorithms.run import RunContext

MAX_EXACT_INTEGER = 10**15  # A spreadsheet keeps 15 digits.
_MAX_STRING_LENGTH = 32_767
_BLOCK_ROWS = 2**15
_END_OF_ROWS = b"</sheetData>"
# XML cannot hold these characters, so ECMA-376 writes them as _xHHHH_.
_ESCAPED_CODES = [*range(9), *range(11, 32), 0xFFFE, 0xFFFF]
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in _ESCAPED_CODES
}


def append_rows(workbook: bytes, sheet_index: int, frame: pl.DataFrame, run: RunContext) -> bytes:
    """Return `workbook` with `frame` under the first and only row of the sheet `sheet_index`."""
    output, sheet_path = io.BytesIO(), f"xl/worksheets/sheet{sheet_index + 1}.xml"
    dimension = f'<dimension ref="A1:{xl_rowcol_to_cell(frame.height, frame.width - 1)}"'.encode()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(output, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            if member.filename != sheet_path:
                target.writestr(member, content)
                continue
            head, _, tail = content.partition(_END_OF_ROWS)
            member.compress_level = 1  # Three times as fast as the default.
            with target.open(member, "w") as file:
                file.write(re.sub(rb'<dimension ref="[^"]*"', dimension, head, count=1))
                for start in range(0, frame.height, _BLOCK_ROWS):
                    run.raise_if_cancelled()
                    file.write(_format_rows(frame.slice(start, _BLOCK_ROWS), start + 2))
                file.write(_END_OF_ROWS + tail)
    return output.getvalue()


def _format_rows(frame: pl.DataFrame, first_row_number: int) -> bytes:
    number = (pl.int_range(pl.len()) + first_row_number).cast(pl.String)
    cells = (
        pl.lit(f'<c r="{xl_col_to_name(index)}') + number + _format_content(pl.nth(index), dtype)
        for index, dtype in enumerate(frame.dtypes)
    )
    rows = pl.concat_str(
        pl.lit('<row r="'), number, pl.lit('">'), *cells, pl.lit("</row>"), ignore_nulls=True
    )
    return str(frame.select(rows.str.join()).item()).encode()


def _format_content(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """Return what follows each cell's reference, or null for an empty cell."""
    text = values.cast(pl.String)
    number = pl.lit('"><v>') + text + pl.lit("</v></c>")
    if dtype.is_float():
        return pl.when(values.is_finite()).then(number)
    if dtype.is_integer():
        is_exact = values.cast(pl.Float64).abs() < MAX_EXACT_INTEGER
        return pl.when(is_exact).then(number).otherwise(_format_string(text))
    text = text.str.head(_MAX_STRING_LENGTH).str.replace_all("(_x[0-9a-fA-F]{4}_)", "_x005F${1}")
    return _format_string(text.str.replace_many(_ESCAPES))


def _format_string(escaped: pl.Expr) -> pl.Expr:
    """An inline string is never a formula or a link."""
    opening = '" t="inlineStr"><is><t xml:space="preserve">'
    return pl.lit(opening) + escaped + pl.lit("</t></is></c>")
