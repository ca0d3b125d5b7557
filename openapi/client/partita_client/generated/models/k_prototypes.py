from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define

from ..models.k_prototypes_criterion import KPrototypesCriterion, check_k_prototypes_criterion
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="KPrototypes")


@_attrs_define
class KPrototypes:
    """k-means for large tables of numbers and categories. With categories alone it is k-modes."""

    name: Literal["kprototypes"] | Unset = "kprototypes"
    """ The method. """
    k: ClusterRange | int | list[int] | Unset = UNSET
    """ A number of clusters, a list of them, or a range. """
    criterion: KPrototypesCriterion | Unset = "silhouette"
    """ The criterion that selects among several k. """
    n_starts: int | Unset = 10
    """ Random starts for each k; the best is kept. """
    max_iter: int | Unset = 1000
    """ The maximum number of iterations from one start. """
    category_weight: float | None | Unset = UNSET
    """ The cost of one mismatch, in squared prepared units. By default, the mean variance of the
    numeric columns over the mean Gini impurity of the categories. """

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        name = self.name

        k: dict[str, Any] | int | list[int] | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, list):
            k = self.k

        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        n_starts = self.n_starts

        max_iter = self.max_iter

        category_weight: float | None | Unset
        if isinstance(self.category_weight, Unset):
            category_weight = UNSET
        else:
            category_weight = self.category_weight

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if name is not UNSET:
            field_dict["name"] = name
        if k is not UNSET:
            field_dict["k"] = k
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts
        if max_iter is not UNSET:
            field_dict["max_iter"] = max_iter
        if category_weight is not UNSET:
            field_dict["category_weight"] = category_weight

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["kprototypes"] | Unset, d.pop("name", UNSET))
        if name != "kprototypes" and not isinstance(name, Unset):
            raise ValueError(f"name must match const 'kprototypes', got '{name}'")

        def _parse_k(data: object) -> ClusterRange | int | list[int] | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                componentsschemas_cluster_counts_type_1 = cast(list[int], data)

                return componentsschemas_cluster_counts_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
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
        criterion: KPrototypesCriterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_k_prototypes_criterion(_criterion)

        n_starts = d.pop("n_starts", UNSET)

        max_iter = d.pop("max_iter", UNSET)

        def _parse_category_weight(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        category_weight = _parse_category_weight(d.pop("category_weight", UNSET))

        k_prototypes = cls(
            name=name,
            k=k,
            criterion=criterion,
            n_starts=n_starts,
            max_iter=max_iter,
            category_weight=category_weight,
        )

        return k_prototypes
