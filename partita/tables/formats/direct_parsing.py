"""Select the CSV columns that polars may parse directly as numbers.

That is more than twice as fast as inferring from strings, but discards the text. So it is used
only where the text can be reproduced from the numbers: never for "007", "+44" or "3.10" beside
"3.1".
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from partita.arrays import Mask
from partita.tables.formats.header_detection import Row
from partita.tables.source_text import SourceText
from partita.tables.summary import has_id_name

type Bytes = NDArray[np.uint8]

# These match a column's values, each followed by a newline.
_INTEGERS = re.compile(r"((0|-?[1-9]\d{0,17})\n)+", re.ASCII)
_FLOATS = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]\d+)?\n)+", re.ASCII)
_MAY_GROUP_THOUSANDS = re.compile(r"(-?([1-9]\d{0,2}\.\d{3}|\d+)\n)+", re.ASCII)
_FULL_PRECISION = re.compile(r"\.\d{10}|[eE]")


@dataclass(frozen=True)
class DirectColumns:
    integers: Sequence[int] = ()  # Column indices.
    floats: dict[int, SourceText] = field(default_factory=dict)  # How each was written.
    decimal_separator: str = "."

    @property
    def dtypes(self) -> dict[int, type[pl.DataType]]:
        return {**dict.fromkeys(self.integers, pl.Int64), **dict.fromkeys(self.floats, pl.Float64)}


def select_direct_columns(
    rows: list[Row],
    names: Row | None,
    decimal_separator: str | None,
    delimiter: str,
    has_match: Callable[[Callable[[Bytes], Mask]], bool],
) -> DirectColumns:
    """`rows` are the first data rows. `has_match` searches the bytes of all data rows."""
    samples = {
        index: "".join(f"{cell}\n" for cell in column if cell not in ("", "NA"))
        for index, column in enumerate(zip(*rows, strict=True))
    }
    integers = [index for index, sample in samples.items() if _INTEGERS.fullmatch(sample)]
    for index in list(samples):
        if names and has_id_name(names[index]):
            del samples[index]
    for index in integers:
        samples.pop(index, None)
    if integers and has_match(partial(_match_leading_character, delimiter=delimiter)):
        integers = []

    for separator in (each for each in decimal_separator or ".," if each != delimiter):
        swap = str.maketrans(",.", ".,") if separator == "," else {}
        found = {index: _find_decimals(sample.translate(swap)) for index, sample in samples.items()}
        decimals = {index: each for index, each in found.items() if each}
        # Beside a decimal comma polars accepts a point too, although it would group thousands.
        if not decimals or (separator == "," and has_match(lambda text: text == ord("."))):
            continue
        may_be_codes = {index for index, (_, is_short) in decimals.items() if is_short}
        if may_be_codes and has_match(partial(_match_trailing_zero, separator=separator)):
            decimals = {index: decimals[index] for index in decimals.keys() - may_be_codes}
        floats = {index: SourceText(count, separator) for index, (count, _) in decimals.items()}
        return DirectColumns(integers, floats, separator)
    return DirectColumns(integers)


def _find_decimals(sample: str) -> tuple[int, bool] | None:
    """Return the minimum number of decimals, and whether a later "3.10" could be a distinct code.

    Return None unless the values in `sample` are decimals that are written by one rule.
    """
    if not _FLOATS.fullmatch(sample) or _MAY_GROUP_THOUSANDS.fullmatch(sample):
        return None
    if _FULL_PRECISION.search(sample):  # Measurements, whose text is not kept.
        return 1, False
    values = sample.split()
    lengths = {len(value.partition(".")[2]) for value in values}
    min_decimals = min(lengths)
    if len(lengths) > 1 and re.search(rf"\.\d{{{min_decimals},}}0\n", sample):
        return None
    if min_decimals >= 2 and len(lengths) == 1:
        # Few values, such as versions 3.10 and 3.11, may yet be followed by 3.1.
        return (min_decimals, False) if 2 * len(set(values)) > len(values) else None
    return min(min_decimals, 1), max(lengths) <= 3


def _is_digit(text: Bytes) -> Mask:
    return np.asarray(text - ord("0") < 10)


def _match_leading_character(text: Bytes, delimiter: str) -> Mask:
    """Match a cell that starts with "+", or with "0" and another digit."""
    matches = text[1:-1] == ord("0")
    matches &= _is_digit(text[2:])
    matches |= text[1:-1] == ord("+")
    matches &= (text[:-2] == ord(delimiter)) | (text[:-2] <= ord('"'))
    return np.asarray(matches)


def _match_trailing_zero(text: Bytes, separator: str) -> Mask:
    """Match a number with two or three decimals, of which the last is 0."""
    is_digit, is_separator = _is_digit(text), text == ord(separator)
    matches = is_separator[:-4] & is_digit[1:-3]
    matches |= is_separator[1:-3]
    matches &= is_digit[2:-2] > is_digit[4:]
    matches &= text[3:-1] == ord("0")
    return np.asarray(matches)
