"""How the rows of a batch prediction differ from those that the model was fitted to."""

from partita.schemas.base import Reply


class DriftTest(Reply):
    """A comparison of the fitted and the new rows, by the proportion that differs most."""

    drifted: bool
    """Whether the difference is both significant and large enough to matter."""
    effect_size: float
    """Cohen's h for that proportion: 0.2 is small, 0.5 medium and 0.8 large."""
    p_value: float
    """An upper bound by Fisher's exact test, corrected for every comparison of the job."""
    description: str
    """The proportion and its two values, in words."""


class ColumnDrift(DriftTest):
    """One of the model's columns."""

    name: str
    """Its name."""
    fitted_median: float | None = None
    """For a numeric column, its median in the fitted rows."""
    median: float | None = None
    """Its median in the new rows."""


class ClusterShare(Reply):
    """One cluster's fraction of the labelled rows, by weight where there are weights."""

    label: int
    """Its label; -1 for the noise."""
    fitted_share: float
    """In the fitted rows."""
    share: float
    """In the new rows."""


class ShareDrift(DriftTest):
    """The clusters' shares."""

    clusters: list[ClusterShare]
    """In label order, then the noise if either table has any."""


class OutlierDrift(DriftTest):
    """The outlier scores. Those of the fitted rows are uniform from 0 to 1."""

    mean: float
    """Their mean in the new rows: about 0.5 without drift."""
    outlier_share: float
    """The fraction of the new rows that score above 0.99: about 0.01 without drift."""


class Drift(Reply):
    """The new rows compared with the fitted rows."""

    drifted: bool
    """Whether a column, the shares or the outlier scores have drifted."""
    columns: list[ColumnDrift]
    """Those that have drifted first, each group by decreasing effect size."""
    shares: ShareDrift
    """The clusters' shares."""
    outlier_scores: OutlierDrift
    """How unusual the model finds the new rows."""
    notes: list[str] = []
    """What could not be tested, and why."""
