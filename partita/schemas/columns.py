"""Which columns a job uses, how it prepares them, and what it reports of both."""

from typing import Annotated, Literal, Self

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    Tag,
)

from partita.schemas.base import Reply, Request
from partita.schemas.shape import ColumnType

MAX_NAMES = 100_000
MAX_POWER = 3.0
EVERY_COLUMN = "*"

Names = Annotated[list[str], Field(max_length=MAX_NAMES)]
Level = StrictStr | StrictInt | StrictFloat | StrictBool
Levels = Annotated[list[Level], Field(min_length=1, max_length=10_000)]
MissingCodes = Annotated[list[Level], Field(max_length=10_000)]
ColumnWeight = Annotated[float, Field(ge=0, le=1e9)]

Scale = Literal["auto", "none", "standard", "range", "robust"]
RowScale = Literal["none", "standard", "range", "l2", "sum"]
Transform = Literal["auto", "none", "log", "box_cox", "yeo_johnson"]
ColumnTransformName = Literal["none", "log", "box_cox", "yeo_johnson"]
Missing = Literal["auto", "keep", "drop", "impute", "error"]
ExtremeValues = Literal["auto", "clip", "keep"]
WeightType = Literal["auto", "frequency", "sampling"]


def _get_transform_tag(value: object) -> str:
    return "[by column]" if isinstance(value, dict) else "[name]"


type TransformChoice = Annotated[
    Annotated[Transform, Tag("[name]")]
    | Annotated[dict[str, ColumnTransformName], Field(max_length=MAX_NAMES), Tag("[by column]")],
    Discriminator(_get_transform_tag),
    Field(description="One transform for all numeric columns, or one for each named column."),
]


class Columns(Request):
    """The role and type of each column. Those with no role are profiled, not clustered on."""

    use: Annotated[Names, Field(min_length=1)] | None = None
    """The columns to cluster on. By default, all that the method can model, except constants,
    identifiers, codes and other columns that would hide the groups. `left_out` names each."""
    ignore: Names = []
    """Columns to leave out of both the clustering and the profile."""
    id: str | None = None
    """The column that names each row. By default, the first identifier."""
    weight: str | None = None
    """A column of row weights."""
    weight_type: WeightType = "auto"
    """`frequency`: a row of weight 3 counts as three rows, also in the n of the BIC. `sampling`: a
    row represents a fraction of a population, and n stays the row count. `auto` is `frequency` for
    integers that are plausible as counts, and otherwise `sampling`."""
    truth: str | None = None
    """A column of known classes, to compare the clusters with."""
    distal_outcomes: Annotated[list[str], Field(max_length=100)] = []
    """Columns to compare between a mixture's clusters, corrected for classification error. They do
    not affect the fit."""
    types: dict[str, ColumnType] = Field(default={}, max_length=MAX_NAMES)
    """Types by column, overriding those inferred. `numeric` for a vector gives a column for each of
    its elements."""
    levels: dict[str, Levels] = Field(default={}, max_length=MAX_NAMES)
    """A category's levels in order, by column. Without a type, three or more make it ordinal."""
    missing_codes: dict[str, MissingCodes] = Field(default={}, max_length=MAX_NAMES)
    """Values to read as missing, by column, such as `{"q1": [99]}`. `*` is every column but the id
    and the weight. In a column with no entry, codes such as -1, 99 and -999 are detected if they
    lie apart from its other values. An empty list disables that."""
    asymmetric: Names = []
    """Binary columns whose first level means absence. Gower's distance skips a shared absence."""
    gower_weights: dict[str, ColumnWeight] = Field(default={}, max_length=MAX_NAMES)
    """The weight of each column in Gower's distance; 1 by default."""


class Reduction(Request):
    """A projection to a few columns. It is fitted once, and predict applies it to new rows."""

    method: Literal["pca", "umap"]
    """`pca` keeps the directions of greatest variance. `umap` keeps each row's neighbours, by
    cosine distance for a vector, and suits a density method on embeddings."""
    n_components: Annotated[StrictInt, Field(ge=1, le=1000)] | None = None
    """The number of columns to produce. By default 50 for `pca` and 5 for `umap`, or fewer for a
    smaller table."""


