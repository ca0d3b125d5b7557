"""The `partita` command, with workers that do nothing between claiming a job and committing it.

The API, its checks, the store, Celery, the lease and the long poll are the product's own. A task
loads no rows, fits nothing and saves no result.
"""

import sys
from unittest.mock import patch

from partita_service import cli
from partita_service.supervisor import ChildProcess

COMMAND = [sys.executable, "-m", "benchmarks.baselines.empty"]


def build_child_process(name, *arguments, **options):
    return ChildProcess(name, [*COMMAND, *arguments], **options)


if __name__ == "__main__":
    patch.object(ChildProcess, "from_subcommand", build_child_process).start()
    if sys.argv[1] == "worker":
        patch("partita_workers.tasks._compute_output", lambda *_: ({}, {})).start()
    sys.exit(cli.main())
