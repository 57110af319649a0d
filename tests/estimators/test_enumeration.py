"""Sampling probabilities and weights, by exact enumeration.

Each method is written out here as a Markov chain with rational probabilities. The real sampler must
make that chain's moves as often as it does. And from a trace that holds each move exactly in its
long-run proportion, the estimators must give the truth to the last digits.
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import cycle, islice

import networkx as nx
import numpy as np
import pytest

import netsonde as ns

from support.truths import asked, assert_distribution, measures, pairs_of

NETWORKS = {
    "plain": nx.Graph([(0, 1), (1, 2), (0, 2), (2, 3), (1, 3), (3, 4)]),
    "bipartite": nx.Graph([(0, 3), (0, 4), (1, 3), (1, 4), (2, 4)]),
    "directed": nx.DiGraph([(0, 1), (1, 0), (1, 2), (2, 0), (2, 3), (3, 1), (4, 3)]),
}
for each in NETWORKS.values():
    for node in each:
        each.nodes[node].update(team="aabab"[node], interests=[node % 2, 2 + node % 3])


def entries(network, node):
    """Each edge at the node, as (the edge, its other end)."""
    return [(edge, sum(edge) - node) for edge in network.edges if node in edge]


def walk(network, method):
    """A state is the last edge taken and the last two nodes."""

    def moves(state):
        came_by, _, here = state
        ways = entries(network, here)
        if method == "nbrw" and len(ways) > 1:
            ways = [way for way in ways if way[0] != came_by]
        for edge, there in ways:
            accepted = Fraction(1)
            if method == "mhrw":
                accepted = min(accepted, Fraction(len(ways), network.degree[there]))
            yield (edge, here, there), accepted / len(ways)
            yield (None, here, here), (1 - accepted) / len(ways)

    return (None, 0, 0), moves, lambda state: state[2:]


def neighborhood_walk(network, _):
    def moves(state):
        ways = [
            (e, end, far) for end in state[0] for e, far in entries(network, end) if e != state[0]
        ]
        return [(way, Fraction(1, len(ways))) for way in ways]

    edge = next(iter(network.edges))
    return (edge, *edge), moves, lambda state: state[1:]


def draws(network, method):
    """A state is the nodes of one draw."""
    degree, count = network.degree, len(network)

    def moves(state):
        if method == "edge":
            return [(edge, Fraction(1, network.size())) for edge in network.edges]
        if method == "uvs":
            return [((node,), Fraction(1, count)) for node in network]
        if method == "iwvs":
            return [((node,), Fraction(degree[node], 2 * network.size())) for node in network]
        accepted = {n: min(1, Fraction(degree[n], degree[state[0]])) for n in network}
        stays = [(state, Fraction(1 - a, count)) for a in accepted.values()]
        return [((n,), Fraction(a, count)) for n, a in accepted.items()] + stays

    return (0,), moves, lambda state: state


CHAINS = dict.fromkeys(["rw", "nbrw", "mhrw", "cnrw", "mrw"], walk) | {"nrw": neighborhood_walk}
CHAINS |= dict.fromkeys(["uvs", "iwvs", "mhwvs", "edge"], draws)


def flows(first, moves):
    """Each move's exact long-run share."""
    chances, waiting = {}, [first]
    while waiting:
        if (state := waiting.pop()) not in chances:
            chances[state] = defaultdict(Fraction)
            for after, chance in moves(state):
                if chance:
                    chances[state][after] += chance
            waiting += chances[state]
    matrix = np.array([[float(chances[s].get(t, 0)) for s in chances] for t in chances])
    system = np.vstack([matrix - np.eye(len(matrix)), np.ones(len(matrix))])
    solved = np.linalg.lstsq(system, np.eye(len(system))[-1])[0]
    shares = {s: Fraction(x).limit_denominator(10**5) for s, x in zip(chances, solved, strict=True)}
    assert all(sum(shares[s] * chances[s].get(t, 0) for s in chances) == shares[t] for t in chances)
    return {(s, t): shares[s] * p for s in chances for t, p in chances[s].items() if shares[s]}


