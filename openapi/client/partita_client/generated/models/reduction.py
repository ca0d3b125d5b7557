from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.reduction_method import ReductionMethod, check_reduction_method
from ..types import UNSET, Unset

T = TypeVar("T", bound="Reduction")


@_attrs_define
class Reduction:
    """A projection to a few columns. It is fitted once, and predict applies it to new rows."""

    method: ReductionMethod
    """ `pca` keeps the directions of greatest variance. `umap` keeps each row's neighbours, by
    cosine distance for a vector, and suits a density method on embeddings. """
    n_components: int | None | Unset = UNSET
    """ The number of columns to produce. By default 50 for `pca` and 5 for `umap`, or fewer for a
    smaller table. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        method: str = self.method

        n_components: int | None | Unset
        if isinstance(self.n_components, Unset):
            n_components = UNSET
        else:
            n_components = self.n_components

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "method": method,
            }
        )
        if n_components is not UNSET:
            field_dict["n_components"] = n_components

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        method = check_reduction_method(d.pop("method"))

        def _parse_n_components(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        n_components = _parse_n_components(d.pop("n_components", UNSET))

        reduction = cls(
            method=method,
            n_components=n_components,
        )

        reduction.additional_properties = d
        return reduction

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
