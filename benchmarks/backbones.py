"""Backbones against their peers, on heavy-tailed weighted graphs."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import netbone_cpp
import networkit
import networkx_backbone
import numpy as np
import polars as pl
from scipy import stats
from timing import heading, once, report, side_by_side

import netsonde as ns


def heavy_tailed(edges):
    """Preferential attachment, with lognormal whole weights."""
    networkit.setSeed(1, False)
    grown = networkit.generators.BarabasiAlbertGenerator(5, edges // 5).generate()
    sources, targets = np.array(list(grown.iterEdges())).T
    weights = np.ceil(np.random.default_rng(1).lognormal(1, 1.5, len(sources)))
    return ns.as_graph(pl.DataFrame({"source": sources, "target": targets, "weight": weights}))


def numpy_nc(graph):
    """The paper's equations, one array operation each. It gives no p-values and no table."""
    sources, targets, n, count = graph.sources, graph.targets, graph.weights, graph.num_nodes
    strengths = np.bincount(sources, n, count) + np.bincount(targets, n, count)
    a, b, total = strengths[sources], strengths[targets], 2 * n.sum()
    kappa = total / (a * b)
    lift = (kappa * n - 1) / (kappa * n + 1)
    mean = a * b / total**2
    spread = a * b * (total - a) * (total - b) / (total**4 * (total - 1))
    alpha = mean**2 / spread * (1 - mean) - mean
    beta = mean * ((1 - mean) ** 2 / spread + 1) - 1
    chance = (n + alpha) / (total + alpha + beta)
    slope = kappa + n * (1 / (a * b) - total * (a + b) / (a * b) ** 2)
    return lift / np.sqrt(total * chance * (1 - chance) * (2 * slope / (kappa * n + 1) ** 2) ** 2)


def scipy_polya(graph):
    ends, weights = np.append(graph.sources, graph.targets), np.tile(graph.weights, 2)
    strengths, degrees = np.bincount(ends, weights)[ends], np.bincount(ends)[ends]
    return stats.betabinom.sf(weights - 1, strengths, 1, degrees - 1).reshape(2, -1).min(axis=0)


def scoring(graph, method, table=True):
    """On a fresh copy, so that nothing is cached from the round before."""

    def run(_):
        result = ns.backbone(
            graph.__class__(graph.nodes, graph.sources, graph.targets, graph.weights), method
        )
        return result.scores if table else result

    return run


def compare(label, ours, theirs, least, slow=False):
    times = side_by_side({"ours": ours} | ({} if slow else {"theirs": theirs}), 3 if slow else 7)
    report(label, times["ours"], once(theirs) if slow else times["theirs"], least)


def large():
    graph = heavy_tailed(1_000_000)
    network = graph.to_networkx()
    theirs = networkit.GraphFromCoo(
        (graph.weights, (graph.sources.astype(np.uint64), graph.targets.astype(np.uint64))),
        graph.num_nodes,
        True,
    )
    theirs.indexEdges()
    weights = [0.0] * graph.num_edges
    for u, v, weight in theirs.iterEdgesWeights():
        weights[theirs.edgeId(u, v)] = weight
    heading("peer", "1,000,000 edges")
    compare("nc, scores alone: NumPy", scoring(graph, "nc", False), lambda _: numpy_nc(graph), 2)
    compare(
        "nc, whole table: NumPy's scores", scoring(graph, "nc"), lambda _: numpy_nc(graph), None
    )
    compare(
        "nc: cppbone",
        scoring(graph, "nc"),
        lambda _: netbone_cpp.noise_corrected(network),
        100,
        True,
    )
    multiscale = networkit.sparsification.MultiscaleScore
    compare(
        "disparity: NetworKit",
        scoring(graph, "disparity"),
        lambda _: multiscale(theirs, weights).run().scores(),
        4,
    )
    forest = networkit.graph.RandomMaximumSpanningForest
    compare(
        "mst: NetworKit", scoring(graph, "mst"), lambda _: forest(theirs).run().getAttribute(), 2
    )


def small():
    graph = heavy_tailed(50_000)
    network = graph.to_networkx()
    heading("peer", "50,000 edges")
    compare(
        "hss: cppbone",
        scoring(graph, "hss"),
        lambda _: netbone_cpp.high_salience_skeleton(network),
        5,
        True,
    )
    scaling = networkx_backbone.doubly_stochastic_filter
    compare(
        "doubly_stochastic: nx-backbone",
        scoring(graph, "doubly_stochastic"),
        lambda _: scaling(network),
        100,
        True,
    )
    compare("polya: SciPy", scoring(graph, "polya"), lambda _: scipy_polya(graph), 20, True)
    for method in "metric", "mlf", "lans":
        print(f"{method:34}{side_by_side({'': scoring(graph, method)}, 1)[''] * 1e3:9,.1f} ms")


def through_the_command():
    print("\n10,000,000 edges, from a CSV file to a CSV file")
    with tempfile.TemporaryDirectory() as folder:
        edges, out = Path(folder, "edges.csv"), Path(folder, "kept.csv")
        heavy_tailed(10_000_000).write(edges)
        for method in "nc", "disparity", "polya", "mst", "naive", "mlf", "lans", "ultrametric":
            cut = [] if method in ("mst", "ultrametric") else ["--fraction", "0.1"]
            command = ["-m", "netsonde", "backbone", edges, "--method", method, *cut, "--out", out]
            subprocess.run([sys.executable, __file__, "--watch", method, *command], check=True)


def watch(label, *arguments):
    """In a process of its own, so that the peak is that of one command."""
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    print(f"{label:34}{time.perf_counter() - started:9.1f} s {peak:6.2f} GB  under 3", flush=True)


if __name__ == "__main__":
    networkit.setNumberOfThreads(1)
    if sys.argv[1:2] == ["--watch"]:
        watch(*sys.argv[2:])
    else:
        for part in sys.argv[1:] or ["large", "small", "through_the_command"]:
            globals()[part]()
