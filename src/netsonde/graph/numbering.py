"""From the ids at the ends of edges to rows of a node table."""

from collections.abc import Hashable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde.errors import InputError
from netsonde.graph.ids import id_column

Rows = NDArray[np.int32]


def number_ends(
    sources: pl.Series, targets: pl.Series, listed: pl.Series | None = None
) -> tuple[pl.Series, Rows, Rows]:
    """The distinct ids, and the row of each end among them. `listed` ids come first, in order."""
    columns = [sources, targets] if listed is None else [sources, targets, listed]
    types = {column.dtype for column in columns}
    if types == {pl.Int64()}:
        ids, rows = _number_integers(columns)
    elif pl.Object() in types:
        ids, rows = _number_objects(columns)
    else:
        ids, rows = _number_by_hashing([column.cast(pl.String) for column in columns])
    if listed is None:
        return ids, rows[0], rows[1]
    unlisted = np.ones(len(ids), dtype=np.bool_)
    unlisted[rows[2]] = False
    order = np.concatenate([rows[2], np.flatnonzero(unlisted)])
    if len(order) > len(ids):
        twice = ids[int(np.bincount(rows[2]).argmax())]
        raise InputError(f"The node {twice!r} is listed more than once.")
    new_row = np.empty(len(ids), dtype=np.int32)
    new_row[order] = np.arange(len(ids))
    return ids.gather(order), new_row[rows[0]], new_row[rows[1]]


def _number_integers(columns: list[pl.Series]) -> tuple[pl.Series, list[Rows]]:
    arrays = [column.to_numpy() for column in columns]
    largest = max(int(array.max(initial=0)) for array in arrays)
    smallest = min(int(array.min(initial=0)) for array in arrays)
    if smallest < 0 or largest > 4 * sum(map(len, arrays)) + 1000:
        return _number_by_hashing(columns)
    # Small ids index a table directly, which is several times faster than hashing them.
    present = np.zeros(largest + 1, dtype=np.bool_)
    for array in arrays:
        present[array] = True
    ids = pl.Series("id", np.flatnonzero(present), dtype=pl.Int64)
    if present.all():
        return ids, [array.astype(np.int32) for array in arrays]
    row = np.cumsum(present, dtype=np.int32) - np.int32(1)
    return ids, [row.take(array) for array in arrays]


def _number_by_hashing(columns: list[pl.Series]) -> tuple[pl.Series, list[Rows]]:
    ends = pl.concat(columns).to_frame("id").lazy()
    ids = ends.unique().sort("id").collect()
    found = ends.join(ids.lazy().with_row_index("row"), on="id", how="left", maintain_order="left")
    rows = found.select("row").collect().to_series().to_numpy().astype(np.int32)
    return ids["id"], np.split(rows, np.cumsum([len(column) for column in columns[:-1]]))


def _number_objects(columns: list[pl.Series]) -> tuple[pl.Series, list[Rows]]:
    row_of: dict[Hashable, int] = {}
    try:
        rows = [
            np.array([row_of.setdefault(node, len(row_of)) for node in column], dtype=np.int32)
            for column in columns
        ]
    except TypeError as error:
        raise InputError(f"Node ids must be hashable ({error}).") from None
    return id_column(list(row_of)), rows
