from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.criterion import Criterion, check_criterion
from ..models.density_estimator import DensityEstimator, check_density_estimator
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.cluster_range import ClusterRange


T = TypeVar("T", bound="DensityLinkage")


@_attrs_define
class DensityLinkage:
    """A merge tree of groups of any shape, separated by low density. No row is noise."""

    name: Literal["density_linkage"] = "density_linkage"
    """ The method. """
    density: DensityEstimator | Unset = "knn"
    """ Estimate the density from the ball that contains a row's `neighbours`, from the rows within
    a `radius`, or from k-means `cells` (Wong's hybrid, for large tables). """
    neighbours: int | None | Unset = UNSET
    """ For `knn`: the rows in a ball, its own included. By default it grows slowly with the rows. """
    radius: float | None | Unset = UNSET
    """ For `uniform`, in prepared units. By default, one that gives most rows enough neighbours. """
    cells: int | None | Unset = UNSET
    """ For `wong`. By default it grows with the rows, up to 300. """
    min_cluster_size: int | None | Unset = UNSET
    """ The minimum rows in a mode, as SAS's MODE. By default about `neighbours`. """
    prominence: float | None | Unset = UNSET
    """ The standard errors by which a mode's mean density must exceed its saddle's to count in k.
    With 0 the modes merge in SAS's order. By default 0.5 to 3.5, higher for rows along curves. """
    k: ClusterRange | int | list[int] | None | Unset = UNSET
    """ The number of clusters, or several to select from. By default `model.clear_modes`. """
    height: float | None | Unset = UNSET
    """ Cut at this height instead. """
    criterion: Criterion | Unset = "silhouette"
    """ The criterion that selects among several values of `k`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        name = self.name

        density: str | Unset = UNSET
        if not isinstance(self.density, Unset):
            density = self.density

        neighbours: int | None | Unset
        if isinstance(self.neighbours, Unset):
            neighbours = UNSET
        else:
            neighbours = self.neighbours

        radius: float | None | Unset
        if isinstance(self.radius, Unset):
            radius = UNSET
        else:
            radius = self.radius

        cells: int | None | Unset
        if isinstance(self.cells, Unset):
            cells = UNSET
        else:
            cells = self.cells

        min_cluster_size: int | None | Unset
        if isinstance(self.min_cluster_size, Unset):
            min_cluster_size = UNSET
        else:
            min_cluster_size = self.min_cluster_size

        prominence: float | None | Unset
        if isinstance(self.prominence, Unset):
            prominence = UNSET
        else:
            prominence = self.prominence

        k: dict[str, Any] | int | list[int] | None | Unset
        if isinstance(self.k, Unset):
            k = UNSET
        elif isinstance(self.k, ClusterRange):
            k = self.k.to_dict()
        else:
            k = self.k

        height: float | None | Unset
        if isinstance(self.height, Unset):
            height = UNSET
        else:
            height = self.height

        criterion: str | Unset = UNSET
        if not isinstance(self.criterion, Unset):
            criterion = self.criterion

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if density is not UNSET:
            field_dict["density"] = density
        if neighbours is not UNSET:
            field_dict["neighbours"] = neighbours
        if radius is not UNSET:
            field_dict["radius"] = radius
        if cells is not UNSET:
            field_dict["cells"] = cells
        if min_cluster_size is not UNSET:
            field_dict["min_cluster_size"] = min_cluster_size
        if prominence is not UNSET:
            field_dict["prominence"] = prominence
        if k is not UNSET:
            field_dict["k"] = k
        if height is not UNSET:
            field_dict["height"] = height
        if criterion is not UNSET:
            field_dict["criterion"] = criterion

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.cluster_range import ClusterRange  # noqa: PLC0415

        d = dict(src_dict)
        name = cast(Literal["density_linkage"], d.pop("name"))
        if name != "density_linkage":
            raise ValueError(f"name must match const 'density_linkage', got '{name}'")

        _density = d.pop("density", UNSET)
        density: DensityEstimator | Unset
        if isinstance(_density, Unset):
            density = UNSET
        else:
            density = check_density_estimator(_density)

        def _parse_neighbours(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        neighbours = _parse_neighbours(d.pop("neighbours", UNSET))

        def _parse_radius(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        radius = _parse_radius(d.pop("radius", UNSET))

        def _parse_cells(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        cells = _parse_cells(d.pop("cells", UNSET))

        def _parse_min_cluster_size(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        min_cluster_size = _parse_min_cluster_size(d.pop("min_cluster_size", UNSET))

        def _parse_prominence(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        prominence = _parse_prominence(d.pop("prominence", UNSET))

        def _parse_k(data: object) -> ClusterRange | int | list[int] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_cluster_counts_type_2 = ClusterRange.from_dict(data)

                return componentsschemas_cluster_counts_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(ClusterRange | int | list[int] | None | Unset, data)

        k = _parse_k(d.pop("k", UNSET))

        def _parse_height(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        height = _parse_height(d.pop("height", UNSET))

        _criterion = d.pop("criterion", UNSET)
        criterion: Criterion | Unset
        if isinstance(_criterion, Unset):
            criterion = UNSET
        else:
            criterion = check_criterion(_criterion)

        density_linkage = cls(
            name=name,
            density=density,
            neighbours=neighbours,
            radius=radius,
            cells=cells,
            min_cluster_size=min_cluster_size,
            prominence=prominence,
            k=k,
            height=height,
            criterion=criterion,
        )

        density_linkage.additional_properties = d
        return density_linkage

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
