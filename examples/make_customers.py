"""Write customers.csv: 400 simulated customers in three segments."""

import csv
from pathlib import Path

import numpy as np

# Fraction of rows; mean age, income, spend and visits; probabilities of region, member and plan.
SEGMENTS = {
    "savers": (0.45, (58, 42_000, 900, 6), (0.10, 0.30, 0.60), 0.2, (0.70, 0.25, 0.05)),
    "families": (0.35, (41, 68_000, 2_600, 14), (0.20, 0.70, 0.10), 0.8, (0.15, 0.65, 0.20)),
    "enthusiasts": (0.20, (29, 55_000, 4_300, 30), (0.85, 0.10, 0.05), 0.6, (0.05, 0.20, 0.75)),
}


def generate_customer(number, rng):
    fractions = [segment[0] for segment in SEGMENTS.values()]
    _, means, regions, member, plans = SEGMENTS[rng.choice(list(SEGMENTS), p=fractions)]
    age, income, spend, visits = means
    return {
        "customer": f"C{number:04}",
        "age": round(rng.normal(age, age / 8)),
        "income": round(rng.normal(income, 9_000) / 100) * 100,
        "spend": round(rng.normal(spend, 150 + spend / 8), 2),
        "visits": rng.poisson(visits),
        "region": rng.choice(["urban", "suburban", "rural"], p=regions),
        "member": "yes" if rng.random() < member else "no",
        "plan": rng.choice(["basic", "plus", "premium"], p=plans),
    }


if __name__ == "__main__":
    rng = np.random.default_rng(7)
    rows = [generate_customer(number, rng) for number in range(1, 401)]
    with Path(__file__).with_name("customers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
