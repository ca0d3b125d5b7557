"""The progress bar of a wait for a job."""

import os
import sys
import time
from typing import Any, Self

DELAY_SECONDS = 2  # By default, a shorter wait draws no bar.
REFRESH_SECONDS = 0.5
LONG_POLL_SECONDS = 25  # Below the idle timeout of most proxies.


def _is_interactive() -> bool:
    """Whether stderr is a terminal or a notebook's cell."""
    is_notebook = "ipykernel" in sys.modules or "JPY_PARENT_PID" in os.environ
    return sys.stderr is not None and (is_notebook or sys.stderr.isatty())


class ProgressBar:
    """A temporary bar on stderr. If `enabled` is None, only a long interactive wait draws it."""

    def __init__(self, enabled: bool | None) -> None:
        self._is_enabled = _is_interactive() if enabled is None else enabled
        self._draw_time = time.monotonic() + (0 if enabled else DELAY_SECONDS)
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def get_poll_seconds(self) -> float:
        """Return how long the next request may wait before the bar needs an update."""
        if not self._is_enabled:
            return LONG_POLL_SECONDS
        if self._bar is None:
            return max(self._draw_time - time.monotonic(), 0)
        return REFRESH_SECONDS

    def update(self, job: dict[str, Any]) -> None:
        """Draw the stage and the counts of an unfinished job, given as JSON."""
        if not self._is_enabled or time.monotonic() < self._draw_time:
            return
        progress = job["progress"]
        stage = progress["stage"] if job["status"] == "running" else job["status"]
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=stage,
                initial=progress["done"],
                total=progress["total"] or 1,
                leave=False,
                bar_format="{desc:<22}{bar:30} {n}/{total}  {elapsed}",
            )
        else:
            self._bar.n, self._bar.total = progress["done"], progress["total"] or 1
            self._bar.set_description_str(stage)
