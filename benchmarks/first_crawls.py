"""A process's first crawl of a large graph, which is the only one that most users make."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx

import netsonde as ns

METHODS = "bfs", "dfs", "rw", "mhrw", "mrw", "ff", "nc", "uvs"
PROCESSES = 5


def seconds(graph, method, nodes):
    started = time.perf_counter()
    assert ns.sample(graph, method, nodes=nodes, seed=1).graph.edges.height
    return time.perf_counter() - started


def in_this_process(path, method):
    """The seconds that loading the code takes, on a tiny graph, and then those of the crawl."""
    graph = ns.read_graph(path)
    loading = seconds(ns.as_graph(nx.path_graph(9)), method, 5)
    print(loading, seconds(graph, method, 10_000))


def in_a_new_process(path, method):
    command = [sys.executable, __file__, path, method]
    return map(float, subprocess.run(command, check=True, capture_output=True).stdout.split())


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.parquet")
        ns.as_graph(nx.powerlaw_cluster_graph(100_000, 5, 0.5, seed=1)).write(path)
        print(f"{'':8}{'loading':>12}{'first crawl':>14}")
        for method in METHODS:
            runs = zip(*(in_a_new_process(path, method) for _ in range(PROCESSES)), strict=True)
            loading, crawl = (1e3 * statistics.median(times) for times in runs)
            print(f"{method:8}{loading:9.0f} ms{crawl:11.1f} ms", flush=True)


if __name__ == "__main__":
    in_this_process(*sys.argv[1:]) if sys.argv[1:] else main()
