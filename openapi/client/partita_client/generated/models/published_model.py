from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.analysis import Analysis
    from ..models.cluster_change import ClusterChange
    from ..models.model_cluster import ModelCluster
    from ..models.notice import Notice
    from ..models.prepared_column import PreparedColumn


T = TypeVar("T", bound="PublishedModel")


@_attrs_define
class PublishedModel:
    """One version of a published model."""

    name: str
    """ The model's name, which is unique for each key. """
    version: int
    """ The version's number, from 1. """
    job: str
    """ The id of the job that was published. The model does not depend on it. """
    method: str
    """ The clustering method. """
    k: int
    """ The number of clusters. """
    created_at: datetime.datetime
    """ When the version was published. """
    size_bytes: int
    """ What the version counts against the key's quota. """
    id_column: None | str
    """ The column whose values predict returns as `ids`. """
    columns: list[PreparedColumn]
    """ The columns that new rows require. """
    clusters: list[ModelCluster]
    """ The clusters, by increasing label. """
    cluster_changes: list[ClusterChange]
    """ The changes from `previous_version`. Empty if there is none. """
    stored_row_count: int
    """ The number of fitted rows that the version holds, in prepared units. """
    warnings: list[Notice]
    """ What to know before relying on the clusters' numbers. """
    current_version: int
    """ The version that a request without `?version=` uses. """
    versions: list[int]
    """ All the versions that the model has, in increasing order. """
    previous_version: int | None
    """ The version that was current when this one was published. """
    spec: Analysis
    """ The resolved spec of the job. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        version = self.version

        job = self.job

        method = self.method

        k = self.k

        created_at = self.created_at.isoformat()

        size_bytes = self.size_bytes

        id_column: None | str
        id_column = self.id_column

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        clusters = []
        for clusters_item_data in self.clusters:
            clusters_item = clusters_item_data.to_dict()
            clusters.append(clusters_item)

        cluster_changes = []
        for cluster_changes_item_data in self.cluster_changes:
            cluster_changes_item = cluster_changes_item_data.to_dict()
            cluster_changes.append(cluster_changes_item)

        stored_row_count = self.stored_row_count

        warnings = []
        for warnings_item_data in self.warnings:
            warnings_item = warnings_item_data.to_dict()
            warnings.append(warnings_item)

        current_version = self.current_version

        versions = self.versions

        previous_version: int | None
        previous_version = self.previous_version

        spec = self.spec.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "version": version,
                "job": job,
                "method": method,
                "k": k,
                "created_at": created_at,
                "size_bytes": size_bytes,
                "id_column": id_column,
                "columns": columns,
                "clusters": clusters,
                "cluster_changes": cluster_changes,
                "stored_row_count": stored_row_count,
                "warnings": warnings,
                "current_version": current_version,
                "versions": versions,
                "previous_version": previous_version,
                "spec": spec,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.analysis import Analysis  # noqa: PLC0415
        from ..models.cluster_change import ClusterChange  # noqa: PLC0415
        from ..models.model_cluster import ModelCluster  # noqa: PLC0415
        from ..models.notice import Notice  # noqa: PLC0415
        from ..models.prepared_column import PreparedColumn  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        version = d.pop("version")

        job = d.pop("job")

        method = d.pop("method")

        k = d.pop("k")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        size_bytes = d.pop("size_bytes")

        def _parse_id_column(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        id_column = _parse_id_column(d.pop("id_column"))

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = PreparedColumn.from_dict(columns_item_data)

            columns.append(columns_item)

        clusters = []
        _clusters = d.pop("clusters")
        for clusters_item_data in _clusters:
            clusters_item = ModelCluster.from_dict(clusters_item_data)

            clusters.append(clusters_item)

        cluster_changes = []
        _cluster_changes = d.pop("cluster_changes")
        for cluster_changes_item_data in _cluster_changes:
            cluster_changes_item = ClusterChange.from_dict(cluster_changes_item_data)

            cluster_changes.append(cluster_changes_item)

        stored_row_count = d.pop("stored_row_count")

        warnings = []
        _warnings = d.pop("warnings")
        for warnings_item_data in _warnings:
            warnings_item = Notice.from_dict(warnings_item_data)

            warnings.append(warnings_item)

        current_version = d.pop("current_version")

        versions = d.pop("versions")

        def _parse_previous_version(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        previous_version = _parse_previous_version(d.pop("previous_version"))

        spec = Analysis.from_dict(d.pop("spec"))

        published_model = cls(
            name=name,
            version=version,
            job=job,
            method=method,
            k=k,
            created_at=created_at,
            size_bytes=size_bytes,
            id_column=id_column,
            columns=columns,
            clusters=clusters,
            cluster_changes=cluster_changes,
            stored_row_count=stored_row_count,
            warnings=warnings,
            current_version=current_version,
            versions=versions,
            previous_version=previous_version,
            spec=spec,
        )

        published_model.additional_properties = d
        return published_model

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
