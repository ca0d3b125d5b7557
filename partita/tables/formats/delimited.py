"""CSV and other delimited text.

Polars reads a regular file, in which each line is a full row. Any other file is first rewritten
as a regular one with the `csv` module, which also finds the line that is at fault.
"""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from partita.arrays import Mask
from partita.errors import UnreadableFile
from partita.schemas.base import Notice
from partita.schemas.datasets import ReadOptions
from partita.tables.formats import FORMAT_NAMES, RawTable
from partita.tables.formats.dialect import (
    HEAD_CHARACTERS,
    create_reader,
    detect_delimiter,
    iter_lines,
    parse_rows,
    take_head_lines,
)
from partita.tables.formats.direct_parsing import DirectColumns, select_direct_columns
from partita.tables.formats.header_detection import HEAD_ROWS, Row, detect_layout
from partita.tables.formats.non_data_rows import is_total_label
from partita.tables.limits import TableLimits
from partita.tables.number_parsing import is_number_like
from partita.tables.values import format_names

_BARE_CARRIAGE_RETURN = re.compile(r"\r(?!\n|\Z)")
_ZLIB_SIGNATURES = (b"x\x01", b"x^", b"x\xda")


@dataclass(frozen=True)
class _Body:
    """The lines under the header, in UTF-8."""

    content: bytes
    skip_lines: int
    delimiter: str
    width: int

    def read(self, direct: DirectColumns) -> pl.DataFrame:
        # Polars would decompress a text that starts with "x^", but it skips a byte-order mark.
        prefix = b"\xef\xbb\xbf" if self.content.startswith(_ZLIB_SIGNATURES) else b""
        dtypes = direct.dtypes
        return pl.read_csv(
            prefix + self.content,
            has_header=False,
            schema={str(index): dtypes.get(index, pl.String) for index in range(self.width)},
            separator=self.delimiter,
            skip_lines=self.skip_lines,
            null_values={str(index): "NA" for index in dtypes} or None,
            decimal_comma=direct.decimal_separator == ",",
            raise_if_empty=False,
        )

    @cached_property
    def _bytes(self) -> NDArray[np.uint8]:
        """From the line terminator before the first row."""
        header_size = sum(map(len, islice(io.BytesIO(self.content), self.skip_lines)))
        return np.frombuffer(self.content, np.uint8)[max(header_size - 1, 0) :]

    def count_bytes(self, character: str) -> int:
        blocks = np.array_split(self._bytes, len(self._bytes) // 2**17 + 1)
        return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)

    def has_match(self, match: Callable[[NDArray[np.uint8]], Mask]) -> bool:
        """Whether a pattern of up to 8 bytes occurs. Blocks of 128 KiB stay in the CPU cache."""
        starts = range(0, len(self._bytes), 2**17)
        blocks = (self._bytes[start : start + 2**17 + 8] for start in starts)
        last_block = np.append(self._bytes[-8:], np.full(8, ord("\n"), np.uint8))
        return any(match(block).any() for block in (last_block, *blocks))


def read_delimited(text: str, utf8: bytes, options: ReadOptions, limits: TableLimits) -> RawTable:
    """`utf8` is `text` in UTF-8, possibly after a byte-order mark."""
    has_bare_returns = _BARE_CARRIAGE_RETURN.search(text, 0, HEAD_CHARACTERS)
    if has_bare_returns or text.endswith(("\n\n", "\n\r\n", "\x1a")):
        text = (re.sub(r"\r+\n?", "\n", text) if has_bare_returns else text).rstrip("\r\n\x1a")
        utf8 = text.encode()
    skip_rows = options.skip_rows or 0
    lines = take_head_lines(text, skip_rows)
    head = "".join(lines)
    if "\0" in head[:16] or head.count("\0") > max(len(lines), 2):
        raise UnreadableFile(
            f"This is not a table in a known format: {FORMAT_NAMES}. If it is UTF-16 text without "
            "a byte-order mark, set the read option encoding=utf-16-le."
        )
    delimiter = "\t" if options.delimiter == "tab" else options.delimiter or detect_delimiter(lines)
    rows, line_indices = parse_rows(lines, delimiter)
    if _is_lower_triangle(rows) and not skip_rows:
        text = _pad_rows(text, delimiter, limits)
        return read_delimited(text, text.encode(), options, limits)
    layout = detect_layout(rows, options)
    limits.check_shape(0, layout.width)

    header_line, names = lines[line_indices[layout.start_index]], layout.names
    body = _Body(utf8, skip_rows + line_indices[layout.data_index], delimiter, layout.row_width)
    if f"{delimiter} " in header_line and f"{delimiter} " not in lines[-1]:
        body = replace(body, width=layout.width)  # A name such as "weight, kg" lacks its quotes.
    frame, direct = None, DirectColumns()
    if not _has_padding(head, delimiter):
        sample = [row for row in rows[layout.data_index :] if len(row) == body.width]
        direct = select_direct_columns(sample, names, options.decimal, delimiter, body.has_match)
        frame, direct = _read_regular(body, direct, limits)
    if frame is None:
        body = _normalise_csv(text, body, layout.width, options.skip_footer or 0, limits)
        frame = body.read(direct)

    warnings = list(layout.warnings)
    if names and layout.row_width < layout.width:
        message = (
            f"Rows end before the header does, so {format_names(names[layout.row_width :])} were "
            "read as missing. If a name holds the delimiter, put it in quotes."
        )
        warnings.append(Notice(code="short_rows", message=message))
    absent = (pl.lit(None, pl.String).alias(str(i)) for i in range(frame.width, layout.width))
    has_na = header_line.startswith('"') and any(
        column.dtype == pl.String and (column == "NA").any() for column in frame
    )
    detected_options = {
        "format": "csv",
        "delimiter": "tab" if delimiter == "\t" else delimiter,
        "skip_rows": skip_rows + line_indices[layout.start_index],
        "header": names is not None,
    }
    limits.check_shape(frame.height, layout.width)
    return RawTable(
        frame.with_columns(absent) if frame.width < layout.width else frame,
        names or [""] * layout.width,
        detected_options,
        warnings,
        layout.metadata,
        may_have_non_data_rows=True,
        subheader_count=layout.subheader_count,
        source_text=direct.floats,
        na_is_missing=has_na and '"NA"' not in text,
    )


