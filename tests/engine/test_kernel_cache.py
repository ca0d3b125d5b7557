"""The kernel cache, observed from new processes."""

import os
import shutil
import subprocess
import sys

import numba
import numpy as np
import pytest

from partita.algorithms.kernel import kernel
from partita.algorithms.spatial.simd import LANES, get_lane, load_lanes
from tests.support import ROOT

CALLEE = """
from partita.algorithms.kernel import kernel

OFFSET = 1

@kernel
def add_offset(x):
    '''Add the offset.'''
    return x + OFFSET
"""
CALLERS = {
    "from import": "from callee import add_offset",
    "module attribute": "import callee",
}
CALLER_BODY = """
from partita.algorithms.kernel import kernel

@kernel
def compute_value(x):
    return {callee}(x) * 10

print(compute_value(1), len(compute_value.stats.cache_hits))
"""


def write_sources(directory, import_style="from import"):
    directory.mkdir()
    callee = "add_offset" if import_style == "from import" else "callee.add_offset"
    (directory / "callee.py").write_text(CALLEE)
    (directory / "caller.py").write_text(CALLERS[import_style] + CALLER_BODY.format(callee=callee))
    return directory


def run_python(arguments, cache_directory, **variables):
    environment = os.environ | {"PARTITA_CACHE_DIR": str(cache_directory), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-B", *arguments]
    return subprocess.check_output(command, env=environment | variables, text=True, timeout=300)


def run_caller(directory, cache_directory):
    """Return the kernel's value and its cache hit count."""
    return tuple(map(int, run_python([directory / "caller.py"], cache_directory).split()))


@pytest.mark.parametrize("import_style", CALLERS)
def test_edit_to_callee_or_its_constant_recompiles_caller(tmp_path, import_style):
    source, cache = write_sources(tmp_path / "source", import_style), tmp_path / "cache"
    assert run_caller(source, cache) == (20, 0)
    (source / "callee.py").write_text(CALLEE.replace("x + OFFSET", "x - OFFSET"))
    assert run_caller(source, cache) == (0, 0)
    (source / "callee.py").write_text(CALLEE.replace("OFFSET = 1", "OFFSET = 2"))
    assert run_caller(source, cache) == (30, 0)


def test_second_checkout_with_other_comments_hits_cache(tmp_path):
    source, cache = write_sources(tmp_path / "source"), tmp_path / "cache"
    assert run_caller(source, cache) == (20, 0)
    copy = shutil.copytree(source, tmp_path / "copy")
    (copy / "callee.py").write_text("# A comment.\n" + CALLEE.replace("Add the", "Apply the"))
    assert run_caller(copy, cache) == (20, 1)


@pytest.mark.parametrize(
    "corrupt",
    [lambda _: b"", lambda content: content[:-100], lambda content: content[:-1] + b"\0"],
    ids=["empty", "truncated", "altered"],
)
def test_damaged_entry_is_recompiled_and_replaced(tmp_path, corrupt):
    source, cache = write_sources(tmp_path / "source"), tmp_path / "cache"
    run_caller(source, cache)
    for path in cache.rglob("*.bin"):
        path.write_bytes(corrupt(path.read_bytes()))
    assert run_caller(source, cache) == (20, 0)
    assert run_caller(source, cache) == (20, 1)


def test_unwritable_cache_directory_only_disables_caching(tmp_path):
    (tmp_path / "file").touch()  # No user, root included, can create a directory under a file.
    assert run_caller(write_sources(tmp_path / "source"), tmp_path / "file" / "cache") == (20, 0)


def test_warmup_marker_depends_on_target_cpu(tmp_path):
    arguments = ["-c", "from partita import warmup; print(warmup.get_marker_path())"]
    native_marker = run_python(arguments, tmp_path)
    assert run_python(arguments, tmp_path) == native_marker
    assert run_python(arguments, tmp_path, NUMBA_CPU_NAME="generic") != native_marker


def test_callee_has_no_machine_code_and_can_still_be_called_from_python(tmp_path):
    source, cache = write_sources(tmp_path / "source"), tmp_path / "cache"
    script = f"""{CALLERS["from import"]}{CALLER_BODY.format(callee="add_offset")}
(compiled,) = add_offset._callee.overloads.values()
print(len(list(compiled.library.get_defined_functions())), len(add_offset.overloads))
print(add_offset(1))
"""
    (source / "caller.py").write_text(script)
    assert run_caller(source, cache) == (20, 0, 0, 0, 2)


def test_new_caller_links_cached_callee(tmp_path):
    source, cache = write_sources(tmp_path / "source"), tmp_path / "cache"
    run_caller(source, cache)
    script = (source / "caller.py").read_text().replace("* 10", "* 100")
    (source / "caller.py").write_text(script + "print(len(add_offset._callee.stats.cache_hits))")
    assert run_caller(source, cache) == (200, 0, 1)


HOST_PROGRAM = """
import gc, numba, pytest
from partita.algorithms.kernel import kernel

@kernel
def compute_factorial(n):
    return n * compute_factorial(n - 1) if n else 1

with pytest.raises(numba.TypingError):
    compute_factorial("text")
print(compute_factorial(4), numba.cfunc("int64(int64)")(lambda x: x + 1).ctypes(1), gc.isenabled())
"""


def test_compilation_restores_numba_and_garbage_collector_of_host(tmp_path):
    assert run_python(["-c", HOST_PROGRAM], tmp_path).split() == ["24", "2", "True"]


COMPACT_PROGRAM = """
import numba, numpy as np, pytest
from partita.algorithms.kernel import compact_kernel, kernel

@kernel
def count_with_buffer(n):
    return np.ones(n).size

@kernel
def allocate_buffer(n):
    return np.ones(n)

@compact_kernel
def sum_first_row(X):
    total = 0.0
    for value in X[0]:
        total += value
    return total + count_with_buffer(2)

@compact_kernel
def leak_buffer(n):
    return allocate_buffer(n).size

@compact_kernel
def return_arguments(X):
    return X, 1

for function, argument in (leak_buffer, 2), (return_arguments, np.ones(2)):
    with pytest.raises(numba.TypingError, match="returns an array"):
        function(argument)
print(sum_first_row(np.ones((2, 3))))
"""


def test_compact_kernel_calls_allocating_kernel_but_rejects_returned_arrays(tmp_path):
    assert run_python(["-c", COMPACT_PROGRAM], tmp_path).split() == ["5.0"]


CONTENDED_PROGRAM = """
import threading
import filelock, numba
from partita.algorithms import kernel_cache
from partita.algorithms.kernel import kernel

@kernel
def add_one(x):
    return x + 1

@kernel
def add_two(x):
    return x + 2

is_waiting, acquire_file_lock = threading.Event(), kernel_cache.acquire_file_lock

def record_wait(path, locks, blocking):
    if blocking:
        is_waiting.set()
    return acquire_file_lock(path, locks, blocking)

kernel_cache.acquire_file_lock = record_wait
thread = threading.Thread(target=lambda: print(add_one(0)))
with filelock.FileLock(add_one._cache.get_path((numba.int64,)).with_suffix(".lock")):
    thread.start()
    is_waiting.wait()
    print(add_two(0))
thread.join()
"""


def test_thread_waiting_for_locked_entry_does_not_block_other_kernels(tmp_path):
    assert run_python(["-c", CONTENDED_PROGRAM], tmp_path).split() == ["2", "1"]


def test_simd_intrinsic_rejects_strided_array():
    @kernel
    def read_second_lane(values):
        return get_lane(load_lanes(values, (0,)), 1)

    values = np.arange(2.0 * LANES)
    assert read_second_lane(values) == 1
    with pytest.raises(numba.TypingError, match="requires C-contiguous arrays"):
        read_second_lane(values[::2])
