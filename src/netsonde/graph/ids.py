"""Node ids, which stay as the user gave them."""

from collections.abc import Hashable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

_INT64 = np.iinfo(np.int64)
_ROWS_AT_ONCE = 8192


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


def ids_at(ids: pl.Series, rows: NDArray[np.integer]) -> pl.Series:
    """`ids.gather`, which for integer ids is several times faster this way."""
    if ids.dtype != pl.Int64 or ids.has_nulls():
        return ids.gather(rows.view(np.uint32) if rows.itemsize == 4 else rows)
    numbers, taken = ids.to_numpy(), np.empty(len(rows), np.int64)
    # NumPy widens the rows before it uses them, so give it as many as stay in the cache.
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        numbers.take(rows[part], out=taken[part], mode="wrap")
    return pl.Series(ids.name, taken)


def written_length(numbers: NDArray[np.int64]) -> int:
    """How many characters the integers take in their usual form.

    No other form is as short, so text of this length has no "007", "+7" or padding in it.
    """
    length = len(numbers) + int(np.count_nonzero(numbers < 0))
    sizes = numbers if length == len(numbers) else np.abs(numbers).view(np.uint64)
    for digits in range(1, len(str(sizes.max(initial=0)))):
        length += int(np.count_nonzero(sizes >= 10**digits))
    return length


def as_integers(text: pl.Series) -> pl.Series | None:
    """The column as Int64, if writing it out again would give the same text."""
    if text.dtype != pl.String:
        return text if text.dtype == pl.Int64 else None
    for part in (text.head(100), text):
        numbers = part.cast(pl.Int64, strict=False)
        if numbers.null_count() > part.null_count():
            return None
    length = text.str.len_bytes().cast(pl.Int64).sum()
    return numbers if length == written_length(numbers.drop_nulls().to_numpy()) else None


def ids_from_text(*columns: pl.Series) -> list[pl.Series]:
    """Columns of ids from a text file: all Int64 if that changes no id, otherwise all String."""
    numbers = [column for column in map(as_integers, columns) if column is not None]
    return numbers if len(numbers) == len(columns) else [c.cast(pl.String) for c in columns]


def ids_from_values(column: pl.Series) -> pl.Series:
    """A table's column of any type as one of the three types that ids have."""
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return column.cast(pl.String)
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Int64, strict=False)
        if numbers.eq_missing(column).all():
            return numbers
    values = [tuple(value) if isinstance(value, list) else value for value in column.to_list()]
    return id_column(values)


def ids_as_text(ids: pl.Series) -> pl.Series:
    """The ids as a file spells them."""
    if ids.dtype == pl.Object:
        return pl.Series(ids.name, [str(node) for node in ids.to_list()], dtype=pl.String)
    return ids.cast(pl.String)


def two_sides(left: pl.Series, right: pl.Series, notes: list[str]) -> tuple[pl.Series, pl.Series]:
    """The ids of a bipartite graph, marked with their side if they clash, and a column of sides."""
    notes.append(f"Bipartite, with {len(left):,} and {len(right):,} nodes on its sides.")
    if left.dtype != right.dtype or left.dtype == pl.Object:
        left, right = ids_as_text(left), ids_as_text(right)
    if left.is_in(right.implode()).any():
        left, right = "left:" + ids_as_text(left), "right:" + ids_as_text(right)
        notes.append(f"The sides share ids, so they are named like {left[0]} and {right[0]}.")
    sides = np.repeat(np.arange(2, dtype=np.int64), [len(left), len(right)])
    return pl.concat([left, right]), pl.Series("bipartite", sides)
