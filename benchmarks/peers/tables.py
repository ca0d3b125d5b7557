"""Reading a file, with its kind and dialect known beforehand, and storing the table durably."""

import os

import numpy as np
import polars as pl


def read_file(path, kind, **options):
    reader = np.load if kind == "npy" else getattr(pl, f"read_{kind}")
    table = reader(path, **options)
    with open(f"{path}.stored", "wb") as file:  # noqa: PTH123
        np.save(file, table) if kind == "npy" else table.write_ipc(file)
        file.flush()
        os.fsync(file.fileno())
    return {"shape": table.shape}
