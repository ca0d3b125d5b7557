from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.dataset_ref import DatasetRef
    from ..models.inline_records import InlineRecords
    from ..models.inline_rows import InlineRows


T = TypeVar("T", bound="BatchPredictRequest")


@_attrs_define
class BatchPredictRequest:
    """New rows for a published model to label, as a job."""

    dataset: DatasetRef | InlineRecords | InlineRows
    """ The rows. The model's columns match by name, and the others are profiled. """
    id_column: None | str | Unset = UNSET
    """ The column that names each row. By default the model's, or else the first identifier. """
    timeout: int | None | Unset = UNSET
    """ Seconds that the job may run. The server's own limit applies too. """
    ttl: int | None | Unset = UNSET
    """ Seconds to keep the job once it ends. By default it is kept until deleted. """
    metadata: dict[str, str] | Unset = UNSET
    """ Your own short strings, by which `GET /jobs` filters. """
    callback_url: None | str | Unset = UNSET
    """ Gets one signed POST when the job ends. Its host must be in `PARTITA_CALLBACK_HOSTS`. """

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

        id_column: None | str | Unset
        if isinstance(self.id_column, Unset):
            id_column = UNSET
        else:
            id_column = self.id_column

        timeout: int | None | Unset
        if isinstance(self.timeout, Unset):
            timeout = UNSET
        else:
            timeout = self.timeout

        ttl: int | None | Unset
        if isinstance(self.ttl, Unset):
            ttl = UNSET
        else:
            ttl = self.ttl

        metadata = self.metadata

        callback_url: None | str | Unset
        if isinstance(self.callback_url, Unset):
            callback_url = UNSET
        else:
            callback_url = self.callback_url

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "dataset": dataset,
            }
        )
        if id_column is not UNSET:
            field_dict["id_column"] = id_column
        if timeout is not UNSET:
            field_dict["timeout"] = timeout
        if ttl is not UNSET:
            field_dict["ttl"] = ttl
        if metadata is not UNSET:
            field_dict["metadata"] = metadata
        if callback_url is not UNSET:
            field_dict["callback_url"] = callback_url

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

        def _parse_id_column(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        id_column = _parse_id_column(d.pop("id_column", UNSET))

        def _parse_timeout(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        timeout = _parse_timeout(d.pop("timeout", UNSET))

        def _parse_ttl(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        ttl = _parse_ttl(d.pop("ttl", UNSET))

        metadata = d.pop("metadata", UNSET)

        def _parse_callback_url(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        callback_url = _parse_callback_url(d.pop("callback_url", UNSET))

        batch_predict_request = cls(
            dataset=dataset,
            id_column=id_column,
            timeout=timeout,
            ttl=ttl,
            metadata=metadata,
            callback_url=callback_url,
        )

        return batch_predict_request
