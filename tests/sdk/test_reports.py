"""The rules and the workbook, through the SDK and the library."""

from partita import cluster
from tests.support import CUSTOMERS


def test_service_and_library_give_the_same_rules_and_profile(partita):
    job, clustering = partita.cluster(CUSTOMERS, "kmeans", k=3), cluster(CUSTOMERS, "kmeans", k=3)
    assert partita.get_rules(job).to_dict() == clustering.get_rules().model_dump()
    assert partita.profile(job).to_dict() == clustering.get_profile().model_dump()


def test_service_and_library_give_the_same_workbook(partita, tmp_path):
    cluster(CUSTOMERS, "gmm", k=[2, 3], models=["VVV"]).save_report(tmp_path / "report.xlsx")
    job = partita.cluster(CUSTOMERS, "gmm", k=[2, 3], models=["VVV"])
    assert partita.download(job, "report.xlsx") == (tmp_path / "report.xlsx").read_bytes()
