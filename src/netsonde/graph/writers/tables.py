"""Tables of edges and of nodes, as CSV, TSV or Parquet."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from netsonde.graph.edge_table import declares_direction
from netsonde.graph.export import edge_columns, node_columns
from netsonde.graph.values import FORMULA, NUMBER, renamed_apart
from netsonde.graph.writers.text import node_names, plain

if TYPE_CHECKING:
    from netsonde.graph.core import Graph

# What a reader would trim, take for a comment, or take for another separator.
_NEEDS_QUOTES = r"^[\s#%]|\s$|[;|\t]"


def edge_table(graph: Graph) -> pl.DataFrame:
    """The table of edges, with Gephi's `Type` column if the graph is directed."""
    ids = _ids(graph)
    columns = [ids[graph.sources].alias("source"), ids[graph.targets].alias("target")]
    attributes = edge_columns(graph)
    if graph.directed or any(map(declares_direction, attributes)):
        kind = "Directed" if graph.directed else "Undirected"
        columns.append(pl.repeat(kind, graph.num_edges, eager=True).alias("Type"))
    return pl.DataFrame(renamed_apart([*columns, *attributes]))


def node_table(graph: Graph) -> pl.DataFrame:
    return pl.DataFrame([_ids(graph), *node_columns(graph)])


def delimited(table: pl.DataFrame, separator: str, commented: bool = False) -> Iterator[bytes]:
    """The table as delimited text.

    Text that a spreadsheet would run gets an apostrophe in front, which reading removes.
    """
    names = _inert(pl.Series(table.columns))
    columns = [_inert(plain(column)).alias(name) for column, name in zip(table, names, strict=True)]
    texts = [names, *(column for column in columns if column.dtype == pl.String)]
    awkward = table.width == 1 or any(text.str.contains(_NEEDS_QUOTES).any() for text in texts)
    buffer = io.BytesIO()
    pl.DataFrame(columns).write_csv(
        buffer, separator=separator, quote_style="non_numeric" if awkward else "necessary"
    )
    # Readers of plain edge lists expect no header, and skip comments.
    yield b"# " * (commented and not awkward and table.columns[0] == "source") + buffer.getvalue()


def parquet(table: pl.DataFrame) -> Iterator[bytes]:
    buffer = io.BytesIO()
    pl.DataFrame([plain(c) if c.dtype == pl.Object else c for c in table]).write_parquet(buffer)
    yield buffer.getvalue()


def _ids(graph: Graph) -> pl.Series:
    return node_names(graph) if graph.nodes["id"].dtype == pl.Object else graph.nodes["id"]


def _inert(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    runs = column.str.contains(f"^{FORMULA}") & ~column.str.contains(NUMBER)
    return ("'" + column).zip_with(runs.fill_null(False), column) if runs.any() else column
