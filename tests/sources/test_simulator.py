import math

import networkx as nx
import polars as pl
import pytest

import netsonde as ns

from support.networks import edge_set, from_edges, social


def ask(source, question, start, **arguments):
    """What a strategy in Python learns, and the crawl."""
    answers = []
    crawl = ns.sample(source, lambda crawler: answers.append(question(crawler)), start, **arguments)
    return answers[0], crawl


@pytest.mark.parametrize(
    ("api", "calls", "seconds"),
    [("SPHL", 12, 120), ("SPLL", 24, 48), ("lphl", 2, 40), ("LPLL", 3, 12), (None, 1, 1)],
)
def test_archetypes_charge_as_in_the_paper(api, calls, seconds):
    crawl = ns.sample(ns.simulate(nx.star_graph(120), api), "bfs", 0, nodes=1)
    assert (crawl.calls, crawl.seconds) == (calls, seconds)


def test_a_list_of_exactly_one_page_takes_one_call():
    crawl = ns.sample(ns.simulate(nx.star_graph(5), "SPLL"), "nc", 0, calls=1)
    assert (crawl.explored, crawl.graph.num_edges) == ([0], 5)


def test_a_budget_that_ends_inside_a_hub_keeps_its_pages():
    crawl = ns.sample(ns.simulate(nx.star_graph(100), "SPLL"), "nc", 1, seconds=9)
    assert (crawl.calls, crawl.seconds, crawl.stop_reason) == (4, 8, "budget")
    assert (crawl.explored, crawl.partial, crawl.graph.num_edges) == ([1], [0], 15)
    assert crawl.nodes.row(1) == (0, "partial", 15, None)


def test_a_budget_too_small_for_one_call():
    crawl = ns.sample(ns.simulate(nx.star_graph(9), "SPHL"), "nc", 0, seconds=9.9)
    assert (crawl.calls, crawl.explored, crawl.stop_reason) == (0, [], "budget")
    assert crawl.graph.edges.is_empty()


def test_seconds_add_up_as_written():
    source = ns.simulate(nx.path_graph(9), ns.Api(seconds_per_call=0.1))
    crawl = ns.sample(source, "bfs", 0, seconds=0.3)
    assert (crawl.calls, crawl.seconds) == (3, 0.3)


@pytest.mark.parametrize(
    ("order", "expected"),
    [("given", "bacd"), ("recent", "dcab"), ("degree", "cbad"), ("age", "abcd")],
)
def test_lists_are_sorted(order, expected):
    nodes = pl.DataFrame({"id": list("abcdhxy")})
    ends = pl.Series([4, 4, 4, 4, 2, 2, 1, 1, 0, 2, 3, 5, 6, 5], dtype=pl.Int32).to_numpy()
    source = ns.simulate(ns.Graph(nodes, ends[:7], ends[7:]), "SPLL", order=order)
    assert ask(source, lambda crawler: crawler.neighbors("h"), "h")[0] == list(expected)


def test_imperfections_have_the_asked_shares():
    graph = social(4000)
    api = ns.Api(page_size=4, reveals="degree")
    source = ns.simulate(graph, api, private=0.2, hidden_lists=0.1, count_error=0.3)
    crawl = ns.sample(source, "bfs", seed=1)
    assert crawl.statuses["private"] / crawl.num_nodes == pytest.approx(0.2, abs=0.02)
    assert crawl.statuses["hidden"] / crawl.num_nodes == pytest.approx(0.08, abs=0.015)
    explored = crawl.nodes.filter(status="explored").drop_nulls()
    assert (explored["count"] >= explored["listed"]).all()
    assert explored["count"].sum() / explored["listed"].sum() == pytest.approx(1.3, abs=0.02)
    hidden, private = (crawl.nodes.filter(status=status) for status in ("hidden", "private"))
    assert hidden["listed"].is_null().all()
    assert hidden["count"].min() >= 3
    assert private["count"].is_null().all()


@pytest.mark.parametrize("paging", ["cursor", "offset"])
def test_short_pages_cost_more_and_lose_nothing(paging):
    graph, api = social(300), ns.Api(page_size=4, paging=paging)
    full, short = (ns.sample(ns.simulate(graph, api, short_pages=p), "bfs", "n0") for p in (0, 0.5))
    assert short.calls > 1.2 * full.calls
    assert short.graph.edges.equals(full.graph.edges)


@pytest.mark.parametrize(("paging", "calls"), [("cursor", 4), ("offset", 1)])
def test_only_offsets_reach_a_page_directly(paging, calls):
    source = ns.simulate(nx.star_graph(20), ns.Api(page_size=3, paging=paging))
    page, crawl = ask(source, lambda crawler: crawler.page(0, 3), 1)
    assert (page, crawl.calls) == ([10, 11, 12], 1 + calls)
    _, crawl = ask(source, lambda crawler: (crawler.page(0, 3), crawler.neighbors(0)), 1)
    assert (crawl.calls, crawl.graph.num_edges) == (1 + math.ceil(20 / 3), 20)


