"""Replies of a running service, for generated clients to decode."""

from partita_service.openapi.traversal import get_content_schemas, get_referenced_name
from tests.sdk.samples import DOCUMENT

RECORDS = [
    {"customer": "new", "age": 41, "income": 58000, "spend": 1900, "visits": 9},
    {"customer": 7},
]
MIXTURE_SPEC = {
    "method": {"name": "gmm", "k": [2, 3], "models": ["VVI"], "combine": True},
    "columns": {"id": "customer", "use": ["age", "income", "spend", "visits"]},
    "prepare": {"transform": {"income": "log"}},
    "stability": {"draws": 5},
    "inference": {},
    "metadata": {"team": "sales"},
}


def list_reply_cases(client, dataset):
    """Return `{schema, value, member}` for a job of each method, and for the routes of a job."""
    cases = []

    def record_reply(method, route, path_parameters, **options):
        response = client.request(method, route.format(**path_parameters), **options)
        responses = DOCUMENT["paths"][route][method.lower()]["responses"]
        [schema] = get_content_schemas(responses[str(response.status_code)])
        cases.append(
            {"schema": get_referenced_name(schema), "value": response.json(), "member": ""}
        )
        return response.json()

    def record_job(job):
        assert client.wait(job)["status"] == "succeeded"
        ids = {"job_id": job["id"]}
        record_reply("GET", "/jobs/{job_id}", ids, params={"include": "labels,tree"})
        return ids

    for method in record_reply("GET", "/methods", {})["items"]:
        record_job(client.submit(dataset, method["example"]))
    tree_ids = record_job(client.submit(dataset, {"method": {"name": "hierarchical", "k": 3}}))
    for part in ("tree", "tree/hclust", "rules"):
        record_reply("GET", f"/jobs/{{job_id}}/{part}", tree_ids)

    ids = record_job(client.submit(dataset, MIXTURE_SPEC))
    for part in ("labels", "centres", "path", "probabilities", "profile"):
        record_reply("GET", f"/jobs/{{job_id}}/{part}", ids)
    sides = {"a": {"job": ids["job_id"]}, "b": {"job": tree_ids["job_id"]}}
    record_reply("POST", "/comparisons", {}, json=sides)

    model = {"name": "real-replies"}
    for each in (tree_ids, ids):  # The second version has changes.
        record_reply("PUT", "/models/{name}", model, json={"job": each["job_id"]})
    record_reply("POST", "/models/{name}/predict", model, json={"dataset": {"records": RECORDS}})
    record_job(
        record_reply("POST", "/models/{name}/batch-predict", model, json={"dataset": dataset})
    )
    record_reply("GET", "/datasets/{dataset_id}", {"dataset_id": dataset["id"]})
    for route in ("/jobs", "/datasets", "/models"):
        record_reply("GET", route, {}, params={"limit": 2})
    return cases
