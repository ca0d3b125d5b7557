"""The memory and cores available to this process, under cgroup v1 or v2."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil


def get_available_memory(root: Path = Path("/")) -> int:
    """Return the minimum of physical memory, RLIMIT_AS and every enclosing cgroup's limit."""
    limits = [psutil.virtual_memory().total, resource.getrlimit(resource.RLIMIT_AS)[0]]
    for directory in _iter_cgroup_directories("memory", root):
        limits += _read_integers(directory, "memory.max")
        limits += _read_integers(directory, "memory.limit_in_bytes")
    return min(limit for limit in limits if limit > 0)


def get_available_cores(root: Path = Path("/")) -> int:
    """Return the minimum of the CPU affinity and every enclosing cgroup's quota, at least 1."""
    core_count = os.process_cpu_count() or 1
    for directory in _iter_cgroup_directories("cpu", root):
        match _read_integers(directory, "cpu.max") or _read_integers(
            directory, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        ):
            case [quota, period] if quota > 0:
                core_count = min(core_count, max(1, quota // period))
    return core_count


def _iter_cgroup_directories(controller: str, root: Path) -> Iterator[Path]:
    """Yield the directories of this process's cgroup and its ancestors. Some may not exist.

    A container usually has its own cgroup mounted as the root of the hierarchy.
    """
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # v2 lists no controllers.
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            cgroup = Path(path.lstrip("/"))
            yield from (mount / ancestor for ancestor in (cgroup, *cgroup.parents))


def _read_integers(directory: Path, *file_names: str) -> list[int]:
    """Return the integers in the files, or [] if a file is missing or contains "max"."""
    with suppress(OSError, ValueError):
        return [int(text) for name in file_names for text in (directory / name).read_text().split()]
    return []
