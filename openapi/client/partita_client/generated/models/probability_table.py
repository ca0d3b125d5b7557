from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Probabilities")


@_attrs_define
class Probabilities:
    """Soft memberships, for each input row. An unclustered row's are null."""

    probabilities: list[list[float | None]]
    """ One entry a cluster. The remainder up to 1 is the probability of noise. """
    uncertainty: list[float | None]
    """ 1 minus the probability of the row's own label. """
    cluster_names: dict[str, str]
    """ Your names for the clusters, by label. Absent if there are none. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        probabilities = self.probabilities

        uncertainty = self.uncertainty

        cluster_names = self.cluster_names

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "probabilities": probabilities,
                "uncertainty": uncertainty,
                "cluster_names": cluster_names,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {"cluster_names": {}}
        d.update(src_dict)
        probabilities = d.pop("probabilities")

        uncertainty = d.pop("uncertainty")

        cluster_names = d.pop("cluster_names")

        probability_table = cls(
            probabilities=probabilities,
            uncertainty=uncertainty,
            cluster_names=cluster_names,
        )

        probability_table.additional_properties = d
        return probability_table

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
