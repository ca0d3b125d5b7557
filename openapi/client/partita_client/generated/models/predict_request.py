from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define

if TYPE_CHECKING:
    from ..models.dataset_ref import DatasetRef
    from ..models.inline_records import InlineRecords
    from ..models.inline_rows import InlineRows


T = TypeVar("T", bound="PredictRequest")


@_attrs_define
class PredictRequest:
    """New rows to label."""

    dataset: DatasetRef | InlineRecords | InlineRows
    """ The rows. Columns match by name; others are ignored. """

    def to_dict(self) -> dict[str, Any]:
        from ..models.dataset_ref import DatasetRef  # noqa: PLC0415
        from ..models.inline_records import InlineRecords  # noqa: PLC0415

        dataset: dict[str, Any]
        if isinstance(self.dataset, DatasetRef):
            dataset = self.dataset.to_dict()
        elif isinstance(self.dataset, InlineRecords):
            dataset = self.dataset.to_dict()
        else:
            dataset = self.dataset.to_dict()

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "dataset": dataset,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.dataset_ref import DatasetRef  # noqa: PLC0415
        from ..models.inline_records import InlineRecords  # noqa: PLC0415
        from ..models.inline_rows import InlineRows  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_dataset(data: object) -> DatasetRef | InlineRecords | InlineRows:
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_dataset_source_type_0 = DatasetRef.from_dict(data)

                return componentsschemas_dataset_source_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_dataset_source_type_1 = InlineRecords.from_dict(data)

                return componentsschemas_dataset_source_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_dataset_source_type_2 = InlineRows.from_dict(data)

            return componentsschemas_dataset_source_type_2

        dataset = _parse_dataset(d.pop("dataset"))

        predict_request = cls(
            dataset=dataset,
        )

        return predict_request
