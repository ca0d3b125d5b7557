from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="ModalModel")


@_attrs_define
class ModalModel:
    """The modes of the density, and the tree in which they merge."""

    name: Literal["modal"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    bandwidth: list[float]
    """ The kernel's standard deviation in each used column, in prepared units. """
    modes: list[int]
    """ The densest row of each cluster's core, as a 0-based input row index. """
    log_densities: list[float]
    """ The natural logarithm of the density at each of those rows. """
    core_sizes: list[int]
    """ The number of rows in each cluster just before it merges with another. """
    tree: list[list[float]]
    """ The cluster tree as SciPy's linkage matrix, with clusters as leaves. A height is the
    fraction of the rows that are denser than the saddle. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        bandwidth = self.bandwidth

        modes = self.modes

        log_densities = self.log_densities

        core_sizes = self.core_sizes

        tree = self.tree

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "bandwidth": bandwidth,
                "modes": modes,
                "log_densities": log_densities,
                "core_sizes": core_sizes,
                "tree": tree,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["modal"], d.pop("name"))
        if name != "modal":
            raise ValueError(f"name must match const 'modal', got '{name}'")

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

        bandwidth = d.pop("bandwidth")

        modes = d.pop("modes")

        log_densities = d.pop("log_densities")

        core_sizes = d.pop("core_sizes")

        tree = d.pop("tree")

        modal_model = cls(
            name=name,
            auto=auto,
            bandwidth=bandwidth,
            modes=modes,
            log_densities=log_densities,
            core_sizes=core_sizes,
            tree=tree,
        )

        modal_model.additional_properties = d
        return modal_model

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
