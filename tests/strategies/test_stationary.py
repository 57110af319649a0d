"""Visit frequencies against the distributions that the methods are defined to have."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from strategies.reading import lists_of

import netsonde as ns

from support.networks import social

STEPS = 1_000_000
# The largest relative error of any node's share. A weight of d + 1 for d would give over 0.1.
TOLERANCE = 0.04
EXPONENTS = {"rw": 1, "nbrw": 1, "cnrw": 1, "mrw": 1, "mhrw": 0}


def assert_shares(crawl, weights, tolerance=TOLERANCE):
    visits = dict(crawl.trace["id"].value_counts().iter_rows())
    assert visits.keys() == {node for node, weight in weights.items() if weight}
    total = sum(weights.values())
    errors = [count / crawl.steps * total / weights[node] - 1 for node, count in visits.items()]
    assert max(map(abs, errors)) < tolerance


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", EXPONENTS)
def test_walks_ignore_weights_and_join_both_lists(method, directed):
    graph = social(25, directed=directed, weighted=True)
    crawl = ns.sample(ns.simulate(graph, "SPLL"), method, steps=STEPS, seed=1)
    assert_shares(
        crawl, {node: len(its) ** EXPONENTS[method] for node, its in lists_of(graph).items()}
    )


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", EXPONENTS)
def test_staying_put_keeps_the_distribution_over_readable_nodes(method, directed):
    graph = social(30, directed=directed)
    source = ns.simulate(graph, "SPLL", private=0.15, hidden_lists=0.1, seed=2)
    start = graph.nodes.filter(source.statuses == 0)["id"][-1]
    crawl = ns.sample(source, method, start, steps=2 * STEPS, seed=1, max_list=9)
    assert {"private", "hidden", "cut"} <= crawl.statuses.keys()
    assert crawl.num_explored > 10
    lists = lists_of(graph)
    assert_shares(crawl, {node: len(lists[node]) ** EXPONENTS[method] for node in crawl.explored})


@pytest.mark.parametrize(
    "api", [ns.Api(5, reveals="degree"), ns.Api(5, lookup_batch=4), ns.Api(5, reveals="total")]
)
@pytest.mark.parametrize("method", ["mhrw", "mrw"])
def test_wrong_counts_do_not_skew_a_walk(method, api):
    graph = social(25)
    crawl = ns.sample(ns.simulate(graph, api, count_error=0.8), method, steps=STEPS, seed=1)
    assert_shares(
        crawl, {node: len(its) ** EXPONENTS[method] for node, its in lists_of(graph).items()}
    )


def test_restarts_give_personalised_pagerank():
    graph = social(25)
    crawl = ns.sample(graph, "rw", "n20", steps=STEPS, seed=1, restart=0.2)
    assert_shares(crawl, nx.pagerank(graph.to_networkx(), 0.8, {"n20": 1}, tol=1e-12))


@pytest.mark.parametrize(
    ("method", "options", "weight"),
    [
        ("uvs", {}, lambda d: 1),
        ("edge", {}, lambda d: d),
        ("iwvs", {}, lambda d: d),
        ("mhwvs", {}, lambda d: d),
        ("iwvs", {"target": "wedges"}, lambda d: d * (d - 1)),
        ("mhwvs", {"target": "wedges"}, lambda d: d * (d - 1)),
    ],
)
def test_draws_with_replacement(method, options, weight):
    network = nx.lollipop_graph(6, 3)
    network.add_node("alone")
    source = ns.simulate(network, ns.Api(2, reveals="total", random_nodes=True))
    crawl = ns.sample(source, method, steps=STEPS, seed=1, **options)
    visits = Counter(crawl.trace["id"].to_list())
    total = sum(weight(degree) for _, degree in network.degree)
    for node, degree in network.degree:
        assert visits[node] / STEPS == pytest.approx(weight(degree) / total, rel=TOLERANCE)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["rdn", "ties", "rpn"])
def test_first_draw_without_replacement(method):
    network = nx.DiGraph([(0, 1), (0, 2), (1, 2), (3, 2), (2, 4), (0, 4)])
    source = ns.simulate(network)
    firsts = Counter(ns.sample(source, method, nodes=1, seed=s).explored[0] for s in range(2500))
    expected = {
        "rdn": {node: degree / 12 for node, degree in network.degree},
        "ties": {node: degree / 6 for node, degree in network.out_degree},
        "rpn": nx.pagerank(network),
    }[method]
    assert {node: firsts[node] / 2500 for node in network} == pytest.approx(expected, abs=0.03)


def test_frontier_sampling_picks_walkers_by_degree():
    network = nx.disjoint_union(nx.complete_graph(7), nx.cycle_graph(5))
    crawl = ns.sample(network, "mrw", [0, 7], walkers=2, steps=100_000, seed=1)
    assert (crawl.trace["walker"] == 0).mean() == pytest.approx(6 / 8, abs=0.01)


def test_nbrw_turns_back_only_at_a_dead_end():
    network = nx.lollipop_graph(4, 3)
    path = np.array(ns.sample(network, "nbrw", steps=5000, seed=1).trace["id"])
    assert set(path[1:-1][path[:-2] == path[2:]]) == {6}


def test_cnrw_uses_every_exit_before_it_repeats_one():
    network = nx.karate_club_graph()
    path = ns.sample(network, "cnrw", steps=30_000, seed=1).trace["id"].to_list()
    exits = {}
    for before, here, after in zip(path, path[1:], path[2:], strict=False):
        exits.setdefault((before, here), []).append(after)
    for (_, here), taken in exits.items():
        degree = network.degree[here]
        laps = [taken[first : first + degree] for first in range(0, len(taken), degree)]
        assert all(len(set(lap)) == len(lap) for lap in laps)
        assert degree < 5 or len(set(map(tuple, laps))) > 2
