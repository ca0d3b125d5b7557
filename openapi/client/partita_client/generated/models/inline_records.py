from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define

if TYPE_CHECKING:
    from ..models.inline_records_records_item import InlineRecordsRecordsItem


T = TypeVar("T", bound="InlineRecords")


@_attrs_define
class InlineRecords:
    """A table as one object for each row."""

    records: list[InlineRecordsRecordsItem]
    """ The rows. A key that a row lacks is a missing value. """

    def to_dict(self) -> dict[str, Any]:
        records = []
        for records_item_data in self.records:
            records_item = records_item_data.to_dict()
            records.append(records_item)

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "records": records,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.inline_records_records_item import InlineRecordsRecordsItem  # noqa: PLC0415

        d = dict(src_dict)
        records = []
        _records = d.pop("records")
        for records_item_data in _records:
            records_item = InlineRecordsRecordsItem.from_dict(records_item_data)

            records.append(records_item)

        inline_records = cls(
            records=records,
        )

        return inline_records
