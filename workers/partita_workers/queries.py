"""Queries about finished jobs. Each handler returns the body of the response."""

from collections.abc import Callable
from dataclasses import replace

import orjson
import polars as pl

from partita.algorithms.run import RunContext
from partita.algorithms.tree import Tree
from partita.arrays import SerializableDict
from partita.encoding import iter_json_chunks
from partita.exports import encode_csv
from partita.schemas.queries import ComparisonRequest
from partita.views.context import ViewContext
from partita.views.profile import build_profile, build_profile_table
from partita.views.rules import build_rules
from partita_workers import results
from partita_workers.comparisons import run_comparison
from partita_workers.predictions import run_prediction
from partita_workers.publishing import compute_version
from partita_workers.store import datasets, jobs, parts
from partita_workers.store.jobs import JobRecord
from partita_workers.store.parts import StoredTree


def run_query(query: JobRecord, run: RunContext) -> bytes:
    name, request = query.method, orjson.loads(query.request_json)
    if name == "compare":
        return run_comparison(query.owner, ComparisonRequest.model_validate(request))
    if name == "predict":
        return run_prediction(query, request, run)
    job = jobs.get_job(query.owner, str(query.parent_id))
    return _JOB_QUERIES[name](job, request, run)


def _build_view_context(job: JobRecord, run: RunContext) -> ViewContext:
    ids = None if job.spec.method.clusters_columns() else parts.read_ids(job)
    return ViewContext(results.load_outcome(job), lambda: job.get_dataset().load(), ids, run)


def _load_named_tree(job: JobRecord, request: SerializableDict) -> tuple[StoredTree, list[str]]:
    tree = parts.read_tree(job, request.get("axis"))
    if tree.leaves == "columns":
        return tree, [column["name"] for column in job.read_result()["columns"]]
    names, ids = pl.Series(tree.rows).cast(pl.String), parts.read_ids(job)
    if ids is not None and tree.leaves == "rows":
        names = ids.gather(tree.rows).cast(pl.String).fill_null(names)
    return tree, names.to_list()


def _export_hclust(job: JobRecord, request: SerializableDict, _: RunContext) -> bytes:
    tree, names = _load_named_tree(job, request)
    fields = dict(zip(("merge", "height", "order"), Tree(tree.linkage).to_hclust(), strict=True))
    support = {} if tree.branch_support is None else {"branch_support": tree.branch_support}
    return b"".join(iter_json_chunks(fields | {"labels": names} | support))


def _export_newick(job: JobRecord, request: SerializableDict, _: RunContext) -> bytes:
    tree, names = _load_named_tree(job, request)
    lengths = results.load_search(job).shared.get("branch_lengths")
    return Tree(tree.linkage).to_newick(names, lengths, tree.branch_support).encode()


def _export_profile(job: JobRecord, _: SerializableDict, run: RunContext) -> bytes:
    context = _build_view_context(job, run)
    return context.outcome.names.label_profile(build_profile(context)).model_dump_json().encode()


def _export_profile_csv(job: JobRecord, _: SerializableDict, run: RunContext) -> bytes:
    context = _build_view_context(job, run)
    names = context.outcome.names
    table = build_profile_table(names.label_profile(build_profile(context)))
    return encode_csv(names.add_name_column(table, table["cluster"]))


def _export_rules(job: JobRecord, _: SerializableDict, run: RunContext) -> bytes:
    return build_rules(_build_view_context(job, run)).model_dump_json().encode()


# These import matplotlib and XlsxWriter on first use, which would double a worker's start-up time.
def _draw_plot(job: JobRecord, request: SerializableDict, run: RunContext) -> bytes:
    from partita.views.plots import draw_plot

    context, parameters = _build_view_context(job, run), request.get("parameters", {})
    if (dataset_id := parameters.get("annotation_dataset")) is not None:
        sheet = datasets.get_dataset(job.owner, dataset_id).load()
        context = replace(context, annotation_dataset=sheet)
    return draw_plot(context, request["kind"], request["format"], **parameters)


def _render_report(job: JobRecord, _: SerializableDict, run: RunContext) -> bytes:
    from partita.views.report import render_report

    return render_report(_build_view_context(job, run)).encode()


def _render_workbook(job: JobRecord, _: SerializableDict, run: RunContext) -> bytes:
    from partita.views.workbook import render_workbook

    return render_workbook(_build_view_context(job, run))


_JOB_QUERIES: dict[str, Callable[[JobRecord, SerializableDict, RunContext], bytes]] = {
    "publish": compute_version,
    "hclust": _export_hclust,
    "newick": _export_newick,
    "profile": _export_profile,
    "profile_csv": _export_profile_csv,
    "rules": _export_rules,
    "plot": _draw_plot,
    "report": _render_report,
    "workbook": _render_workbook,
}
