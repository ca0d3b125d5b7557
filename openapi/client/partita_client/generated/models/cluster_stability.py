from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.stability_verdict import StabilityVerdict, check_stability_verdict

T = TypeVar("T", bound="ClusterStability")


@_attrs_define
class ClusterStability:
    """The stability of one cluster under resampling."""

    jaccard: float | None
    """ Its mean best Jaccard index over the draws; null if no draw contained any of its rows. """
    dissolved: int
    """ The number of draws in which that index was 0.5 or less. """
    verdict: StabilityVerdict
    """ From 0.85, from 0.75, from 0.6, and below. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        jaccard: float | None
        jaccard = self.jaccard

        dissolved = self.dissolved

        verdict: str = self.verdict

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "jaccard": jaccard,
                "dissolved": dissolved,
                "verdict": verdict,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_jaccard(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        jaccard = _parse_jaccard(d.pop("jaccard"))

        dissolved = d.pop("dissolved")

        verdict = check_stability_verdict(d.pop("verdict"))

        cluster_stability = cls(
            jaccard=jaccard,
            dissolved=dissolved,
            verdict=verdict,
        )

        cluster_stability.additional_properties = d
        return cluster_stability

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
