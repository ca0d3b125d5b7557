"""Identify a file's format from its first bytes, decompress it, and call that format's reader."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

import charset_normalizer
import numpy as np

from partita.errors import PartitaError, TooLarge, UnreadableFile
from partita.schemas.base import Notice
from partita.schemas.datasets import FileFormat, ReadOptions
from partita.tables.formats import FORMAT_NAMES, RawTable
from partita.tables.formats.arff import is_arff, read_arff
from partita.tables.formats.arrays import read_npy
from partita.tables.formats.arrow import read_arrow, read_parquet
from partita.tables.formats.delimited import read_delimited
from partita.tables.formats.json_lines import read_uniform_records
from partita.tables.formats.records import is_json, read_json
from partita.tables.formats.statistical import read_statistical_file
from partita.tables.formats.workbook import read_workbook, read_xls
from partita.tables.limits import TableLimits
from partita.tables.values import format_names

GZIP_SIGNATURE = b"\x1f\x8b"
_ZIP_SIGNATURE = b"PK\x03\x04"
_SIGNATURES: dict[FileFormat, re.Pattern[bytes]] = {
    "parquet": re.compile(rb"PAR1\x15"),
    "arrow": re.compile(rb"ARROW1\0|\xff{4}"),
    "npy": re.compile(rb"\x93NUMPY"),
    "xls": re.compile(rb"\xd0\xcf\x11\xe0"),
    "sav": re.compile(rb"\$FL[23]"),
    # Before Stata 13: the version, the byte order, 1 and 0.
    "dta": re.compile(rb"<stata_d|[\x68-\x73][\x01\x02]\x01\x00"),
}
_UNSUPPORTED_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
}
_DOCUMENTATION = re.compile(
    r"(?i)^(readme|licen[cs]e|index$)|\.(md|pdf|docx?|html?|names|png|jpg)$"
)


def is_compressed(prefix: bytes) -> bool:
    """Whether a file that starts with the 8 bytes `prefix` may be far larger once it is read."""
    return prefix.startswith((GZIP_SIGNATURE, _ZIP_SIGNATURE)) or bool(_identify_format(prefix))


@contextmanager
def translate_errors() -> Iterator[None]:
    """Raise UnreadableFile for a library's error, including a Rust panic, which is no Exception."""
    try:
        yield
    except PartitaError, KeyboardInterrupt, SystemExit:
        raise
    except MemoryError:
        raise TooLarge("There is not enough memory to read the table. Send fewer rows.") from None
    except BaseException as error:
        cause = ascii(str(error).partition("\n")[0][:200])
        raise UnreadableFile(
            f"The data is damaged, truncated or not of the given format ({cause}). "
            f"Save it again as {FORMAT_NAMES}."
        ) from error


def decompress_content(content: bytes, limits: TableLimits) -> bytes:
    """Return the file inside a gzip stream or a zip archive, or else `content` itself."""
    if content.startswith(GZIP_SIGNATURE):
        content = decompress_gzip(content, limits)
    if content.startswith(_ZIP_SIGNATURE) and not _identify_format(content):
        content = _extract_only_table(content, limits)
    return content


def read_content(content: bytes, options: ReadOptions, limits: TableLimits) -> RawTable:
    content = decompress_content(content, limits)
    match file_format := options.format or _identify_format(content):
        case "xlsx" | "ods":
            return read_workbook(content, file_format, options, limits)
        case "xls":
            return read_xls(content, options, limits)
        case "parquet":
            return read_parquet(content, limits)
        case "arrow":
            return read_arrow(content, limits)
        case "npy":
            return read_npy(content, limits)
        case "sav" | "dta":
            return read_statistical_file(content, file_format, options, limits)
    return _read_text(content, options, limits)


def decompress_gzip(content: bytes, limits: TableLimits) -> bytes:
    output = io.BytesIO()
    with gzip.open(io.BytesIO(content)) as stream:
        while block := stream.read(2**22):
            limits.check_bytes(output.tell() + len(block))
            output.write(block)
    return output.getvalue()


def _identify_format(content: bytes) -> FileFormat | None:
    if not content.startswith(_ZIP_SIGNATURE):
        return next((name for name, pattern in _SIGNATURES.items() if pattern.match(content)), None)
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    if any(name.endswith("workbook.xml") for name in names):
        return "xlsx"
    return "ods" if {"mimetype", "content.xml"} <= set(names) else None


def _extract_only_table(content: bytes, limits: TableLimits) -> bytes:
    """Return the one file in a zip archive that is neither hidden nor documentation."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir()
            and not (name := PurePosixPath(member.filename).name).startswith(".")
            and not _DOCUMENTATION.search(name)
        ]
        if len(members) != 1:
            names = format_names([member.filename for member in members]) or "no table"
            raise UnreadableFile(f"The zip archive holds {names}. Zip exactly one table.")
        if members[0].flag_bits & 1:
            raise UnreadableFile("The zip archive has a password. Zip the table without one.")
        limits.check_bytes(members[0].file_size)
        with archive.open(members[0]) as member:
            return member.read(members[0].file_size)


def _read_text(content: bytes, options: ReadOptions, limits: TableLimits) -> RawTable:
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if content.startswith(signature):
            raise UnreadableFile(f"This is {description}. Save the table as xlsx or CSV.")
    decoded = _decode_text(content, options.encoding)
    text = str(decoded).removeprefix("\ufeff")
    utf8 = content if decoded.encoding == "utf_8" else text.encode()
    if options.format in ("json", "jsonl") or (not options.format and is_json(text)):
        raw = read_uniform_records(utf8, limits) or read_json(text, options, limits)
    elif options.format == "arff" or (not options.format and is_arff(text)):
        raw = read_arff(text, limits)
    else:
        raw = read_delimited(text, utf8, options, limits)
    raw.detected_options["encoding"] = decoded.encoding.replace("_", "-")
    if decoded.encoding == "cp1252" and not options.encoding:
        message = (
            "The text was read as Windows-1252. If that is wrong, set the read option encoding."
        )
        raw.warnings.append(Notice(code="encoding_assumed", message=message))
    return raw


def _decode_text(content: bytes, encoding: str | None) -> charset_normalizer.CharsetMatch:
    # A table is not prose, and scored as prose "café" comes out as Urdu. With no text to score,
    # a byte-order mark decides, then valid UTF-8, then Windows-1252.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    decoded = charset_normalizer.from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=np.inf,
        cp_isolation=[re.sub("(?i)[-_]sig$", "", encoding)] if encoding else encodings,
        preemptive_behaviour=False,
    ).best()
    if decoded is None:
        raise UnreadableFile(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}, nor a known "
            "binary format. Set the read option encoding, such as cp1250 or shift_jis."
        )
    return decoded
