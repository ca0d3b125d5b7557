"""Infer from all of a column's strings whether it holds numbers, and which values are missing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from partita.errors import UnreadableFile
from partita.schemas.base import Notice
from partita.schemas.datasets import NumberFormat
from partita.tables import number_parsing
from partita.tables.convert import get_numeric_codes
from partita.tables.number_parsing import (
    MISSING_TOKENS,
    NUMERIC_MISSING_TOKENS,
    find_missing_numbers,
    is_number_like,
)
from partita.tables.similar_levels import find_level_variants
from partita.tables.source_text import SourceText
from partita.tables.summary import has_id_name
from partita.tables.values import (
    BOOLEAN_VALUES,
    count_strings,
    map_columns,
    set_null,
    take_strided_sample,
)

type DecimalSeparator = Literal[".", ","]

_MAY_GROUP_THOUSANDS = r"^[+-]?([1-9][0-9]{0,2}\.[0-9]{3}|[0-9]+)$"
_MAX_TOKEN_BYTES = max(map(len, MISSING_TOKENS))
_MAX_COMPARED_LEVELS = 1000
_MAX_WARNINGS = 10  # About single columns.
_PHONE_NUMBER = r"^\+[0-9]{8,15}$"


@dataclass(frozen=True)
class InferenceOptions:
    """What the caller and the file's reader know about how values are written."""

    decimal_separator: DecimalSeparator | None = None  # The read option `decimal`.
    missing_tokens: Collection[str] = ()  # The read option `missing`.
    delimiter: str = ","
    parsed_separators: Collection[str] = ()  # Of the columns that the reader has parsed.
    na_is_missing: bool = False
    has_padding: bool = False  # Whether whitespace around a value is layout, not content.


@dataclass(frozen=True)
class InferredColumn:
    values: pl.Series
    number_format: NumberFormat | None = None
    source_text: SourceText | None = None
    warnings: Sequence[Notice] = ()


@dataclass(frozen=True)
class InferredTable:
    columns: list[InferredColumn]
    decimal_separator: DecimalSeparator | None
    warnings: list[Notice]


# A column's values under each decimal separator that fits it; under None if neither matters.
type Candidates = dict[DecimalSeparator | None, InferredColumn]


def infer_types(columns: list[pl.Series], options: InferenceOptions) -> InferredTable:
    # Finite numbers need no parsing.
    indices = [index for index, column in enumerate(columns) if not _holds_finite_numbers(column)]
    others, row_count = [columns[index] for index in indices], len(columns[0])
    candidates = map_columns(lambda column: _find_candidates(column, options), others, row_count)
    separator, warnings = _choose_decimal_separator(others, candidates, options)
    inferred = list(map(InferredColumn, columns))
    for index, each in zip(indices, candidates, strict=True):
        inferred[index] = each.get(separator or ".", next(iter(each.values())))
    codes = get_numeric_codes(options.missing_tokens, separator)
    if others or codes:
        pairs = list(zip(columns, inferred, strict=True))
        inferred = map_columns(lambda pair: _finish_column(*pair, codes, options), pairs, row_count)
    warnings += [notice for each in inferred for notice in each.warnings][:_MAX_WARNINGS]
    return InferredTable(inferred, separator, warnings)


def _choose_decimal_separator(
    columns: list[pl.Series], candidates: list[Candidates], options: InferenceOptions
) -> tuple[DecimalSeparator | None, list[Notice]]:
    """A column that fits either separator, as "1,234" does, follows the other columns."""
    if options.decimal_separator:
        return options.decimal_separator, []
    observed = {separator for each in candidates if len(each) == 1 for separator in each}
    separators = {*observed, *options.parsed_separators} - {None}
    if len(separators) == 1:
        return "," if "," in separators else ".", []
    warnings = []
    for column, each in zip(columns, candidates, strict=True):
        if len(each) == 2 and (cause := _describe_ambiguity(column, options, bool(separators))):
            if options.delimiter != "," or separators:
                raise UnreadableFile(f"{cause}. Set the read option decimal=. or decimal=,")
            message = f"{cause}. It was read as thousands; otherwise set the read option decimal=,"
            warnings = [Notice(code="thousands_assumed", message=message)]
    if separators:
        message = (
            "The file has both decimal points and decimal commas, so each column was read with "
            "its own separator. Set the read option decimal to impose one."
        )
        warnings = [Notice(code="mixed_decimal_marks", message=message)]
    return None, warnings


