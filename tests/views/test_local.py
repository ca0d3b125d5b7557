import argparse
import subprocess
import sys

import polars as pl
import pytest

from partita_service import local
from tests.support import CUSTOMERS, ROOT, encode_as_csv


@pytest.fixture
def partita_run(tmp_path, capsys):
    def run(*arguments):
        parser = argparse.ArgumentParser()
        local.add_arguments(parser)
        status = local.run_command(
            parser.parse_args([*map(str, arguments), "--out", str(tmp_path)])
        )
        return status, *capsys.readouterr()

    return run


def test_default_run_prints_summary_and_writes_both_files(partita_run, tmp_path):
    status, out, err = partita_run(CUSTOMERS)
    assert (status, err) == (0, "")
    assert out.startswith("3 clusters in 400 rows")
    assert "high spend" in out
    labels = pl.read_csv(tmp_path / "labels.csv")
    assert (labels.columns, labels["label"].n_unique()) == (["customer", "label"], 3)
    assert "<h1>3 clusters in 400 rows</h1>" in (tmp_path / "report.html").read_text()


def test_options_override_spec_file(partita_run, tmp_path):
    spec = tmp_path / "spec.json"
    spec.write_text('{"method": {"name": "kmeans", "k": 7}, "columns": {"truth": "plan"}}')
    _, out, _ = partita_run(CUSTOMERS, "--spec", spec, "-k", "2-3", "--use", "age,spend")
    assert "on age, spend\n" in out
    assert "among 2 candidates" in out
    assert "Against plan" in out


def test_read_options_reach_reader(partita_run, tmp_path):
    file = tmp_path / "in.txt"
    file.write_text("1,5;2\n1,6;2,1\n9,5;7\n9,6;7,1\n?!;3\n")
    options = ["--delimiter", ";", "--decimal", ",", "--header", "false", "--missing", "?!"]
    assert partita_run(file, "-q", "-m", "kmeans", "-k", 2, *options) == (0, "", "")
    assert pl.read_csv(tmp_path / "labels.csv")["label"].to_list() == [0, 0, 1, 1, 0]


def test_control_characters_are_not_printed(partita_run, tmp_path, table_with_markup):
    file = tmp_path / "in.csv"
    file.write_bytes(encode_as_csv(table_with_markup))
    status, out, _ = partita_run(file, "-m", "kmedoids", "-k", 2)
    assert status == 0
    assert "価格" in out
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        ([CUSTOMERS, "-m", "kmean"], "Did you mean 'kmeans'?"),
        ([CUSTOMERS, "--use", "spnd"], "Did you mean 'spend'?"),
        ([CUSTOMERS, "--spec", "{oops"], "not JSON"),
        ([CUSTOMERS, "--spec", '{"method": "gmm"}'], "must be an object"),
    ],
)
def test_error_is_one_line_on_stderr(partita_run, arguments, message):
    status, out, err = partita_run(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_input_file_is_never_overwritten(partita_run, tmp_path):
    file = tmp_path / "labels.csv"
    file.write_bytes(CUSTOMERS.read_bytes())
    assert partita_run(file)[0] == 1
    assert file.read_bytes() == CUSTOMERS.read_bytes()


def test_importing_command_loads_no_numerical_library():
    code = "import sys, partita_service.local; "
    code += "print({'numpy', 'polars', 'pydantic'} & set(sys.modules))"
    process = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert process.stdout == "set()\n"
