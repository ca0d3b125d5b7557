from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.decimal_separator import DecimalSeparator, check_decimal_separator

T = TypeVar("T", bound="NumberFormat")


@_attrs_define
class NumberFormat:
    """How a column's numbers were written, if not in plain notation."""

    decimal_separator: DecimalSeparator | None
    """ Null if no value has one. """
    unit: None | str
    """ The currency sign that was removed, or `%` for values that were divided by 100. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        decimal_separator: None | str
        if isinstance(self.decimal_separator, str):
            decimal_separator = self.decimal_separator
        else:
            decimal_separator = self.decimal_separator

        unit: None | str
        unit = self.unit

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "decimal_separator": decimal_separator,
                "unit": unit,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"decimal_separator": None, "unit": None}
        d.update(src_dict)

        def _parse_decimal_separator(data: object) -> DecimalSeparator | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                decimal_separator_type_0 = check_decimal_separator(data)

                return decimal_separator_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(DecimalSeparator | None, data)

        decimal_separator = _parse_decimal_separator(d.pop("decimal_separator"))

        def _parse_unit(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        unit = _parse_unit(d.pop("unit"))

        number_format = cls(
            decimal_separator=decimal_separator,
            unit=unit,
        )

        number_format.additional_properties = d
        return number_format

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
