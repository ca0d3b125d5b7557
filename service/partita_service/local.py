"""`partita run FILE`: one job in this process, with no Redis.

The libraries are imported inside the functions, so that `partita --help` is instant.
"""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from partita.errors import InvalidRequest, PartitaError

_READ_OPTIONS = {
    "format": "csv, xlsx, xls, ods, parquet, arrow, json, jsonl, sav, dta, arff or npy",
    "encoding": "such as utf-8 or cp1252",
    "delimiter": "the field separator, or tab",
    "decimal": "the decimal separator",
    "header": "true or false: whether the first row names the columns",
    "skip_rows": "lines to skip above the table",
    "skip_footer": "rows to drop from the end",
    "sheet": "the name of a workbook's sheet",
    "missing": "additional missing-value tokens, separated by |",
}
_COLUMN_ROLES = {
    "id": "the column of row identifiers",
    "truth": "a column of known classes to compare with",
    "weight": "a column of row weights",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the table to cluster")
    parser.add_argument(
        "-o", "--out", type=Path, default=Path(), help="directory for labels.csv and report.html"
    )
    parser.add_argument("--xlsx", action="store_true", help="also write report.xlsx")
    parser.add_argument("--threads", type=int, help="default: all cores")
    parser.add_argument("-q", "--quiet", action="store_true", help="print errors only")

    job = parser.add_argument_group("the job (these override --spec)")
    job.add_argument("--spec", help="a job's spec without `dataset`: a JSON file, or JSON text")
    job.add_argument("-m", "--method", help="such as kmeans, gmm or hierarchical; default: auto")
    job.add_argument("-k", "--k", type=_parse_cluster_counts, help="clusters: 3, 2-8 or 2,4,6")
    job.add_argument(
        "--use", "--columns", type=_parse_names, metavar="A,B", help="the columns to cluster on"
    )
    job.add_argument("--ignore", type=_parse_names, metavar="A,B", help="columns to exclude")
    for role, description in _COLUMN_ROLES.items():
        job.add_argument(f"--{role}", metavar="COLUMN", help=description)
    job.add_argument("--stability", action="store_true", help="bootstrap each cluster's stability")
    job.add_argument("--seed", type=int, help="default 0")

    read_group = parser.add_argument_group("reading the file (detected unless given)")
    for option, description in _READ_OPTIONS.items():
        read_group.add_argument(f"--{option.replace('_', '-')}", help=description)


def _parse_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _parse_cluster_counts(text: str) -> int | list[int] | dict[str, int]:
    if bounds := re.fullmatch(r"(\d+)[-:](\d+)", text):
        return {"min": int(bounds[1]), "max": int(bounds[2])}
    if not re.fullmatch(r"\d+(,\d+)*", text):
        raise argparse.ArgumentTypeError("expected a number, a range such as 2-8, or a list")
    return [int(item) for item in text.split(",")] if "," in text else int(text)


def run_command(arguments: argparse.Namespace) -> int:
    from pydantic import ValidationError

    from partita.views.formatting import make_printable

    try:
        _cluster_file(arguments)
    except KeyboardInterrupt:
        return 130
    except ValidationError as error:
        from partita.schemas.validation import convert_validation_errors

        message = convert_validation_errors(error.errors()).detail
    except PartitaError as error:
        message = error.detail
    except OSError as error:
        message = f"{error.filename or 'A file'}: {error.strerror}."
    else:
        return 0
    print(f"partita: {make_printable(message)}", file=sys.stderr)
    return 1


def _build_spec(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the spec in `--spec`, overridden by the other command-line options."""
    text = arguments.spec or "{}"
    try:
        spec = json.loads(text if text.lstrip().startswith("{") else Path(text).read_bytes())
    except ValueError as error:
        raise InvalidRequest(f"--spec is not JSON: {error}.") from None
    if not isinstance(spec, dict) or not all(
        isinstance(spec.get(field, {}), dict) for field in ("method", "columns")
    ):
        raise InvalidRequest('--spec must be an object, such as {"method": {"name": "gmm"}}.')

    def get_given_options(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(arguments, name)) is not None}

    spec.pop("dataset", None)  # So that a finished job's spec can be run on a file.
    spec["method"] = {"name": "auto"} | spec.get("method", {}) | get_given_options("k")
    if arguments.method:
        spec["method"]["name"] = arguments.method
    spec["columns"] = spec.get("columns", {}) | get_given_options("use", "ignore", *_COLUMN_ROLES)
    if arguments.stability:
        spec["stability"] = spec.get("stability") or {}
    return spec | get_given_options("seed")


def _cluster_file(arguments: argparse.Namespace) -> None:
    from partita.library.runtime import open_run
    from partita.schemas.datasets import ReadOptions
    from partita.schemas.spec import Analysis
    from partita.tables.read import read_file
    from partita_workers.admission import admit_clusters, admit_job
    from partita_workers.settings import get_settings

    spec = Analysis.model_validate(_build_spec(arguments))
    options = ReadOptions.model_validate({name: getattr(arguments, name) for name in _READ_OPTIONS})
    labels_path, report_path = arguments.out / "labels.csv", arguments.out / "report.html"
    workbook_path = arguments.out / "report.xlsx"
    paths = [labels_path, *[workbook_path] * arguments.xlsx]
    for path in paths:
        if path.exists() and path.samefile(arguments.file):
            raise InvalidRequest(
                f"{path.name} would overwrite the input. Pass another --out directory."
            )

    threads, progress = get_settings().threads, False if arguments.quiet else None
    with open_run(spec.seed, threads, progress) as run:
        run.check_result_size = admit_clusters
        run.report_progress("reading", 0, 1)
        dataset = read_file(arguments.file.read_bytes(), options, get_settings().table_limits)
        plan = admit_job(spec, dataset.info).plan
        arguments.out.mkdir(parents=True, exist_ok=True)

        from partita.analysis.entry import run_analysis
        from partita.exports import add_source_rows, build_labels_frame, iter_csv_chunks
        from partita.views.context import ViewContext
        from partita.views.profile import build_profile
        from partita.views.report import render_report
        from partita.views.summary import format_summary

        outcome = run_analysis(plan, dataset, run)
        run.report_progress("writing the report", 0, 1)
        view_context = ViewContext.from_dataset(outcome, dataset, run)
        names = view_context.get_item_names()
        labels = build_labels_frame(
            outcome.labels, outcome.dropped, None if names is None else names.to_frame()
        )
        labels = add_source_rows(labels, outcome.result.skipped_rows)
        with labels_path.open("wb") as file:
            file.writelines(iter_csv_chunks(labels))
        profile = build_profile(view_context)
        report_path.write_text(render_report(view_context, profile), encoding="utf-8")
        if arguments.xlsx:
            from partita.views.workbook import render_workbook

            workbook_path.write_bytes(render_workbook(view_context))

    if not arguments.quiet:
        text = format_summary(
            view_context, profile, width=min(max(shutil.get_terminal_size().columns, 60), 100)
        )
        text += f"\n\nWrote {', '.join(map(str, paths))} and {report_path}"
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))
