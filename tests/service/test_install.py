"""An installed Partita serves a job from outside the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.stack import KMEANS, Stack, build_environment, require_program
from tests.support import CUSTOMERS, ROOT


def run_pip(python, *arguments):
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *arguments, "-q"], check=True)


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """A new environment with only Partita installed. A .pth file supplies the dependencies."""
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    if request.param == "wheel":
        run_pip(python, "wheel", "--no-deps", "-w", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    else:
        require_program("git")
        source = f"git+file://{ROOT}"
    run_pip(python, "install", "--no-deps", source)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python.with_name("partita")


def test_installed_package_serves_job(installed, tmp_path):
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    installed_names = {path.name for path in packages.iterdir()} - {"dependencies.pth"}
    assert all(name.startswith("partita") for name in installed_names)
    for name in ("service", "workers"):  # The user's own modules, which must not shadow ours.
        (packages / f"{name}.py").write_text("raise SystemExit(1)")
    with Stack(tmp_path / "data", serve=[installed, "serve"], cwd=tmp_path) as stack:
        assert str(tmp_path / "venv") in stack.find_process("api").cmdline()[0]
        (example,) = tmp_path.glob("venv/lib/*/site-packages/partita/customers.csv")
        assert example.read_bytes() == CUSTOMERS.read_bytes()
        files, data = {"file": example.read_bytes()}, {"spec": json.dumps(KMEANS)}
        job = stack.client.wait(
            stack.client.request_json("POST", "/jobs/upload", files=files, data=data)
        )
        assert job["result"]["k"] == 3
        assert stack.client.get(job["links"]["report"]).is_success


def test_missing_redis_error_gives_install_command(tmp_path):
    command = [
        sys.executable,
        "-m",
        "partita_service",
        "serve",
        "--port",
        "0",
        "--data-dir",
        tmp_path,
    ]
    process = subprocess.run(
        command, env=build_environment() | {"PATH": ""}, capture_output=True, text=True
    )
    assert process.returncode == 1
    assert "install redis" in process.stderr


def test_api_does_not_import_numba():
    code = "import sys, partita_service.api, partita_service.cli; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
