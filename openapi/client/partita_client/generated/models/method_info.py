from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_type import ColumnType

T = TypeVar("T", bound="MethodInfo")


@_attrs_define
class MethodInfo:
    """A clustering method."""

    name: str
    """ The value of `method.name`. """
    description: str
    """ When to choose it. """
    column_types: list[ColumnType]
    """ The column types that it supports. """
    takes_weights: bool
    """ Whether it accepts `columns.weight`. """
    growth: str
    """ How time and memory grow with n rows, d columns and k clusters. """
    assignment_rule: None | str
    """ How predict labels a new row; null if it cannot. """
    defaults: dict[str, Any]
    """ Its options and their defaults. """
    example: dict[str, Any]
    """ A spec, without `dataset`, that runs on `examples/customers.csv`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        description = self.description

        column_types = self.column_types

        takes_weights = self.takes_weights

        growth = self.growth

        assignment_rule: None | str
        assignment_rule = self.assignment_rule

        defaults = self.defaults

        example = self.example

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "description": description,
                "column_types": column_types,
                "takes_weights": takes_weights,
                "growth": growth,
                "assignment_rule": assignment_rule,
                "defaults": defaults,
                "example": example,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        description = d.pop("description")

        column_types = d.pop("column_types")

        takes_weights = d.pop("takes_weights")

        growth = d.pop("growth")

        def _parse_assignment_rule(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        assignment_rule = _parse_assignment_rule(d.pop("assignment_rule"))

        defaults = d.pop("defaults")

        example = d.pop("example")

        method_info = cls(
            name=name,
            description=description,
            column_types=column_types,
            takes_weights=takes_weights,
            growth=growth,
            assignment_rule=assignment_rule,
            defaults=defaults,
            example=example,
        )

        method_info.additional_properties = d
        return method_info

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
