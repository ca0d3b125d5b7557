from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_type import ColumnType, check_column_type

if TYPE_CHECKING:
    from ..models.summary import Summary


T = TypeVar("T", bound="ColumnProfile")


@_attrs_define
class ColumnProfile:
    """How much one column separates the clusters."""

    name: str
    """ Its name. """
    label: None | str
    """ Its variable label in an SPSS or Stata file, or its question in a survey export. """
    type_: ColumnType
    """ The type that the job gave it. """
    used: bool
    """ Whether it was clustered on. If not, it is illustrative. """
    separation: float
    """ From 0 to 1: the fraction of its variation that lies between the clusters. This is eta
    squared for a number, and Goodman and Kruskal's tau for a category. """
    overall: Summary
    """ The column over all the clustered rows. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        label: None | str
        label = self.label

        type_: str = self.type_

        used = self.used

        separation = self.separation

        overall = self.overall.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "label": label,
                "type": type_,
                "used": used,
                "separation": separation,
                "overall": overall,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.summary import Summary  # noqa: PLC0415

        d: dict[str, Any] = {"label": None}
        d.update(src_dict)
        name = d.pop("name")

        def _parse_label(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        label = _parse_label(d.pop("label"))

        type_ = check_column_type(d.pop("type"))

        used = d.pop("used")

        separation = d.pop("separation")

        overall = Summary.from_dict(d.pop("overall"))

        column_profile = cls(
            name=name,
            label=label,
            type_=type_,
            used=used,
            separation=separation,
            overall=overall,
        )

        column_profile.additional_properties = d
        return column_profile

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
