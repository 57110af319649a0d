"""Adjacency and incidence matrices, given by their entries."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde.graph.ids import two_sides
from netsonde.graph.listing import Listing


def matrix_listing(
    rows: NDArray[Any],
    columns: NDArray[Any],
    values: NDArray[np.float64],
    row_ids: pl.Series,
    column_ids: pl.Series | None,
) -> Listing:
    """The edges of entries that are neither zero nor repeated.

    Without `column_ids`, the columns are the same nodes as the rows. A symmetric matrix is
    undirected, and one of zeros and ones is unweighted.
    """
    notes: list[str] = []
    ids, sides, directed = row_ids, [], None
    if column_ids is not None:
        ids, side = two_sides(row_ids, column_ids, notes)
        sides, columns = [side], columns + len(row_ids)
    else:
        forth, back = np.lexsort((columns, rows)), np.lexsort((rows, columns))
        directed = not (
            np.array_equal(rows[forth], columns[back])
            and np.array_equal(columns[forth], rows[back])
            and np.array_equal(values[forth], values[back])
        )
        notes.append(f"The matrix is {'not ' if directed else ''}symmetric.")
        if not directed:
            upper = rows <= columns
            rows, columns, values = rows[upper], columns[upper], values[upper]
    weighted = bool((values != 1).any())
    return Listing(
        pl.Series(rows),
        pl.Series(columns),
        [pl.Series("weight", values)] if weighted else [],
        ids=ids,
        node_columns=sides,
        numbered=True,
        directed=directed,
        weight="weight" if weighted else None,
        place=lambda entry: f"row {rows[entry] + 1}",
        notes=notes,
    )


def dense_listing(
    values: NDArray[np.float64], row_ids: pl.Series, column_ids: pl.Series | None
) -> Listing:
    rows, columns = np.nonzero(values)
    return matrix_listing(rows, columns, values[rows, columns], row_ids, column_ids)