class Prepare(Request):
    """How the used columns are prepared.

    The order is: transform, clipping, row scaling, column scaling, imputation, reduction.
    """

    scale: Scale = "auto"
    """`standard` uses the mean and sd, `range` maps to [0, 1], `robust` uses the median and IQR.
    `auto` is `standard` with the pooled sd for a method that depends on the columns' units, unless
    the spec gives a distance such as `eps` or a `row_scale`, and otherwise `none`."""
    row_scale: RowScale = "none"
    """Scale each row over its used numeric columns, to compare shapes rather than amplitudes.
    `standard` gives z-scores, `range` maps to [0, 1], `l2` gives unit length, and `sum` gives
    fractions of the total of the absolute values. A row whose divisor is 0 becomes zeros."""
    sd: Literal["total", "pooled"] | None = None
    """The divisor of `standard`. `pooled` is smaller for a column whose values form separate
    groups. By default it is `pooled` under `scale: auto`, and otherwise `total`."""
    transform: TransformChoice = Field(default="auto", exclude_if=lambda value: value == "auto")
    """`log` and `box_cox` need positive values; `yeo_johnson` takes any. `auto` is `none` for a
    named method, and lets the method `auto` try `yeo_johnson` on skewed columns. An object such
    as `{"income": "log"}` sets it by column; the others get its entry `*`, by default `none`."""
    lambda_: float | None = Field(default=None, alias="lambda", ge=-MAX_POWER, le=MAX_POWER)
    """The power of `box_cox` or `yeo_johnson` for all such columns. By default each has its own,
    fitted by maximum likelihood between -3 and 3."""
    extreme_values: ExtremeValues = "auto"
    """`clip` replaces a few isolated values, far outside the range of a column's other values, with
    the end of that range. `auto` is `clip` if `scale` is `auto` and the method cannot label a row
    as noise, and otherwise `keep`."""
    missing: Missing = "auto"
    """How to handle an incomplete row: `keep` uses its observed values, `impute` fills in the
    others, `drop` leaves the row unlabelled, `error` rejects the job. `auto` is `keep` if the
    method supports it, and otherwise `impute` from neighbours."""
    imputation: Literal["mean", "neighbours"] | None = None
    """The source of `impute`: the column's mean or mode, or the rows nearest in the observed
    columns. By default it is `neighbours` under `missing: auto`, and otherwise `mean`."""
    reduction: Reduction | None = None
    """Cluster a projection of the prepared numeric columns, or of the vector."""

    @property
    def uses_pooled_sd(self) -> bool:
        return self.scale == "standard" and self.sd == "pooled"

    def get_transform(self, name: str) -> Transform:
        """Return the transform of the numeric column `name`."""
        if isinstance(self.transform, str):
            return self.transform
        return self.transform.get(name) or self.transform.get(EVERY_COLUMN, "none")

    def resolve_missing(self, rule: Missing) -> Self:
        """Set `missing` to `rule`, with the `imputation` that the unresolved value implies."""
        default = "neighbours" if self.missing == "auto" else "mean"
        imputation = self.imputation or (default if rule == "impute" else None)
        return self.model_copy(update={"missing": rule, "imputation": imputation})


class LeftOut(Reply):
    """A column that was not clustered on."""

    column: str
    """Its name."""
    reason: str
    """Why it was left out."""


class PreparedColumn(Reply):
    """A used column. A number x became (transform(x) - centre) / scale."""

    model_config = ConfigDict(validate_by_name=True)

    name: str
    """Its name."""
    type: ColumnType
    """The type that the job gave it."""
    length: int | None = None
    """The number of elements of a vector."""
    levels: list[str] | None = None
    """A category's levels, in order."""
    lambda_: float | None = Field(default=None, alias="lambda")
    """The power of the transform."""
    centre: float | None = None
    """The value that scaling subtracted."""
    scale: float | None = None
    """The divisor of the scaling."""
