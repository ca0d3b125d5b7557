import polars as pl

from tests.service.test_docs import extract_code_blocks, run_shell
from tests.support import ROOT


def test_survey_tutorial_prints_documented_output_and_exports_its_tables(stack, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    output = run_shell((stack, tmp_path), "".join(extract_code_blocks("docs/survey.md", "sh")))
    assert output == "".join(extract_code_blocks("docs/survey.md", "text"))
    assert (tmp_path / "figure-1.png").read_bytes().startswith(b"\x89PNG")
    assert "<h1>Views of the candidates, 2000</h1>" in (tmp_path / "report.html").read_text()
    assert pl.read_excel(tmp_path / "sweep.xlsx", sheet_name="Fit")["BLRT p"].count() == 3
    outcomes = pl.read_excel(tmp_path / "report.xlsx", sheet_name="Outcomes")
    proportion = outcomes.filter(pl.col("Level label") == "Bush")["Cluster 1: Favours Bush"][0]
    assert round(proportion, 2) == 0.94
