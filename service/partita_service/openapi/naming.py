"""Make each inline enum and union a named component, so that generators do not invent names.

A `type` statement names its own. Any other is named after its class and field, such as
`KMeansAlgorithm`, unless a table below lists a field with the same values or members.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

from pydantic.alias_generators import to_pascal, to_snake

from partita_service.openapi.traversal import (
    NULL_SCHEMA,
    Schema,
    build_reference,
    get_union_members,
    list_schemas,
)

# By location: the component's name and its description.
type Names = dict[str, tuple[str, str]]

ENUM_NAMES: Names = {
    "AutoChoice.cluster_structure": ("ClusterStructure", "How distinct a table's clusters are."),
    "ClusterChange.change": ("ClusterChangeKind", "What happened to a cluster between versions."),
    "ClusterStability.verdict": ("StabilityVerdict", "How stable a cluster is under resampling."),
    "ColumnInfo.type": ("ColumnType", "The type of a column."),
    "Columns.weight_type": ("WeightType", "The meaning of a row's weight."),
    "Comparison.label_matching": ("AppliedLabelMatching", "How two labellings were matched."),
    "ComparisonRequest.label_matching": ("LabelMatching", "A way to match two sets of labels."),
    "ComparisonRequest.row_matching": ("RowMatching", "A way to match the rows of two tables."),
    "Dbscan.metric": ("Metric", "A distance between two rows."),
    "DensityLinkage.density": ("DensityEstimator", "A way to estimate density."),
    "GaussianMixture.criterion": ("MixtureCriterion", "A criterion that selects a mixture."),
    "GaussianMixture.init": ("GaussianMixtureInitStrategy", "A way to start a mixture."),
    "GaussianMixture.models": ("CovarianceModel", "A covariance model, as mclust names it."),
    "Hierarchical.column_metric": ("ColumnMetric", "A distance between two columns."),
    "Hierarchical.linkage": ("Linkage", "A distance between two clusters."),
    "InferenceResult.estimator": ("VarianceEstimator", "A way to estimate standard errors."),
    "Job.status": ("JobStatus", "The state of a job."),
    "KMeans.criterion": ("Criterion", "A criterion that selects the number of clusters."),
    "KMeans.init": ("KMeansInitStrategy", "A way to choose the initial centres."),
    "KMeans.metric": ("VectorMetric", "A distance between two vectors."),
    "Mixed.models": ("DiagonalCovarianceModel", "A covariance model with no correlations."),
    "ParameterEstimate.kind": ("ParameterKind", "A kind of parameter of a mixture."),
    "ParameterEstimate.status": ("ParameterStatus", "Whether a parameter has a standard error."),
    "Path.better": ("ScoreDirection", "The direction in which a score improves."),
    "PathCandidate.status": ("CandidateStatus", "Whether a candidate could be fitted."),
    "Prepare.extreme_values": ("ExtremeValueStrategy", "A way to handle extreme values."),
    "Prepare.imputation": ("ImputationMethod", "A way to impute a missing value."),
    "Prepare.missing": ("MissingValueStrategy", "A way to handle an incomplete row."),
    "Prepare.row_scale": ("RowScaling", "A way to scale each row."),
    "Prepare.scale": ("ColumnScaling", "A way to scale each column."),
    "Prepare.sd": ("StandardDeviationKind", "The standard deviation that scales a column."),
    "ReadOptions.decimal": ("DecimalSeparator", "The character before a number's fraction."),
    "ReadOptions.format": ("FileFormat", "The format of a file."),
    "TransformChoice": ("TableTransform", "A transform for all columns."),
    "TransformChoice.value": ("ColumnTransform", "A transform for one column."),
    "TreeLinkage.leaves": ("LeafKind", "What each leaf of a tree represents."),
    "get_plot_svg.axis": ("TreeAxis", "The tree of the rows, or that of the columns."),
    "get_plot_svg.kind": ("PlotKind", "A kind of plot."),
}
UNION_NAMES: Names = {
    "Columns.levels.value": ("CategoryLevel", "A value of a category."),
    "Centres.centres.value": ("CellValue", "A number or a string."),
    "Result.centres.value": ("CentreValue", "A mean, a category's mode, or the mean of a vector."),
    "create_job.reply": ("JobOrSpec", "A job or, with `validate_only`, the resolved spec."),
}
SYMBOL_NAMES = {".": "POINT", "+": "PLUS", "<": "LESS", ">": "GREATER", "=": "EQUAL"}


def name_enums(document: Schema) -> None:
    def extract_enum(schema: Schema) -> Schema | None:
        if "enum" not in schema or schema.get("type") != "string":
            return None
        return {"type": schema.pop("type"), "enum": schema.pop("enum")}

    _extract_components(document, extract_enum, ENUM_NAMES)
    for name, schema in document["components"]["schemas"].items():
        if "enum" in schema:  # Go declares the constants of all enums in one scope.
            schema["x-enum-varnames"] = [_build_constant_name(name, v) for v in schema["enum"]]


def name_unions(document: Schema) -> None:
    def extract_union(schema: Schema) -> Schema | None:
        if len(members := get_union_members(schema)) < 2:
            return None
        if NULL_SCHEMA in (schema.pop("anyOf", None) or schema.pop("oneOf")):
            schema["anyOf"] = [NULL_SCHEMA]
        union = {"oneOf": sorted(members, key=json.dumps)}
        if "discriminator" in schema:
            union["discriminator"] = schema.pop("discriminator")
        return union

    _extract_components(document, extract_union, UNION_NAMES)
    for schema in document["components"]["schemas"].values():
        # With `anyOf`, a client takes the first member that matches. With `oneOf`, it would fail
        # on an object that gained another member's field, and on any scalar under Debian's
        # version of Go's validator.
        if "oneOf" in schema and "discriminator" not in schema:
            schema["anyOf"] = schema.pop("oneOf")


def _extract_components(
    document: Schema, extract: Callable[[Schema], Schema | None], names: Names
) -> None:
    """Replace what `extract` removes from an inline schema with a reference to a new component."""
    components = document["components"]["schemas"]
    schemas = list_schemas(document)
    descriptions = {location: schema.get("description") for location, schema in schemas}
    uses_by_definition = defaultdict(list)
    for location, schema in schemas:
        if schema is not components.get(location) and (definition := extract(schema)):
            uses_by_definition[json.dumps(definition)].append((location, schema))

    for definition_json, uses in uses_by_definition.items():
        listed = next((names[location] for location, _ in uses if location in names), None)
        for location, schema in uses:
            name, description = listed or (_build_type_name(location), descriptions[location])
            description = description or descriptions.get(location.removesuffix(".value"))
            component = json.loads(definition_json) | {"description": description}
            if components.setdefault(name, component) != component:
                raise ValueError(f"{name} already exists. List {location} in {__name__}.")
            if "anyOf" in schema:
                schema["anyOf"].insert(0, build_reference(name))
            else:
                schema.update(build_reference(name))


def _build_type_name(location: str) -> str:
    """Return `JobStatus` for `Job.status`, and `FooOption` for a member of the union `Foo`."""
    owner, *fields = location.split(".")
    suffix = "".join(map(to_pascal, fields)) or "Option"
    return (owner if owner[0].isupper() else to_pascal(owner)) + suffix


def _build_constant_name(type_name: str, value: str) -> str:
    """Return a name such as `LINKAGE_WARD`, with each symbol of `value` spelt out."""
    words = [
        token if token.isalnum() else SYMBOL_NAMES.get(token) or unicodedata.name(token)
        for token in re.findall(r"[^\W_]+|[^\w\s-]", value)
    ]
    return re.sub(r"\W", "_", "_".join([to_snake(type_name), *words])).upper()
