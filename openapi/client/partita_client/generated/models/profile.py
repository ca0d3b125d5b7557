from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.cluster_profile import ClusterProfile
    from ..models.column_profile import ColumnProfile
    from ..models.discriminant_axis import DiscriminantAxis


T = TypeVar("T", bound="Profile")


@_attrs_define
class Profile:
    """What each cluster is, in the units of the input. Row weights count throughout."""

    clusters: list[ClusterProfile]
    """ In label order. """
    noise: ClusterProfile | None
    """ The rows labelled -1, if there are any. """
    columns: list[ColumnProfile]
    """ The used and illustrative columns, those that separate the clusters most first. """
    axes: list[DiscriminantAxis]
    """ The leading discriminant axes. """
    notes: list[str]
    """ What was omitted, or computed from a sample. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_profile import ClusterProfile  # noqa: PLC0415

        clusters = []
        for clusters_item_data in self.clusters:
            clusters_item = clusters_item_data.to_dict()
            clusters.append(clusters_item)

        noise: dict[str, Any] | None
        if isinstance(self.noise, ClusterProfile):
            noise = self.noise.to_dict()
        else:
            noise = self.noise

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        axes = []
        for axes_item_data in self.axes:
            axes_item = axes_item_data.to_dict()
            axes.append(axes_item)

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "clusters": clusters,
                "noise": noise,
                "columns": columns,
                "axes": axes,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_profile import ClusterProfile  # noqa: PLC0415
        from ..models.column_profile import ColumnProfile  # noqa: PLC0415
        from ..models.discriminant_axis import DiscriminantAxis  # noqa: PLC0415

        d: dict[str, Any] = {"noise": None, "axes": [], "notes": []}
        d.update(src_dict)
        clusters = []
        _clusters = d.pop("clusters")
        for clusters_item_data in _clusters:
            clusters_item = ClusterProfile.from_dict(clusters_item_data)

            clusters.append(clusters_item)

        def _parse_noise(data: object) -> ClusterProfile | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                noise_type_0 = ClusterProfile.from_dict(data)

                return noise_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterProfile | None, data)

        noise = _parse_noise(d.pop("noise"))

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = ColumnProfile.from_dict(columns_item_data)

            columns.append(columns_item)

        axes = []
        _axes = d.pop("axes")
        for axes_item_data in _axes:
            axes_item = DiscriminantAxis.from_dict(axes_item_data)

            axes.append(axes_item)

        notes = d.pop("notes")

        profile = cls(
            clusters=clusters,
            noise=noise,
            columns=columns,
            axes=axes,
            notes=notes,
        )

        profile.additional_properties = d
        return profile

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
