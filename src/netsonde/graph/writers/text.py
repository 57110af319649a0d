"""Building files from columns of text, without a Python loop over rows."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from netsonde.errors import InputError
from netsonde.graph.ids import ids_as_text
from netsonde.graph.listing import shown

if TYPE_CHECKING:
    from netsonde.graph.core import Graph

Part = str | pl.Series | pl.Expr
_ROWS_AT_ONCE = 200_000


def joined(*parts: Part) -> pl.Expr:
    """The parts end to end. Null where any of them is, which leaves a missing value out."""
    return pl.concat_str([part if isinstance(part, pl.Expr) else pl.lit(part) for part in parts])


def lines(*parts: Part) -> Iterator[bytes]:
    """One line a row, of the parts that are not null."""
    row = pl.concat_str([joined(part) for part in (*parts, "\n")], ignore_nulls=True)
    for block in pl.select(row).iter_slices(_ROWS_AT_ONCE):
        yield block.to_series().str.join("").item().encode()


def node_names(graph: Graph) -> pl.Series:
    return distinct_names(graph.nodes["id"])


def distinct_names(ids: pl.Series) -> pl.Series:
    names = ids_as_text(ids)
    if ids.dtype == pl.Object and names.is_duplicated().any():
        twice = names.filter(names.is_duplicated())[0]
        raise InputError(f"Two nodes would both be written as {shown(twice)}. Rename one.")
    return names


def plain(column: pl.Series) -> pl.Series:
    """The column as integers, floats, booleans or text. Lists and the like become JSON."""
    kind = column.dtype
    if kind.is_integer() or kind.is_float() or kind == pl.Boolean:
        return column
    if kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration):
        texts = [None if value is None else _spelt(value) for value in column.to_list()]
        return pl.Series(column.name, texts, dtype=pl.String)
    return column.cast(pl.String)


def _spelt(value: object) -> str:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    return str(value)
