from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.criterion import Criterion, check_criterion
from ..models.vector_metric import VectorMetric, check_vector_metric
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="Leiden")


@_attrs_define
class Leiden:
    """Communities of the nearest-neighbour graph, for embeddings and other wide numeric tables."""

    name: Literal["leiden"] = "leiden"
    """ The method. """
    resolution: float | Unset = 1.0
    """ A higher resolution gives more, smaller clusters. With `k`, the search starts from it. """
    k: ClusterRange | int | list[int] | None | Unset = UNSET
    """ The number of clusters, or several to choose among. By default, `resolution` decides. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several k. """
    metric: None | Unset | VectorMetric = UNSET
    """ The distance between rows. By default `cosine` for a vector column of at least 16 elements,
    and otherwise `euclidean`. """
    neighbours: int | None | Unset = UNSET
    """ The number of nearest rows that each row is connected to. By default 30, or the square root
    of the row count if that is lower. """
    adapt_metric: bool | Unset = False
    """ Partition a second time, after adding neighbours under a distance that gives less weight to
    the variation within the first partition's communities. """
    graph_rows: int | Unset = 20000
    """ A larger table is represented by a random sample of this many rows. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        name = self.name

        resolution = self.resolution

        k: dict[str, Any] | int | list[int] | None | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        metric: None | str | Unset
        if isinstance(self.metric, Unset):
            metric = UNSET
        elif isinstance(self.metric, str):
            metric = self.metric
        else:
            metric = self.metric

        neighbours: int | None | Unset
        if isinstance(self.neighbours, Unset):
            neighbours = UNSET
        else:
            neighbours = self.neighbours

        adapt_metric = self.adapt_metric

        graph_rows = self.graph_rows

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if resolution is not UNSET:
            field_dict["resolution"] = resolution
        if k is not UNSET:
            field_dict["k"] = k
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if metric is not UNSET:
            field_dict["metric"] = metric
        if neighbours is not UNSET:
            field_dict["neighbours"] = neighbours
        if adapt_metric is not UNSET:
            field_dict["adapt_metric"] = adapt_metric
        if graph_rows is not UNSET:
            field_dict["graph_rows"] = graph_rows

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["leiden"], d.pop("name"))
        if name != "leiden":
            raise ValueError(f"name must match const 'leiden', got '{name}'")

        resolution = d.pop("resolution", UNSET)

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

        _criterion = d.pop("criterion", UNSET)
        criterion: Criterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_criterion(_criterion)

        def _parse_metric(data: object) -> None | Unset | VectorMetric:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                metric_type_0 = check_vector_metric(data)

                return metric_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Unset | VectorMetric, data)

        metric = _parse_metric(d.pop("metric", UNSET))

        def _parse_neighbours(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        neighbours = _parse_neighbours(d.pop("neighbours", UNSET))

        adapt_metric = d.pop("adapt_metric", UNSET)

        graph_rows = d.pop("graph_rows", UNSET)

        leiden = cls(
            name=name,
            resolution=resolution,
            k=k,
            criterion=criterion,
            metric=metric,
            neighbours=neighbours,
            adapt_metric=adapt_metric,
            graph_rows=graph_rows,
        )

        leiden.additional_properties = d
        return leiden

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
