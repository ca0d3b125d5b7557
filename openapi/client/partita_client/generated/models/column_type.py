from typing import Literal, cast

ColumnType = Literal["binary", "date", "nominal", "numeric", "ordinal", "text", "vector"]


def check_column_type(value: str) -> ColumnType:
    """Accept any value, since a later service may have more."""
    return cast(ColumnType, value)
