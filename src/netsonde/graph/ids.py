"""Node ids, which stay as the user gave them."""

from collections.abc import Hashable, Sequence

import numpy as np
import polars as pl

_INT64 = np.iinfo(np.int64)


def id_column(ids: Sequence[Hashable]) -> pl.Series:
    """A column for Python ids: integers or text where all are, otherwise the objects themselves."""
    kinds = set(map(type, ids))
    if kinds <= {str}:
        return pl.Series("id", ids, dtype=pl.String)
    if all(kind is int or issubclass(kind, np.integer) for kind in kinds):
        numbers = [int(node) for node in ids]  # type: ignore[call-overload]
        if _INT64.min <= min(numbers) and max(numbers) <= _INT64.max:
            return pl.Series("id", numbers, dtype=pl.Int64)
    return pl.Series("id", ids, dtype=pl.Object)


def find_id(ids: pl.Series, node: Hashable) -> int | None:
    """The row of a node. 7 and "7" find each other unless both exist; "007" finds neither."""
    if ids.dtype == pl.Object:
        objects = ids.to_list()
        if node in objects:
            return objects.index(node)
        return next((row for row, other in enumerate(objects) if str(other) == str(node)), None)
    if ids.dtype == pl.String:
        return ids.index_of(str(node))
    number = pl.Series([str(node)]).cast(ids.dtype, strict=False).item()
    return ids.index_of(number) if number is not None and str(number) == str(node) else None
