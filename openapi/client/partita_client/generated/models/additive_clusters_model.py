from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="AdditiveClustersModel")


@_attrs_define
class AdditiveClustersModel:
    """The similarity of two rows (the maximum distance minus their distance) is fitted as
    `constant` plus the weights of the clusters that contain both.

    """

    name: Literal["additive_clusters"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    memberships: list[list[int]]
    """ Each cluster's members, as 0-based input row indices. A row may be in several or in none. """
    weights: list[float]
    """ The similarity that each cluster adds to every pair of its members. """
    constant: float
    """ The similarity of two rows that share no cluster. """
    variance_explained: float
    """ The fraction of the similarities' variance that the model explains. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        memberships = self.memberships

        weights = self.weights

        constant = self.constant

        variance_explained = self.variance_explained

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "memberships": memberships,
                "weights": weights,
                "constant": constant,
                "variance_explained": variance_explained,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["additive_clusters"], d.pop("name"))
        if name != "additive_clusters":
            raise ValueError(f"name must match const 'additive_clusters', got '{name}'")

        def _parse_auto(data: object) -> AutoChoice | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                auto_type_0 = AutoChoice.from_dict(data)

                return auto_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(AutoChoice | None, data)

        auto = _parse_auto(d.pop("auto"))

        memberships = d.pop("memberships")

        weights = d.pop("weights")

        constant = d.pop("constant")

        variance_explained = d.pop("variance_explained")

        additive_clusters_model = cls(
            name=name,
            auto=auto,
            memberships=memberships,
            weights=weights,
            constant=constant,
            variance_explained=variance_explained,
        )

        additive_clusters_model.additional_properties = d
        return additive_clusters_model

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
