"""Convert new rows with the schema of the fitted table, so that no value depends on its batch.

Inference looks at whole columns, so it may type a value differently in a batch and alone. Here
each value is read again from its source text, by rules that were fixed at the fit.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Self, TypedDict

import polars as pl

from partita.errors import UnsuitableData
from partita.schemas.base import Notice, suggest_name
from partita.schemas.datasets import NumberFormat, TableInfo
from partita.tables import number_parsing
from partita.tables.convert import get_numeric_codes
from partita.tables.dataset import Dataset
from partita.tables.similar_levels import fold_level, is_word
from partita.tables.table import Column
from partita.tables.values import BOOLEAN_VALUES, format_names, set_null


class InputSchema(TypedDict):
    """How a fitted table was read. Its keys are part of the stored formats."""

    missing_tokens: list[str]  # From the read option `missing`.
    columns: dict[str, dict[str, Any]]  # The fields in `_SCHEMA_FIELDS` that are not null.


_SCHEMA_FIELDS = {"number_format", "value_labels", "missing_ranges"}


def build_input_schema(info: TableInfo, names: Iterable[str]) -> InputSchema:
    required_columns, get_fields = set(names), attrgetter(*_SCHEMA_FIELDS)
    columns = {
        column.name: column.model_dump(include=_SCHEMA_FIELDS, exclude_none=True)
        for column in info.columns
        if column.name in required_columns and any(get_fields(column))
    }
    return {"missing_tokens": info.read_as.get_missing_tokens(), "columns": columns}


def get_file_warnings(info: TableInfo) -> list[Notice]:
    """Return the reader's warnings, except those about values, which are read again here."""
    value_codes = ("stray_text", "similar_levels", "levels_merged", "na_is_a_level")
    return [notice for notice in info.warnings if notice.code not in value_codes]


def convert_new_rows(
    dataset: Dataset, columns: Iterable[Column], schema: InputSchema | None
) -> pl.DataFrame:
    """Return the frame with each of `columns` that it has read as in the fit.

    `schema` is None for a model of release 0.1, which read "15%" as 15.
    """
    formats = {column.name: column.number_format for column in dataset.info.columns}
    dtypes = dataset.frame.schema
    converted = []
    for column in (column for column in columns if column.name in dtypes):
        name, number_format = column.name, formats[column.name]
        needs_text = dtypes[name] == pl.String or number_format is not None
        needs_text |= column.type != "numeric" and name in dataset.source_text
        if not needs_text and not (
            schema and (schema["missing_tokens"] or name in schema["columns"])
        ):
            continue
        reader = _ValueReader.from_schema(schema, name)
        values = dataset.frame.get_column(name)
        if needs_text:
            separator = number_format.decimal_separator if number_format else None
            # Without evidence in the new file, "1,234" follows the fit and "1.234" is a decimal.
            separator = dataset.info.read_as.decimal or (separator if separator == "," else None)
            values = reader.read(dataset.get_source_values(name).cast(pl.String), column, separator)
        converted.append(reader.set_codes_to_null(values, column).alias(name))
    return dataset.frame.with_columns(converted) if converted else dataset.frame


@dataclass(frozen=True)
class _ValueReader:
    """One column's stored schema."""

    missing_tokens: Sequence[str] = ()
    missing_ranges: Sequence[Sequence[float]] = ()
    value_labels: dict[str, str] = field(default_factory=dict)
    number_format: NumberFormat = field(default_factory=NumberFormat)
    divides_percentages: bool = True
    matches_variants: bool = True

    @classmethod
    def from_schema(cls, schema: InputSchema | None, name: str) -> Self:
        if schema is None:
            return cls(divides_percentages=False, matches_variants=False)
        fields = schema["columns"].get(name, {})
        return cls(
            schema["missing_tokens"],
            fields.get("missing_ranges", ()),
            fields.get("value_labels", {}),
            NumberFormat(**fields.get("number_format", {})),
        )

    def read(self, text: pl.Series, column: Column, separator: str | None) -> pl.Series:
        """Return level names and plain numerals. An unreadable value stays as it is."""
        is_level = text.is_in(list(column.levels)).fill_null(True)
        if is_level.all():
            return text
        text = text.str.strip_chars()
        is_level = text.is_in(list(column.levels)).fill_null(False)
        is_missing = number_parsing.find_missing_numbers(text, self.missing_tokens)
        others = set_null(text, is_missing.fill_null(False))
        if self.value_labels:
            others = others.replace({label: code for code, label in self.value_labels.items()})
        if self.matches_variants and column.levels:
            others = _replace_variants(others, column.levels)
        numerals = self._parse_numerals(others, separator)
        if column.type == "numeric":
            booleans = {name: str(value) for name, value in BOOLEAN_VALUES.items()}
            numerals = numerals.fill_null(others.str.to_lowercase().replace(booleans))
        return text.zip_with(is_level, numerals.fill_null(others))

    def _parse_numerals(self, text: pl.Series, separator: str | None) -> pl.Series:
        unitless = text
        if number_parsing.has_units_or_signs(text):
            unitless = number_parsing.remove_unit(text, self.number_format.unit)
            unitless = number_parsing.normalise_signs(unitless)
        point, comma = (number_parsing.to_numerals(unitless, each) for each in ".,")
        numerals = comma.fill_null(point) if separator == "," else point.fill_null(comma)
        if separator is None and self.number_format.decimal_separator == ",":
            numerals = comma.fill_null(point).zip_with(unitless.str.contains(","), numerals)
        is_percentage = text.str.contains("%", literal=True).fill_null(False)
        if self.divides_percentages and is_percentage.any():
            return number_parsing.divide_by_100(numerals).zip_with(is_percentage, numerals)
        return numerals

    def set_codes_to_null(self, values: pl.Series, column: Column) -> pl.Series:
        """Apply the numbers that the read option `missing`, or the fitted file, declared."""
        codes = get_numeric_codes(self.missing_tokens, self.number_format.decimal_separator)
        if not codes and not self.missing_ranges:
            return values
        numbers = values.cast(pl.Float64, strict=False)
        is_code = numbers.is_in(codes)
        for low, high in self.missing_ranges:
            is_code |= numbers.is_between(low, high)
        if values.dtype == pl.String:
            is_code &= ~values.is_in(list(column.levels))
        return set_null(values, is_code)


def _replace_variants(text: pl.Series, levels: Sequence[str]) -> pl.Series:
    """Replace a spelling such as "NORTH" with the level "North"."""
    by_key = {fold_level(level): level for level in levels if is_word(level)}
    unique = text.drop_nulls().unique().to_list()
    return text.replace(
        {
            each: by_key[key]
            for each in unique
            if (key := fold_level(each)) in by_key and is_word(each)
        }
    )


def require_columns(required: Sequence[str], present: Collection[str], used: Iterable[str]) -> None:
    """Reject new rows that lack one of `required`, and suggest a column that is not `used`."""
    if absent := [name for name in required if name not in present]:
        unused = sorted(set(present).difference(used))
        suggestion = f" {suggest_name(absent[0], unused)}" if unused else ""
        raise UnsuitableData(
            f"The new rows lack {format_names(absent)}, which the model uses. "
            f"Columns match by name.{suggestion}",
            code="missing_column",
        )
