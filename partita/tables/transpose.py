"""A prepared table whose rows are another's columns."""

import numpy as np

from partita.tables.table import Column, Table


def transpose_table(table: Table) -> Table:
    d = len(table.columns)
    columns = tuple(Column(f"row {row}", "numeric") for row in table.rows)
    return Table(columns, np.ascontiguousarray(table.X.T), np.ones(d), np.arange(d))
