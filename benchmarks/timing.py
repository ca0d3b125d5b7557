"""The one rule for repeats. Peers import it too, so it needs only the standard library."""

import time
from collections.abc import Callable

MAX_RUNS = 5
MIN_TOTAL_SECONDS = 1.0


def time_fastest_run[T](function: Callable[[], T], max_runs: int = MAX_RUNS) -> tuple[float, T]:
    """The time and the value of the fastest run. Only short work is repeated."""
    runs: list[tuple[float, T]] = []
    while len(runs) < max_runs and sum(seconds for seconds, _ in runs) < MIN_TOTAL_SECONDS:
        start_time = time.perf_counter()
        value = function()
        runs.append((time.perf_counter() - start_time, value))
    return min(runs, key=lambda run: run[0])
