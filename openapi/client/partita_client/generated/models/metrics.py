from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Metrics")


@_attrs_define
class Metrics:
    """The validity indices of the selected partition. `notes` says why a measure is null."""

    within_ss: float | None
    """ The sum of squared distances from the rows to the means of their clusters, in prepared
    units. For a metric that has no means, it is computed from the distances of pairs. """
    dispersion: float | None
    """ Where columns are not coordinates, the same sum computed from the job's distances. """
    r_squared: float | None
    """ The fraction of the total sum of squares (or dispersion) that lies between the clusters. """
    silhouette: float | None
    """ From -1 to 1: how much nearer rows are to their own cluster than to the next. """
    calinski_harabasz: float | None
    """ Variance between the clusters over variance within them. Higher is better. """
    davies_bouldin: float | None
    """ The mean overlap of each cluster with its worst neighbour. Lower is better. """
    pearson_gamma: float | None
    """ The correlation of a pair's distance with its lying in different clusters. """
    total_ss: float | None
    """ The sum of squared distances from the rows to their mean. """
    between_ss: float | None
    """ `total_ss` minus `within_ss`. """
    sampled_rows: int | None
    """ The size of the seeded sample behind the measures that require all pairs; null if exact. """
    notes: list[str]
    """ Why a measure is null or approximate. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        within_ss: float | None
        within_ss = self.within_ss

        dispersion: float | None
        dispersion = self.dispersion

        r_squared: float | None
        r_squared = self.r_squared

        silhouette: float | None
        silhouette = self.silhouette

        calinski_harabasz: float | None
        calinski_harabasz = self.calinski_harabasz

        davies_bouldin: float | None
        davies_bouldin = self.davies_bouldin

        pearson_gamma: float | None
        pearson_gamma = self.pearson_gamma

        total_ss: float | None
        total_ss = self.total_ss

        between_ss: float | None
        between_ss = self.between_ss

        sampled_rows: int | None
        sampled_rows = self.sampled_rows

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "within_ss": within_ss,
                "dispersion": dispersion,
                "r_squared": r_squared,
                "silhouette": silhouette,
                "calinski_harabasz": calinski_harabasz,
                "davies_bouldin": davies_bouldin,
                "pearson_gamma": pearson_gamma,
                "total_ss": total_ss,
                "between_ss": between_ss,
                "sampled_rows": sampled_rows,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d: dict[str, Any] = {
            "within_ss": None,
            "dispersion": None,
            "r_squared": None,
            "silhouette": None,
            "calinski_harabasz": None,
            "davies_bouldin": None,
            "pearson_gamma": None,
            "total_ss": None,
            "between_ss": None,
            "sampled_rows": None,
            "notes": [],
        }
        d.update(src_dict)

        def _parse_within_ss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        within_ss = _parse_within_ss(d.pop("within_ss"))

        def _parse_dispersion(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        dispersion = _parse_dispersion(d.pop("dispersion"))

        def _parse_r_squared(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        r_squared = _parse_r_squared(d.pop("r_squared"))

        def _parse_silhouette(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        silhouette = _parse_silhouette(d.pop("silhouette"))

        def _parse_calinski_harabasz(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        calinski_harabasz = _parse_calinski_harabasz(d.pop("calinski_harabasz"))

        def _parse_davies_bouldin(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        davies_bouldin = _parse_davies_bouldin(d.pop("davies_bouldin"))

        def _parse_pearson_gamma(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        pearson_gamma = _parse_pearson_gamma(d.pop("pearson_gamma"))

        def _parse_total_ss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        total_ss = _parse_total_ss(d.pop("total_ss"))

        def _parse_between_ss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        between_ss = _parse_between_ss(d.pop("between_ss"))

        def _parse_sampled_rows(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        sampled_rows = _parse_sampled_rows(d.pop("sampled_rows"))

        notes = d.pop("notes")

        metrics = cls(
            within_ss=within_ss,
            dispersion=dispersion,
            r_squared=r_squared,
            silhouette=silhouette,
            calinski_harabasz=calinski_harabasz,
            davies_bouldin=davies_bouldin,
            pearson_gamma=pearson_gamma,
            total_ss=total_ss,
            between_ss=between_ss,
            sampled_rows=sampled_rows,
            notes=notes,
        )

        metrics.additional_properties = d
        return metrics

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
