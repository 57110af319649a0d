"""A small comparison that needs no data."""

from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np

from netsonde.crawl.sampling import sample
from netsonde.graph.convert import as_graph
from netsonde.sources.adjacency import degrees
from netsonde.sources.simulator import Simulator, simulate
from netsonde.studies.analyses import degree_distance

METHODS = ("nc", "bfs", "dfs", "ff", "rw", "mhrw")
API, SECONDS, RUNS = "SPLL", 3600, 20


@dataclass(frozen=True)
class Outcome:
    """One method's means over the runs."""

    method: str
    num_explored: float
    num_nodes: float
    num_edges: float
    mean_degree: float
    """Of the explored nodes."""
    degree_distance: float
    """Kolmogorov-Smirnov, between the explored nodes' degrees and all nodes'."""


def demo_source(seed: int) -> Simulator:
    return simulate(as_graph(nx.powerlaw_cluster_graph(10_000, 5, 0.5, seed)), API)


def compare(source: Simulator, seed: int) -> Iterator[Outcome]:
    """Each method's outcome.

    Every method gets the same starts. The graph's ids must be its rows.
    """
    truth = degrees(source.graph)
    starts = np.random.default_rng(seed).integers(0, len(truth), RUNS).tolist()
    for method in METHODS:
        runs = []
        for run, start in enumerate(starts):
            crawl = sample(source, method, start, seconds=SECONDS, seed=seed + run)
            seen = truth[crawl.explored]
            sizes = crawl.num_explored, crawl.num_nodes, crawl.num_edges
            runs.append((*sizes, seen.mean(), degree_distance(seen, truth)))
        yield Outcome(method, *np.mean(runs, axis=0).tolist())
