"""Every estimator tends to the exact value, as fast as it should, and its interval holds."""

from functools import cache

import networkx as nx
import numpy as np
import polars as pl
import pytest

import netsonde as ns

from support.networks import imperfect, social

pytestmark = pytest.mark.slow

METHODS = ["rw", "mhrw", "mrw", "nbrw", "cnrw", "nrw", "frugal", "uvs", "edge", "iwvs", "mhwvs"]
QUESTIONS = [
    *((name, {}) for name in ("mean_degree", "num_nodes", "num_edges", "clustering")),
    *((name, {}) for name in ("transitivity", "assortativity", "distance")),
    ("mean", {"attribute": pl.col("team") == "a"}),
    ("assortativity", {"attribute": "team"}),
    ("reciprocity", {}),
    ("mean_degree", {"degree": "in", "where": {"team": "b"}}),
    *(("common_neighbors", {"pairs": pairs}) for pairs in ("all", "one_hop", "two_hop")),
    ("common_interests", {"pairs": "two_hop"}),
    ("homophily", {"pairs": "one_hop", "attribute": "team"}),
]


@cache
def case(kind):
    """A source, its limits, and each question with its true answer."""
    graph = ns.add_interests(social(70, directed="directed" in kind), 300, seed=1)
    if kind == "bipartite":
        network = nx.bipartite.random_graph(20, 30, 0.25, seed=1)
        nx.set_node_attributes(network, {n: "ab"[n % 3 == 0] for n in network}, "team")
        graph = ns.add_interests(network, 300, seed=1)
    faulty = "imperfect" in kind
    source, limits = (imperfect(graph), {"max_list": 18}) if faulty else (ns.simulate(graph), {})
    everyone = ns.exact(source, "num_nodes", **limits).value
    start = next(
        n for n in graph.nodes["id"] if ns.exact(source, "num_nodes", start=n, **limits).value
    )
    assert ns.exact(source, "num_nodes", start=start, **limits).value == everyone
    questions = [
        (name, {key: value for key, value in asked.items() if graph.directed or key != "degree"})
        for name, asked in QUESTIONS
        if graph.directed or name != "reciprocity"
    ]
    truths = [(n, asked, ns.exact(source, n, **asked, **limits).value) for n, asked in questions]
    return source, limits, [truth for truth in truths if truth[2]]


@pytest.mark.parametrize(
    "kind", ["plain", "bipartite", "directed", "imperfect", "directed imperfect"]
)
@pytest.mark.parametrize("method", METHODS)
def test_a_long_crawl_is_within_a_narrow_interval_of_the_truth(method, kind):
    source, limits, truths = case(kind)
    errors = []
    for name, arguments, truth in truths:
        result = ns.estimate(
            source, name, method=method, samples=150_000, seed=1, **arguments, **limits
        )
        half = (result.high - result.low) / 2
        scale = 0.5 if name == "assortativity" else truth  # a coefficient may be near zero
        errors.append(abs(result.value - truth) / scale)
        assert abs(result.value - truth) < min(2 * half, 0.03 * scale), (name, arguments)
        assert half < 0.06 * scale, (name, arguments)
        assert (result.reliable, result.samples) == (True, 150_000), (name, arguments)
    assert np.mean(errors) < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_error_falls_as_the_root_of_the_budget(method):
    source, limits, truths = case("directed imperfect")
    ratios, held = [], []
    for name, arguments, truth in truths:
        errors = []
        for samples in 1000, 16_000:
            asked = {"method": method, "samples": samples, **arguments, **limits}
            runs = [ns.estimate(source, name, seed=seed, **asked) for seed in range(12)]
            errors.append(ns.nmse(runs, truth))
            held += [run.low <= truth <= run.high for run in runs]
        ratios.append(errors[0] / errors[1])
    assert min(ratios) > 1.6
    # On a graph this small cnrw goes round every edge many times, and frugal knows every node.
    assert 3.1 < np.exp(np.log(ratios).mean()) < (np.inf if method in ("cnrw", "frugal") else 5.4)
    assert np.mean(held) > 0.9


def test_a_budget_that_runs_out_does_not_favor_cheap_pairs():
    # A pair in the clique costs one list, and a pair across the tail dozens.
    network = nx.lollipop_graph(12, 40)
    source = ns.simulate(network, ns.Api(random_nodes=True))
    runs = [
        ns.estimate(source, "distance", method="uvs", calls=58, seed=seed) for seed in range(1500)
    ]
    runs = [run for run in runs if not run.exact]
    assert len(runs) > 1400
    assert np.mean([run.samples for run in runs]) < 12
    truth = nx.average_shortest_path_length(network)
    assert np.mean([run.value for run in runs]) == pytest.approx(truth, rel=0.04)


@pytest.mark.parametrize(("method", "pairs"), [("rw", "all"), ("mhwvs", "two_hop")])
def test_a_smaller_budget_takes_the_first_pairs_of_a_larger_one(method, pairs):
    source = imperfect(social(3000))
    small, large = (
        ns.estimate(source, "distance", pairs=pairs, method=method, calls=calls, seed=1).crawl
        for calls in (1500, 3000)
    )
    assert small.calls == 1500
    assert small.requests == large.requests[:1500]
