"""The processes of `partita warm`."""

import gc
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from partita import warmup
from partita_service.supervisor import set_parent_death_signal
from partita_workers import logs
from partita_workers.settings import get_settings

MAX_PROCESS_COUNT = 2  # Each grows to several hundred MB, which no job's memory limit counts.


def run_compiler() -> None:
    """Fork after the imports and before any computation: thread pools do not survive a fork."""
    gc.freeze()  # The children's collections skip the imported objects, whose pages stay shared.
    os.nice(10)
    with ProcessPoolExecutor(
        min(get_settings().threads, MAX_PROCESS_COUNT),
        multiprocessing.get_context("fork"),
        initializer=set_parent_death_signal,
    ) as executor:
        warmup.compile_all_kernels(executor)
    logs.log_event("kernels compiled")
