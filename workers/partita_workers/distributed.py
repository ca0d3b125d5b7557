"""Distribute one job over several workers.

Each secondary worker runs the same job from the start. At a distributed stage, all workers claim
work items from one counter in Redis. An item's value depends only on the seed and its index, so
the result does not depend on which worker computes it, or on whether it is computed twice.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from partita.algorithms.run import RunCancelled, RunContext
from partita_workers.store.attempts import Attempt
from partita_workers.store.codec import deserialize_value, serialize_value

POLL_INTERVAL_SECONDS = 0.02


@dataclass
class Coordinator:
    """The worker that claimed the job. It is the only one that commits."""

    attempt: Attempt
    secondary_count: int
    stage: int = 0

    def distribute_items(
        self, run: RunContext, count: int, compute: Callable[[int], Any]
    ) -> list[Any]:
        self.stage += 1
        self.attempt.request_workers(self.stage, min(self.secondary_count, count - 1))
        compute_items = partial(_compute_work_items, self.attempt, self.stage, run, count, compute)
        compute_items()
        while compute_items(reassign_orphans=True) < count:
            time.sleep(POLL_INTERVAL_SECONDS)
        return _read_work_items(self.attempt, self.stage, count)


@dataclass
class SecondaryWorker:
    """Reads the values of earlier stages, computes items of `requested_stage`, and then stops."""

    attempt: Attempt
    requested_stage: int
    stage: int = 0

    def distribute_items(
        self, run: RunContext, count: int, compute: Callable[[int], Any]
    ) -> list[Any]:
        self.stage += 1
        if self.stage < self.requested_stage:
            return _read_work_items(self.attempt, self.stage, count)
        _compute_work_items(self.attempt, self.stage, run, count, compute)
        raise RunCancelled


def _compute_work_items(
    attempt: Attempt,
    stage: int,
    run: RunContext,
    item_count: int,
    compute: Callable[[int], Any],
    reassign_orphans: bool = False,
) -> int:
    """Compute work items until none is unclaimed, and return the number completed by any worker."""
    claim_item = partial(attempt.claim_work_item, stage, item_count, reassign_orphans)

    def compute_on_thread(thread_index: int) -> int:
        if reassign_orphans and thread_index > 0:  # Two threads would claim the same orphan.
            return 0
        index, completed_count = claim_item()
        while index is not None:
            run.raise_if_cancelled()
            index, completed_count = claim_item(index, serialize_value(compute(index)))
            run.report_completed_items(completed_count)
        return completed_count

    # With at least two items this counts as a parallel loop, so nested stages stay on this worker.
    return max(run.map(compute_on_thread, range(max(run.threads, 2))))


def _read_work_items(attempt: Attempt, stage: int, item_count: int) -> list[Any]:
    return [deserialize_value(attempt.read_work_item(stage, index)) for index in range(item_count)]
