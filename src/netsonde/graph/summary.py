"""A first look at a graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netsonde.graph.convert import as_graph
from netsonde.graph.core import Graph


@dataclass(frozen=True)
class Summary:
    """Made by `describe`. Degrees leave self-loops out, and add in to out."""

    num_nodes: int
    num_edges: int
    directed: bool
    weighted: bool
    total_weight: float
    self_loops: int
    isolated: int
    components: int
    """Ignoring direction."""
    largest_component: int
    mean_degree: float
    max_degree: int
    node_attributes: list[str]
    edge_attributes: list[str]
    notes: tuple[str, ...]


def describe(graph: object) -> Summary:
    """The size and shape of a `Graph`, or of anything `as_graph` accepts."""
    graph = as_graph(graph)
    count, loops = graph.num_nodes, graph.sources[graph.sources == graph.targets]
    degrees = sum(np.bincount(ends, minlength=count) for ends in (graph.sources, graph.targets))
    degrees = degrees - 2 * np.bincount(loops, minlength=count)
    sizes = np.bincount(component_labels(graph.num_nodes, graph.sources, graph.targets))
    return Summary(
        num_nodes=count,
        num_edges=graph.num_edges,
        directed=graph.directed,
        weighted=graph.weighted,
        total_weight=graph.total_weight,
        self_loops=len(loops),
        isolated=int(np.count_nonzero(degrees == 0)),
        components=len(sizes),
        largest_component=int(sizes.max(initial=0)),
        mean_degree=float(degrees.sum() / max(count, 1)),
        max_degree=int(degrees.max(initial=0)),
        node_attributes=graph.nodes.columns[1:],
        edge_attributes=[] if graph.edge_attributes is None else graph.edge_attributes.columns,
        notes=graph.notes,
    )


def component_labels(count: int, sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[np.int32]:
    """By node: its weakly connected component, counted from zero."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(sources)), (sources, targets)), (count, count))
    return connected_components(links, directed=False)[1]


def largest_component(graph: Graph) -> NDArray[np.bool_]:
    """By node: whether it is in the largest component."""
    labels = component_labels(graph.num_nodes, graph.sources, graph.targets)
    return np.asarray(labels == np.bincount(labels).argmax())


def is_bipartite(matrix: Any) -> bool:
    """Whether the graph of a SciPy matrix is bipartite.

    Of a SciPy matrix. Two copies of a component, joined crosswise, stay apart just if it is.
    """
    from scipy.sparse import block_array
    from scipy.sparse.csgraph import connected_components

    doubled = block_array([[None, matrix], [matrix, None]])
    counts = [connected_components(each, directed=False)[0] for each in (matrix, doubled)]
    return bool(counts[1] == 2 * counts[0])
