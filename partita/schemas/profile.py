"""What each cluster is, in the units of the input."""

from typing import Literal

from partita.schemas.base import Reply
from partita.schemas.shape import ColumnType

PlotKind = Literal[
    "path",
    "dendrogram",
    "scatter",
    "silhouette",
    "uncertainty",
    "density",
    "profile",
    "heatmap",
    "curves",
    "contours",
    "items",
]


class LevelShare(Reply):
    """How common one level of a category is."""

    level: str | None
    """The level; null for all the rarer levels together, where there are too many to list."""
    label: str | None = None
    """Its value label, from an SPSS or Stata file."""
    share: float
    """Its fraction of these rows, excluding missing values."""
    overall: float
    """Its fraction of all the clustered rows."""


class DateSummary(Reply):
    """A column of dates over some rows, in ISO 8601. Times are as written, with no time zone."""

    mean: str
    """The mean."""
    sd_days: float | None
    """The standard deviation in days, with n - 1."""
    min: str
    """The earliest."""
    q1: str | None = None
    """The lower quartile."""
    median: str | None = None
    """The median."""
    q3: str | None = None
    """The upper quartile."""
    max: str
    """The latest."""


class Summary(Reply):
    """One column over some rows. A statistic is null if it does not apply or has no values."""

    column: str
    """Its name."""
    missing: int
    """The number of missing values."""
    mean: float | None = None
    """The mean."""
    sd: float | None = None
    """The standard deviation, with n - 1."""
    min: float | None = None
    """The minimum."""
    q1: float | None = None
    """The lower quartile."""
    median: float | None = None
    """The median."""
    q3: float | None = None
    """The upper quartile."""
    max: float | None = None
    """The maximum."""
    z: float | None = None
    """How far the mean is above that of all rows but the noise, in their standard deviations."""
    mode: str | None = None
    """A category's most common level."""
    levels: list[LevelShare] | None = None
    """A category's levels, in order."""
    dates: DateSummary | None = None
    """The statistics of a column of dates. Of those above, it has only `z`."""


class ColumnProfile(Reply):
    """How much one column separates the clusters."""

    name: str
    """Its name."""
    label: str | None = None
    """Its variable label in an SPSS or Stata file, or its question in a survey export."""
    type: ColumnType
    """The type that the job gave it."""
    used: bool
    """Whether it was clustered on. If not, it is illustrative."""
    separation: float
    """From 0 to 1: the fraction of its variation that lies between the clusters. This is eta
    squared for a number, and Goodman and Kruskal's tau for a category."""
    overall: Summary
    """The column over all the clustered rows."""


class NotableRow(Reply):
    """A typical or outlying row of a cluster."""

    row: int
    """Its index in the input, from 0."""
    id: str | None
    """Its id, if the table has an id column."""
    distance: float
    """Its distance from its cluster's centre, scaled so that the root mean square is 1."""


class ClusterProfile(Reply):
    """One cluster."""

    label: int
    """Its label; -1 for the noise."""
    name: str | None = None
    """Your name for it."""
    size: int
    """Its number of rows."""
    share: float
    """Its fraction of the clustered rows, by weight if the job has weights."""
    description: str
    """What sets it apart, in one line."""
    differences: list[str] = []
    """How each column sets it apart, strongest first. `description` has the first three."""
    columns: list[Summary]
    """Each column in this cluster, in the order of the profile's `columns`."""
    keywords: list[str] = []
    """If the table has free text: the words that set this cluster's texts apart, best first."""
    example_texts: list[str] = []
    """If the table has free text: that of its most typical rows, cut to 300 characters."""
    typical: list[NotableRow] = []
    """The rows nearest to its centre, nearest first."""
    outliers: list[NotableRow] = []
    """Rows that lie unusually far from its centre, farthest first."""
    members: list[str] | None = None
    """With `axis: columns`, the columns in it."""


class DiscriminantAxis(Reply):
    """A linear discriminant: a combination of the used numeric columns that separates clusters."""

    share: float
    """Its fraction of the separation on all such axes."""
    correlation: float
    """The canonical correlation of the axis with the clusters, from 0 to 1."""
    coefficients: dict[str, float]
    """A row's score is the sum of these times its values minus their means over the clusters.
    Scores have a variance of 1 within clusters."""
    loadings: dict[str, float]
    """The correlation of each column with the score."""
    centres: list[float]
    """The mean score of each cluster."""


class Profile(Reply):
    """What each cluster is, in the units of the input. Row weights count throughout."""

    clusters: list[ClusterProfile]
    """In label order."""
    noise: ClusterProfile | None = None
    """The rows labelled -1, if there are any."""
    columns: list[ColumnProfile]
    """The used and illustrative columns, those that separate the clusters most first."""
    axes: list[DiscriminantAxis] = []
    """The leading discriminant axes."""
    notes: list[str] = []
    """What was omitted, or computed from a sample."""
