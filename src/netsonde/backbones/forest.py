"""Maximum spanning forests, with direction ignored."""

import numpy as np

from netsonde.backbones.edges import Array, Edges, Scored, ScoredGraph
from netsonde.compiled import inline, kernel


def spanning_forest(network: ScoredGraph) -> Scored:
    """The union of the maximum spanning forests, which ties can make many, scored 1."""
    links = network.links
    in_any, in_one = kruskal(network, links.weights, np.argsort(links.weights)[::-1])

    def forest() -> Array:
        if np.array_equal(in_any, in_one):
            return in_one
        return kruskal(network, links.weights, network.in_tie_order(np.flatnonzero(in_any)))[1]

    return Scored(in_any.astype(float), forest=forest)


def kruskal(network: ScoredGraph, values: Array, order: Array) -> tuple[Array, Array]:
    """Marks the links of any forest, and of the one this order gives. It has the highest first."""
    sources, targets, _ = network.links
    in_order = Edges(sources.take(order), targets.take(order), values.take(order))
    verdicts = np.zeros(len(order), np.uint8)
    _join(in_order, np.arange(network.count, dtype=np.uint32), verdicts)
    by_link = np.zeros(len(sources), np.uint8)
    by_link[order] = verdicts
    return by_link > 0, by_link > 1


@kernel
def _join(links: Edges, parents: Array, verdicts: Array) -> None:
    """Run Kruskal's algorithm.

    Equal links are all judged before any of them joins two trees.
    """
    first = 0
    while first < len(verdicts):
        stop = first
        while stop < len(verdicts) and links.weights[stop] == links.weights[first]:
            source, target = (
                _root(parents, links.sources[stop]),
                _root(parents, links.targets[stop]),
            )
            verdicts[stop] = source != target
            stop += 1
        for link in range(first, stop):
            if verdicts[link]:
                source = _root(parents, links.sources[link])
                target = _root(parents, links.targets[link])
                parents[max(source, target)] = min(source, target)
                verdicts[link] += source != target
        first = stop


@inline
def _root(parents: Array, node: np.uint32) -> np.uint32:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
