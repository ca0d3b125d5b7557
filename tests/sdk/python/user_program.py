"""A user's program, for strict type checkers and for running: user_program.py URL FILE"""

import asyncio
import sys
from pathlib import Path
from typing import assert_type

from partita_client import AsyncPartita, Partita, Problem, SucceededJob, models


def print_summary(job: SucceededJob) -> None:
    result = job.result
    assert_type(result.labels, list[int | None])
    print(job.spec.method.name, result.labels[:3], result.noise + sum(result.sizes))
    for centre in result.centres:
        print({name: round(value, 2) for name, value in centre.items() if isinstance(value, float)})
    print([warning.message for warning in result.warnings], job.links.get("report"))
    if result.metrics.silhouette is not None and result.path is not None:
        print(result.metrics.silhouette > 0.5, [each.k for each in result.path.candidates])

    model = result.model
    if model.name == "kmedoids":
        assert_type(model.medoids, list[int])
    match model.name:
        case "gmm":
            assert_type(model.means, list[list[float]])
            print(model.bic - model.aic)
        case "lca":
            assert_type(model.probabilities, dict[str, dict[str, list[float]]])
        case _:
            print(model.auto.reason if model.auto else model.name)


async def cluster_asynchronously(url: str, table: Path) -> SucceededJob:
    async with AsyncPartita(url, trust_env=False) as partita:
        return await partita.cluster(table, "gmm", k=2, models=["EII"])


def main(url: str, table: Path) -> None:
    print_summary(asyncio.run(cluster_asynchronously(url, table)))
    with Partita(url, trust_env=False) as partita:
        dataset = partita.upload(table, ttl=600)
        print([(column.name, column.levels) for column in dataset.columns], dataset.preview[0])
        columns = models.Columns(use=["age", "spend"], types={"age": "numeric"})
        job = partita.cluster(dataset, models.KMeans(k=[2, 3]), columns=columns, progress=False)
        print_summary(job)
        print_summary(partita.select(job, k=2))
        print_summary(partita.wait(partita.submit(dataset, "kmedoids", k=3), seconds=600))
        print([(each.status, each.spec.method.name) for each in partita.list_jobs(limit=3)])
        print([cluster.description.upper() for cluster in partita.profile(job).clusters])

        published = partita.publish_model("typed-program", job)
        predictions = partita.predict_with_model(published.name, [{"age": 41, "spend": 1900}])
        print(list(zip(predictions.labels, predictions.cluster_names, strict=True)))
        batch = partita.batch_predict(published.name, table)
        print(batch.result.labels[:3], batch.result.drift and batch.result.drift.drifted)
        print([rule.description.upper() for rule in partita.get_rules(job).rules])
        assert_type(partita.download(job, "labels.csv?rows=true"), bytes)
        try:
            partita.cluster(dataset, "kmeans", k=0)
        except Problem as problem:
            print(problem.status, problem.detail)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
