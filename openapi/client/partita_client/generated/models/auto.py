from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="Auto")


@_attrs_define
class Auto:
    """Runs the methods that suit the table, picks one and says why. It may find no clusters."""

    name: Literal["auto"] = "auto"
    """ The method. """
    k: ClusterRange | int | list[int] | None | Unset = UNSET
    """ The numbers of clusters to choose among. By default, as many as the data show. """
    screen_columns: bool | None | Unset = UNSET
    """ Whether it may exclude used columns that do not discriminate between clusters. By default it
    may, unless the spec gives `columns.use`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        name = self.name

        k: dict[str, Any] | int | list[int] | None | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        screen_columns: bool | None | Unset
        if isinstance(self.screen_columns, Unset):
            screen_columns = UNSET
        else:
            screen_columns = self.screen_columns

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if k is not UNSET:
            field_dict["k"] = k
        if screen_columns is not UNSET:
            field_dict["screen_columns"] = screen_columns

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["auto"], d.pop("name"))
        if name != "auto":
            raise ValueError(f"name must match const 'auto', got '{name}'")

        def _parse_k(data: object) -> ClusterRange | int | list[int] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_cluster_counts_type_2 = ClusterRange.from_dict(data)

                return componentsschemas_cluster_counts_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterRange | int | list[int] | None | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        def _parse_screen_columns(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        screen_columns = _parse_screen_columns(d.pop("screen_columns", UNSET))

        auto = cls(
            name=name,
            k=k,
            screen_columns=screen_columns,
        )

        auto.additional_properties = d
        return auto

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
