from tests.service.test_docs import extract_code_blocks, run_shell
from tests.support import ROOT


def test_territories_example_prints_documented_output(stack, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    page = "docs/territories.md"
    output = run_shell((stack, tmp_path), "".join(extract_code_blocks(page, "sh")))
    assert output == "".join(extract_code_blocks(page, "text"))
    assert len((tmp_path / "territories.csv").read_text().splitlines()) == 210
