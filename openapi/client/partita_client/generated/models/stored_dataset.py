from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.column_info import ColumnInfo
    from ..models.notice import Notice
    from ..models.read_options import ReadOptions


T = TypeVar("T", bound="StoredDataset")


@_attrs_define
class StoredDataset:
    """An uploaded table, with its inferred schema and summary."""

    rows: int
    """ The number of rows. """
    columns: list[ColumnInfo]
    """ The columns, in order. """
    preview: list[dict[str, float | None | str]]
    """ The first rows, as read. """
    distance_matrix: bool
    """ Whether its numbers form a symmetric square with a zero diagonal. """
    skipped_rows: list[int]
    """ Rows under the header, from 0, that were skipped above the last row of data. Exports then
    have a `source_row` column. """
    warnings: list[Notice]
    """ What was skipped, renamed or assumed. Jobs and predictions repeat these warnings. """
    id: str
    """ Its unguessable id. """
    created_at: datetime.datetime
    """ When it was stored. """
    expires_at: datetime.datetime | None
    """ When it will be deleted, if it has a `ttl`. """
    came_with_job: bool
    """ Whether it was sent with a job. If so, it is deleted with the last job that uses it. """
    read_as: ReadOptions | Unset = UNSET
    """ The options with which the file was read, whether given or detected. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        rows = self.rows

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        preview = self.preview

        distance_matrix = self.distance_matrix

        skipped_rows = self.skipped_rows

        warnings = []
        for warnings_item_data in self.warnings:
            warnings_item = warnings_item_data.to_dict()
            warnings.append(warnings_item)

        id = self.id

        created_at = self.created_at.isoformat()

        expires_at: None | str
        if isinstance(self.expires_at, datetime.datetime):
            expires_at = self.expires_at.isoformat()
        else:
            expires_at = self.expires_at

        came_with_job = self.came_with_job

        read_as: dict[str, Any] | Unset = UNSET
        if not isinstance(self.read_as, Unset):
            read_as = self.read_as.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "rows": rows,
                "columns": columns,
                "preview": preview,
                "distance_matrix": distance_matrix,
                "skipped_rows": skipped_rows,
                "warnings": warnings,
                "id": id,
                "created_at": created_at,
                "expires_at": expires_at,
                "came_with_job": came_with_job,
            }
        )
        if read_as is not UNSET:
            field_dict["read_as"] = read_as

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.column_info import ColumnInfo  # noqa: PLC0415
        from ..models.notice import Notice  # noqa: PLC0415
        from ..models.read_options import ReadOptions  # noqa: PLC0415

        d: dict[str, Any] = {
            "preview": [],
            "distance_matrix": False,
            "skipped_rows": [],
            "warnings": [],
        }
        d.update(src_dict)
        rows = d.pop("rows")

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = ColumnInfo.from_dict(columns_item_data)

            columns.append(columns_item)

        preview = d.pop("preview")

        distance_matrix = d.pop("distance_matrix")

        skipped_rows = d.pop("skipped_rows")

        warnings = []
        _warnings = d.pop("warnings")
        for warnings_item_data in _warnings:
            warnings_item = Notice.from_dict(warnings_item_data)

            warnings.append(warnings_item)

        id = d.pop("id")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        def _parse_expires_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                expires_at_type_0 = datetime.datetime.fromisoformat(data)

                return expires_at_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(datetime.datetime | None, data)

        expires_at = _parse_expires_at(d.pop("expires_at"))

        came_with_job = d.pop("came_with_job")

        _read_as = d.pop("read_as", UNSET)
        read_as: ReadOptions | Unset
        if isinstance(_read_as, Unset):
            read_as = UNSET
        else:
            read_as = ReadOptions.from_dict(_read_as)

        stored_dataset = cls(
            rows=rows,
            columns=columns,
            preview=preview,
            distance_matrix=distance_matrix,
            skipped_rows=skipped_rows,
            warnings=warnings,
            id=id,
            created_at=created_at,
            expires_at=expires_at,
            came_with_job=came_with_job,
            read_as=read_as,
        )

        stored_dataset.additional_properties = d
        return stored_dataset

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
