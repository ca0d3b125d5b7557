"""Find a sheet's header among its first rows. It may follow a title, or be absent."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from partita.errors import UnreadableFile
from partita.schemas.base import Notice
from partita.schemas.datasets import ReadOptions
from partita.tables.formats import ColumnMetadata
from partita.tables.formats.surveys import parse_survey_header
from partita.tables.number_parsing import NUMBER_LIKE, NUMERIC_MISSING_TOKENS, is_number_like

HEAD_ROWS = 160
_MAX_TITLE_ROWS = 60
_SAMPLE_ROWS = 30
_SAMPLE_COLUMNS = 200

type Row = list[str]
_is_number_or_date = re.compile(rf"{NUMBER_LIKE}|^\d+[-/]\d+[-/]\d+|^[+-]?[Ii]nf$").match
_is_dashes = re.compile(r"[-–—=_: ]*").fullmatch


@dataclass(frozen=True)
class SheetLayout:
    start_index: int  # Of the header, or of the first data row if there is no header.
    data_index: int  # Of the first data row.
    width: int
    row_width: int  # Less than `width` if the data rows lack the header's last cells.
    names: Row | None
    warnings: list[Notice]
    metadata: dict[int, ColumnMetadata] = field(default_factory=dict)

    @property
    def subheader_count(self) -> int:
        return self.data_index - self.start_index - (self.names is not None)


def get_modal_width(rows: list[Row]) -> int:
    """Return the most frequent row length. Later rows win a tie, because a title comes first."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def detect_layout(rows: list[Row], options: ReadOptions) -> SheetLayout:
    """`rows` are the first rows after `options.skip_rows`, with their cells stripped."""
    non_empty = {index: row for index, row in enumerate(rows) if any(row)}
    if not non_empty:
        cause = f" below skip_rows={options.skip_rows}" if options.skip_rows else ""
        raise UnreadableFile(f"The file holds no table{cause}.")
    top = next(iter(non_empty))
    if options.header is not False and (survey := parse_survey_header(rows[top : top + 3])):
        message = f"The extra header rows of a {survey.tool} export were read as column labels."
        warnings = [Notice(code="survey_header", message=message)]
        width, data_index = len(survey.names), top + 1 + survey.subheader_count
        return SheetLayout(top, data_index, width, width, survey.names, warnings, survey.metadata)

    sample = _DataSample([row for row in non_empty.values() if not _is_rule(row)] or [rows[top]])
    start = top if options.skip_rows is not None else _find_start_index(non_empty, sample)
    has_header = sample.is_header(rows[start]) if options.header is None else options.header
    messages = {}
    if start > top:
        title = next(cell for cell in rows[top] if cell)
        messages["title_skipped"] = (
            f"Rows above the table were skipped, beginning {title[:60]!r}. "
            "If that is wrong, set the read option skip_rows."
        )
    data_index = start + has_header
    if options.header is None and not has_header:
        messages["no_header"] = (
            "The first row looks like data. If it is not, set the read option header=true."
        )
    elif options.header is None and len(rows) > data_index + 2:
        for row in rows[data_index : data_index + 2]:  # Units, a rule, or both.
            if not sample.is_subheader(row):
                break
            data_index += 1
            messages["subheader_skipped"] = (
                "A row of units or dashes under the header was skipped. To keep it, set the read "
                "option header=true."
            )
    names = sample.align_names(rows[start]) if has_header else None
    width = len(names) if names else sample.width
    warnings = [Notice(code=code, message=message) for code, message in messages.items()]
    row_width = min(sample.width, width)
    if row_width < width and any(map(sample.is_header, rows[data_index : data_index + 1])):
        row_width = width  # The longer row may be a title, so the short rows are errors.
    return SheetLayout(start, data_index, width, row_width, names, warnings)


def _count_filled(row: Row) -> int:
    return sum(map(bool, row[:_SAMPLE_COLUMNS]))


def _is_present(cell: str) -> bool:
    return cell.lower() not in NUMERIC_MISSING_TOKENS


def _is_rule(row: Row) -> bool:
    """Whether the row is a horizontal rule, such as `---,---`. A single `-` may be a value."""
    return all(map(_is_dashes, row)) and any(len(cell) > 1 for cell in row)


