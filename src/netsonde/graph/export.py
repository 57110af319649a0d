"""Graphs as other libraries' objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from netsonde.errors import NetsondeError
from netsonde.graph.values import renamed_apart

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

    from netsonde.graph.core import Graph


def edge_columns(graph: Graph) -> list[pl.Series]:
    """The weights, if the graph has any, then the edges' attributes."""
    weights = [] if graph.weights is None else [pl.Series("weight", graph.weights)]
    return weights + ([] if graph.edge_attributes is None else graph.edge_attributes.get_columns())


def node_columns(graph: Graph) -> list[pl.Series]:
    return [column for column in graph.nodes if column.name != "id"]


def to_networkx(graph: Graph) -> nx.Graph[Any]:
    import networkx as nx

    result: nx.Graph[Any] = nx.DiGraph() if graph.directed else nx.Graph()
    ids = graph.nodes["id"].to_list()
    result.add_nodes_from(zip(ids, _records(node_columns(graph), len(ids)), strict=True))
    result.add_edges_from(
        zip(
            map(ids.__getitem__, graph.sources.tolist()),
            map(ids.__getitem__, graph.targets.tolist()),
            _records(edge_columns(graph), graph.num_edges),
            strict=True,
        )
    )
    return result


def to_igraph(graph: Graph) -> Any:
    try:
        import igraph
    except ImportError:
        raise NetsondeError("to_igraph needs igraph: pip install igraph") from None
    ends = np.column_stack([graph.sources, graph.targets]).tolist()
    result = igraph.Graph(n=graph.num_nodes, edges=ends, directed=graph.directed)
    for column in renamed_apart([graph.nodes["id"].alias("name"), *node_columns(graph)]):
        result.vs[column.name] = column.to_list()
    for column in edge_columns(graph):
        result.es[column.name] = column.to_list()
    return result


def to_scipy(graph: Graph) -> csr_array[np.float64]:
    from scipy.sparse import csr_array

    rows, columns = graph.sources, graph.targets
    weights = np.ones(graph.num_edges) if graph.weights is None else graph.weights
    if not graph.directed:
        back = rows != columns
        rows, columns = np.append(rows, columns[back]), np.append(columns, rows[back])
        weights = np.append(weights, weights[back])
    return csr_array((weights, (rows, columns)), shape=(graph.num_nodes, graph.num_nodes))


def _records(columns: list[pl.Series], length: int) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [{} for _ in range(length)]
    for column in columns:
        name = column.name
        for record, value in zip(records, column.to_list(), strict=True):
            if value is not None:
                record[name] = value
    return records