@pytest.mark.parametrize(
    ("reveals", "unread", "after_a_page"),
    [
        ((), (None, None), None),
        ("total", (None, None), 16),
        ("degree", (16, None), 16),
        ("attributes", (None, {"club": "Mr. Hi"}), None),
    ],
)
def test_a_strategy_knows_only_what_pages_reveal(reveals, unread, after_a_page):
    def question(crawler):
        before = crawler.degree(0), crawler.attributes(0)
        crawler.page(0)
        return before, crawler.degree(0), crawler.attributes(0)

    source = ns.simulate(nx.karate_club_graph(), ns.Api(page_size=5, reveals=reveals))
    assert ask(source, question, 11)[0] == (unread, after_a_page, {"club": "Mr. Hi"})


def test_look_ups_come_in_batches_and_are_paid_once():
    def question(crawler):
        for _ in range(2):
            crawler.look_up(crawler.neighbors(0))
        return {node: crawler.degree(node) for node in crawler.neighbors(0)}

    network = nx.karate_club_graph()
    degrees, crawl = ask(ns.simulate(network, ns.Api(lookup_batch=5)), question, 0)
    assert (degrees, crawl.calls) == (dict(network.degree(network[0])), 1 + 4)


def test_max_list_cuts_a_sampler_and_stops_a_walk():
    source = ns.simulate(nx.star_graph(100), "SPLL")
    search, walk = (ns.sample(source, method, 100, max_list=12, seed=1) for method in ("bfs", "rw"))
    assert search.cut == walk.cut == [0]
    assert (search.num_explored, search.calls) == (13, 13 + 3)
    assert set(walk.trace["id"]) == {100}
    assert ns.sample(source, "bfs", 0, max_list=100).cut == []


@pytest.mark.parametrize(
    "within",
    [
        {"club": "Officer"},
        pl.col("club").str.starts_with("Off"),
        lambda node: node["club"] == "Officer",
        [node for node, club in nx.karate_club_graph().nodes("club") if club == "Officer"],
    ],
)
def test_within_explores_only_nodes_that_pass(within):
    network = nx.karate_club_graph()
    officers = {node for node, club in network.nodes("club") if club == "Officer"}
    crawl = ns.sample(network, "bfs", 33, within=within)
    assert set(crawl.explored) == officers
    assert edge_set(crawl.graph) == set(map(frozenset, network.edges(officers)))
    assert crawl.statuses["outside"] == len(nx.node_boundary(network, officers))


def test_direction_picks_the_list():
    graph = from_edges([(0, 1), (1, 2), (3, 1)], directed=True)
    explored = {
        way: ns.sample(graph, "bfs", 1, direction=way).explored for way in ("out", "in", "both")
    }
    assert explored == {"out": [1, 2], "in": [1, 0, 3], "both": [1, 2, 0, 3]}


@pytest.mark.parametrize(
    "ids",
    [
        [1, 2, 3],
        [10, 2000, -5],
        ["007", "7", "7.0"],
        ["NA", "null", ""],
        [2**63, 2**70, 1],
        [(0, 1), "a", 2.5],
    ],
)
def test_ids_are_kept_as_given(ids):
    crawl = ns.sample(nx.path_graph(ids), "bfs", ids[0])
    assert crawl.explored == crawl.graph.nodes["id"].to_list() == crawl.nodes["id"].to_list() == ids
    assert crawl.graph.edges.rows() == [(ids[0], ids[1], 1), (ids[1], ids[2], 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": 99}, "no node 99"),
        ({"start": []}, "start takes"),
        ({"calls": -1}, "calls must be at least 0"),
        ({"nodes": 2.5}, "whole number"),
        ({"seconds": math.nan}, "finite"),
        ({"seed": "x"}, "seed"),
        ({"direction": "up"}, "Unknown direction"),
        ({"within": {"clbu": "x"}}, "Did you mean 'club'"),
        ({"within": {"club": "x"}}, "nowhere to start"),
        ({"within": {"club": "Officer"}, "start": 0}, "0 does not pass"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(ns.InputError, match=message):
        ns.sample(nx.karate_club_graph(), **arguments)


@pytest.mark.parametrize(
    "rules", [{"page_size": 0}, {"paging": "keyset"}, {"reveals": ["size"]}, {"random_nodes": "no"}]
)
def test_wrong_rules_are_named(rules):
    with pytest.raises(ns.InputError, match=next(iter(rules))):
        ns.Api(**rules)
