"""The requests and figures that a few seeds give, to hold a refactoring to.

Run it before the change, which writes the file, and again after it, which compares.
"""

import argparse
import hashlib
import json
import logging
import sys
from itertools import product
from pathlib import Path

import networkx as nx

import netsonde as ns
from netsonde.estimators.names import STATISTICS
from netsonde.strategies.registry import CRAWLERS, HYBRID, RANDOM_ACCESS

FAULTS = {"private": 0.1, "hidden_lists": 0.05, "count_error": 0.1, "short_pages": 0.1}
RANDOM = {"random_nodes": True, "random_groups": True}
SETTINGS = {
    "ids": (False, ns.Api(5, **RANDOM), {}),
    "degrees": (True, ns.Api(5, paging="offset", reveals=["degree", "attributes"], **RANDOM), {}),
    "faulty": (True, ns.Api(5, lookup_batch=8, abridged_profiles=True, **RANDOM), FAULTS),
}


def network(directed):
    graph = nx.powerlaw_cluster_graph(1500, 3, 0.4, seed=1)
    if directed:
        graph = nx.DiGraph([*graph.edges, *(edge[::-1] for edge in list(graph.edges)[::3])])
    nx.set_node_attributes(graph, {node: node % 3 for node in graph}, "team")
    return ns.add_interests(graph, 200, seed=1)


def questions():
    for name, kind in STATISTICS.items():
        asked = {"attribute": "team"} if kind.needs_attribute else {}
        for pairs in ("all", "one_hop", "two_hop") if kind.of == "pairs" else [None]:
            yield name, asked | {"pairs": pairs}
    yield "motifs", {"size": 4}
    yield "mean_degree", {"by": "team", "samples": 300}


def crawled(crawl):
    weights = outcome(lambda: crawl.weights.rows())
    return crawl.requests, crawl.trace.rows(), crawl.stop_reason, crawl.is_census, weights


def estimated(*arguments, **asked):
    result = ns.estimate(*arguments, **asked)
    return result.table.rows(), result.population, result.samples, result.crawl.requests


def outcome(function, *arguments, **options):
    try:
        return hashlib.sha256(repr(function(*arguments, **options)).encode()).hexdigest()[:12]
    except ns.InputError:
        return "refused"


def fingerprints():
    for (setting, (directed, api, faults)), seed in product(SETTINGS.items(), range(2)):
        graph, budget = network(directed), {"calls": (600, 9000)[seed], "seed": seed}
        groups = {node: [node % 97, 100 + node % 41] for node in range(1200)}
        for method in None, *CRAWLERS, *RANDOM_ACCESS, *HYBRID:
            source = ns.simulate(graph, api, groups=groups if method in HYBRID else None, **faults)
            crawl, label = ns.sample(source, method or "frugal", **budget), (setting, seed, method)
            yield label, outcome(crawled, crawl)
            for name, asked in questions() if crawl.supports_estimates else ():
                yield (*label, name, asked, "stored"), outcome(estimated, crawl, name, **asked)
                if not seed:
                    found = outcome(estimated, source, name, method=method, **budget, **asked)
                    yield (*label, name, asked), found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the JSON file to write, or to compare with")
    path = parser.parse_args().file
    logging.getLogger("netsonde").setLevel(logging.ERROR)
    found = {str(label): digest for label, digest in fingerprints()}
    if not path.exists():
        path.write_text(json.dumps(found, indent=0))
    before = json.loads(path.read_text())
    changed = [label for label in before | found if before.get(label) != found.get(label)]
    print(*changed[:30], f"{len(changed):,} of {len(found):,} differ.", sep="\n")
    sys.exit(bool(changed))
