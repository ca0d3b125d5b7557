"""Write stops.csv: 209 simulated delivery stops in one town and four villages."""

import csv
from pathlib import Path

import numpy as np

# The number of stops; the latitude and longitude of the centre; the spread in kilometres.
SETTLEMENTS = [
    (104, 52.205, 0.120, 1.8),
    (38, 52.275, 0.050, 1.2),
    (29, 52.130, 0.180, 1.0),
    (24, 52.250, 0.260, 1.5),
    (14, 52.150, -0.020, 0.8),
]
KILOMETRES_PER_DEGREE = np.array([111.2, 68.2])

rng = np.random.default_rng(0)
points = np.concatenate(
    [
        (latitude, longitude) + rng.normal(0, spread, (count, 2)) / KILOMETRES_PER_DEGREE
        for count, latitude, longitude, spread in SETTLEMENTS
    ]
)
with Path(__file__).with_name("stops.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["stop", "latitude", "longitude"])
    for number, point in enumerate(rng.permutation(points).round(5), 1):
        writer.writerow([f"S{number:03}", *point])
