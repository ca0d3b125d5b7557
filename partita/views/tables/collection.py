"""All the tables of one job."""

from contextlib import suppress

from partita.errors import NotApplicable
from partita.schemas.profile import Profile
from partita.views.context import ViewContext
from partita.views.rules import build_rules
from partita.views.tables import clusters, model
from partita.views.tables.cells import ReportTable
from partita.views.tables.drift import build_drift_table, build_share_table
from partita.views.tables.fit import build_fit_table

MAX_PAGE_FIT_ROWS = 20


def build_tables(
    context: ViewContext, profile: Profile | None, *, is_page: bool
) -> dict[str, ReportTable]:
    """Return those that the job has, by their titles in lower case, in the order of the sheets.

    `profile` is None once the dataset is deleted. With `is_page`, long tables are abridged.
    """
    result = context.outcome.result
    tables = [
        clusters.build_size_table(context, profile),
        build_fit_table(result, MAX_PAGE_FIT_ROWS if is_page else None),
        clusters.build_profile_sheet(context, profile) if profile else None,
        model.build_model_table(context),
    ]
    if drift := result.drift:
        tables += build_drift_table(context, drift), build_share_table(context, drift)
    if inference := result.inference:
        tables += [
            model.build_interval_table(context, inference, only_coefficients=is_page),
            model.build_classification_table(context, inference),
            model.build_residual_table(context, inference),
            model.build_outcome_table(context, inference),
        ]
    tables += (
        clusters.build_measure_table(context, profile),
        clusters.build_stability_table(context),
    )
    if profile and result.k > 1:
        with suppress(NotApplicable):
            tables.append(clusters.build_rule_table(context, build_rules(context)))
    return {table.title.lower(): table for table in tables if table}
