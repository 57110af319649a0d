"""A study's cell against plain NetworkX and NumPy, and two workers against one."""

import random
import tempfile
import time
from collections import deque

import networkx as nx
import numpy as np
from scipy import stats
from timing import heading, report, side_by_side

import netsonde as ns
from netsonde.sources.presets import ARCHETYPES
from netsonde.studies.analyses import ANALYSES, SAMPLE_PIVOTS, WHOLE_PIVOTS, Profile
from netsonde.studies.samplers import Cell, run_cell
from netsonde.studies.topologies import with_binary_attributes

BUDGETS = [900, 1800, 3600, 7200, 14_400, 28_800]
API = ARCHETYPES["SPLL"]


def breadth_first(network, _):
    queue, seen = deque([0]), {0}
    while queue:
        yield (node := queue.popleft())
        queue += (new := [other for other in network[node] if other not in seen])
        seen.update(new)


def walk(network, rng):
    node, read = 0, set()
    while True:
        if node not in read:
            read.add(node)
            yield node
        node = rng.choice(list(network[node]))


def plain_cell(network, truth, crawler, seed):
    """One crawl, scored at each budget. The whole graph's figures are given."""
    sample, seconds, budgets = nx.Graph(), 0, deque(BUDGETS)
    for node in crawler(network, random.Random(seed)):
        seconds += -(-network.degree[node] // API.page_size) * API.seconds_per_call
        if seconds > budgets[0]:
            plain_analyses(sample, network, truth, seed)
            budgets.popleft()
            if not budgets:
                return
        sample.add_edges_from((node, other) for other in network[node])


def plain_analyses(sample, network, truth, seed):
    degrees = [degree for _, degree in sample.degree]
    stats.ks_2samp(degrees, truth["degrees"], method="asymp")
    stats.spearmanr(degrees, truth["degrees"][list(sample)])
    for name in "assortative", "disassortative":
        nx.set_node_attributes(sample, {node: network.nodes[node][name] for node in sample}, name)
        nx.attribute_assortativity_coefficient(sample, name)
    scores = nx.betweenness_centrality(sample, SAMPLE_PIVOTS, seed=seed)
    stats.spearmanr(list(scores.values()), truth["betweenness"][list(scores)])
    if "community" in network.nodes[0]:
        groups = nx.community.louvain_communities(sample, seed=seed)
        pairs = [
            (k, network.nodes[node]["community"])
            for k, group in enumerate(groups)
            for node in group
        ]
        table = stats.contingency.crosstab(*np.array(pairs).T).count
        [stats.entropy(counts) for counts in (table.ravel(), table.sum(0), table.sum(1))]


def cells():
    heading("NetworkX", "One crawl, scored at six budgets")
    for name in "powerlaw_cluster", "lfr":
        whole = Profile(with_binary_attributes(ns.topology(name)), WHOLE_PIVOTS)
        network, truth = (
            whole.graph.to_networkx(),
            {"degrees": whole.degrees, "betweenness": whole.betweenness},
        )
        analyses = {key: key for key in ANALYSES if name == "lfr" or key != "communities"}
        for method, crawler in ("bfs", breadth_first), ("rw", walk):
            times = side_by_side(
                {
                    "ours": lambda seed, m=method, a=analyses, w=whole: run_cell(
                        Cell(m, {}, API, {}, 0, seed, BUDGETS, a), w
                    ),
                    "theirs": lambda seed, n=network, t=truth, c=crawler: plain_cell(n, t, c, seed),
                },
                2,
            )
            report(f"{method} on {name}", times["ours"], times["theirs"], 30)


def workers():
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:  # so that neither pays for compiling
        ns.benchmark({"repeats": 1, "topologies": ["lfr"], "apis": ["SPLL"]}, folder, workers=1)
    for count in 2, 1:
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            ns.benchmark({"repeats": 12}, folder, workers=count)
            seconds[count] = time.perf_counter() - started
    heading("one worker", "1,920 crawls, start to page")
    report("two workers", seconds[2], seconds[1], 1.7)


if __name__ == "__main__":
    cells()
    workers()
