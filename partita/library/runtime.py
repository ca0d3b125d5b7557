"""The threads and the progress bar of one call. The host process is unchanged afterwards."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  SciPy's BLAS must be loaded before threadpoolctl lists libraries.
from threadpoolctl import LibController, ThreadpoolController
from tqdm import tqdm

from partita.algorithms.run import ProgressCallback, RunContext
from partita.errors import InvalidRequest

PROGRESS_DELAY_SECONDS = 2


class _ProgressBar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # Otherwise tqdm leaves a monitor thread running.


_ProgressBar.set_lock(threading.RLock())  # The default lock starts a multiprocessing helper.
_blas_limit_lock = threading.Lock()


@cache
def _list_blas_libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def _limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread: the kernels use every core, and more threads are much slower.

    The limit is process-wide. Of concurrent calls only the first sets and restores it, since a
    later call would save the limit itself as the value to restore.
    """
    with ExitStack() as stack:
        if _blas_limit_lock.acquire(blocking=False):
            stack.callback(_blas_limit_lock.release)
            for library in _list_blas_libraries():  # threadpoolctl's `limit` takes 0.15 ms.
                stack.callback(library.set_num_threads, library.num_threads)
                library.set_num_threads(1)
        yield


@contextmanager
def _show_progress(enabled: bool | None) -> Iterator[ProgressCallback | None]:
    """Draw a temporary bar on stderr. If `enabled` is None, only in a terminal or notebook."""
    delay_seconds = 0 if enabled else PROGRESS_DELAY_SECONDS
    if enabled is None and "JPY_PARENT_PID" in os.environ:  # A notebook's stderr is no terminal.
        enabled = True
    if enabled is None:
        enabled = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    if not enabled:
        yield None
        return
    with _ProgressBar(
        total=1,
        leave=False,
        delay=delay_seconds,
        miniters=0,
        bar_format="{desc:<22}{bar:30} {n}/{total}  {elapsed}",
    ) as bar:

        def update_bar(stage: str, completed_count: int, total_count: int) -> None:
            bar.n, bar.total = completed_count, total_count
            bar.set_description_str(stage, refresh=False)
            bar.update(0)

        yield update_bar


@contextmanager
def open_run(seed: int, threads: int | None, progress: bool | None) -> Iterator[RunContext]:
    if threads is not None and threads < 1:
        raise InvalidRequest(f"threads must be at least 1; got {threads}.")
    with (
        _limit_blas_threads(),
        _show_progress(progress) as on_progress,
        RunContext(seed, threads or os.process_cpu_count() or 1, on_progress) as run,
    ):
        yield run
