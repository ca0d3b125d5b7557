"""Cluster analysis in the calling process: `cluster` a table, or `load_model` a saved one.

The names load on first use, so that the API process can import the schemas without numba.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from partita.errors import (
    InvalidRequest,
    NotApplicable,
    PartitaError,
    UnreadableFile,
    UnsuitableData,
)

if TYPE_CHECKING:
    from partita.library import Clustering, FittedModel, PredictedRows, cluster, load_model

__all__ = [
    "Clustering",
    "FittedModel",
    "InvalidRequest",
    "NotApplicable",
    "PartitaError",
    "PredictedRows",
    "UnreadableFile",
    "UnsuitableData",
    "cluster",
    "load_model",
]

# polars and threadpoolctl set these on import. The host's subprocesses must not inherit them.
_DEPENDENCY_VARIABLES = {"_RJEM_MALLOC_CONF", "KMP_DUPLICATE_LIB_OK"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'partita' has no attribute {name!r}")
    unset_variables = _DEPENDENCY_VARIABLES - os.environ.keys()
    library = import_module("partita.library")
    for variable in unset_variables:
        os.environ.pop(variable, None)
    return globals().setdefault(name, getattr(library, name))


def __dir__() -> list[str]:
    return __all__
