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
