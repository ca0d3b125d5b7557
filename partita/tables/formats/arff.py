"""Weka's ARFF: attribute declarations above comma-separated rows.

SciPy's reader rejects string attributes and non-ASCII levels, so the `csv` module reads the rows.
"""

import csv
import re

from partita.errors import UnreadableFile
from partita.tables.formats import RawTable
from partita.tables.formats.dialect import iter_lines
from partita.tables.formats.records import convert_rows
from partita.tables.limits import TableLimits

_RELATION = re.compile(r"(?i)(?:\s|%.*+)*+@relation\s")
_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(.*)""")
_QUOTED_VALUE = re.compile(r"""(?:^|,)\s*(['"])""")


def is_arff(text: str) -> bool:
    return bool(_RELATION.match(text, 0, 2**18))


def read_arff(text: str, limits: TableLimits) -> RawTable:
    lines = (
        (number, stripped)
        for number, line in enumerate(iter_lines(text, 0), 1)
        if (stripped := line.strip()) and not stripped.startswith("%")
    )
    names, nominal_indices = list[str](), []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            if match[4].startswith("{"):
                nominal_indices.append(len(names))
            names.append(match[1] or match[2] or match[3] or "")
            limits.check_shape(0, len(names))

    rows = []
    for number, line in lines:
        if line.startswith("{"):
            raise UnreadableFile(f"Line {number} is sparse ARFF. Save the table in dense form.")
        quote = match[1] if (match := _QUOTED_VALUE.search(line)) else "'"
        row = next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True))
        if len(row) < len(names) or any(row[len(names) :]):
            raise UnreadableFile(
                f"Line {number} has {len(row)} values, but {len(names)} attributes are declared."
            )
        rows.append([None if value == "?" else value.strip() for value in row[: len(names)]])
        limits.check_shape(len(rows), len(names))
    raw = convert_rows(rows, names, limits)
    raw.detected_options["format"] = "arff"
    raw.metadata = {index: {"type": "nominal"} for index in nominal_indices}
    return raw
