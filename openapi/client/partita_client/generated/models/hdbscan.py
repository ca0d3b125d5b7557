from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.hdbscan_selection import HdbscanSelection, check_hdbscan_selection
from ..models.metric import Metric, check_metric
from ..types import UNSET, Unset

T = TypeVar("T", bound="Hdbscan")


@_attrs_define
class Hdbscan:
    """Groups of any shape and differing density, with sparse rows as noise. It finds k itself."""

    name: Literal["hdbscan"] = "hdbscan"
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
    """ The minimum rows in a cluster. By default the square root of the row count, at least 5. """
    min_points: int | None | Unset = UNSET
    """ A row's core distance is the radius that contains this many rows, itself included. By
    default `min_cluster_size` (up to 1,000) if you give that, and otherwise from 5 to 10. """
    selection: HdbscanSelection | Unset = "excess_of_mass"
    """ Select the most stable clusters of the condensed tree, or its leaves. """
    k: int | None | Unset = UNSET
    """ If the selection has another number of clusters, cut at the largest radius that gives k. """
    height: float | None | Unset = UNSET
    """ Cut at this radius instead: DBSCAN without border rows or small clusters. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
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

        min_points: int | None | Unset
        if isinstance(self.min_points, Unset):
            min_points = UNSET
        else:
            min_points = self.min_points

        selection: str | Unset = UNSET
        if not isinstance(self.selection, Unset):
            selection = self.selection

        k: int | None | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        else:
            k = self.k

        height: float | None | Unset
        if isinstance(self.height, Unset):
            height = UNSET
        else:
            height = self.height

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
        if min_points is not UNSET:
            field_dict["min_points"] = min_points
        if selection is not UNSET:
            field_dict["selection"] = selection
        if k is not UNSET:
            field_dict["k"] = k
        if height is not UNSET:
            field_dict["height"] = height

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = cast(Literal["hdbscan"], d.pop("name"))
        if name != "hdbscan":
            raise ValueError(f"name must match const 'hdbscan', got '{name}'")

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

        def _parse_min_points(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        min_points = _parse_min_points(d.pop("min_points", UNSET))

        _selection = d.pop("selection", UNSET)
        selection: HdbscanSelection | Unset
        if isinstance(_selection, Unset):
            selection = UNSET
        else:
            selection = check_hdbscan_selection(_selection)

        def _parse_k(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        def _parse_height(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        height = _parse_height(d.pop("height", UNSET))

        hdbscan = cls(
            name=name,
            metric=metric,
            p=p,
            dtw_window=dtw_window,
            min_cluster_size=min_cluster_size,
            min_points=min_points,
            selection=selection,
            k=k,
            height=height,
        )

        hdbscan.additional_properties = d
        return hdbscan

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