def _describe_ambiguity(column: pl.Series, options: InferenceOptions, is_mixed: bool) -> str | None:
    """A point is taken as decimal, except between semicolons, or between tabs and beside 950."""
    has_hundreds = options.delimiter == "tab" and column.str.contains("^[0-9]{3}$").any()
    separators = ".," if options.delimiter == ";" or is_mixed or has_hundreds else ","
    rows = column.str.contains(f"[0-9][{separators}][0-9]").arg_true()
    if rows.is_empty():
        return None
    return (
        f"{column[rows[0]][:40]!r} in row {rows[0]} of column {column.name!r} may have a decimal "
        "separator or a thousands separator"
    )


def _finish_column(
    original: pl.Series, column: InferredColumn, codes: list[float], options: InferenceOptions
) -> InferredColumn:
    """Apply the numeric missing-value `codes`, and record the text that the values lose."""
    values, is_text = column.values, column.values.dtype == pl.String
    is_code = values.cast(pl.Float64).is_in(codes) if codes and not is_text else None
    if is_code is not None:
        values = set_null(values, is_code)
    if original.dtype != pl.String or column.source_text or (is_text and values.equals(original)):
        return column if is_code is None else replace(column, values=values)

    text = original if is_code is None else set_null(original, is_code)
    if options.has_padding and (is_text or column.number_format):
        text = text.str.strip_chars()
    if options.missing_tokens:
        text = set_null(text, text.is_in(list(options.missing_tokens)))
    separator = column.number_format and column.number_format.decimal_separator
    source = SourceText.from_text(text, values, separator or ".")
    if not is_text and _is_identifier_text(values, source):
        return InferredColumn(set_null(text, values.is_null()))
    # In a format with types, a string id is returned as a string even if it is all digits.
    is_needed = source != SourceText() if source.exceptions is None else True
    is_needed |= not is_text and not options.has_padding
    return replace(column, values=values, source_text=source if is_needed else None)


def _is_identifier_text(values: pl.Series, source: SourceText) -> bool:
    """Whether these are telephone numbers, or ids that would change if read as numbers."""
    if source.exceptions is None:
        return False
    changed = source.exceptions["text"].filter(
        values.gather(source.exceptions["row"]).is_not_null()
    )
    if changed.is_empty():
        return False
    if has_id_name(values.name):
        return True
    return 2 * len(changed) > values.count() and changed.head(100).str.contains(_PHONE_NUMBER).all()


def _holds_finite_numbers(column: pl.Series) -> bool:
    dtype = type(column.dtype)
    return dtype is pl.Int64 or (dtype is pl.Float64 and math.isfinite(column.sum()))


def _find_candidates(column: pl.Series, options: InferenceOptions) -> Candidates:
    if column.dtype == pl.Float64:
        column = column.fill_nan(None)
        column = column if column.is_finite().all() else column.cast(pl.String)
    if column.dtype != pl.String or column.null_count() == len(column):
        return {None: InferredColumn(column)}
    if (numbers := _parse_plain_numbers(column)) is not None:
        if numbers.dtype != pl.Float64:
            return {None: InferredColumn(numbers)}
        if options.decimal_separator == "." or (
            options.decimal_separator is None
            and not column.head(1000).str.contains(_MAY_GROUP_THOUSANDS).all()
        ):
            return {".": InferredColumn(numbers)}

    sample = {value.strip() for value in take_strided_sample(column, 200).to_list()}
    sample = {value for value in sample if value.lower() not in NUMERIC_MISSING_TOKENS}
    sample.difference_update(options.missing_tokens)
    is_text = sample and not any(map(is_number_like, sample))
    candidates = {} if is_text else _parse_formatted_numbers(column.str.strip_chars(), options)
    return candidates or {None: _clean_strings(column, options)}


