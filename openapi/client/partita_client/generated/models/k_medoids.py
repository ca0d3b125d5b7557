from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.criterion import Criterion, check_criterion
from ..models.metric import Metric, check_metric
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="KMedoids")


@_attrs_define
class KMedoids:
    """Clusters around k rows of the table, under any metric (PAM, and CLARA for large tables).

    Choose it for mixed columns, for data with outliers, or when each centre must be an actual row.

    """

    name: Literal["kmedoids"] = "kmedoids"
    """ The method. """
    metric: Metric | None | Unset = UNSET
    """ The distance metric. By default `euclidean`, or `gower` if a used column is categorical.
    `haversine` takes latitude and longitude in degrees, and gives kilometres. `dtw` is dynamic
    time warping, which reads the used columns in their order as a series. With `precomputed`
    the used columns are a symmetric distance matrix, in which column j corresponds to row j. """
    p: float | None | Unset = UNSET
    """ The exponent of the `minkowski` metric; 2 by default. """
    dtw_window: int | None | Unset = UNSET
    """ The Sakoe-Chiba radius of the `dtw` metric: a value is only matched to those at most this
    many columns away. 0 gives Euclidean distance. By default there is no limit. """
    min_cluster_size: int | None | Unset = UNSET
    """ The minimum number of rows in a cluster, whatever their weights. By default, 1. """
    max_cluster_size: int | None | Unset = UNSET
    """ The maximum number of rows in a cluster, whatever their weights. By default, no limit.
    Predict keeps the boundaries that the limits gave, but does not count the new rows. """
    k: ClusterRange | int | list[int] | Unset = UNSET
    """ The number of clusters, or several to select from. Default: `{"min": 2, "max": 8}`. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several values of `k`. """
    n_starts: int | Unset = 5
    """ The number of starts; the lowest cost is kept. Up to 1,000 rows, the first is PAM. """
    sample_size: int | Unset = 20000
    """ A table with more rows is searched on a seeded sample of this size, or of 5 rows for each
    medoid if that is more. Every row is then assigned. Time grows with its square. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        name = self.name

        metric: None | str | Unset
        if isinstance(self.metric, Unset):
            metric = UNSET
        elif isinstance(self.metric, str):
            metric = self.metric
        else:
            metric = self.metric

        p: float | None | Unset
        if isinstance(self.p, Unset):
            p = UNSET
        else:
            p = self.p

        dtw_window: int | None | Unset
        if isinstance(self.dtw_window, Unset):
            dtw_window = UNSET
        else:
            dtw_window = self.dtw_window

        min_cluster_size: int | None | Unset
        if isinstance(self.min_cluster_size, Unset):
            min_cluster_size = UNSET
        else:
            min_cluster_size = self.min_cluster_size

        max_cluster_size: int | None | Unset
        if isinstance(self.max_cluster_size, Unset):
            max_cluster_size = UNSET
        else:
            max_cluster_size = self.max_cluster_size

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

        sample_size = self.sample_size

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if metric is not UNSET:
            field_dict["metric"] = metric
        if p is not UNSET:
            field_dict["p"] = p
        if dtw_window is not UNSET:
            field_dict["dtw_window"] = dtw_window
        if min_cluster_size is not UNSET:
            field_dict["min_cluster_size"] = min_cluster_size
        if max_cluster_size is not UNSET:
            field_dict["max_cluster_size"] = max_cluster_size
        if k is not UNSET:
            field_dict["k"] = k
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if n_starts is not UNSET:
            field_dict["n_starts"] = n_starts
        if sample_size is not UNSET:
            field_dict["sample_size"] = sample_size

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["kmedoids"], d.pop("name"))
        if name != "kmedoids":
            raise ValueError(f"name must match const 'kmedoids', got '{name}'")

        def _parse_metric(data: object) -> Metric | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                metric_type_0 = check_metric(data)

                return metric_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(Metric | None | Unset, data)

        metric = _parse_metric(d.pop("metric", UNSET))

        def _parse_p(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        p = _parse_p(d.pop("p", UNSET))

        def _parse_dtw_window(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        dtw_window = _parse_dtw_window(d.pop("dtw_window", UNSET))

        def _parse_min_cluster_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        min_cluster_size = _parse_min_cluster_size(d.pop("min_cluster_size", UNSET))

        def _parse_max_cluster_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        max_cluster_size = _parse_max_cluster_size(d.pop("max_cluster_size", UNSET))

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

        sample_size = d.pop("sample_size", UNSET)

        k_medoids = cls(
            name=name,
            metric=metric,
            p=p,
            dtw_window=dtw_window,
            min_cluster_size=min_cluster_size,
            max_cluster_size=max_cluster_size,
            k=k,
            criterion=criterion,
            n_starts=n_starts,
            sample_size=sample_size,
        )

        k_medoids.additional_properties = d
        return k_medoids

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
