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


T = TypeVar("T", bound="Genie")


@_attrs_define
class Genie:
    """Groups of any shape and of comparable size, from the minimum spanning tree.

    Unlike single linkage, it does not spend clusters on outliers. Every row gets a group.

    """

    name: Literal["genie"] = "genie"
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
    gini_threshold: float | Unset = 0.3
    """ While the Gini index of the cluster sizes exceeds this, a smallest cluster must merge next.
    Raise it for groups of very different sizes; 1 gives single linkage. """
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

        gini_threshold = self.gini_threshold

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
        if gini_threshold is not UNSET:
            field_dict["gini_threshold"] = gini_threshold

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["genie"], d.pop("name"))
        if name != "genie":
            raise ValueError(f"name must match const 'genie', got '{name}'")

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

        gini_threshold = d.pop("gini_threshold", UNSET)

        genie = cls(
            name=name,
            metric=metric,
            p=p,
            dtw_window=dtw_window,
            k=k,
            height=height,
            criterion=criterion,
            gini_threshold=gini_threshold,
        )

        genie.additional_properties = d
        return genie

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
