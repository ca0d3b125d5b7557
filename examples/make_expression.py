"""Write expression.csv and samples.csv: simulated log2 counts of 60 genes in 12 samples."""

from pathlib import Path

import numpy as np
import polars as pl

# Each module's gene count, and its log2 fold change under control, heat and cold.
MODULES = {
    "HSP": (20, [0, 2.5, 0]),
    "CSP": (16, [0, 0, 2.5]),
    "RIB": (14, [0, -2, -2]),
    "MET": (10, [0, 1.5, -1.5]),
}
CONDITIONS = ["control", "heat", "cold"]

rng = np.random.default_rng(0)
conditions, batches = np.arange(12) % 3, np.arange(12) // 6
samples = [f"S{number:02}" for number in range(1, 13)]
genes = [
    f"{name}{number}" for name, (count, _) in MODULES.items() for number in range(1, count + 1)
]
changes = np.vstack([[change] * count for count, change in MODULES.values()])
values = (
    rng.normal(8, 2, (len(genes), 1))
    + rng.uniform(0.6, 1.4, (len(genes), 1)) * changes[:, conditions]
    + rng.normal(0, 0.3, (len(genes), 1)) * batches
    + rng.normal(0, 0.45, (len(genes), len(samples)))
)
compartments = rng.choice(["cytosol", "membrane", "nucleus"], len(genes), p=[0.5, 0.2, 0.3])

directory = Path(__file__).parent
expression = pl.DataFrame(
    {"gene": genes, "compartment": compartments}
    | dict(zip(samples, values.T.round(2), strict=True))
)
expression[rng.permutation(len(genes))].write_csv(directory / "expression.csv")
pl.DataFrame(
    {
        "sample": samples,
        "condition": np.take(CONDITIONS, conditions),
        "batch": np.take(["A", "B"], batches),
    }
).write_csv(directory / "samples.csv")
