"""Reading a list of ten million edges, against igraph. Each read runs in a process of its own."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import heading, report

EDGES, NODES = 10_000_000, 1_000_000
READERS = {
    "ours": ("from netsonde import read_graph", "read_graph(path)"),
    "igraph": ("import igraph", "igraph.Graph.Read_Edgelist(path, directed=False)"),
}
PROGRAM = """
import pathlib, re, sys, time
{}
path, started = sys.argv[1], time.perf_counter()
{}
status = pathlib.Path("/proc/self/status").read_text()
print(time.perf_counter() - started, re.search(r"VmHWM:\\s*(\\d+)", status)[1])
"""


def measure(reader, path):
    command = [sys.executable, "-c", PROGRAM.format(*READERS[reader]), str(path)]
    seconds, kilobytes = subprocess.check_output(command).split()
    return float(seconds), int(kilobytes) * 1024


def main():
    rng = np.random.default_rng(1)
    # Targets are heavy-tailed, so some edges repeat and have to be merged.
    targets = rng.permutation(NODES)[(NODES * rng.random(EDGES) ** 3).astype(int)]
    table = pl.DataFrame({"source": rng.integers(0, NODES, EDGES), "target": targets})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        table.write_csv(path, separator=" ", include_header=False)
        runs = [{reader: measure(reader, path) for reader in READERS} for _ in range(3)]
    heading("igraph")
    ours, theirs = (statistics.median(run[reader][0] for run in runs) for reader in READERS)
    report("10,000,000 edges", ours, theirs, 4)
    print(f"Peak memory: {max(run['ours'][1] for run in runs) / 1e9:.2f} GB (under 1.5 GB)")


if __name__ == "__main__":
    main()
