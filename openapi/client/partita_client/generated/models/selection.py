from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="Selection")


@_attrs_define
class Selection:
    """Another cut of a tree, another candidate of the path, or an alternative of `auto`."""

    k: int | None | Unset = UNSET
    """ The number of clusters. """
    height: float | None | Unset = UNSET
    """ The height at which to cut a tree. """
    model: None | str | Unset = UNSET
    """ The covariance model. By default, the best one at `k`. """
    alternative_index: int | None | Unset = UNSET
    """ The index of an entry of `result.model.auto.alternatives`, from 0. """

    def to_dict(self) -> dict[str, Any]:
        k: int | None | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        else:
            k = self.k

        height: float | None | Unset
        if isinstance(self.height, Unset):
            height = UNSET
        else:
            height = self.height

        model: None | str | Unset
        if isinstance(self.model, Unset):
            model = UNSET
        else:
            model = self.model

        alternative_index: int | None | Unset
        if isinstance(self.alternative_index, Unset):
            alternative_index = UNSET
        else:
            alternative_index = self.alternative_index

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if k is not UNSET:
            field_dict["k"] = k
        if height is not UNSET:
            field_dict["height"] = height
        if model is not UNSET:
            field_dict["model"] = model
        if alternative_index is not UNSET:
            field_dict["alternative_index"] = alternative_index

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_k(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        def _parse_height(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        height = _parse_height(d.pop("height", UNSET))

        def _parse_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        model = _parse_model(d.pop("model", UNSET))

        def _parse_alternative_index(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        alternative_index = _parse_alternative_index(d.pop("alternative_index", UNSET))

        selection = cls(
            k=k,
            height=height,
            model=model,
            alternative_index=alternative_index,
        )

        return selection
