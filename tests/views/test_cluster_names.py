"""Every view shows a cluster's label and name, as text. The labels are a model's, with gaps."""

import io
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from partita.algorithms.run import RunContext
from partita.cluster_names import ClusterNames
from partita.errors import NotApplicable
from partita.schemas.methods import SPECS
from partita.views.context import ViewContext
from partita.views.plots import PLOTS, draw_plot
from partita.views.report import render_report
from partita.views.workbook import render_workbook
from tests.support import CUSTOMERS, read_dataset, run_job

NAMES = ClusterNames({5: "<b>&amp;", 7: "$x^2$", 9: "=1+1"}, labels=[5, 7, 9])
COLUMNS = {"use": ["age", "income", "spend", "visits"]}
JOB_SPECS = [
    {"columns": COLUMNS, "method": {"name": "gmm", "k": 3, "models": ["VVV"]}},
    {"columns": COLUMNS, "method": {"name": "hierarchical", "k": 3}},
    SPECS["lca"].example | {"method": {"name": "lca", "k": 3}},
]


@pytest.fixture(scope="module")
def contexts():
    outcomes = (replace(run_job(CUSTOMERS, spec), names=NAMES, title="<i>Q3") for spec in JOB_SPECS)
    dataset = read_dataset(CUSTOMERS)
    return [ViewContext.from_dataset(outcome, dataset, RunContext()) for outcome in outcomes]


def extract_text(xml):
    return "\n".join(ElementTree.fromstring(xml).itertext())


@pytest.mark.parametrize("kind", [kind for kind in PLOTS if kind != "path"])  # It has no clusters.
def test_plot_shows_each_label_and_name(contexts, kind):
    for context in contexts:
        with suppress(NotApplicable):
            text = extract_text(draw_plot(context, kind, "svg"))
            assert [index for index in range(3) if NAMES.format_name(index) not in text] == []
            return
    pytest.fail(f"None of JOB_SPECS has the plot {kind}.")


def test_report_escapes_the_names_and_the_title(contexts):
    page = render_report(contexts[0])
    assert "<h1>&lt;i&gt;Q3</h1>" in page
    assert all(text in page for text in ("5: &lt;b&gt;&amp;amp;", "7: $x^2$", "9: =1+1"))
    assert "Cluster 0" not in page


def test_workbook_holds_the_names_as_strings(contexts):
    with ZipFile(io.BytesIO(render_workbook(contexts[0]))) as archive:
        sheets = [archive.read(name) for name in archive.namelist() if "worksheets/sheet" in name]
    assert all(name in extract_text(sheets[0]) for name in NAMES.names.values())
    assert not any(b"<f>" in sheet for sheet in sheets)
