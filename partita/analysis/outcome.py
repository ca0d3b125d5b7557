"""Everything that a finished job stores."""

from dataclasses import dataclass, field

from partita.analysis.predict import Predictor
from partita.arrays import Floats, Ints, Labels, SerializableDict
from partita.cluster_names import ClusterNames
from partita.methods import Search
from partita.schemas.results import Result
from partita.schemas.spec import Analysis


@dataclass(frozen=True)
class Outcome:
    """Clusters are in their final numbering, except in `search`, which has the method's own."""

    spec: Analysis  # Resolved.
    result: Result
    labels: Labels  # One for each input row, or for each used column with `axis: columns`.
    dropped: dict[str, Ints]  # The input rows that have no label, by reason.
    probabilities: Floats | None  # (clustered rows, k), in input order.
    linkage: Floats | None  # SciPy's. The leaves are the clustered rows, or columns, in order.
    component_linkage: Floats | None  # The leaves are a model's components or modes.
    search: Search
    predictor: Predictor | None
    names: ClusterNames = field(default_factory=ClusterNames)
    title: str | None = None  # The caller's.
    # Only for a batch prediction, whose `labels` are cluster indices: see `ClusterNames`.
    preparation: SerializableDict | None = None  # The model's, from `Preparation.to_dict`.
    outlier_scores: Floats | None = None  # One for each input row.
