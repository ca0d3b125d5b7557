from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.criterion import Criterion, check_criterion
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="Block")


@_attrs_define
class Block:
    """Groups of rows and of columns at once, for many columns on one scale: ratings, genes."""

    name: Literal["block"] = "block"
    """ The method. """
    k: ClusterRange | int | list[int] | Unset = UNSET
    """ The number of clusters, or several to choose among. Default: `{"min": 2, "max": 8}`. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several k. """
    n_starts: int | Unset = 10
    """ Random starts for each k; the best is kept. """
    max_iter: int | Unset = 1000
    """ The maximum number of iterations from one start. """
    column_k: int | None | Unset = UNSET
    """ The number of column clusters. By default, that from 2 to 8 with the highest silhouette. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        name = self.name

        k: dict[str, Any] | int | list[int] | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        n_starts = self.n_starts

        max_iter = self.max_iter

        column_k: int | None | Unset
        if isinstance(self.column_k, Unset):
            column_k = UNSET
        else:
            column_k = self.column_k

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if k is not UNSET:
            field_dict["k"] = k
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts
        if max_iter is not UNSET:
            field_dict["max_iter"] = max_iter
        if column_k is not UNSET:
            field_dict["column_k"] = column_k

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["block"], d.pop("name"))
        if name != "block":
            raise ValueError(f"name must match const 'block', got '{name}'")

        def _parse_k(data: object) -> ClusterRange | int | list[int] | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_cluster_counts_type_2 = ClusterRange.from_dict(data)

                return componentsschemas_cluster_counts_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterRange | int | list[int] | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        _criterion = d.pop("criterion", UNSET)
        criterion: Criterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_criterion(_criterion)

        n_starts = d.pop("n_starts", UNSET)

        max_iter = d.pop("max_iter", UNSET)

        def _parse_column_k(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        column_k = _parse_column_k(d.pop("column_k", UNSET))

        block = cls(
            name=name,
            k=k,
            criterion=criterion,
            n_starts=n_starts,
            max_iter=max_iter,
            column_k=column_k,
        )

        block.additional_properties = d
        return block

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
