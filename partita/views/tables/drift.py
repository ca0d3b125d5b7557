"""The tables of a batch prediction: its columns and shares, against those of the fit."""

from partita.arrays import NOISE
from partita.schemas.drift import Drift, DriftTest
from partita.views.context import ViewContext
from partita.views.tables.cells import (
    Cell,
    ReportTable,
    make_cluster_cell,
    make_column_cell,
    make_headings,
    make_number_cell,
    make_p_value_cell,
    make_percent_cell,
    make_text_cell,
)


def build_drift_table(context: ViewContext, drift: Drift) -> ReportTable:
    def make_test_cells(test: DriftTest) -> list[Cell]:
        verdict = "yes" if test.drifted else "no"
        return [
            Cell(verdict, verdict, is_bold=test.drifted),
            make_number_cell(test.effect_size, 2),
            make_p_value_cell(test.p_value),
            make_text_cell(test.description),
        ]

    model_tests = {"Cluster shares": drift.shares, "Outlier scores": drift.outlier_scores}
    rows = [[make_text_cell(name), *make_test_cells(test)] for name, test in model_tests.items()]
    rows += (
        [make_column_cell(context, column.name), *make_test_cells(column)]
        for column in drift.columns
    )
    note = "The effect size is Cohen's h. The p-values are corrected for the number of comparisons."
    return ReportTable(
        "Drift",
        make_headings("Compared", "Drifted", "Effect size", "p", "Clearest difference"),
        rows,
        [note, *drift.notes],
        "These rows differ from those that the model was fitted to."
        if drift.drifted
        else "No drift was found between these rows and those that the model was fitted to.",
    )


def build_share_table(context: ViewContext, drift: Drift) -> ReportTable:
    rows = [
        [
            make_cluster_cell(context, NOISE if cluster.label == NOISE else index),
            make_percent_cell(cluster.fitted_share),
            make_percent_cell(cluster.share),
        ]
        for index, cluster in enumerate(drift.shares.clusters)
    ]
    return ReportTable("Shares", make_headings("Cluster", "In the fit", "In these rows"), rows)
