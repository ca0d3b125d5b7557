from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_type import ColumnType, check_column_type

T = TypeVar("T", bound="PreparedColumn")


@_attrs_define
class PreparedColumn:
    """A used column. A number x became (transform(x) - centre) / scale."""

    name: str
    """ Its name. """
    type_: ColumnType
    """ The type that the job gave it. """
    length: int | None
    """ The number of elements of a vector. """
    levels: list[str] | None
    """ A category's levels, in order. """
    lambda_: float | None
    """ The power of the transform. """
    centre: float | None
    """ The value that scaling subtracted. """
    scale: float | None
    """ The divisor of the scaling. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        type_: str = self.type_

        length: int | None
        length = self.length

        levels: list[str] | None
        levels = self.levels

        lambda_: float | None
        lambda_ = self.lambda_

        centre: float | None
        centre = self.centre

        scale: float | None
        scale = self.scale

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "type": type_,
                "length": length,
                "levels": levels,
                "lambda": lambda_,
                "centre": centre,
                "scale": scale,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {
            "length": None,
            "levels": None,
            "lambda": None,
            "centre": None,
            "scale": None,
        }
        d.update(src_dict)
        name = d.pop("name")

        type_ = check_column_type(d.pop("type"))

        def _parse_length(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        length = _parse_length(d.pop("length"))

        def _parse_levels(data: object) -> list[str] | None:
            if data is None:
                return data
            return cast(list[str] | None, data)

        levels = _parse_levels(d.pop("levels"))

        def _parse_lambda_(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        lambda_ = _parse_lambda_(d.pop("lambda"))

        def _parse_centre(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        centre = _parse_centre(d.pop("centre"))

        def _parse_scale(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        scale = _parse_scale(d.pop("scale"))

        prepared_column = cls(
            name=name,
            type_=type_,
            length=length,
            levels=levels,
            lambda_=lambda_,
            centre=centre,
            scale=scale,
        )

        prepared_column.additional_properties = d
        return prepared_column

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