def _has_padding(head: str, delimiter: str) -> bool:
    """Whether there is whitespace that polars would take for cells, or as part of a quoted one."""
    if delimiter == " ":
        return any(padding in head for padding in ("  ", "\n ", " \n", " \r", "\t"))
    return f'{delimiter} "' in head or f'" {delimiter}' in head


def _is_lower_triangle(rows: list[Row]) -> bool:
    """Whether each row of numbers has one more cell than the last, as in a distance matrix."""
    widths = [len(row) for row in rows[1:]]
    is_growing = len(widths) >= 3 and all(b == a + 1 for a, b in pairwise(widths))
    return is_growing and widths[0] <= 3 and all(map(is_number_like, rows[-1][1:]))


def _pad_rows(text: str, delimiter: str, limits: TableLimits) -> str:
    rows = [row for row in create_reader(iter_lines(text, 0), delimiter) if row]
    width, output = max(map(len, rows)), io.StringIO()
    limits.check_shape(len(rows), width)
    writer = csv.writer(output, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return output.getvalue()


def _read_regular(
    body: _Body, direct: DirectColumns, limits: TableLimits
) -> tuple[pl.DataFrame | None, DirectColumns]:
    """Return None unless each line is a full row; and the columns that were parsed directly."""
    line_count = body.count_bytes("\n")
    if (line_count - 1) * body.width > len(body.content):
        return None, DirectColumns()
    limits.check_shape(line_count - 1, body.width)
    try:
        frame = body.read(direct)
    except pl.exceptions.PolarsError:
        if direct.dtypes:  # A later value may not be a number.
            return _read_regular(body, DirectColumns(), limits)
        return None, direct
    return (frame, direct) if _has_full_rows(frame, body) else (None, DirectColumns())


def _has_full_rows(frame: pl.DataFrame, body: _Body) -> bool:
    """Polars pads a short line silently, and reads an empty line as a row of nulls."""
    if body.width == 1 or not frame.to_series(-1).has_nulls():
        return True
    if all(frame.null_count().row(0)) and (
        frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()
    ):
        return False
    delimiter_count = body.count_bytes(body.delimiter)
    if b'"' in body.content:
        strings = (column for column in frame if column.dtype == pl.String)
        quoted = (column.str.count_matches(body.delimiter, literal=True) for column in strings)
        delimiter_count -= sum(int(counts.sum()) for counts in quoted)
    return delimiter_count == frame.height * (body.width - 1)


def _normalise_csv(text: str, body: _Body, width: int, footer: int, limits: TableLimits) -> _Body:
    """Rewrite the rows with `width` cells each, omitting blank lines and comments.

    A row may have `body.width` cells instead. Any other ragged row is rejected, because its cells
    may have shifted, unless it is a note or a total at the end, or among the last `footer` rows.
    """
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\r\n")
    reader = create_reader(iter_lines(text, body.skip_lines), body.delimiter, strict=True)
    line_number, row_count = body.skip_lines + 1, 0
    ragged: list[tuple[int, int, Row]] = []  # Each one's index, line number and cells.
    try:
        for row in reader:
            if len(row) > width and body.delimiter == "\t":
                row = _remove_alignment_tabs(row, width)
            if len(row) == width or (any(map(str.strip, row)) and not row[0].startswith("#")):
                if width > len(row) != body.width or any(map(str.strip, row[width:])):
                    ragged.append((row_count, line_number, row))
                writer.writerow(row if len(row) == width else (row + [""] * width)[:width])
                row_count += 1
                limits.check_shape(row_count, width)
                if len(ragged) > footer + HEAD_ROWS:
                    _reject_ragged_row(*ragged[0][1:], width, body.delimiter)
            line_number = body.skip_lines + reader.line_num + 1
    except csv.Error as error:
        raise UnreadableFile(
            f"The row that begins on line {line_number} cannot be read: {error}. A quoted cell "
            'must be closed, and a quote within it doubled ("").'
        ) from None

    end = row_count - footer
    for index, _, row in reversed(ragged):
        is_note = len(row) == 1 and not is_number_like(row[0])
        if index == end - 1 > 0 and len(row) < width and (is_note or is_total_label(row[0])):
            end -= 1
    if ragged and ragged[0][0] < end:
        _reject_ragged_row(*ragged[0][1:], width, body.delimiter)
    return _Body(output.getvalue().encode(), 0, ",", width)


def _remove_alignment_tabs(row: Row, width: int) -> Row:
    """Drop the empty cells of a row that is too long, if exactly `width` cells remain."""
    cells = [cell for cell in row if cell.strip()]
    return cells if len(cells) == width else row


def _reject_ragged_row(line_number: int, row: Row, width: int, delimiter: str) -> NoReturn:
    raise UnreadableFile(
        f"Line {line_number} has {len(row)} cells, but the table has {width} columns (split at "
        f"{delimiter!r}). Correct the line, quoting any cell that holds the delimiter, or set the "
        "read option delimiter, skip_rows or skip_footer."
    )
