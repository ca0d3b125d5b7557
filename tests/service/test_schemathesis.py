"""Generated requests, valid and not, get no 5xx and no response outside the schema."""

import json
import subprocess
import sys
from pathlib import Path

from fastapi import FastAPI

from partita_service.app import create_app
from partita_service.openapi import add_undeclared_parts
from tests.stack import Stack
from tests.support import CUSTOMERS

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def test_schemathesis_finds_no_violation(tmp_path):
    # The published document allows unknown fields and values, which few requests would avoid.
    strict_document = FastAPI.openapi(create_app())
    add_undeclared_parts(strict_document)
    (tmp_path / "strict.json").write_text(json.dumps(strict_document))
    with Stack(tmp_path / "data", job_seconds=5) as stack:
        dataset = stack.client.upload(CUSTOMERS)
        method = {"name": "gmm", "k": [2, 3], "models": ["VVI"], "combine": True}
        job = stack.client.run(dataset, {"method": method})
        # First on a real job, so that requests get past the 404; then on generated ids.
        for document, config, selection in [
            (
                f"{stack.url}/openapi.json",
                f'[parameters]\n"path.job_id" = "{job["id"]}"',
                ["--exclude-method", "DELETE", "--include-path-regex", "job_id"],
            ),
            ("strict.json", "", ["--url", stack.url]),
        ]:
            (tmp_path / "schemathesis.toml").write_text(config)
            command = [Path(sys.executable).with_name("st"), "run", document]
            options = f"--seed 1 --max-examples 20 --checks {CHECKS} --phases examples,fuzzing"
            runner_options = (
                "--request-timeout 120 --suppress-health-check all --generation-database none"
            )
            process = subprocess.run(
                [*command, *options.split(), *runner_options.split(), *selection],
                cwd=tmp_path,
                capture_output=True,
                text=True,
            )
            assert process.returncode == 0, process.stdout[-6000:]
        assert "unexpected error" not in stack.read_log()
