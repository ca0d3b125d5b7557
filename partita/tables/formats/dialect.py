"""The lines and cells of delimited text, and which character separates the cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from partita.errors import OverLimit
from partita.tables.formats.header_detection import HEAD_ROWS, Row, get_modal_width
from partita.tables.number_parsing import is_number_like

if TYPE_CHECKING:
    from _csv import Reader

HEAD_CHARACTERS = 2**18
_MAX_LINE_LENGTH = 4_000_000
_DELIMITERS = "\t;|,"  # In a tie the comma loses, because it may be a decimal separator.
_LINE = re.compile(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+")
_ONE_NUMBER = re.compile(r"[^,]*,?\d*|[^.]*(,\d{3})+(\.\d*)?")
_ALIGNED_NUMBERS = re.compile(r"(^|\t) *[-+.\d]+ {2,}[-+.\d]+(\s|$)")


def iter_lines(text: str, skip_count: int) -> Iterator[str]:
    """Yield lines with their terminators, without copying the whole text."""
    return (line[0] for line in islice(_LINE.finditer(text), skip_count, None))


def take_head_lines(text: str, skip_count: int) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in islice(iter_lines(text, skip_count), HEAD_ROWS):
        if len(line) > _MAX_LINE_LENGTH:
            raise OverLimit(
                f"A line has {len(line):,} characters, and the limit is {_MAX_LINE_LENGTH:,}. "
                "Write one row to a line."
            )
        lines.append(line)
        size += len(line)
        if size > HEAD_CHARACTERS and len(lines) >= 12:
            break
    return lines


def create_reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Reader:
    """Return a reader that allows spaces around a quoted cell. " " means any spaces and tabs."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    else:
        after_quote = re.compile(rf'(?<!")((?:"")*") +(?=[{re.escape(delimiter)}\r\n]|$)')
        lines = (after_quote.sub(r"\1", line) if '" ' in line else line for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def parse_rows(lines: list[str], delimiter: str) -> tuple[list[Row], list[int]]:
    """Return the rows, and the index of each one's first line followed by the line count."""
    reader = create_reader(lines, delimiter)
    rows, line_indices = [], [0]
    for row in reader:
        rows.append(list(map(str.strip, row)))
        line_indices.append(reader.line_num)
    return rows, line_indices


def detect_delimiter(lines: list[str]) -> str:
    """Return the delimiter that gives the most rows the same number of cells."""
    lines = [line for line in lines if line.strip()]
    if _is_one_numeric_column([line.strip() for line in lines]):
        return ";"
    scores = {delimiter: _score_delimiter(lines, delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    if not scores[best]:
        return " " if _score_delimiter(lines, " ") else ","
    if best != "\t":
        return best
    is_aligned = 2 * sum(map(bool, map(_ALIGNED_NUMBERS.search, lines))) > len(lines)
    if is_aligned or scores[best] < 0.9:  # Tabs may be mixed with spaces.
        return " " if _score_delimiter(lines, " ") >= max(scores[best], 0.9) else best
    return best


def _is_one_numeric_column(lines: list[str]) -> bool:
    """Whether the commas or spaces under a single name are within numbers: 1,5 or 1 000."""
    if len(lines) < 2 or is_number_like(lines[0]) or any(each in lines[0] for each in _DELIMITERS):
        return False
    if not all(len(x) < 40 and is_number_like(x) and _ONE_NUMBER.fullmatch(x) for x in lines[1:]):
        return False
    has_row_numbers = all(re.match(f"{row}[, ]", line) for row, line in enumerate(lines[1:], 1))
    return not has_row_numbers and not all(" " in line for line in lines)


def _score_delimiter(lines: list[str], delimiter: str) -> float:
    """Return the fraction of rows with the modal width; 0 if `delimiter` separates nothing."""
    if not any(delimiter in line for line in lines):
        return 0
    try:
        rows = list(create_reader(lines, delimiter))
    except csv.Error:
        return 0
    multi_cell_rows = [row for row in rows if len(row) > 1]
    if not multi_cell_rows:
        return 0
    width = get_modal_width(multi_cell_rows)
    modal_rows = [row for row in multi_cell_rows if len(row) == width]
    fraction = len(modal_rows) / len(rows)
    if any(f'"{other}"' in lines[-1] for other in _DELIMITERS if other != delimiter):
        fraction *= 0.99  # Another delimiter stands between quoted cells, so it wins a tie.
    if delimiter == " ":  # Text has spaces too, so they must separate numbers or quoted cells.
        separates_values = any(map(is_number_like, modal_rows[-1])) or '" "' in lines[0]
        return fraction * (fraction > 0.6 and separates_values)
    return fraction * (4 * len(multi_cell_rows) > len(rows) or len(rows[0]) > 1)
