from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.condition_operator import ConditionOperator, check_condition_operator

T = TypeVar("T", bound="Condition")


@_attrs_define
class Condition:
    """A test of one column, in the units of the input."""

    column: str
    """ Its name. """
    operator: ConditionOperator
    """ `<=` and `>` apply to a number, and `in` to a category. """
    value: float | list[str]
    """ The threshold or the levels. An empty list matches only missing values, in any column. """
    includes_missing: bool
    """ Whether a row with a missing value in the column meets the condition. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        column = self.column

        operator: str = self.operator

        value: float | list[str]
        value = self.value

        includes_missing = self.includes_missing

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "column": column,
                "operator": operator,
                "value": value,
                "includes_missing": includes_missing,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        column = d.pop("column")

        operator = check_condition_operator(d.pop("operator"))

        def _parse_value(data: object) -> float | list[str]:
            return cast(float | list[str], data)

        value = _parse_value(d.pop("value"))

        includes_missing = d.pop("includes_missing")

        condition = cls(
            column=column,
            operator=operator,
            value=value,
            includes_missing=includes_missing,
        )

        condition.additional_properties = d
        return condition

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
