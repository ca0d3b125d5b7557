"""Run the benchmarks, and print each row of the table as soon as it is known."""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks import cases, table
from benchmarks.bench import Bench
from benchmarks.case import BaseCase
from tests.stack import Stack

SIZES = ("small", "large")


def main() -> int:
    arguments = _build_parser().parse_args()
    selected_cases = list(_select_cases(arguments))
    if not selected_cases:
        raise SystemExit("No case matches. `python -m benchmarks --list` names them all.")
    if arguments.list:
        print("\n".join(f"{title} ({size})" for title, _, size in selected_cases))
        return 0
    with ExitStack() as stack:
        files = [sys.stdout]
        if arguments.out:
            files.append(stack.enter_context(arguments.out.open("w")))

        def write(text: object) -> None:
            for file in files:
                print(text, file=file, flush=True)

        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="partita-bench-")))
        service = stack.enter_context(Stack(directory / "stack"))
        benches = [Bench(service, seed, directory) for seed in arguments.seed]
        write(table.HEADER)
        return 0 if all([_run_case(benches, *each, write) for each in selected_cases]) else 1  # noqa: C419


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="any part of area/name")
    parser.add_argument(
        "--skip", action="append", default=[], metavar="PATTERN", help="leave these cases out"
    )
    parser.add_argument("--size", choices=SIZES, help="default: both")
    parser.add_argument("--headline", action="store_true", help="only the stated targets")
    parser.add_argument("--rest", action="store_true", help="all that --headline leaves out")
    parser.add_argument(
        "--seed",
        type=lambda text: [int(seed) for seed in text.split(",")],
        default=[0],
        help="of several, such as 7,8,9, the median ratio is reported",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the table here too")
    parser.add_argument("--list", action="store_true", help="name the cases, and run nothing")
    return parser


def _select_cases(arguments: argparse.Namespace) -> Iterator[tuple[str, BaseCase, str]]:
    sizes = [arguments.size] if arguments.size else SIZES
    for area in pkgutil.iter_modules(cases.__path__):
        for case in importlib.import_module(f"{cases.__name__}.{area.name}").CASES:
            title = f"{area.name}/{case.name}"
            matches_pattern = _matches_any(title, arguments.patterns or [""]) and not _matches_any(
                title, arguments.skip
            )
            for size in sizes:
                is_headline = case.headline and size == "large"
                is_included = not (arguments.rest if is_headline else arguments.headline)
                if matches_pattern and is_included and getattr(case, size):
                    yield title, case, size


def _matches_any(title: str, patterns: list[str]) -> bool:
    return any(pattern.lower() in title.lower() for pattern in patterns)


def _run_case(
    benches: list[Bench], title: str, case: BaseCase, size: str, write: Callable[[object], None]
) -> bool:
    """A case that breaks gets a row that says so, and the rest still run."""
    try:
        rows_by_seed = [_measure_case(bench, case, size) for bench in benches]
        for rows in zip(*rows_by_seed, strict=True):
            write(table.select_median_row(rows))
    except Exception as error:
        traceback.print_exc()
        write(table.format_row(f"{title} ({size})", *[""] * 5, f"**failed**: {str(error)[-200:]}"))
        return False
    return True


def _measure_case(bench: Bench, case: BaseCase, size: str) -> list[table.ResultRow]:
    try:
        return list(case.measure(bench, size))
    finally:
        bench.clear()


if __name__ == "__main__":
    sys.exit(main())
