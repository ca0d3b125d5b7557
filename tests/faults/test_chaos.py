from tests.faults.chaos import FAILURE_COUNTERS, run_chaos


def test_short_chaos_run_loses_no_job_and_leaks_no_object(tmp_path):
    report = run_chaos(tmp_path, job_count=300, fault_count=10, seed=1)
    assert report["jobs"] == 300
    assert {name: report[name] for name in FAILURE_COUNTERS} == dict.fromkeys(FAILURE_COUNTERS, 0)
