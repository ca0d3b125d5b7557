"""The SDK installs and runs on Python 3.15, which is newer than the service's version."""

import subprocess

from tests.stack import require_program
from tests.support import CUSTOMERS, ROOT

SCRIPT = """
import asyncio, sys
from partita_client import AsyncPartita, Partita

url, table = sys.argv[1:]
assert sys.version_info[:2] == (3, 15)

async def cluster_asynchronously():
    async with AsyncPartita(url, trust_env=False) as client:
        return await client.cluster(table, "kmeans", k=3)

with Partita(url, trust_env=False) as client:
    job = client.cluster(table, "kmeans", k=3)
    assert client.predict(job, table).labels == job.result.labels
    assert len(client.profile(job).clusters) == 3
assert asyncio.run(cluster_asynchronously()).result.labels == job.result.labels
"""


def test_sdk_runs_job_on_python_3_15(stack, tmp_path):
    python = tmp_path / "bin" / "python"
    for command in (
        [require_program("python3.15"), "-m", "venv", tmp_path],
        [python, "-m", "pip", "install", "--quiet", ROOT / "openapi" / "client"],
        [python, "-W", "error", "-c", SCRIPT, stack.url, CUSTOMERS],
    ):
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
