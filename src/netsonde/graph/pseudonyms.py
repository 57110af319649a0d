"""A graph without the names of its nodes."""

import hmac
from collections.abc import Sequence

import numpy as np
import polars as pl

from netsonde.checks import one_of
from netsonde.graph.core import Graph


def pseudonymized(graph: Graph, key: bytes, keep: Sequence[str]) -> Graph:
    """Ids become keyed hashes. Rows are sorted by these, since their order would tell the start."""
    edge_names = [] if graph.edge_attributes is None else graph.edge_attributes.columns
    for name in keep:
        one_of("attribute", name, [*graph.nodes.columns[1:], *edge_names])
    digests = (hmac.digest(key, repr(node).encode(), "sha256") for node in graph.nodes["id"])
    # The letter keeps a spreadsheet from reading a hash such as 12e3 as a number.
    ids = pl.Series("id", [f"n{digest[:10].hex()}" for digest in digests], pl.String)
    order = ids.arg_sort().to_numpy()
    new_row = np.argsort(order).astype(np.int32)
    sources, targets = new_row[graph.sources], new_row[graph.targets]
    if not graph.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    rows = np.lexsort((targets, sources))
    kept = [name for name in edge_names if name in keep]
    return Graph(
        pl.DataFrame([ids, *(column for column in graph.nodes if column.name in keep)])[order],
        sources[rows],
        targets[rows],
        None if graph.weights is None else graph.weights[rows],
        directed=graph.directed,
        edge_attributes=graph.edge_attributes[rows, kept]
        if graph.edge_attributes is not None and kept
        else None,
        merged=graph.merged,
        weights_from=graph.weights_from,
    )
