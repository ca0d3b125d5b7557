"""The public interface of `import partita`."""

from partita.library.clustering import Clustering, cluster
from partita.library.model import FittedModel, PredictedRows, load_model

__all__ = ["Clustering", "FittedModel", "PredictedRows", "cluster", "load_model"]
