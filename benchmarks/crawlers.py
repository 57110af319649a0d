"""The classic crawlers against Little Ball of Fur, and walk steps against igraph.

Every contender gets the graph in its own type. netsonde's time includes the sample's edge table.
"""

import random
import statistics

import igraph
import networkit
import networkx as nx
from littleballoffur import exploration_sampling as peer
from timing import heading, report, side_by_side

import netsonde as ns

NODES = 10_000
PEERS = {
    "bfs": peer.BreadthFirstSearchSampler,
    "dfs": peer.DepthFirstSearchSampler,
    "rw": peer.RandomWalkSampler,
    "mhrw": peer.MetropolisHastingsRandomWalkSampler,
    "mrw": peer.FrontierSampler,
    "ff": peer.ForestFireSampler,
}


def let_random_sample_take_sets():
    """The peer's forest fire relies on this, which Python 3.11 removed."""
    sample = random.sample
    random.sample = lambda items, k: sample(tuple(items) if isinstance(items, set) else items, k)


def compare(method, graph, back_ends, in_a_row):
    def theirs(network):
        return lambda seed: PEERS[method](number_of_nodes=NODES, seed=seed).sample(network)

    def ours(seed):
        crawl = ns.sample(graph, method, nodes=NODES, seed=seed)
        assert crawl.num_explored == NODES
        return crawl.graph.edges

    times = side_by_side(
        {"ours": ours, **{n: theirs(g) for n, g in back_ends.items()}}, 15, in_a_row
    )
    return report(method, times.pop("ours"), min(times.values()), 4)


def main():
    let_random_sample_take_sets()
    networkit.setNumberOfThreads(1)
    network = nx.powerlaw_cluster_graph(100_000, 5, 0.5, seed=1)
    graph = ns.as_graph(network)
    back_ends = {"networkx": network, "networkit": networkit.nxadapter.nx2nk(network)}
    for in_a_row in False, True:
        heading("Little Ball of Fur", "Runs in a row" if in_a_row else "Taking turns")
        ratios = [compare(method, graph, back_ends, in_a_row) for method in PEERS]
        mean = statistics.geometric_mean(ratios)
        print(f"{'geometric mean':68}{mean:8.1f}x  20x {'met' if mean >= 20 else 'MISSED'}")

    heading("igraph")
    other = igraph.Graph(list(network.edges))
    for steps in 10**6, 10**7:
        times = side_by_side(
            {
                "ours": lambda seed, n=steps: ns.sample(graph, "rw", steps=n, seed=seed).trace,
                "igraph": lambda seed, n=steps: other.random_walk(seed, n),
            },
            rounds=5,
        )
        report(f"{steps:,} steps of a walk", times["ours"], times["igraph"], 5)


if __name__ == "__main__":
    main()