class _DataSample:
    """What the later rows, which are certainly data, show of each column."""

    def __init__(self, rows: list[Row]) -> None:
        multi_cell_rows = [row for row in rows if len(row) > 1]
        is_multi_column = 4 * len(multi_cell_rows) > len(rows)
        self.width = get_modal_width(multi_cell_rows if is_multi_column else rows)
        self.rows = [row for row in rows if len(row) == self.width]
        later_rows = self.rows[min(len(self.rows) // 2, _MAX_TITLE_ROWS) :][:_SAMPLE_ROWS]
        columns = list(zip(*(row[:_SAMPLE_COLUMNS] for row in later_rows), strict=True))
        self.filled_count = sum(map(any, columns))
        present = [list(filter(_is_present, column)) for column in columns]
        # By index, the values of the columns that hold numbers or dates.
        self.numeric_columns = {
            index: values
            for index, values in enumerate(present)
            if 2 * sum(map(bool, map(_is_number_or_date, values))) > len(values)
        }

    def align_names(self, header: Row) -> Row:
        """Return a name for each column. R's write.table omits the name of the row names."""
        if len(header) == self.width - 1 and any(row[-1] for row in self.rows):
            return ["", *header]
        names = list(header)
        while len(names) > self.width and not names[-1]:
            names.pop()
        return names + [""] * (self.width - len(names))

    def spans_table(self, row: Row) -> bool:
        """Whether the row is as wide as the table, which a title or a comment is not."""
        if _is_rule(row) or (len(row) != self.width and re.match(r"#.|sep=", row[0])):
            return False
        follows_row_names = self.width == len(row) == 2 and bool(row[1])
        is_filled = 2 * _count_filled(row) > self.filled_count
        return len(row) >= self.width - 1 and (is_filled or follows_row_names)

    def get_cells_over_numbers(self, row: Row) -> dict[int, str]:
        """Return the row's non-missing cells in the numeric columns, by index."""
        cells = self.align_names(row)
        return {index: cells[index] for index in self.numeric_columns if _is_present(cells[index])}

    def is_header(self, row: Row) -> bool:
        """Whether the row is unlike the data."""
        if not self.numeric_columns:
            return not self._has_recurring_cells(row)
        cells = self.get_cells_over_numbers(row)
        numerals = {index: cell for index, cell in cells.items() if is_number_like(cell)}
        string_count = sum(
            not _is_number_or_date(cell) or bool(is_number_like(self.numeric_columns[index][-1]))
            for index, cell in cells.items()
            if index not in numerals
        )
        if 2 * string_count >= max(len(cells), 1):
            return True
        return self._are_numeric_names(numerals, bool(string_count), row)

    def is_subheader(self, row: Row) -> bool:
        """Whether a row under the header holds units or dashes."""
        if _is_rule(row):
            return True
        cells = self.get_cells_over_numbers(row)
        if not cells:
            return len(self.numeric_columns) >= 2 and any(row) and all(map(_is_dashes, row))
        return len(cells) >= 2 and not any(
            _is_number_or_date(cell) or cell in self.numeric_columns[index]
            for index, cell in cells.items()
        )

    def _has_recurring_cells(self, row: Row) -> bool:
        """Whether the row's cells recur in their columns, as levels do and names do not."""
        if len(row) != self.width or (
            1 < len(row) == len("".join(row)) and row == sorted(set(row))
        ):
            return False  # A, B and C are names, even above answers from A to C.
        may_be_repeated_header = 1 < len(row) == len(set(row))
        others = [
            each
            for each in self.rows
            if (each != row if may_be_repeated_header else each is not row)
        ]
        recurring_count = sum(
            any(other[index] == cell for other in others)
            for index, cell in enumerate(row[:_SAMPLE_COLUMNS])
            if cell
        )
        return 2 * recurring_count > _count_filled(row)

    def _are_numeric_names(self, numerals: dict[int, str], has_strings: bool, row: Row) -> bool:
        """Whether ascending numbers are names: 0, 1, 2 from pandas, years or wavelengths."""
        try:
            values = [float(cell) for cell in numerals.values()]
        except ValueError:
            return False
        if len(values) < 2 or not all(a < b for a, b in pairwise(values)):
            return False
        if has_strings:
            return True
        data = [cell for index in numerals for cell in self.numeric_columns[index]]
        if list(numerals.values()) == [str(count) for count in range(len(values))]:
            return not row[0] or 2 * sum("." in cell for cell in data) > len(data)
        numbers = [float(cell) for cell in data if re.fullmatch(r"-?[0-9]+(\.[0-9]*)?", cell)]
        if all(1800 < value < 2100 and value.is_integer() for value in values):
            return 2 * sum(1800 < value < 2100 for value in numbers) < len(data)
        if len(values) < 5 or len(numbers) < 25:
            return False
        low, high = min(numbers), max(numbers)
        return max(values[0] - high, low - values[-1]) > 5 * (high - low)


def _find_start_index(rows: dict[int, Row], sample: _DataSample) -> int:
    """Return the index of the header, or else of the first data row."""
    indices = list(rows)[:_MAX_TITLE_ROWS]
    wide_indices = [index for index in indices if sample.spans_table(rows[index])]
    if not wide_indices:
        return indices[0]
    start = wide_indices[0]
    # Above the header of a narrow table, a title or "Rows, 150" may be just as wide.
    has_seen_data = False
    for index in wide_indices[1:10] if sample.numeric_columns else ():
        row, follows_empty_row = rows[index], index - 1 not in rows
        if not sample.is_header(row):
            has_seen_data = has_seen_data or _count_filled(row) >= sample.filled_count
        elif (follows_empty_row or not has_seen_data) and _is_better_header(
            row, rows[start], follows_empty_row, sample
        ):
            start = index
    if sample.is_header(rows[start]):
        return start
    while len(previous := rows.get(start - 1, [])) == sample.width:
        if _count_filled(previous) == 1 and not any(map(is_number_like, previous)):
            break
        start -= 1  # A row with missing values, or a header with few names.
    return start


def _is_better_header(
    later: Row, earlier: Row, follows_empty_row: bool, sample: _DataSample
) -> bool:
    """Of two rows that could be the header, whether `earlier` is more likely a title."""
    extra_cells = _count_filled(later) - _count_filled(earlier)
    cells = sample.get_cells_over_numbers(later).values()
    if later == earlier or len(later) > sample.width + 1:
        return False
    if extra_cells < 0 and not follows_empty_row and len(earlier) == len(later):
        return False
    if any(map(is_number_like, cells)):  # It may be data with a non-numeric value.
        return extra_cells >= 2
    if follows_empty_row or extra_cells > 0:
        return True
    if len(earlier) > len(later):  # Unless `earlier` is a header whose last cells the rows lack.
        return bool(cells)
    return sample.filled_count <= 2 and any(map(_is_phrase, earlier))


def _is_phrase(cell: str) -> bool:
    return ":" in cell or cell.count(" ") >= 2
