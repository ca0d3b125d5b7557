from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.cluster_structure import ClusterStructure, check_cluster_structure

if TYPE_CHECKING:
    from ..models.alternative import Alternative
    from ..models.tried import Tried


T = TypeVar("T", bound="AutoChoice")


@_attrs_define
class AutoChoice:
    """How `auto` came to its answer."""

    tried: list[Tried]
    """ The methods that it ran. """
    reason: str
    """ Why this clustering was chosen, in plain words. """
    cluster_structure: ClusterStructure | None
    """ `distinct`: density valleys separate the clusters. `overlapping`: there is more than one
    population, but no clear valley between some clusters. `none`: one population explains the
    data. Null for a distance matrix, and in a result of version 0.1. """
    alternatives: list[Alternative]
    """ Coarser and finer clusterings, best first. `select` takes one by `alternative_index`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        tried = []
        for tried_item_data in self.tried:
            tried_item = tried_item_data.to_dict()
            tried.append(tried_item)

        reason = self.reason

        cluster_structure: None | str
        if isinstance(self.cluster_structure, str):
            cluster_structure = self.cluster_structure
        else:
            cluster_structure = self.cluster_structure

        alternatives = []
        for alternatives_item_data in self.alternatives:
            alternatives_item = alternatives_item_data.to_dict()
            alternatives.append(alternatives_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "tried": tried,
                "reason": reason,
                "cluster_structure": cluster_structure,
                "alternatives": alternatives,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.alternative import Alternative  # noqa: PLC0415
        from ..models.tried import Tried  # noqa: PLC0415

        d: dict[str, Any] = {"cluster_structure": None, "alternatives": []}
        d.update(src_dict)
        tried = []
        _tried = d.pop("tried")
        for tried_item_data in _tried:
            tried_item = Tried.from_dict(tried_item_data)

            tried.append(tried_item)

        reason = d.pop("reason")

        def _parse_cluster_structure(data: object) -> ClusterStructure | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                cluster_structure_type_0 = check_cluster_structure(data)

                return cluster_structure_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterStructure | None, data)

        cluster_structure = _parse_cluster_structure(d.pop("cluster_structure"))

        alternatives = []
        _alternatives = d.pop("alternatives")
        for alternatives_item_data in _alternatives:
            alternatives_item = Alternative.from_dict(alternatives_item_data)

            alternatives.append(alternatives_item)

        auto_choice = cls(
            tried=tried,
            reason=reason,
            cluster_structure=cluster_structure,
            alternatives=alternatives,
        )

        auto_choice.additional_properties = d
        return auto_choice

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
