from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="HdbscanModel")


@_attrs_define
class HdbscanModel:
    """The clusters that HDBSCAN selected from its condensed tree."""

    name: Literal["hdbscan"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    radii: list[float]
    """ The smallest radius, in prepared units, at which each cluster's rows are connected. """
    stabilities: list[float] | None
    """ Each cluster's excess of mass, as R's `cluster_scores`. Null for a cut at one radius. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        radii = self.radii

        stabilities: list[float] | None
        stabilities = self.stabilities

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "radii": radii,
                "stabilities": stabilities,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["hdbscan"], d.pop("name"))
        if name != "hdbscan":
            raise ValueError(f"name must match const 'hdbscan', got '{name}'")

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

        radii = d.pop("radii")

        def _parse_stabilities(data: object) -> list[float] | None:
            if data is None:
                return data
            return cast(list[float] | None, data)

        stabilities = _parse_stabilities(d.pop("stabilities"))

        hdbscan_model = cls(
            name=name,
            auto=auto,
            radii=radii,
            stabilities=stabilities,
        )

        hdbscan_model.additional_properties = d
        return hdbscan_model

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
