from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="KMedoidsModel")


@_attrs_define
class KMedoidsModel:
    """The medoids: one representative row per cluster."""

    name: Literal["kmedoids"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    medoids: list[int]
    """ Each cluster's medoid, as a 0-based input row index. """
    cost: float
    """ The sum of the distances from all rows to their medoids. R's `pam` prints the mean. """
    sampled_rows: int | None
    """ The size of the seeded sample that was searched for medoids; null if all rows were. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        medoids = self.medoids

        cost = self.cost

        sampled_rows: int | None
        sampled_rows = self.sampled_rows

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "medoids": medoids,
                "cost": cost,
                "sampled_rows": sampled_rows,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["kmedoids"], d.pop("name"))
        if name != "kmedoids":
            raise ValueError(f"name must match const 'kmedoids', got '{name}'")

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

        medoids = d.pop("medoids")

        cost = d.pop("cost")

        def _parse_sampled_rows(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        sampled_rows = _parse_sampled_rows(d.pop("sampled_rows"))

        k_medoids_model = cls(
            name=name,
            auto=auto,
            medoids=medoids,
            cost=cost,
            sampled_rows=sampled_rows,
        )

        k_medoids_model.additional_properties = d
        return k_medoids_model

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
