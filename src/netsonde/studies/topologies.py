"""The generated networks of Coscia's section 3.2.3, and the two attributes of section 3.2.2."""

from collections.abc import Callable
from copy import copy

import networkx as nx
import numpy as np
import polars as pl

from netsonde import checks
from netsonde.errors import InputError
from netsonde.graph.core import Graph
from netsonde.pages.buffer import Array
from netsonde.studies.libraries import networkit

ATTRIBUTES = {"assortative": 1, "disassortative": -1}


def topology(name: str, nodes: int = 10_000, mean_degree: int = 10, seed: int = 0) -> Graph:
    """A generated network. `lfr` has its planted communities as the attribute `community`.

    Args:
        name: `erdos_renyi`, `bipartite`, `preferential`, `powerlaw_cluster` or `lfr`.
    """
    generate = GENERATORS[checks.one_of("topology", name, GENERATORS)]
    degree = checks.whole_number("mean_degree", mean_degree, 2, 1000)
    if degree % 2 and name in ("preferential", "powerlaw_cluster"):
        raise InputError(f"The mean degree of {name} must be even, not {degree}.")
    nodes = checks.whole_number("nodes", nodes, 10 * degree, 10**7)
    return generate(nodes, degree, checks.whole_number("seed", seed, most=2**32 - 1))


def _graph(nodes: int, edges: object, **attributes: object) -> Graph:
    sources, targets = np.array(list(edges), np.int32).reshape(-1, 2).T.copy()  # type: ignore[call-overload]
    return Graph(pl.DataFrame({"id": np.arange(nodes), **attributes}), sources, targets)


def _bipartite(nodes: int, degree: int, seed: int) -> Graph:
    left, right = nodes // 2, nodes - nodes // 2
    pairs = np.random.default_rng(seed).choice(left * right, nodes * degree // 2, replace=False)
    edges = zip(pairs // right, left + pairs % right, strict=True)
    return _graph(nodes, edges, bipartite=(np.arange(nodes) >= left).astype(np.int64))


def _lfr(nodes: int, degree: int, seed: int) -> Graph:
    """An LFR benchmark graph.

    Exponents of 2 for degrees and 1 for community sizes; a fifth of the edges join two.
    """
    most = min(10 * degree, nodes // 5)
    with networkit(seed) as library:
        generator = library.generators.LFRGenerator(nodes)
        try:
            generator.generatePowerlawDegreeSequence(degree, most, -2)
            generator.generatePowerlawCommunitySizeSequence(
                2 * degree, min(5 * most, nodes // 2), -1
            )
            generator.setMu(0.2)
            generator.run()
        except RuntimeError as error:
            raise InputError(f"There is no LFR graph of that size and degree: {error}") from None
        edges, community = (
            list(generator.getGraph().iterEdges()),
            generator.getPartition().getVector(),
        )
    # It lists a node's edges within its community first, which no service would.
    return _graph(nodes, np.random.default_rng(seed).permutation(edges), community=community)


GENERATORS: dict[str, Callable[[int, int, int], Graph]] = {
    "erdos_renyi": lambda n, d, seed: _graph(n, nx.gnm_random_graph(n, n * d // 2, seed).edges),
    "bipartite": _bipartite,
    "preferential": lambda n, d, seed: _graph(n, nx.barabasi_albert_graph(n, d // 2, seed).edges),
    "powerlaw_cluster": lambda n, d, seed: _graph(
        n, nx.powerlaw_cluster_graph(n, d // 2, 0.5, seed).edges
    ),
    "lfr": _lfr,
}


def with_binary_attributes(graph: Graph, seed: int = 0, smoothing: int = 2) -> Graph:
    """Adds whichever of `assortative` and `disassortative` the graph lacks.

    Each node draws a normal number. For some rounds it adds, or takes away, the sum of its
    neighbours' over the root of their count. The upper half of the nodes then get a 1.
    """
    result, ends = copy(graph), (graph.sources, graph.targets)
    roots = np.sqrt(np.maximum(np.bincount(np.append(*ends), minlength=graph.num_nodes), 1))
    for name, sign in ATTRIBUTES.items():
        if name in graph.nodes.columns:
            continue
        values: Array = np.random.default_rng([seed, sign + 1]).normal(size=graph.num_nodes)
        for _ in range(smoothing):
            around = sum(np.bincount(u, values[v], len(values)) for u, v in (ends, ends[::-1]))
            values = values + sign * around / roots
        labels = pl.Series(name, values > np.median(values)).cast(pl.Int64)
        result.nodes = result.nodes.with_columns(labels)
    return result
