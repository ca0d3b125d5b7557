from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.column_metric import ColumnMetric, check_column_metric
from ..models.criterion import Criterion, check_criterion
from ..models.hierarchical_axis import HierarchicalAxis, check_hierarchical_axis
from ..models.linkage import Linkage, check_linkage
from ..models.metric import Metric, check_metric
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="Hierarchical")


@_attrs_define
class Hierarchical:
    """A tree of nested clusters, built by repeatedly merging the two nearest.

    Choose it to see the structure at every scale, or to cut again without a new fit.

    """

    name: Literal["hierarchical"] = "hierarchical"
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
    k: ClusterRange | int | list[int] | None | Unset = UNSET
    """ The number of clusters, or several to select from. Without `height`, 2 to 8 by default. """
    height: float | None | Unset = UNSET
    """ Cut at this height instead of by `k`: a subtree with no higher merge is one cluster. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several values of `k`. """
    linkage: Linkage | None | Unset = UNSET
    """ The distance between clusters. By default `ward` (R's `ward.D2`), or `average` where the
    metric is not Euclidean. `weighted` is R's `mcquitty`. """
    axis: HierarchicalAxis | Unset = "rows"
    """ What to cluster. For `columns` the default metric is `correlation`. `both` labels the rows,
    and adds a tree of the columns with the same linkage. """
    column_k: int | None | Unset = UNSET
    """ With `axis: both`, the number of column clusters. By default, that from 2 to 8 with the
    highest silhouette. """
    column_metric: ColumnMetric | None | Unset = UNSET
    """ With `axis: both`, the distance between columns. By default `metric` if it is one of these,
    and otherwise `euclidean`. """
    optimal_ordering: bool | Unset = False
    """ Whether to order the leaves so that the sum of the distances between neighbours is least.
    It takes memory n² and time n³, and changes no cluster. """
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

        k: dict[str, Any] | int | list[int] | None | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        height: float | None | Unset
        if isinstance(self.height, Unset):
            height = UNSET
        else:
            height = self.height

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        linkage: None | str | Unset
        if isinstance(self.linkage, Unset):
            linkage = UNSET
        elif isinstance(self.linkage, str):
            linkage = self.linkage
        else:
            linkage = self.linkage

        axis: str | Unset = UNSET
        if not isinstance(self.axis, Unset):
            axis = self.axis

        column_k: int | None | Unset
        if isinstance(self.column_k, Unset):
            column_k = UNSET
        else:
            column_k = self.column_k

        column_metric: None | str | Unset
        if isinstance(self.column_metric, Unset):
            column_metric = UNSET
        elif isinstance(self.column_metric, str):
            column_metric = self.column_metric
        else:
            column_metric = self.column_metric

        optimal_ordering = self.optimal_ordering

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
        if k is not UNSET:
            field_dict["k"] = k
        if height is not UNSET:
            field_dict["height"] = height
        if criterion is not UNSET:
            field_dict["criterion"] = criterion
        if linkage is not UNSET:
            field_dict["linkage"] = linkage
        if axis is not UNSET:
            field_dict["axis"] = axis
        if column_k is not UNSET:
            field_dict["column_k"] = column_k
        if column_metric is not UNSET:
            field_dict["column_metric"] = column_metric
        if optimal_ordering is not UNSET:
            field_dict["optimal_ordering"] = optimal_ordering

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["hierarchical"], d.pop("name"))
        if name != "hierarchical":
            raise ValueError(f"name must match const 'hierarchical', got '{name}'")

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

        def _parse_height(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        height = _parse_height(d.pop("height", UNSET))

        _criterion = d.pop("criterion", UNSET)
        criterion: Criterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_criterion(_criterion)

        def _parse_linkage(data: object) -> Linkage | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                linkage_type_0 = check_linkage(data)

                return linkage_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(Linkage | None | Unset, data)

        linkage = _parse_linkage(d.pop("linkage", UNSET))

        _axis = d.pop("axis", UNSET)
        axis: HierarchicalAxis | Unset
        if isinstance(_axis, Unset):
            axis = UNSET
        else:
            axis = check_hierarchical_axis(_axis)

        def _parse_column_k(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        column_k = _parse_column_k(d.pop("column_k", UNSET))

        def _parse_column_metric(data: object) -> ColumnMetric | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                column_metric_type_0 = check_column_metric(data)

                return column_metric_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ColumnMetric | None | Unset, data)

        column_metric = _parse_column_metric(d.pop("column_metric", UNSET))

        optimal_ordering = d.pop("optimal_ordering", UNSET)

        hierarchical = cls(
            name=name,
            metric=metric,
            p=p,
            dtw_window=dtw_window,
            k=k,
            height=height,
            criterion=criterion,
            linkage=linkage,
            axis=axis,
            column_k=column_k,
            column_metric=column_metric,
            optimal_ordering=optimal_ordering,
        )

        hierarchical.additional_properties = d
        return hierarchical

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
