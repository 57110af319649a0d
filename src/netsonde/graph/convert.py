"""Graphs from other libraries' objects."""

import os
import sys
from itertools import chain, compress
from typing import Any

import numpy as np
import polars as pl

from netsonde.errors import InputError
from netsonde.graph import limits
from netsonde.graph.build import build
from netsonde.graph.core import Graph
from netsonde.graph.edge_table import table_listing
from netsonde.graph.export import edge_columns, node_columns
from netsonde.graph.ids import id_column
from netsonde.graph.listing import Column, Listing, shown, weight_column
from netsonde.graph.matrix import dense_listing, matrix_listing
from netsonde.graph.values import as_table, column_of, columns_of, is_from


def as_graph(obj: object, *, directed: bool | None = None, weight: Column | None = None) -> Graph:
    """A `Graph` from NetworkX, igraph, SciPy sparse, a pandas or Polars edge table, or a path.

    Direction is the object's own unless `directed` is given: a table is undirected, and a matrix
    is if it is symmetric. Parallel edges become one, and their weights add up. `weight` is as
    in `read_graph`: a column's name or position, "count" to count repeated rows, or False.
    """
    if isinstance(obj, str | os.PathLike):
        from netsonde.graph.read import read_graph

        return read_graph(obj, directed=directed, weight=weight)
    if isinstance(obj, Graph):
        return _rebuilt(obj, directed, weight)
    if is_from("networkx", "Graph", obj):
        listing = networkx_listing(obj)
    elif is_from("igraph", "Graph", obj):
        listing = _igraph_listing(obj)
    elif "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(obj):
        listing = _sparse_listing(obj)
    elif is_from("pandas", "DataFrame", obj) and _is_adjacency(obj):
        listing = _adjacency_listing(obj)
    elif (table := as_table(obj, index_first=len(getattr(obj, "columns", ())) < 2)) is not None:
        listing = table_listing(table)
    else:
        raise InputError(
            f"Cannot make a graph from {type(obj).__name__}. Give a file's path, a NetworkX or "
            "igraph graph, a SciPy sparse matrix, or a pandas or Polars table of edges."
        )
    return build(listing, directed, weight)


def networkx_listing(graph: Any) -> Listing:
    """The edges of a NetworkX graph.

    In the order of `graph.edges`, but without a tuple for each, which takes most of the time.
    """
    row_of, lists = {node: row for row, node in enumerate(graph)}, dict(graph.adjacency())
    if graph.is_multigraph():  # a filtered view's length counts neighbours that it does not list
        lists = {node: dict(each.items()) for node, each in lists.items()}
    rows = (lists, chain.from_iterable(lists.values()))
    owners, targets = (np.fromiter(map(row_of.__getitem__, nodes), np.int32) for nodes in rows)
    sizes = np.fromiter(map(len, lists.values()), np.int64)
    sources, turn = owners.repeat(sizes), np.argsort(owners)
    first = graph.is_directed() | (turn[sources] <= turn[targets])
    records = chain.from_iterable(each.values() for each in lists.values())
    edges, sources, targets = (
        list(compress(records, first.tolist())),
        sources[first],
        targets[first],
    )
    if graph.is_multigraph():
        sizes = np.fromiter(map(len, edges), np.int64)
        edges = [data for parallel in edges for data in parallel.values()]
        sources, targets = sources.repeat(sizes), targets.repeat(sizes)
    columns, ids = columns_of(edges), list(row_of)
    return Listing(
        pl.Series(sources),
        pl.Series(targets),
        columns,
        ids=id_column(ids),
        node_columns=columns_of([data for _, data in graph.nodes(data=True)]),
        numbered=True,
        directed=graph.is_directed(),
        weight=weight_column([column.name for column in columns]),
        place=lambda row: f"edge {shown((ids[sources[row]], ids[targets[row]]))}",
    )


def _rebuilt(graph: Graph, directed: bool | None, weight: Column | None) -> Graph:
    same = (True, "weight", graph.weights_from) if graph.weighted else (graph.weights_from,)
    if isinstance(weight, str | bool) and weight in same:
        weight = None
    if weight is None and (directed is None or directed is graph.directed):
        return graph
    if graph.merged and weight is not None and not isinstance(weight, bool):
        raise InputError(
            "The graph's repeated rows were merged, and only the first of each is left. Convert "
            f"the table or read the file again with weight={weight!r}."
        )
    columns = edge_columns(graph)
    listing = Listing(
        pl.Series(graph.sources),
        pl.Series(graph.targets),
        columns,
        ids=graph.nodes["id"],
        node_columns=node_columns(graph),
        numbered=True,
        directed=graph.directed,
        weight="weight" if graph.weighted else graph.weights_from,
        header=["source", "target", *(column.name for column in columns)],
        needs_weights=True,
        place=lambda row: f"edge {graph.name_edge(row)}",
    )
    result = build(listing, directed, weight)
    result.merged |= graph.merged
    result.files = graph.files
    if weight is None:
        result.summed = graph.summed or result.summed
    return result


def _igraph_listing(graph: Any) -> Listing:
    attributes = {name: graph.vs[name] for name in graph.vs.attributes()}
    ids = pl.int_range(graph.vcount(), eager=True)
    for name in ("_nx_name", "name"):
        if name in attributes and len(set(attributes[name]) - {None}) == graph.vcount():
            ids = id_column(attributes.pop(name))
            break
    ends = np.array(graph.get_edgelist(), dtype=np.int32).reshape(-1, 2)
    return Listing(
        pl.Series(ends[:, 0]),
        pl.Series(ends[:, 1]),
        [column_of(name, graph.es[name]) for name in graph.es.attributes()],
        ids=ids,
        node_columns=[column_of(name, values) for name, values in attributes.items()],
        numbered=True,
        directed=graph.is_directed(),
        weight=weight_column(graph.es.attributes()),
        place=lambda row: f"edge {row}",
    )


def _sparse_listing(matrix: Any) -> Listing:
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise InputError("A graph's matrix must have two dimensions and real entries.")
    height, width = matrix.shape
    limits.check_declared("nodes", max(height, width), limits.DECLARED_NODES)
    entries = matrix.astype(np.float64).tocsr()
    entries.sum_duplicates()
    entries.eliminate_zeros()
    entries = entries.tocoo()
    column_ids = None if height == width else pl.int_range(width, eager=True)
    row_ids = pl.int_range(height, eager=True)
    return matrix_listing(entries.row, entries.col, entries.data, row_ids, column_ids)


def _is_adjacency(table: Any) -> bool:
    """Whether a table is an adjacency matrix.

    Rows and columns have the same labels, and not just the positions that pandas gives both.
    """
    if (
        len(table) < 2
        or len(table) != len(table.columns)
        or list(table.index) != list(table.columns)
    ):
        return False
    positions = all(is_from("pandas", "RangeIndex", labels) for labels in table.axes)
    return all(kind.kind in "biuf" for kind in table.dtypes) and not (positions and len(table) < 5)


def _adjacency_listing(table: Any) -> Listing:
    values = table.fillna(0).to_numpy(dtype=np.float64)
    return dense_listing(values, id_column(list(table.index)), None)
