"""Each backbone method, slowly and as it is defined, for NetworkX graphs with weights."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
from scipy import stats

from support.paper import exact_z


def arcs(network):
    """An undirected edge counts both ways, and so a self-loop twice."""
    listed = [edge for edge in network.edges(data="weight") if edge[2]]
    return listed if network.is_directed() else listed + [(v, u, w) for u, v, w in listed]


def links(network):
    return [(u, v, w) for u, v, w in network.edges(data="weight") if w and u != v]


def sides(network, u, v):
    """The weights at each end."""
    return [w for a, _, w in arcs(network) if a == u], [w for _, b, w in arcs(network) if b == v]


def by_link(score):
    return lambda network, **more: {
        (u, v): score(network, w, *sides(network, u, v), **more) for u, v, w in links(network)
    }


@by_link
def nc(network, weight, leaving, arriving):
    return exact_z(weight, sum(leaving), sum(arriving), sum(w for *_, w in arcs(network)))


@by_link
def disparity(_, weight, *ends):
    return min(float((1 - Fraction(weight, sum(end))) ** (len(end) - 1)) for end in ends)


@by_link
def polya(_, weight, *ends, a=1):
    def tail(end):
        trials, own, rival = sum(end), 1 / Fraction(a), (len(end) - 1) / Fraction(a)

        def rising(x, count):
            return math.prod(x + step for step in range(count))

        ways = (
            math.comb(trials, hits) * rising(own, hits) * rising(rival, trials - hits)
            for hits in range(weight, trials + 1)
        )
        return float(sum(ways) / rising(own + rival, trials))

    return min(map(tail, ends))


@by_link
def mlf(network, weight, leaving, arriving):
    total = network.size("weight")
    chance = sum(leaving) * sum(arriving) / total**2 / (1 if network.is_directed() else 2)
    return stats.binom.sf(weight - 1, total, chance)


@by_link
def lans(_, weight, *ends):
    return min(np.mean(np.array(end) > weight) for end in ends)


@by_link
def naive(_, weight, *ends):
    return weight


def with_lengths(network):
    lengths = type(network)()
    lengths.add_weighted_edges_from((u, v, Fraction(1, w)) for u, v, w in links(network))
    return lengths


def hss(network):
    graph, uses = with_lengths(network), Counter()
    for root in graph:
        before = nx.dijkstra_predecessor_and_distance(graph, root)[0]
        uses.update((parent, node) for node, parents in before.items() for parent in parents)
    return {
        (u, v): (uses[u, v] + uses[v, u] * (not graph.is_directed()))
        / len(nx.node_connected_component(graph.to_undirected(), u))
        for u, v, _ in links(network)
    }


def metric(network):
    graph = with_lengths(network)
    return {(u, v): float(nx.dijkstra_path_length(graph, u, v) * w) for u, v, w in links(network)}


def ultrametric(network):
    def beaten(u, v, weight):
        heavier = nx.create_empty_copy(network)
        heavier.add_edges_from((a, b) for a, b, w in links(network) if w > weight)
        return nx.has_path(heavier, u, v)

    return {(u, v): float(not beaten(u, v, w)) for u, v, w in links(network)}


def maximum_forests(network):
    listed, plain = links(network), with_lengths(network).to_undirected()
    size = len(plain) - nx.number_connected_components(plain)
    forests = [
        c
        for c in combinations(listed, size)
        if not c or nx.is_forest(nx.MultiGraph([e[:2] for e in c]))
    ]
    most = max(sum(w for *_, w in forest) for forest in forests)
    return [{e[:2] for e in forest} for forest in forests if sum(w for *_, w in forest) == most]


def mst(network):
    members = set().union(*maximum_forests(network))
    return {(u, v): float((u, v) in members) for u, v, _ in links(network)}


def doubly_stochastic(network):
    """Sinkhorn's rounds. None if they do not settle."""
    nodes = sorted({node for arc in arcs(network) for node in arc[:2]})
    matrix = np.zeros((len(nodes), len(nodes)))
    for u, v, w in arcs(network):
        matrix[nodes.index(u), nodes.index(v)] += w
    for _ in range(20_000 * bool(matrix.any(axis=0).all() and matrix.any(axis=1).all())):
        matrix /= matrix.sum(axis=1, keepdims=True)
        if np.abs(matrix.sum(axis=0) - 1).max(initial=0) < 1e-12:
            return {(u, v): matrix[nodes.index(u), nodes.index(v)] for u, v, _ in links(network)}
        matrix /= matrix.sum(axis=0)
    return None
