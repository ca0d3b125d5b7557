"""Read a table, infer its schema once, and summarise it."""

import re

import numpy as np
import polars as pl

from partita.errors import UnreadableFile
from partita.schemas.base import Notice
from partita.schemas.datasets import (
    ColumnInfo,
    InlineRecords,
    InlineRows,
    NumberFormat,
    ReadOptions,
    TableInfo,
)
from partita.tables.dataset import Dataset, restore_level_names
from partita.tables.distance_matrix import find_distance_matrix
from partita.tables.formats import ColumnMetadata, RawTable
from partita.tables.formats.dispatch import read_content, translate_errors
from partita.tables.formats.non_data_rows import find_data_rows, find_totals
from partita.tables.formats.records import convert_records, convert_rows
from partita.tables.limits import TableLimits
from partita.tables.rating_scales import find_scale_order
from partita.tables.relations import add_relations
from partita.tables.source_text import SourceText
from partita.tables.summary import (
    ROW_NAMES,
    get_data_quality_warnings,
    summarise_columns,
)
from partita.tables.type_inference import InferenceOptions, InferredColumn, infer_types
from partita.tables.values import format_names, get_level_key
from partita.tables.vector_reading import add_vector_columns, build_placeholder, find_vector_columns

__all__ = ["Dataset", "build_dataset", "read_file", "read_inline"]

_PREVIEW_ROWS = 5
_PREVIEW_CHARACTERS = 200
_MAX_NAME_LENGTH = 500
# Polars would take these names for patterns that select columns.
_COLUMN_SELECTOR = re.compile(r"\*|\^.*\$", re.S)


def read_file(content: bytes, options: ReadOptions, limits: TableLimits) -> Dataset:
    """Raises only UnreadableFile, TooLarge or OverLimit."""
    with translate_errors():
        raw = read_content(content, options, limits)
    return add_relations(build_dataset(raw, options, limits))


def read_inline(source: InlineRecords | InlineRows, limits: TableLimits) -> Dataset:
    with translate_errors():
        if isinstance(source, InlineRecords):
            raw = convert_records(source.records, limits)
        else:
            raw = convert_rows(source.rows, source.columns, limits)
    return add_relations(build_dataset(raw, ReadOptions(), limits))


def build_dataset(raw: RawTable, options: ReadOptions, limits: TableLimits) -> Dataset:
    """The part of reading that is the same for every format, except `add_relations`."""
    frame, warnings = raw.frame, list(raw.warnings)
    limits.check_shape(*frame.shape)
    rows = None  # The indices into `raw.frame` of the rows that are kept; None for all.
    if raw.may_have_non_data_rows:
        rows, notices = find_data_rows(raw, options.skip_footer)
        frame, warnings = frame if rows is None else frame[rows], warnings + notices
    names, notices = _make_unique_names(frame, raw)
    warnings += notices
    if not names or not frame.height:
        raise UnreadableFile(
            "The table has no rows of data. If its only row is data, set the read option "
            "header=false."
        )
    columns = frame.get_columns()
    columns = [columns[index].alias(name) for index, name in names.items()]
    if vectors := find_vector_columns(columns):
        columns = [build_placeholder(each) if each.name in vectors else each for each in columns]
    inference_options = InferenceOptions(
        options.decimal,
        options.get_missing_tokens(),
        raw.detected_options.get("delimiter", ","),
        {source.decimal_separator for source in raw.source_text.values()},
        raw.na_is_missing,
        has_padding=raw.may_have_non_data_rows,
    )
    table = infer_types(columns, inference_options)
    if raw.may_have_non_data_rows and options.skip_footer is None:
        source_rows = (np.arange(frame.height) if rows is None else rows) + raw.subheader_count
        totals, notices = find_totals([each.values for each in table.columns], source_rows)
        warnings += notices
        if len(totals):  # Their labels may have kept a column from being numeric.
            kept = np.delete(np.arange(frame.height), totals)
            rows = kept if rows is None else rows[kept]
            vectors = {name: column.gather(kept) for name, column in vectors.items()}
            table = infer_types([column.gather(kept) for column in columns], inference_options)

    inferred = {
        index: _add_parsed_format(column, raw.source_text.get(index))
        for index, column in zip(names, table.columns, strict=True)
    }
    skipped = [] if rows is None else np.delete(np.arange(rows[-1] + 1), rows) + raw.subheader_count
    detected_options = raw.detected_options | {"decimal": table.decimal_separator}
    info = TableInfo(
        rows=len(table.columns[0].values),
        columns=[],
        read_as=options.model_copy(update=detected_options),
        skipped_rows=[*range(raw.subheader_count), *map(int, skipped)],
        warnings=warnings + table.warnings,
    )
    return add_vector_columns(_summarise_table(inferred, raw.metadata, info, limits), vectors)


