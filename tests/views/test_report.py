"""The report as a browser shows it. Chromium must be on the PATH."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from partita.cluster_names import ClusterNames
from partita.views import report
from partita.views.profile import build_profile
from partita.views.report import render_report
from partita.views.summary import format_summary
from tests.support import CUSTOMERS

# The report allows no scripts, so a page that frames it inspects it.
INSPECTOR = """<!doctype html><pre id="seen"></pre><script>
function inspect(frame) {
  const page = frame.contentDocument, all = (css) => [...page.querySelectorAll(css)];
  const seen = {
    heading: page.querySelector("h1").innerText,
    text: page.body.innerText,
    cards: all(".card").length,
    images: all("img").map((image) => [image.id, image.naturalWidth > 0]),
    foreign: all("script, iframe, object, h1 *, .card b").length,
    fetched: frame.contentWindow.performance.getEntriesByType("resource").length,
    brokenLinks: all("a").filter((link) => !page.querySelector(link.hash)).length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  };
  document.getElementById("seen").textContent = JSON.stringify(seen);
}
</script><iframe src="report.html" width="380" height="800" onload="inspect(this)"></iframe>"""


def inspect_at_phone_width(page, directory):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.fail("This test needs Chromium on the PATH.")
    (directory / "report.html").write_text(page, encoding="utf-8")
    (directory / "inspector.html").write_text(INSPECTOR)
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={directory / 'profile'}"]
    command = [browser, *flags, (directory / "inspector.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom, re.S)[1]))


def test_report_renders_completely_without_network_requests(make_context, tmp_path):
    spec = {"columns": {"truth": "plan"}, "stability": {"draws": 3}}
    observed = inspect_at_phone_width(
        render_report(make_context(CUSTOMERS, "fuzzy", spec, k=[3, 4])), tmp_path
    )
    assert (observed["heading"], observed["cards"]) == ("3 clusters in 400 rows", 3)
    kinds = ["scatter", "profile", "density", "heatmap", "silhouette", "uncertainty", "path"]
    assert observed["images"] == [[f"plot-{kind}", True] for kind in kinds]
    assert (observed["fetched"], observed["brokenLinks"], observed["overflows"]) == (0, 0, False)
    assert all(words in observed["text"] for words in ("high spend", "Stability", "Against plan"))


def test_users_text_is_shown_as_text(make_context, table_with_markup, tmp_path):
    observed = inspect_at_phone_width(
        render_report(make_context(table_with_markup, "hierarchical", k=2)), tmp_path
    )
    assert observed["foreign"] == 0
    assert all(name.startswith("plot-") and loaded for name, loaded in observed["images"])
    for text in ("<script>alert(1)</script>", '"><img src=x>', "{{ 7*7 }}", "<b>"):
        assert text in observed["text"]


@pytest.fixture
def render_sections(monkeypatch):
    """Return the text of each section of a report, without drawing its plots."""
    monkeypatch.setattr(report, "PLOTS", {})

    def get_section_texts(context):
        sections = re.findall(
            r'<(header|section id="\w+")>(.*?)</(?:header|section)>', render_report(context), re.S
        )
        return {
            tag.removeprefix('section id="').rstrip('"'): " ".join(
                html.unescape(re.sub("<[^>]+>", " ", body)).split()
            )
            for tag, body in sections
        }

    return get_section_texts


def test_latent_class_report_has_the_tables_of_a_paper(inference_context, tmp_path):
    observed = inspect_at_phone_width(render_report(inference_context), tmp_path)
    assert ["plot-items", True] in observed["images"]
    assert (observed["brokenLinks"], observed["overflows"]) == (0, False)
    result = inference_context.outcome.result
    error = result.inference.standard_errors.probabilities["MORALG"]["1"][0]
    for text in (
        *("SABIC", "Odds ratio", "Distal outcomes", "Bivariate residuals", "Classification"),
        *("Gore is moral MORALG", "Female", "held-out rows", "unless it is a covariate"),
        f"{result.path.candidates[0].sabic:,.1f}".replace("-", "−"),
        f"{result.model.probabilities['MORALG']['1'][0]:.3f} ({error:.3f})",
    ):
        assert text in observed["text"]


def test_weighted_shares_are_explained(make_context, render_sections):
    table = {"x": np.r_[0:1:20j, 9:10:30j], "w": np.repeat([9, 1], [20, 30])}
    context = make_context(table, "kmeans", {"columns": {"weight": "w"}}, k=2)
    text = render_sections(context)["clusters"]
    assert "20 rows · 86% of the weight" in text
    assert "Rows are weighted by w." in text
    assert "Rows are weighted by w." in format_summary(context, build_profile(context), 100)


def test_fit_table_gives_the_reason_for_a_failed_k_as_a_note(make_context, render_sections):
    table = {"a": list("xy") * 20, "b": list("pq") * 20}
    text = render_sections(make_context(table, "lca", k=[1, 2, 3]))["choice"]
    assert "✗ k = 3: k is 3, but there are 2 distinct rows; lower k." in text
    assert "Status" not in text


def test_years_dates_and_rare_levels_are_readable(make_context, render_sections):
    table = {
        "born": [1972, 1973, 1974] * 10 + [1999, 2001] * 10,
        "joined": ["2020-05-01", "2020-05-21"] * 15 + ["2023-01-01"] * 20,
        "town": list("abcdefghij") * 5,
    }
    context = make_context(table, "kmeans", {"columns": {"use": ["born"]}}, k=2)
    text = render_sections(context)["differences"]
    assert "1973 ± 0.830" in text
    assert "2020-05-11 ± 10 days" in text
    assert "all other levels 20%" in text


def test_card_lists_the_differences_past_the_first_three(election_context, render_sections):
    differences = build_profile(election_context).clusters[1].differences
    assert len(differences) > 3
    assert all(each in render_sections(election_context)["clusters"] for each in differences)


def test_evidence_does_not_require_a_distance_for_every_pair(election_context, render_sections):
    result = election_context.outcome.result
    assert result.metrics.silhouette is None
    text = render_sections(election_context)["evidence"]
    assert f"Relative entropy {result.model.relative_entropy:.3f}" in text


def test_title_names_and_published_labels_are_used(make_context, render_sections):
    context = make_context("faithful.csv", "gmm", k=2, models=["VVV"])
    names = ClusterNames({5: "<Short>"}, labels=[2, 5])
    sections = render_sections(
        replace(context, outcome=replace(context.outcome, names=names, title="Geyser"))
    )
    assert "Geyser 2 clusters in 272 rows, by a Gaussian mixture" in sections["header"]
    assert "Cluster 2 " in sections["clusters"]
    assert all("5: <Short>" in sections[name] for name in ("differences", "rules", "model"))
