"""Rewrite numbers as people type them, such as "1.234,5", "($20)" and "15%", in plain notation.

Each result depends only on its own value and on the arguments, never on the other rows.
"""

import re
from collections.abc import Collection

import polars as pl

from partita.tables.values import set_null

# Only these are missing among string values, where "None", "-" and "Na" may be levels.
MISSING_TOKENS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NaT"}
    | {"NULL", "null", "(null)", "#NULL!", "\\N"}
)
# In lower case.
NUMERIC_MISSING_TOKENS = frozenset(
    {token.lower() for token in MISSING_TOKENS}
    | {"-", "--", "–", "—", ".", "..", "...", "-nan", "none", "nil", "missing"}
    | {"#div/0!", "#value!", "#num!", "#ref!", "#name?"}
)

_UNIT = r"[$€£¥₹%]"
_APOSTROPHES = "'\u2019"
_SPACES = "\u00a0\u202f\u2009 "
# Matches any string that is a number under some convention.
NUMBER_LIKE = (
    rf"^[(+−-]?(?:{_UNIT}[{_SPACES}]?)?[(+−-]?[.,]?[0-9][0-9.,{_APOSTROPHES}{_SPACES}]*"
    rf"(?:[eE][+−-]?[0-9]+)?(?:{_UNIT})?[)-]?$"
)
is_number_like = re.compile(NUMBER_LIKE).match


def find_missing_numbers(text: pl.Series, extra_tokens: Collection[str]) -> pl.Series:
    """Return a mask of the strings that mean a missing number."""
    mask = text.str.to_lowercase().is_in(list(NUMERIC_MISSING_TOKENS))
    return mask | text.is_in(list(extra_tokens)) if extra_tokens else mask


def extract_units(text: pl.Series) -> pl.Series:
    """Return each string's currency sign or percent sign; null if it has none."""
    return text.str.extract(f"({_UNIT})")


def has_units_or_signs(text: pl.Series) -> bool:
    """Whether any string needs `remove_unit` or `normalise_signs`."""
    return text.str.contains(rf"{_UNIT}|[−(]|-$").any()


def remove_unit(text: pl.Series, unit: str | None) -> pl.Series:
    """Remove the sign `unit`, or any one sign if `unit` is None."""
    pattern = _UNIT if unit is None else f"[{unit}]"
    return text.str.replace(rf"[{_SPACES}]?{pattern}[{_SPACES}]?", "")


def normalise_signs(text: pl.Series) -> pl.Series:
    """Rewrite "(5)", "5-" and "−5" as "-5"."""
    text = text.str.replace_all("−", "-", literal=True)
    return text.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")


def to_numerals(text: pl.Series, decimal_separator: str) -> pl.Series:
    """Return plain numerals, and null where a string is not a number with this separator."""
    group = f"[{',' if decimal_separator == '.' else '.'}{_APOSTROPHES}{_SPACES}]"
    lakhs = r"|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}" if decimal_separator == "." else ""
    integer = rf"([0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+{lakhs})"
    point = f"[{decimal_separator}]"
    number = rf"^[+-]?({integer}({point}[0-9]*)?|{point}[0-9]+)([eE][+-]?[0-9]+)?$"
    numerals = set_null(text, ~text.str.contains(number))
    if numerals.str.contains(group).any():
        numerals = numerals.str.replace_all(group, "")
    return numerals.str.replace(",", ".", literal=True) if decimal_separator == "," else numerals


def divide_by_100(numerals: pl.Series) -> pl.Series:
    """Divide in decimal, so that "1.1" gives the float nearest to 0.011, as a spreadsheet does."""
    quotients = (numerals + "e-2").cast(pl.Float64, strict=False)
    quotients = quotients.fill_null(numerals.cast(pl.Float64, strict=False) / 100)
    return quotients.cast(pl.String)
