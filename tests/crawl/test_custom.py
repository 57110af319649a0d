import networkx as nx
import pytest

import netsonde as ns
from netsonde.crawl import custom

from support.networks import from_edges


def test_a_registered_strategy_takes_options():
    @ns.register("hops")
    def hops(crawler, radius=1):
        ring = crawler.starts
        for _ in range(radius + 1):
            ring = [other for node in ring for other in crawler.visit(node)]

    crawl = ns.sample(nx.path_graph(9), "hops", 0, radius=3)
    assert (crawl.explored, crawl.stop_reason, crawl.options) == (
        [0, 1, 2, 3],
        "finished",
        {"radius": 3},
    )
    with pytest.raises(ns.InputError, match=r"hops.*unexpected keyword argument 'depth'"):
        ns.sample(nx.path_graph(9), "hops", depth=3)
    with pytest.raises(ns.InputError, match="no built-in"):
        ns.register("nc")


def test_lists_and_edges_of_a_directed_graph():
    def strategy(crawler):
        assert [crawler.neighbors(1, which) for which in (None, "out", "in")] == [[2, 0], [2], [0]]
        assert crawler.edges() == [(1, 2, 7), (0, 1, 5)]
        assert crawler.edges(since=1) == [(0, 1, 5)]

    assert ns.sample(from_edges([(0, 1, 5), (1, 2, 7)], True), strategy, 1).calls == 2


def test_a_strategy_cannot_ask_about_a_node_it_has_not_seen():
    with pytest.raises(ns.InputError, match="no page has shown"):
        ns.sample(nx.path_graph(9), lambda crawler: crawler.visit(5), 0)


def test_the_budget_ends_a_strategy_that_catches_exceptions():
    def stubborn(crawler):
        while True:
            try:
                crawler.random_node()
            except Exception:
                continue

    assert ns.sample(nx.path_graph(9), stubborn, calls=7).calls == 7


def test_an_endless_walk_in_python_is_stopped(monkeypatch):
    def walk(crawler):
        node = crawler.starts[0]
        while True:
            node = crawler.rng.choice(crawler.visit(node))

    assert ns.sample(nx.path_graph(5), walk, seed=1).stop_reason == "exhausted"
    monkeypatch.setattr(custom, "MAX_FREE_STEPS", 20_000)

    def idle(crawler):
        while True:
            crawler.neighbors(0)

    assert ns.sample(nx.path_graph(5), idle, 0).stop_reason == "stalled"


def test_ctrl_c_is_not_swallowed_on_a_simulator():
    def interrupted(crawler):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ns.sample(nx.path_graph(5), interrupted)


@ns.register("own-walk", stationary="degree")
def own_walk(crawler):
    node = crawler.starts[0]
    while True:
        neighbors = crawler.visit(node)
        node = neighbors[crawler.rng.integers(len(neighbors))]


@ns.register("own-uniform-walk", stationary="uniform")
def own_uniform_walk(crawler):
    node = crawler.starts[0]
    while True:
        neighbors = crawler.visit(node)
        other = neighbors[crawler.rng.integers(len(neighbors))]
        node = (
            other if crawler.rng.random() * len(crawler.neighbors(other)) < len(neighbors) else node
        )


@pytest.mark.slow
@pytest.mark.parametrize("method", ["own-walk", "own-uniform-walk"])
@pytest.mark.parametrize("statistic", ["mean_degree", "transitivity"])
def test_a_walk_with_a_stationary_distribution_gives_estimates(method, statistic, tmp_path):
    graph, store = ns.as_graph(nx.powerlaw_cluster_graph(300, 3, 0.6, seed=1)), tmp_path / "c.db"
    found = ns.estimate(graph, statistic, method=method, samples=30_000, seed=1, store=store)
    truth = ns.exact(graph, statistic).value
    assert found.reliable
    assert 0.8 * truth < found.low < truth < found.high < 1.2 * truth
    assert ns.estimate(store, statistic, samples=30_000).value == found.value


def test_an_own_walk_is_weighted_by_the_lists_that_it_is_given():
    network = nx.cycle_graph(9)

    def fetch(request):
        unseen = [f"{request.node}-{n}" for n in range(6 * (request.node < 3))]
        return ns.Page(list(network[request.node]), opted_out=unseen)

    crawl = ns.sample(ns.from_function(fetch), "own-walk", 0, steps=20_000, seed=1)
    assert ns.estimate(crawl, "mean_degree").value == pytest.approx(4, rel=0.08)


def test_neither_a_name_nor_a_parent_class_lends_a_design():
    def rw(crawler):
        crawler.visit(crawler.starts[0])

    network = nx.karate_club_graph()
    assert not ns.sample(network, rw, seed=1).supports_estimates
    assert not ns.sample(network, "rdn", calls=9, seed=1).supports_estimates
    with pytest.raises(ns.InputError, match="stationary"):
        ns.register("other", stationary="pagerank")
