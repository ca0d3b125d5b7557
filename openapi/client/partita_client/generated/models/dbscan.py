from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.metric import Metric, check_metric
from ..types import UNSET, Unset

T = TypeVar("T", bound="Dbscan")


@_attrs_define
class Dbscan:
    """Groups of any shape and of similar density, with sparse rows as noise. It finds k itself."""

    name: Literal["dbscan"] = "dbscan"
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
    eps: float | None | Unset = UNSET
    """ The radius of a row's neighbourhood, in prepared units. By default it is estimated as
    a radius at which the large clusters are stable. """
    min_points: int | None | Unset = UNSET
    """ A row is a core row when this many rows, itself included, are within `eps`. By default 5,
    or the base-2 logarithm of the number of rows if that is more and `eps` is omitted. """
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

        eps: float | None | Unset
        if isinstance(self.eps, Unset):
            eps = UNSET
        else:
            eps = self.eps

        min_points: int | None | Unset
        if isinstance(self.min_points, Unset):
            min_points = UNSET
        else:
            min_points = self.min_points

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
        if eps is not UNSET:
            field_dict["eps"] = eps
        if min_points is not UNSET:
            field_dict["min_points"] = min_points

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = cast(Literal["dbscan"], d.pop("name"))
        if name != "dbscan":
            raise ValueError(f"name must match const 'dbscan', got '{name}'")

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

        def _parse_eps(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        eps = _parse_eps(d.pop("eps", UNSET))

        def _parse_min_points(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        min_points = _parse_min_points(d.pop("min_points", UNSET))

        dbscan = cls(
            name=name,
            metric=metric,
            p=p,
            dtw_window=dtw_window,
            eps=eps,
            min_points=min_points,
        )

        dbscan.additional_properties = d
        return dbscan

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
