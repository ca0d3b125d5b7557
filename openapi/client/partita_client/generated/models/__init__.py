"""Every request and reply. A class is imported when first used, which keeps start-up short."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .additive_clusters import AdditiveClusters
    from .additive_clusters_criterion import AdditiveClustersCriterion
    from .additive_clusters_model import AdditiveClustersModel
    from .additive_tree import AdditiveTree
    from .additive_tree_model import AdditiveTreeModel
    from .agreement import Agreement
    from .alternative import Alternative
    from .analysis import Analysis
    from .applied_label_matching import AppliedLabelMatching
    from .auto import Auto
    from .auto_choice import AutoChoice
    from .batch_predict_request import BatchPredictRequest
    from .bivariate_residual import BivariateResidual
    from .block import Block
    from .block_model import BlockModel
    from .callback_delivery import CallbackDelivery
    from .callback_delivery_status import CallbackDeliveryStatus
    from .callback_secret import CallbackSecret
    from .candidate_status import CandidateStatus
    from .centre_list import Centres
    from .cluster_change import ClusterChange
    from .cluster_change_kind import ClusterChangeKind
    from .cluster_profile import ClusterProfile
    from .cluster_range import ClusterRange
    from .cluster_share import ClusterShare
    from .cluster_stability import ClusterStability
    from .cluster_structure import ClusterStructure
    from .column_drift import ColumnDrift
    from .column_info import ColumnInfo
    from .column_labels import ColumnLabels
    from .column_metric import ColumnMetric
    from .column_profile import ColumnProfile
    from .column_scaling import ColumnScaling
    from .column_transform import ColumnTransform
    from .column_type import ColumnType
    from .columns import Columns
    from .combined import Combined
    from .comparison import Comparison
    from .comparison_request import ComparisonRequest
    from .condition import Condition
    from .condition_operator import ConditionOperator
    from .condorcet import Condorcet
    from .condorcet_model import CondorcetModel
    from .covariance_model import CovarianceModel
    from .create_dataset_files_body import CreateDatasetFilesBody
    from .criterion import Criterion
    from .dataset_list import DatasetList
    from .dataset_ref import DatasetRef
    from .date_summary import DateSummary
    from .dbscan import Dbscan
    from .dbscan_model import DbscanModel
    from .decimal_separator import DecimalSeparator
    from .density_estimator import DensityEstimator
    from .density_linkage import DensityLinkage
    from .density_linkage_model import DensityLinkageModel
    from .diagonal_covariance_model import DiagonalCovarianceModel
    from .diana import Diana
    from .diana_model import DianaModel
    from .discriminant_axis import DiscriminantAxis
    from .distal_outcome import DistalOutcome
    from .drift import Drift
    from .edge import Edge
    from .estimate import Estimate
    from .extreme_value_strategy import ExtremeValueStrategy
    from .file_format import FileFormat
    from .fuzzy import Fuzzy
    from .fuzzy_model import FuzzyModel
    from .gaussian_mixture import GaussianMixture
    from .gaussian_mixture_init_strategy import GaussianMixtureInitStrategy
    from .gaussian_mixture_model import GaussianMixtureModel
    from .genie import Genie
    from .genie_model import GenieModel
    from .given_centres import GivenCentres
    from .given_labels import GivenLabels
    from .hclust import Hclust
    from .hdbscan import Hdbscan
    from .hdbscan_model import HdbscanModel
    from .hdbscan_selection import HdbscanSelection
    from .health import Health
    from .hierarchical import Hierarchical
    from .hierarchical_axis import HierarchicalAxis
    from .hierarchical_model import HierarchicalModel
    from .imputation_method import ImputationMethod
    from .inference import Inference
    from .inference_result import InferenceResult
    from .inline_records import InlineRecords
    from .inline_rows import InlineRows
    from .job import Job
    from .job_labels import JobLabels
    from .job_list import JobList
    from .job_patch import JobPatch
    from .job_spec import JobSpec
    from .job_status import JobStatus
    from .k_means import KMeans
    from .k_means_algorithm import KMeansAlgorithm
    from .k_means_init_strategy import KMeansInitStrategy
    from .k_means_model import KMeansModel
    from .k_medians import KMedians
    from .k_medians_model import KMediansModel
    from .k_medoids import KMedoids
    from .k_medoids_model import KMedoidsModel
    from .k_prototypes import KPrototypes
    from .k_prototypes_model import KPrototypesModel
    from .label_list import LabelList
    from .label_matching import LabelMatching
    from .latent_class import LatentClass
    from .latent_class_model import LatentClassModel
    from .leaf_kind import LeafKind
    from .left_out import LeftOut
    from .leiden import Leiden
    from .leiden_model import LeidenModel
    from .level_share import LevelShare
    from .linkage import Linkage
    from .lumbermark import Lumbermark
    from .lumbermark_model import LumbermarkModel
    from .method_info import MethodInfo
    from .method_list import MethodList
    from .metric import Metric
    from .metrics import Metrics
    from .missing_value_strategy import MissingValueStrategy
    from .mixed import Mixed
    from .mixed_model import MixedModel
    from .mixture_criterion import MixtureCriterion
    from .modal import Modal
    from .modal_model import ModalModel
    from .model_cluster import ModelCluster
    from .model_list import ModelList
    from .model_reference import ModelReference
    from .model_summary import ModelSummary
    from .move import Move
    from .notable_row import NotableRow
    from .notice import Notice
    from .number_format import NumberFormat
    from .outlier_drift import OutlierDrift
    from .parameter_estimate import ParameterEstimate
    from .parameter_kind import ParameterKind
    from .parameter_status import ParameterStatus
    from .path import Path
    from .path_candidate import PathCandidate
    from .plot_kind import PlotKind
    from .predict_request import PredictRequest
    from .predictions import Predictions
    from .prepare import Prepare
    from .prepared_column import PreparedColumn
    from .probability_table import Probabilities
    from .problem_details import ProblemDetails
    from .profile import Profile
    from .progress import Progress
    from .publish_request import PublishRequest
    from .published_model import PublishedModel
    from .ratio import Ratio
    from .read_options import ReadOptions
    from .reduction import Reduction
    from .reduction_method import ReductionMethod
    from .regression import Regression
    from .regression_family import RegressionFamily
    from .regression_model import RegressionModel
    from .relation import Relation
    from .relation_kind import RelationKind
    from .result import Result
    from .row_matching import RowMatching
    from .row_scaling import RowScaling
    from .row_warning import RowWarning
    from .rule import Rule
    from .rule_set import RuleSet
    from .score_direction import ScoreDirection
    from .selection import Selection
    from .share_drift import ShareDrift
    from .spectral import Spectral
    from .spectral_model import SpectralModel
    from .stability import Stability
    from .stability_result import StabilityResult
    from .stability_verdict import StabilityVerdict
    from .standard_deviation_kind import StandardDeviationKind
    from .standard_errors import StandardErrors
    from .stored_dataset import StoredDataset
    from .stray import Stray
    from .summary import Summary
    from .table_transform import TableTransform
    from .tree_axis import TreeAxis
    from .tree_linkage import TreeLinkage
    from .tried import Tried
    from .unclustered import Unclustered
    from .unknown_method import UnknownMethod
    from .unknown_method_name import UnknownMethodName
    from .unknown_model import UnknownModel
    from .unknown_model_name import UnknownModelName
    from .upload_batch_body import UploadBatchBody
    from .upload_job_body import UploadJobBody
    from .variance_estimator import VarianceEstimator
    from .vector_metric import VectorMetric
    from .weight_type import WeightType
else:
    _MODULES = {
        "AdditiveClusters": ".additive_clusters",
        "AdditiveClustersCriterion": ".additive_clusters_criterion",
        "AdditiveClustersModel": ".additive_clusters_model",
        "AdditiveTree": ".additive_tree",
        "AdditiveTreeModel": ".additive_tree_model",
        "Agreement": ".agreement",
        "Alternative": ".alternative",
        "Analysis": ".analysis",
        "AppliedLabelMatching": ".applied_label_matching",
        "Auto": ".auto",
        "AutoChoice": ".auto_choice",
        "BatchPredictRequest": ".batch_predict_request",
        "BivariateResidual": ".bivariate_residual",
        "Block": ".block",
        "BlockModel": ".block_model",
        "CallbackDelivery": ".callback_delivery",
        "CallbackDeliveryStatus": ".callback_delivery_status",
        "CallbackSecret": ".callback_secret",
        "CandidateStatus": ".candidate_status",
        "Centres": ".centre_list",
        "ClusterChange": ".cluster_change",
        "ClusterChangeKind": ".cluster_change_kind",
        "ClusterProfile": ".cluster_profile",
        "ClusterRange": ".cluster_range",
        "ClusterShare": ".cluster_share",
        "ClusterStability": ".cluster_stability",
        "ClusterStructure": ".cluster_structure",
        "ColumnDrift": ".column_drift",
        "ColumnInfo": ".column_info",
        "ColumnLabels": ".column_labels",
        "ColumnMetric": ".column_metric",
        "ColumnProfile": ".column_profile",
        "ColumnScaling": ".column_scaling",
        "ColumnTransform": ".column_transform",
        "ColumnType": ".column_type",
        "Columns": ".columns",
        "Combined": ".combined",
        "Comparison": ".comparison",
        "ComparisonRequest": ".comparison_request",
        "Condition": ".condition",
        "ConditionOperator": ".condition_operator",
        "Condorcet": ".condorcet",
        "CondorcetModel": ".condorcet_model",
        "CovarianceModel": ".covariance_model",
        "CreateDatasetFilesBody": ".create_dataset_files_body",
        "Criterion": ".criterion",
        "DatasetList": ".dataset_list",
        "DatasetRef": ".dataset_ref",
        "DateSummary": ".date_summary",
        "Dbscan": ".dbscan",
        "DbscanModel": ".dbscan_model",
        "DecimalSeparator": ".decimal_separator",
        "DensityEstimator": ".density_estimator",
        "DensityLinkage": ".density_linkage",
        "DensityLinkageModel": ".density_linkage_model",
        "DiagonalCovarianceModel": ".diagonal_covariance_model",
        "Diana": ".diana",
        "DianaModel": ".diana_model",
        "DiscriminantAxis": ".discriminant_axis",
        "DistalOutcome": ".distal_outcome",
        "Drift": ".drift",
        "Edge": ".edge",
        "Estimate": ".estimate",
        "ExtremeValueStrategy": ".extreme_value_strategy",
        "FileFormat": ".file_format",
        "Fuzzy": ".fuzzy",
        "FuzzyModel": ".fuzzy_model",
        "GaussianMixture": ".gaussian_mixture",
        "GaussianMixtureInitStrategy": ".gaussian_mixture_init_strategy",
        "GaussianMixtureModel": ".gaussian_mixture_model",
        "Genie": ".genie",
        "GenieModel": ".genie_model",
        "GivenCentres": ".given_centres",
        "GivenLabels": ".given_labels",
        "Hclust": ".hclust",
        "Hdbscan": ".hdbscan",
        "HdbscanModel": ".hdbscan_model",
        "HdbscanSelection": ".hdbscan_selection",
        "Health": ".health",
        "Hierarchical": ".hierarchical",
        "HierarchicalAxis": ".hierarchical_axis",
        "HierarchicalModel": ".hierarchical_model",
        "ImputationMethod": ".imputation_method",
        "Inference": ".inference",
        "InferenceResult": ".inference_result",
        "InlineRecords": ".inline_records",
        "InlineRows": ".inline_rows",
        "Job": ".job",
        "JobLabels": ".job_labels",
        "JobList": ".job_list",
        "JobPatch": ".job_patch",
        "JobSpec": ".job_spec",
        "JobStatus": ".job_status",
        "KMeans": ".k_means",
        "KMeansAlgorithm": ".k_means_algorithm",
        "KMeansInitStrategy": ".k_means_init_strategy",
        "KMeansModel": ".k_means_model",
        "KMedians": ".k_medians",
        "KMediansModel": ".k_medians_model",
        "KMedoids": ".k_medoids",
        "KMedoidsModel": ".k_medoids_model",
        "KPrototypes": ".k_prototypes",
        "KPrototypesModel": ".k_prototypes_model",
        "LabelList": ".label_list",
        "LabelMatching": ".label_matching",
        "LatentClass": ".latent_class",
        "LatentClassModel": ".latent_class_model",
        "LeafKind": ".leaf_kind",
        "LeftOut": ".left_out",
        "Leiden": ".leiden",
        "LeidenModel": ".leiden_model",
        "LevelShare": ".level_share",
        "Linkage": ".linkage",
        "Lumbermark": ".lumbermark",
        "LumbermarkModel": ".lumbermark_model",
        "MethodInfo": ".method_info",
        "MethodList": ".method_list",
        "Metric": ".metric",
        "Metrics": ".metrics",
        "MissingValueStrategy": ".missing_value_strategy",
        "Mixed": ".mixed",
        "MixedModel": ".mixed_model",
        "MixtureCriterion": ".mixture_criterion",
        "Modal": ".modal",
        "ModalModel": ".modal_model",
        "ModelCluster": ".model_cluster",
        "ModelList": ".model_list",
        "ModelReference": ".model_reference",
        "ModelSummary": ".model_summary",
        "Move": ".move",
        "NotableRow": ".notable_row",
        "Notice": ".notice",
        "NumberFormat": ".number_format",
        "OutlierDrift": ".outlier_drift",
        "ParameterEstimate": ".parameter_estimate",
        "ParameterKind": ".parameter_kind",
        "ParameterStatus": ".parameter_status",
        "Path": ".path",
        "PathCandidate": ".path_candidate",
        "PlotKind": ".plot_kind",
        "PredictRequest": ".predict_request",
        "Predictions": ".predictions",
        "Prepare": ".prepare",
        "PreparedColumn": ".prepared_column",
        "Probabilities": ".probability_table",
        "ProblemDetails": ".problem_details",
        "Profile": ".profile",
        "Progress": ".progress",
        "PublishRequest": ".publish_request",
        "PublishedModel": ".published_model",
        "Ratio": ".ratio",
        "ReadOptions": ".read_options",
        "Reduction": ".reduction",
        "ReductionMethod": ".reduction_method",
        "Regression": ".regression",
        "RegressionFamily": ".regression_family",
        "RegressionModel": ".regression_model",
        "Relation": ".relation",
        "RelationKind": ".relation_kind",
        "Result": ".result",
        "RowMatching": ".row_matching",
        "RowScaling": ".row_scaling",
        "RowWarning": ".row_warning",
        "Rule": ".rule",
        "RuleSet": ".rule_set",
        "ScoreDirection": ".score_direction",
        "Selection": ".selection",
        "ShareDrift": ".share_drift",
        "Spectral": ".spectral",
        "SpectralModel": ".spectral_model",
        "Stability": ".stability",
        "StabilityResult": ".stability_result",
        "StabilityVerdict": ".stability_verdict",
        "StandardDeviationKind": ".standard_deviation_kind",
        "StandardErrors": ".standard_errors",
        "StoredDataset": ".stored_dataset",
        "Stray": ".stray",
        "Summary": ".summary",
        "TableTransform": ".table_transform",
        "TreeAxis": ".tree_axis",
        "TreeLinkage": ".tree_linkage",
        "Tried": ".tried",
        "Unclustered": ".unclustered",
        "UnknownMethod": ".unknown_method",
        "UnknownMethodName": ".unknown_method_name",
        "UnknownModel": ".unknown_model",
        "UnknownModelName": ".unknown_model_name",
        "UploadBatchBody": ".upload_batch_body",
        "UploadJobBody": ".upload_job_body",
        "VarianceEstimator": ".variance_estimator",
        "VectorMetric": ".vector_metric",
        "WeightType": ".weight_type",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__():
        return __all__


__all__ = (
    "AdditiveClusters",
    "AdditiveClustersCriterion",
    "AdditiveClustersModel",
    "AdditiveTree",
    "AdditiveTreeModel",
    "Agreement",
    "Alternative",
    "Analysis",
    "AppliedLabelMatching",
    "Auto",
    "AutoChoice",
    "BatchPredictRequest",
    "BivariateResidual",
    "Block",
    "BlockModel",
    "CallbackDelivery",
    "CallbackDeliveryStatus",
    "CallbackSecret",
    "CandidateStatus",
    "Centres",
    "ClusterChange",
    "ClusterChangeKind",
    "ClusterProfile",
    "ClusterRange",
    "ClusterShare",
    "ClusterStability",
    "ClusterStructure",
    "ColumnDrift",
    "ColumnInfo",
    "ColumnLabels",
    "ColumnMetric",
    "ColumnProfile",
    "Columns",
    "ColumnScaling",
    "ColumnTransform",
    "ColumnType",
    "Combined",
    "Comparison",
    "ComparisonRequest",
    "Condition",
    "ConditionOperator",
    "Condorcet",
    "CondorcetModel",
    "CovarianceModel",
    "CreateDatasetFilesBody",
    "Criterion",
    "DatasetList",
    "DatasetRef",
    "DateSummary",
    "Dbscan",
    "DbscanModel",
    "DecimalSeparator",
    "DensityEstimator",
    "DensityLinkage",
    "DensityLinkageModel",
    "DiagonalCovarianceModel",
    "Diana",
    "DianaModel",
    "DiscriminantAxis",
    "DistalOutcome",
    "Drift",
    "Edge",
    "Estimate",
    "ExtremeValueStrategy",
    "FileFormat",
    "Fuzzy",
    "FuzzyModel",
    "GaussianMixture",
    "GaussianMixtureInitStrategy",
    "GaussianMixtureModel",
    "Genie",
    "GenieModel",
    "GivenCentres",
    "GivenLabels",
    "Hclust",
    "Hdbscan",
    "HdbscanModel",
    "HdbscanSelection",
    "Health",
    "Hierarchical",
    "HierarchicalAxis",
    "HierarchicalModel",
    "ImputationMethod",
    "Inference",
    "InferenceResult",
    "InlineRecords",
    "InlineRows",
    "Job",
    "JobLabels",
    "JobList",
    "JobPatch",
    "JobSpec",
    "JobStatus",
    "KMeans",
    "KMeansAlgorithm",
    "KMeansInitStrategy",
    "KMeansModel",
    "KMedians",
    "KMediansModel",
    "KMedoids",
    "KMedoidsModel",
    "KPrototypes",
    "KPrototypesModel",
    "LabelList",
    "LabelMatching",
    "LatentClass",
    "LatentClassModel",
    "LeafKind",
    "LeftOut",
    "Leiden",
    "LeidenModel",
    "LevelShare",
    "Linkage",
    "Lumbermark",
    "LumbermarkModel",
    "MethodInfo",
    "MethodList",
    "Metric",
    "Metrics",
    "MissingValueStrategy",
    "Mixed",
    "MixedModel",
    "MixtureCriterion",
    "Modal",
    "ModalModel",
    "ModelCluster",
    "ModelList",
    "ModelReference",
    "ModelSummary",
    "Move",
    "NotableRow",
    "Notice",
    "NumberFormat",
    "OutlierDrift",
    "ParameterEstimate",
    "ParameterKind",
    "ParameterStatus",
    "Path",
    "PathCandidate",
    "PlotKind",
    "Predictions",
    "PredictRequest",
    "Prepare",
    "PreparedColumn",
    "Probabilities",
    "ProblemDetails",
    "Profile",
    "Progress",
    "PublishedModel",
    "PublishRequest",
    "Ratio",
    "ReadOptions",
    "Reduction",
    "ReductionMethod",
    "Regression",
    "RegressionFamily",
    "RegressionModel",
    "Relation",
    "RelationKind",
    "Result",
    "RowMatching",
    "RowScaling",
    "RowWarning",
    "Rule",
    "RuleSet",
    "ScoreDirection",
    "Selection",
    "ShareDrift",
    "Spectral",
    "SpectralModel",
    "Stability",
    "StabilityResult",
    "StabilityVerdict",
    "StandardDeviationKind",
    "StandardErrors",
    "StoredDataset",
    "Stray",
    "Summary",
    "TableTransform",
    "TreeAxis",
    "TreeLinkage",
    "Tried",
    "Unclustered",
    "UnknownMethod",
    "UnknownMethodName",
    "UnknownModel",
    "UnknownModelName",
    "UploadBatchBody",
    "UploadJobBody",
    "VarianceEstimator",
    "VectorMetric",
    "WeightType",
)
