from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="OutlierDrift")


@_attrs_define
class OutlierDrift:
    """The outlier scores. Those of the fitted rows are uniform from 0 to 1."""

    drifted: bool
    """ Whether the difference is both significant and large enough to matter. """
    effect_size: float
    """ Cohen's h for that proportion: 0.2 is small, 0.5 medium and 0.8 large. """
    p_value: float
    """ An upper bound by Fisher's exact test, corrected for every comparison of the job. """
    description: str
    """ The proportion and its two values, in words. """
    mean: float
    """ Their mean in the new rows: about 0.5 without drift. """
    outlier_share: float
    """ The fraction of the new rows that score above 0.99: about 0.01 without drift. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        drifted = self.drifted

        effect_size = self.effect_size

        p_value = self.p_value

        description = self.description

        mean = self.mean

        outlier_share = self.outlier_share

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "drifted": drifted,
                "effect_size": effect_size,
                "p_value": p_value,
                "description": description,
                "mean": mean,
                "outlier_share": outlier_share,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        drifted = d.pop("drifted")

        effect_size = d.pop("effect_size")

        p_value = d.pop("p_value")

        description = d.pop("description")

        mean = d.pop("mean")

        outlier_share = d.pop("outlier_share")

        outlier_drift = cls(
            drifted=drifted,
            effect_size=effect_size,
            p_value=p_value,
            description=description,
            mean=mean,
            outlier_share=outlier_share,
        )

        outlier_drift.additional_properties = d
        return outlier_drift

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