def _parse_plain_numbers(text: pl.Series) -> pl.Series | None:
    """Return numbers if all strings are plain numerals; strings, if numbers would lose digits."""
    head = text.head(20)
    if head.cast(pl.Float64, strict=False).count() < head.count():
        return None
    if head.cast(pl.Int64, strict=False).count() == head.count():
        integers = text.cast(pl.Int64, strict=False)
        if integers.null_count() == text.null_count():
            return text if (text.str.starts_with("0") & (integers != 0)).any() else integers
    floats = text.cast(pl.Float64, strict=False)
    if floats.null_count() > text.null_count() or not floats.is_finite().all():
        return None
    if (floats.abs() < 2.0**53).all() or text.str.contains(r"[eE]|\.[0-9]*[1-9]").any():
        return floats
    digits = text.str.replace(r"\.0*$", "")  # Long ids, which a float would round.
    integers = digits.cast(pl.Int64, strict=False)
    return integers if integers.null_count() == text.null_count() else digits


def _clean_strings(column: pl.Series, options: InferenceOptions) -> InferredColumn:
    """Strip whitespace, set missing values to null, and give each level one spelling."""
    sample = take_strided_sample(column, 1000)
    sample_levels = sample.unique()
    if len(sample) >= 1000 and 2 * len(sample_levels) >= len(sample):  # Too many to count.
        stripped = column.str.strip_chars()
        may_have_tokens = (
            options.missing_tokens or (stripped.str.len_bytes() <= _MAX_TOKEN_BYTES).any()
        )
        if may_have_tokens:
            stripped = set_null(
                stripped, stripped.is_in([*MISSING_TOKENS, *options.missing_tokens])
            )
        return InferredColumn(stripped)

    counts = count_strings(column, sample_levels)
    names = {level: unicodedata.normalize("NFC", level.strip()) for level in counts}
    tokens = {*MISSING_TOKENS, *options.missing_tokens}
    keeps_na = "NA" not in options.missing_tokens and _is_na_a_level(set(names.values()), options)
    names = {
        old: new for old, new in names.items() if new not in tokens or (keeps_na and new == "NA")
    }
    warnings = [_build_na_notice(column.name)] if keeps_na else []
    is_boolean = bool(names) and all(name.lower() in BOOLEAN_VALUES for name in names.values())
    if is_boolean:
        names = {old: new.lower() for old, new in names.items()}
    elif len(names) <= _MAX_COMPARED_LEVELS:
        totals = Counter[str]()
        for old, new in names.items():
            totals[new] += counts[old]
        if variants := find_level_variants(totals):
            names = {old: variants.get(new, new) for old, new in names.items()}
            warnings.append(_build_variant_notice(column.name, variants))
    if len(names) == len(counts) and all(old == new for old, new in names.items()):
        return InferredColumn(column, warnings=warnings)
    values = (
        column.replace_strict(names, default=None, return_dtype=pl.String)
        if names
        else column.clear(len(column))
    )
    # The case of a boolean is not worth an exception for every row.
    return InferredColumn(values, None, SourceText() if is_boolean else None, warnings)


def _build_na_notice(name: str) -> Notice:
    message = (
        f"NA was kept as a level of {name!r}, whose other values are codes like it. "
        "If it means a missing value, set the read option missing=NA."
    )
    return Notice(code="na_is_a_level", message=message)


