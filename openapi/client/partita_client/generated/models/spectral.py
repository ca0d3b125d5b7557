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


T = TypeVar("T", bound="Spectral")


@_attrs_define
class Spectral:
    """Groups of any shape, such as rings or crescents, with few neighbour edges between them."""

    name: Literal["spectral"] = "spectral"
    """ The method. """
    k: ClusterRange | int | list[int] | None | Unset = UNSET
    """ The number of clusters, or several to choose among. By default, from the eigengap. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several k. All of them favour convex clusters. """
    metric: VectorMetric | Unset = "euclidean"
    """ The distance between rows. `cosine` compares their directions, as suits embeddings. """
    neighbours: int | Unset = 10
    """ The number of nearest rows that each row is connected to. """
    graph_rows: int | Unset = 4000
    """ A table with over twice as many rows is represented by a sample of about this many. """
    n_starts: int | Unset = 10
    """ Starts of the k-means that groups the eigenvectors' rows. """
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

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        metric: str | Unset = UNSET
        if not isinstance(self.metric, Unset):
            metric = self.metric

        neighbours = self.neighbours

        graph_rows = self.graph_rows

        n_starts = self.n_starts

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
        if metric is not UNSET:
            field_dict["metric"] = metric
        if neighbours is not UNSET:
            field_dict["neighbours"] = neighbours
        if graph_rows is not UNSET:
            field_dict["graph_rows"] = graph_rows
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["spectral"], d.pop("name"))
        if name != "spectral":
            raise ValueError(f"name must match const 'spectral', got '{name}'")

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

        _metric = d.pop("metric", UNSET)
        metric: VectorMetric | Unset
        if isinstance(_metric, Unset):
            metric = UNSET
        else:
            metric = check_vector_metric(_metric)

        neighbours = d.pop("neighbours", UNSET)

        graph_rows = d.pop("graph_rows", UNSET)

        n_starts = d.pop("n_starts", UNSET)

        spectral = cls(
            name=name,
            k=k,
            criterion=criterion,
            metric=metric,
            neighbours=neighbours,
            graph_rows=graph_rows,
            n_starts=n_starts,
        )

        spectral.additional_properties = d
        return spectral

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
