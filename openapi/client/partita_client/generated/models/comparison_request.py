from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define

from ..models.label_matching import LabelMatching, check_label_matching
from ..models.row_matching import RowMatching, check_row_matching
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.column_labels import ColumnLabels
    from ..models.job_labels import JobLabels


T = TypeVar("T", bound="ComparisonRequest")


@_attrs_define
class ComparisonRequest:
    """Two labellings to compare."""

    a: ColumnLabels | JobLabels
    """ The rows of the table. """
    b: ColumnLabels | JobLabels
    """ The columns of the table. """
    label_matching: LabelMatching | Unset = "auto"
    """ `identity` compares labels as they are. `optimal` first matches them so that the most rows
    agree. `auto` is `identity` for two columns with the same levels, and otherwise `optimal`. """
    row_matching: RowMatching | Unset = "auto"
    """ `auto` matches rows by id or, if both sides have the same table, by position. `position`
    ignores ids, and asserts that the rows correspond. """

    def to_dict(self) -> dict[str, Any]:
        from ..models.job_labels import JobLabels  # noqa: PLC0415

        a: dict[str, Any]
        if isinstance(self.a, JobLabels):
            a = self.a.to_dict()
        else:
            a = self.a.to_dict()

        b: dict[str, Any]
        if isinstance(self.b, JobLabels):
            b = self.b.to_dict()
        else:
            b = self.b.to_dict()

        label_matching: str | Unset = UNSET
        if not isinstance(self.label_matching, Unset):
            label_matching = self.label_matching

        row_matching: str | Unset = UNSET
        if not isinstance(self.row_matching, Unset):
            row_matching = self.row_matching

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "a": a,
                "b": b,
            }
        )
        if label_matching is not UNSET:
            field_dict["label_matching"] = label_matching
        if row_matching is not UNSET:
            field_dict["row_matching"] = row_matching

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.column_labels import ColumnLabels  # noqa: PLC0415
        from ..models.job_labels import JobLabels  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_a(data: object) -> ColumnLabels | JobLabels:
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_label_source_type_0 = JobLabels.from_dict(data)

                return componentsschemas_label_source_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_label_source_type_1 = ColumnLabels.from_dict(data)

            return componentsschemas_label_source_type_1

        a = _parse_a(d.pop("a"))

        def _parse_b(data: object) -> ColumnLabels | JobLabels:
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_label_source_type_0 = JobLabels.from_dict(data)

                return componentsschemas_label_source_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_label_source_type_1 = ColumnLabels.from_dict(data)

            return componentsschemas_label_source_type_1

        b = _parse_b(d.pop("b"))

        _label_matching = d.pop("label_matching", UNSET)
        label_matching: LabelMatching | Unset
        if isinstance(_label_matching, Unset):
            label_matching = UNSET
        else:
            label_matching = check_label_matching(_label_matching)

        _row_matching = d.pop("row_matching", UNSET)
        row_matching: RowMatching | Unset
        if isinstance(_row_matching, Unset):
            row_matching = UNSET
        else:
            row_matching = check_row_matching(_row_matching)

        comparison_request = cls(
            a=a,
            b=b,
            label_matching=label_matching,
            row_matching=row_matching,
        )

        return comparison_request
