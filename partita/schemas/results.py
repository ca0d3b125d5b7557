"""What a finished job holds."""

from typing import Literal

from partita.schemas.base import Notice, Reply
from partita.schemas.columns import LeftOut, PreparedColumn
from partita.schemas.drift import Drift
from partita.schemas.inference import InferenceResult
from partita.schemas.methods import AnyModel

Cell = float | str | list[float] | None


class Measures(Reply):
    """Validity indices, under the job's metric. Noise and unclustered rows are excluded."""

    within_ss: float | None = None
    """The sum of squared distances from the rows to the means of their clusters, in prepared
    units. For a metric that has no means, it is computed from the distances of pairs."""
    dispersion: float | None = None
    """Where columns are not coordinates, the same sum computed from the job's distances."""
    r_squared: float | None = None
    """The fraction of the total sum of squares (or dispersion) that lies between the clusters."""
    silhouette: float | None = None
    """From -1 to 1: how much nearer rows are to their own cluster than to the next."""
    calinski_harabasz: float | None = None
    """Variance between the clusters over variance within them. Higher is better."""
    davies_bouldin: float | None = None
    """The mean overlap of each cluster with its worst neighbour. Lower is better."""
    pearson_gamma: float | None = None
    """The correlation of a pair's distance with its lying in different clusters."""


class Metrics(Measures):
    """The validity indices of the selected partition. `notes` says why a measure is null."""

    total_ss: float | None = None
    """The sum of squared distances from the rows to their mean."""
    between_ss: float | None = None
    """`total_ss` minus `within_ss`."""
    sampled_rows: int | None = None
    """The size of the seeded sample behind the measures that require all pairs; null if exact."""
    notes: list[str] = []
    """Why a measure is null or approximate."""


class PathCandidate(Measures):
    """One candidate. A score that does not apply to the method is null."""

    k: int
    """The number of clusters."""
    model: str | None = None
    """The covariance model, for a method that has several."""
    status: Literal["ok", "failed"]
    """Whether it could be fitted and selected."""
    reason: str | None = None
    """Why it failed."""
    selected: bool
    """Whether it is the one that the job returns."""
    log_likelihood: float | None = None
    """The log-likelihood of a mixture."""
    df: int | None = None
    """The number of free parameters."""
    bic: float | None = None
    """2 log L - df log n, with n the sum of the row weights. Higher is better."""
    aic: float | None = None
    """2 log L - 2 df."""
    icl: float | None = None
    """BIC minus a penalty for overlap."""
    sabic: float | None = None
    """The sample-size-adjusted BIC: 2 log L - df log((n + 2) / 24). Higher is better."""
    caic: float | None = None
    """The consistent AIC: 2 log L - df (log n + 1). Higher is better."""
    relative_entropy: float | None = None
    """1 if every row's component is certain, 0 if all are equally likely. Null for k = 1."""
    min_class_proportion: float | None = None
    """The smallest mixing proportion."""
    blrt_p_value: float | None = None
    """Of the bootstrap likelihood-ratio test against k - 1, with `inference.blrt_draws`. Of
    several covariance models, only the selected one is tested."""
    cost: float | None = None
    """The value of the method's objective function."""
    gap: float | None = None
    """The gap statistic, when it is the criterion."""
    gap_se: float | None = None
    """The standard error of `gap`."""
    stability: float | None = None
    """When it is the criterion: the mean bootstrap Jaccard index of the least stable cluster."""


class Path(Reply):
    """Every candidate that was tried."""

    criterion: str
    """The criterion that selected the best candidate."""
    better: Literal["higher", "lower"]
    """Which way the criterion's score improves."""
    rule: str
    """How the candidate was selected, in words."""
    candidates: list[PathCandidate]
    """By increasing k."""


class Agreement(Reply):
    """How two labellings of the same rows agree."""

    table: list[list[int]]
    """Counts: a row for each of `classes`, a column for each of `clusters`."""
    classes: list[str]
    """The labels of the first side (the truth, or `a`)."""
    clusters: list[str]
    """The labels of the second side. Noise, if there is any, is the last: -1."""
    matches: dict[str, str]
    """The best one-to-one matching, from class to cluster."""
    n: int
    """The number of rows that have a label on both sides."""
    ari: float
    """The adjusted Rand index: 1 for the same partition, about 0 for chance."""
    nmi: float
    """Mutual information over the mean of the two entropies."""
    misclassification_rate: float
    """The fraction of rows outside `matches`."""


