from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.decimal_separator import DecimalSeparator, check_decimal_separator
from ..models.file_format import FileFormat, check_file_format

T = TypeVar("T", bound="ReadOptions")


@_attrs_define
class ReadOptions:
    """How to read a file. An option that is not given is detected from the file."""

    format_: FileFormat | None
    """ The file format. `csv` covers any delimiter, `sav` is SPSS and `dta` is Stata. Any file may
    be gzipped, or be the only table in a zip archive. """
    encoding: None | str
    """ The text encoding, such as `utf-8`, `utf-16` or `cp1252`. """
    delimiter: None | str
    """ The field separator, or `tab`. """
    decimal: DecimalSeparator | None
    """ The decimal separator. The other character, a space or an apostrophe may group thousands. """
    header: bool | None
    """ Whether the first row names the columns. """
    skip_rows: int | None
    """ Lines to skip above the table, such as a title. """
    skip_footer: int | None
    """ Rows to drop from the end, such as totals. 0 keeps them all. """
    sheet: None | str
    """ The name of a workbook's sheet. By default, the first that holds a table. """
    missing: None | str
    """ Additional missing-value tokens, separated by `|`, such as `unknown|-999`. A model applies
    them to new rows too. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        format_: None | str
        if isinstance(self.format_, str):
            format_ = self.format_
        else:
            format_ = self.format_

        encoding: None | str
        encoding = self.encoding

        delimiter: None | str
        delimiter = self.delimiter

        decimal: None | str
        if isinstance(self.decimal, str):
            decimal = self.decimal
        else:
            decimal = self.decimal

        header: bool | None
        header = self.header

        skip_rows: int | None
        skip_rows = self.skip_rows

        skip_footer: int | None
        skip_footer = self.skip_footer

        sheet: None | str
        sheet = self.sheet

        missing: None | str
        missing = self.missing

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "format": format_,
                "encoding": encoding,
                "delimiter": delimiter,
                "decimal": decimal,
                "header": header,
                "skip_rows": skip_rows,
                "skip_footer": skip_footer,
                "sheet": sheet,
                "missing": missing,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {
            "format": None,
            "encoding": None,
            "delimiter": None,
            "decimal": None,
            "header": None,
            "skip_rows": None,
            "skip_footer": None,
            "sheet": None,
            "missing": None,
        }
        d.update(src_dict)

        def _parse_format_(data: object) -> FileFormat | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                format_type_0 = check_file_format(data)

                return format_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(FileFormat | None, data)

        format_ = _parse_format_(d.pop("format"))

        def _parse_encoding(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        encoding = _parse_encoding(d.pop("encoding"))

        def _parse_delimiter(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        delimiter = _parse_delimiter(d.pop("delimiter"))

        def _parse_decimal(data: object) -> DecimalSeparator | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                decimal_type_0 = check_decimal_separator(data)

                return decimal_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(DecimalSeparator | None, data)

        decimal = _parse_decimal(d.pop("decimal"))

        def _parse_header(data: object) -> bool | None:
            if data is None:
                return data
            return cast(bool | None, data)

        header = _parse_header(d.pop("header"))

        def _parse_skip_rows(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        skip_rows = _parse_skip_rows(d.pop("skip_rows"))

        def _parse_skip_footer(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        skip_footer = _parse_skip_footer(d.pop("skip_footer"))

        def _parse_sheet(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        sheet = _parse_sheet(d.pop("sheet"))

        def _parse_missing(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        missing = _parse_missing(d.pop("missing"))

        read_options = cls(
            format_=format_,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            header=header,
            skip_rows=skip_rows,
            skip_footer=skip_footer,
            sheet=sheet,
            missing=missing,
        )

        read_options.additional_properties = d
        return read_options

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
