"""An algorithm's execution context: random streams, threads, progress and cancellation."""

import itertools
import threading
import zlib
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Protocol, Self

import numpy as np

from partita.algorithms.thread_pool import ThreadPool

type ProgressCallback = Callable[[str, int, int], None]  # (stage, completed count, total count)


class RunCancelled(BaseException):
    """The job was cancelled, timed out, or was reassigned to another worker."""


class WorkDistributor(Protocol):
    """Distributes the work items of each stage over the workers that run the same job."""

    def distribute_items(
        self, run: RunContext, count: int, compute: Callable[[int], Any]
    ) -> list[Any]:
        """Return `compute(index)` for each index in range(count), whichever worker computed it."""


class RunContext:
    """One job's context. No result may depend on `threads` or on the distributor.

    Leaving it as a context manager joins its threads.
    """

    def __init__(
        self,
        seed: int = 0,
        threads: int = 1,
        on_progress: ProgressCallback | None = None,
        cancellation: threading.Event | None = None,
        distributor: WorkDistributor | None = None,
        check_result_size: Callable[[int, int, int], object] = lambda n, d, k: None,
    ) -> None:
        self.threads = threads
        self.check_result_size = check_result_size  # Called once k is known. It may raise.
        self._thread_pool = ThreadPool(threads)
        self._entropy: tuple[int, ...] = (seed,)
        self._on_progress = on_progress
        self._cancellation = cancellation or threading.Event()
        self._distributor = distributor
        self._stage = ("", 0)
        self._active_loops: list[None] = []  # One entry per parallel loop; shared by branches.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread_pool.close()

    def branch(self, *key: int | str) -> Self:
        """Return a context that shares everything except its random streams."""
        branch = copy(self)
        branch._entropy = self._extend_entropy(key)
        return branch

    def reseed(self, seed: int) -> Self:
        """Return a context with the same threads and the random streams of another job."""
        reseeded = copy(self)
        reseeded._entropy = (seed,)
        return reseeded

    def make_rng(self, *key: int | str) -> np.random.Generator:
        """Return a generator that depends only on the seed and `key`, such as `("start", k, 3)`."""
        return np.random.default_rng(self._extend_entropy(key))

    def _extend_entropy(self, key: tuple[int | str, ...]) -> tuple[int, ...]:
        return (*self._entropy, *[zlib.crc32(str(part).encode()) for part in key])

    def raise_if_cancelled(self) -> None:
        """Raise `RunCancelled` if cancellation was requested. Call it between kernel calls."""
        if self._cancellation.is_set():
            raise RunCancelled

    def report_progress(self, stage: str, completed_count: int, total_count: int) -> None:
        """Check for cancellation and report. Inside a parallel loop, only the loop reports."""
        self.raise_if_cancelled()
        if self._on_progress and not self._active_loops:
            self._on_progress(stage, completed_count, total_count)

    def map[Item, Value](
        self, function: Callable[[Item], Value], items: Sequence[Item]
    ) -> list[Value]:
        """Apply `function` on the job's threads and return the values in order. Calls may nest."""
        if len(items) < 2:
            self.raise_if_cancelled()
            return [function(item) for item in items]
        values: list[Any] = [None] * len(items)

        def compute_item(index: int) -> None:
            self.raise_if_cancelled()
            values[index] = function(items[index])

        self._active_loops.append(None)
        try:
            self._thread_pool.run_loop(compute_item, len(items))
        finally:
            self._active_loops.pop()
        return values

    def map_blocks[Value](
        self, function: Callable[[int, int], Value], n: int, size: int
    ) -> list[Value]:
        """Map `function(start, stop)` over range(n) in blocks of `size` indices."""
        return self.map(lambda start: function(start, min(start + size, n)), range(0, n, size))

    def map_distributed[Item, Value](
        self, stage: str, function: Callable[[Item], Value], items: Sequence[Item]
    ) -> list[Value]:
        """As `map`, with progress, and on other workers too if this is the outermost loop.

        `function` must be pure, and its values serializable (see `SerializableDict`).
        """
        if self._active_loops or len(items) < 2:
            return self.map(function, items)
        self.report_progress(stage, 0, len(items))
        self._stage = (stage, len(items))
        if self._distributor:
            return self._distributor.distribute_items(
                self, len(items), lambda index: function(items[index])
            )
        counter = itertools.count(1)

        def compute_and_report(item: Item) -> Value:
            value = function(item)
            self.report_completed_items(next(counter))
            return value

        return self.map(compute_and_report, items)

    def report_completed_items(self, completed_count: int) -> None:
        """Report the progress of the current `map_distributed` stage."""
        if self._on_progress:
            self._on_progress(self._stage[0], completed_count, self._stage[1])
