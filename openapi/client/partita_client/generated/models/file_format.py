from typing import Literal, cast

FileFormat = Literal[
    "arff", "arrow", "csv", "dta", "json", "jsonl", "npy", "ods", "parquet", "sav", "xls", "xlsx"
]


def check_file_format(value: str) -> FileFormat:
    """Accept any value, since a later service may have more."""
    return cast(FileFormat, value)
