"""Estimates against plain NetworkX, and exact values against igraph and SciPy."""

import random
import statistics
from collections import Counter

import networkx as nx
import numpy as np
from social_graphs import arguments, load
from timing import heading, once, report, side_by_side

import netsonde as ns

SAMPLES = 1_000_000


def walk(lists, rng, steps):
    node = rng.choice(list(lists))
    for _ in range(steps):
        node = rng.choice(lists[node])
        yield node


def with_interval(observations):
    """The weighted mean of (value, weight), its interval by batch means, and the distribution."""
    sums, weights, shares = [0.0] * 30, [0.0] * 30, Counter()
    for number, (value, weight) in enumerate(observations):
        batch = min(number * 30 // SAMPLES, 29)
        sums[batch] += value * weight
        weights[batch] += weight
        shares[value] += weight
    means = [total / weight for total, weight in zip(sums, weights, strict=True)]
    return sum(sums) / sum(weights), 2 * statistics.stdev(means) / 30**0.5, shares


def degrees(network, rng):
    lists = nx.to_dict_of_lists(network)
    for node in walk(lists, rng, SAMPLES):
        yield (degree := len(lists[node])), 1 / degree


def any_pairs(network, rng, measure):
    lists = nx.to_dict_of_lists(network)
    for u, v in zip(walk(lists, rng, SAMPLES), walk(lists, rng, SAMPLES), strict=True):
        if u != v:
            yield measure(network, u, v), 1 / (len(lists[u]) * len(lists[v]))


def common(network, u, v):
    return len(nx.common_neighbors(network, u, v))


def one_hop(network, rng):
    steps = walk(nx.to_dict_of_lists(network), rng, SAMPLES + 1)
    before = next(steps)
    for node in steps:
        yield common(network, before, node), 1
        before = node


def two_hop(network, rng):
    lists = nx.to_dict_of_lists(network)
    u, v = rng.choice(list(network.edges))
    for _ in range(SAMPLES):
        first, second = len(lists[u]) - 1, len(lists[v]) - 1
        if rng.random() * (first + second) >= first:
            u, v = v, u
        while (other := rng.choice(lists[u])) == v:
            pass
        yield (count := common(network, v, other)), 1 / count
        v = other


def estimates(name, graph, rounds):
    network, source = graph.to_networkx(), ns.simulate(graph)
    cases = {
        "degree distribution": ("degree_distribution", "rw", None, degrees),
        "common neighbours, all": (
            "common_neighbors",
            "rw",
            "all",
            lambda n, r: any_pairs(n, r, common),
        ),
        "common neighbours, one hop": ("common_neighbors", "rw", "one_hop", one_hop),
        "common neighbours, two hops": ("common_neighbors", "nrw", "two_hop", two_hop),
        "distance": (
            "distance",
            "rw",
            "all",
            lambda n, r: any_pairs(n, r, nx.shortest_path_length),
        ),
    }
    heading("NetworkX", f"{name}: a million samples")
    for label, (statistic, method, pairs, plain) in cases.items():
        asked = {"method": method, "pairs": pairs, "samples": SAMPLES}
        ours = {"": lambda seed, s=statistic, a=asked: ns.estimate(source, s, seed=seed, **a)}
        theirs = {"": lambda seed, plain=plain: with_interval(plain(network, random.Random(seed)))}
        report(label, side_by_side(ours, rounds)[""], once(theirs[""]), 50)


def exact_values(name, graph, distances):
    matrix, theirs = graph.to_scipy().astype(np.int32), graph.to_igraph()

    def squared(_):
        paths = (matrix @ matrix).tocoo()
        return np.bincount(paths.data[paths.row < paths.col])

    heading("SciPy, igraph", f"{name}: exact")
    ours = {"": lambda _: ns.exact(graph, "common_neighbors", pairs="two_hop")}
    times = side_by_side(ours | {"SciPy": squared}, 3)
    report("all two-hop pairs", times[""], times["SciPy"], 2)
    if distances:
        ours = side_by_side({"": lambda _: ns.exact(graph, "distance")}, 1)[""]
        report("all distances", ours, once(lambda _: theirs.path_length_hist()), 2)


def growth(graph):
    print("\nSteps of rw on Epinions, with the degree distribution")
    for steps in 10**5, 10**6, 10**7:
        run = {
            "": lambda seed, n=steps: ns.estimate(
                graph, "degree_distribution", method="rw", samples=n, seed=seed
            )
        }
        print(f"{steps:>12,}{side_by_side(run, 3)[''] / steps * 1e9:6.0f} ns a step")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--slow", action="store_true", help="with igraph's distances on Epinions")
    given = parser.parse_args()
    for name in "Gnutella", "Epinions":
        graph = load(given.data, name)[0]
        estimates(name, graph, 5)
        exact_values(name, graph, given.slow or name == "Gnutella")
    growth(graph)


if __name__ == "__main__":
    main()
