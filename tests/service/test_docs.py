"""The commands in the README and the tutorial run, and print the documented output."""

import json
import re
import subprocess
import sys

import pytest

from partita_workers.settings import Settings
from tests.stack import Stack, build_environment, require_program
from tests.support import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/README.md")]


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A stack started by the README's first command, and a stand-in for the repository root."""
    working_directory = tmp_path_factory.mktemp("reader")
    for name in ("examples", ".venv"):
        (working_directory / name).symlink_to(ROOT / name)
    assert extract_code_blocks("README.md", "sh")[0].startswith("scripts/serve ")
    with Stack(working_directory / "data", serve=[ROOT / "scripts" / "serve"], cwd=ROOT) as stack:
        yield stack, working_directory


def run_shell(served, script):
    stack, working_directory = served
    require_program("curl"), require_program("jq")
    script = script.replace("http://127.0.0.1:8000", stack.url)
    command = ["bash", "-euo", "pipefail", "-c", script]
    process = subprocess.run(
        command,
        cwd=working_directory,
        env=build_environment(),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_readme_and_startup_message_curl_commands_run(served):
    stack, _ = served
    suggested_command = next(line for line in stack.process.stdout if "curl" in line)
    for command in [suggested_command, *extract_code_blocks("README.md", "sh")[1:]]:
        job = stack.client.wait(json.loads(run_shell(served, command)))
        assert job["result"]["k"] == 3


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_library_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = "".join(extract_code_blocks(page, "python"))
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).startswith(b"[")


def test_load_curves_example_prints_documented_output(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = "".join(extract_code_blocks("docs/curves.md", "python"))
    command = [sys.executable, "-X", "utf8", "-c", script]
    output = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert output == "".join(extract_code_blocks("docs/curves.md", "text"))
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_tutorial_prints_documented_output(served):
    output = run_shell(served, "".join(extract_code_blocks("docs/tutorial.md", "sh")))
    for expected in extract_code_blocks("docs/tutorial.md", "text"):
        assert expected in output
    assert (served[1] / "scatter.png").read_bytes().startswith(b"\x89PNG")
    assert (served[1] / "penguins" / "report.html").exists()


def test_expression_example_prints_documented_output(stack, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    output = run_shell((stack, tmp_path), "".join(extract_code_blocks("docs/expression.md", "sh")))
    assert output == "".join(extract_code_blocks("docs/expression.md", "text"))
    for name in ("heatmap.png", "samples.png"):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "samples.newick").read_text().count(")100:") >= 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "operations.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []
