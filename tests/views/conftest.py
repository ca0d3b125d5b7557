import pytest

from partita.algorithms.run import RunContext
from partita.analysis.entry import run_analysis
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.plan import make_plan
from partita.tables.sources import read_table
from partita.views.context import ViewContext
from tests.support import ROOT, read_dataset


@pytest.fixture(scope="session")
def make_context():
    """Build the `ViewContext` of a job from its data, its method and the rest of its spec."""

    def build_context(data, name, spec=None, **options):
        dataset = data if isinstance(data, Dataset) else read_dataset(data)
        spec = Analysis.model_validate({"method": {"name": name, **options}} | (spec or {}))
        outcome = run_analysis(make_plan(spec, dataset.info), dataset, RunContext(spec.seed))
        id_name = outcome.spec.columns.id
        return ViewContext(
            outcome, lambda: dataset, id_name and dataset.frame[id_name], RunContext()
        )

    return build_context


@pytest.fixture(scope="session")
def election():
    """An SPSS file with variable labels, value labels and missing values."""
    return read_table(ROOT / "examples" / "election.sav", ReadOptions())


@pytest.fixture(scope="session")
def election_context(make_context, election):
    """Three latent classes of the six ratings of Gore."""
    use = [column.name for column in election.info.columns[:6]]
    return make_context(election, "lca", {"columns": {"use": use}}, k=3, n_starts=3)


@pytest.fixture(scope="session")
def inference_context(make_context, election):
    """The same ratings with covariates, a distal outcome and standard errors."""
    use = [column.name for column in election.info.columns[:6]]
    spec = {"columns": {"use": use, "distal_outcomes": ["VOTE3"]}, "inference": {}}
    return make_context(election, "lca", spec, k=[1, 2], n_starts=2, covariates=["AGE", "GENDER"])


@pytest.fixture(scope="session")
def table_with_markup():
    """Two groups, with names, levels and ids that a parser or a terminal might act on."""
    return {
        "id": [f"<b>{n}</b>&\x1b[2J" for n in range(12)],
        "<script>alert(1)</script>": [0.1, 0.3, 0.2, 0.5, 0.4, 0.0, 9.1, 9.3, 9.2, 9.5, 9.4, 9.0],
        "$\\frac{$ 価格\x07": [1.5, 1.2, 1.1, 1.7, 1.3, 1.4, 7.5, 7.2, 7.1, 7.7, 7.3, 7.4],
        "kind": ['"><img src=x>'] * 6 + ["]]>{{ 7*7 }}"] * 6,
    }
