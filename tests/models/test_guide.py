"""The commands in docs/models.md and docs/drift.md print what the pages say."""

import os
import subprocess
import sys

from tests.service.test_docs import extract_code_blocks, run_shell
from tests.support import ROOT

PAGES = ("docs/models.md", "docs/drift.md")  # The second uses the model that the first publishes.


def test_guide_prints_documented_output(stack, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "openapi" / "client"), prepend=os.pathsep)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for page in PAGES:
        output = run_shell((stack, tmp_path), "".join(extract_code_blocks(page, "sh")))
        for script in extract_code_blocks(page, "python"):
            command = [sys.executable, "-c", script.replace("http://127.0.0.1:8000", stack.url)]
            output += subprocess.check_output(command, cwd=tmp_path, text=True)
        assert output == "".join(extract_code_blocks(page, "text")), page
