"""The frugal walk's chances and weights, against its Markov chain solved exactly."""

import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import netsonde as ns
from netsonde.designs.partial_lists.lengths import COUNTS, ENTRY, SOURCE_SHIFT, TOTALS, WHOLE
from netsonde.designs.partial_lists.observations import observe
from netsonde.designs.visits import Visits
from netsonde.pages.codes import JUMPED

from support.mirror import Mirror

EDGES = [(0, 1), (1, 0), (0, 2), (3, 0), (0, 4), (5, 0), (0, 6), (1, 2), (2, 3), (3, 1), (7, 3)]
EDGES += [(8, 0), (0, 9), (9, 0), (9, 8)]
# The API, the error of its counts, and what the walk comes to believe.
CASES = {
    "ids": (ns.Api(2), 0, WHOLE),
    "offset, length": (ns.Api(2, paging="offset", reveals="total"), 0, TOTALS),
    "cursor, length": (ns.Api(2, reveals="total"), 0, TOTALS),
    "offset, degrees": (ns.Api(2, paging="offset", reveals=["degree", "attributes"]), 0, COUNTS),
    "cursor, degrees": (ns.Api(2, reveals=["degree", "attributes"]), 0, COUNTS),
    "look-ups": (ns.Api(2, lookup_batch=5), 0, COUNTS),
    "wrong degrees": (ns.Api(1, reveals="degree"), 0.9, WHOLE),
    "wrong look-ups": (ns.Api(1, lookup_batch=5), 0.9, WHOLE),
}


def appeals(crawl, lists, name):
    """As docs/estimators.md gives them."""
    api, error, degree_source = CASES[name]
    for node, entries in enumerate(lists):
        if error:
            counts = crawl.nodes.select("^.*count$" if api.reveals and node else "^.*listed$").row(
                node
            )
            yield min(math.sqrt(4 * len(counts) / sum(max(count, 1) for count in counts)), 1)
        elif len(entries) == 1 and "attributes" in api.reveals:
            yield 0
        elif degree_source == WHOLE or api.paging == "offset":
            yield 1
        else:
            yield math.sqrt(2 / (math.ceil(len(entries) / 2) + 1))


def chances_of_steps(lists, appeal):
    """By node, entry tried and whether it moved. A state is a node and its barred entry."""
    states = [(u, j) for u, entries in enumerate(lists) if appeal[u] for j in range(len(entries))]
    moves, steps = np.zeros((len(states), len(states))), []
    for row, (u, barred) in enumerate(states):
        ways = [j for j in range(len(lists[u])) if j != barred] or [barred]
        for j in ways:
            v = lists[u][j]
            accepted = min(1, appeal[v] / appeal[u])
            moves[row, states.index((u, j))] += (1 - accepted) / len(ways)
            steps += [(row, (u, j, False), (1 - accepted) / len(ways))]
            if accepted:
                # Of a mutual edge's two entries, the first at one end is the last at the other.
                backs = [k for k, w in enumerate(lists[v]) if w == u]
                back = backs[-1] if lists[u].index(v) == j else backs[0]
                moves[row, states.index((v, back))] += accepted / len(ways)
                steps += [(row, (u, j, True), accepted / len(ways))]
    stationary = np.linalg.matrix_power((moves + np.eye(len(states))) / 2, 4096)[0]
    chances = Counter()
    for row, step, chance in steps:
        chances[step] += stationary[row] * chance
    return +chances


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_it_makes_the_chain_s_steps_whose_weights_favour_no_node_and_no_edge(name, kind):
    api, error, degree_source = CASES[name]
    network = kind(EDGES)
    source = ns.simulate(network, api, count_error=error)
    crawl = ns.sample(source, "frugal", 0, steps=600_000, seed=1)
    pages, ids = crawl._pages, crawl.graph.nodes["id"].to_list()
    listed = Mirror(ns.as_graph(network), api).lists
    sides = ("out", "in")[: 1 + network.is_directed()]
    lists = [[ids.index(entry[0]) for side in sides for entry in listed[u, side]] for u in ids]
    chances = chances_of_steps(lists, list(appeals(crawl, lists, name)))

    trace, notes = pages.trace[100 : crawl.steps], pages.notes[101 : crawl.steps]
    real = notes < JUMPED
    assert set(notes[real] >> SOURCE_SHIFT) == {degree_source}
    columns = trace[:-1], notes & ENTRY, trace[1:] != trace[:-1]
    made = Counter(zip(*(column[real].tolist() for column in columns), strict=True))
    assert {step: n / made.total() for step, n in made.items()} == pytest.approx(chances, rel=0.06)

    one_step = Visits(crawl.view, crawl.design, slice(1, 2), 1, np.arange(2))
    for neighbors in False, True:
        nodes, edges = np.zeros(10), Counter()
        for (u, entry, moved), chance in chances.items():
            pages.trace[:2] = u, lists[u][entry] if moved else u
            pages.notes[:2] = entry | degree_source << SOURCE_SHIFT
            seen = observe(
                pages, one_step, crawl.design.capabilities(crawl.view), neighbors, edges=True
            )
            nodes[seen.nodes] += chance * seen.weights / seen.post_strata.factors[seen.strata]
            for weight, *ends in seen.edges[["weight", "source", "target"]].tolist():
                edges[tuple(ends if kind is nx.DiGraph else sorted(ends))] += chance * weight
        assert nodes == pytest.approx(nodes[0], rel=1e-9)
        assert all(network.has_edge(ids[u], ids[v]) for u, v in edges)
        assert list(edges.values()) == pytest.approx(
            [edges.total() / network.size()] * network.size()
        )
