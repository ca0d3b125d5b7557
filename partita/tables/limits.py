"""The size limits of a table, which every format shares."""

from dataclasses import dataclass

import polars as pl

from partita.errors import OverLimit, TooLarge


@dataclass(frozen=True)
class TableLimits:
    unpacked_bytes: int = 4 * 2**30  # Of a decompressed file, of its strings, and at 8 a value.
    columns: int = 20_000
    levels: int = 1000  # Of a category. Unique values are not counted beyond this.
    nesting: int = 16  # Of objects within a JSON record.

    def check_bytes(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise TooLarge(
                f"The unpacked table exceeds the limit of {self.unpacked_bytes:,} bytes "
                "(PARTITA_MAX_UNPACKED). Send fewer rows, or only the columns to cluster on."
            )

    def check_shape(self, row_count: int, column_count: int, value_bytes: int = 8) -> None:
        if column_count > self.columns:
            raise OverLimit(
                f"The table has {column_count:,} columns, and the limit is {self.columns:,}. "
                "Send fewer, or transpose it if each column is an item to cluster."
            )
        self.check_bytes(value_bytes * row_count * column_count)

    def check_strings(self, columns: list[pl.Series]) -> None:
        """Check the size of the string values, which may share their storage until processed."""
        lengths = (column.str.len_bytes() for column in columns if column.dtype == pl.String)
        self.check_bytes(sum(int(each.cast(pl.Int64).sum()) for each in lengths))
