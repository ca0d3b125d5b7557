from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.cluster_share import ClusterShare


T = TypeVar("T", bound="ShareDrift")


@_attrs_define
class ShareDrift:
    """The clusters' shares."""

    drifted: bool
    """ Whether the difference is both significant and large enough to matter. """
    effect_size: float
    """ Cohen's h for that proportion: 0.2 is small, 0.5 medium and 0.8 large. """
    p_value: float
    """ An upper bound by Fisher's exact test, corrected for every comparison of the job. """
    description: str
    """ The proportion and its two values, in words. """
    clusters: list[ClusterShare]
    """ In label order, then the noise if either table has any. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        drifted = self.drifted

        effect_size = self.effect_size

        p_value = self.p_value

        description = self.description

        clusters = []
        for clusters_item_data in self.clusters:
            clusters_item = clusters_item_data.to_dict()
            clusters.append(clusters_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "drifted": drifted,
                "effect_size": effect_size,
                "p_value": p_value,
                "description": description,
                "clusters": clusters,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_share import ClusterShare  # noqa: PLC0415

        d = dict(src_dict)
        drifted = d.pop("drifted")

        effect_size = d.pop("effect_size")

        p_value = d.pop("p_value")

        description = d.pop("description")

        clusters = []
        _clusters = d.pop("clusters")
        for clusters_item_data in _clusters:
            clusters_item = ClusterShare.from_dict(clusters_item_data)

            clusters.append(clusters_item)

        share_drift = cls(
            drifted=drifted,
            effect_size=effect_size,
            p_value=p_value,
            description=description,
            clusters=clusters,
        )

        share_drift.additional_properties = d
        return share_drift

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
