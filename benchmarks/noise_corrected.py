"""The noise-corrected sampler against the paper's algorithm, and itself at ten times the size.

The paper's algorithm scores every edge of the frontier anew at each step, here with NumPy.
"""

import time

import networkx as nx
import numpy as np
import polars as pl
from timing import heading, report, side_by_side

import netsonde as ns

WEIGHTS = {
    "unweighted": (None, 500),
    "integer weights": (lambda rng, count: np.ceil(rng.lognormal(1, 1, count)), 100),
    "fractional weights": (lambda rng, count: rng.lognormal(0, 1, count), 100),
}


def scores(n, a, b, total):
    expected = a * b
    kappa = total / expected
    mean = expected / total**2
    spread = mean * (total - a) * (total - b) / (total**2 * (total - 1))
    alpha = mean**2 / spread * (1 - mean) - mean
    beta = mean * ((1 - mean) ** 2 / spread + 1) - 1
    chance = (n + alpha) / (total + alpha + beta)
    slope = kappa + n * (1 - kappa * (a + b)) / expected
    lifted = kappa * n + 1
    deviation = np.sqrt(total * chance * (1 - chance)) * np.abs(2 * slope / lifted**2)
    return (lifted - 2) / lifted / deviation


def rescoring(matrix, nodes, seed):
    rng = np.random.default_rng(seed)
    strength, explored = np.zeros(matrix.shape[0]), np.zeros(matrix.shape[0], bool)
    anchors, ends, weights = np.empty(0, int), np.empty(0, int), np.empty(0)
    node, total = rng.integers(matrix.shape[0]), 0.0
    for _ in range(nodes):
        explored[node] = True
        row = slice(matrix.indptr[node], matrix.indptr[node + 1])
        new = ~explored[matrix.indices[row]]
        found, found_weights = matrix.indices[row][new], matrix.data[row][new]
        strength[found] += found_weights
        strength[node] += found_weights.sum()
        total += 2 * found_weights.sum()
        stay = ends != node
        anchors = np.append(anchors[stay], np.full(len(found), node))
        ends, weights = np.append(ends[stay], found), np.append(weights[stay], found_weights)
        with np.errstate(all="ignore"):
            z = scores(weights, strength[anchors], strength[ends], total)
        node = ends[rng.choice(np.flatnonzero(z == np.nanmax(z)))]


def graphs(nodes):
    edges = np.array(nx.powerlaw_cluster_graph(nodes, 5, 0.5, seed=1).edges)
    table = pl.DataFrame({"source": edges[:, 0], "target": edges[:, 1]})
    for name, (draw, _) in WEIGHTS.items():
        weights = {"weight": draw(np.random.default_rng(1), len(edges))} if draw else {}
        yield name, ns.as_graph(table.with_columns(**weights))


def ours(graph, rounds):
    """Median seconds, and seconds for each edge seen, exploring a tenth of the graph."""
    seen = []

    def run(seed):
        seen.append(len(ns.sample(graph, "nc", nodes=graph.num_nodes // 10, seed=seed).graph.edges))

    seconds = side_by_side({"ours": run}, rounds)["ours"]
    return seconds, seconds / np.median(seen)


def main():
    heading("NumPy rescoring")
    per_edge = {}
    for name, graph in graphs(100_000):
        seconds, per_edge[name] = ours(graph, rounds=9)
        matrix, started = graph.to_scipy(), time.perf_counter()
        rescoring(matrix, 10_000, seed=1)
        report(f"nc, {name}", seconds, time.perf_counter() - started, WEIGHTS[name][1])

    print("\nTime for each edge seen, on a graph and a budget ten times larger (at most 2x):")
    for name, graph in graphs(1_000_000):
        small, large = per_edge[name], ours(graph, rounds=5)[1]
        print(f"{name:34}{small * 1e9:9.0f} ns{large * 1e9:19.0f} ns{large / small:8.2f}x")


if __name__ == "__main__":
    main()
