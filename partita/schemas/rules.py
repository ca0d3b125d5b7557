"""Conditions on the input's columns that reproduce the clusters."""

from typing import Annotated, Literal

from pydantic import Field

from partita.schemas.base import Reply

type ConditionOperator = Annotated[
    Literal["<=", ">", "in"], Field(description="How a value is compared with the condition's.")
]
type ConditionValue = Annotated[
    float | list[str], Field(description="A threshold, or for `in` a list of levels.")
]


class Condition(Reply):
    """A test of one column, in the units of the input."""

    column: str
    """Its name."""
    operator: ConditionOperator
    """`<=` and `>` apply to a number, and `in` to a category."""
    value: ConditionValue
    """The threshold or the levels. An empty list matches only missing values, in any column."""
    includes_missing: bool
    """Whether a row with a missing value in the column meets the condition."""


class Rule(Reply):
    """The rows that meet all the conditions get one label."""

    label: int
    """The cluster; -1 for the noise."""
    name: str | None = None
    """The cluster's name, if it has one."""
    conditions: list[Condition]
    """At most one lower and one upper bound, or one list of levels, for each column."""
    clauses: list[str]
    """Each column's conditions in words, with the file's column and value labels."""
    description: str
    """The clauses in one line."""
    row_count: int
    """The number of clustered rows that meet the conditions."""
    precision: float
    """The fraction of those rows that are in the cluster."""
    recall: float
    """The fraction of the cluster's rows that meet the conditions."""


class RuleSet(Reply):
    """Every clustered row meets exactly one rule. Row weights count in every fraction."""

    accuracy: float | None
    """The fraction of held-out rows that the rules label as the job did. The rules were derived
    without these rows. Null if no cluster is large enough to hold out a row."""
    baseline_accuracy: float
    """The accuracy of giving every row the label of the largest cluster."""
    held_out_count: int
    """The number of held-out rows."""
    rules: list[Rule]
    """By label, and then by decreasing recall."""
    notes: list[str] = []
    """Which clusters have no rule, and which columns were considered if not the used ones."""
