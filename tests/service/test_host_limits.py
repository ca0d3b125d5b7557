"""Memory and core limits, read from the files that the kernel shows in each cgroup layout."""

import os

import psutil
import pytest

from partita_workers.host_limits import get_available_cores, get_available_memory

V1_CGROUPS = "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n0::/\n"
V1_UNLIMITED = 9223372036854771712


def write_files(root, cgroups, contents):
    files = {f"sys/fs/cgroup/{name}": value for name, value in contents.items()}
    for name, value in (files | {"proc/self/cgroup": cgroups}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(str(value))


@pytest.fixture(autouse=True)
def sixteen_cores(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)


@pytest.mark.parametrize(
    ("cgroups", "contents"),
    [
        pytest.param(
            V1_CGROUPS,
            {
                "memory/memory.limit_in_bytes": 1 << 20,
                "cpu/cpu.cfs_quota_us": 350_000,
                "cpu/cpu.cfs_period_us": 100_000,
            },
            id="v1 container",
        ),
        pytest.param(
            V1_CGROUPS,
            {
                "memory/docker/memory.limit_in_bytes": 1 << 20,
                "memory/docker/abc/memory.limit_in_bytes": V1_UNLIMITED,
                "cpu/docker/abc/cpu.cfs_quota_us": 300_000,
                "cpu/docker/abc/cpu.cfs_period_us": 100_000,
            },
            id="v1 host",
        ),
        pytest.param(
            "0::/\n", {"memory.max": 1 << 20, "cpu.max": "300000 100000"}, id="v2 container"
        ),
        pytest.param(
            "0::/app.slice/partita.service\n",
            {
                "app.slice/partita.service/memory.max": 1 << 20,
                "app.slice/partita.service/cpu.max": "max 100000",
                "app.slice/memory.max": "max",
                "app.slice/cpu.max": "300000 100000",
            },
            id="v2 systemd service",
        ),
    ],
)
def test_cgroup_limits_apply(tmp_path, cgroups, contents):
    write_files(tmp_path, cgroups, contents)
    assert (get_available_memory(tmp_path), get_available_cores(tmp_path)) == (1 << 20, 3)


def test_unlimited_cgroup_gives_machine_limits(tmp_path):
    contents = {
        "memory/memory.limit_in_bytes": V1_UNLIMITED,
        "cpu/cpu.cfs_quota_us": -1,
        "cpu/cpu.cfs_period_us": 100_000,
    }
    write_files(tmp_path, V1_CGROUPS, contents)
    assert get_available_memory(tmp_path) == psutil.virtual_memory().total
    assert get_available_cores(tmp_path) == 16
