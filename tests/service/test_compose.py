"""docker-compose.yml, as Docker Compose resolves it. No container is started."""

import json
import os
import subprocess

from partita_workers.settings import Settings
from tests.stack import require_program
from tests.support import ROOT


def test_compose_passes_every_setting_limits_memory_and_shares_kernels(tmp_path):
    names = Settings.model_fields.keys() - {"redis_url", "redis_memory", "api_keys"}
    expected = {f"PARTITA_{name.upper()}": name for name in names}
    variables = expected | {"PARTITA_API_KEYS": "keys", "REDIS_PASSWORD": "password"}
    (tmp_path / ".env").write_text("".join(f"{name}={text}\n" for name, text in variables.items()))
    command = [require_program("docker-compose"), "--env-file", tmp_path / ".env"]
    output = subprocess.check_output(
        [*command, "config", "--format", "json"], cwd=ROOT, env={"PATH": os.environ["PATH"]}
    )
    services = json.loads(output)["services"]
    for service in (services["api"], services["worker"]):
        assert expected.items() <= service["environment"].items()
        assert int(service["mem_limit"]) == 4 << 30
        assert [volume["source"] for volume in service["volumes"]] == ["kernels"]
