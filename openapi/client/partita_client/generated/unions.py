"""The unions whose `name` selects a class."""

from . import models

type AnyMethod = (
    models.AdditiveClusters
    | models.AdditiveTree
    | models.Auto
    | models.Block
    | models.Condorcet
    | models.Dbscan
    | models.DensityLinkage
    | models.Diana
    | models.Fuzzy
    | models.Genie
    | models.GaussianMixture
    | models.Hdbscan
    | models.Hierarchical
    | models.KMeans
    | models.KMedians
    | models.KMedoids
    | models.KPrototypes
    | models.LatentClass
    | models.Leiden
    | models.Lumbermark
    | models.Mixed
    | models.Modal
    | models.Regression
    | models.Spectral
    | models.UnknownMethod
)
type AnyModel = (
    models.AdditiveClustersModel
    | models.AdditiveTreeModel
    | models.BlockModel
    | models.CondorcetModel
    | models.DbscanModel
    | models.DensityLinkageModel
    | models.DianaModel
    | models.FuzzyModel
    | models.GenieModel
    | models.GaussianMixtureModel
    | models.HdbscanModel
    | models.HierarchicalModel
    | models.KMeansModel
    | models.KMediansModel
    | models.KMedoidsModel
    | models.KPrototypesModel
    | models.LatentClassModel
    | models.LeidenModel
    | models.LumbermarkModel
    | models.MixedModel
    | models.ModalModel
    | models.RegressionModel
    | models.SpectralModel
    | models.UnknownModel
)
