"""A thread pool for nested parallel loops: no thread idles while an inner loop has work left."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Loop:
    body: Callable[[int], None]
    count: int
    started_count: int = 0
    finished_count: int = 0
    errors: dict[int, BaseException] = field(default_factory=dict)

    @property
    def has_work(self) -> bool:
        return self.started_count < self.count and not self.errors

    @property
    def is_finished(self) -> bool:
        return not self.has_work and self.finished_count == self.started_count


class ThreadPool:
    """The calling thread and `thread_count - 1` others, which start with the first loop."""

    def __init__(self, thread_count: int) -> None:
        self._thread_count = thread_count
        self._threads: list[threading.Thread] = []
        self._condition = threading.Condition()
        self._active_loops: list[_Loop] = []  # Oldest, and therefore outermost, first.
        self._closed = False

    def run_loop(self, body: Callable[[int], None], count: int) -> None:
        """Call `body` with each index in range(count). Raise the error of the lowest index."""
        loop = _Loop(body, count)
        with self._condition:
            while len(self._threads) < self._thread_count - 1:
                thread = threading.Thread(target=self._run_iterations, name="partita", daemon=True)
                thread.start()
                self._threads.append(thread)
            self._active_loops.append(loop)
            self._condition.notify_all()
        self._run_iterations(loop)
        if loop.errors:
            raise loop.errors[min(loop.errors)]

    def close(self) -> None:
        """Join the threads. Each first finishes its current iteration."""
        with self._condition:
            self._closed = True
            self._condition.notify_all()
        for thread in self._threads:
            thread.join()

    def _run_iterations(self, own_loop: _Loop | None = None) -> None:
        while iteration := self._claim_iteration(own_loop):
            loop, index = iteration
            try:
                loop.body(index)
            except BaseException as error:
                loop.errors[index] = error
            with self._condition:
                loop.finished_count += 1
                if not loop.has_work:
                    self._condition.notify_all()
            del iteration, loop  # An idle thread must not keep the body's arrays alive.

    def _claim_iteration(self, own_loop: _Loop | None) -> tuple[_Loop, int] | None:
        """Wait for an index to run. Return None when `own_loop` ends or, without one, on close."""
        with self._condition:
            while not (own_loop.is_finished if own_loop else self._closed):
                # A caller runs only its own loop and newer ones, so waits cannot form a cycle.
                first_index = self._active_loops.index(own_loop) if own_loop else 0
                eligible = (loop for loop in self._active_loops[first_index:] if loop.has_work)
                if loop := next(eligible, None):
                    loop.started_count += 1
                    return loop, loop.started_count - 1
                self._condition.wait()
            if own_loop:
                self._active_loops.remove(own_loop)
            return None
