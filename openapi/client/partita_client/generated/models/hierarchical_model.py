from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.auto_choice import AutoChoice


T = TypeVar("T", bound="HierarchicalModel")


@_attrs_define
class HierarchicalModel:
    """How well a tree describes the distances. Each leaf counts once, regardless of weight."""

    name: Literal["hierarchical"]
    """ The method. """
    auto: AutoChoice | None
    """ What was tried and why this method won, if `auto` picked it. """
    coefficient: float
    """ The agglomerative coefficient, from 0 to 1: the mean of 1 - (the height at which a leaf first
    merges) / (the maximum height). It increases with the number of rows. """
    cophenetic_correlation: float | None
    """ Pearson's r between the distances and the heights at which pairs first share a cluster. Null
    if either is constant. """
    cophenetic_sample: int | None
    """ The size of the seeded sample of leaves used for that correlation; null if all were used. """
    column_labels: list[int] | None
    """ With `axis: both`, the cluster of each used column, numbered from 0 by descending size. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        name = self.name

        auto: dict[str, Any] | None
        if isinstance(self.auto, AutoChoice):
            auto = self.auto.to_dict()
        else:
            auto = self.auto

        coefficient = self.coefficient

        cophenetic_correlation: float | None
        cophenetic_correlation = self.cophenetic_correlation

        cophenetic_sample: int | None
        cophenetic_sample = self.cophenetic_sample

        column_labels: list[int] | None
        column_labels = self.column_labels

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "auto": auto,
                "coefficient": coefficient,
                "cophenetic_correlation": cophenetic_correlation,
                "cophenetic_sample": cophenetic_sample,
                "column_labels": column_labels,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.auto_choice import AutoChoice  # noqa: PLC0415

        d: dict[str, Any] = {"auto": None, "column_labels": None}
        d.update(src_dict)
        name = cast(Literal["hierarchical"], d.pop("name"))
        if name != "hierarchical":
            raise ValueError(f"name must match const 'hierarchical', got '{name}'")

        def _parse_auto(data: object) -> AutoChoice | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                auto_type_0 = AutoChoice.from_dict(data)

                return auto_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(AutoChoice | None, data)

        auto = _parse_auto(d.pop("auto"))

        coefficient = d.pop("coefficient")

        def _parse_cophenetic_correlation(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        cophenetic_correlation = _parse_cophenetic_correlation(d.pop("cophenetic_correlation"))

        def _parse_cophenetic_sample(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        cophenetic_sample = _parse_cophenetic_sample(d.pop("cophenetic_sample"))

        def _parse_column_labels(data: object) -> list[int] | None:
            if data is None:
                return data
            return cast(list[int] | None, data)

        column_labels = _parse_column_labels(d.pop("column_labels"))

        hierarchical_model = cls(
            name=name,
            auto=auto,
            coefficient=coefficient,
            cophenetic_correlation=cophenetic_correlation,
            cophenetic_sample=cophenetic_sample,
            column_labels=column_labels,
        )

        hierarchical_model.additional_properties = d
        return hierarchical_model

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
