from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.column_drift import ColumnDrift
    from ..models.outlier_drift import OutlierDrift
    from ..models.share_drift import ShareDrift


T = TypeVar("T", bound="Drift")


@_attrs_define
class Drift:
    """The new rows compared with the fitted rows."""

    drifted: bool
    """ Whether a column, the shares or the outlier scores have drifted. """
    columns: list[ColumnDrift]
    """ Those that have drifted first, each group by decreasing effect size. """
    shares: ShareDrift
    """ The clusters' shares. """
    outlier_scores: OutlierDrift
    """ How unusual the model finds the new rows. """
    notes: list[str]
    """ What could not be tested, and why. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        drifted = self.drifted

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        shares = self.shares.to_dict()

        outlier_scores = self.outlier_scores.to_dict()

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "drifted": drifted,
                "columns": columns,
                "shares": shares,
                "outlier_scores": outlier_scores,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.column_drift import ColumnDrift  # noqa: PLC0415
        from ..models.outlier_drift import OutlierDrift  # noqa: PLC0415
        from ..models.share_drift import ShareDrift  # noqa: PLC0415

        d: dict[str, Any] = {"notes": []}
        d.update(src_dict)
        drifted = d.pop("drifted")

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = ColumnDrift.from_dict(columns_item_data)

            columns.append(columns_item)

        shares = ShareDrift.from_dict(d.pop("shares"))

        outlier_scores = OutlierDrift.from_dict(d.pop("outlier_scores"))

        notes = d.pop("notes")

        drift = cls(
            drifted=drifted,
            columns=columns,
            shares=shares,
            outlier_scores=outlier_scores,
            notes=notes,
        )

        drift.additional_properties = d
        return drift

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
