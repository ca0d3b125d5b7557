from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.additive_clusters_model import AdditiveClustersModel
    from ..models.additive_tree_model import AdditiveTreeModel
    from ..models.agreement import Agreement
    from ..models.block_model import BlockModel
    from ..models.condorcet_model import CondorcetModel
    from ..models.dbscan_model import DbscanModel
    from ..models.density_linkage_model import DensityLinkageModel
    from ..models.diana_model import DianaModel
    from ..models.drift import Drift
    from ..models.fuzzy_model import FuzzyModel
    from ..models.gaussian_mixture_model import GaussianMixtureModel
    from ..models.genie_model import GenieModel
    from ..models.hdbscan_model import HdbscanModel
    from ..models.hierarchical_model import HierarchicalModel
    from ..models.inference_result import InferenceResult
    from ..models.k_means_model import KMeansModel
    from ..models.k_medians_model import KMediansModel
    from ..models.k_medoids_model import KMedoidsModel
    from ..models.k_prototypes_model import KPrototypesModel
    from ..models.latent_class_model import LatentClassModel
    from ..models.left_out import LeftOut
    from ..models.leiden_model import LeidenModel
    from ..models.lumbermark_model import LumbermarkModel
    from ..models.metrics import Metrics
    from ..models.mixed_model import MixedModel
    from ..models.modal_model import ModalModel
    from ..models.notice import Notice
    from ..models.path import Path
    from ..models.prepared_column import PreparedColumn
    from ..models.regression_model import RegressionModel
    from ..models.spectral_model import SpectralModel
    from ..models.stability_result import StabilityResult
    from ..models.tree_linkage import TreeLinkage
    from ..models.unclustered import Unclustered
    from ..models.unknown_model import UnknownModel


T = TypeVar("T", bound="Result")


