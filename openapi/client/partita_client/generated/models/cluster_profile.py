from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.notable_row import NotableRow
    from ..models.summary import Summary


T = TypeVar("T", bound="ClusterProfile")


@_attrs_define
class ClusterProfile:
    """One cluster."""

    label: int
    """ Its label; -1 for the noise. """
    name: None | str
    """ Your name for it. """
    size: int
    """ Its number of rows. """
    share: float
    """ Its fraction of the clustered rows, by weight if the job has weights. """
    description: str
    """ What sets it apart, in one line. """
    differences: list[str]
    """ How each column sets it apart, strongest first. `description` has the first three. """
    columns: list[Summary]
    """ Each column in this cluster, in the order of the profile's `columns`. """
    keywords: list[str]
    """ If the table has free text: the words that set this cluster's texts apart, best first. """
    example_texts: list[str]
    """ If the table has free text: that of its most typical rows, cut to 300 characters. """
    typical: list[NotableRow]
    """ The rows nearest to its centre, nearest first. """
    outliers: list[NotableRow]
    """ Rows that lie unusually far from its centre, farthest first. """
    members: list[str] | None
    """ With `axis: columns`, the columns in it. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        label = self.label

        name: None | str
        name = self.name

        size = self.size

        share = self.share

        description = self.description

        differences = self.differences

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        keywords = self.keywords

        example_texts = self.example_texts

        typical = []
        for typical_item_data in self.typical:
            typical_item = typical_item_data.to_dict()
            typical.append(typical_item)

        outliers = []
        for outliers_item_data in self.outliers:
            outliers_item = outliers_item_data.to_dict()
            outliers.append(outliers_item)

        members: list[str] | None
        members = self.members

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "label": label,
                "name": name,
                "size": size,
                "share": share,
                "description": description,
                "differences": differences,
                "columns": columns,
                "keywords": keywords,
                "example_texts": example_texts,
                "typical": typical,
                "outliers": outliers,
                "members": members,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.notable_row import NotableRow  # noqa: PLC0415
        from ..models.summary import Summary  # noqa: PLC0415

        d: dict[str, Any] = {
            "name": None,
            "differences": [],
            "keywords": [],
            "example_texts": [],
            "typical": [],
            "outliers": [],
            "members": None,
        }
        d.update(src_dict)
        label = d.pop("label")

        def _parse_name(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        name = _parse_name(d.pop("name"))

        size = d.pop("size")

        share = d.pop("share")

        description = d.pop("description")

        differences = d.pop("differences")

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = Summary.from_dict(columns_item_data)

            columns.append(columns_item)

        keywords = d.pop("keywords")

        example_texts = d.pop("example_texts")

        typical = []
        _typical = d.pop("typical")
        for typical_item_data in _typical:
            typical_item = NotableRow.from_dict(typical_item_data)

            typical.append(typical_item)

        outliers = []
        _outliers = d.pop("outliers")
        for outliers_item_data in _outliers:
            outliers_item = NotableRow.from_dict(outliers_item_data)

            outliers.append(outliers_item)

        def _parse_members(data: object) -> list[str] | None:
            if data is None:
                return data
            return cast(list[str] | None, data)

        members = _parse_members(d.pop("members"))

        cluster_profile = cls(
            label=label,
            name=name,
            size=size,
            share=share,
            description=description,
            differences=differences,
            columns=columns,
            keywords=keywords,
            example_texts=example_texts,
            typical=typical,
            outliers=outliers,
            members=members,
        )

        cluster_profile.additional_properties = d
        return cluster_profile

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
