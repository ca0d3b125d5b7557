"""A mixture's parameters and diagnostics, or another method's centres."""

from collections.abc import Iterator
from dataclasses import replace

from partita.analysis.parameter_table import KINDS, read_model_fields
from partita.schemas.inference import InferenceResult, ParameterEstimate
from partita.schemas.mixture import MixtureModel
from partita.views.context import ViewContext
from partita.views.tables.cells import (
    Cell,
    Heading,
    ReportTable,
    make_cluster_cell,
    make_cluster_headings,
    make_column_cell,
    make_estimate_cell,
    make_headings,
    make_level_cell,
    make_number_cell,
    make_p_value_cell,
    make_text_cell,
)

_KIND_TITLES = {
    "weight": "Class proportion",
    "probability": "Probability",
    "mean": "Mean",
    "variance": "Variance",
    "coefficient": "Coefficient",
    "sigma": "Residual sd",
}
_STATUS_MARKS = {"ok": "", "boundary": "†", "not_identified": "‡"}
_STATUS_NOTES = {
    "boundary": "† On the boundary of its range, so it has no standard error.",
    "not_identified": "‡ Not identified: other values fit equally well.",
}


def build_model_table(context: ViewContext) -> ReportTable | None:
    """One row per parameter and one column per cluster, as a paper prints it."""
    result, model = context.outcome.result, context.outcome.result.model
    if context.is_batch or not isinstance(model, MixtureModel):
        return _build_centres_table(context)
    parameters = result.inference.parameters if result.inference else []
    estimates = {(each.kind, each.column, each.level, each.cluster): each for each in parameters}

    def iter_rows() -> Iterator[list[Cell]]:
        fields = read_model_fields(model, list_model_columns(context))
        for name, field in fields.items():
            kind, decimals = KINDS[name], 3 if name in ("weights", "probabilities") else None
            for (column, level), values in zip(field.keys, field.estimates.T, strict=True):
                cells = _make_parameter_cells(context, kind, column, level)
                for cluster, value in enumerate(values.tolist()):
                    each = estimates.get((kind, column, level, cluster))
                    error, status = (each.standard_error, each.status) if each else (None, "ok")
                    cells.append(make_estimate_cell(value, error, decimals, _STATUS_MARKS[status]))
                yield cells

    if getattr(model, "combined", None):
        headings = [Heading(f"Component {index}", "SE") for index in range(len(model.weights))]
    else:
        headings = make_cluster_headings(context, range(len(model.weights)))
    notes = _list_model_notes(context)
    if inference := result.inference:
        source = (
            "sandwich estimator" if inference.estimator == "sandwich" else "observed information"
        )
        notes.append(f"Standard errors are from the {source}.")
        notes += _list_status_notes(parameters)
    else:
        notes.append('For standard errors, add "inference": {} to the spec.')
    headings = [*make_headings("Parameter", "Column", "Level"), *headings]
    return ReportTable("Model", headings, iter_rows(), notes)


def list_model_columns(context: ViewContext) -> list[str]:
    """Return the names of the columns that the method was given."""
    reduction, columns = context.outcome.spec.prepare.reduction, context.outcome.result.columns
    if reduction:
        return [f"component_{index + 1}" for index in range(reduction.n_components or 0)]
    if context.vector_name:
        return [f"{context.vector_name}.{index}" for index in range(columns[0].length or 0)]
    return [column.name for column in columns]


def _list_model_notes(context: ViewContext) -> list[str]:
    spec, result, notes = context.outcome.spec, context.outcome.result, []
    is_prepared = spec.prepare.reduction or spec.prepare.row_scale != "none"
    if is_prepared or any(
        column.lambda_ is not None or column.centre or column.scale not in (None, 1)
        for column in result.columns
    ):
        notes.append("Numbers are in prepared units. The profiles are in the units of the input.")
    if getattr(result.model, "thresholds", None):
        notes.append("The mean and variance of an ordinal column are those of its latent variable.")
    if combined := getattr(result.model, "combined", None):
        clusters = ", ".join(map(context.outcome.names.format_name, combined.component_labels))
        notes.append(f"In order, the components belong to the clusters {clusters}.")
    return notes + _list_coefficient_notes(context)


def _list_coefficient_notes(context: ViewContext) -> list[str]:
    model = context.outcome.result.model
    if model.name == "regression" or not getattr(model, "coefficients", None):
        return []
    reference = context.outcome.names.format_name(0)
    return [f"A coefficient is a change in the log-odds of a cluster against cluster {reference}."]


def _list_status_notes(parameters: list[ParameterEstimate]) -> list[str]:
    statuses = {each.status for each in parameters}
    return [note for status, note in _STATUS_NOTES.items() if status in statuses]


def _make_parameter_cells(
    context: ViewContext, kind: str, column: str | None, level: str | None
) -> list[Cell]:
    cells = [make_text_cell(_KIND_TITLES[kind]), Cell(), Cell()]
    if kind == "coefficient" and column is not None:
        column, level = _split_term(context, column)
    if column is not None:
        cells[1] = make_column_cell(context, column)
        cells[2] = Cell() if level is None else make_level_cell(context, column, level)
    return cells


def _split_term(context: ViewContext, term: str) -> tuple[str, str | None]:
    """Return the column and the level of a term `column=level`. Either may contain `=`."""
    types = context.outcome.spec.columns.types
    if types.get(term) != "numeric":
        for index, character in enumerate(term):
            if character == "=" and types.get(term[:index], "numeric") != "numeric":
                return term[:index], term[index + 1 :]
    return term, None