@_attrs_define
class Result:
    """A clustering. Clusters are numbered from 0 by decreasing size."""

    k: int
    """ The number of clusters, excluding noise. """
    n: int
    """ The number of rows that were clustered, noise included. """
    sizes: list[int]
    """ The number of rows in each cluster. """
    weighted_sizes: list[float] | None
    """ With `columns.weight`, the weight in each cluster. The numbering then follows these. """
    noise: int
    """ The number of rows labelled -1. """
    centres: list[dict[str, float | list[float] | None | str]]
    """ Each cluster's centre in the units of the input, with the mode for a category and a list for
    a vector. """
    scaled_centres: list[dict[str, float | list[float] | None | str]] | None
    """ With `prepare.row_scale`, each cluster's centre in the units of the scaled rows. """
    model: (
        AdditiveClustersModel
        | AdditiveTreeModel
        | BlockModel
        | CondorcetModel
        | DbscanModel
        | DensityLinkageModel
        | DianaModel
        | FuzzyModel
        | GaussianMixtureModel
        | GenieModel
        | HdbscanModel
        | HierarchicalModel
        | KMeansModel
        | KMediansModel
        | KMedoidsModel
        | KPrototypesModel
        | LatentClassModel
        | LeidenModel
        | LumbermarkModel
        | MixedModel
        | ModalModel
        | RegressionModel
        | SpectralModel
        | UnknownModel
    )
    """ What the method fitted, in prepared units. """
    metrics: Metrics
    """ The validity indices. """
    path: None | Path
    """ The candidates, for a method that is given k. """
    truth: Agreement | None
    """ The comparison with `columns.truth`. """
    stability: None | StabilityResult
    """ Present if the spec asked for it. """
    inference: InferenceResult | None
    """ A mixture's standard errors and diagnostics, if the spec asked for them. """
    columns: list[PreparedColumn]
    """ The columns that were clustered on, and what was done to each. """
    left_out: list[LeftOut]
    """ The other columns, and why each was not used. """
    unclustered: list[Unclustered]
    """ The rows without a label. """
    skipped_rows: list[int]
    """ The rows under the file's header, from 0, that the reader skipped above the last row of
    data. They have no entry in `labels`, and exports then have a `source_row` column. """
    warnings: list[Notice]
    """ What to know before relying on the result. """
    cluster_labels: list[int] | None
    """ For a batch prediction, the model's labels in increasing order, which may have gaps. The
    entries of `sizes` and `centres`, and the columns of the probabilities, are in this order. """
    fitted_labels: list[int] | None
    """ For a batch prediction, each of those clusters' label in the job that was published, and so
    its index in the arrays of `model`. """
    drift: Drift | None
    """ For a batch prediction, how its rows differ from those that the model was fitted to. """
    labels: list[int | None] | None
    """ With `?include=labels`: as `GET /jobs/{id}/labels`. """
    tree: None | TreeLinkage
    """ With `?include=tree`: as `GET /jobs/{id}/tree`. """
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.additive_clusters_model import AdditiveClustersModel  # noqa: PLC0415
        from ..models.additive_tree_model import AdditiveTreeModel  # noqa: PLC0415
        from ..models.agreement import Agreement  # noqa: PLC0415
        from ..models.block_model import BlockModel  # noqa: PLC0415
        from ..models.condorcet_model import CondorcetModel  # noqa: PLC0415
        from ..models.dbscan_model import DbscanModel  # noqa: PLC0415
        from ..models.density_linkage_model import DensityLinkageModel  # noqa: PLC0415
        from ..models.diana_model import DianaModel  # noqa: PLC0415
        from ..models.drift import Drift  # noqa: PLC0415
        from ..models.fuzzy_model import FuzzyModel  # noqa: PLC0415
        from ..models.gaussian_mixture_model import GaussianMixtureModel  # noqa: PLC0415
        from ..models.genie_model import GenieModel  # noqa: PLC0415
        from ..models.hdbscan_model import HdbscanModel  # noqa: PLC0415
        from ..models.hierarchical_model import HierarchicalModel  # noqa: PLC0415
        from ..models.inference_result import InferenceResult  # noqa: PLC0415
        from ..models.k_means_model import KMeansModel  # noqa: PLC0415
        from ..models.k_medians_model import KMediansModel  # noqa: PLC0415
        from ..models.k_medoids_model import KMedoidsModel  # noqa: PLC0415
        from ..models.k_prototypes_model import KPrototypesModel  # noqa: PLC0415
        from ..models.latent_class_model import LatentClassModel  # noqa: PLC0415
        from ..models.leiden_model import LeidenModel  # noqa: PLC0415
        from ..models.lumbermark_model import LumbermarkModel  # noqa: PLC0415
        from ..models.mixed_model import MixedModel  # noqa: PLC0415
        from ..models.modal_model import ModalModel  # noqa: PLC0415
        from ..models.path import Path  # noqa: PLC0415
        from ..models.regression_model import RegressionModel  # noqa: PLC0415
        from ..models.spectral_model import SpectralModel  # noqa: PLC0415
        from ..models.stability_result import StabilityResult  # noqa: PLC0415
        from ..models.tree_linkage import TreeLinkage  # noqa: PLC0415

        k = self.k

        n = self.n

        sizes = self.sizes

        weighted_sizes: list[float] | None
        weighted_sizes = self.weighted_sizes

        noise = self.noise

        centres = self.centres

        scaled_centres: list[dict[str, float | list[float] | None | str]] | None
        scaled_centres = self.scaled_centres

        model: dict[str, Any]
        if isinstance(self.model, AdditiveClustersModel):
            model = self.model.to_dict()
        elif isinstance(self.model, AdditiveTreeModel):
            model = self.model.to_dict()
        elif isinstance(self.model, BlockModel):
            model = self.model.to_dict()
        elif isinstance(self.model, CondorcetModel):
            model = self.model.to_dict()
        elif isinstance(self.model, DbscanModel):
            model = self.model.to_dict()
        elif isinstance(self.model, DensityLinkageModel):
            model = self.model.to_dict()
        elif isinstance(self.model, DianaModel):
            model = self.model.to_dict()
        elif isinstance(self.model, FuzzyModel):
            model = self.model.to_dict()
        elif isinstance(self.model, GenieModel):
            model = self.model.to_dict()
        elif isinstance(self.model, GaussianMixtureModel):
            model = self.model.to_dict()
        elif isinstance(self.model, HdbscanModel):
            model = self.model.to_dict()
        elif isinstance(self.model, HierarchicalModel):
            model = self.model.to_dict()
        elif isinstance(self.model, KMeansModel):
            model = self.model.to_dict()
        elif isinstance(self.model, KMediansModel):
            model = self.model.to_dict()
        elif isinstance(self.model, KMedoidsModel):
            model = self.model.to_dict()
        elif isinstance(self.model, KPrototypesModel):
            model = self.model.to_dict()
        elif isinstance(self.model, LatentClassModel):
            model = self.model.to_dict()
        elif isinstance(self.model, LeidenModel):
            model = self.model.to_dict()
        elif isinstance(self.model, LumbermarkModel):
            model = self.model.to_dict()
        elif isinstance(self.model, MixedModel):
            model = self.model.to_dict()
        elif isinstance(self.model, ModalModel):
            model = self.model.to_dict()
        elif isinstance(self.model, RegressionModel):
            model = self.model.to_dict()
        elif isinstance(self.model, SpectralModel):
            model = self.model.to_dict()
        else:
            model = self.model.to_dict()

        metrics = self.metrics.to_dict()

        path: dict[str, Any] | None
        if isinstance(self.path, Path):
            path = self.path.to_dict()
        else:
            path = self.path

        truth: dict[str, Any] | None
        if isinstance(self.truth, Agreement):
            truth = self.truth.to_dict()
        else:
            truth = self.truth

        stability: dict[str, Any] | None
        if isinstance(self.stability, StabilityResult):
            stability = self.stability.to_dict()
        else:
            stability = self.stability

        inference: dict[str, Any] | None
        if isinstance(self.inference, InferenceResult):
            inference = self.inference.to_dict()
        else:
            inference = self.inference

        columns = []
        for columns_item_data in self.columns:
            columns_item = columns_item_data.to_dict()
            columns.append(columns_item)

        left_out = []
        for left_out_item_data in self.left_out:
            left_out_item = left_out_item_data.to_dict()
            left_out.append(left_out_item)

        unclustered = []
        for unclustered_item_data in self.unclustered:
            unclustered_item = unclustered_item_data.to_dict()
            unclustered.append(unclustered_item)

        skipped_rows = self.skipped_rows

        warnings = []
        for warnings_item_data in self.warnings:
            warnings_item = warnings_item_data.to_dict()
            warnings.append(warnings_item)

        cluster_labels: list[int] | None
        cluster_labels = self.cluster_labels

        fitted_labels: list[int] | None
        fitted_labels = self.fitted_labels

        drift: dict[str, Any] | None
        if isinstance(self.drift, Drift):
            drift = self.drift.to_dict()
        else:
            drift = self.drift

        labels: list[int | None] | None
        labels = self.labels

        tree: dict[str, Any] | None
        if isinstance(self.tree, TreeLinkage):
            tree = self.tree.to_dict()
        else:
            tree = self.tree

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "k": k,
                "n": n,
                "sizes": sizes,
                "weighted_sizes": weighted_sizes,
                "noise": noise,
                "centres": centres,
                "scaled_centres": scaled_centres,
                "model": model,
                "metrics": metrics,
                "path": path,
                "truth": truth,
                "stability": stability,
                "inference": inference,
                "columns": columns,
                "left_out": left_out,
                "unclustered": unclustered,
                "skipped_rows": skipped_rows,
                "warnings": warnings,
                "cluster_labels": cluster_labels,
                "fitted_labels": fitted_labels,
                "drift": drift,
                "labels": labels,
                "tree": tree,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.additive_clusters_model import AdditiveClustersModel  # noqa: PLC0415
        from ..models.additive_tree_model import AdditiveTreeModel  # noqa: PLC0415
        from ..models.agreement import Agreement  # noqa: PLC0415
        from ..models.block_model import BlockModel  # noqa: PLC0415
        from ..models.condorcet_model import CondorcetModel  # noqa: PLC0415
        from ..models.dbscan_model import DbscanModel  # noqa: PLC0415
        from ..models.density_linkage_model import DensityLinkageModel  # noqa: PLC0415
        from ..models.diana_model import DianaModel  # noqa: PLC0415
        from ..models.drift import Drift  # noqa: PLC0415
        from ..models.fuzzy_model import FuzzyModel  # noqa: PLC0415
        from ..models.gaussian_mixture_model import GaussianMixtureModel  # noqa: PLC0415
        from ..models.genie_model import GenieModel  # noqa: PLC0415
        from ..models.hdbscan_model import HdbscanModel  # noqa: PLC0415
        from ..models.hierarchical_model import HierarchicalModel  # noqa: PLC0415
        from ..models.inference_result import InferenceResult  # noqa: PLC0415
        from ..models.k_means_model import KMeansModel  # noqa: PLC0415
        from ..models.k_medians_model import KMediansModel  # noqa: PLC0415
        from ..models.k_medoids_model import KMedoidsModel  # noqa: PLC0415
        from ..models.k_prototypes_model import KPrototypesModel  # noqa: PLC0415
        from ..models.latent_class_model import LatentClassModel  # noqa: PLC0415
        from ..models.left_out import LeftOut  # noqa: PLC0415
        from ..models.leiden_model import LeidenModel  # noqa: PLC0415
        from ..models.lumbermark_model import LumbermarkModel  # noqa: PLC0415
        from ..models.metrics import Metrics  # noqa: PLC0415
        from ..models.mixed_model import MixedModel  # noqa: PLC0415
        from ..models.modal_model import ModalModel  # noqa: PLC0415
        from ..models.notice import Notice  # noqa: PLC0415
        from ..models.path import Path  # noqa: PLC0415
        from ..models.prepared_column import PreparedColumn  # noqa: PLC0415
        from ..models.regression_model import RegressionModel  # noqa: PLC0415
        from ..models.spectral_model import SpectralModel  # noqa: PLC0415
        from ..models.stability_result import StabilityResult  # noqa: PLC0415
        from ..models.tree_linkage import TreeLinkage  # noqa: PLC0415
        from ..models.unclustered import Unclustered  # noqa: PLC0415
        from ..models.unknown_model import UnknownModel  # noqa: PLC0415

        d: dict[str, Any] = {
            "weighted_sizes": None,
            "noise": 0,
            "scaled_centres": None,
            "path": None,
            "truth": None,
            "stability": None,
            "inference": None,
            "left_out": [],
            "unclustered": [],
            "skipped_rows": [],
            "warnings": [],
            "cluster_labels": None,
            "fitted_labels": None,
            "drift": None,
            "labels": None,
            "tree": None,
        }
        d.update(src_dict)
        k = d.pop("k")

        n = d.pop("n")

        sizes = d.pop("sizes")

        def _parse_weighted_sizes(data: object) -> list[float] | None:
            if data is None:
                return data
            return cast(list[float] | None, data)

        weighted_sizes = _parse_weighted_sizes(d.pop("weighted_sizes"))

        noise = d.pop("noise")

        centres = d.pop("centres")

        def _parse_scaled_centres(
            data: object,
        ) -> list[dict[str, float | list[float] | None | str]] | None:
            if data is None:
                return data
            return cast(list[dict[str, float | list[float] | None | str]] | None, data)

        scaled_centres = _parse_scaled_centres(d.pop("scaled_centres"))

        def _parse_model(
            data: object,
        ) -> (
            AdditiveClustersModel
            | AdditiveTreeModel
            | BlockModel
            | CondorcetModel
            | DbscanModel
            | DensityLinkageModel
            | DianaModel
            | FuzzyModel
            | GaussianMixtureModel
            | GenieModel
            | HdbscanModel
            | HierarchicalModel
            | KMeansModel
            | KMediansModel
            | KMedoidsModel
            | KPrototypesModel
            | LatentClassModel
            | LeidenModel
            | LumbermarkModel
            | MixedModel
            | ModalModel
            | RegressionModel
            | SpectralModel
            | UnknownModel
        ):
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_0 = AdditiveClustersModel.from_dict(data)

                return componentsschemas_any_model_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_1 = AdditiveTreeModel.from_dict(data)

                return componentsschemas_any_model_type_1
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_2 = BlockModel.from_dict(data)

                return componentsschemas_any_model_type_2
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_3 = CondorcetModel.from_dict(data)

                return componentsschemas_any_model_type_3
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_4 = DbscanModel.from_dict(data)

                return componentsschemas_any_model_type_4
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_5 = DensityLinkageModel.from_dict(data)

                return componentsschemas_any_model_type_5
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_6 = DianaModel.from_dict(data)

                return componentsschemas_any_model_type_6
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_7 = FuzzyModel.from_dict(data)

                return componentsschemas_any_model_type_7
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_8 = GenieModel.from_dict(data)

                return componentsschemas_any_model_type_8
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_9 = GaussianMixtureModel.from_dict(data)

                return componentsschemas_any_model_type_9
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_10 = HdbscanModel.from_dict(data)

                return componentsschemas_any_model_type_10
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_11 = HierarchicalModel.from_dict(data)

                return componentsschemas_any_model_type_11
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_12 = KMeansModel.from_dict(data)

                return componentsschemas_any_model_type_12
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_13 = KMediansModel.from_dict(data)

                return componentsschemas_any_model_type_13
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_14 = KMedoidsModel.from_dict(data)

                return componentsschemas_any_model_type_14
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_15 = KPrototypesModel.from_dict(data)

                return componentsschemas_any_model_type_15
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_16 = LatentClassModel.from_dict(data)

                return componentsschemas_any_model_type_16
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_17 = LeidenModel.from_dict(data)

                return componentsschemas_any_model_type_17
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_18 = LumbermarkModel.from_dict(data)

                return componentsschemas_any_model_type_18
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_19 = MixedModel.from_dict(data)

                return componentsschemas_any_model_type_19
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_20 = ModalModel.from_dict(data)

                return componentsschemas_any_model_type_20
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_21 = RegressionModel.from_dict(data)

                return componentsschemas_any_model_type_21
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                componentsschemas_any_model_type_22 = SpectralModel.from_dict(data)

                return componentsschemas_any_model_type_22
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            if not isinstance(data, dict):
                raise TypeError()
            componentsschemas_any_model_type_23 = UnknownModel.from_dict(data)

            return componentsschemas_any_model_type_23

        model = _parse_model(d.pop("model"))

        metrics = Metrics.from_dict(d.pop("metrics"))

        def _parse_path(data: object) -> None | Path:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                path_type_0 = Path.from_dict(data)

                return path_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | Path, data)

        path = _parse_path(d.pop("path"))

        def _parse_truth(data: object) -> Agreement | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                truth_type_0 = Agreement.from_dict(data)

                return truth_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(Agreement | None, data)

        truth = _parse_truth(d.pop("truth"))

        def _parse_stability(data: object) -> None | StabilityResult:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                stability_type_0 = StabilityResult.from_dict(data)

                return stability_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | StabilityResult, data)

        stability = _parse_stability(d.pop("stability"))

        def _parse_inference(data: object) -> InferenceResult | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                inference_type_0 = InferenceResult.from_dict(data)

                return inference_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(InferenceResult | None, data)

        inference = _parse_inference(d.pop("inference"))

        columns = []
        _columns = d.pop("columns")
        for columns_item_data in _columns:
            columns_item = PreparedColumn.from_dict(columns_item_data)

            columns.append(columns_item)

        left_out = []
        _left_out = d.pop("left_out")
        for left_out_item_data in _left_out:
            left_out_item = LeftOut.from_dict(left_out_item_data)

            left_out.append(left_out_item)

        unclustered = []
        _unclustered = d.pop("unclustered")
        for unclustered_item_data in _unclustered:
            unclustered_item = Unclustered.from_dict(unclustered_item_data)

            unclustered.append(unclustered_item)

        skipped_rows = d.pop("skipped_rows")

        warnings = []
        _warnings = d.pop("warnings")
        for warnings_item_data in _warnings:
            warnings_item = Notice.from_dict(warnings_item_data)

            warnings.append(warnings_item)

        def _parse_cluster_labels(data: object) -> list[int] | None:
            if data is None:
                return data
            return cast(list[int] | None, data)

        cluster_labels = _parse_cluster_labels(d.pop("cluster_labels"))

        def _parse_fitted_labels(data: object) -> list[int] | None:
            if data is None:
                return data
            return cast(list[int] | None, data)

        fitted_labels = _parse_fitted_labels(d.pop("fitted_labels"))

        def _parse_drift(data: object) -> Drift | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                drift_type_0 = Drift.from_dict(data)

                return drift_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(Drift | None, data)

        drift = _parse_drift(d.pop("drift"))

        def _parse_labels(data: object) -> list[int | None] | None:
            if data is None:
                return data
            return cast(list[int | None] | None, data)

        labels = _parse_labels(d.pop("labels"))

        def _parse_tree(data: object) -> None | TreeLinkage:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                tree_type_0 = TreeLinkage.from_dict(data)

                return tree_type_0
            except TypeError, ValueError, AttributeError, KeyError:
                pass
            return cast(None | TreeLinkage, data)

        tree = _parse_tree(d.pop("tree"))

        result = cls(
            k=k,
            n=n,
            sizes=sizes,
            weighted_sizes=weighted_sizes,
            noise=noise,
            centres=centres,
            scaled_centres=scaled_centres,
            model=model,
            metrics=metrics,
            path=path,
            truth=truth,
            stability=stability,
            inference=inference,
            columns=columns,
            left_out=left_out,
            unclustered=unclustered,
            skipped_rows=skipped_rows,
            warnings=warnings,
            cluster_labels=cluster_labels,
            fitted_labels=fitted_labels,
            drift=drift,
            labels=labels,
            tree=tree,
        )

        result.additional_properties = d
        return result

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
