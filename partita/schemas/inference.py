"""The request for a mixture's standard errors, tests and diagnostics, and their results."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt

from partita.schemas.base import Reply, Request

MAX_LISTED_PAIRS = 1000
# In the bootstrap test, frequency weights expand to this many rows, or to the row count.
MAX_EXPANDED_ROWS = 100_000

ParameterKind = Literal["weight", "probability", "mean", "variance", "coefficient", "sigma"]
ParameterStatus = Literal["ok", "boundary", "not_identified"]
VarianceEstimator = Literal["observed_information", "sandwich"]

type ErrorsByVariable = Annotated[
    list[list[float | None]] | dict[str, list[float | None]],
    Field(description="One list per component for `gmm`; one list per column for `mixed`."),
]


class Inference(Request):
    """Standard errors and diagnostics of a mixture: `gmm`, `lca`, `mixed` or `regression`."""

    blrt_draws: Annotated[StrictInt, Field(ge=19, le=10_000)] | None = None
    """The number of samples in the bootstrap likelihood-ratio test of each k against k - 1. By
    default there is no test. The smallest possible p-value is 1 / (`blrt_draws` + 1)."""
    confidence_level: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.95
    """The coverage of the intervals."""


class StandardErrors(Reply):
    """Each field has the shape and the units that it has in `model`, and is null if the model
    lacks it. An entry is null if its parameter is on the boundary or is not identified."""

    weights: list[float | None]
    """Of the mixing proportions."""
    probabilities: dict[str, dict[str, list[float | None]]] | None = None
    """Of the level probabilities."""
    means: ErrorsByVariable | None = None
    """Of the means."""
    variances: ErrorsByVariable | None = None
    """Of the variances."""
    coefficients: dict[str, list[float | None]] | None = None
    """Of the coefficients. Those of covariates are 0 for cluster 0, the reference."""
    sigmas: list[float | None] | None = None
    """Of the residual standard deviations."""


class Ratio(Reply):
    """The exponential of a coefficient, and its confidence interval."""

    estimate: float
    """The ratio for an increase of 1 in the term."""
    lower: float
    """The lower confidence limit."""
    upper: float
    """The upper confidence limit."""


class ParameterEstimate(Reply):
    """One parameter of one cluster. Unless `status` is `ok`, it has only its estimate."""

    kind: ParameterKind
    """Which field of `model` holds it."""
    cluster: int
    """The cluster, or with `combine` the component."""
    column: str | None = None
    """The column, or for a coefficient the term. Null for a weight or a sigma."""
    level: str | None = None
    """The level, for a probability."""
    estimate: float
    """Its value in `model`."""
    status: ParameterStatus
    """`boundary`: a probability of 0 or 1, or a coefficient that diverges. `not_identified`: other
    values fit equally well."""
    standard_error: float | None = None
    """As in `standard_errors`."""
    lower: float | None = None
    """The lower confidence limit. Intervals are symmetric in the logit of a weight or probability,
    and in the logarithm of a variance or sigma."""
    upper: float | None = None
    """The upper confidence limit."""
    p_value: float | None = None
    """For a coefficient, of the two-sided Wald test that it is 0."""
    odds_ratio: Ratio | None = None
    """For a coefficient of a covariate or of a binomial regression, unless it overflows."""
    rate_ratio: Ratio | None = None
    """For a coefficient of a Poisson regression, unless it overflows."""


class BivariateResidual(Reply):
    """The association between two columns that the clusters do not explain."""

    columns: list[str]
    """The two columns."""
    residual: float
    """Pearson's statistic divided by `df`. It is about 1 or less if the model holds."""
    df: int
    """The product, over both columns, of the level count - 1; a numeric column counts as 1."""
    p_value: float
    """Of the test of independence within clusters. It is conservative, and not adjusted for the
    number of pairs."""


class DistalOutcome(Reply):
    """An outcome's mean in each cluster, corrected for classification error."""

    column: str
    """The outcome."""
    level: str | None = None
    """For a categorical outcome, the level whose proportions `means` holds. It has an entry for
    each level, or for the second of two."""
    n: int
    """The number of clustered rows in which it is observed."""
    means: list[float | None]
    """One per cluster, in the units of the input. Null if the correction cannot be computed."""
    standard_errors: list[float | None]
    """Of `means`. They include the uncertainty of the mixture's parameters."""
    wald_statistic: float | None
    """For the hypothesis that the clusters have equal means, or equal proportions of all levels."""
    df: int
    """The degrees of freedom of `wald_statistic`."""
    p_value: float | None
    """Of that test. Null for one cluster."""


class InferenceResult(Reply):
    """Standard errors and diagnostics of the selected mixture."""

    estimator: VarianceEstimator
    """`sandwich` with sampling weights or with the ordinal columns of `mixed`."""
    confidence_level: float
    """The coverage of the intervals."""
    standard_errors: StandardErrors
    """In the shapes of `model`."""
    parameters: list[ParameterEstimate]
    """The same as a table, with intervals, by kind, column, level and cluster. It omits constants:
    the reference cluster's coefficients, and the weight of a single cluster."""
    classification_table: list[list[float | None]]
    """Entry (a, b) is the mean probability of cluster b among the rows labelled a; null if there
    are none."""
    bivariate_residuals: list[BivariateResidual]
    """One per pair of columns, by increasing p-value; at most 1,000. Empty unless the model assumes
    that columns are independent within a cluster."""
    distal_outcomes: list[DistalOutcome]
    """For `columns.distal_outcomes`, in order."""
