"""The graph type."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from netsonde.errors import InputError
from netsonde.graph import export
from netsonde.graph.ids import find_id, ids_at

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

_SHARED_ONES = 1 << 19


class Summed(NamedTuple):
    """What the weights no longer show, once repeated rows have been added up."""

    negative_rows: int


class Graph:
    """An immutable network with one row a node and one row an edge.

    Get one from `read_graph`, `as_graph` or a crawl. The constructor trusts its arguments.
    """

    files: tuple[str, ...] = ()
    """The full paths of the files that it was read from, that of its edges first."""

    def __init__(
        self,
        nodes: pl.DataFrame,
        sources: NDArray[np.int32],
        targets: NDArray[np.int32],
        weights: NDArray[np.float64] | None = None,
        *,
        directed: bool = False,
        edge_attributes: pl.DataFrame | None = None,
        notes: Sequence[str] = (),
        summed: Summed | None = None,
        merged: bool = False,
        weights_from: str | Literal[False] | None = None,
    ) -> None:
        self.nodes = nodes
        """Table of `id`, then attributes."""
        self.sources = sources
        """For each edge, the row in `nodes` of its source. No pair of ends is repeated."""
        self.targets = targets
        self.weights = weights
        """Each edge's weight, or None in an unweighted graph."""
        self.directed = directed
        self.edge_attributes = edge_attributes
        self.notes = tuple(notes)
        """How the input was read, and what was merged."""
        self.summed = summed
        self.merged = merged
        """Whether repeated rows became one edge, which has the attributes of the first."""
        self.weights_from = weights_from
        """The column that gave the weights, or "count". False if it is unweighted by choice."""

    @property
    def num_nodes(self) -> int:
        return self.nodes.height

    @property
    def num_edges(self) -> int:
        return len(self.sources)

    @property
    def weighted(self) -> bool:
        return self.weights is not None

    @property
    def total_weight(self) -> float:
        return float(self.num_edges if self.weights is None else self.weights.sum())

    @cached_property
    def edges(self) -> pl.DataFrame:
        """Table of `source`, `target`, `weight` (1 if unweighted), then attributes."""
        ids = self.nodes["id"]
        ends = {
            "source": ids_at(ids, self.sources),
            "target": ids_at(ids, self.targets),
        }
        weights = _ones(self.num_edges) if self.weights is None else self.weights
        table = pl.DataFrame({**ends, "weight": weights})
        return table if self.edge_attributes is None else table.hstack(self.edge_attributes)

    def row_of(self, node: Hashable) -> int:
        """The row of a node in `nodes`."""
        row = find_id(self.nodes["id"], node)
        if row is None:
            examples = ", ".join(map(repr, self.nodes["id"].head(3)))
            raise InputError(f"The graph has no node {node!r}. Its ids look like {examples}.")
        return row

    def name_edge(self, row: int) -> str:
        source, target = self.nodes["id"].gather([int(self.sources[row]), int(self.targets[row])])
        return f"{source!r} to {target!r}"

    def with_edges(self, keep: NDArray[np.bool_]) -> Graph:
        """All the nodes, and the marked edges."""
        rows = np.flatnonzero(keep)
        return Graph(
            self.nodes,
            self.sources[rows],
            self.targets[rows],
            None if self.weights is None else self.weights[rows],
            directed=self.directed,
            edge_attributes=None if self.edge_attributes is None else self.edge_attributes[rows],
            merged=self.merged,
            weights_from=self.weights_from,
        )

    def subgraph(self, keep_nodes: NDArray[np.bool_], keep_edges: NDArray[np.bool_]) -> Graph:
        """The marked nodes, and those of the marked edges that join two of them."""
        part = self.with_edges(keep_edges & keep_nodes[self.sources] & keep_nodes[self.targets])
        new_row = np.cumsum(keep_nodes, dtype=np.int32) - np.int32(1)
        part.nodes = self.nodes.filter(keep_nodes)
        part.sources, part.targets = new_row[part.sources], new_row[part.targets]
        return part

    def to_networkx(self) -> nx.Graph[Any]:
        """A NetworkX `Graph` or `DiGraph`. Null attributes are left out."""
        return export.to_networkx(self)

    def to_igraph(self) -> Any:
        """An igraph graph, with the ids in the vertex attribute `name`."""
        return export.to_igraph(self)

    def to_scipy(self) -> csr_array[np.float64]:
        """The adjacency matrix, in the order of `nodes`. Symmetric if the graph is undirected."""
        return export.to_scipy(self)

    def write(self, path: str | PathLike[str]) -> list[Path]:
        """Write the format that the name ends in, and return the files written.

        What the format cannot hold goes into a table beside it, such as `x.nodes.csv` for `x.csv`.
        """
        from netsonde.graph.write import write_graph

        return write_graph(self, path)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        weighted = ", weighted" if self.weighted else ""
        return f"<Graph: {self.num_nodes:,} nodes, {self.num_edges:,} edges, {kind}{weighted}>"


def _ones(count: int) -> pl.Series:
    """A column of ones.

    Small tables share one column of ones, which saves a third of the time to make them.
    """
    return _many_ones().slice(0, count) if count <= _SHARED_ONES else pl.Series(np.ones(count))


@cache
def _many_ones() -> pl.Series:
    return pl.Series(np.ones(_SHARED_ONES))
