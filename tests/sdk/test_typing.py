"""A user's program passes strict mypy and pyright, and its mistakes do not."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stack import require_program
from tests.support import CUSTOMERS, ROOT

PROGRAM = Path(__file__).parent / "python" / "user_program.py"
CLIENT = ROOT / "openapi" / "client"
MISTAKES = """from partita_client import Partita, models
partita = Partita("http://127.0.0.1")
print(partita.submit("a.csv").result.sizes)
print(partita.cluster("a.csv").result.model.medoids)
print(partita.cluster("a.csv").result.lables)
print(models.Hierarchical(linkage="wart"))
print(partita.plot("id", "scater"))
"""


@pytest.mark.parametrize("checker", ["mypy --strict", "pyright"])
def test_checker_accepts_the_program_and_reports_each_mistake(checker, tmp_path):
    require_program("node")  # For pyright.
    shutil.copy(PROGRAM, tmp_path)
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    settings = {"typeCheckingMode": "strict", "extraPaths": [str(CLIENT)]}
    (tmp_path / "pyrightconfig.json").write_text(json.dumps(settings))
    output = subprocess.run(
        [sys.executable, "-m", *checker.split(), PROGRAM.name, "mistakes.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(CLIENT), "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"},
        capture_output=True,
        text=True,
    ).stdout
    error_lines = set(re.findall(r"(\w+\.py):(\d+):.* error:", output))
    assert error_lines == {("mistakes.py", str(line)) for line in range(3, 8)}, output


def test_program_runs(stack):
    command = [sys.executable, "-W", "error", PROGRAM, stack.url, CUSTOMERS]
    environment = os.environ | {"PYTHONPATH": str(CLIENT)}
    output = subprocess.check_output(command, env=environment, text=True)
    assert output.splitlines()[-1].startswith("422 method.k")