class ClusterStability(Reply):
    """The stability of one cluster under resampling."""

    jaccard: float | None
    """Its mean best Jaccard index over the draws; null if no draw contained any of its rows."""
    dissolved: int
    """The number of draws in which that index was 0.5 or less."""
    verdict: Literal["very stable", "stable", "doubtful", "unstable"]
    """From 0.85, from 0.75, from 0.6, and below."""


class StabilityResult(Reply):
    """Bootstrap stability."""

    draws: int
    """The number of samples that could be clustered."""
    clusters: list[ClusterStability]
    """In label order."""


class Unclustered(Reply):
    """Rows whose label is null, for one reason."""

    reason: str
    """Why they were excluded."""
    count: int
    """The number of rows."""
    rows: list[int]
    """The first 100 of them, from 0. `labels.csv` gives the reason beside every one."""


class TreeLinkage(Reply):
    """A merge tree as SciPy's `linkage` returns it."""

    linkage: list[list[float]]
    """`[a, b, height, size]` for each merge, in order. Merge i makes node `len(rows) + i`."""
    rows: list[int]
    """Each leaf's index, from 0."""
    leaves: Literal["rows", "columns", "components"]
    """Whether `rows` counts input rows, used columns, or a model's components or modes."""
    branch_support: list[float] | None = None
    """With `stability.branch_support`: for each merge, the fraction of bootstrap trees with it."""


class Result(Reply):
    """A clustering. Clusters are numbered from 0 by decreasing size."""

    k: int
    """The number of clusters, excluding noise."""
    n: int
    """The number of rows that were clustered, noise included."""
    sizes: list[int]
    """The number of rows in each cluster."""
    weighted_sizes: list[float] | None = None
    """With `columns.weight`, the weight in each cluster. The numbering then follows these."""
    noise: int = 0
    """The number of rows labelled -1."""
    centres: list[dict[str, Cell]]
    """Each cluster's centre in the units of the input, with the mode for a category and a list for
    a vector."""
    scaled_centres: list[dict[str, Cell]] | None = None
    """With `prepare.row_scale`, each cluster's centre in the units of the scaled rows."""
    model: AnyModel
    """What the method fitted, in prepared units."""
    metrics: Metrics
    """The validity indices."""
    path: Path | None = None
    """The candidates, for a method that is given k."""
    truth: Agreement | None = None
    """The comparison with `columns.truth`."""
    stability: StabilityResult | None = None
    """Present if the spec asked for it."""
    inference: InferenceResult | None = None
    """A mixture's standard errors and diagnostics, if the spec asked for them."""
    columns: list[PreparedColumn]
    """The columns that were clustered on, and what was done to each."""
    left_out: list[LeftOut] = []
    """The other columns, and why each was not used."""
    unclustered: list[Unclustered] = []
    """The rows without a label."""
    skipped_rows: list[int] = []
    """The rows under the file's header, from 0, that the reader skipped above the last row of
    data. They have no entry in `labels`, and exports then have a `source_row` column."""
    warnings: list[Notice] = []
    """What to know before relying on the result."""
    cluster_labels: list[int] | None = None
    """For a batch prediction, the model's labels in increasing order, which may have gaps. The
    entries of `sizes` and `centres`, and the columns of the probabilities, are in this order."""
    fitted_labels: list[int] | None = None
    """For a batch prediction, each of those clusters' label in the job that was published, and so
    its index in the arrays of `model`."""
    drift: Drift | None = None
    """For a batch prediction, how its rows differ from those that the model was fitted to."""
    labels: list[int | None] | None = None
    """With `?include=labels`: as `GET /jobs/{id}/labels`."""
    tree: TreeLinkage | None = None
    """With `?include=tree`: as `GET /jobs/{id}/tree`."""
