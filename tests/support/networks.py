"""Small seeded graphs for the tests of crawling."""

import random

import networkx as nx

import netsonde as ns


def social(nodes=120, seed=0, directed=False, weighted=False):
    """Connected, clustered and heavy-tailed, with text ids and a `team` attribute."""
    rng = random.Random(seed)
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from((f"n{node}", {"team": rng.choice("aab")}) for node in range(nodes))
    for ends in nx.powerlaw_cluster_graph(nodes, 3, 0.4, seed).edges:
        source, target = (f"n{end}" for end in rng.sample(ends, 2))
        for arc in [(source, target), (target, source)][: 1 + (rng.random() < 0.3)]:
            network.add_edge(*arc, **({"weight": rng.randint(1, 9)} if weighted else {}))
    return ns.as_graph(network)


def from_edges(edges, directed=False):
    """From (source, target) or (source, target, weight) tuples."""
    network = nx.DiGraph() if directed else nx.Graph()
    for source, target, *weight in edges:
        network.add_edge(source, target, **({"weight": weight[0]} if weight else {}))
    return ns.as_graph(network)


def edge_set(graph):
    pairs = graph.edges.select("source", "target").iter_rows()
    return {pair if graph.directed else frozenset(pair) for pair in pairs}


def imperfect(graph, api=None, **more):
    """Behind a paged API with every fault that the simulator has."""
    api = api or ns.Api(4, reveals="degree", random_nodes=True)
    faults = {"private": 0.15, "hidden_lists": 0.05, "count_error": 0.3, "short_pages": 0.2}
    return ns.simulate(graph, api, order="degree", **faults | more)
