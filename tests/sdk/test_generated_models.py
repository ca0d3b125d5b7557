"""The Python SDK's generated classes, on a sample of every schema."""

from partita_client import models

from tests.sdk.samples import NEW_FIELD, NEW_VALUE, SampleBuilder, list_cases, normalise_value

JOB_SCHEMA = {"$ref": "#/components/schemas/Job"}


def test_every_class_decodes_exactly_with_later_fields_and_values():
    cases = [case for case in list_cases() if hasattr(models, case["schema"])]
    assert len(cases) > 500
    for case in cases:
        encoded = getattr(models, case["schema"]).from_dict(case["value"]).to_dict()
        assert normalise_value(encoded) == normalise_value(case["value"]), case["schema"]


def test_unions_decode_to_the_right_member():
    job = SampleBuilder().build(JOB_SCHEMA)
    for case in list_cases():
        if case["schema"] == "AnyMethod":
            decoded = models.JobSpec.from_dict(job["spec"] | {"method": case["value"]}).method
        elif case["schema"] == "DatasetSource":
            decoded = models.JobSpec.from_dict({"dataset": case["value"]}).dataset
        elif case["schema"] == "AnyModel":
            decoded = models.Result.from_dict(job["result"] | {"model": case["value"]}).model
        else:
            continue
        assert type(decoded).__name__ == case["member"]


def test_job_of_a_later_service_keeps_its_new_method_field_and_value():
    body = SampleBuilder(is_future=True).build(JOB_SCHEMA)
    body["spec"]["method"] = body["result"]["model"] = {"name": NEW_VALUE, "depth": 2}
    job = models.Job.from_dict(body)
    assert (job.spec.method.name, job.result.model["depth"]) == (NEW_VALUE, 2)
    assert (job.spec.prepare.scale, job[NEW_FIELD]) == (NEW_VALUE, body[NEW_FIELD])


def test_absent_field_of_a_reply_is_none_empty_or_its_default():
    body = SampleBuilder().build(JOB_SCHEMA)["result"]
    for name in ("path", "warnings", "noise"):
        del body[name]
    result = models.Result.from_dict(body)
    assert (result.path, result.warnings, result.noise) == (None, [], 0)
