"""A fitted model: label new rows, and save or load it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from partita.analysis.model_file import decode_model, encode_model
from partita.analysis.predict import LoadedPredictor, Predictor
from partita.analysis.publishing import describe_clusters
from partita.arrays import Floats, Labels
from partita.errors import NotApplicable
from partita.library.arguments import build_read_options
from partita.library.runtime import open_run
from partita.schemas.published import ModelCluster
from partita.schemas.queries import RowWarning
from partita.schemas.results import Result
from partita.schemas.spec import Analysis
from partita.tables.sources import read_table


@dataclass(frozen=True)
class PredictedRows:
    """The clusters of m new rows."""

    labels: Labels
    """Shape (m,). -1 is noise, and -2 is a row with no usable value."""
    cluster_names: list[str | None]
    """The name of each row's cluster, if a published model has one."""
    probabilities: Floats | None
    """Shape (m, k), for mixtures and fuzzy clusters. The columns are by increasing label."""
    distances: Floats | None
    """Shape (m, k), in prepared units, for methods with centres."""
    outlier_scores: Floats
    """Shape (m,). The fraction of fitted rows that are more typical than each new row."""
    rule: str
    """How the rows were assigned."""
    warnings: list[RowWarning]
    """Warnings from reading the table, then the values that were missing or unseen."""


class FittedModel:
    """A job's resolved `spec`, its `result`, and the state that labels new rows."""

    def __init__(self, spec: Analysis, result: Result, predictor: Predictor | None) -> None:
        self.spec = spec
        self.result = result
        self._predictor = predictor

    def __repr__(self) -> str:
        method, sizes = self.spec.method.name, self.result.sizes
        return f"<{type(self).__name__} method={method!r} k={self.result.k} sizes={sizes}>"

    def __getstate__(self) -> dict[str, Any]:
        """A loaded predictor refers to its method's module, which cannot be pickled or copied."""
        return {name: value for name, value in vars(self).items() if name != "_loaded_predictor"}

    @property
    def clusters(self) -> list[ModelCluster]:
        """The clusters by increasing label. `result` lists them by `job_label`."""
        return describe_clusters(self.result, self._predictor or {})

    def predict(
        self,
        table: Any,
        *,
        read: Mapping[str, Any] | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> PredictedRows:
        """Label new rows. Columns match by name. The arguments are as for `cluster`."""
        predictor = self._loaded_predictor
        dataset = read_table(table, build_read_options(read), with_relations=False)
        with open_run(0, threads, progress) as run:
            fields = predictor.predict(dataset, run)
        warnings = [RowWarning(**warning) for warning in fields.pop("warnings")]
        names = list(map(predictor.names.names.get, fields["labels"].tolist()))
        return PredictedRows(**fields, cluster_names=names, warnings=warnings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that `load_model` opens, with only the fitted rows that predict needs."""
        with open_run(0, None, False) as run:
            predictor = self._loaded_predictor.strip_rows(run)
        Path(path).write_bytes(encode_model(self.spec, self.result, predictor))

    @cached_property
    def _loaded_predictor(self) -> LoadedPredictor:
        if self._predictor is None:
            raise NotApplicable(
                f"This {self.spec.method.name} model has no rule for labelling new rows."
            )
        return LoadedPredictor(self.spec.method, self._predictor)


def load_model(path: str | os.PathLike[str]) -> FittedModel:
    """Open a file from `save` or from `GET /models/{name}/export`. Nothing is unpickled."""
    return FittedModel(*decode_model(Path(path).read_bytes()))