def _make_unique_names(frame: pl.DataFrame, raw: RawTable) -> tuple[dict[int, str], list[Notice]]:
    """Return names by column index, omitting a sheet's columns that have no name and no value."""
    is_sheet = raw.may_have_non_data_rows
    given = [" ".join(name.split()) if is_sheet else name for name in raw.names]
    given = [name[:_MAX_NAME_LENGTH].encode(errors="replace").decode() for name in given]
    given = [f"{name}_" if _COLUMN_SELECTOR.fullmatch(name) else name for name in given]
    indices = [i for i, name in enumerate(given) if name or not is_sheet or frame[:, i].count()]
    reserved, last_suffix, duplicates, names = set(given), dict[str, int](), [], {}
    for number, index in enumerate(indices, 1):
        name = given[index]
        if name in last_suffix:
            duplicates.append(name)
        stem = name or (ROW_NAMES if number == 1 and any(given) else f"column_{number}")
        unique = stem
        while unique in last_suffix or (unique != name and unique in reserved):
            last_suffix[stem] = last_suffix.get(stem, 1) + 1
            unique = f"{stem}_{last_suffix[stem]}"
        last_suffix.setdefault(unique, 1)
        names[index] = unique
    message = f"Names are repeated, so _2, _3 and so on were added: {format_names(duplicates)}."
    return names, [Notice(code="columns_renamed", message=message)] if duplicates else []


def _add_parsed_format(column: InferredColumn, source: SourceText | None) -> InferredColumn:
    """Record how a column that the reader itself parsed had been written."""
    if source is None or source == SourceText() or column.values.dtype != pl.Float64:
        return column
    number_format = NumberFormat(decimal_separator=",") if source.decimal_separator == "," else None
    return InferredColumn(column.values, number_format, source)


def _summarise_table(
    inferred: dict[int, InferredColumn],
    metadata: dict[int, ColumnMetadata],
    info: TableInfo,
    limits: TableLimits,
) -> Dataset:
    """Complete `info`. Both dictionaries are keyed by a column's index in the file."""
    matrix = find_distance_matrix([each.values for each in inferred.values()])
    if distances := matrix.completed_columns:
        inferred |= zip(
            list(inferred)[-len(distances) :], map(InferredColumn, distances), strict=True
        )
    values, distance_names = [each.values for each in inferred.values()], set(matrix.names)
    frame, summaries = pl.DataFrame(values), summarise_columns(values, limits.levels)
    columns = []
    for summary, (index, column) in zip(summaries, inferred.items(), strict=True):
        summary = _count_levels_by_text(summary, column, limits)
        fields = _get_schema_fields(summary, metadata.get(index, {}))
        if column.number_format:
            fields["number_format"] = column.number_format
        is_exempt = summary.name in distance_names or fields.get("survey_metadata")
        if is_exempt and summary.identifier:
            fields["identifier"] = False
        columns.append(summary.model_copy(update=fields) if fields else summary)
    preview = [
        {
            name: value[:_PREVIEW_CHARACTERS] if isinstance(value, str) else value
            for name, value in row.items()
        }
        for row in frame.head(_PREVIEW_ROWS).to_dicts()
    ]
    update = {
        "columns": columns,
        "preview": preview,
        "distance_matrix": bool(distance_names),
        "warnings": info.warnings + matrix.warnings + get_data_quality_warnings(columns),
    }
    source_text = {e.values.name: e.source_text for e in inferred.values() if e.source_text}
    return Dataset(frame, info.model_copy(update=update), source_text, matrix.distances)


def _count_levels_by_text(
    summary: ColumnInfo, column: InferredColumn, limits: TableLimits
) -> ColumnInfo:
    """If "3.1" and "3.10" both occur, they are one number but two levels."""
    source = column.source_text
    if column.values.dtype != pl.Float64 or not summary.distinct or not source:
        return summary
    if source.exceptions is None:
        return summary
    by_text = summarise_columns([restore_level_names(column.values, source)], limits.levels)[0]
    if by_text.distinct in (None, summary.distinct):
        return summary
    return summary.model_copy(update={"distinct": by_text.distinct, "levels": by_text.levels})


def _get_schema_fields(summary: ColumnInfo, metadata: ColumnMetadata) -> dict[str, object]:
    """Return the fields that the file declares or a rating scale implies, and the type to match."""
    if not metadata and summary.min is not None:
        return {}
    levels = summary.levels or {}
    fields: dict[str, object] = dict(metadata)
    fields.pop("type", None)
    kind = metadata.get("type")
    if labels := metadata.get("value_labels"):
        if not levels or not all(level in labels for level in levels):
            kind = None  # Only the ends of a scale, or a few special values, are labelled.
        elif find_scale_order([labels[level] for level in levels]):
            kind = "ordinal"
    elif order := metadata.get("level_order"):
        keys = set(map(get_level_key, order))
        if len(keys) < len(order) or not keys.issuperset(map(get_level_key, levels)):
            del fields["level_order"]
            kind = None
    elif summary.min is None and (order := find_scale_order(levels)):
        fields["level_order"] = order
        kind = "ordinal" if len(order) == len(levels) else kind
    if kind and summary.distinct and summary.distinct > 1:
        level_count = max(summary.distinct, len(metadata.get("level_order", ())))
        fields |= {"type": "binary" if level_count == 2 else kind, "identifier": False}
    return fields
