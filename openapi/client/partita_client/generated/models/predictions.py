from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.row_warning import RowWarning


T = TypeVar("T", bound="Predictions")


@_attrs_define
class Predictions:
    """New rows' clusters. A row with no usable value is null throughout."""

    labels: list[int | None]
    """ Each row's cluster; -1 for noise. """
    probabilities: list[list[float | None]] | None
    """ For mixtures and fuzzy clusters, each row's membership of each cluster. """
    distances: list[list[float | None]] | None
    """ For methods with centres, each row's distance to each, in prepared units. """
    outlier_scores: list[float | None]
    """ From 0 to 1: the fraction of fitted rows that the model finds more typical than this one. """
    rule: str
    """ How the rows were assigned. """
    warnings: list[RowWarning]
    """ Warnings from reading the file, then the values that were missing or unseen. """
    ids: list[float | None | str] | None
    """ Each row's id, if the fit had an id column and the rows have it too. """
    cluster_names: list[None | str]
    """ The name of each row's cluster; null if it has none. """
    cluster_labels: list[int]
    """ The label of each column of `probabilities` and `distances`, in increasing order. """
    version: int | None
    """ The version of the model that was used; null for a job. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        labels = self.labels

        probabilities: list[list[float | None]] | None
        probabilities = self.probabilities

        distances: list[list[float | None]] | None
        distances = self.distances

        outlier_scores = self.outlier_scores

        rule = self.rule

        warnings = []
        for warnings_item_data in self.warnings:
            warnings_item = warnings_item_data.to_dict()
            warnings.append(warnings_item)

        ids: list[float | None | str] | None
        ids = self.ids

        cluster_names = self.cluster_names

        cluster_labels = self.cluster_labels

        version: int | None
        version = self.version

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "labels": labels,
                "probabilities": probabilities,
                "distances": distances,
                "outlier_scores": outlier_scores,
                "rule": rule,
                "warnings": warnings,
                "ids": ids,
                "cluster_names": cluster_names,
                "cluster_labels": cluster_labels,
                "version": version,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.row_warning import RowWarning  # noqa: PLC0415

        d: dict[str, Any] = {
            "probabilities": None,
            "distances": None,
            "ids": None,
            "cluster_names": [],
            "cluster_labels": [],
            "version": None,
        }
        d.update(src_dict)
        labels = d.pop("labels")

        def _parse_probabilities(data: object) -> list[list[float | None]] | None:
            if data is None:
                return data
            return cast(list[list[float | None]] | None, data)

        probabilities = _parse_probabilities(d.pop("probabilities"))

        def _parse_distances(data: object) -> list[list[float | None]] | None:
            if data is None:
                return data
            return cast(list[list[float | None]] | None, data)

        distances = _parse_distances(d.pop("distances"))

        outlier_scores = d.pop("outlier_scores")

        rule = d.pop("rule")

        warnings = []
        _warnings = d.pop("warnings")
        for warnings_item_data in _warnings:
            warnings_item = RowWarning.from_dict(warnings_item_data)

            warnings.append(warnings_item)

        def _parse_ids(data: object) -> list[float | None | str] | None:
            if data is None:
                return data
            return cast(list[float | None | str] | None, data)

        ids = _parse_ids(d.pop("ids"))

        cluster_names = d.pop("cluster_names")

        cluster_labels = d.pop("cluster_labels")

        def _parse_version(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        version = _parse_version(d.pop("version"))

        predictions = cls(
            labels=labels,
            probabilities=probabilities,
            distances=distances,
            outlier_scores=outlier_scores,
            rule=rule,
            warnings=warnings,
            ids=ids,
            cluster_names=cluster_names,
            cluster_labels=cluster_labels,
            version=version,
        )

        predictions.additional_properties = d
        return predictions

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
