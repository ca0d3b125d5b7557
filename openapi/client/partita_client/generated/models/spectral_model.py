from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="SpectralModel")


@_attrs_define
class SpectralModel:
    """The neighbour graph that was partitioned."""

    name: Literal["spectral"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    eigenvalues: list[float]
    """ The lowest of its normalised Laplacian. An eigengap after the kth suggests k clusters. """
    components: int
    """ The number of connected components. """
    graph_rows: int
    """ The number of nodes, which are distinct rows. Other rows take the nearest node's label. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        eigenvalues = self.eigenvalues

        components = self.components

        graph_rows = self.graph_rows

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "eigenvalues": eigenvalues,
                "components": components,
                "graph_rows": graph_rows,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["spectral"], d.pop("name"))
        if name != "spectral":
            raise ValueError(f"name must match const 'spectral', got '{name}'")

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

        eigenvalues = d.pop("eigenvalues")

        components = d.pop("components")

        graph_rows = d.pop("graph_rows")

        spectral_model = cls(
            name=name,
            auto=auto,
            eigenvalues=eigenvalues,
            components=components,
            graph_rows=graph_rows,
        )

        spectral_model.additional_properties = d
        return spectral_model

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
