"""The client of Partita, a REST service for cluster analysis."""

from .client import AsyncPartita, Partita
from .errors import JobFailed, Problem
from .generated import models
from .generated.unions import AnyMethod, AnyModel
from .replies import LabelledResult, SubmittedJob, SucceededJob

__all__ = [
    "AnyMethod",
    "AnyModel",
    "AsyncPartita",
    "JobFailed",
    "LabelledResult",
    "Partita",
    "Problem",
    "SubmittedJob",
    "SucceededJob",
    "models",
]
