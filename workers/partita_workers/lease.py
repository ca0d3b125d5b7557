"""Renew an attempt's lease on a thread, and stop the attempt when a renewal is rejected."""

import logging
import os
import threading
from typing import Any, Self

from redis.exceptions import RedisError

from partita_workers import logs
from partita_workers.store.attempts import Attempt

RENEW_INTERVAL_SECONDS = 0.4
STOP_TIMEOUT_SECONDS = 0.8


class Lease:
    def __init__(self, attempt: Attempt) -> None:
        self.lost = threading.Event()
        self._attempt = attempt
        self._released = threading.Event()
        self._progress: dict[str, Any] | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self._renew_until_released, name="lease", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()

    def report_progress(self, stage: str, completed_count: int, total_count: int) -> None:
        """Set the progress that the next renewal sends."""
        self._progress = {"done": completed_count, "total": total_count, "stage": stage}

    def _renew_until_released(self) -> None:
        sent_progress = None
        while not self._released.wait(RENEW_INTERVAL_SECONDS):
            progress = self._progress
            try:
                if not self._attempt.renew_lease(None if progress == sent_progress else progress):
                    return self._stop_attempt()
                sent_progress = progress
            except RedisError:
                continue  # If the job is reassigned during the outage, a later renewal is rejected.
        return None

    def _stop_attempt(self) -> None:
        self.lost.set()
        if not self._released.wait(STOP_TIMEOUT_SECONDS):
            # A compiled kernel cannot be interrupted. Celery replaces the process.
            logs.log_event("ending a busy process", logging.WARNING, job_id=self._attempt.job.id)
            os._exit(1)