def _build_variant_notice(name: str, variants: dict[str, str]) -> Notice:
    pairs = ", ".join(f"{old[:60]!r} as {new[:60]!r}" for old, new in list(variants.items())[:3])
    message = f"In column {name!r}, rare spellings were read as the usual ones: {pairs}."
    return Notice(code="levels_merged", message=message)


def _is_na_a_level(levels: set[str], options: InferenceOptions) -> bool:
    """Among codes such as EU and APAC, NA is a region and not a missing value."""
    if options.na_is_missing or "NA" not in levels:
        return False
    others = levels - MISSING_TOKENS
    are_codes = bool(others) and all(re.fullmatch("[A-Z]{2,5}", level) for level in others)
    are_booleans = others <= {"YES", "NO", "TRUE", "FALSE"}
    return are_codes and not are_booleans and min(map(len, others)) <= 4


def _parse_formatted_numbers(text: pl.Series, options: InferenceOptions) -> Candidates:
    """Return no candidate unless at least half of the values are numbers."""
    present = set_null(text, find_missing_numbers(text, options.missing_tokens))
    if present.null_count() > text.null_count() and _is_none_a_level(text, present):
        return {}
    separators: list[DecimalSeparator | None] = [None]
    if present.str.contains("[.,]").any():
        separators = [options.decimal_separator] if options.decimal_separator else [".", ","]
    unitless, unit = _remove_common_unit(present)
    numerals = {each: number_parsing.to_numerals(unitless, each or ".") for each in separators}
    max_count = max(each.count() for each in numerals.values())
    if not max_count or 2 * max_count < present.count():
        return {}
    best = {separator: each for separator, each in numerals.items() if each.count() == max_count}
    if len(best) == 2 and best["."].equals(best[","]):
        best = {None: best["."]}

    def build_column(separator: DecimalSeparator | None, plain: pl.Series) -> InferredColumn:
        plain = _convert_percentages(plain, present) if unit == "%" else plain
        merged = plain.zip_with(plain.is_not_null(), present)  # Non-numeric values are kept.
        numbers = _parse_plain_numbers(merged)
        number_format = None
        if not merged.equals(present):
            number_format = NumberFormat(decimal_separator=separator, unit=unit)
        return InferredColumn(merged if numbers is None else numbers, number_format)

    return {separator: build_column(separator, each) for separator, each in best.items()}


def _convert_percentages(numerals: pl.Series, text: pl.Series) -> pl.Series:
    """Divide by 100 where `text` has a percent sign.

    Beside 5%, a bare 0.05 is a fraction but a bare 5 is ambiguous. The rarer of the two forms is
    then made non-numeric, so that it is reported with its row.
    """
    has_sign = text.str.contains("%", literal=True).fill_null(False)
    fractions = number_parsing.divide_by_100(numerals).zip_with(has_sign, numerals)
    is_ambiguous = (~has_sign & (numerals.cast(pl.Float64, strict=False).abs() > 1)).fill_null(
        False
    )
    if not is_ambiguous.any():
        return fractions
    if 2 * has_sign.sum() <= text.count():
        return set_null(numerals, has_sign)
    return (text + " without %").zip_with(is_ambiguous, fractions)


def _is_none_a_level(text: pl.Series, present: pl.Series) -> bool:
    """Among a few integers, such as counts of children, None is an answer."""
    levels = take_strided_sample(present, 1000).unique()
    are_few_integers = len(levels) <= 10 and not levels.str.contains("[.,]").any()
    return are_few_integers and (text.str.to_lowercase() == "none").any()


def _remove_common_unit(text: pl.Series) -> tuple[pl.Series, str | None]:
    """Return the strings without their most frequent unit and with plain signs, and that unit."""
    if not number_parsing.has_units_or_signs(text):
        return text, None
    units = number_parsing.extract_units(text)
    unit = str(units.drop_nulls().mode().min()) if units.count() else None
    unitless = text if unit is None else number_parsing.remove_unit(text, unit)
    return number_parsing.normalise_signs(unitless), unit
