"""Write load_curves.csv: one day of hourly kWh for 240 simulated meters of four kinds."""

from pathlib import Path

import numpy as np
import polars as pl

# Fraction of rows, and the (hour, width, height) of each peak above a base load of 0.3.
KINDS = {
    "home": (0.40, [(7, 1.0, 0.9), (19, 1.8, 1.8)]),
    "office": (0.28, [(10, 1.8, 1.3), (15, 1.8, 1.3)]),
    "night storage": (0.20, [(2, 1.6, 2.2), (19, 1.5, 0.5)]),
    "bakery": (0.12, [(6, 1.6, 2.0), (11, 2.0, 0.7)]),
}
HOURS = np.arange(24)


def generate_meter(number, rng):
    kind = rng.choice(list(KINDS), p=[fraction for fraction, _ in KINDS.values()])
    delay, amplitude = rng.normal(0, 0.7), rng.lognormal(0, 0.9)
    shape = 0.3 + sum(
        height * np.exp(-(((HOURS - hour - delay) / width) ** 2) / 2)
        for hour, width, height in KINDS[kind][1]
    )
    loads = amplitude * shape * rng.lognormal(0, 0.15, len(HOURS))
    readings = {f"h{hour:02}": round(load, 3) for hour, load in enumerate(loads)}
    return {"meter": f"M{number:03}", "kind": kind} | readings


if __name__ == "__main__":
    rng = np.random.default_rng(7)
    meters = [generate_meter(number, rng) for number in range(1, 241)]
    pl.DataFrame(meters).write_csv(Path(__file__).with_name("load_curves.csv"))
