"""Write a table in each file format, and read one."""

import io
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
import pyreadstat
import xlsxwriter

from partita.schemas.datasets import ReadOptions
from partita.tables.limits import TableLimits
from partita.tables.read import read_file


def read_content(content, limits=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(content, ReadOptions(**options), limits or TableLimits())


def get_warning_codes(dataset):
    return [warning.code for warning in dataset.info.warnings]


def write_to_bytes(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def write_zip(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return write_to_bytes(write)


def write_workbook(number_format=None, **sheets):
    """Each sheet maps a (row, column) to the cells that start there."""

    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            cell_format = book.add_format({"num_format": number_format or "General"})
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for (row, column), cells in rows.items():
                    sheet.write_row(row, column, cells, cell_format)

    return write_to_bytes(write)


def write_ods_rows(rows_xml):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{rows_xml}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return write_zip(
        {"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def format_ods_cell(value, attributes=""):
    if value is None:
        return f"<table:table-cell {attributes}/>"
    if not isinstance(value, str):
        return f'<table:table-cell {attributes} office:value-type="float" office:value="{value}"/>'
    text = f"<text:p>{escape(value)}</text:p>"
    return f'<table:table-cell {attributes} office:value-type="string">{text}</table:table-cell>'


def write_ods(frame):
    rows = ("".join(map(format_ods_cell, row)) for row in [frame.columns, *frame.rows()])
    return write_ods_rows("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))


def write_statistical_file(frame, file_format, **metadata):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table"
        getattr(pyreadstat, f"write_{file_format}")(frame, str(path), **metadata)
        return path.read_bytes()


def write_arff(frame):
    attributes = "".join(
        f"@attribute {name} {'string' if dtype == pl.String else 'numeric'}\n"
        for name, dtype in frame.schema.items()
    )
    rows = frame.write_csv(include_header=False, null_value="?", quote_char="'")
    return f"% A comment\n@relation test\n{attributes}@data\n{rows}".encode()


WRITERS = {
    "csv": lambda frame: write_to_bytes(frame.write_csv),
    "xlsx": lambda frame: write_to_bytes(frame.write_excel),
    "ods": write_ods,
    "parquet": lambda frame: write_to_bytes(frame.write_parquet),
    "arrow": lambda frame: write_to_bytes(frame.write_ipc),
    "json": lambda frame: write_to_bytes(frame.write_json),
    "jsonl": lambda frame: write_to_bytes(frame.write_ndjson),
    "sav": lambda frame: write_statistical_file(frame, "sav"),
    "dta": lambda frame: write_statistical_file(frame, "dta"),
    "arff": write_arff,
}
