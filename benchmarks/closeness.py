"""Choosing a group: quality against exact greedy, speed against NetworKit, and memory."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import networkit as nk
import numba
import numpy as np
import polars as pl
import social_graphs
import timing

import netsonde as ns
from netsonde.closeness.decays import DECAYS, HOPS, worth_by_distance
from netsonde.closeness.edge_file import lists_of
from netsonde.closeness.search import Group
from netsonde.compiled import popcount

SIZES = 1, 10, 50
SEEDS = 20
WORDS = 8
FULL_ROUNDS = 3


@numba.njit
def all_gains(offsets, neighbors, nearest, worth):
    """Every node's exact gain in an undirected graph, by 512 searches at once, one to a bit."""
    nodes = len(nearest)
    gains = np.zeros(nodes)
    old, new = np.zeros((nodes, WORDS), np.uint64), np.zeros((nodes, WORDS), np.uint64)
    for distance in range(1, len(worth)):
        targets = np.flatnonzero(nearest == distance)
        for first in range(0, len(targets), 64 * WORDS):
            new[:] = 0
            for bit, node in enumerate(targets[first : first + 64 * WORDS]):
                new[node, bit // 64] |= np.uint64(1) << np.uint64(bit % 64)
            counts = np.zeros(nodes, np.int64)
            for hop in range(distance):
                old[:] = new
                for node in range(nodes):
                    if hop and counts[node] < 64 * WORDS:
                        for entry in range(offsets[node], offsets[node + 1]):
                            other = neighbors[entry]
                            for word in range(WORDS):
                                new[node, word] |= old[other, word]
                    count = 0
                    for word in range(WORDS):
                        count += popcount(new[node, word])
                    gains[node] += (count - counts[node]) * (worth[hop] - worth[distance])
                    counts[node] = count
    return gains


def exact_greedy(graph, k, decay):
    """The value after each choice. No sketch is used."""
    lists = lists_of(graph, reverse=False)
    group = Group(lists, worth_by_distance(decay, HOPS))
    for size in range(k):
        if size < FULL_ROUNDS:
            bounds = all_gains(lists.offsets, lists.neighbors, group.nearest, group.worth)
        best, best_gain = -1, -1.0
        for row in np.argsort(-bounds).tolist():
            if bounds[row] <= best_gain:
                break
            gain = group.gain(row)
            assert gain <= bounds[row] + 1e-6
            bounds[row] = gain
            if gain > best_gain:
                best, best_gain = row, gain
        group.add(best)
    return np.cumsum(group.gains)


def quality(folder, names, decay):
    print(f"Shortfall from exact greedy, {decay}, the worst of {SEEDS} seeds; target 2%")
    for name in names:
        graph, _ = social_graphs.load(folder, name)
        exact = exact_greedy(graph, max(SIZES), decay)
        runs = [ns.choose_group(graph, max(SIZES), decay=decay, seed=seed) for seed in range(SEEDS)]
        short = 1 - np.min([np.cumsum(run.gains) for run in runs], axis=0) / exact
        cells = "".join(f"  k={k}: {short[k - 1]:7.3%}" for k in SIZES)
        print(f"{name:12}{cells}  worst k: {short.max():7.3%}", flush=True)


def speed(folder, rounds):
    nk.setNumberOfThreads(1)
    graph, _ = social_graphs.load(folder, "Douban")
    ends = graph.sources.astype(np.uint64), graph.targets.astype(np.uint64)
    peer = nk.GraphFromCoo(ends, n=graph.num_nodes)
    judge = nk.centrality.GroupCloseness(peer)
    timing.heading("NetworKit", "Douban, one thread")
    for k in SIZES[1:]:
        groups = {}

        def ours(seed, k=k, groups=groups):
            groups["ours", seed] = ns.choose_group(graph, k, decay="linear", seed=seed).group

        def theirs(_, k=k, groups=groups):
            groups["theirs"] = nk.centrality.GroupCloseness(peer, k).run().groupMaxCloseness()

        times = timing.side_by_side({"ours": ours, "theirs": theirs}, rounds)
        timing.report(f"k = {k}", times["ours"], times["theirs"], 2)
        their_score = judge.scoreOfGroup(groups.pop("theirs"))
        score = min(judge.scoreOfGroup([*map(graph.row_of, group)]) for group in groups.values())
        print(f"  by NetworKit's score, our worst group has {score / their_score:.3%} of its own")


def memory(nodes, edges, limit, prefix, hops):
    """Runs the command from text to answer. The limit covers the libraries too."""
    rng, piece = np.random.default_rng(1), 1_000_000
    choice = "--k", "3", "--hops", str(hops)
    with TemporaryDirectory(dir=".") as folder:
        text, packed = Path(folder, "edges.csv"), Path(folder, "edges.nse")
        with text.open("wb") as file:
            file.write(b"source,target\n")
            for _ in range(edges // piece):
                ends = pl.DataFrame((nodes * rng.random((piece, 2)) ** 2).astype(np.int64))
                ends = (
                    ends.select((prefix + pl.all().cast(pl.String)).name.keep()) if prefix else ends
                )
                ends.write_csv(file, include_header=False)
        subprocess.run(
            [sys.executable, "-m", "netsonde", "closeness", text, "--pack", packed, *choice],
            env=os.environ | {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
            check=True,
        )
        sizes = {"Text": text.stat().st_size, "edge file": packed.stat().st_size, "limit": limit}
        print(", ".join(f"{name} {size / 1e6:,.0f} MB" for name, size in sizes.items()))


if __name__ == "__main__":
    parser = social_graphs.arguments(__doc__)
    for part in "quality", "speed", "memory":
        parser.add_argument(f"--{part}", action="store_true")
    parser.add_argument("--graphs", nargs="+", default=list(social_graphs.SIX))
    parser.add_argument("--decay", choices=DECAYS, default="harmonic")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--nodes", type=int, default=500_000)
    parser.add_argument("--edges", type=int, default=80_000_000)
    parser.add_argument("--limit-mb", type=int, default=500)
    parser.add_argument("--prefix", default="", help="put before each id, to make it text")
    parser.add_argument("--hops", type=int, default=1, help="for --memory")
    given = parser.parse_args()
    if not (given.quality or given.speed or given.memory):
        parser.error("give --quality, --speed or --memory")
    if given.quality:
        quality(given.data, given.graphs, given.decay)
    if given.speed:
        speed(given.data, given.rounds)
    if given.memory:
        memory(given.nodes, given.edges, given.limit_mb * 10**6, given.prefix, given.hops)
