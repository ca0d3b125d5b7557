from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ColumnDrift")


@_attrs_define
class ColumnDrift:
    """One of the model's columns."""

    drifted: bool
    """ Whether the difference is both significant and large enough to matter. """
    effect_size: float
    """ Cohen's h for that proportion: 0.2 is small, 0.5 medium and 0.8 large. """
    p_value: float
    """ An upper bound by Fisher's exact test, corrected for every comparison of the job. """
    description: str
    """ The proportion and its two values, in words. """
    name: str
    """ Its name. """
    fitted_median: float | None
    """ For a numeric column, its median in the fitted rows. """
    median: float | None
    """ Its median in the new rows. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        drifted = self.drifted

        effect_size = self.effect_size

        p_value = self.p_value

        description = self.description

        name = self.name

        fitted_median: float | None
        fitted_median = self.fitted_median

        median: float | None
        median = self.median

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "drifted": drifted,
                "effect_size": effect_size,
                "p_value": p_value,
                "description": description,
                "name": name,
                "fitted_median": fitted_median,
                "median": median,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"fitted_median": None, "median": None}
        d.update(src_dict)
        drifted = d.pop("drifted")

        effect_size = d.pop("effect_size")

        p_value = d.pop("p_value")

        description = d.pop("description")

        name = d.pop("name")

        def _parse_fitted_median(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        fitted_median = _parse_fitted_median(d.pop("fitted_median"))

        def _parse_median(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        median = _parse_median(d.pop("median"))

        column_drift = cls(
            drifted=drifted,
            effect_size=effect_size,
            p_value=p_value,
            description=description,
            name=name,
            fitted_median=fitted_median,
            median=median,
        )

        column_drift.additional_properties = d
        return column_drift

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
