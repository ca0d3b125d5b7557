"""What must be kept beside a column's typed values to reproduce the text that was sent."""

import io
from dataclasses import dataclass
from typing import Self

import orjson
import polars as pl

from partita.tables.values import take_strided_sample


@dataclass(frozen=True)
class SourceText:
    """A rule for writing the typed values, and the rows whose text differs from that rule."""

    min_decimals: int = 1  # Of a Float64 value: 0 writes "5", 1 writes "5.0", 2 writes "5.00".
    decimal_separator: str = "."
    exceptions: pl.DataFrame | None = None  # `row` (UInt32) and `text`: "1.10", "+44", "NA".

    @classmethod
    def from_text(cls, text: pl.Series, values: pl.Series, decimal_separator: str = ".") -> Self:
        """Compare `text` with the `values` that were parsed from it. Null text is not kept."""
        min_decimals = 1
        if values.dtype == pl.Float64:
            sample = take_strided_sample(text.filter(values.is_not_null()), 50)
            min_decimals = min(
                (len(each.partition(decimal_separator)[2]) for each in sample), default=1
            )
        rule = cls(min(min_decimals, 20), decimal_separator)
        rows = (text.ne_missing(rule.restore(values)) & text.is_not_null()).arg_true()
        exceptions = pl.DataFrame({"row": rows, "text": text.gather(rows)}) if len(rows) else None
        return cls(rule.min_decimals, decimal_separator, exceptions)

    def restore(self, values: pl.Series) -> pl.Series:
        """Return `values` as the strings that were sent."""
        text = values.cast(pl.String)
        if values.dtype == pl.Float64:
            if self.min_decimals == 0:
                text = text.str.strip_suffix(".0")
            elif self.min_decimals > 1:
                lengths = text.str.find(".", literal=True) + 1 + self.min_decimals
                lengths = lengths.fill_null(0) * ~text.str.contains("e", literal=True)
                text = text.str.pad_end(lengths, "0")
            if self.decimal_separator != ".":
                text = text.str.replace(".", self.decimal_separator, literal=True)
        if self.exceptions is None:
            return text
        return text.clone().scatter(self.exceptions["row"], self.exceptions["text"])

    def to_bytes(self) -> bytes:
        """Return the stored form: a line of JSON, followed by any exceptions as Arrow IPC."""
        buffer = io.BytesIO()
        buffer.write(orjson.dumps([self.min_decimals, self.decimal_separator]) + b"\n")
        if self.exceptions is not None:
            self.exceptions.write_ipc_stream(buffer)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, _, body = bytes(content).partition(b"\n")
        min_decimals, decimal_separator = orjson.loads(header)
        return cls(min_decimals, decimal_separator, pl.read_ipc_stream(body) if body else None)
