from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice
    from ..models.edge import Edge


T = TypeVar("T", bound="AdditiveTreeModel")


@_attrs_define
class AdditiveTreeModel:
    """A tree in which the path length between two rows approximates their distance."""

    name: Literal["additive_tree"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    edges: list[Edge]
    """ The branches. The root is at the midpoint of the longest path. """
    newick: str
    """ The same tree as Newick text. Leaves are named by 0-based input row index. """
    variance_explained: float
    """ The fraction of the distances' variance that the path lengths explain. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        edges = []
        for edges_item_data in self.edges:
            edges_item = edges_item_data.to_dict()
            edges.append(edges_item)

        newick = self.newick

        variance_explained = self.variance_explained

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "edges": edges,
                "newick": newick,
                "variance_explained": variance_explained,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415
        from ..models.edge import Edge  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None}
        d.update(src_dict)
        name = cast(Literal["additive_tree"], d.pop("name"))
        if name != "additive_tree":
            raise ValueError(f"name must match const 'additive_tree', got '{name}'")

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

        edges = []
        _edges = d.pop("edges")
        for edges_item_data in _edges:
            edges_item = Edge.from_dict(edges_item_data)

            edges.append(edges_item)

        newick = d.pop("newick")

        variance_explained = d.pop("variance_explained")

        additive_tree_model = cls(
            name=name,
            auto=auto,
            edges=edges,
            newick=newick,
            variance_explained=variance_explained,
        )

        additive_tree_model.additional_properties = d
        return additive_tree_model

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
