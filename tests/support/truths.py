"""Statistics by NetworkX and by brute force."""

from collections import Counter
from itertools import combinations

import networkx as nx
import pytest


def pairs_of(network, kind, members=None, centers=None):
    plain = network.to_undirected()
    centers = set(plain if centers is None else centers)
    for u, v in combinations([n for n in plain if members is None or n in members], 2):
        shared = set(nx.common_neighbors(plain, u, v)) & centers
        if {"all": True, "one_hop": plain.has_edge(u, v), "two_hop": shared}[kind]:
            yield u, v


def measures(network, walkable=None):
    plain, nodes = network.to_undirected(), network.nodes
    distances = dict(nx.all_pairs_shortest_path_length(plain.subgraph(walkable or plain)))
    return {
        "distance": lambda u, v: distances[u].get(v),
        "common_neighbors": lambda u, v: len(set(nx.common_neighbors(plain, u, v))),
        "common_interests": lambda u, v: len({*nodes[u]["interests"]} & {*nodes[v]["interests"]}),
        "homophily": lambda u, v: nodes[u]["team"] == nodes[v]["team"],
    }


def shares(values):
    counts = Counter(value for value in values if value is not None)
    return {value: count / counts.total() for value, count in counts.items()}


def assert_distribution(result, values, tolerance=1e-9):
    expected = shares(values)
    if "share" in result.table:
        found = {value: share for value, share in result.table["value", "share"].rows() if share}
        assert found == pytest.approx(expected, abs=tolerance)
    if not expected:
        assert result.value is None
    elif not isinstance(next(iter(expected)), str):
        mean = sum(value * share for value, share in expected.items())
        assert result.value == pytest.approx(mean, abs=tolerance)


def asked(statistic):
    return {"attribute": "team"} if statistic == "homophily" else {}