def ideal_tour(network, method):
    first, moves, shown = CHAINS[method](network, method)
    shares = flows(first, moves)
    scale = math.lcm(*(share.denominator for share in shares.values()))
    tour = nx.MultiDiGraph(
        [move for move, share in shares.items() for _ in range(int(share * scale))]
    )
    return [node for state, _ in nx.eulerian_circuit(tour) for node in shown(state)]


every_case = pytest.mark.parametrize(("kind", "method"), [(k, m) for k in NETWORKS for m in CHAINS])


@pytest.mark.slow
@every_case
def test_the_sampler_makes_the_chains_moves(kind, method):
    tour = ideal_tour(NETWORKS[kind], method)
    trace = ns.sample(NETWORKS[kind], method, steps=200_000, seed=1).trace
    width = 2 if method in ("nrw", "edge") else 1
    path = trace.sort("walker", maintain_order=True)["id"].to_list()

    def shares(nodes, count):
        runs = Counter(tuple(nodes[at : at + 2 * width]) for at in range(0, count, width))
        return {run: times * width / count for run, times in runs.items()}

    expected, found = shares(tour * 2, len(tour)), shares(path, len(path) - 4)
    assert sum(abs(found.get(run, 0) - expected.get(run, 0)) for run in found | expected) < 0.05


@pytest.mark.slow
@every_case
def test_weights_undo_the_chances_exactly(kind, method):
    network = NETWORKS[kind]
    tour, plain = ideal_tour(network, method), network.to_undirected()
    options = {"walkers": 1} if method == "mrw" else {}
    crawl = ns.sample(network, method, steps=4 * len(tour) + 2000, seed=1, **options)
    index = {node: row for row, node in enumerate(crawl.graph.nodes["id"])}
    crawl._pages.trace[: crawl.steps] = [index[node] for node in islice(cycle(tour), crawl.steps)]

    def estimate(statistic, **arguments):
        return ns.estimate(crawl, statistic, samples=len(tour), **arguments)

    assert_distribution(estimate("degree_distribution"), [d for _, d in network.degree])
    assert_distribution(estimate("distribution", attribute="team"), "aabab")
    # The others pick neighbours at random, which test_convergence.py covers.
    kinds = ["one_hop"] * (method not in ("uvs", "iwvs", "mhwvs"))
    if kinds:
        assert estimate("clustering").value == pytest.approx(nx.average_clustering(plain))
        assert estimate("transitivity").value == pytest.approx(nx.transitivity(plain))
        expected = nx.attribute_assortativity_coefficient(network, "team")
        assert estimate("assortativity", attribute="team").value == pytest.approx(expected)
    for size in (3, 4) * (method in ("rw", "nbrw", "cnrw", "mrw")):
        # The first visits only begin a path.
        found = ns.estimate(crawl, "motifs", size=size, samples=len(tour) + size - 2)
        truth = ns.exact(network, "motifs", size=size)
        assert found.table["share"].to_list() == pytest.approx(truth.table["share"].to_list())
    kinds += ["two_hop"] * (method in ("rw", "nbrw", "cnrw", "mrw", "nrw"))
    for pairs in kinds:
        for name, measure in measures(network).items():
            values = [measure(*pair) for pair in pairs_of(network, pairs)]
            assert_distribution(estimate(name, pairs=pairs, **asked(name)), values)


@pytest.mark.parametrize("kind", NETWORKS)
def test_two_walks_are_paired_at_all_offsets(kind):
    network = NETWORKS[kind]
    tour = ideal_tour(network, "rw")
    steps = 2 * len(tour) + math.isqrt(2 * len(tour) + math.isqrt(2 * len(tour)))
    crawl = ns.sample(network, "rw", [0, 1], steps=steps, seed=1)
    assert crawl.num_explored == len(network)
    index = {node: row for row, node in enumerate(crawl.graph.nodes["id"])}
    # In lockstep, and so always on the same side of a bipartite graph.
    crawl._pages.trace[:steps] = [index[tour[step // 2 % len(tour)]] for step in range(steps)]
    values = [measures(network)["common_neighbors"](*pair) for pair in pairs_of(network, "all")]
    assert_distribution(ns.estimate(crawl, "common_neighbors"), values)