def _build_centres_table(context: ViewContext) -> ReportTable | None:
    centres = context.outcome.result.centres
    if not centres or context.vector_name:
        return None

    def make_centre_cell(name: str, value: object) -> Cell:
        if isinstance(value, str):
            return make_level_cell(context, name, value)
        return make_number_cell(value if isinstance(value, float) else None)

    rows = (
        [make_column_cell(context, name), *(make_centre_cell(name, each[name]) for each in centres)]
        for name in centres[0]
    )
    headings = [
        replace(h, detail="label") for h in make_cluster_headings(context, range(context.k))
    ]
    note = "Each cluster's centre, in the units of the input."
    return ReportTable("Model", [Heading("Column"), *headings], rows, [note])


def build_interval_table(
    context: ViewContext, inference: InferenceResult, *, only_coefficients: bool = False
) -> ReportTable | None:
    """One row per parameter and cluster, with its interval and, for a coefficient, its test.

    With `only_coefficients`, a ratio's interval replaces that of its coefficient.
    """
    parameters = [
        p for p in inference.parameters if p.kind == "coefficient" or not only_coefficients
    ]
    if not parameters:
        return None
    has_tests = any(each.kind == "coefficient" for each in parameters)
    has_ratios = any(each.odds_ratio or each.rate_ratio for each in parameters)
    has_limits = not (only_coefficients and has_ratios)
    is_combined = bool(getattr(context.outcome.result.model, "combined", None))

    def build_row(each: ParameterEstimate) -> list[Cell]:
        error, ratio = each.standard_error, each.odds_ratio or each.rate_ratio
        ratios = (ratio.estimate, ratio.lower, ratio.upper) if ratio else [None] * 3
        ratio_spread = (ratio.upper - ratio.lower) / 2 if ratio else None
        cells = [
            *_make_parameter_cells(context, each.kind, each.column, each.level),
            make_number_cell(each.cluster, 0)
            if is_combined
            else make_cluster_cell(context, each.cluster),
            make_estimate_cell(each.estimate, error, mark=_STATUS_MARKS[each.status]),
            *[make_number_cell(limit, spread=error) for limit in (each.lower, each.upper)]
            * has_limits,
            *[make_p_value_cell(each.p_value)] * has_tests,
            *[make_number_cell(value, spread=ratio_spread) for value in ratios] * has_ratios,
        ]
        return cells[1:] if only_coefficients else [*cells, make_text_cell(each.status)]

    limits = [f"{inference.confidence_level * 100:g}% {side}" for side in ("lower", "upper")]
    ratio_title = "Rate ratio" if any(each.rate_ratio for each in parameters) else "Odds ratio"
    ratio_limits = [f"{ratio_title} {limit}" for limit in limits] if has_limits else limits
    headings = [
        *make_headings("Parameter", "Column", "Level"),
        Heading("Component" if is_combined else "Cluster", "name"),
        Heading("Estimate", "SE"),
        *make_headings(*limits * has_limits, *["p"] * has_tests),
        *make_headings(ratio_title, *ratio_limits) * has_ratios,
    ]
    headings = headings[1:] if only_coefficients else [*headings, Heading("Status")]
    notes = _list_coefficient_notes(context) + _list_status_notes(parameters) * only_coefficients
    return ReportTable("Intervals", headings, map(build_row, parameters), notes)


def build_classification_table(context: ViewContext, inference: InferenceResult) -> ReportTable:
    rows = (
        [
            make_cluster_cell(context, assigned),
            *(
                replace(make_number_cell(value, 3), is_bold=cluster == assigned)
                for cluster, value in enumerate(values)
            ),
        ]
        for assigned, values in enumerate(inference.classification_table)
    )
    headings = [Heading("Assigned to", "name"), *make_cluster_headings(context, range(context.k))]
    note = "The mean probability of each cluster, among the rows assigned to each."
    return ReportTable("Classification", headings, rows, [note])


def build_residual_table(context: ViewContext, inference: InferenceResult) -> ReportTable | None:
    if not inference.bivariate_residuals:
        return None
    rows = (
        [
            *(make_column_cell(context, name) for name in pair.columns),
            make_number_cell(pair.residual, 2),
            make_number_cell(pair.df, 0),
            make_p_value_cell(pair.p_value),
        ]
        for pair in inference.bivariate_residuals
    )
    note = (
        "The association between two columns that the clusters do not explain. A residual is about "
        "1 or less if the model holds. The p-values are not adjusted for the number of pairs."
    )
    headings = make_headings("Column", "Other column", "Residual", "df", "p")
    return ReportTable("Residuals", headings, rows, [note])


def build_outcome_table(context: ViewContext, inference: InferenceResult) -> ReportTable | None:
    if not inference.distal_outcomes:
        return None
    rows = (
        [
            make_column_cell(context, each.column),
            Cell() if each.level is None else make_level_cell(context, each.column, each.level),
            make_number_cell(each.n, 0),
            *(
                make_estimate_cell(mean, error, None if each.level is None else 3)
                for mean, error in zip(each.means, each.standard_errors, strict=True)
            ),
            make_number_cell(each.wald_statistic, 1),
            make_number_cell(each.df, 0),
            make_p_value_cell(each.p_value),
        ]
        for each in inference.distal_outcomes
    )
    headings = [
        *make_headings("Outcome", "Level", "n"),
        *make_cluster_headings(context, range(context.k)),
        *make_headings("Wald", "df", "p"),
    ]
    note = (
        "Means, or proportions of a level, corrected for classification error by the method of "
        "Bolck, Croon and Hagenaars. The test is that an outcome is the same in all clusters."
    )
    return ReportTable("Outcomes", headings, rows, [note])
